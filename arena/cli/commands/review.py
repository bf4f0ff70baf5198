"""`arena review`: tells what a bot's decisions cost it."""

import secrets
import time
from typing import Annotated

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
    treat_sigterm_as_ctrl_c,
)
from arena.cli.rendering.output import check_writable, note, print_json, say
from arena.cli.rendering.reviews import note_log, print_review, records_of, review_as_json, save_games
from arena.cli.rendering.terminal import status_line
from arena.comparison.pool import Pool
from arena.games.variant_files import load_variant
from arena.protocol.formatting import counted
from arena.review.local import Trouble, judge, play_for_review
from arena.review.sizing import default_size
from arena_sdk.programs import set_up


def review(
    context: typer.Context,
    spec: Spec,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A folder, a .py file, an archive or a house bot.")],
    deals: Annotated[
        int | None, typer.Option(min=2, max=LARGEST, help="Each is played from every seat. [default: a minute's worth]")
    ] = None,
    seed: Seed = None,
    field: Field = None,
    jobs: Jobs = None,
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    save: SaveOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find out where BOT is weak. It plays, and house:expert puts a cost on each of its decisions."""
    check_writable(save)
    treat_sigterm_as_ctrl_c(context)
    seed, variant = secrets.token_hex(4) if seed is None else seed, load_variant(spec).variant
    clock, size = given_clock(turn_seconds, bank_seconds), default_size(variant)
    setup, (contender,) = set_up(variant, [bot], field or [], seed, prepare, clock)
    started = time.perf_counter()
    with Pool(jobs) as pool, status_line("Starting the bot") as show:
        games, trouble = play_for_review(setup, contender, deals or size.deals, pool, show)
        if trouble:
            _note_trouble(contender.name, trouble)
        found = judge(games, seed, pool, show, most_decisions=None if deals else size.decisions)
    report = review_as_json(found, save_games(records_of(found), save), contender.name)
    report.update(bot=contender.name, field=[each.name for each in setup.field], seed=seed)
    report.update(games_at_fault=trouble.games if trouble else 0, seconds=time.perf_counter() - started)
    if as_json:
        print_json(report)
        return
    print_review(contender.name, report)
    say(f"Seed {seed}, {counted(found.deals, 'deal')}. Four times the --deals halve the intervals.")


def _note_trouble(name: str, trouble: Trouble) -> None:
    note(f"{name} was at fault in {counted(trouble.games, 'game')}. Its stand-in's moves are not judged.")
    note(f"  It {trouble.cause}")
    note_log(trouble.log)
    for line in trouble.advice:
        note(f"{name}: {line}")
