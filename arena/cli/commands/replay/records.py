"""`arena replay check` and `show`: check records against the rules, and narrate their games."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.narration import Narration
from arena.cli.rendering.output import note, print_json, say
from arena.games.checking import check_record
from arena.games.errors import ArenaError
from arena.games.record_files import read_record_file
from arena.games.records import Record

RecordFile = Annotated[Path, typer.Argument(metavar="FILE", help="One record, or one a line; - reads stdin.")]


def check(file: RecordFile, as_json: JsonFlag = False) -> None:
    """Check every record in a file against the rules. Exits 1 if any is illegal."""
    all_legal = True
    for number, record in enumerate(read_record_file(file), start=1):
        result = check_record(record)
        all_legal &= result.error is None
        if as_json:
            say(json.dumps(result.to_json()))
        else:
            say(f"Game {number}: " + (f"not legal: {result.error}" if result.error else f"legal; {result.standing()}"))
    if not all_legal:
        raise typer.Exit(1)


def show(
    file: RecordFile,
    seat: Annotated[int | None, typer.Option(help="Show only what this seat saw; seats count from 0.")] = None,
    game: Annotated[int | None, typer.Option(min=1, help="Show only this game of the file, from 1.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Tell the games in a file, with all cards open or from one seat's view."""
    all_legal, games = True, []
    for number, record in _chosen(file, game):
        result = check_record(record)
        if not isinstance(record, ArenaError):
            narration = Narration(number, record, result, seat)
            if as_json:
                games.append(narration.to_json())
            else:
                say("\n".join(narration.lines()) + "\n")
        if result.error:
            all_legal = False
            note(f"Error: game {number}: {result.error}")
    if as_json:
        print_json(games)
    if not all_legal:
        raise typer.Exit(1)


def _chosen(file: Path, game: int | None) -> Iterator[tuple[int, Record | ArenaError]]:
    number = 0
    for number, record in enumerate(read_record_file(file), start=1):
        if game in (None, number):
            yield number, record
        if game == number:
            return
    if game is not None:
        raise ArenaError(f"there is no game {game}: the games of {file} are 1 to {number}")
