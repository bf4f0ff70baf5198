"""The deal, the exchange, the swap and the first lead."""

import pytest

from arena.games.variants import parse_spec
from tests.games.shithead.positions import dealt, hand, keep_face_up, play, refusal

THREE_ROLES = ["president", "", "shithead"]
FIVE_ROLES = ["president", "vice-president", "", "vice-shithead", "shithead"]


def face_up(state, seat):
    return "".join(state.view(seat).me.face_up)


def test_cards_are_dealt_one_a_seat_at_a_time_from_eldest():
    layout = parse_spec("shithead").lay_out(0, range(52))
    assert layout["down"] == [[0, 2, 4], [1, 3, 5]]
    assert layout["up"] == [[6, 8, 10], [7, 9, 11]]
    assert layout["cards"] == [[12, 14, 16], [13, 15, 17]]
    assert layout["stock"] == list(range(18, 52))


def test_the_deal_moves_one_seat_to_the_left_after_every_hand():
    assert parse_spec("dogfight").lay_out(1, range(52))["down"][1] == [0, 4, 8]


@pytest.mark.parametrize(
    ("spec", "sizes"),
    [
        ("shithead:players=5", [3, 3, 3, 7]),
        ("shithead-trumps", [3, 0, 6, 16]),
        ("shithead-trumps:players=5", [3, 0, 6, 59]),
        ("dogfight:players=5", [3, 3, 3, 7]),
        ("dogfight:players=6", [2, 2, 3, 10]),
        ("dogfight:players=6,decks=2", [2, 2, 3, 62]),
        ("dogfight:players=8,decks=2", [2, 2, 3, 48]),
        ("shithead:players=8,decks=2", [3, 3, 3, 32]),
    ],
)
def test_each_game_deals_its_own_numbers_of_cards(spec, sizes):
    variant = parse_spec(spec)
    layout = variant.lay_out(0, variant.deck())
    assert [*(len(layout[zone][0]) for zone in ["down", "up", "cards"]), len(layout["stock"])] == sizes


def test_face_up_cards_are_chosen_from_the_hand_and_the_dealt_face_up_cards_together():
    state = dealt("shithead", "4AA/444", "567/89T")
    assert state.legal() == ["face-up A A 4", "face-up A 4 4", "face-up 4 4 4"]


def test_the_choices_are_shown_at_once_when_the_last_one_is_made():
    state = play(dealt("shithead", "KKA/345", "567/89T"), "face-up A K K")
    assert state.view(1).seats[0].face_up == ("3", "4", "5")
    assert not any("K" in event.cards for event in state.events(1))
    assert state.view(0).chosen == ("K", "K", "A")
    play(state, "face-up T 9 8")
    assert (state.view(1).seats[0].face_up, hand(state, 0)) == (("K", "K", "A"), "345")


def test_seats_choose_in_seat_order_whoever_is_eldest():
    assert dealt("dogfight", "456/JQK", "456/JQK", "456/JQK", roles=THREE_ROLES).to_move == 0


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("play 3", "must choose 3 face-up cards before play begins"),
        ("face-up A K", "exactly 3 face up, not 2"),
        ("face-up A A K", "cannot lay A A K face up, having 3 4 5 K K A"),
    ],
)
def test_a_wrong_choice_is_explained(action, words):
    assert words in refusal(dealt("shithead", "KKA/345", "567/89T"), action)


def test_the_first_seat_dealt_a_face_up_three_in_dealing_order_starts_and_leads_anything():
    state = play(dealt("shithead", "3QK/J3A", "45K/3JA"), "face-up A J 3, face-up A K 3")
    assert (state.to_move, state.legal()) == (1, ["play 4", "play 5", "play J"])


def test_else_the_first_seat_with_a_three_in_hand_after_the_swap_starts():
    seats = ["3QK/4JA", "35K/9JA"]
    assert keep_face_up(dealt("shithead", *seats)).to_move == 0
    assert play(dealt("shithead", *seats), "face-up A J 3, face-up A J 9").to_move == 1


def test_then_a_face_up_four_comes_before_a_four_in_hand():
    assert keep_face_up(dealt("shithead", "4QK/9JA", "56K/4JA")).to_move == 1


