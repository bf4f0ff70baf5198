from tests.games.sheepshead.positions import (
    BURIED,
    NO_CALL,
    TEN_CALLED,
    THREE_ACES,
    UNDER_LAID,
    play,
    play_out,
    playable,
    position,
    refusal,
)


def partners(state):
    return [state.view(seat).partner for seat in range(5)]


def test_the_picker_goes_alone_or_calls_an_ace_in_a_suit_still_held():
    state = position(BURIED)
    assert state.legal() == ["call AC", "call AS", "alone"]
    assert "holds no fail hearts" in refusal(state, "call AH")


def test_only_a_fail_card_can_be_called():
    assert "only a fail ace" in refusal(position(BURIED, swap="AD-KD"), "call AD")


def test_an_ace_among_the_eight_cards_cannot_be_called():
    state = position("pick, bury AC, bury KH", swap="TH-AC")
    assert state.legal() == ["call AS", "alone"]
    assert "among the picker's eight cards" in refusal(state, "call AC")


def test_a_picker_who_buries_every_suit_that_could_be_called_must_go_alone():
    assert position("pick, bury 9C, bury 8S", swap="TH-9D KH-8D").legal() == ["alone"]


def test_the_partner_is_secret_until_the_called_ace_is_played():
    state = position(f"{BURIED}, call AC, 9C")
    assert partners(state) == [None, 1, None, None, None]
    assert partners(play(state, "AC")) == [1] * 5


def test_the_partner_must_play_the_ace_when_the_suit_is_first_led():
    state = position(f"{BURIED}, call AC, 9C")
    assert playable(state) == {"AC"}
    assert refusal(state, "play KC") == "seat 1 must play AC, the called card, when clubs are first led"


def test_the_partner_may_lead_the_called_suit_only_with_the_ace():
    state = position(f"{BURIED}, call AC, JC QS JS KD 8D")
    assert playable(state) == {"AC", "7D", "9S", "7H"}
    assert "may lead clubs only with it" in refusal(state, "play KC")


def test_the_partner_may_not_discard_the_ace():
    state = position(f"{BURIED}, call AS, 9C KC")
    assert playable(state) == {"TS", "JS", "TD", "9H", "8H"}
    assert "may not discard AS" in refusal(state, "play AS")


def test_the_picker_may_not_discard_the_last_card_of_the_called_suit():
    state = position(f"{BURIED}, call AC, JC QS JS KD 8D, 7H 8H AH 7S")
    assert playable(state) == {"QC", "QH", "AD", "8S"}
    assert "must keep 9C" in refusal(state, "play 9C")


def test_the_picker_may_discard_one_of_two_cards_of_the_called_suit():
    state = position(f"{BURIED}, call AC, JC QS JS KD 8D, 7H 8H AH 7S", swap="8S-7C")
    assert playable(state) == {"QC", "QH", "AD", "9C", "7C"}


def test_the_call_binds_nobody_once_the_suit_has_been_led():
    state = position(f"{BURIED}, call AC, 9C AC 8H 8C 7S, 7H 9H AH KS", swap="8S-7C")
    assert "7C" in playable(state)


def test_the_call_binds_nobody_in_the_last_trick():
    state = position(f"{BURIED}, call AS, QC 7D TD KD 8D, QH QS JS JH 9D, AC TS 8C 7C 9C")
    play(state, "7H 8H AH 7S AD, JC KC 9H QD JD, TC KS")
    assert state.legal() == ["play 8S"]
    assert play(state, "8S 9S").legal() == ["play AS"]


def test_a_picker_with_all_three_fail_aces_may_call_a_ten_from_outside_the_eight():
    state = position(BURIED, swap=THREE_ACES)
    assert state.legal() == ["call TC", "call TS", "alone"]
    assert "among the picker's eight cards" in refusal(state, "call TH")


def test_a_ten_can_be_called_only_with_its_ace_still_in_hand():
    state = position("pick, bury AC, bury KH", swap=THREE_ACES)
    assert state.legal() == ["call TS", "alone"]
    assert "has buried AC" in refusal(state, "call TC")


def test_a_ten_cannot_be_called_without_all_three_fail_aces():
    assert "all three fail aces" in refusal(position(BURIED, swap="QH-AC"), "call TC")


def test_a_picker_with_every_fail_ace_and_ten_must_go_alone():
    assert position("pick, bury QC, bury KH", swap=f"{THREE_ACES} 9C-TC 8S-TS").legal() == ["alone"]


def test_a_called_ten_binds_its_holder_as_an_ace_does():
    assert playable(position(f"{TEN_CALLED}, AC KC 8H", swap=THREE_ACES)) == {"TC"}
    assert "may not discard TC" in refusal(position(f"{TEN_CALLED}, 8S 9S TS", swap=THREE_ACES), "play TC")


