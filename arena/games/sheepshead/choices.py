"""The phases of a hand, and the text of each numbered choice in them."""

from typing import Final

from arena.games.actions import Action, action
from arena.games.cards import SUITS, parse_card, parse_suit
from arena.games.errors import MalformedError, unknown
from arena.games.sheepshead.deck import DECK

PICK: Final = 0
NAME_TRUMP: Final = 1
BURY: Final = 2
CALL: Final = 3
LAY_UNDER: Final = 4
BLITZ: Final = 5
RAP: Final = 6
RE_RAP: Final = 7
NAME_BLIND: Final = 8
PLAY: Final = 9
OVER: Final = 10
PHASES: Final = ["pick", "trump", "bury", "call", "under", "blitz", "rap", "re-rap", "blind", "play", "over"]
"""By phase: its name, which is also the kind of the action that it asks for."""

# A choice is a card, a suit, a pair of tricks (6 × first + second, from 0) or one of these.
NO: Final = 0
YES: Final = 1
ALONE: Final = 32


def _texts(kind: str) -> list[str]:
    if kind in ("pick", "blitz", "rap", "re-rap"):
        return ["pass", kind]
    if kind == "trump":
        return [f"trump {suit}" for suit in SUITS]
    if kind == "blind":
        return [f"blind {first} {second}" for first in range(1, 7) for second in range(1, 7)]
    if kind == "over":
        return []
    return [f"{kind} {card}" for card in DECK] + (["alone"] if kind == "call" else [])


ACTIONS: Final = [[action(text) for text in _texts(kind)] for kind in PHASES]
"""By phase and choice."""
CHOICES: Final = [{str(text): choice for choice, text in enumerate(texts)} for texts in ACTIONS]
"""By phase and text."""

_EXAMPLES: Final = {str(texts[-1].kind): texts[-1] for texts in ACTIONS if texts} | {
    "pass": action("pass"),
    "call": action("call AS"),
    "blind": action("blind 1 6"),
}


def _parse_argument(kind: str, word: str) -> str:
    if kind == "trump":
        return parse_suit(word)
    if kind == "blind":
        if word not in ("1", "2", "3", "4", "5", "6"):
            raise MalformedError(f"{word!r} is not a trick; write a number from 1 to 6")
        return word
    card = parse_card(word)
    if card not in DECK:
        raise MalformedError(f"{card} is not in the Sheepshead deck, which runs from 7 to ace")
    return card


def parse_action(text: str) -> Action:
    words = text.split()
    if not words:
        raise MalformedError("an action is empty; write one such as 'pick' or 'play QC'")
    kind = words[0].lower()
    example = _EXAMPLES.get(kind)
    if example is None:
        raise MalformedError(unknown("action", words[0], _EXAMPLES))
    if len(words) - 1 != len(example.args):
        raise MalformedError(f"{text[:60]!r} is not a whole action; write it like '{example}'")
    return action(" ".join([kind] + [_parse_argument(kind, word) for word in words[1:]]))
