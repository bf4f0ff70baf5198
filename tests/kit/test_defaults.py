"""What a game gets without asking: views, samples, house bots, records, replays, the table and learning."""

import json
import pickle
import warnings
from collections import Counter
from random import Random
from statistics import fmean

import pytest

from arena.bots.house import HOUSE_BOTS
from arena.conformance.trials import deal_of, played_game, random_game
from arena.games.checking import check_record
from arena.games.errors import CannotSampleError, MalformedError
from arena.games.records import parse_record, record_game
from arena.games.replay import frames
from arena.games.variant_files import load_variant
from arena.games.variants import parse_spec
from arena.kit import HIDDEN
from arena.ratings.forfeits import current_penalty
from arena.ratings.luck import current_luck_share
from arena.ratings.stakes import typical_score
from arena.table.game import Ask, TableGame
from arena.table.opponents import HouseOpponents
from arena_sdk import Bot, new_game, play_games, rl
from tests.kit.installing import STARTER

pytestmark = pytest.mark.usefixtures("games")
SPECS = ["whist", "auction", "dice-6:Players=9"]


def test_a_simple_trick_game_is_short():
    assert len(STARTER.splitlines()) < 75


def test_a_view_has_the_games_attributes_with_the_hidden_cards_covered():
    state = new_game("whist:cards=2", seed=1)
    view, own = state.view(1), state.game.hands[1]
    assert (view.seat, view.hand, view.hands) == (1, own, [[HIDDEN] * 2, own, [HIDDEN] * 2])
    assert (view.stock, view.trump, view["tricks"]) == ([HIDDEN] * 25, view.turned[0][1], [0, 0, 0])
    assert json.loads(json.dumps(view.to_dict())) == view.to_dict()
    assert f"Hands: A: 2 hidden; B: {' '.join(own)}; C: 2 hidden." in view.describe("ABC")
    with pytest.raises(AttributeError, match="has no 'trumps'; it has hand, hands"):
        view.trumps  # noqa: B018


def test_the_docstring_and_the_options_are_the_rules(tmp_path):
    (file := tmp_path / "short.toml").write_text('preset = "whist"\nCards = 3\nplayers = 3')
    variant = load_variant(str(file)).variant
    assert (variant.spec, variant.players, variant.hands) == ("whist:cards=3", 3, 3)
    assert [heading for heading, _ in variant.explain()] == ["The game", "The deal", "Play", "Scoring", "Options"]
    assert "cards is 3" in variant.rules_text
    assert (variant.match_deals, parse_spec("whist").match_deals) == (74, 32)  # 6,000 actions.


def test_samples_respect_what_the_play_has_shown_and_vary_otherwise():
    rng, places = Random(0), Counter()
    state = next(each for each in random_game(parse_spec("whist"), 3) if sum(map(len, each.game.voids)) > 0)
    view = state.view(state.to_move)
    for _ in range(100):
        for seat, hand in enumerate(view.sample_state(rng).game.hands):
            assert not {card[1] for card in hand} & set(view.voids[seat])
            places.update((seat, card) for card in hand if seat != view.seat)
    assert len(places) > 10


def test_a_sample_has_the_types_that_json_forgets_and_a_guess_at_the_secrets():
    state = next(each for each in random_game(parse_spec("auction"), 0) if each.game.bidders)
    view = pickle.loads(pickle.dumps(state.view(1)))
    assert (view.bids, view.moves["0"], view.bidders) == ([None, None], [0, "discard"], [0])
    sampled = [view.sample_state(Random(seed)).game for seed in range(20)]
    assert (sampled[0].moves, sampled[0].bidders) == (state.game.moves, {0})
    assert {game.bids[0] for game in sampled} == {0, 1, 2}


def test_a_move_with_a_hidden_card_or_a_secret_is_covered_for_the_others():
    variant, (_, actions) = parse_spec("auction"), played_game(parse_spec("auction"), 0)
    seen = [frame.action for frame in frames(variant, deal_of(0), actions, seat=1)]
    assert seen == [None, "discard ??", actions[1], "??", actions[3]]


