"""Trains bot.py's policy with sb3-contrib's MaskablePPO, and exports it to numpy.

pip install sb3-contrib
python train.py
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from bot import WEIGHTS, Ppo
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from arena_sdk import play_games, rl

# A beginner seldom beats the heuristic, so the first wins to learn from come against random play.
OPPONENTS = ["house:random"] * 16 + ["house:heuristic"] * 48
LEARNING_RATE = 2e-3


class Clock(BaseCallback):
    """Reports after each tenth of the time, and stops training when it is up."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds, self.start, self.reports = seconds, time.monotonic(), 0

    def share_left(self) -> float:
        return max(0.0, 1 - (time.monotonic() - self.start) / self.seconds)

    def _on_step(self) -> bool:
        left = self.share_left()
        if 10 * (1 - left) >= self.reports + 1 and (games := self.model.ep_info_buffer):
            self.reports += 1
            print(f"{self.num_timesteps:>10,} steps, mean score {np.mean([g['r'] for g in games]):+.2f}", flush=True)
        return left > 0


def train(spec: str, seconds: float, seed: int) -> MaskablePPO:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.distributions.Distribution.set_default_validate_args(False)
    envs = VecMonitor(DummyVecEnv([partial(rl.gym_env, spec, opponent, strict=True) for opponent in OPPONENTS]))
    clock = Clock(seconds)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: LEARNING_RATE * clock.share_left(),
        n_steps=128,
        batch_size=512,
        n_epochs=2,
        gamma=0.995,
        gae_lambda=0.9,
        ent_coef=0.005,
        policy_kwargs={"net_arch": [128, 64], "activation_fn": torch.nn.Tanh},
        stats_window_size=1000,
        seed=seed,
        device="cpu",
    )
    return model.learn(10**12, callback=clock)


def export(model: MaskablePPO, encoder: rl.Encoder, file: Path) -> None:
    """Save the policy's layers, with the variant and the encoder's version that they were trained on."""
    modules = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]
    layers = [module for module in modules if isinstance(module, torch.nn.Linear)]
    arrays = {
        f"{name}{number}": values.detach().numpy()
        for number, layer in enumerate(layers)
        for name, values in layer.named_parameters()
    }
    with file.open("wb") as into:
        np.savez_compressed(into, spec=encoder.variant.spec, version=encoder.version, layers=len(layers), **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--spec", default="shithead", help="name the same variant in bot.toml")
    parser.add_argument("--seconds", type=float, default=300, help="how long to train")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="the file to write")
    given = parser.parse_args()
    export(train(given.spec, given.seconds, given.seed), rl.Encoder(given.spec), given.weights)
    bot = Ppo(given.weights)
    for opponent in dict.fromkeys(OPPONENTS):
        table = [bot, *[opponent] * (bot.encoder.variant.players - 1)]
        scores = [own for own, *_ in play_games(given.spec, table, games=1000, seed=given.seed)]
        error = 1.96 * np.std(scores, ddof=1) / len(scores) ** 0.5
        print(f"Mean score against {opponent}: {np.mean(scores):+.2f} ± {error:.2f}")


if __name__ == "__main__":
    main()
