from random import Random

import pytest

from arena.ratings.settling import looks
from tests.ratings.finals import is_wrong, play_final
from tests.ratings.simulated import simulate


def finals(strengths, seats, places, times, deals=30):
    rng = Random(1)
    for _ in range(times):
        yield play_final(lambda table: simulate(table, strengths, deals, rng), len(strengths), seats, places, 8)


def test_the_looks_grow_by_half_and_end_at_the_last_round():
    assert (looks(1), looks(20)) == ([1], [1, 2, 3, 5, 8, 12, 18, 20])


@pytest.mark.parametrize("strengths", [[0, 0], [0, 0, 0]])
def test_equal_bots_are_seldom_told_apart_however_often_we_look(strengths):
    assert sum(is_wrong(declared, strengths) for declared, _ in finals(strengths, 2, 1, 200)) <= 10


def test_clear_places_are_settled_early_and_a_tie_below_them_uses_the_whole_budget():
    strengths = [0, 2, 0, 1]
    assert all(declared == [1, 3] and rounds < 8 for declared, rounds in finals(strengths, 2, 2, 5))
    assert list(finals(strengths, 2, 3, 3)) == [([1, 3], 8)] * 3


def test_a_few_deals_settle_nothing():
    assert list(finals([50, 0], 2, 1, 1, deals=3)) == [([], 8)]
