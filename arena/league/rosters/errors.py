"""Why a roster is refused. Two kinds ask for a choice, which each front offers in its own way."""

from collections.abc import Mapping, Sequence

from arena.games.errors import ArenaError

_MOST_LISTED = 20


def listed(texts: Sequence[str]) -> str:
    """Quote a file's cells for a message, however many and long they are."""
    more = f" and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(repr(text[:60]) for text in texts[:_MOST_LISTED]) + more


class RosterError(ArenaError):
    """A roster from which nobody may be added."""


class ColumnError(RosterError):
    """It is unclear which column holds the names."""

    def __init__(self, cause: str, columns: Sequence[str]) -> None:
        self.columns = [column for column in columns if column]
        super().__init__(f"{cause} Its columns are {listed(self.columns)}.")


class EncodingError(RosterError):
    """The file is not Unicode, and the names depend on which encoding it is in."""

    def __init__(self, readings: Mapping[str, Sequence[str]]) -> None:
        self.readings = readings
        """By encoding, how a few of the names read."""
        lines = "".join(f"\n  {encoding}: {listed(names)}" for encoding, names in readings.items())
        super().__init__(f"The file is not in UTF-8, and the names depend on its encoding:{lines}")
