"""The end of a hand, the turn limit and the end of a game."""

from random import Random

import pytest

from arena.games.deals import RandomDeal
from arena.games.shithead.scoring import Standings, game_scores
from arena.games.variants import parse_spec
from tests.games.shithead.positions import play, position

TRUMPS = "shithead-trumps"


def roles(state):
    return [seat.role for seat in state.view(0).seats]


def test_a_hand_ends_when_one_player_is_left_and_scores_by_place():
    state = position("shithead", "4", "5K", "6", "7", then="play 4, play 5, play 6")
    assert not state.finished
    assert play(state, "play 7").scores() == pytest.approx([1, -1, 1 / 3, -1 / 3])


def test_the_game_score_is_the_mean_place_score_of_the_hands():
    state = parse_spec("dogfight").start(RandomDeal(Random(1)), logged=False)
    while not state.finished:
        state.playout(Random(2))
    points = [result.points for result in state.results]
    assert len(points) == 3
    assert state.scores() == pytest.approx([sum(seat) / 3 for seat in zip(*points, strict=True)])


def test_first_out_is_president_and_last_is_shithead():
    assert roles(position("dogfight", "4K", "5", "6", then="play 4, play 5, play 6")) == ["shithead", "president", ""]


def test_the_turn_limit_is_250_turns_a_player():
    assert [parse_spec(f"dogfight:players={players}").rules.turn_limit for players in (3, 7)] == [750, 1750]


def test_at_the_turn_limit_those_still_in_are_placed_by_fewest_cards_in_all_zones():
    state = position("shithead:turn_limit=2", "4", "56/77/88", "KKKK", "A/A/A", then="play 4, play 5")
    assert state.scores() == pytest.approx([1, -1, -1 / 3, 1 / 3])
    assert (state.counts(0)["turn_limit_hands"], state.counts(0)["hands"]) == (1, 1)


def test_ties_at_the_turn_limit_stay_ties():
    assert position("shithead:turn_limit=1", "45", "66", "77", then="play 4").scores() == [1, -0.5, -0.5]


def test_a_tie_for_a_role_goes_to_the_seat_nearest_eldest():
    state = position("dogfight:turn_limit=1", "456", "7", "9", "KK", then="play 4")
    assert roles(state) == ["shithead", "president", "", ""]


def test_a_pass_is_not_a_turn_and_a_jump_is():
    spec, seats = "dogfight:hands=1,jump_in=true,turn_limit=2", ["55K", "K", "55K"]
    assert not position(spec, *seats, then="play 5 5, pass").finished
    assert position(spec, *seats, then="play 5 5, jump 5 5").finished


def test_going_out_on_the_last_turn_allowed_still_wins():
    state = position(TRUMPS + ":turn_limit=1", "4", "2", then="play 4")
    assert (state.scores(), state.counts(0)["turn_limit_hands"]) == ([1, -1], 0)


def test_in_trumps_nobody_wins_at_the_turn_limit_and_all_count_penalties():
    state = position(TRUMPS + ":turn_limit=1", "4K", "5", then="play 4")
    assert (state.results[0].points, [seat.wins for seat in state.view(0).seats]) == ((10, 5), [0, 0])


def test_in_trumps_the_first_out_takes_nothing_and_the_others_count_every_card_left():
    state = position(TRUMPS, "4", "23/9/T", "45/67/8", "J/Q/KA", then="play 4")
    assert state.results[0].points == (0, 0, 25, 45)


def test_in_trumps_the_lowest_total_places_first_and_on_equal_totals_most_hands_won():
    rules = parse_spec(TRUMPS + ":hands=9,players=5").rules
    standings = Standings((20, 20, 15, 20, 25), (1, 2, 0, 1, 5), ("",) * 5)
    assert game_scores(rules, standings, 9) == [-0.25, 0.5, 1, -0.25, -1]


@pytest.mark.parametrize(("target", "finished"), [(15, True), (16, False)])
def test_with_a_target_hands_go_on_until_a_total_reaches_it(target, finished):
    assert position(f"{TRUMPS}:target={target}", "4", "A", then="play 4").finished == finished


def test_the_figures_tell_pick_ups_and_finishing_places():
    state = position("shithead", "4", "5", pile="K", then="pickup, play 5")
    figures = {figure.label: figure.value for figure in state.variant.figures(state.counts(0))}
    assert figures == {
        "Pick-ups a hand": 1,
        "Mean finishing place": 2,
        "First out": 0,
        "Last": 1,
        "Hands stopped by the turn limit": 0,
    }
    assert state.variant.figures({}) == []
