"""Teach the network to copy house:heuristic, from games played in this process: `python train.py`."""

from collections.abc import Sequence

import numpy as np
from bot import WEIGHTS, Matrix, features, hidden_layer

from arena_sdk import Bot, Turn, heuristic, play_games

LESSONS = {
    "sheepshead": {
        "sheepshead": 500,
        "sheepshead:rap=true": 100,
        "sheepshead-bid": 100,
        "sheepshead-bid:players=4": 50,
    },
    "shithead": {"shithead": 200, "shithead-trumps": 100, "dogfight": 30, "shithead:free_pickup=true,jump_in=true": 50},
}
HIDDEN_UNITS = 16
STEPS = 600
RATE = 0.3
MOMENTUM = 0.95


class Teacher(Bot):
    """Plays as the heuristic does, and notes each decision."""

    def __init__(self) -> None:
        self.rows: list[Matrix] = []
        self.chosen: list[bool] = []
        self.options: list[int] = []

    def act_many(self, turns: Sequence[Turn]) -> list[str]:
        choices: list[str] = [heuristic(turn.view, turn.legal, turn.rng) for turn in turns]
        self.rows.append(features(turns))
        for turn, choice in zip(turns, choices, strict=True):
            self.chosen += [action == choice for action in turn.legal]
            self.options.append(len(turn.legal))
        return choices


def fit(teacher: Teacher) -> tuple[Matrix, Matrix]:
    """Descend the cross-entropy of a softmax over each turn's actions."""
    rows, chosen, options = np.vstack(teacher.rows), np.array(teacher.chosen), np.array(teacher.options)
    starts = np.cumsum(options) - options
    rng = np.random.default_rng(0)
    first, second = rng.normal(0, 0.3, (rows.shape[1], HIDDEN_UNITS)), rng.normal(0, 0.3, HIDDEN_UNITS)
    first_speed, second_speed = np.zeros_like(first), np.zeros_like(second)
    for _ in range(STEPS):
        hidden = hidden_layer(rows, first)
        odds = np.exp(hidden @ second)
        chances = odds / np.repeat(np.add.reduceat(odds, starts), options)
        error = (chances - chosen) / len(options)
        first_speed = MOMENTUM * first_speed - RATE * ((rows.T * error) @ (1 - hidden**2)) * second
        second_speed = MOMENTUM * second_speed - RATE * (error @ hidden)
        first, second = first + first_speed, second + second_speed
    print(f"{len(options):,} decisions; the teacher's choice gets {chances[chosen].mean():.0%} of the probability")
    return first, second


def main() -> None:
    weights = {}
    for family, lessons in LESSONS.items():
        teacher = Teacher()
        for spec, games in lessons.items():
            play_games(spec, [teacher], games, seed=spec)
        weights[f"{family}_in"], weights[f"{family}_out"] = fit(teacher)
    np.savez(WEIGHTS, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
