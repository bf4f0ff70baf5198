from collections import Counter
from itertools import combinations
from math import comb

import pytest

from arena.games.errors import ArenaError
from arena.ratings.designs import plan_round

SIZES = [(entrants, seats) for seats in range(2, 9) for entrants in (seats, seats + 3, 13, 20, 32)]


def test_few_entrants_meet_in_every_combination():
    assert sorted(plan_round(8, 5, 0)) == list(combinations(range(8), 5))


@pytest.mark.parametrize("entrants", [17, 30])
def test_at_two_seats_every_pair_meets_once(entrants):
    assert sorted(plan_round(entrants, 2, 0)) == list(combinations(range(entrants), 2))


@pytest.mark.parametrize(("entrants", "seats"), [*SIZES, (200, 5)])
def test_a_round_is_balanced_and_so_is_every_prefix(entrants, seats):
    tables = plan_round(entrants, seats, 1)
    assert len(set(tables)) == len(tables) <= max(126, 1.5 * comb(entrants, 2) / comb(seats, 2) + entrants)
    played = [0] * entrants
    for table in tables:
        assert len(set(table)) == seats
        for entrant in table:
            played[entrant] += 1
        assert max(played) - min(played) <= 4
    assert max(played) == min(played)
    meetings = Counter(pair for table in tables for pair in combinations(table, 2))
    assert len(meetings) == comb(entrants, 2)
    assert max(meetings.values()) - min(meetings.values()) <= 2


def test_a_round_is_always_the_same_and_the_next_one_differs():
    assert plan_round(20, 5, 3) == plan_round(20, 5, 3)
    assert set(plan_round(20, 5, 3)) != set(plan_round(20, 5, 4))


def test_too_few_entrants_are_refused():
    with pytest.raises(ArenaError, match="3 entrants at tables of 5"):
        plan_round(3, 5, 0)
