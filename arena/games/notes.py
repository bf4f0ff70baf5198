"""Notes: the text that a bot attaches to a decision, and its limits."""

import re
from typing import Final

NOTE_CHARACTERS: Final = 500
GAME_CHARACTERS: Final = 20_000
"""For all of one seat's notes in one game."""

_NOT_TEXT: Final = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters but for tabs and newlines, changes of direction, and halves of surrogate pairs."""


def clean_note(text: str) -> str:
    """Return a note as it is kept: within the limit, and with nothing that could steer a terminal."""
    if len(text) > NOTE_CHARACTERS:
        text = text[: NOTE_CHARACTERS - 1] + "…"
    return _NOT_TEXT.sub("\ufffd", text.replace("\r\n", "\n")).strip()
