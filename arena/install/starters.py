"""The starter bots and the example bots, as files by name."""

from pathlib import Path

from arena.games.errors import ArenaError, unknown
from arena.install.resources import resource, shipped_files

_OTHER_NAMES = {"c++": "cpp"}
# A hosted build has no network, so these SDKs travel inside the bot: from where, and to which of its folders.
_BUNDLED_SDKS = {"javascript": ("sdk/javascript", "card-arena")}


def folders_of(relative: str) -> list[str]:
    return sorted(path.name for path in resource(relative).iterdir() if path.is_dir() and path.name[0].isalpha())


def language_name(given: str) -> str:
    """Return the name of the language's folder of starters."""
    return _OTHER_NAMES.get(given.lower(), given.lower())


def starter_files(language: str) -> dict[str, Path]:
    if (language := language_name(language)) not in (languages := folders_of("sdk/starters")):
        raise ArenaError(unknown("language", language, languages))
    files = dict(shipped_files(resource(f"sdk/starters/{language}")))
    if language in _BUNDLED_SDKS:
        source, target = _BUNDLED_SDKS[language]
        files |= {f"{target}/{name}": path for name, path in shipped_files(resource(source))}
    return files
