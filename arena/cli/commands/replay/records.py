"""`arena replay`: checks records against the rules, and tells their games."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.commands.replay import turn as turns
from arena.cli.rendering.output import JsonFlag, note, print_json, say
from arena.games.errors import ArenaError

if TYPE_CHECKING:
    from arena.games.records import Record

app = typer.Typer(help="Check or show recorded games.", no_args_is_help=True)

RecordFile = Annotated[Path, typer.Argument(metavar="FILE", help="One record, or one a line; - reads stdin.")]


@app.command()
def check(file: RecordFile, as_json: JsonFlag = False) -> None:
    """Check every record in a file against the rules. Exits 1 if any is illegal."""
    from arena.games.checking import check_record
    from arena.games.record_files import read_record_file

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


@app.command()
def show(
    file: RecordFile,
    seat: Annotated[int | None, typer.Option(help="Show only what this seat saw; seats count from 0.")] = None,
    game: Annotated[int | None, typer.Option(min=1, help="Show only this game of the file, from 1.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Tell the games in a file, with all cards open or from one seat's view."""
    from arena.cli.rendering.narration import Narration
    from arena.games.checking import check_record

    all_legal, told = True, []
    for number, record in _chosen(file, game):
        result = check_record(record)
        if not isinstance(record, ArenaError):
            narration = Narration(number, record, result, seat)
            if as_json:
                told.append(narration.to_json())
            else:
                say("\n".join(narration.lines()) + "\n")
        if result.error:
            all_legal = False
            note(f"Error: game {number}: {result.error}")
    if as_json:
        print_json(told)
    if not all_legal:
        raise typer.Exit(1)


app.command()(turns.turn)


def _chosen(file: Path, game: int | None) -> Iterator[tuple[int, "Record | ArenaError"]]:
    from arena.games.record_files import read_record_file

    number = 0
    for number, record in enumerate(read_record_file(file), start=1):
        if game in (None, number):
            yield number, record
        if game == number:
            return
    if game is not None:
        raise ArenaError(f"there is no game {game}: the games of {file} are 1 to {number}")
