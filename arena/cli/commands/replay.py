"""`arena replay check`, `arena replay show` and `arena watch`: read a file of records, with no server."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag, NoBrowser
from arena.cli.rendering.narration import Narration
from arena.cli.rendering.output import note, open_in_browser, print_json, replacing, say
from arena.games.checking import check_record
from arena.games.errors import ArenaError
from arena.games.records import Record, read_record_file
from arena.protocol.formatting import counted
from arena.viewer.local_server import LocalServer
from arena.viewer.watching import RecordViewer, saved_page

RecordFile = Annotated[Path, typer.Argument(metavar="FILE", help="One record, or one a line; - reads stdin.")]


def replay_check(file: RecordFile, as_json: JsonFlag = False) -> None:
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


def replay_show(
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


def watch(
    file: RecordFile,
    game: Annotated[int | None, typer.Option(min=1, help="Open this game of the file, from 1.")] = None,
    hand: Annotated[int | None, typer.Option(min=1, help="Open it at this hand, from 1.")] = None,
    action: Annotated[
        int | None, typer.Option(min=1, help="And at this action of the hand, as its seat saw it.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write the game and its other rotations as one page, and exit."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any that is free.")] = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Replay the games in a file in your browser. It needs no arena, and runs until Ctrl-C."""
    records = list(read_record_file(file))
    viewer = RecordViewer(records, "standard input" if str(file) == "-" else file.name)
    unreadable = {n: record for n, record in enumerate(records, start=1) if isinstance(record, ArenaError)}
    number = game or next((n for n in range(1, len(records) + 1) if n not in unreadable), 1)
    viewer.record(number)  # Refuse a game that is missing or unreadable here, not in the browser.
    if unreadable:
        first = min(unreadable)
        note(f"{counted(len(unreadable), 'game')} cannot be read. The first is game {first}: {unreadable[first]}")
    if save:
        _save(viewer, number, file, save)
        return
    place = viewer.link(number, hand or 1, action or 1) if hand or action else f"?game={game}" if game else ""
    with LocalServer(viewer, port) as server, suppress(KeyboardInterrupt):
        address = server.address + place
        say(address)
        note(f"Showing {counted(len(records), 'game')} until Ctrl-C.")
        if not no_browser:
            open_in_browser(address)
        server.serve_forever()


def _save(viewer: RecordViewer, number: int, source: Path, target: Path) -> None:
    if target.exists() and source.exists() and target.samefile(source):
        raise ArenaError(f"--save would overwrite the records in {source}. Name another file, such as game.html.")
    with replacing(target) as file:
        file.write(saved_page(viewer, number).encode(errors="replace"))
    numbers = [rotation.key for rotation in viewer.rotations(number, page="")]
    games = f"games {numbers[0]} to {numbers[-1]}, which have the same cards," if numbers[1:] else f"game {number}"
    say(f"Saved {games} in {target}. The page holds every card and note.")
