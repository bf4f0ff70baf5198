"""Actions, which are their own text form."""

from functools import lru_cache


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
