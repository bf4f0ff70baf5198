"""OpenSpiel's games pass the arena's checks, share their chance among rotations, and show a seat only its own side."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from arena.bots.house import search
from arena.conformance.checks import CHECKS, outcome_of
from arena.conformance.trials import Trial, deal_of, played_game, random_game, sent_to
from arena.games.errors import CannotSampleError, GameError
from arena.games.variants import parse_spec
from arena.openspiel.rules import SpielState
from arena.openspiel.sights import CHANCE
from arena_sdk import rl

SAMPLED = ["kuhn_poker", "leduc_poker:players=3", "liars_dice", "universal_poker", "hearts"]


def game(name):
    return parse_spec(f"openspiel-{name}")


def chance_in(state):
    return [step.action for step in state.spiel.full_history() if step.player == CHANCE]


@pytest.mark.parametrize("name", [*SAMPLED, "tic_tac_toe", "pig:winscore=10", "phantom_ttt", "euchre"])
def test_a_game_passes_the_checks(name):
    checks = {key: check for key, check in CHECKS.items() if key != "other processes" or name == "hearts"}
    outcomes = [outcome_of(key, check, Trial(game(name), range(3))) for key, check in checks.items()]
    assert [each for each in outcomes if each.status == "failed"] == []


def test_actions_are_its_strings_and_scores_its_returns_centred():
    assert game("kuhn_poker").start(deal_of(0)).legal() == ["Pass", "Bet"]
    state, _ = played_game(game("hearts"), 0)
    assert sum(state.spiel.returns()) == 78
    assert state.scores() == [each - 19.5 for each in state.spiel.returns()]


@pytest.mark.parametrize("name", ["leduc_poker", "hearts", "gin_rummy", "backgammon"])
def test_chance_is_the_same_whatever_the_players_do(name):
    drawn = set()
    for seed in range(5):
        states = [game(name).start(deal_of(seed), logged=False) for _ in range(4)]
        for number, state in enumerate(states):
            state.playout(Random(number))
        longest = max(map(chance_in, states), key=len)
        assert all(chance_in(state) == longest[: len(chance_in(state))] for state in states)
        drawn.add(tuple(longest))
    assert len(drawn) > 3


def test_a_second_hands_cards_do_not_depend_on_how_the_first_ended():
    for seed in range(10):
        folded, shown = (game("repeated_leduc_poker").start(deal_of(seed)) for _ in range(2))
        for state, actions in ((folded, ["Raise", "Fold"]), (shown, ["Call"] * 4)):
            for action in actions:
                state.apply(action)
            while len(state.legal()) == 1:
                state.apply(state.legal()[0])
        assert (len(chance_in(folded)), len(chance_in(shown))) == (4, 5)
        assert chance_in(folded)[-2:] == chance_in(shown)[-2:]


def test_chance_keeps_its_probabilities():
    deals = Counter(tuple(chance_in(game("kuhn_poker").start(deal_of(seed)))) for seed in range(3000))
    assert len(deals) == 6 and all(440 < count < 560 for count in deals.values())


@pytest.mark.parametrize("name", ["kuhn_poker:players=3", "leduc_poker", "liars_dice", "universal_poker"])
def test_all_that_a_seat_is_sent_follows_from_its_information_state(name):
    variant, sent, repeats = game(name), {}, 0
    for seed in range(150):
        for state in random_game(variant, seed):
            if (seat := state.to_move) >= 0:
                own = sent_to(variant, state, seat), state.view(seat).sample_state(Random(0)).spiel.history()
                repeats += (key := (seat, state.spiel.information_state_string(seat))) in sent
                assert sent.setdefault(key, own) == own
    assert repeats > 10


@pytest.mark.parametrize("name", ["hearts", "hearts:can_lead_any_club=true,qs_breaks_hearts=false"])
def test_a_seat_in_hearts_is_sent_the_same_when_the_other_cards_and_passes_change(name):
    variant, rng, changed = game(name), Random(0), 0
    for seed in range(8):
        for step, state in enumerate(random_game(variant, seed)):
            if state.finished or (step + seed) % 3:
                continue
            seat = rng.randrange(4)
            steps = variant.sight.sample(state.view(seat).history, seat, rng).history()
            changed += steps != state.spiel.history()
            spiel = variant.game.new_initial_state()
            for action in steps[:53]:
                spiel.apply_action(action)
            twin = SpielState(variant, deal_of(0), spiel).begin(logged=True)
            for action in steps[53:]:
                twin.apply(twin.spiel.action_to_string(action))
            assert sent_to(variant, twin, seat) == sent_to(variant, state, seat)
    assert changed > 150


def test_the_cards_played_in_hearts_are_told_and_the_passed_ones_are_not():
    state, actions = next(each for seed in range(9) if len((each := played_game(game("hearts"), seed))[1]) == 64)
    assert [event.text for event in state.events(1) if event.kind == "move"] == actions[3:6] + actions[12:]


@pytest.mark.parametrize("name", ["phantom_ttt", "kriegspiel", "skat"])
def test_of_any_other_hidden_game_a_seat_notices_only_its_own_moves(name):
    state, _ = played_game(game(name), 0)
    assert {event.seat for event in state.events(1) if event.kind == "move"} == {1}
    assert "history" not in state.view(1).to_dict()
    with pytest.raises(CannotSampleError):
        state.view(1).sample_state(Random(0))


def test_a_sample_does_not_know_the_dice_to_come():
    state = game("pig").start(deal_of(0))
    samples = [state.view(0).sample_state(Random(seed)) for seed in range(40)]
    for sample in samples:
        sample.apply("roll")
    assert len({chance_in(sample)[0] for sample in samples}) == 6


def test_the_search_takes_a_win():
    state = game("tic_tac_toe").start(deal_of(0))
    for action in ("x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)"):
        state.apply(action)
    assert search(state.view(0), state.legal(), Random(0)) == "x(0,2)"


def test_actions_with_one_string_are_the_games_fault():
    class Mumbling:
        def legal_actions(self):
            return [0, 1]

        def action_to_string(self, seat, action):
            return "move"

    state = game("kuhn_poker").start(deal_of(0))
    state.spiel = Mumbling()
    with pytest.raises(GameError, match="do not tell apart"):
        state.legal()


@pytest.mark.parametrize("name", ["leduc_poker", "hearts", "phantom_ttt"])
def test_a_learner_observes_openspiels_tensor(name):
    encoder = rl.Encoder(game(name))
    for state in random_game(game(name), 0):
        tensor = np.array(state.spiel.information_state_tensor(1), np.float32)
        assert np.array_equal(encoder.observe(state.view(1)), tensor / (np.abs(tensor) + 1))
        assert encoder.mask(state.legal()).sum() == len(state.legal())
