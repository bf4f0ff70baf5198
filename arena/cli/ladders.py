"""`arena ladder`, to read one, and `arena ladders`, to manage them."""

from typing import Annotated

import typer

from arena.cli.common import Spec, client, group, print_message, print_messages
from arena.cli.output import JsonFlag, note, print_table, say

app = group("List, open, close and rebuild ladders.")


def ladder(spec: Spec, as_json: JsonFlag = False) -> None:
    """Show a variant's ranking."""
    from arena.cli.tables import LADDER_LEGEND, print_ladder

    with client() as arena:
        entries, recent = arena.ladder(spec), arena.tournaments(variant=spec, placements=True, limit=10)
    for tournament in recent:
        if tournament.status == "running" and tournament.rated:
            note(f"{tournament.name or f'Tournament {tournament.id}'} is under way ({tournament.progress:.0%}).")
    if as_json:
        print_messages(entries)
        return
    print_ladder(spec, entries)
    if entries:
        say(LADDER_LEGEND)


@app.command("list")
def list_ladders(as_json: JsonFlag = False) -> None:
    """List the server's ladders."""
    with client() as arena:
        ladders = arena.ladders()
    if as_json:
        print_messages(ladders)
        return
    rows = [(each.name, each.variant, each.players, each.total, "open" if each.open else "closed") for each in ladders]
    print_table("", ("Name", "Variant", "Seats", "Bots", "State"), rows)


@app.command("open")
def open_ladder(
    spec: Spec,
    name: Annotated[str, typer.Option(help="A short name to use in place of the spec.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Open a ladder on any variant (admins)."""
    with client() as arena:
        opened = arena.open_ladder(spec, name=name)
    print_message(opened) if as_json else say(f"The ladder {opened.name} is open, for {opened.variant}.")


@app.command()
def close(spec: Spec, as_json: JsonFlag = False) -> None:
    """Freeze a ladder's ranking. It takes no new bots or tournaments; a scheduled final still plays (admins)."""
    with client() as arena:
        closed = arena.close_ladder(spec)
    print_message(closed) if as_json else say(f"The ladder {closed.name} is closed, and its ranking is frozen.")
    for line in closed.notes:
        note(line)


@app.command()
def rebuild(spec: Spec, as_json: JsonFlag = False) -> None:
    """Compute a ladder again from the stored results (admins)."""
    from arena.cli.tables import print_ladder

    with client() as arena:
        rebuilt = arena.rebuild_ladder(spec)
    print_message(rebuilt) if as_json else print_ladder(rebuilt.name, rebuilt.entries)
