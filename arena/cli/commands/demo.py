"""`arena demo`: starts an arena, plays the example bots and prints the ladders."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.commands.hosting import Workers, note_sign_in_link, running_arena, serve_until_stopped
from arena.cli.options import JsonFlag
from arena.cli.rendering.output import note, print_json, say
from arena.cli.rendering.replies import LADDER_LEGEND, print_ladder
from arena.cli.rendering.terminal import progress_bar
from arena.games.errors import ArenaError
from arena.games.variants import default_specs, parse_spec
from arena.install.compiled import is_compiled
from arena.install.resources import resource
from arena.protocol.plain import to_plain
from arena.server.listening import DEFAULT_GRPC_PORT, DEFAULT_PORT, Listening, bind

if TYPE_CHECKING:
    from arena_sdk.client import Client

Port = Annotated[int | None, typer.Option(min=0, max=65535, help="[default: as for `up`, or else a free one]")]


def demo(
    once: Annotated[bool, typer.Option("--once", help="Stop after printing the ladders.")] = False,
    port: Port = None,
    grpc_port: Port = None,
    workers: Workers = None,
    as_json: JsonFlag = False,
) -> None:
    """Start an arena, submit the example bots, play a round robin of each game and print the ladders."""
    if workers == 0:
        raise ArenaError("The demo needs at least one worker.")
    listening = Listening(port=_port(port, DEFAULT_PORT), grpc_port=_port(grpc_port, DEFAULT_GRPC_PORT))
    with running_arena(listening, workers) as (supervisor, arena):
        note(f"Watch it at {supervisor.server['web']}")
        note_sign_in_link(arena)
        _submit_examples(arena)
        _play_all(arena)
        _print_ladders(arena, as_json)
        if not once:
            with suppress(KeyboardInterrupt):
                serve_until_stopped(supervisor, arena)


def _port(given: int | None, usual: int) -> int:
    if given is not None:
        return given
    try:
        bind(Listening.host, usual, "").close()
    except ArenaError:
        return 0
    return usual


def _submit_examples(arena: "Client") -> None:
    examples = sorted(path for path in resource("examples/bots").iterdir() if path.name[0].isalpha())
    note(f"Submitting {len(examples)} example bots.")
    # The round robins that follow make placement matches needless.
    submissions = [arena.submit(example, placement=False) for example in examples]
    for submission in submissions:
        verdict = arena.wait_for_submission(submission.id)
        if verdict.error:
            raise ArenaError(f"The example {verdict.bot} failed validation. {verdict.error}\n{verdict.log}")


def _play_all(arena: "Client") -> None:
    note(f"Playing a round robin of each of the {len(default_specs())} games.")
    shorter = 2 if is_compiled() else 5  # Matches of the default length would take minutes.
    tournaments = [
        arena.start_tournament(spec, name="Demo", deals=max(parse_spec(spec).match_deals // shorter, 2))
        for spec in default_specs()
    ]
    with progress_bar("Playing") as advance:

        def show_progress(_: object) -> None:
            advance(sum(arena.tournament(each.id).progress for each in tournaments), len(tournaments))

        for tournament in tournaments:
            arena.wait_for_tournament(tournament.id, show_progress)


def _print_ladders(arena: "Client", as_json: bool) -> None:
    ladders = {spec: arena.ladder(spec) for spec in default_specs()}
    if as_json:
        print_json({spec: [to_plain(entry) for entry in entries] for spec, entries in ladders.items()})
        return
    say()
    for spec, entries in ladders.items():
        print_ladder(spec, entries)
    say(LADDER_LEGEND)
