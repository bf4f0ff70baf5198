"""The vector environment, whose opponents answer in batches."""

import copy
from functools import partial

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from arena_sdk import ArenaError, Bot, rl
from tests.sdk.rl.test_environments import Watcher


class Counting(Bot):
    def __init__(self):
        self.batches, self.ended = [], []

    def act_many(self, turns):
        assert len({turn.game for turn in turns}) == len(turns)
        self.batches.append(len(turns))
        return [turn.rng.choice(turn.legal) for turn in turns]

    def game_over(self, result):
        self.ended.append(result.game)


def play(envs, steps, infos):
    """Return all that each step gives. The masks of ended games are left out, as ours allow every id."""
    given = []
    for _ in range(steps):
        observations, rewards, over, cut, infos = envs.step(infos["action_mask"].argmax(axis=1))
        assert envs.observation_space.contains(observations)
        last = [each.tolist() for each in infos.get("final_obs", ()) if each is not None]
        given.append([each.tolist() for each in (observations, rewards, over, cut, infos["action_mask"][~over])] + last)
        if over.any() and envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            observations, fresh = envs.reset(options={"reset_mask": over})
            infos["action_mask"][over] = fresh["action_mask"][over]
            given.append(observations.tolist())
    return given


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "spec", ["sheepshead:hands=2", "shithead:face_up=1,hand_size=1,turn_limit=3", "dogfight:turn_limit=12", "auction"]
)
def test_it_plays_as_gymnasiums_vector_of_single_environments_does(spec, mode, site_packages):
    site_packages.install_all()
    ours = rl.vector_env(spec, Watcher, num_envs=4, version=2, autoreset_mode=mode)
    theirs = SyncVectorEnv([partial(rl.gym_env, spec, Watcher, version=2)] * 4, autoreset_mode=mode)
    (first, infos), (expected, their_infos) = ours.reset(seed=5), theirs.reset(seed=5)
    assert np.array_equal(first, expected)
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    assert play(ours, 25, infos) == play(theirs, 25, their_infos)


def test_an_opponent_gets_many_turns_at_once_and_each_result_once():
    envs = RecordEpisodeStatistics(rl.vector_env("sheepshead:hands=1", bot := Counting(), num_envs=64))
    play(envs, 12, envs.reset(seed=1)[1])
    assert sum(bot.batches) / len(bot.batches) > 16
    assert len(set(bot.ended)) == len(bot.ended) == 4 * envs.episode_count > 0


def test_an_opponent_gets_no_more_than_its_max_turns():
    bot = Counting()
    bot.max_turns = 5
    rl.vector_env("shithead", bot, num_envs=12, seat=1).reset(seed=1)
    assert bot.batches[:3] == [5, 5, 2]


def test_an_ended_game_allows_every_id_and_a_copy_plays_on_alike():
    envs = rl.vector_env("shithead:turn_limit=4", [Watcher], num_envs=3, version=2, render_mode="ansi")
    infos, over = envs.reset(seed=1)[1], np.zeros(3, bool)
    while not over.any():
        _, _, over, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
    assert infos["action_mask"][over].all()
    assert envs.state_space.contains(envs.state())
    assert [": over;" in text for text in envs.render()] == over.tolist()
    assert play(copy.deepcopy(envs), 9, infos) == play(envs, 9, infos)


def test_an_illegal_action_is_replaced_with_one_warning_or_refused_before_any_is_played():
    envs = rl.vector_env("sheepshead", num_envs=3, seat=0)
    envs.reset(seed=1)
    with pytest.warns(RuntimeWarning, match="is not legal now") as warned:
        assert envs.step([0, 97, 0])[-1]["illegal_action"].tolist() == [True, False, True]
    assert len(warned) == 1
    envs = rl.vector_env("sheepshead", num_envs=2, seat=0, strict=True)
    envs.reset(seed=1)
    with pytest.raises(ArenaError, match="environment 1: action 0"):
        envs.step([97, 0])
    assert not envs.step([97, 97])[2].any()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda envs: envs.step([0, 0]), r"call reset\(\)"),
        (lambda envs: envs.step(0), r"2 environments need as many actions, not the shape \(\)"),
        (lambda envs: envs.reset(seed=[1]), "2 environments need as many seeds"),
        (lambda _: rl.vector_env("shithead", num_envs=0), "num_envs must be a whole number from 1"),
        (lambda _: rl.vector_env("shithead", num_envs=1, autoreset_mode="Samestop"), "did you mean 'SameStep'"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ArenaError, match=message):
        mistake(rl.vector_env("shithead", num_envs=2))
