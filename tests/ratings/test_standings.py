"""Strong and weak opponents are luck only while a bot has not met them all."""

from itertools import combinations
from random import Random

import pytest

from arena.ratings.designs import has_sat_at_every_table
from arena.ratings.evidence import Evidence
from arena.ratings.intervals import ScoreTally, score_tallies
from arena.ratings.standings import plain_standings


def round_robin(rng, deals):
    """Bot n leads bot 0 by n a deal, so bot 0 is worth -2 against the other three."""
    tallies = dict.fromkeys(range(4), ScoreTally())
    for a, b in combinations(tallies, 2):
        games = [[[lead, -lead]] * 2 for lead in (rng.gauss(a - b, 1) for _ in range(deals))]
        for bot, tally in score_tallies(Evidence.from_games([a, b], games, [False, False], False, deals)).items():
            tallies[bot] += tally
    return tallies


def test_the_intervals_of_a_lopsided_field_hold_95_percent_and_no_more():
    rng = Random(0)
    intervals = [plain_standings(round_robin(rng, 10), seats=2)[0].interval for _ in range(600)]
    assert 0.93 < sum(each.low < -2 < each.high for each in intervals) / 600 < 0.97


def test_matches_of_one_deal_have_no_scatter_of_their_own():
    tallies = round_robin(Random(0), 1)
    assert plain_standings(tallies, seats=2) == plain_standings(tallies)


@pytest.mark.parametrize(
    ("matches", "seats", "is_whole"),
    [
        ([4, 4, 4], 2, True),
        ([3] * 4, 3, True),
        ([2, 2, 1], 2, False),
        ([2] * 4, 2, False),
        ([0] * 3, 2, False),
        ([1] * 3, 3, False),
        ([126] * 10, 5, False),
    ],
)
def test_only_whole_rounds_of_all_tables_count(matches, seats, is_whole):
    assert has_sat_at_every_table(matches, seats) == is_whole
