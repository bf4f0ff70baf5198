"""Finds the action in a model's reply, however it is dressed up."""

import re
from collections.abc import Iterator
from contextlib import suppress

from arena_sdk import ArenaError, Turn

_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
_MARKED = re.compile(r"\b(?:action|answer|move)(?: is)?\W*:\W*?(-?\w.*)", re.IGNORECASE)
_WORD = re.compile(r"[^\s,.;:!?*`'\"“”‘’()\[\]{}<>]+")
_ARTICLE = re.compile(r"\b(?:[Tt]he|my|an?) (?=[^\W_]{2}|[2-9A-Z]\b)")
_CARD = re.compile(r"\b(ace|king|queen|jack|ten|10|[2-9])(?: of (club|spade|heart|diamond)s)?\b", re.IGNORECASE)


class UnusableError(Exception):
    """Says what is wrong with a reply, in words for the model."""


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


def read_action(reply: str, turn: Turn) -> str:
    """Return the action after the last `Action:`, or else the only one in the last line or in the whole reply."""
    if marked := _MARKED.findall(reply):
        if action := next(_named(marked[-1], turn), None):
            return action
        raise UnusableError(f"{marked[-1][:60]!r} is not a legal action.")
    for text in (reply.rpartition("\n")[2], reply):
        if len(named := set(_named(text, turn))) == 1:
            return named.pop()
    raise UnusableError("You named more than one action." if named else "You named no legal action.")


def _named(text: str, turn: Turn) -> Iterator[str]:
    """Yield the legal actions that the text names, in order. Of two that start alike, the longer is meant."""
    legal = {"".join(_words(action)): action for action in turn.legal}  # So `pick up` is `pickup`.
    words, longest = _words(text), 1 + max(len(_words(action)) for action in turn.legal)
    if len(alike := [action for action in turn.legal if action.args and _words(action)[1:] == words]) == 1:
        yield alike[0]  # Only the cards were named.
    for start in range(len(words)):
        for end in range(min(start + longest, len(words)), start, -1):
            with suppress(ArenaError):
                action = legal.get("".join(words[start:end])) or turn.variant.parse_action(" ".join(words[start:end]))
                # `play 4 4 4` must not pass for `play 4 4`.
                if action in turn.legal and not (action.args and words[end : end + 1] == words[end - 1 : end]):
                    yield action
                    break


def _words(text: str) -> list[str]:
    """Return the words in lower case, with "the queen of clubs" as `qc`."""

    def short(card: re.Match[str]) -> str:
        return ("t" if card[1] == "10" else card[1][0]) + (card[2] or "")[:1]

    return _WORD.findall(_CARD.sub(short, _ARTICLE.sub("", text)).lower())
