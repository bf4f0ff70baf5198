import pytest

from tests.games.sheepshead.positions import BURIED, play, play_out, position, refusal

CALLED = f"{BURIED}, call AS"
"""Seat 0 has picked, and seat 2 is the partner."""


def asked_in_turn(state):
    """Decline every offer, and return who was offered what."""
    asked = []
    while "pass" in state.legal():
        asked.append((state.to_move, state.legal()[1]))
        state.apply("pass")
    return asked


def all_that_is_shown(state, seat):
    return state.view(seat), state.events(seat), state.scene(seat)


@pytest.mark.parametrize(
    ("swap", "seat", "shown"),
    [("QH-QS", 0, ("QC", "QS")), ("QH-KD", 3, ("QH", "QD")), ("JC-9D JS-8D JH-7C", 4, ("JC", "JS", "JH", "JD"))],
)
def test_both_black_queens_both_red_queens_or_all_four_jacks_may_blitz(swap, seat, shown):
    state = position(CALLED, "blitz=true", swap=swap)
    assert (state.to_move, state.legal()) == (seat, ["pass", "blitz"])
    view = play(state, "blitz").view(1)
    assert (view.blitzer, view.blitz_cards, view.stakes) == (seat, shown, 2)


def test_other_cards_may_not_blitz():
    assert "both black queens" in refusal(position(CALLED, "blitz=true"), "blitz")


def test_a_buried_queen_does_not_count_for_a_blitz():
    assert asked_in_turn(position("pick, bury QS, bury KH, alone", "blitz=true", swap="TH-QS")) == []


def test_the_blitz_is_offered_from_eldest_and_taken_once_a_hand():
    swap, picked = "QS-AD QH-KD", "pass, pass, pick, bury TH, bury KH, alone"
    assert asked_in_turn(position(picked, "blitz=true", swap=swap)) == [(0, "blitz"), (3, "blitz")]
    assert asked_in_turn(position(f"{picked}, blitz", "blitz=true", swap=swap)) == []


def test_a_blitz_cannot_be_re_rapped():
    state = position(f"{CALLED}, blitz", "blitz=true,rap=true", swap="QH-KD")
    assert asked_in_turn(state) == [(1, "rap"), (3, "rap"), (4, "rap")]
    assert "in answer to a rap" in refusal(state, "re-rap")


def test_only_defenders_seated_after_the_picker_may_rap():
    state = position("pass, pick, bury TH, bury KH, call AS", "rap=true")
    assert asked_in_turn(state) == [(3, "rap"), (4, "rap")]
    assert "only a defender seated after the picker" in refusal(state, "rap")


def test_nobody_may_rap_when_the_dealer_picks():
    assert asked_in_turn(position("pass, pass, pass, pass, pick, bury TH, bury KH, alone", "rap=true")) == []


def test_a_rap_is_made_once_and_the_picker_then_the_partner_may_re_rap():
    assert asked_in_turn(position(f"{CALLED}, rap", "rap=true")) == [(0, "re-rap"), (2, "re-rap")]
    assert asked_in_turn(position(f"{CALLED}, rap, re-rap", "rap=true")) == []


def test_a_secretly_lone_picker_is_asked_to_re_rap_only_once():
    state = position(f"{BURIED}, rap", "rap=true,partner=jack", swap="AD-JD")
    assert asked_in_turn(state) == [(0, "re-rap")]


def test_a_partner_who_re_raps_is_revealed():
    assert position(f"{CALLED}, rap, re-rap", "rap=true").view(4).partner is None
    assert position(f"{CALLED}, rap, pass, re-rap", "rap=true").view(4).partner == 2


@pytest.mark.parametrize(
    ("answers", "factor"),
    [
        ("blitz, pass, pass, pass", 2),
        ("pass, rap, pass, pass", 2),
        ("pass, rap, re-rap", 4),
        ("blitz, rap, pass, re-rap", 8),
    ],
)
def test_blitz_rap_and_re_rap_each_double_the_game_points(answers, factor):
    plain = play_out(position(CALLED, swap="QH-KD")).points
    doubled = play_out(position(f"{CALLED}, {answers}", "blitz=true,rap=true", swap="QH-KD")).points
    assert doubled == tuple(factor * points for points in plain)


def test_nobody_learns_who_was_asked_to_blitz():
    asked = position(CALLED, "blitz=true", swap="QC-KD QS-JH")
    unasked = position(CALLED, "blitz=true", swap="QC-KD")
    assert (asked.to_move, unasked.to_move) == (3, 0)
    assert all_that_is_shown(asked, 0) == all_that_is_shown(unasked, 0)
    assert all_that_is_shown(play(asked, "pass"), 0) == all_that_is_shown(unasked, 0)


def test_nobody_learns_who_was_asked_to_rap_or_re_rap():
    # Seat 4 is asked after different seats have declined, and then different partners decline to re-rap.
    one, other = position(CALLED, "rap=true"), position(CALLED, "rap=true", swap="AS-AC")
    for action in ("pass", "pass", "rap", "pass", "pass"):
        for state in (one, other):
            state.apply(action)
        for seat in (0, 3, 4):
            assert all_that_is_shown(one, seat) == all_that_is_shown(other, seat)
