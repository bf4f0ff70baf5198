"""Follows the links among a bot's files by names alone, so that the host never opens what one points to."""

import posixpath
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

_MAX_HOPS, _MAX_PARTS = 16, 64
# Node looks for a command's own modules beside its real file, so a copy of it would not run.
_NODE_COMMAND = re.compile(r"(.*/)?node_modules/\.bin/[^/]+")


class Links(NamedTuple):
    """What becomes of each link. A target is a real file or folder, named from the top of the bot."""

    copies: dict[str, str]
    kept: dict[str, str]
    broken: list[str]
    """Those that lead outside the bot, to nothing, or in a circle."""


def folders_of(name: str) -> list[str]:
    return [name[: slash.start()] for slash in re.finditer("/", name)]


def sort_links(links: Mapping[str, str], files: Collection[str]) -> Links:
    """Sort links, given with their own text. One to a file becomes a copy; one to a folder or Node command is kept."""
    folders = {".", *(folder for name in files for folder in folders_of(name))} if links else set()
    found = Links({}, {}, [])
    for name in links:
        target, is_command = _followed(name, links), _NODE_COMMAND.fullmatch(name)
        if target in files:
            (found.kept if is_command else found.copies)[name] = target
        elif target in folders:
            found.kept[name] = target
        elif not is_command:  # Removing a package often leaves its command behind.
            found.broken.append(name)
    return found


def link_text(name: str, target: str) -> str:
    """Return the shortest text for a link `name` that leads to `target`."""
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{name}"))


def _followed(name: str, links: Mapping[str, str]) -> str:
    """Return where a path ends up, or nothing if it leaves the bot or never ends."""
    ahead, hops = name.split("/")[::-1], 0
    reached: list[str] = []
    while ahead:
        if len(reached) > _MAX_PARTS:
            return ""
        part = ahead.pop()
        if part == "..":
            if not reached:
                return ""
            reached.pop()
        elif part not in ("", "."):
            text = links.get("/".join([*reached, part]))
            if text is None:
                reached.append(part)
            elif (hops := hops + 1) > _MAX_HOPS or text[:1] in ("", "/") or text.count("/") > _MAX_PARTS:
                return ""
            else:
                ahead += text.split("/")[::-1]
    return "/".join(reached) or "."
