"""Compares a roster with the accounts that exist."""

from collections.abc import Set

from arena.league.names import MOST_USERS_AT_ONCE, fold
from arena.league.rosters.errors import ColumnError, RosterError
from arena.league.rosters.headings import is_known
from arena.league.rosters.roster import Roster
from arena.protocol.contests import HOUSE


def check_accounts(roster: Roster, known: Set[str], column_chosen: bool) -> None:
    """Raise if the new names cannot all be added, so that a dry run fails where the import would.

    `known` holds the users' folded names. A person whose account was made from another column must not get a second.
    """
    new = [(row, name) for row, name in zip(roster.rows, roster.names, strict=True) if fold(name) not in known]
    if len(new) > MOST_USERS_AT_ONCE:
        raise RosterError(f"Add at most {MOST_USERS_AT_ONCE} users at once, not {len(new)}. Split the file.")
    others = [] if column_chosen else [column for column, heading in enumerate(roster.headings) if is_known(heading)]
    unlisted = known - {fold(name) for name in roster.names}
    for row, name in new:
        if fold(name) == HOUSE:
            raise RosterError(f"On line {row.line}, the name {name} is taken by the arena's own bots. Change it.")
        for column in others:
            if fold(row.cell(column)) in unlisted:
                raise ColumnError(
                    f"On line {row.line}, {name!r} is new, but there is an account {row.cell(column)!r}, "
                    f"as in the column {roster.headings[column]!r}.",
                    roster.headings,
                )
