"""Turns what a bot attaches to a decision into text."""

from collections.abc import Mapping
from typing import Any

from arena.games.notes import clean_note


def note_text(note: object) -> str:
    """Return a note as it is sent. A dict has a line for each entry, and the highest first if all are numbers."""
    if not isinstance(note, Mapping):
        return "" if note is None else clean_note(str(note))
    values = {key: _number(value) for key, value in note.items()}
    numbers = {key: value for key, value in values.items() if value is not None}
    if len(numbers) < len(note):
        return clean_note("\n".join(f"{key}: {value}" for key, value in note.items()))
    best_first = sorted(numbers, key=numbers.__getitem__, reverse=True)
    return clean_note("\n".join(f"{key}: {numbers[key]:.6g}" for key in best_first))


def _number(value: Any) -> float | None:
    """Return the float of whatever has one, as NumPy's and PyTorch's numbers do."""
    try:
        return None if isinstance(value, str | bool) else float(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None
