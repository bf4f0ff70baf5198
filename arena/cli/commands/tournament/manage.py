"""`arena tournament`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.commands.tournament import export as exports
from arena.cli.options import (
    LARGEST,
    Chosen,
    Deals,
    Id,
    Rounds,
    Seed,
    Spec,
    Title,
    Unrated,
    client,
    group,
    print_message,
    print_messages,
)
from arena.cli.rendering.output import JsonFlag, note, print_json, print_table, progress_bar, say
from arena.games.errors import ArenaError

if TYPE_CHECKING:
    from arena.protocol.v1 import league_pb2 as pb
    from arena_sdk import Client

app = group("Run, follow, export and audit round robins.")

Wait = Annotated[bool, typer.Option("--wait", help="Wait until it ends. Ctrl-C leaves it running.")]
Limit = Annotated[int, typer.Option(min=1, max=1000, help="How many to show.")]
Offset = Annotated[int, typer.Option(min=0, max=LARGEST, help="How many to skip.")]


def _report(arena: "Client", tournament: "pb.Tournament", wait: bool, as_json: bool) -> None:
    from arena.cli.rendering.replies import print_tournament

    if wait:
        with progress_bar(f"Tournament {tournament.id}") as advance:
            tournament = arena.wait_for_tournament(tournament.id, lambda seen: advance(seen.progress, 1))
    if as_json:
        for line in tournament.notes:
            note(line)
        print_message(tournament)
    else:
        print_tournament(tournament)
    if wait and tournament.status == "cancelled":
        raise ArenaError(f"Tournament {tournament.id} was cancelled.")


@app.command()
def run(
    spec: Spec,
    rounds: Rounds = 1,
    deals: Deals = None,
    seed: Seed = None,
    name: Title = "",
    bots: Chosen = None,
    unrated: Unrated = False,
    wait: Wait = False,
    as_json: JsonFlag = False,
) -> None:
    """Start a round robin of the active bots (admins)."""
    with client() as arena:
        started = arena.start_tournament(
            spec, name=name, rounds=rounds, deals=deals or 0, seed=seed, bots=bots or (), rated=not unrated
        )
        _report(arena, started, wait, as_json)


@app.command()
def show(tournament_id: Id, wait: Wait = False, as_json: JsonFlag = False) -> None:
    """Show a tournament's progress, standings and cross table."""
    with client() as arena:
        _report(arena, arena.tournament(tournament_id), wait, as_json)


@app.command("list")
def list_tournaments(
    variant: Annotated[str, typer.Option(help="Only this variant's.")] = "",
    placements: Annotated[bool, typer.Option("--placements", help="Include placement matches.")] = False,
    limit: Limit = 100,
    offset: Offset = 0,
    as_json: JsonFlag = False,
) -> None:
    """List tournaments, newest first."""
    from arena.cli.rendering.replies import when

    with client() as arena:
        found = arena.tournaments(variant=variant, placements=placements, offset=offset, limit=limit)
    if as_json:
        print_messages(found)
        return
    rows = [
        (
            each.id,
            each.name,
            each.variant,
            each.status,
            f"{each.matches_done}/{each.matches_total}",
            when(each.created_at),
        )
        for each in found
    ]
    print_table("", ("Id", "Name", "Variant", "Status", "Matches", "Created"), rows)


@app.command()
def matches(tournament_id: Id, limit: Limit = 100, offset: Offset = 0, as_json: JsonFlag = False) -> None:
    """List a tournament's matches, in planned order."""
    with client() as arena:
        found = arena.matches(tournament=tournament_id, offset=offset, limit=limit)
    if as_json:
        print_messages(found)
        return
    print_table("", ("Match", "Status", "Players", "Cause"), [(m.id, m.status, _result(m), m.cause) for m in found])


def _result(match: "pb.Match") -> str:
    players = sorted(match.players, key=lambda player: player.rank)
    return ", ".join(f"{each.bot} {each.score:+.2f}" if each.HasField("score") else each.bot for each in players)


app.command()(exports.export)
app.command()(exports.verify)


@app.command()
def cancel(tournament_id: Id, as_json: JsonFlag = False) -> None:
    """Stop a tournament. Its finished matches stand (admins)."""
    with client() as arena:
        _report(arena, arena.cancel_tournament(tournament_id), False, as_json)


@app.command()
def void(
    match: Annotated[int | None, typer.Option(min=1, max=LARGEST, help="One match, by its id.")] = None,
    bot: Annotated[str, typer.Option(help="Every finished match of this bot, in any tournament.")] = "",
    reason: Annotated[str, typer.Option(help="Shown beside the matches.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Strike out results, and rebuild the standings and ratings without them (admins)."""
    with client() as arena:
        voided = arena.void(match=match or 0, bot=bot, reason=reason)
    print_json({"voided": voided}) if as_json else say(f"Voided {voided} match(es), and rebuilt the ratings.")
