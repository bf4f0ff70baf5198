"""`arena schedule`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import (
    Chosen,
    Deals,
    Id,
    Rounds,
    Spec,
    Title,
    Unrated,
    client,
    group,
    print_message,
    print_messages,
)
from arena.cli.rendering.output import JsonFlag, print_table, say

if TYPE_CHECKING:
    from arena.protocol.v1 import league_pb2 as pb

app = group("Run tournaments by the clock.")


def _print_schedules(schedules: Iterable["pb.Schedule"]) -> None:
    from arena.cli.rendering.replies import when

    rows = [
        (
            each.id,
            each.name,
            each.variant,
            each.cron or "once",
            "\n".join(when(run, each.timezone) for run in each.next_runs)
            or ("paused: its ladder is closed" if each.paused else "done"),
            each.last_tournament or "",
        )
        for each in schedules
    ]
    print_table("", ("Id", "Name", "Variant", "When", "Next runs", "Last tournament"), rows)


@app.command()
def add(
    spec: Spec,
    cron: Annotated[str, typer.Option(help='Minute, hour, day, month and weekday, as in "0 3 * * *".')] = "",
    at: Annotated[str, typer.Option(help='One run, as in "2030-06-01 18:00". A bare date means its end.')] = "",
    timezone: Annotated[str, typer.Option(help="Such as Europe/Berlin.")] = "UTC",
    rounds: Rounds = 1,
    deals: Deals = None,
    name: Title = "",
    bots: Chosen = None,
    unrated: Unrated = False,
    as_json: JsonFlag = False,
) -> None:
    """Schedule a round robin, once or again and again (admins)."""
    with client() as arena:
        added = arena.add_schedule(
            spec,
            cron=cron,
            at=at,
            timezone=timezone,
            name=name,
            rounds=rounds,
            deals=deals or 0,
            bots=bots or (),
            rated=not unrated,
        )
    print_message(added) if as_json else _print_schedules([added])


@app.command("list")
def list_schedules(as_json: JsonFlag = False) -> None:
    """List the schedules and their next runs."""
    with client() as arena:
        found = arena.schedules()
    print_messages(found) if as_json else _print_schedules(found)


@app.command()
def remove(schedule_id: Id, as_json: JsonFlag = False) -> None:
    """Remove a schedule. A tournament that it has started plays on (admins)."""
    with client() as arena:
        removed = arena.remove_schedule(schedule_id)
    print_message(removed) if as_json else say(f"Removed schedule {removed.id}.")