@pytest.mark.parametrize("spec", SPECS)
def test_a_state_can_be_pickled_and_played_on(spec):
    state = new_game(spec, seed=1)
    state.apply(state.legal()[0])
    twin = pickle.loads(pickle.dumps(state))
    for each in (state, twin):
        each.playout(Random(1))
    assert (twin.scores(), twin.log, twin.view(0)) == (state.scores(), state.log, state.view(0))


def test_the_sampling_bots_beat_random_play():
    for name, games in (("house:heuristic", 40), ("house:search", 8)):
        scores = play_games("whist", [name, "house:random", "house:random"], games, seed=1)
        assert fmean(own for own, *_ in scores) > 0.8, name


def test_the_house_plays_a_game_that_cannot_be_sampled_and_uses_a_games_own_heuristic():
    state = new_game("dice-6", seed=1)
    with pytest.raises(CannotSampleError, match="dice-6 cannot make a whole game"):
        state.view(0).sample_state(Random())
    assert all(policy(state.view(0), state.legal(), Random(0)) in state.legal() for policy in HOUSE_BOTS.values())
    state = new_game("auction", seed=1)
    assert HOUSE_BOTS["house:heuristic"](state.view(0), state.legal(), Random(0)) == state.legal()[-1]


def test_a_forfeit_costs_more_than_a_game_moves_and_baselines_take_luck_out():
    whist = parse_spec("whist")
    assert current_penalty(whist).points >= 1.5 * typical_score(whist)
    assert current_penalty(parse_spec("dice-6")).points == 600
    assert 0.3 < current_luck_share(whist) < 1


def test_a_record_of_a_game_with_no_deck_holds_its_chance():
    variant = parse_spec("dice-20")
    state, actions = played_game(variant, 1)
    data = record_game(variant, deal_of(1), actions).to_json()
    assert list(data["hands"][0]) == ["chance", "actions"]
    assert check_record(parse_record(data)).scores == state.scores()
    data["hands"][0]["chance"] = "00"
    assert "states the scores" in check_record(parse_record(data)).error
    del data["hands"][0]["chance"]
    with pytest.raises(MalformedError, match='"chance" must be'):
        parse_record(data)


@pytest.mark.parametrize("spec", SPECS)
def test_a_person_can_play_a_whole_game_by_cards_and_buttons(spec):
    variant = parse_spec(spec)
    names = [None, *["house:random"] * (variant.players - 1)]
    game = TableGame(variant, deal_of(0), names, lambda own: HouseOpponents([own and "house:random", *names[1:]]))
    report = game.answer(Ask("look"))
    while not report["adviser"]:
        if turn := report["turn"]:
            by_card = [action for pile in turn["piles"].values() for card in pile for action in card["actions"]]
            assert sorted([*by_card, *turn["buttons"]]) == sorted(turn["actions"])
            report = game.answer(Ask("move", report["seen"], [*by_card, *turn["buttons"]][-1]))
        else:
            report = game.answer(Ask("compare" if report["scores"] else "wait", report["seen"]))
    assert game.replay("/").game(1).warnings == []


@pytest.mark.parametrize("spec", ["whist:cards=3", "auction", "dice-6"])
def test_the_learning_environments_play_it(spec):
    env, rng, observations = rl.gym_env(spec, "house:random", strict=True), Random(0), set()
    for seed in range(20):
        (observation, info), done = env.reset(seed=seed), False
        while not done:
            assert env.observation_space.contains(observation)
            observations.add((observation.tobytes(), env.view()))
            observation, _, done, _, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
    assert len({array for array, _ in observations}) == len(observations) > 5
    every_seat = rl.env(spec)
    every_seat.reset(seed=0)
    assert every_seat.last()[0]["action_mask"].any()


def test_an_action_that_random_play_never_met_is_masked_out_with_a_warning():
    encoder = rl.Encoder("dice-6")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        assert encoder.mask(["2", "rare"]).sum() == 1
    assert "`all_actions`" in str(said[0].message)


def test_an_answer_is_read_in_any_case():
    shouting = type("Shouting", (Bot,), {"act": lambda _, turn: f" {turn.legal[0].upper()}"})
    assert len(play_games("dice-6", [shouting])) == 1
