"""The columns of a roster that hold teams, student ids and emails."""

from collections.abc import Mapping

from arena.games.errors import ArenaError
from arena.league.names import label, team_name
from arena.league.rosters.errors import RosterError, listed
from arena.league.rosters.headings import key
from arena.league.rosters.people import SPOILT
from arena.league.rosters.roster import Roster

_HEADINGS = {
    "team": ("team", "teamname", "group", "groupname", "groups", "gruppe", "gruppen", "groupe", "grupo"),
    "student_id": (
        *("studentid", "studentnumber", "studentno", "sisuserid", "idnumber", "orgdefinedid"),
        *("matrikelnummer", "matrikelnr", "matriculationnumber", "id"),
    ),
    "email": ("email", "emailaddress", "emailadresse", "mail"),
}
"""Best first."""
DETAILS = tuple(_HEADINGS)
_NO_TEAM = {"", "none", "na", "nogroup", "nogroups", "noteam", "unassigned", "-", "–"}


def detail_columns(roster: Roster, asked: Mapping[str, str | None]) -> dict[str, int]:
    """Return the column of each detail that the roster has. `asked` gives a heading for any, or "" to leave it out."""
    keys, columns = [key(heading) for heading in roster.headings], {}
    filled = [column for column in range(len(keys)) if any(row.cell(column) for row in roster.rows)]
    for detail, usual in _HEADINGS.items():
        if heading := asked.get(detail):
            if key(heading) not in keys:
                raise RosterError(f"The file has no column headed {heading[:60]!r}. It has: {listed(roster.headings)}.")
            columns[detail] = keys.index(key(heading))
        elif heading is None and (found := [column for each in usual for column in filled if keys[column] == each]):
            columns[detail] = found[0]
    return columns


def people_of(roster: Roster, columns: Mapping[str, int]) -> list[dict[str, str]]:
    """Return each person's name and details, or raise RosterError for a cell that cannot be meant."""
    people = []
    for row, name in zip(roster.rows, roster.names, strict=True):
        try:
            people.append({"name": name, **{detail: _checked(detail, row.cell(at)) for detail, at in columns.items()}})
        except ArenaError as error:
            raise RosterError(f"On line {row.line}, {error}") from None
    return people


def _checked(detail: str, cell: str) -> str:
    if detail == "team":
        return "" if key(cell.strip()) in _NO_TEAM else team_name(cell)
    if detail == "student_id" and SPOILT.fullmatch(cell.strip()):
        raise ArenaError(f"{cell!r} looks like an id that a spreadsheet has changed. Export the column again, as text.")
    return label(detail.replace("_", " "), cell)
