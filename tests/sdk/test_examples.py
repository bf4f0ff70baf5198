import asyncio
import runpy
import shutil
import sys
from functools import partial
from statistics import fmean, stdev

import numpy as np
import pytest

from arena.cli.commands.bot_new import write_starter
from arena.cli.local.bots import prepare
from arena.games.variants import default_specs, parse_spec
from arena.hosting.sandbox.detection import detect_sandbox
from arena.install.resources import resource
from arena.referee.hosted import hosted_player
from arena.referee.validation import validate
from arena.settings import Settings
from arena_sdk import Bot, play_games

EXAMPLES = sorted(path for path in resource("examples/bots").iterdir() if path.name[0].isalpha())
STARTER = resource("sdk/starters/python")
HOUSE_VARIANTS = [
    "sheepshead:partner=jack,all_pass=leaster,trump=clubs,blitz=true,rap=true",
    "sheepshead:all_pass=moster,bump=true",
    "sheepshead-bid:players=4",
    "shithead:players=4,free_pickup=true,jump_in=true,power.j=skip,power.q=reverse,turn_limit=300",
    "shithead-trumps:players=6,hands=2",
]

each_example = pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)
each_bot = pytest.mark.parametrize("folder", [*EXAMPLES, STARTER], ids=lambda folder: folder.name)


def load_bot(folder):
    (bot,) = [
        value
        for value in runpy.run_path(str(folder / "bot.py")).values()
        if isinstance(value, type) and Bot in value.__bases__
    ]
    return bot


def assert_beats_random(bot, spec, games):
    """At a table of random players, the average score is zero."""
    others = ["house:random"] * (parse_spec(spec).players - 1)
    scores = [game[0] for game in play_games(spec, [bot, *others], games, seed=1)]
    assert fmean(scores) > 2 * stdev(scores) / games**0.5, spec


def validated(folder, home):
    settings, sandbox = Settings(home=home), detect_sandbox()
    bot = prepare(str(folder), sandbox, settings)
    player = partial(hosted_player, bot.name, bot.program, sandbox)
    variants = [parse_spec(spec) for spec in bot.manifest.variants or default_specs()]
    return bot, asyncio.run(validate(player, dict.fromkeys(variants, settings.conditions)))


@each_example
def test_an_example_is_described_and_passes_validation_in_all_five_games(folder, tmp_path):
    bot, report = validated(folder, tmp_path)
    assert bot.manifest.description
    assert (report.error, report.log) == ("", "")
    assert [check.variant for check in report.checks] == list(default_specs())


def test_the_starter_is_named_by_its_folder_and_passes_validation_in_all_five_games(tmp_path):
    write_starter(tmp_path / "lucky", "python")
    bot, report = validated(tmp_path / "lucky", tmp_path / "home")
    assert (bot.name, report.error) == ("lucky", "")
    assert [check.variant for check in report.checks] == list(default_specs())


@each_example
def test_an_example_beats_random_players_in_all_five_games(folder):
    for spec, games in zip(default_specs(), (40, 100, 12, 30, 40), strict=True):
        assert_beats_random(load_bot(folder), spec, games)


@each_bot
def test_a_bot_plays_house_variants_legally(folder):
    for spec in HOUSE_VARIANTS:
        games = play_games(spec, [load_bot(folder)] * 2, 8, seed=1)
        assert any(any(scores) for scores in games), spec


def test_the_training_script_makes_weights_that_beat_random_players(tmp_path, monkeypatch):
    folder = shutil.copytree(resource("examples/bots/neural"), tmp_path / "neural")
    shipped = dict(np.load(folder / "weights.npz"))
    (folder / "weights.npz").unlink()
    monkeypatch.syspath_prepend(folder)
    try:
        main = runpy.run_path(str(folder / "train.py"))["main"]
    finally:
        sys.modules.pop("bot", None)
    main.__globals__.update(STEPS=60, LESSONS={"sheepshead": {"sheepshead": 30}, "shithead": {"shithead": 20}})
    main()

    trained = np.load(folder / "weights.npz")
    assert {name: trained[name].shape for name in trained} == {name: each.shape for name, each in shipped.items()}
    for spec in ("sheepshead", "shithead"):
        assert_beats_random(load_bot(folder), spec, 30)
