"""The files of a game from another package, and the rules version that follows from them."""

import os
import re
from binascii import crc32
from functools import cache
from importlib.util import find_spec
from typing import Final

_RULES_FILE: Final = r"([\w-]+/)*[\w-]+\.(py|json|toml|csv|txt)"


def source_of(package: str) -> str | None:
    """Return a top-level package's folder, or a module's file. An editable install has it in the author's tree."""
    spec = find_spec(package)
    places = [*spec.submodule_search_locations] if spec and spec.submodule_search_locations else [spec and spec.origin]
    return next((place for place in places if place and os.path.exists(place)), None)


def _digest_on_disk(package: str) -> int | None:
    """Every bot imports this module, so it does without pathlib and compiled patterns."""
    if (source := source_of(package)) is None:
        return None
    digest, root = 0, os.path.dirname(source)
    paths = [source, *(os.path.join(folder, name) for folder, _, names in os.walk(source) for name in names)]
    for name in sorted(os.path.relpath(path, root).replace(os.sep, "/") for path in paths):
        if re.fullmatch(_RULES_FILE, name):
            with open(os.path.join(root, name), "rb") as file:
                digest = crc32(f"{name}\0".encode() + file.read().replace(b"\r\n", b"\n"), digest)
    return digest % 900_000_000 + 100_000_000


@cache
def source_version(package: str) -> int:
    """Return nine digits that change with a package's code and data, as they were when this process first asked."""
    return _digest_on_disk(package) or 1


def is_unchanged(package: str) -> bool:
    return source_version(package) == _digest_on_disk(package)
