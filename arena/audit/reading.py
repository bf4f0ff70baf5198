"""Reads an export, however it has been saved since."""

import json
import marshal
import zlib
from pathlib import Path
from typing import Any, Final

from pydantic import InstanceOf, ValidationError

from arena.audit.format import FORMAT_VERSION, Header, Items, Match
from arena.games.errors import MalformedError
from arena.games.text import read_text, unpasted

MOST_BYTES: Final = 2 * 1024**3
_REMEDY: Final = "`arena tournament export ID --format json` writes the file that is needed"


class PackedGames:
    """A match's games, compressed until they are checked, as parsed JSON takes ten times the room of its text."""

    def __init__(self, games: list[Any]) -> None:
        self._packed = zlib.compress(marshal.dumps(games), 1)

    def unpack(self) -> list[Any]:
        games: list[Any] = marshal.loads(zlib.decompress(self._packed))
        return games


class StatedMatch(Match):
    games: InstanceOf[PackedGames]
    digest: str


class Export(Header):
    matches: Items[StatedMatch]


def read_export(path: Path) -> Export:
    data = _parse(unpasted(read_text(path, MOST_BYTES)), path)
    if not isinstance(data, dict) or not data.keys() & {"matches", "entrants"}:
        raise MalformedError(f"{path} is not the JSON export of a tournament; {_REMEDY}")
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise MalformedError(f"{path} has format version {version!s:.20}; upgrade the arena to read it")
    try:
        return Export.model_validate(data)
    except ValidationError as error:
        raise MalformedError(f"{path} is not a whole export: {flaw(error)}; {_REMEDY}") from None


def _parse(text: str, path: Path) -> object:
    try:
        return json.loads(text, object_hook=_pack_games)
    except json.JSONDecodeError as error:
        if "{" not in text or (error.msg == "Extra data" and text.startswith("{", error.pos)):
            raise MalformedError(f"{path} is not the JSON export of one tournament; {_REMEDY}") from None
        cause = f"{error.msg} (line {error.lineno}, column {error.colno})"
    except (ValueError, RecursionError):
        cause = "it is nested too deeply, or a number in it is too long"
    raise MalformedError(f"{path} is not valid JSON: {cause}; {_REMEDY}")


def _pack_games(item: dict[str, Any]) -> dict[str, Any]:
    if isinstance(item.get("games"), list):
        item["games"] = PackedGames(item["games"])
    return item


def flaw(error: ValidationError) -> str:
    """Word the first thing that is wrong with a part, such as `matches[3].status is missing`."""
    first = error.errors(include_input=False)[0]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".") or "it"
    wording = {"missing": "is missing", "is_instance_of": "must be a list", "model_type": "must be an object"}
    return f"{where} {wording.get(first['type']) or 'will not do (' + first['msg'] + ')'}"
