"""`arena ladder`, to read one, `arena ladders`, to manage them, and `arena replay download`, to save their games."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.options import LARGEST, BankSeconds, JsonFlag, Reason, Spec, TurnSeconds
from arena.cli.rendering.output import note, print_json, replacing, say
from arena.cli.rendering.replies import LADDER_LEGEND, print_ladder, print_reply, report, report_table
from arena.protocol.conditions import conditions_text
from arena.protocol.formatting import counted
from arena.protocol.results import matchmaking_text
from arena.protocol.v1 import league_pb2 as pb
from arena_sdk.client import Client

StartupSeconds = Annotated[float | None, typer.Option(metavar="S", help="Its time to start.")]
MemoryMb = Annotated[int | None, typer.Option(metavar="M", min=0, max=LARGEST, help="A hosted bot's memory.")]


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


Matchmaking = Annotated[
    Switch | None, typer.Option(case_sensitive=False, help="Whether idle workers play its matches by themselves.")
]


def ladder(spec: Spec, as_json: JsonFlag = False) -> None:
    """Show a variant's ranking."""
    with Client() as arena:
        entries, recent = arena.ladder(spec), arena.tournaments(variant=spec, kind="round-robin,placement", limit=10)
        summary = arena.ladder_summary(spec)
    _note_trouble(summary)
    for tournament in recent:
        if tournament.status in ("running", "paused") and tournament.rated:
            note(f"{tournament.name or f'Tournament {tournament.id}'} is under way ({tournament.progress:.0%}).")
            note(*tournament.notes)
    if as_json:
        print_reply(entries)
        return
    print_ladder(spec, entries)
    if entries:
        say("\n".join(filter(None, [*summary.verdict, matchmaking_text(summary), LADDER_LEGEND])))


def ladders_list(as_json: JsonFlag = False) -> None:
    """List the server's ladders."""
    with Client() as arena:
        ladders = arena.ladders()
    rows = [
        (
            *(each.name, each.variant, each.players, each.total, "open" if each.open else "closed"),
            *(f"{each.conditions.turn_seconds:g} s", f"{each.conditions.bank_seconds:g} s", each.conditions.memory_mb),
        )
        for each in ladders
    ]
    report_table(ladders, as_json, ("Name", "Variant", "Seats", "Bots", "State", "A turn", "Bank", "MB"), rows)
    for each in ladders:
        _note_trouble(each)


def _note_trouble(ladder: pb.Ladder) -> None:
    if ladder.trouble and ladder.open:
        note(f"No match of {ladder.name} is played, since {ladder.trouble}.")


def ladders_open(
    context: typer.Context,
    spec: Spec,
    name: Annotated[str, typer.Option(help="A short name to use in place of the spec.")] = "",
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    startup_seconds: StartupSeconds = None,
    memory_mb: MemoryMb = None,
    matchmaking: Matchmaking = None,
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Open a ladder on any variant (organisers). Conditions that are not given stay as they are, or the server's."""
    with Client(reason=reason) as arena:
        opened = _switched(arena, arena.open_ladder(spec, name=name, **_conditions(context)), matchmaking)
    _report(opened, f"The ladder {opened.name} is open, for {opened.variant}.", as_json)


def ladders_set(
    context: typer.Context,
    spec: Spec,
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    startup_seconds: StartupSeconds = None,
    memory_mb: MemoryMb = None,
    matchmaking: Matchmaking = None,
    reset: Annotated[bool, typer.Option("--reset", help="First go back to the server's defaults.")] = False,
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Change a ladder's clocks, limits or matchmaking, from now on (organisers)."""
    with Client(reason=reason) as arena:
        changed = _switched(arena, arena.set_conditions(spec, reset=reset, **_conditions(context)), matchmaking)
    _report(changed, f"Tournaments already created on {changed.name} keep the conditions that they have.", as_json)


def _conditions(context: typer.Context) -> dict[str, Any]:
    return {name: context.params[name] for name in ("turn_seconds", "bank_seconds", "startup_seconds", "memory_mb")}


def _switched(arena: Client, changed: pb.Ladder, matchmaking: Switch | None) -> pb.Ladder:
    """Switch a ladder's matchmaking if that was asked for, and return the ladder with the notes of both changes."""
    if matchmaking is None:
        return changed
    switched = arena.set_matchmaking(changed.variant, matchmaking is Switch.ON)
    switched.notes.extend(changed.notes)
    return switched


def _report(changed: pb.Ladder, headline: str, as_json: bool) -> None:
    report(changed, as_json, headline)
    if changed.open and not as_json:
        say(f"Bots have {conditions_text(changed.conditions)}.")
        say(f"Matchmaking is {'off' if changed.matchmaking == 'off' else 'on'}.")
    note(*changed.notes)


def ladders_close(spec: Spec, reason: Reason = "", as_json: JsonFlag = False) -> None:
    """Freeze a ladder's ranking. It takes no new bots or tournaments; a scheduled final still plays (organisers)."""
    with Client(reason=reason) as arena:
        closed = arena.close_ladder(spec)
    _report(closed, f"The ladder {closed.name} is closed, and its ranking is frozen.", as_json)


def ladders_rebuild(spec: Spec, reason: Reason = "", as_json: JsonFlag = False) -> None:
    """Compute a ladder again from the stored results (organisers)."""
    with Client(reason=reason) as arena:
        rebuilt = arena.rebuild_ladder(spec)
    print_reply(rebuilt) if as_json else print_ladder(rebuilt.name, rebuilt.entries)


def replay_download(
    spec: Spec,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Gets one record a line.")],
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's matches.")] = "",
    version: Annotated[int | None, typer.Option(min=1, max=LARGEST, help="Only this version's.")] = None,
    games: Annotated[int, typer.Option(min=1, max=LARGEST, help="The most to save.")] = 10_000,
    as_json: JsonFlag = False,
) -> None:
    """Save the latest games of a ladder, or of one bot on it, as records."""
    with Client() as arena, replacing(file) as into:
        arena.records(spec, into, bot=bot, version=version or 0, games=games)
    if file.is_file():
        with file.open("rb") as lines:
            saved = sum(1 for _ in lines)
        text = f"Saved {counted(saved, 'game')} in {file}."
        print_json({"file": str(file), "games": saved}) if as_json else say(text)
