import pytest

from arena.games.variants import parse_spec
from arena.league.jobs.batch_planning import IN_FLIGHT_SECONDS, Candidate, Room, choose_batch, games_in_flight
from arena.league.tournaments.costs import Cost, cost_of
from arena.ratings.designs import plan_round
from arena.store.models import Kind, Version

QUICK = Cost(seconds_a_decision=0.000_01, seconds_a_game=0.001, start_seconds=0.15, memory_mb=25)
SLOW = QUICK._replace(seconds_a_decision=0.1, seconds_a_game=2.0)
ROOM = Room(memory_mb=3000, processes=500, batch_seconds=15, workers=2)


def a_round(bots):
    return [Candidate(number, table, 45) for number, table in enumerate(plan_round(bots, 5, 0))]


def players(batch):
    return {player for match in batch for player in match.players}


def all_batches(waiting, costs, room):
    batches = []
    while waiting:
        batches.append(choose_batch(waiting, costs, room))
        taken = {match.id for match in batches[-1]}
        waiting = [match for match in waiting if match.id not in taken]
    return batches


def test_sixty_bots_are_started_about_as_often_a_match_as_eight():
    batches = all_batches(a_round(60), dict.fromkeys(range(60), QUICK), ROOM._replace(workers=1))
    assert sum(5 * len(players(batch)) for batch in batches) / 300 <= 2


def test_workers_on_one_machine_share_a_round_only_if_play_outweighs_the_starts():
    waiting, quick_to_start = a_round(8), QUICK._replace(start_seconds=0.02)
    assert len(choose_batch(waiting, dict.fromkeys(range(8), QUICK), ROOM)) == 56
    assert len(choose_batch(waiting, dict.fromkeys(range(8), quick_to_start), ROOM)) == 28


def test_workers_on_two_machines_share_a_round():
    assert len(choose_batch(a_round(8), dict.fromkeys(range(8), QUICK), ROOM._replace(machines=2))) == 28


@pytest.mark.parametrize("room", [ROOM, ROOM._replace(memory_mb=10**6, processes=6)])
def test_every_match_is_played_once_within_the_room(room):
    batches = all_batches(a_round(8), dict.fromkeys(range(8), QUICK._replace(memory_mb=500)), room)
    assert sorted(match.id for batch in batches for match in batch) == list(range(56))
    assert max(len(players(batch)) for batch in batches) == 6


def test_a_table_that_is_larger_than_the_budget_plays_alone():
    costs = dict.fromkeys(range(8), QUICK._replace(memory_mb=1000))
    assert len(choose_batch(a_round(8), costs, ROOM)) == 1


def test_a_slow_bots_matches_come_last_and_few_of_its_games_are_in_flight():
    costs = dict.fromkeys(range(20), QUICK) | {0: SLOW}
    batches = all_batches(a_round(20), costs, ROOM)
    with_slow = [0 in match.players for batch in batches for match in batch]
    assert with_slow == sorted(with_slow)
    assert 1 <= games_in_flight(batches[-1], costs) <= IN_FLIGHT_SECONDS / SLOW.seconds_a_game


def test_two_hundred_quick_bots_play_two_even_batches_each_with_a_whole_rotation_in_flight():
    bot = Version(kind=Kind.HOSTED, pace={}, seconds_a_decision=0.000_003, start_seconds=0.05, memory_mb=10)
    costs = dict.fromkeys(range(200), cost_of(bot, parse_spec("sheepshead")))
    batch = choose_batch(a_round(200), costs, ROOM._replace(memory_mb=8000))
    assert len(batch) == 1500
    assert games_in_flight(batch, costs) >= 9 * len(batch)


def test_two_hundred_bots_each_have_enough_games_in_flight_to_fill_their_messages():
    costs = dict.fromkeys(range(200), QUICK._replace(seconds_a_game=0.0017))
    assert games_in_flight(a_round(200), costs) > 25 * 200
