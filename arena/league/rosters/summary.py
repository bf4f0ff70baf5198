"""Says how a roster was read, and gives its people's tokens as CSV."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from arena.league.rosters.details import DETAILS
from arena.league.rosters.errors import listed
from arena.league.rosters.roster import Roster
from arena.protocol.formatting import counted
from arena.protocol.spreadsheets import csv_bytes
from arena.protocol.v1 import league_pb2 as pb


def how_it_was_read(roster: Roster, columns: Mapping[str, int], users: Sequence[pb.User]) -> Iterator[str]:
    source = f"the column {roster.heading!r}" if roster.headings else "a list with no heading"
    yield f"Read {len(roster.rows)} name(s) from {source}, starting with {roster.names[0]!r}."
    for detail, column in columns.items():
        yield f"Read each {detail.replace('_', ' ')} from the column {roster.headings[column]!r}."
    if sizes := Counter(user.team for user in users if user.team):
        yield f"It makes {counted(len(sizes), 'team')} of up to {max(sizes.values())}, each with one entry."
    if roster.encoding_assumed and (accented := [name for name in roster.names if not name.isascii()]):
        yield f"The file is not in UTF-8. It was read as {roster.encoding} (see --encoding): {listed(accented)}."
    for line, reason, text in roster.skipped:
        yield f"Skipped line {line} ({reason}): {text!r}"
    if existing := [user.name for user in users if not user.new]:
        yield f"These have accounts already: {', '.join(existing)}."


def tokens_csv(users: Sequence[pb.User], everyone: bool) -> bytes:
    """Return a row for each new user or, with a column that says who is new, for everyone."""
    columns = ["name", "token", *(detail for detail in DETAILS if any(getattr(user, detail) for user in users))]
    rows = [
        [*(getattr(user, column) for column in columns), *["yes" if user.new else "no"] * everyone]
        for user in users
        if everyone or user.new
    ]
    return csv_bytes([*columns, *["new"] * everyone], rows)
