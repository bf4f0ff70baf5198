"""`arena compare`: tests whether one bot is better than another."""

import secrets
import shlex
import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Annotated, Any

import typer

from arena.cli.local.bots import prepare
from arena.cli.options import (
    LARGEST,
    BankSeconds,
    Field,
    Jobs,
    JsonFlag,
    SaveOption,
    Seed,
    Spec,
    TurnSeconds,
    given_clock,
)
from arena.cli.rendering.output import check_writable, note, print_json, say
from arena.cli.rendering.reviews import note_log, print_review, records_of, review_as_json, save_games, turn_command
from arena.cli.rendering.terminal import status_line
from arena.comparison.duel import Duel, FaultTally
from arena.comparison.pool import Pool
from arena.games.errors import ArenaError
from arena.games.variant_files import load_variant
from arena.protocol.faults import cause_text
from arena.protocol.formatting import interval, signed
from arena.protocol.v1 import league_pb2 as pb
from arena.review.local import games_of_new, judge
from arena.review.sizing import default_size
from arena_sdk.programs import new_duel

_SHARE_OF_A_REVIEW = 0.1
_DECISIONS_LISTED = 5
_INTERRUPTED = 130


def compare(
    spec: Spec,
    new: Annotated[str, typer.Argument(metavar="NEW", help="A folder, a .py file, an archive or a house bot.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat.")],
    seed: Seed = None,
    margin: Annotated[
        float | None, typer.Option(help="`same` means within this game score. [default: the variant's]")
    ] = None,
    max_deals: Annotated[
        int | None, typer.Option(min=1, max=LARGEST, help="Stop here, undecided. [default: 300 matches' worth]")
    ] = None,
    field: Field = None,
    jobs: Jobs = None,
    review: Annotated[bool, typer.Option(help="End with a short review of NEW's decisions.")] = True,
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    save: SaveOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find out whether NEW is better than OLD. Both play the same deals until a sequential test can tell."""
    check_writable(save)
    seed = secrets.token_hex(4) if seed is None else seed
    clock = given_clock(turn_seconds, bank_seconds)
    duel = new_duel(load_variant(spec).variant, (new, old), field or [], seed, margin, max_deals, prepare, clock)
    started = time.perf_counter()
    with _interruption() as interrupted:
        _play(duel, jobs, interrupted)
        seconds = time.perf_counter() - started
        wanted = review and duel.over and not (duel.identical or duel.both_always_fail)
        report = _report(duel, _review(duel, seed, jobs, interrupted) if wanted else None, save)
        report.update(seed=seed, seconds=seconds, interrupted=not duel.over)
    _note_faults(duel, report["faults"])
    duel.require_a_working_bot()
    print_json(report) if as_json else _print(duel, report)
    if report["interrupted"]:
        raise typer.Exit(_INTERRUPTED)


@contextmanager
def _interruption() -> Iterator[Event]:
    """Turn Ctrl-C into a flag, so that it cannot interrupt the counting of a deal or the stopping of the bots."""
    interrupted = Event()
    handlers = {
        number: signal.signal(number, lambda *_: interrupted.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield interrupted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _play(duel: Duel, jobs: int | None, interrupted: Event) -> None:
    with status_line("Starting the bots") as show:

        def go_on(games: int) -> bool:
            show(f"{games:,} games played" + (f"; {_estimate(duel)}" if duel.test.deals else ""))
            return not interrupted.is_set()

        duel.play(jobs, go_on)


def _estimate(duel: Duel) -> str:
    difference, low, high = duel.interval
    return f"{signed(difference)} a game (95%: {interval(low, high)}) after {duel.test.deals:,} deals"


def _review(duel: Duel, seed: str, jobs: int | None, interrupted: Event) -> pb.Review | None:
    """Return nothing if it is interrupted or cannot be made, since the verdict stands without it."""
    with (
        suppress(InterruptedError),
        Pool(jobs) as pool,
        status_line(f"The verdict is {duel.verdict}. Reviewing NEW") as show,
    ):

        def show_or_stop(text: str) -> None:
            if interrupted.is_set():
                raise InterruptedError
            show(text)

        try:
            decisions = round(_SHARE_OF_A_REVIEW * default_size(duel.setup.variant).decisions)
            return judge(games_of_new(duel), seed, pool, show_or_stop, decisions, _DECISIONS_LISTED)
        except ArenaError as error:
            note(str(error))
    return None


def _report(duel: Duel, review: pb.Review | None, save: Path | None) -> dict[str, Any]:
    reviewed, faults = records_of(review), list(duel.faults.values())
    file = save_games([*reviewed, *(tally.game.record() for tally in faults)], save)
    new, old = (side.name for side in duel.sides)
    estimate = duel.interval if duel.test.deals else (None, None, None)
    return {
        "verdict": duel.verdict,
        **dict(zip(("difference", "low", "high"), estimate, strict=True)),
        "deals": duel.test.deals,
        "deals_that_differed": duel.deals_that_differed,
        "margin": duel.test.margin,
        "variant": duel.setup.variant.spec,
        "new": new,
        "old": old,
        "field": [bot.name for bot in duel.setup.field],
        "records": file and str(file),
        "review": review_as_json(review, file, new) if review else None,
        "faults": [_fault(tally, file, game) for game, tally in enumerate(faults, len(reviewed) + 1)],
    }


def _fault(tally: FaultTally, file: Path | None, game: int) -> dict[str, Any]:
    command = None
    if tally.turn is not None:
        decision = tally.game.decisions()[tally.turn]
        command = turn_command(file, tally.bot, game, decision.hand, decision.action)
    described = {key: getattr(tally, key) for key in ("bot", "role", "games")}
    return {**described, "causes": [cause_text(*offence) for offence in tally.causes], "game": game, "command": command}


def _note_faults(duel: Duel, faults: Sequence[Mapping[str, Any]]) -> None:
    for tally, fault in zip(duel.faults.values(), faults, strict=True):
        cost = (
            "A substitute finished them"
            if tally.role == "field"
            else "On those deals it gets the penalty for a forfeit"
        )
        note(f"{tally.bot} ({tally.role}) was at fault in {tally.games:,} game(s). {cost}.")
        for cause in fault["causes"]:
            note(f"  It {cause}")
        note_log(tally.log)
        if fault["command"]:
            note(f"  To put the first such turn to it again: {fault['command']}")
    for bot, advice in duel.advice.items():
        for line in advice:
            note(f"{bot}: {line}")


def _print(duel: Duel, report: Mapping[str, Any]) -> None:
    new, old, margin = report["new"], report["old"], report["margin"]
    if duel.identical:
        say(f"same: {new} and {old} are the same program, and played {duel.test.deals} deals alike.")
        return
    if not duel.test.deals:
        say("undecided: it was interrupted before any deal had been played in all its rotations.")
        return
    stopped = "it was interrupted" if report["interrupted"] else "raise --max-deals or --margin to get a verdict"
    wording = {
        "better": f"{new} is better than {old}",
        "worse": f"{new} is worse than {old}",
        "same": f"{new} and {old} are within {margin:g} a game of each other",
        "undecided": f"{new} cannot yet be told from {old}; {stopped}",
    }
    say(f"{duel.verdict}: {wording[duel.verdict]}.")
    say(f"The difference is {_estimate(duel)}.")
    say(f"They played differently on {duel.deals_that_differed:,} of them. Seed {report['seed']}.")
    for fault in report["faults"]:
        say(f"This counts {fault['games']:,} game(s) in which {fault['bot']} was at fault.")
    if report["review"]:
        say()
        print_review(new, report["review"], ["phases"])
        say(f"For a closer look: arena review {shlex.join([report['variant'], new])}")
