"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")


def _cell(value: object) -> object:
    """Return a value that is safe in a spreadsheet. A leading apostrophe keeps text from running as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in (columns, *rows))
    # Excel needs the byte order mark to read anything but ASCII, and other readers may trip over it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
