"""`arena user import`: reads a roster, says how it was read, and adds whoever is new."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.messages import print_messages
from arena.cli.rendering.output import note, print_json, say
from arena.games.errors import ArenaError
from arena.games.text import read_bytes
from arena.league.names import fold
from arena.league.rosters import MOST_BYTES, ColumnError, EncodingError, Roster, RosterError, read_roster
from arena.league.rosters.accounts import check_accounts
from arena.league.rosters.errors import listed
from arena.league.spreadsheets import csv_bytes
from arena_sdk.client import Client


def import_roster(
    roster: Annotated[Path, typer.Argument(help="A CSV file, a course system's export, or a list of names.")],
    column: Annotated[
        str | None, typer.Option(help="The heading over the names. [default: the login, else the name, else the email]")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a file that is not Unicode, such as windows-1250.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List who would be added, and add nobody.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add everyone on a roster who has no account yet, and print their tokens as CSV."""
    try:
        _import(read_roster(read_bytes(roster, MOST_BYTES), column, encoding), column is not None, dry_run, as_json)
    except ColumnError as error:
        raise ArenaError(f"{roster}: {error}\nNobody was added. Choose the column with --column HEADING.") from None
    except EncodingError as error:
        raise ArenaError(f"{roster}: {error}\nNobody was added. Choose the right one with --encoding NAME.") from None
    except RosterError as error:
        raise ArenaError(f"{roster}: {error}\nNobody was added.") from None


def _import(roster: Roster, column_chosen: bool, dry_run: bool, as_json: bool) -> None:
    with Client() as arena:
        known = {fold(user.name) for user in arena.users()}
        check_accounts(roster, known, column_chosen)
        new = [name for name in roster.names if fold(name) not in known]
        existing = [name for name in roster.names if fold(name) in known]
        _describe(roster, existing)
        if dry_run:
            _preview(roster, new, existing, as_json)
            return
        added = arena.add_users(new) if new else []
    note(f"Added {len(added)} user(s). Their tokens are shown only this once.")
    if as_json:
        print_messages(added)
    else:
        sys.stdout.buffer.write(csv_bytes(("name", "token"), [(user.name, user.token) for user in added]))


def _describe(roster: Roster, existing: list[str]) -> None:
    source = f"the column {roster.heading!r}" if roster.headings else "a list with no heading"
    note(f"Read {len(roster.rows)} name(s) from {source}, starting with {roster.names[0]!r}.")
    if roster.encoding_assumed and (accented := [name for name in roster.names if not name.isascii()]):
        note(f"The file is not in UTF-8. It was read as {roster.encoding} (see --encoding): {listed(accented)}.")
    for line, reason, text in roster.skipped:
        note(f"Skipped line {line} ({reason}): {text!r}")
    if existing:
        note(f"These have accounts already: {', '.join(existing)}.")


def _preview(roster: Roster, new: list[str], existing: list[str], as_json: bool) -> None:
    note(f"Would add {len(new)} user(s). Nothing was changed.")
    if as_json:
        print_json(
            {
                "column": roster.heading,
                "columns": roster.headings,
                "encoding": roster.encoding,
                "new": new,
                "existing": existing,
                "skipped": [each._asdict() for each in roster.skipped],
            }
        )
    else:
        for name in new:
            say(name)
