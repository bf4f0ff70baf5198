"""Loads the mypyc build of the engine, but only while it matches the source beside it.

The build sits in a folder of its own, where Python would never find it, with a stamp that holds a
digest of each source file. So an edit switches the next process back to plain Python.
"""

import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import source_hash, spec_from_file_location
from types import ModuleType

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BUILD = os.path.join(PACKAGE, "_compiled")
LIBRARY = "arena_engine"
"""Names the shared library that holds all the code; each module's own file only points to it."""
SUFFIX = EXTENSION_SUFFIXES[0]
STAMP = f"stamp{SUFFIX}.txt"
"""Named for the interpreter, so that another one finds no build."""


def digest(path: str) -> str:
    with open(path, "rb") as file:
        return source_hash(file.read()).hex()


def build_fault() -> str | None:
    """Say why the build cannot be used, or return None if it is current."""
    try:
        with open(os.path.join(BUILD, STAMP), encoding="utf-8") as stamp:
            lines = stamp.read().splitlines()
    except OSError:
        lines = []
    if not lines:
        return "it was not compiled for this Python"
    for line in lines:
        expected, _, source = line.partition(" ")
        path = os.path.join(PACKAGE, source)
        if not os.path.isfile(path) or digest(path) != expected:
            return f"arena/{source} has changed since it was compiled"
    return None


@cache
def why_plain() -> str | None:
    """Say why this process runs the engine as plain Python, or return None if it does not."""
    return "ARENA_COMPILE is 0" if os.environ.get("ARENA_COMPILE") == "0" else build_fault()


def is_compiled() -> bool:
    return why_plain() is None


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (
            not name.startswith(("arena.games.", "arena.bots.", "arena.protocol.", "arena.referee.", LIBRARY))
            or not is_compiled()
        ):
            return None
        file = os.path.join(BUILD, *name.split(".")) + SUFFIX
        if not os.path.isfile(file):
            return None
        return spec_from_file_location(name, file, loader=ExtensionFileLoader(name, file))


def install() -> None:
    """Hook into imports. The stamp is not read until the engine is first imported."""
    sys.meta_path.insert(0, _Finder())
