"""A small network scores every legal action. `act_many` runs it once for a whole batch of turns.

train.py makes the weights.
"""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Action, Bot, SheepsheadView, ShitheadView, Turn, run

Matrix = NDArray[np.float64]
Row = tuple[float, ...]

WEIGHTS = Path(__file__).with_name("weights.npz")


class Neural(Bot):
    def __init__(self) -> None:
        self.weights = dict(np.load(WEIGHTS))

    def act_many(self, turns: Sequence[Turn]) -> list[str]:
        family = "sheepshead" if isinstance(turns[0].view, SheepsheadView) else "shithead"
        hidden = hidden_layer(features(turns), self.weights[f"{family}_in"])
        # Rounded, since the last digits vary with the size of the batch, and would break ties at random.
        scores = (hidden @ self.weights[f"{family}_out"]).round(6).tolist()
        chosen: list[str] = []
        for turn, end in zip(turns, accumulate(len(turn.legal) for turn in turns), strict=True):
            own = scores[end - len(turn.legal) : end]
            chosen.append(turn.legal[own.index(max(own))])
        return chosen


def hidden_layer(rows: Matrix, weights: Matrix) -> Matrix:
    return np.tanh(rows @ weights)


def features(turns: Sequence[Turn]) -> Matrix:
    """Return a row for each legal action of each turn. A batch is all of one variant."""
    describe = sheepshead_rows if isinstance(turns[0].view, SheepsheadView) else shithead_rows
    return np.array([row for turn in turns for row in describe(turn.view, turn.legal)], dtype=float)


def sheepshead_rows(view: SheepsheadView, legal: list[Action]) -> list[Row]:
    hand, phase, winner = view.hand, view.phase, view.trick_winner
    fail = [card[1] for card in hand if not view.is_trump(card)]
    queens = sum(card[0] == "Q" for card in hand)
    friendly = winner is not None and (winner in (view.picker, view.partner)) == view.on_offence
    position = (1, phase == "pick", phase == "play", view.on_offence, len(view.trick) / 4, winner is None, friendly)
    holding = (len(hand) / 6, len(fail) / 3, queens / 2, view.trump is None)

    def describe(action: Action) -> Row:
        if action.kind not in ("play", "bury", "under"):
            suit_length = fail.count(action.args[0][-1]) if action.args else 0
            return (action == "pass", action == "alone", suit_length / 2, 0, 0, 0, 0)
        card = action.args[0]
        takes = winner is not None and view.beats_trick(card)
        return (0, 0, 0, view.is_trump(card), view.strength(card) / 10, view.points(card) / 10, takes)

    return [position + holding + describe(action) for action in legal]


def shithead_rows(view: ShitheadView, legal: list[Action]) -> list[Row]:
    position = (1, view.phase == "swap", view.stock > 0, min(len(view.pile), 10) / 10)

    def describe(action: Action) -> Row:
        if not action.args:
            return (1, action == "flip", 0, 0, 0)
        count = len(action.args)
        worth = sum(map(view.worth, action.args)) / count
        return (0, 0, worth / 6, count / 2, view.power(action.args[0]) == "plain")

    return [position + describe(action) for action in legal]


if __name__ == "__main__":
    run(Neural)
