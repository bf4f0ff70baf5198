"""The rules of play that all the games share."""

import pytest

from tests.games.shithead.positions import hand, pile, play, position, refusal


def test_a_turn_plays_one_or_more_cards_of_one_rank_equal_to_or_higher_than_the_top():
    assert position("shithead", "4599", "K", pile="5").legal() == ["play 5", "play 9", "play 9 9"]


def test_aces_are_high():
    assert position("shithead", "KA", "K", pile="A").legal() == ["play A"]


def test_anything_goes_on_an_empty_pile():
    assert position("shithead", "3A", "K").legal() == ["play 3", "play A"]


def test_the_player_draws_up_to_three_cards_from_the_top_of_the_stock():
    assert hand(position("shithead", "445", "K", stock="JQA", then="play 4 4"), 0) == "5JQ"


def test_a_player_with_three_cards_left_draws_none():
    assert hand(position("shithead", "4567", "K", stock="A", then="play 4"), 0) == "567"


def test_drawing_stops_when_the_stock_runs_out():
    assert hand(position("shithead", "444", "K", stock="A", then="play 4 4 4"), 0) == "A"


def test_a_player_with_no_legal_play_picks_up_and_the_next_player_leads():
    state = position("shithead", "4", "5", "6", pile="9K")
    assert state.legal() == ["pickup"]
    play(state, "pickup")
    assert (hand(state, 0), pile(state), state.to_move) == ("49K", "", 1)


def test_with_a_legal_play_one_must_play():
    assert "may not pick up while able to play, and holds A" in refusal(
        position("shithead", "4A", "5", pile="K"), "pickup"
    )


def test_free_pickup_lets_a_player_pick_up_instead():
    assert position("shithead:free_pickup=true", "A", "5", pile="K").legal() == ["play A", "pickup"]


def test_free_pickup_never_applies_to_an_empty_pile():
    assert "empty pile" in refusal(position("shithead:free_pickup=true", "A", "5"), "pickup")


def test_free_pickup_applies_to_a_player_on_face_down_cards():
    assert position("shithead:free_pickup=true", "//4", "5", pile="K").legal() == ["flip", "pickup"]


def test_four_of_a_rank_in_a_row_burn_the_pile_and_the_player_draws_and_plays_any_card():
    state = position("shithead", "399", "K", pile="599", stock="4", then="play 9 9")
    assert (pile(state), state.to_move, state.legal()) == ("", 0, ["play 3", "play 4"])
    assert state.view(1).burnt.count("9") == 4


def test_four_of_a_rank_that_are_not_in_a_row_do_not_burn():
    assert pile(position("shithead", "99A", "K", pile="992", then="play 9 9")) == "99299"


def test_four_twos_burn_too():
    assert pile(position("shithead", "2A", "K", pile="222", then="play 2")) == ""


def test_more_than_four_of_a_rank_burn_with_two_decks():
    assert pile(position("shithead:decks=2", "555A", "K", pile="555", then="play 5 5 5")) == ""


def test_with_an_empty_hand_and_stock_the_player_plays_face_up_cards():
    assert position("shithead", "/4KK/2", "5", pile="9").legal() == ["play K", "play K K"]


def test_with_the_face_up_cards_gone_the_player_flips_the_first_face_down_card():
    state = position("shithead", "//K4", "5", pile="9")
    assert state.legal() == ["flip"]
    assert (pile(play(state, "flip")), state.to_move) == ("9K", 1)


def test_a_flipped_card_that_cannot_be_played_goes_into_the_hand_with_the_pile():
    state = position("shithead", "//4", "5", pile="9", then="flip")
    assert (hand(state, 0), pile(state), state.to_move) == ("49", "", 1)


def test_a_flipped_card_can_burn_the_pile():
    state = position("shithead", "//94", "5", pile="999", then="flip")
    assert (pile(state), state.to_move) == ("", 0)


def test_a_player_stuck_on_face_up_cards_takes_the_pile_only():
    state = position("shithead", "/45/2", "5", pile="9", then="pickup")
    assert (hand(state, 0), state.view(0).me.face_up) == ("9", ("4", "5"))


def test_one_play_never_mixes_zones():
    assert "never plays both at once" in refusal(position("shithead", "9/9", "5"), "play 9 9")


def test_a_new_hand_must_be_emptied_before_table_cards_are_used_again():
    state = position("shithead", "/4/2", "3K", pile="9", then="pickup, play 3")
    assert state.legal() == ["play 9"]


@pytest.mark.parametrize("card", "24TA")
def test_a_player_may_go_out_on_any_legal_card(card):
    assert position("shithead", card, "5", pile="3", then=f"play {card}").scores() == [1, -1]


def test_after_going_out_on_a_burn_the_next_player_leads():
    state = position("shithead", "T", "4", "5", pile="K", then="play T")
    assert (state.to_move, state.legal()) == (1, ["play 4"])


def test_the_turn_passes_over_players_who_are_out():
    assert position("shithead", "4", "5K", "6K", then="play 4, play 5, play 6").to_move == 1


@pytest.mark.parametrize(
    ("seat", "action", "words"),
    [
        ("4A", "play 4", "seat 0 cannot play 4 on 9: the play must be 9 or higher"),
        ("KA", "play A K", "must play cards of one rank, not A K"),
        ("KA", "play A A", "cannot play A A from the hand (K A)"),
        ("/K", "play Q", "cannot play Q from the face-up cards (K)"),
        ("K/A", "play A", "must empty the hand (K) before using face-up cards"),
        ("/K/A", "flip", "cannot flip a face-down card before playing the face-up cards (K)"),
        ("//A", "play A", "must flip one unseen"),
        ("//A", "pickup", "must flip one"),
        ("K", "pass", "cannot pass"),
        ("9", "jump 9", "jumping in is not allowed"),
        ("K", "face-up K K K", "already chosen"),
        ("K", "play X", "not an action"),
        ("K", "", "not an action"),
    ],
)
def test_an_illegal_action_is_explained_and_changes_nothing(seat, action, words):
    assert words in refusal(position("shithead", seat, "5", pile="9"), action)


def test_nothing_is_legal_when_the_game_is_over():
    state = position("shithead", "4", "5", then="play 4")
    assert (state.legal(), refusal(state, "play 5")) == ([], "the game is over")
