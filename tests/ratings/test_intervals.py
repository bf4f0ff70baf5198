import json
from collections import Counter
from math import isfinite
from random import Random

import pytest

from arena.ratings.intervals import BEFORE_THE_END, NO_END, ScoreTally, score_tallies, student_95
from arena.ratings.standings import places
from tests.ratings.simulated import match, simulate


@pytest.mark.parametrize(
    ("freedom", "quantile"), [(1, 12.706), (2, 4.303), (3, 3.182), (5, 2.571), (30, 2.042), (10**6, 1.960)]
)
def test_the_quantiles_are_those_of_the_t_table(freedom, quantile):
    assert student_95(freedom) == pytest.approx(quantile, rel=2e-3)


def test_equal_bots_are_seldom_told_apart_however_often_they_are_looked_at():
    rng, errs = Random(1), Counter()
    for _ in range(runs := 400):
        tally, wrong = ScoreTally(), set()
        for _ in range(100):
            scores = [rng.gauss(0, 1) for _ in range(4)]
            tally += ScoreTally(4, sum(scores), sum(score**2 for score in scores))
            plain = tally.interval()
            looks = {rate: plain.at_every_look(tally.deals - 1, rate) for rate in (NO_END, BEFORE_THE_END)}
            wrong |= {name for name, look in {"plain": plain, **looks}.items() if look.low * look.high > 0}
        errs.update(wrong)
    assert errs["plain"] > 0.3 * runs and 0 < errs[NO_END] <= 0.05 * runs and errs[BEFORE_THE_END] <= 0.005 * runs


def test_the_interval_is_students():
    tally = score_tallies(match([1, 2], *[[score, -score] for score in (1, 2, 3, 4, 5, 9)]))[1]
    assert tally.interval() == pytest.approx((4, 1.032, 6.968), abs=2e-3)


def test_stored_tallies_of_single_deals_add_up_to_the_whole_match():
    deals = [[1, -1], [-3, 3], [0.5, -0.5]]
    stored = [json.dumps(score_tallies(match([1, 2], deal))[1]) for deal in deals]
    total = sum((ScoreTally(*json.loads(text)) for text in stored), ScoreTally())
    assert total.interval() == score_tallies(match([1, 2], *deals))[1].interval() == total.interval_within_matches()


@pytest.mark.parametrize("deals", [0, 1, 2, 50])
def test_deals_that_all_agree_leave_a_finite_doubt(deals):
    score, low, high = score_tallies(match([1, 2], *[[1, -1]] * deals, standard_deals=1))[1].interval()
    assert isfinite(high - low)
    assert low < score < high


def test_a_deal_counts_once_for_an_id_at_two_positions():
    assert score_tallies(match([1, 2, 2], [3, -1, -2]))[2] == ScoreTally(1, -1.5, 2.25, 1, 2.25)


@pytest.mark.parametrize("deals", [3, 20])
def test_the_interval_covers_the_truth_95_times_in_100(deals):
    rng = Random(deals)
    intervals = [score_tallies(simulate([0, 1], [0.5, 0], deals, rng))[0].interval() for _ in range(1000)]
    assert 930 <= sum(low <= 0.5 <= high for _, low, high in intervals) <= 970


def test_ties_share_a_place():
    assert places({4: 0.1 + 0.2, 5: -1, 6: 0.3, 7: 2}) == {7: 1, 4: 2, 6: 2, 5: 4}
    assert places({}) == {}
