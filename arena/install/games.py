"""What the installed games consist of, so that sandboxes and the authors' package can carry them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.games.errors import GameError
from arena.games.families import Entry, entries, load
from arena.games.sources import source_of

_OWN_NAME = "card-arena"


def game_sources() -> dict[str, Path]:
    """Return, by name in site-packages, each package that holds a game. Nothing else of its project is taken."""
    sources = {entry.package: source_of(entry.package) for entry in entries() if not entry.is_ours}
    found = {package: Path(source) for package, source in sources.items() if source}
    return {package if source.is_dir() else source.name: source for package, source in found.items()}


def game_requirements() -> list[Requirement]:
    """Return what the games import, as far as it is installed here."""
    lines = [line for entry in entries() for line in _declared(entry)]
    return [each for each in _applying(dict.fromkeys(lines)) if _installed(each.name)]


def _declared(entry: Entry) -> Iterator[str]:
    if not entry.is_ours:
        yield from Distribution.at(entry.metadata).requires or ()
    with suppress(GameError):
        yield from load(entry).requires


def _applying(lines: Iterable[str]) -> list[Requirement]:
    stated = (each for each in map(Requirement, lines) if canonicalize_name(each.name) != _OWN_NAME)
    return [each for each in stated if not each.marker or each.marker.evaluate({"extra": ""})]


def _installed(name: str) -> Distribution | None:
    try:
        return distribution(name)
    except PackageNotFoundError:
        return None


def game_libraries() -> dict[str, Path]:
    """Return, by name in site-packages, what the games require, and all that this requires in turn."""
    found: dict[str, Path] = {}
    waiting, seen = game_requirements(), set()
    while waiting:
        name = canonicalize_name(waiting.pop().name)
        if name not in seen and (installed := _installed(name)):
            seen.add(name)
            waiting += _applying(installed.requires or ())
            tops = {file.parts[0] for file in installed.files or ()} - {"..", "__pycache__"}
            found |= {top: Path(str(installed.locate_file(top))) for top in tops if not top.endswith(".pth")}
    return found
