"""Copies a language's starter bot into a new folder."""

import shutil
from pathlib import Path

from arena.games.errors import ArenaError
from arena.install.starters import starter_files


def write_starter(folder: Path, language: str) -> None:
    files = starter_files(language)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ArenaError(f"{folder} already exists and is not an empty folder. Choose another name.")
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