def test_the_ace_of_a_called_ten_binds_the_picker_in_the_same_way():
    state = position(TEN_CALLED, swap=THREE_ACES)
    assert "may lead clubs only with it" in refusal(state, "play 9C")
    assert playable(play(state, "8S 9S TS KD 7S, TC 7C")) == {"AC"}


def test_the_picker_may_not_discard_the_ace_of_a_called_ten():
    state = position("pick, bury QC, bury KH, call TC, 8S 9S TS KD 7S, QD 8D", swap=THREE_ACES)
    assert playable(state) == {"AS", "AH", "TH", "9C"}
    assert "may not discard AC" in refusal(state, "play AC")


def test_the_called_ten_beats_the_ace_in_the_first_trick_of_its_suit():
    assert position(f"{TEN_CALLED}, AC KC 8H TC 7C", swap=THREE_ACES).to_move == 3
    assert position(f"{TEN_CALLED}, 8S 9S TS KD 7S, TC 7C AC KC 8H", swap=THREE_ACES).to_move == 3


def test_a_called_ten_can_still_be_trumped():
    assert position(f"{TEN_CALLED}, AC KC TD TC 7C", swap=THREE_ACES).to_move == 2


def test_a_picker_whose_eight_cards_allow_no_call_may_call_any_missing_ace_and_go_under():
    state = position("pick, bury 9D, bury 8D", swap=NO_CALL)
    assert state.legal() == ["call AC", "call AH", "alone"]
    assert play(state, "call AH").legal() == [f"under {c}" for c in ("QC", "QH", "JC", "JD", "AS", "AD")]


def test_no_card_goes_under_after_an_ordinary_call():
    assert "allow no other call" in refusal(position(f"{BURIED}, call AC"), "under AD")


def test_leading_the_under_card_leads_the_called_suit():
    assert playable(position(f"{UNDER_LAID}, AD", swap=NO_CALL)) == {"AC"}


def test_the_under_card_is_the_lowest_of_the_called_suit_whatever_its_face():
    state = position("pick, bury 9D, bury 8D, call AC, under QC, QC AC 8H 8C 7C", swap=NO_CALL)
    assert state.to_move == 1


def test_the_under_card_must_be_played_when_the_called_suit_is_led():
    state = position(f"{UNDER_LAID}, JD QS TD KD 7S, AC 8H 8C 7C", swap=NO_CALL)
    assert state.legal() == ["play AD"]
    assert "must play the under card, AD" in refusal(state, "play QC")


def test_the_under_card_does_not_follow_the_suit_on_its_face():
    state = position(f"{UNDER_LAID}, JD QS TD KD 7S, 7D JS JH KS", swap=NO_CALL)
    assert playable(state) == {"QC", "QH", "JC"}
    assert "belongs to the called suit alone" in refusal(state, "play AD")


def test_the_under_card_cannot_be_discarded_before_the_last_trick():
    state = position(f"{UNDER_LAID}, JD QS TD KD 7S, 7H 8H AH KH", swap=NO_CALL)
    assert playable(state) == {"QC", "QH", "JC", "AS"}
    assert "may not discard the under card" in refusal(state, "play AD")


def test_the_under_card_is_seen_only_by_the_winner_of_its_trick():
    state = position(f"{UNDER_LAID}, AD AC TD 8C 7C", swap=NO_CALL)
    assert [state.view(seat).under_card for seat in range(5)] == ["AD", None, "AD", None, None]
    for seat in (1, 3, 4):
        assert "AD" not in repr((state.events(seat), state.scene(seat), state.view(seat).tricks))


def test_the_under_card_keeps_its_points():
    state = position(f"{UNDER_LAID}, AD AC TD 8C 7C, 8S AH 7S AS 9S, QC 7D JS KD KS", swap=NO_CALL)
    assert play_out(state).details["card_points"][2] == 11 + 11 + 10


def test_with_a_jack_partner_there_is_no_call_and_the_jack_of_diamonds_is_the_partner():
    state = position(BURIED, "partner=jack")
    assert "no call in this game" in refusal(state, "alone")
    assert partners(state) == [None, None, None, None, 4]
    assert partners(play(state, "QC 7D TD KD JD")) == [4] * 5


def test_a_picker_who_holds_the_jack_of_diamonds_is_secretly_alone_until_it_is_played():
    state = position(BURIED, "partner=jack", swap="AD-JD")
    assert [state.view(seat).alone for seat in range(5)] == [True, False, False, False, False]
    assert play(state, "JD").view(3).alone
    assert partners(state) == [None] * 5


def test_a_picker_who_buried_the_jack_of_diamonds_is_secretly_alone_to_the_end():
    state = position("pick, bury JD, bury KH", "partner=jack", swap="TH-JD")
    assert [state.view(seat).alone for seat in range(5)] == [True, False, False, False, False]
    points = play_out(state).points
    assert points[0] == -4 * points[1] != 0
