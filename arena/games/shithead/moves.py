"""Actions, and the small numbers that stand for them inside the engine."""

from itertools import combinations
from typing import Final

from arena.games.actions import Action, action
from arena.games.cards import RANKS, parse_rank
from arena.games.errors import MalformedError, unknown
from arena.games.shithead.ranks import INDEX, repeated, spelled

# A play is 8 × rank + count − 1. A jump is the same number, made while a jump is on offer.
PICKUP: Final = 104
FLIP: Final = 105
PASS: Final = 106
NO_MOVE: Final = -1

_WITH_RANKS: Final = {"face-up": "face-up A K T", "play": "play 4 4", "jump": "jump 4 4"}
_BARE: Final = ["pickup", "flip", "pass"]
_MOST_RANKS: Final = 16


def play_of(rank: int, count: int) -> int:
    return 8 * rank + count - 1


def _actions(kind: str) -> list[Action]:
    ranks = [" ".join(repeated(rank, count)) for rank in range(len(RANKS)) for count in range(1, 9)]
    return [action(f"{kind} {cards}") for cards in ranks] + [action(word) for word in _BARE]


IN_TURN: Final = _actions("play")
"""The action for each move, and below it the same for a player who is offered a jump."""
OUT_OF_TURN: Final = _actions("jump")
MOVES_IN_TURN: Final = {str(text): move for move, text in enumerate(IN_TURN)}
MOVES_OUT_OF_TURN: Final = {str(text): move for move, text in enumerate(OUT_OF_TURN)}


def face_up_action(bag: int) -> Action:
    return action("face-up " + " ".join(spelled(bag)[::-1]))


def face_up_actions(bag: int, count: int) -> list[Action]:
    """Return every different way to lay `count` of these cards face up, highest cards first."""
    choices = dict.fromkeys(combinations(spelled(bag)[::-1], count))
    return [action("face-up " + " ".join(choice)) for choice in choices]


def parse_action(text: str) -> Action:
    words = text.split()
    if not words:
        raise MalformedError("an action is empty; write one such as `play 4 4` or `pickup`")
    kind, rest = words[0].lower(), words[1:]
    if kind in _BARE:
        if rest:
            raise MalformedError(f"`{kind}` takes no cards; write just `{kind}`")
        return action(kind)
    if kind not in _WITH_RANKS:
        raise MalformedError(unknown("action", words[0], [*_WITH_RANKS, *_BARE]))
    if not 0 < len(rest) <= _MOST_RANKS:
        raise MalformedError(f"`{kind}` takes one rank for each card, as in `{_WITH_RANKS[kind]}`")
    ranks = sorted([parse_rank(word) for word in rest], key=INDEX.__getitem__, reverse=True)
    return action(f"{kind} {' '.join(ranks)}")
