from math import inf, isfinite, nan
from random import Random

import pytest

from arena.games.errors import ArenaError
from arena.games.variants import parse_spec
from arena.ratings.sequential import Comparison, default_margin


def run(draw, margin, limit=3000):
    comparison = Comparison(margin)
    while comparison.deals < limit and comparison.verdict() == "undecided":
        for _ in range(10):
            comparison.add(draw())
    return comparison


def test_no_deals_decide_nothing():
    comparison = Comparison(0.1)
    assert comparison.verdict() == "undecided"
    assert isfinite(comparison.interval().high)


@pytest.mark.parametrize(("lead", "verdict"), [(0.3, "better"), (-0.3, "worse"), (0, "same")])
def test_the_verdict_follows_the_true_difference(lead, verdict):
    rng = Random(1)
    comparison = run(lambda: rng.gauss(lead, 1), margin=0.15)
    assert comparison.verdict() == verdict
    assert comparison.interval().low < lead < comparison.interval().high


def test_identical_bots_are_the_same_within_some_hundred_deals():
    comparison = run(lambda: 0.0, margin=0.05)
    assert comparison.verdict() == "same"
    assert 100 < comparison.deals < 500


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda rng: rng.gauss(0, 3), id="normal"),
        pytest.param(lambda rng: rng.choice([-10, 10]) * (rng.random() < 0.02), id="mostly zero"),
        pytest.param(lambda rng: -3.92 if rng.random() < 0.02 else 0.08, id="small gains, rare losses"),
    ],
)
def test_looking_again_and_again_rarely_finds_a_difference_that_is_not_there(draw):
    rng = Random(2)
    verdicts = [run(lambda: draw(rng), margin=0, limit=600).verdict() for _ in range(100)]
    assert verdicts.count("undecided") >= 95


def test_rare_large_gains_are_not_taken_for_sameness():
    rng = Random(3)
    verdicts = [run(lambda: 4.0 * (rng.random() < 0.015), margin=0.05).verdict() for _ in range(100)]
    assert verdicts.count("better") >= 95


def test_a_smaller_error_rate_widens_the_interval():
    usual, strict = Comparison(0.1), Comparison(0.1, alpha=0.001)
    for comparison in (usual, strict):
        for difference in (1, -2, 0.5):
            comparison.add(difference)
    assert strict.interval().high > usual.interval().high


@pytest.mark.parametrize(("margin", "alpha"), [(-1, 0.05), (nan, 0.05), (inf, 0.05), (0.1, 0), (0.1, 1)])
def test_an_impossible_margin_or_error_rate_is_refused(margin, alpha):
    with pytest.raises(ArenaError, match=r"such as 0\.05"):
        Comparison(margin, alpha)


def test_the_default_margin_follows_the_scale_of_the_scores():
    assert 0.01 <= default_margin(parse_spec("shithead")) <= 0.03
    assert 0.1 <= default_margin(parse_spec("sheepshead")) <= 0.3
