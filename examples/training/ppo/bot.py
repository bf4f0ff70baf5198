"""Plays with the policy that train.py exported. It needs numpy, and neither torch nor Gymnasium."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Bot, Turn, rl, run

WEIGHTS = Path(__file__).with_name("weights.npz")


class Ppo(Bot):
    def __init__(self, weights: Path = WEIGHTS) -> None:
        with np.load(weights) as saved:
            self.encoder = rl.Encoder(str(saved["spec"]), version=int(saved["version"]))
            # In double precision, so that the size of a batch does not tip a close choice.
            self.layers = [(saved[f"weight{n}"].astype(float), saved[f"bias{n}"]) for n in range(saved["layers"])]

    def logits(self, observations: NDArray[np.floating]) -> NDArray[np.floating]:
        *hidden, (last_weight, last_bias) = self.layers
        for weight, bias in hidden:
            observations = np.tanh(observations @ weight.T + bias)
        return observations @ last_weight.T + last_bias

    def act_many(self, turns: Sequence[Turn]) -> list[str]:
        observations = np.stack([self.encoder.observe(turn.view) for turn in turns])
        masks = np.stack([self.encoder.mask(turn.legal) for turn in turns])
        best = np.where(masks, self.logits(observations), -np.inf).argmax(axis=1)
        return [self.encoder.actions[action_id] for action_id in best]


if __name__ == "__main__":
    run(Ppo)
