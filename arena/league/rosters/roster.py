"""A roster once it is read."""

from dataclasses import dataclass
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    """Where it starts, from 1."""
    cells: tuple[str, ...]
    """Up to the last one that holds anything."""
    width: int
    """With the empty cells at its end."""
    after_blank: bool

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Skipped(NamedTuple):
    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Roster:
    """One row a person, with a valid and distinct user name in `column`."""

    headings: tuple[str, ...]
    """Empty for a bare list of names."""
    rows: list[Row]
    column: int
    skipped: list[Skipped]
    """Every line that is not blank, the headings or a person."""
    encoding: str = "unicode"
    """`unicode` for UTF-8, UTF-16 and UTF-32, which need no telling."""
    encoding_assumed: bool = False
    """Whether the encoding is only the likeliest one. Text in other columns may then be garbled."""

    @property
    def heading(self) -> str | None:
        return self.headings[self.column] if self.headings else None

    @property
    def names(self) -> list[str]:
        return [" ".join(row.cell(self.column).split()) for row in self.rows]
