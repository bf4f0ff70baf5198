import pytest

from arena.games.errors import MalformedError
from arena.games.variants import parse_spec
from tests.games.sheepshead.positions import BURIED, USUAL, play, play_out, playable, position, refusal

ALONE = f"{BURIED}, alone"


def test_the_deck_runs_from_seven_to_ace_and_holds_120_points():
    view = position().view(0)
    deck = view.variant.deck()
    assert sorted(deck) == sorted(rank + suit for rank in "789TJQKA" for suit in "CSHD")
    assert [view.points(rank + "S") for rank in "ATKQJ987"] == [11, 10, 4, 3, 2, 0, 0, 0]
    assert sum(map(view.points, deck)) == 120


def test_five_players_get_six_cards_each_and_two_make_the_blind():
    state = position()
    assert [set(state.view(seat).hand) for seat in range(5)] == [set(h.split()) for h in USUAL.split("/")[:5]]
    assert state.scene(None).middle[0].cards == ("TH", "KH")


def test_the_last_seat_deals_first_and_the_deal_moves_left_after_every_hand():
    state = position("pass, pass, pass, pass, pass")
    assert (position().view(0).dealer, state.view(0).dealer, state.to_move) == (4, 0, 1)
    play_out(play(state, "pick"))
    assert (state.view(0).dealer, state.to_move) == (1, 2)


def test_the_first_to_pick_takes_the_blind_and_buries_any_two_cards():
    state = position("pass, pick")
    assert playable(state) == {"AC", "KC", "QS", "7D", "9S", "7H", "TH", "KH"}
    assert play(state, "bury QS, bury TH").view(1).buried == ("QS", "TH")
    assert state.view(1).phase == "call"


def test_eldest_leads_the_first_trick_and_each_winner_the_next():
    state = position("pass, pick, bury TH, bury KH, alone")
    assert state.to_move == 0
    assert play(state, "8S 9S AS 8C KS").to_move == 2


def test_one_must_follow_the_suit_led():
    state = position(f"{ALONE}, 8S")
    assert playable(state) == {"9S"}
    assert refusal(state, "play AC") == "seat 1 must follow spades and holds 9S"


def test_queens_and_jacks_belong_to_trump_alone():
    assert playable(position(f"{ALONE}, 8S 9S")) == {"AS", "TS"}
    assert playable(position(f"{ALONE}, QC")) == {"QS", "7D"}
    assert refusal(position(f"{ALONE}, QC"), "play AC") == "seat 1 must follow trump and holds QS 7D"


def test_one_who_cannot_follow_may_play_anything():
    assert playable(position(f"{ALONE}, 9C KC")) == {"AS", "TS", "JS", "TD", "9H", "8H"}


@pytest.mark.parametrize(
    ("trick", "winner"), [("9C AC TD TC 7C", 2), ("9C KC AS TC 7C", 3), ("AD 7D TD KD JD", 4), ("JC QS JS QD 8D", 1)]
)
def test_the_highest_trump_wins_or_else_the_highest_card_of_the_suit_led(trick, winner):
    assert position(f"{ALONE}, {trick}").to_move == winner


@pytest.mark.parametrize(("trump", "suit"), [("diamonds", "D"), ("clubs", "C")])
def test_trump_is_queens_then_jacks_then_the_trump_suit(trump, suit):
    view = position(options=f"trump={trump}").view(0)
    trumps = sorted(filter(view.is_trump, view.variant.deck()), key=view.strength, reverse=True)
    assert trumps == [rank + s for rank in "QJ" for s in "CSHD"] + [rank + suit for rank in "ATK987"]


def test_with_clubs_as_trump_diamonds_are_fail():
    assert position(f"{ALONE}, AD 7D TD KD 9D", "trump=clubs").to_move == 0
    assert playable(position(f"{ALONE}, 9C", "trump=clubs")) == {"QS", "AC", "KC"}


@pytest.mark.parametrize(
    ("actions", "action", "reason"),
    [
        ("", "play QC", "seat 0 must pick or pass, not 'play QC'"),
        ("pick", "bury AC", "seat 0 does not hold AC"),
        ("pick, bury TH", "bury TH", "seat 0 does not hold TH"),
        ("pick, bury TH", "alone", "must bury a second card"),
        ("pick", "trump H", "trump is fixed"),
        (ALONE, "play TH", "seat 0 does not hold TH"),
        (ALONE, "pass", "must play a card"),
        (ALONE, "rap", "played without the rap"),
        (ALONE, "play qc", "must be written 'play QC'"),
        (ALONE, "dance", "unknown action"),
    ],
)
def test_an_illegal_action_is_explained(actions, action, reason):
    assert reason in refusal(position(actions), action)


def test_nothing_is_legal_once_the_game_is_over():
    state = position(ALONE, "hands=1")
    play_out(state)
    assert (state.finished, state.legal(), state.view(0).phase) == (True, [], "over")
    assert refusal(state, "pass") == "the game is over"


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [(" Play  10d ", "play TD"), ("BURY q♣", "bury QC"), ("trump ♥", "trump H"), ("Re-Rap", "re-rap")],
)
def test_actions_are_read_as_people_type_them(typed, canonical):
    assert parse_spec("sheepshead").parse_action(typed) == canonical


@pytest.mark.parametrize("typed", ["", "play", "play 2C", "play ??", "bury 7C 8C", "blind 0 7", "plya QC"])
def test_text_that_is_no_action_is_malformed(typed):
    with pytest.raises(MalformedError):
        parse_spec("sheepshead").parse_action(typed)
