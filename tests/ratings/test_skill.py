from itertools import permutations
from math import isfinite
from random import Random

import pytest
import trueskill

from arena.ratings.designs import plan_round
from arena.ratings.skill import (
    CALIBRATED,
    NEW_SKILL,
    SETTLED_WEIGHT,
    Skill,
    is_provisional,
    match_weight,
    restart,
    update,
)
from tests.ratings.simulated import match, simulate


def test_a_default_match_is_rated_as_the_library_rates_it():
    skills = {1: Skill(20, 3), 2: Skill(31, 1), 3: NEW_SKILL}
    library = trueskill.TrueSkill(**CALIBRATED._asdict())
    expected = library.rate([(trueskill.Rating(*skill),) for skill in skills.values()], [1, 3, 2])
    after = update(skills, match([1, 2, 3], [1, -1, 0]))
    for player, (rating,) in zip(skills, expected, strict=True):
        assert after[player] == pytest.approx(tuple(rating), abs=1e-4)


def test_a_short_or_fresh_match_counts_for_less():
    skills = {1: Skill(25, 2), 2: Skill(25, 2)}
    long = match([1, 2], *[[1, -1]] * 10)
    for lesser in (match([1, 2], [1, -1], standard_deals=10), match([1, 2], *[[1, -1]] * 10, fresh=True)):
        assert 0 < match_weight(lesser) < match_weight(long) == 1
        assert 25 < update(skills, lesser)[1].mu < update(skills, long)[1].mu
        assert update(skills, lesser)[1].sigma > update(skills, long)[1].sigma


def test_the_order_of_the_positions_changes_nothing():
    skills = {1: Skill(20, 3), 2: Skill(31, 1), 3: NEW_SKILL, 4: NEW_SKILL}
    scores = {1: 1, 2: 1, 3: 1, 4: -3}
    results = [update(skills, match(order, [scores[bot] for bot in order])) for order in permutations(skills)]
    assert all(result == results[0] for result in results)


def test_equal_bots_that_tie_stay_exactly_equal_and_grow_surer():
    after = update({}, match([1, 2, 3, 4], [1, 1, 1, -3]))
    assert after[1] == after[2] == after[3]
    assert after[1].sigma < NEW_SKILL.sigma


def test_a_bot_learns_nothing_from_playing_itself():
    assert update({}, match([1, 1], [1, -1])) == {1: NEW_SKILL}
    assert update({}, match([1, 2, 2, 2], [3, 5, -4, -4])) == update({}, match([1, 2], [1, -1]))


def random_table(rng, spread):
    players = list(range(rng.randint(2, 8)))
    skills = {bot: Skill(rng.uniform(-spread, spread), rng.choice([0.01, 0.3, 2, 8])) for bot in players}
    return players, skills, [rng.randint(-2, 2) for _ in players]


@pytest.mark.parametrize("spread", [1, 30, 300, 1e6])
def test_any_result_at_any_gap_gives_finite_skills(spread):
    rng = Random(spread)
    for _ in range(60):
        players, skills, scores = random_table(rng, spread)
        deals, standard = rng.choice([(1, 1), (1, 500), (100, 1)])
        after = update(skills, match(players, *[scores] * deals, standard_deals=standard))
        for bot, (mu, sigma) in after.items():
            assert isfinite(mu)
            assert 0 < sigma <= skills[bot].sigma + CALIBRATED.tau


def test_an_upset_across_a_huge_gap_moves_both_ratings():
    after = update({1: Skill(0, 1), 2: Skill(5000, 1)}, match([1, 2], [1, -1]))
    assert 0 < after[1].mu < after[2].mu < 5000


def test_a_forfeit_never_raises_a_rating_nor_beats_playing_on():
    rng = Random(1)
    for _ in range(60):
        players, skills, scores = random_table(rng, 15)
        others = [position for position in players[1:] if rng.random() < 0.3]
        quitting = update(skills, match(players, scores, forfeited=[0, *others]))[0]
        playing = update(skills, match(players, scores, forfeited=others))[0]
        assert quitting.rating <= skills[0].rating
        assert quitting.mu <= playing.mu + 1e-3


def test_a_round_robin_finds_the_true_order():
    rng, skills = Random(2), {}
    for table in plan_round(8, 5, 0):
        skills |= update(skills, simulate(table, [0.3 * bot for bot in range(8)], 10, rng))
    assert sorted(skills, key=lambda bot: skills[bot].rating) == list(range(8))


def test_a_restart_keeps_the_mean_and_gives_up_the_certainty():
    assert restart(Skill(31, 0.5)) == Skill(31, NEW_SKILL.sigma)


def test_a_rating_is_provisional_until_enough_is_played_in_matches_of_any_length():
    assert is_provisional(SETTLED_WEIGHT - 0.1)
    assert not is_provisional(sum([0.1] * round(10 * SETTLED_WEIGHT)))
