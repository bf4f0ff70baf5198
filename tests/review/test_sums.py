"""The sums and their intervals, on made-up costs."""

from random import Random

import pytest

from arena.games.prompts import Topic
from arena.review.sums import Cost, summed

TOPICS = [Topic(f"phase {number}", f"role {number % 3}") for number in range(8)]


def test_a_loss_is_a_mean_over_games_and_the_phases_add_up_to_it():
    bid, play = Topic("bid"), Topic("play", "picker")
    costs = [Cost("a", bid, 1.0), Cost("a", play, 4.0), Cost("b", play, -1.0)]
    review = summed(costs, {"a": 2, "b": 2, "c": 2}, weight=2.0)
    assert [(row.name, row.loss, row.judged) for row in review.phases] == [("play", 1, 2), ("bid", 1 / 3, 1)]
    assert [(row.name, row.loss) for row in review.roles] == [("picker", 1)]
    assert (review.loss, review.games, review.deals, review.found) == (pytest.approx(4 / 3), 6, 3, False)


def test_all_intervals_hold_at_once_though_the_decisions_of_a_deal_err_together():
    rng, wrong, found = Random(1), 0, 0
    for _ in range(300):
        errors = [(deal, topic, rng.gauss(0, 1)) for deal in range(12) for topic in TOPICS]
        costs = [Cost(*each) for each in errors for _ in range(3)]
        review = summed(costs, dict.fromkeys(range(12), 5), weight=1.0)
        wrong += any(not row.low <= 0 <= row.high for row in (review, *review.phases, *review.roles))
        found += review.found
    assert 3 <= wrong <= 22 and found <= 12


def test_a_game_with_countless_phases_gets_a_short_table():
    costs = [Cost(number % 2, Topic(str(number)), 1.0) for number in range(100)]
    phases = summed(costs, {0: 1, 1: 1}, weight=1.0).phases
    assert (len(phases), phases[0].name, phases[0].judged) == (17, "other", 84)
