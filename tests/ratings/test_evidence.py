import pytest

from arena.ratings.evidence import Evidence
from tests.ratings.simulated import match


def test_a_deal_scores_the_mean_of_its_rotations():
    games = [[[1, -1], [0, 0]], [[-1, 1], [-1, 1]]]
    evidence = Evidence.from_games([7, 9], games, [False, False], False, 2)
    assert evidence.scores == ((0.5, -0.5), (-1, 1))
    assert evidence.means() == [-0.25, 0.25]
    assert evidence.ranks() == [2, 1]


def test_under_rule_1_a_forfeiter_gets_the_lowest_score_of_every_deal_and_the_others_keep_theirs():
    evidence = match([1, 2, 3], [3, -1, -2], [-4, 3, 1], forfeited=[0])
    assert evidence.scores == ((-2, -1, -2), (-4, 3, 1))


def test_a_forfeiter_ranks_behind_a_bot_with_the_same_score():
    assert match([1, 2, 3, 4], [3, 1, 0, -4], forfeited=[0, 2]).ranks() == [3, 1, 3, 2]


def test_rounding_error_does_not_break_a_tie():
    evidence = match([1, 2, 3], [0.1, 0.3, -0.4], [0.2, 0.0, -0.2])
    assert evidence.means()[0] != evidence.means()[1]
    assert evidence.ranks() == [1, 1, 3]


def test_an_id_at_several_positions_is_ranked_once_by_their_mean():
    assert match([5, 8, 5], [3, 1, -4]).player_ranks() == {5: 2, 8: 1}


def test_a_match_without_deals_is_a_tie():
    assert Evidence.from_games([1, 2], [], [False, False], False, 10).ranks() == [1, 1]


def test_scores_for_another_table_size_are_refused():
    with pytest.raises(ValueError, match="each of 3 positions"):
        Evidence((1, 2, 3), ((1.0, -1.0),), (False,) * 3, False, 1)
