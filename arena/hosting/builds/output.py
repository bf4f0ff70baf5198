"""Lists what a finished build left in its folder, trusting none of it."""

import os
import posixpath
import stat
from collections.abc import Iterator
from pathlib import Path

from arena.hosting.bundles.archives import path_problem
from arena.hosting.bundles.links import sort_links
from arena.hosting.errors import BuildError
from arena.hosting.limits import MAX_BUILT_BYTES, MAX_BUILT_FILES, MAX_BUILT_PACKED_BYTES, MB

_TIDY_UP = "have the build remove what the bot does not need to play"


def built_files(root: Path) -> tuple[dict[str, Path], dict[str, str]]:
    """Return the files by name, with the copies that links stand for, and the links that stay links."""
    sizes: dict[str, int] = {}
    links: dict[str, str] = {}
    for name, status in _walk(root):
        if stat.S_ISREG(status.st_mode):
            sizes[name] = status.st_size
        elif stat.S_ISLNK(status.st_mode):
            links[name] = os.readlink(root / name)
        else:
            raise BuildError(f"the build left {name!r}, which is not a regular file; {_TIDY_UP}")
    copies, kept, broken = sort_links(links, sizes)
    if broken:
        raise BuildError(
            f"the build left {broken[0]!r}, a link that is not a relative one to a file or folder of the bot; "
            "have the build copy the file or remove the link"
        )
    sources = {name: name for name in sizes} | copies
    if sum(sizes[source] for source in sources.values()) > MAX_BUILT_BYTES:
        raise BuildError(f"the built bot is larger than {MAX_BUILT_BYTES // MB} MB; {_TIDY_UP}")
    return {name: root / source for name, source in sources.items()}, kept


def check_packed_size(size: int) -> None:
    if size > MAX_BUILT_PACKED_BYTES:
        raise BuildError(f"the built bot packs to more than {MAX_BUILT_PACKED_BYTES // MB} MB; make it smaller")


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
