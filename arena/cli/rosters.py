"""Reads the names from a class list, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from arena.games.errors import ArenaError, unknown
from arena.games.text import decode_text, unpasted

_LARGEST_BYTES = 5 * 1024 * 1024
_DELIMITERS = ",;\t|"
_HEADINGS = ("username", "user name", "user", "login", "name", "full name", "student name", "student")
"""Best first."""
_SUMMARIES = ("total", "totals", "grand total", "average", "count")


def _heading(cell: str) -> str:
    return " ".join(re.sub(r"[_\-:*]", " ", cell).lower().split())


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Return the column headed `name`, `username` or the like; or a bare list of names, one a line."""
    with path.open("rb") as file:
        data = file.read(_LARGEST_BYTES + 1)
    if len(data) > _LARGEST_BYTES:
        raise ArenaError(f"{path} is larger than {_LARGEST_BYTES >> 20} MB, so it is not a roster.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ArenaError(f"{path} is a workbook. Save it as CSV.")
    text = unpasted(decode_text(data, str(path)))
    readings = [_rows(text, delimiter, path) for delimiter in _DELIMITERS]
    readings.sort(key=lambda rows: -sum(len(row) > 1 for _, row in rows))
    for heading in [_heading(column)] if column else _HEADINGS:
        for rows in readings:
            for index, (_, row) in enumerate(rows):
                if heading in map(_heading, row):
                    return _column(rows[index + 1 :], row, heading, path)
    rows = readings[0]
    if column or not rows or any(any(row[1:]) for _, row in rows):
        headings = [cell for cell in max((row for _, row in rows), key=len, default=[]) if cell]
        problem = unknown("column", column, headings) if column else "it has no column headed name or username"
        raise ArenaError(f"{path}: {problem}. Add that heading, or choose one with --column.")
    return [row[0] for _, row in rows]


def _rows(text: str, delimiter: str, path: Path) -> list[tuple[int, list[str]]]:
    """Return the rows that hold anything, each with its line number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ArenaError(f"{path}, line {reader.line_num}: {error}.") from None
    return [(line, row) for line, row in rows if any(row) and not row[0].lower().startswith(("#", "sep="))]


def _column(rows: Sequence[tuple[int, list[str]]], header: list[str], heading: str, path: Path) -> list[str]:
    index = [*map(_heading, header)].index(heading)
    names = []
    for line, row in rows:
        if row == header:
            continue
        if index >= len(row) or not row[index]:
            raise ArenaError(f"{path}, line {line}: the {heading} is empty. Fill it in, or delete the row.")
        if _heading(row[index]) in _SUMMARIES:
            raise ArenaError(f"{path}, line {line}: {row[index]!r} looks like a summary, not a person. Delete the row.")
        names.append(row[index])
    if not names:
        raise ArenaError(f"{path} has a heading and no names.")
    return names
