"""What the installed games consist of, so that sandboxes and the authors' package can carry them."""

from collections.abc import Iterable
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.games.errors import GameError
from arena.games.families import Entry, Family, entries, load
from arena.games.sources import source_of

_OWN_NAME = "card-arena"


def game_sources() -> dict[str, Path]:
    """Return, by name in site-packages, each package that holds a game. Nothing else of its project is taken."""
    sources = {entry.package: source_of(entry.package) for entry in entries() if not entry.is_ours}
    found = {package: Path(source) for package, source in sources.items() if source}
    return {package if source.is_dir() else source.name: source for package, source in found.items()}


def game_requirements() -> list[Requirement]:
    """Return what the games import, as far as it is installed here."""
    return _required(in_sandbox=False)


def _required(in_sandbox: bool) -> list[Requirement]:
    lines: list[str] = []
    for entry in entries():
        if not entry.is_ours:
            lines += Distribution.at(entry.metadata).requires or ()
        if (family := _loaded(entry)) and not (in_sandbox and family.imports):
            lines += family.requires
    return [each for each in _applying(dict.fromkeys(lines)) if _installed(each.name)]


def _loaded(entry: Entry) -> Family | None:
    try:
        return load(entry)
    except GameError:
        return None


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
    modules = (source_of(name) for family in map(_loaded, entries()) if family for name in family.imports)
    found = {Path(source).name: Path(source) for source in modules if source}
    waiting, seen = _required(in_sandbox=True), set()
    while waiting:
        name = canonicalize_name(waiting.pop().name)
        if name not in seen and (installed := _installed(name)):
            seen.add(name)
            waiting += _applying(installed.requires or ())
            tops = {file.parts[0] for file in installed.files or ()} - {"..", "__pycache__"}
            found |= {top: Path(str(installed.locate_file(top))) for top in tops if not top.endswith(".pth")}
    return found
