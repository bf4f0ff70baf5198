"""What course systems put in their exports besides people."""

import re

from arena.league.rosters.headings import key
from arena.league.rosters.roster import Row

_CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_BRIGHTSPACE_MARKED = ("username", "orgdefinedid")


class Export:
    """The habits of the system that wrote a table, as far as its headings tell."""

    def __init__(self, header: Row, rows: list[Row]) -> None:
        keys = [key(heading) for heading in header.cells]
        self._canvas_login = keys.index("sisloginid") if "sisloginid" in keys else None
        self._is_canvas = keys[:1] == ["student"] or self._canvas_login is not None
        self._last_canvas_heading = next((row.line for row in rows[:3] if key(row.cells[0]) == "pointspossible"), 0)
        self._marked = {
            column
            for column, each in enumerate(keys)
            if each in _BRIGHTSPACE_MARKED
            and ("endoflineindicator" in keys or all(row.cell(column).startswith("#") for row in rows))
        }

    def why_nobody(self, row: Row) -> str | None:
        """Say what the row is, unless it is a person."""
        first = key(row.cells[0])
        if first == "pointspossible":
            return "Canvas's row of points"
        if row.line < self._last_canvas_heading and not any(row.cells[:3]):
            return "Canvas's row of posting policies"
        if self._is_canvas and self._is_test_student(row):
            return "Canvas's test student"
        if any(cell.lower().endswith("_previewuser") for cell in row.cells):
            return "Blackboard's preview user"
        return None

    def _is_test_student(self, row: Row) -> bool:
        """Its login, if it has one, is a hash. Its name is translated, so that is only a second resort."""
        if self._canvas_login is not None and (login := row.cell(self._canvas_login)):
            return bool(_CANVAS_TEST_LOGIN.fullmatch(login))
        return row.cells[0] in ("Student, Test", "Test Student") or row.cells[:2] == ("Student", "Test")

    def unmarked(self, row: Row) -> Row:
        """Take off the # that Brightspace puts before logins and ids, so that Excel leaves them as text."""
        cells = (cell.removeprefix("#") if column in self._marked else cell for column, cell in enumerate(row.cells))
        return row._replace(cells=tuple(cells)) if self._marked else row
