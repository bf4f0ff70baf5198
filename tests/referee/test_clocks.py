import pytest

from arena.protocol.conditions import Conditions
from arena.referee.linked import Clock
from arena.referee.pace import Pace


def test_time_beyond_the_allowance_comes_out_of_the_bank_and_spare_time_refills_it():
    clock = Clock(Conditions(turn_seconds=0.1, bank_seconds=5))
    clock.charge(turns=10, seconds=3)
    assert clock.bank == pytest.approx(3)
    clock.charge(turns=10, seconds=0.5)
    assert clock.bank == pytest.approx(3.5)
    clock.charge(turns=1000, seconds=0)
    assert clock.bank == 5
    clock.charge(turns=1, seconds=60)
    assert clock.bank == 0


def test_messages_grow_for_a_quick_bot_and_shrink_for_a_slow_one():
    pace = Pace(turn_seconds=0.1, max_turns=1024)
    assert pace.turns == 1
    for _ in range(3):
        pace.record(pace.turns, 0.001)
    assert pace.turns >= 1024
    pace.record(100, 10)
    assert pace.turns == 10


def paced(seconds, turn_seconds):
    """Return the sizes of a bot's first messages, and what it is then thought to need for a turn."""
    pace, sizes = Pace(turn_seconds, max_turns=256), []
    for _ in range(6):
        sizes.append(pace.turns)
        pace.record(pace.turns, seconds(pace.turns))
    return sizes, pace.seconds_a_turn


def test_a_slow_bots_messages_grow_as_far_as_that_makes_it_quicker():
    assert paced(lambda turns: 1.2, turn_seconds=30) == ([1, 3, 9, 27, 81, 243], pytest.approx(1.2 / 256))
    assert paced(lambda turns: 2 * turns, turn_seconds=30) == ([1, 3, 3, 3, 3, 3], pytest.approx(2, rel=0.01))


def test_a_message_is_large_enough_for_its_allowance_to_cover_the_bots_quickest_answer():
    assert paced(lambda turns: 1.2, turn_seconds=0.1)[0][:3] == [1, 12, 36]
