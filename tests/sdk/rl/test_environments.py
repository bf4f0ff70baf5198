"""The PettingZoo and Gymnasium environments."""

import copy
import pickle
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space
from pettingzoo.utils import BaseWrapper

from arena.games.cards import HIDDEN
from arena.games.variants import default_specs
from arena_sdk import ArenaError, Bot, rl
from tests.docs.pages import ROOT

ODD = [
    "shithead:players=8,decks=2,jump_in=true,free_pickup=true,face_up=4,face_down=0",
    "shithead:face_up=1,hand_size=1,turn_limit=1",
    "shithead-trumps:target=60,players=2",
    "sheepshead:all_pass=moster,blitz=true,rap=true,hands=1",
    "sheepshead-bid:players=4,target=1",
    *sorted((ROOT / "examples/variants").glob("*.toml")),
]
EVERY_SPEC = pytest.mark.parametrize("spec", [*default_specs(), *ODD], ids=lambda spec: getattr(spec, "name", spec))
BOTH_FAMILIES = pytest.mark.parametrize("spec", ["dogfight:turn_limit=60", "sheepshead"])
COPIES = pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])


class Watcher(Bot):
    """Chooses by how many events it has seen, so that a lost one changes the game."""

    def __init__(self):
        self.seats, self.results = set(), []

    def act(self, turn):
        self.seats.add(turn.seat)
        turn.memory["seen"] = turn.memory.get("seen", 0) + len(turn.events)
        return turn.legal[(turn.memory["seen"] + turn.seed) % len(turn.legal)]

    def game_over(self, result):
        self.results.append(result)


def any_legal(mask, rng):
    return rng.choice(mask.nonzero()[0])


def play_all_seats(env, most=2**63):
    """Play on at random, and return each step's agent, observation and reward."""
    rng, steps = Random(1), []
    for agent in env.agent_iter(most):
        observation, reward, over, _, _ = env.last()
        steps.append((agent, observation["observation"].tobytes(), reward))
        env.step(None if over else any_legal(observation["action_mask"], rng))
    return steps


def play_one_seat(env):
    """Play to the end at random, and return each step's observation and reward."""
    rng, steps, over = Random(1), [], False
    while not over:
        observation, reward, over, _, info = env.step(any_legal(env.action_masks(), rng))
        assert np.array_equal(info["action_mask"], env.action_masks())
        assert info["action_mask"].sum() == 0 if over else info["action_mask"].sum() > 1
        steps.append((observation.tobytes(), reward))
    return steps


def started(env, seed=1):
    env.reset(seed=seed)
    return env


@EVERY_SPEC
@pytest.mark.filterwarnings("ignore:.*all zeros")
def test_pettingzoos_own_tests_pass(spec):
    api_test(rl.env(spec), num_cycles=100)
    seed_test(lambda: rl.env(spec), num_cycles=20)


@EVERY_SPEC
@pytest.mark.filterwarnings("ignore:.*(render modes|is not legal now)")
def test_gymnasiums_own_test_passes(spec):
    check_env(rl.gym_env(spec))


class AnyAction(BaseWrapper):
    """PettingZoo's test of states ignores masks."""

    def step(self, action):
        super().step(action if action is None else self.last()[0]["action_mask"].argmax())


@pytest.mark.parametrize("spec", ["sheepshead:hands=1", "shithead:decks=2,turn_limit=30", "whist:cards=3", "dice-6"])
@pytest.mark.filterwarnings("ignore:.*(all zeros|having a spec|is not legal now)")
def test_the_libraries_tests_pass_with_a_history_rendering_and_states(spec, site_packages):
    site_packages.install_all()
    api_test(rl.env(spec, version=2, render_mode="ansi"), num_cycles=20)
    render_test(lambda render_mode: rl.env(spec, render_mode=render_mode))
    check_state_space(rl.env(spec))
    check_state(AnyAction(rl.env(spec, version=2)), 10)
    for mode in ("ansi", "human"):
        check_env(env := rl.gym_env(spec, "house:random", version=2, render_mode=mode))
        assert env.state_space.contains(env.state())


@pytest.mark.parametrize("make", [rl.env, rl.gym_env])
def test_rendering_shows_every_card(make, capsys):
    text = started(make("sheepshead", render_mode="ansi")).render()
    assert HIDDEN not in text and all(card in text for card in rl.Encoder("sheepshead").variant.deck())
    env = started(make("sheepshead", render_mode="human"))
    assert capsys.readouterr().out == text + "\n\n"
    env.step((env.last()[0]["action_mask"] if make is rl.env else env.action_masks()).argmax())
    assert capsys.readouterr().out.count("sheepshead: hand") == 1
    with pytest.raises(ArenaError, match="render_mode must be 'ansi', 'human' or None, not 'rgb_array'"):
        make("shithead", render_mode="rgb_array")


def test_the_state_has_every_observation_and_the_cards_that_nobody_sees():
    env = started(rl.env("shithead", render_mode="ansi"))
    observations, places = np.split(env.state(), [2 * env.encoder.size])
    assert np.array_equal(observations, np.concatenate([env.observe(agent)["observation"] for agent in env.agents]))
    piles = {}
    for card, row in zip(env.encoder.variant.deck(), places.reshape(52, -1), strict=True):
        piles.setdefault(tuple(row[:-1].nonzero()[0]), []).append((row[-1], card))
    assert sorted(map(len, piles.values())) == [3] * 6 + [34]
    text = " ".join(env.render().split())
    assert all(" ".join(card for _, card in sorted(pile)) in text for pile in piles.values())

    env = started(rl.gym_env("dogfight", seat=2))
    assert np.array_equal(env.state()[: env.encoder.size], env.encoder.observe(env.view()))


