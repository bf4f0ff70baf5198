"""The trained example plays with its committed weights, and without torch."""

import runpy
from statistics import mean

from arena.install.resources import resource
from arena_sdk import play_games

FOLDER = resource("examples/training/ppo")


def test_it_clearly_beats_random_play():
    bot = runpy.run_path(str(FOLDER / "bot.py"))["Ppo"]
    assert mean(own for own, _ in play_games("shithead", [bot, "house:random"], games=100, seed=1)) > 0.7


def test_it_passes_validation(shell):
    shell.run("bot", "check", FOLDER, "--offline")
