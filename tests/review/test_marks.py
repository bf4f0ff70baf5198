"""Marks in a record that a person may have edited, and what each view is sent of them."""

import pytest

from arena.review.marks import Mark
from arena.viewer.watching import RecordViewer
from tests.viewer.recorded import as_sent, recorded, viewed

MARK = Mark(0, "pick", 1.0, 0.5, 1.5)


@pytest.mark.parametrize(
    "change",
    [{"offset": -1}, {"offset": 9999}, {"offset": True}, {"loss": "1"}, {"high": 10**400}, {"better": 3}, {"x": 1}],
)
def test_a_malformed_mark_is_left_out_with_a_warning(change):
    record = recorded("sheepshead:hands=1")
    record.extra["marks"] = [MARK._asdict() | change]
    game = RecordViewer([record], "file").game(1)
    assert not game.marks and '"marks" must list' in game.warnings[0]


def test_another_seat_is_not_shown_the_better_action():
    game = viewed("sheepshead:hands=1", marks=[MARK])
    expected = {"1": {**MARK._asdict(), "chose": game.actions[0]}}
    assert [as_sent(game, seat)["marks"] for seat in (None, 0, 1)] == [expected, expected, {}]
