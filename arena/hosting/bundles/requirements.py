"""A bot's Python requirements: names and versions, and nothing that pip could take for an order."""

import re
from collections.abc import Iterable

from arena.hosting.errors import BundleError
from arena.hosting.limits import MAX_REQUIREMENTS

_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_CLAUSE = r"(?:==|~=|!=|<=|>=|<|>) *[0-9][A-Za-z0-9.*+!]*"
_REQUIREMENT = re.compile(
    rf"(?P<name>{_NAME}) *(?:\[ *{_NAME}(?: *, *{_NAME})* *\])? *(?:{_CLAUSE}(?: *, *{_CLAUSE})*)?"
)
# pip reads anything with one of these endings as a file.
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)(\[.*\])?$", re.IGNORECASE)
_LONGEST = 200


def checked_requirements(lines: Iterable[str], source: str) -> tuple[str, ...]:
    """Return the requirements in `lines`, without comments, blanks, spaces or repeats."""
    stripped = (" ".join(line.partition("#")[0].split()) for line in lines)
    found = tuple(dict.fromkeys(_checked(line, source) for line in stripped if line))
    if len(found) > MAX_REQUIREMENTS:
        raise BundleError(
            f"{source} lists {len(found)} requirements, and the limit is {MAX_REQUIREMENTS}; "
            "list only what the bot imports"
        )
    return found


def project_name(requirement: str) -> str:
    """Return the name in a checked requirement, spelled as package indexes compare it."""
    return re.sub(r"[-_.]+", "-", re.split(r"[\[=~!<>]", requirement)[0]).lower()


def _checked(line: str, source: str) -> str:
    if len(line) > _LONGEST or not _REQUIREMENT.fullmatch(line) or _ARCHIVE.search(line):
        raise BundleError(
            f"{source}: cannot install {line[:80]!r}; give a name and a version only, such as "
            "'numpy>=2' (no URLs, paths, markers or pip options)"
        )
    return line.replace(" ", "")