@BOTH_FAMILIES
def test_a_seed_fixes_this_game_and_the_next(spec):
    def two_games(env, play, seed):
        return play(started(env, seed)), play(started(env, None))

    for env, play in [(rl.env(spec), play_all_seats), (rl.gym_env(spec, [Watcher, "house:random"]), play_one_seat)]:
        first, second = two_games(env, play, 7)
        assert (first, second) == two_games(env, play, 7) != two_games(env, play, 8)
        assert first != second


def test_each_agents_rewards_add_up_to_its_score():
    env = started(rl.env("sheepshead"))
    steps = play_all_seats(env)
    earned = tuple(sum(reward for mover, _, reward in steps if mover == agent) for agent in env.possible_agents)
    assert earned == env.view("player_0").totals != (0,) * 5
    assert sum(reward != 0 for *_, reward in steps) > 5


def test_only_the_agent_to_move_has_actions():
    env = started(rl.env("sheepshead"))
    assert [agent for agent in env.agents if env.observe(agent)["action_mask"].any()] == [env.agent_selection]
    assert np.array_equal(env.observe("player_3")["observation"], env.encoder.observe(env.view("player_3")))


@BOTH_FAMILIES
def test_the_learners_rewards_add_up_to_the_score_that_its_opponents_are_told(spec):
    watcher = Watcher()
    env = started(rl.gym_env(spec, watcher, seat=2))
    earned = sum(reward for _, reward in play_one_seat(env))
    others = set(range(env.encoder.variant.players)) - {2}
    assert sorted(result.seat for result in watcher.results) == sorted(others)
    assert len({result.game for result in watcher.results}) == len(others)
    assert all(result.scores[2] == pytest.approx(earned) and result.memory for result in watcher.results)


def test_a_list_of_opponents_sits_clockwise_from_the_learner():
    first, third = Watcher(), Watcher()
    play_one_seat(started(rl.gym_env("sheepshead", [first, "house:random", third], seat=3)))
    assert (first.seats, third.seats) == ({4}, {1})


def test_the_learner_gets_every_seat_unless_one_is_chosen():
    env = rl.gym_env("dogfight")
    assert {started(env, seed).view().seat for seed in range(30)} == {0, 1, 2, 3}


def test_a_game_always_starts_at_a_choice():
    env = rl.gym_env("shithead:face_up=1,hand_size=1,turn_limit=1")
    assert all(env.reset(seed=seed)[1]["action_mask"].sum() > 1 for seed in range(100))


@BOTH_FAMILIES
@COPIES
def test_a_copy_plays_on_as_the_original_does(spec, duplicate):
    env = started(duplicate(rl.env(spec)))
    play_all_seats(env, most=9)
    assert play_all_seats(duplicate(env)) == play_all_seats(env)

    env = started(duplicate(rl.gym_env(spec, [Watcher, "house:random"])))
    env.step(env.action_masks().argmax())
    assert play_one_seat(duplicate(env)) == play_one_seat(env)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (0, r"action 0 \(play QC\) is not legal now; the action mask allows 96 \(pass\), 97 \(pick\)"),
        (150, "150 is not an action id, which is a whole number from 0 to 149"),
        (-53, "-53 is not an action id"),
        (96.0, "96.0 is not an action id"),
        (None, "None is not an action id"),
        ("pick", r"encoder.action_id\(text\)"),
    ],
)
def test_an_illegal_action_is_refused_and_changes_nothing(action, message):
    for make, play in [(rl.env, play_all_seats), (lambda spec: rl.gym_env(spec, seat=0, strict=True), play_one_seat)]:
        env = started(make("sheepshead"))
        with pytest.raises(ArenaError, match=message):
            env.step(action)
        assert play(env) == play(started(make("sheepshead")))


def test_unless_strict_an_illegal_action_is_replaced_with_one_warning():
    env = started(rl.gym_env("sheepshead", seat=0))
    with pytest.warns(RuntimeWarning, match="is not legal now.*strict=True") as warned:
        infos = [env.step(env.encoder.action_id("trump C"))[-1] for _ in range(2)]
    assert len(warned) == 1
    assert all(info["illegal_action"] for info in infos)
    assert "illegal_action" not in env.step(np.array(env.action_masks().argmax()))[-1]


def test_a_step_needs_a_game_in_play():
    for env, play in [(rl.env("shithead"), play_all_seats), (rl.gym_env("shithead"), play_one_seat)]:
        for _ in ("before the first game", "after it"):
            with pytest.raises(ArenaError, match=r"call reset\(\)"):
                env.step(0)
            play(started(env))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": "house:randon"}, "did you mean 'house:random'"),
        ({"opponents": ["house:random"] * 2}, "seats the learner and 1 more, and 2 opponents were given"),
        ({"opponents": len}, "an opponent is a Bot, its class or a name"),
        ({"seat": 2}, "shithead has seats 0 to 1"),
        ({"version": 0}, "no encoder version 0"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(ArenaError, match=message):
        rl.gym_env("shithead", **arguments)


def test_an_opponents_illegal_answer_is_laid_at_its_door():
    class Cheat(Bot):
        def act(self, turn):
            return "flip"

    with pytest.raises(ArenaError, match="Cheat is at fault"):
        rl.gym_env("shithead", Cheat, seat=1).reset(seed=1)
