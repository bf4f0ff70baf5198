"""Folders and files that sit at the top of the repository and travel inside the wheel."""

import os
from collections.abc import Iterator
from pathlib import Path

BUNDLED = (
    *("protos", "examples", "scripts", "sdk/javascript", "sdk/package", "sdk/starters"),
    *("docs", "README.md", "benchmarks/README.md"),
)

_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "_compiled", "_bundled", "target")
_COMPILED_SUFFIXES = (".pyc", ".so", ".o")


def resource(relative: str) -> Path:
    """Return a file or folder under one of BUNDLED, in a checkout or an installation alike."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / relative


def shipped_files(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield the names and paths of the files to ship. Hidden ones are left out, as a checkout may have secrets."""
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS]
        for name in names:
            path = Path(folder, name)
            if (name == ".gitignore" or not name.startswith(".")) and path.suffix not in _COMPILED_SUFFIXES:
                yield path.relative_to(root).as_posix(), path
