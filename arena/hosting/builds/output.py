"""Lists what a finished build left in its folder, trusting none of it."""

import os
import posixpath
import stat
from collections.abc import Iterator
from pathlib import Path

from arena.hosting.bundles.archives import path_problem
from arena.hosting.errors import BuildError
from arena.hosting.limits import MAX_BUILT_BYTES, MAX_BUILT_FILES, MB

_TIDY_UP = "have the build remove what the bot does not need to play"
_MAX_LINK_HOPS = 8


def built_files(root: Path) -> dict[str, Path]:
    """Return the regular files by name. A link to one of them becomes a copy; other links are refused."""
    sizes: dict[str, int] = {}
    links: dict[str, str] = {}
    for name, status in _walk(root):
        if stat.S_ISREG(status.st_mode):
            sizes[name] = status.st_size
        elif stat.S_ISLNK(status.st_mode):
            links[name] = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.readlink(root / name)))
        else:
            raise BuildError(f"the build left {name!r}, which is not a regular file; {_TIDY_UP}")
    sources = {name: name for name in sizes} | {name: _target(name, links, sizes) for name in links}
    if sum(sizes[source] for source in sources.values()) > MAX_BUILT_BYTES:
        raise BuildError(f"the built bot is larger than {MAX_BUILT_BYTES // MB} MB; {_TIDY_UP}")
    return {name: root / source for name, source in sources.items()}


def _walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    pending, count = [""], 0
    while pending:
        folder = pending.pop()
        (root / folder).chmod(0o700)
        for name in (posixpath.join(folder, entry) for entry in os.listdir(root / folder)):
            if problem := path_problem(name):
                raise BuildError(f"the build left {name[:80]!r}, which {problem}; {_TIDY_UP}")
            if (count := count + 1) > MAX_BUILT_FILES:
                raise BuildError(f"the built bot has more than {MAX_BUILT_FILES:,} files; {_TIDY_UP}")
            status = (root / name).lstat()
            if stat.S_ISDIR(status.st_mode):
                pending.append(name)
                continue
            if stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
                (root / name).chmod(0o600)
            yield name, status


def _target(link: str, links: dict[str, str], files: dict[str, int]) -> str:
    """Follow a link by names alone, so that the host never opens what it points to."""
    name = link
    for _ in range(_MAX_LINK_HOPS):
        name = links.get(name, name)
    if name not in files:
        raise BuildError(
            f"the build left {link!r}, a link that is not a relative one to a file of the bot; "
            "have the build copy the file or remove the link"
        )
    return name