def test_twos_count_last_for_the_start():
    assert keep_face_up(dealt("shithead", "22A/2AA", "KKK/2AK")).to_move == 1


def test_in_trumps_eldest_starts():
    state = dealt("shithead-trumps:hands=2", "345678", "9TJQKA", roles=["", ""])
    assert play(state, "face-up 8 7 6, face-up A K Q").to_move == 1


def test_in_dogfight_the_first_with_the_lowest_rank_in_hand_starts_and_must_lead_it():
    state = keep_face_up(dealt("dogfight", "256/3JQ", "44K/JQA", "4KA/JQA"))
    assert (state.to_move, state.legal()) == (1, ["play 4", "play 4 4"])
    assert "must lead the lowest rank in hand, 4" in refusal(state, "play K")


def test_in_later_dogfight_hands_the_last_loser_starts_and_leads_anything():
    state = keep_face_up(dealt("dogfight:exchange=false", "356/9JQ", "44K/JQA", "5KA/JQA", roles=THREE_ROLES))
    assert (state.to_move, state.legal()) == (2, ["play 5", "play K", "play A"])


def test_the_shitheads_best_card_goes_to_the_president_for_the_presidents_worst():
    state = dealt("dogfight", "35K/9JQ", "666/777", "4AT/9JQ", roles=THREE_ROLES)
    assert [hand(state, seat) for seat in range(3)] == ["5TK", "666", "34A"]


def test_best_to_worst_is_ten_two_eight_ace_and_on_down():
    rules = parse_spec("dogfight").rules
    assert "".join("23456789TJQKA"[rank] for rank in reversed(rules.worst_first)) == "T28AKQJ976543"


def test_each_traded_card_takes_the_place_vacated():
    state = dealt("dogfight", "35K/9JQ", "666/777", "45A/9JT", roles=THREE_ROLES)
    assert (hand(state, 0), face_up(state, 2)) == ("5TK", "39J")
    assert state.view(1).seats[0].known == ("T",)


def test_a_card_in_hand_is_traded_before_a_face_up_card_of_equal_rank():
    state = dealt("dogfight", "35K/3JQ", "666/777", "45T/9JT", roles=THREE_ROLES)
    assert (face_up(state, 0), face_up(state, 2)) == ("3JQ", "9TJ")


def test_both_sides_cards_are_chosen_before_any_moves():
    state = dealt("dogfight", "KKK/AAA", "666/777", "334/445", roles=THREE_ROLES)
    assert (hand(state, 0), face_up(state, 2)) == ("5KK", "44K")


def test_from_five_players_they_trade_two_and_the_second_and_second_last_trade_one():
    state = dealt("dogfight", "34K/QQQ", "5AA/JJJ", "666/777", "338/999", "2T4/55K", roles=FIVE_ROLES)
    assert [hand(state, seat) for seat in range(5)] == ["2TK", "8AA", "666", "335", "344"]


def test_only_the_traders_see_a_card_that_goes_from_hand_to_hand():
    state = dealt("dogfight", "35K/9JQ", "666/777", "4AT/9JQ", roles=THREE_ROLES)
    assert (state.view(2).seats[0].traded, state.view(0).seats[2].traded) == (("T",), ("3",))
    other = dealt("dogfight", "45K/9JQ", "666/777", "4A2/9JQ", roles=THREE_ROLES)
    assert (state.view(1), state.events(1), state.scene(1)) == (other.view(1), other.events(1), other.scene(1))


def test_a_trader_stops_counting_on_a_card_once_its_rank_has_been_played():
    state = keep_face_up(dealt("dogfight", "35K/9JQ", "666/777", "4AT/9JQ", roles=THREE_ROLES))
    assert state.view(0).seats[2].traded == ("3",)
    assert play(state, "play 3").view(0).seats[2].traded == ()


def test_without_the_exchange_nothing_is_traded():
    assert hand(dealt("dogfight:exchange=false", "35K/9JQ", "666/777", "4AT/9JQ", roles=THREE_ROLES), 0) == "35K"
