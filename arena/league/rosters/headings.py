"""Which heading stands over the names of accounts."""

import re
import unicodedata
from collections.abc import Sequence

from arena.league.rosters.errors import ColumnError
from arena.league.rosters.roster import Row

_LOGINS = {
    *("login", "loginid", "loginname", "userlogin", "sisloginid", "netid"),
    *("benutzername", "anmeldename", "gebruikersnaam", "nomdutilisateur", "nombredeusuario"),
}
_PREFERRED = (
    {"username"},
    _LOGINS,
    {"user"},
    {"name"},
    {"fullname", "studentname"},
    {"student"},
    {"email", "emailaddress", "emailadresse"},
    {"orgdefinedid"},
)
"""Best first."""
_KNOWN = set[str]().union(*_PREFERRED)
_NAME_PARTS = {"firstname", "givenname", "forename", "vorname", "lastname", "familyname", "surname", "nachname"}
_ROLES = {"user", "student", "admin", "administrator", "teacher", "instructor", "ta", "tutor", "staff", "observer"}


def key(heading: str) -> str:
    """Return the form in which `User_Name`, `user name:` and `Username` are the same."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:200]).casefold()) or heading


def is_known(cell: str) -> bool:
    return key(cell) in _KNOWN


def is_role(cell: str) -> bool:
    return key(cell) in _ROLES


def choose_column(headings: Sequence[str], rows: Sequence[Row], asked: str | None) -> int:
    """Return the column that was asked for, or else the best one. Raise ColumnError unless there is just one."""
    keys = [key(heading) for heading in headings]
    if asked:
        exact = [column for column, heading in enumerate(headings) if heading == asked]
        choices = [exact, [column for column, each in enumerate(keys) if each == key(asked)]]
    else:
        # Beside `Surname` or `First name`, a `Name` is only the other half.
        halves = set() if _NAME_PARTS.isdisjoint(keys) else {"name"}
        choices = [[column for column, each in enumerate(keys) if each in group - halves] for group in _PREFERRED]
    columns = next(filter(None, choices), None)
    if columns is None:
        raise no_column(headings, asked)
    first, *rivals = columns
    for rival in rivals:
        if any(row.cell(rival) != row.cell(first) for row in rows):
            raise ColumnError(f"Both column {first + 1} and column {rival + 1} could hold the names.", headings)
    return first


def no_column(headings: Sequence[str], asked: str | None) -> ColumnError:
    wanted = repr(asked[:60]) if asked else "username, login, name or email"
    return ColumnError(f"The file has no column headed {wanted}.", headings)
