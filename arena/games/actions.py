"""What a bot answers: an action, which is its own text form, and perhaps a note on it."""

import re
from functools import lru_cache
from typing import Final

NOTE_CHARACTERS: Final = 500
GAME_CHARACTERS: Final = 20_000
"""For all of one seat's notes in one game."""

_NOT_TEXT: Final = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
"""Control characters other than tab and newline, marks that change the text's direction, and lone surrogates.

It is compiled on first use, since that takes a thirtieth of a bot's start.
"""


class Action(str):
    """A move such as `play QC`. It is a string, so `"pick" in legal` works, with its words at hand."""

    kind: str
    """The first word: `play`, `bury`, `face-up` and so on."""
    args: tuple[str, ...]
    """The other words: cards, ranks, a suit or trick numbers."""

    def __init__(self, text: str) -> None:
        self.kind, *rest = text.split(" ")
        self.args = tuple(rest)


@lru_cache(maxsize=4096)
def action(text: str) -> Action:
    """Return the shared Action for text that is already canonical."""
    return Action(text)


def clean_note(text: str) -> str:
    """Return a note as it is kept: within the limit, and with nothing that could steer a terminal."""
    if len(text) > NOTE_CHARACTERS:
        text = text[: NOTE_CHARACTERS - 1] + "…"
    return re.sub(_NOT_TEXT, "\ufffd", text.replace("\r\n", "\n")).strip()
