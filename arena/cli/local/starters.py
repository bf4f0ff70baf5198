"""Copies a language's starter bot into a new folder."""

import shutil
from pathlib import Path

from arena.games.errors import ArenaError, unknown
from arena.install.resources import resource

_NOT_COPIED = shutil.ignore_patterns("__pycache__", "node_modules", "target")
_OTHER_NAMES = {"c++": "cpp"}
# A hosted build has no network, so these SDKs travel inside the bot: from where, and to which of its folders.
_BUNDLED_SDKS = {"javascript": ("sdk/javascript", "card-arena")}


def language_name(given: str) -> str:
    """Return the name of the language's folder of starters."""
    return _OTHER_NAMES.get(given.lower(), given.lower())


def write_starter(folder: Path, language: str) -> None:
    starters, language = resource("sdk/starters"), language_name(language)
    languages = sorted(path.name for path in starters.iterdir())
    if language not in languages:
        raise ArenaError(unknown("language", language, languages))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ArenaError(f"{folder} already exists and is not an empty folder. Choose another name.")
    shutil.copytree(starters / language, folder, ignore=_NOT_COPIED, dirs_exist_ok=True)
    if language in _BUNDLED_SDKS:
        source, target = _BUNDLED_SDKS[language]
        shutil.copytree(resource(source), folder / target, ignore=_NOT_COPIED)
