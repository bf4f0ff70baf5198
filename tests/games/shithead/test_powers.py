"""The special cards, and jumping in."""

import pytest

from tests.games.shithead.positions import hand, pile, play, position, refusal

TRUMPS = "shithead-trumps"
JUMPING = "dogfight:jump_in=true"


def playable(spec, cards):
    state = position(spec, "23456789TJQKA", "K", "K", pile=cards)
    assert "".join(state.view(0).playable) == "".join(action.args[0] for action in state.legal())
    return "".join(state.view(0).playable)


@pytest.mark.parametrize("spec", ["shithead", TRUMPS, "dogfight"])
def test_a_two_goes_on_anything_and_anything_follows(spec):
    assert "2" in playable(spec, "A")
    assert playable(spec, "A2") == "23456789TJQKA"


@pytest.mark.parametrize("spec", ["shithead", TRUMPS, "dogfight"])
def test_a_ten_goes_on_an_ace_and_burns(spec):
    state = position(spec, "4T", "K", "K", pile="A", then="play T")
    assert (pile(state), state.to_move) == ("", 0)


def test_in_shithead_threes_sevens_eights_and_nines_are_plain():
    assert [playable("shithead", top) for top in "789A"] == ["2789TJQKA", "289TJQKA", "29TJQKA", "2TA"]


def test_a_dogfight_seven_goes_only_on_seven_or_lower():
    assert ["7" in playable("dogfight", top) for top in "2679"] == [True, True, True, False]


def test_after_a_dogfight_seven_the_play_must_be_seven_or_lower_or_a_two_eight_or_ten():
    assert playable("dogfight", "7") == "2345678T"


def test_the_limit_of_a_seven_lasts_one_play():
    assert playable("dogfight", "76") == "26789TJQKA"


def test_a_dogfight_eight_goes_on_anything_and_the_card_beneath_still_rules():
    assert playable("dogfight", "K88") == playable("dogfight", "K") == "28TKA"
    assert playable("dogfight", "48") == "2456789TJQKA"


def test_the_limit_of_a_seven_shows_through_an_eight():
    state = position("dogfight", "9", "K", "K", pile="78")
    assert "on 7, which rules through the transparent 8: the play must be 7 or lower" in refusal(state, "play 9")


def test_a_pile_of_eights_alone_counts_as_eight():
    assert playable("dogfight", "88") == "289TJQKA"


def test_four_eights_burn():
    assert pile(position("dogfight", "88K", "K", "K", pile="588", then="play 8 8")) == ""


def test_an_eight_in_between_breaks_a_run_of_four():
    assert pile(position("dogfight", "55K", "K", "K", pile="558", then="play 5 5")) == "55855"


def test_runs_through_glass_lets_a_run_go_through_eights():
    assert pile(position("dogfight:runs_through_glass=true", "5K", "K", "K", pile="58558", then="play 5")) == ""


def test_a_run_of_eights_does_not_go_through_other_cards():
    state = position("dogfight:runs_through_glass=true", "88K", "K", "K", pile="889", then="play 8 8")
    assert pile(state) == "88988"


def test_a_trumps_nine_goes_on_anything():
    assert playable(TRUMPS, "A") == "239TA"


def test_after_a_trumps_nine_the_play_must_be_nine_or_lower_and_so_no_ten():
    assert playable(TRUMPS, "9") == "23456789"


def test_a_ten_flipped_on_a_trumps_nine_is_picked_up():
    assert hand(position(TRUMPS, "//T", "K", pile="9", then="flip"), 0) == "9T"


def test_an_attack_three_is_played_singly():
    state = position(TRUMPS, "33", "K", pile="A")
    assert state.legal() == ["play 3"]
    assert "singly" in refusal(state, "play 3 3")


def test_an_attack_three_leaves_the_game_without_touching_the_pile_and_its_player_draws():
    state = position(TRUMPS, "345", "K", pile="A", stock="J", then="play 3")
    assert (pile(state), hand(state, 0), state.view(1).burnt.count("3")) == ("A", "45J", 4)


def test_no_two_nine_or_ten_answers_an_attack():
    state = position(TRUMPS, "34", "29T", then="play 3")
    assert state.legal() == ["pickup"]
    assert "is attacked, and must answer with 3" in refusal(state, "play 2")


def test_a_player_who_can_answer_an_attack_must():
    state = position(TRUMPS, "34", "35", pile="K", then="play 3")
    assert "must answer the attack, and holds 3" in refusal(state, "pickup")


def test_an_attack_is_answered_only_from_the_zone_in_use():
    assert position(TRUMPS, "34", "5/3", then="play 3").legal() == ["pickup"]
    assert position(TRUMPS, "34", "/35", then="play 3").legal() == ["play 3"]


def test_an_answer_passes_the_attack_on_round_to_its_starter():
    state = position(TRUMPS, "34", "35", "36", pile="K", then="play 3, play 3, play 3, pickup")
    assert (hand(state, 0), state.to_move) == ("4K", 1)


def test_an_attacked_player_picks_up_even_an_empty_pile_and_loses_the_turn():
    state = position(TRUMPS, "34", "5", "6", then="play 3, pickup")
    assert (hand(state, 1), state.to_move, state.legal()) == ("5", 2, ["play 6"])


def test_a_flipped_three_answers_an_attack():
    state = position(TRUMPS, "34", "//35", "6", pile="K", then="play 3, flip")
    assert (state.to_move, state.view(2).attacked) == (2, True)


def test_any_other_card_flipped_under_attack_is_taken_with_the_pile():
    assert hand(position(TRUMPS, "34", "//T", pile="K", then="play 3, flip"), 1) == "TK"


def test_going_out_on_a_three_ends_the_hand_at_once():
    assert position(TRUMPS, "3", "5", pile="A", then="play 3").results[0].points == (0, 5)


def test_where_the_hand_goes_on_the_attack_of_a_player_who_went_out_stands():
    assert position("shithead:power.3=attack", "3", "5", "6", then="play 3").legal() == ["pickup"]


@pytest.mark.parametrize(("cards", "seat"), [("J", 2), ("J J", 3), ("J J J", 0)])
def test_skip_passes_over_one_player_a_card(cards, seat):
    assert position("shithead:power.j=skip", "JJJ4", "5", "6", "7", then=f"play {cards}").to_move == seat


def test_skip_counts_only_players_who_are_still_in():
    state = position("shithead:power.j=skip", "4", "5K", "6K", "JK", then="play 4, play 5, play 6, play J")
    assert state.to_move == 2


@pytest.mark.parametrize(("cards", "seat"), [("Q", 2), ("Q Q", 1)])
def test_reverse_turns_play_round_once_a_card(cards, seat):
    assert position("shithead:power.q=reverse", "QQ4", "5", "6", then=f"play {cards}").to_move == seat


def test_skip_and_reverse_are_played_like_plain_cards():
    spec = "shithead:power.j=skip,power.q=reverse"
    assert [playable(spec, top) for top in "JQK"] == ["2TJQKA", "2TQKA", "2TKA"]


@pytest.mark.parametrize("power", ["skip", "reverse"])
def test_a_burn_cancels_skip_and_reverse(power):
    state = position(f"shithead:power.j={power}", "J45", "5", "6", pile="JJJ", then="play J")
    assert (state.to_move, play(state, "play 4").to_move) == (0, 1)


def test_nobody_jumps_in_without_the_option():
    assert position("dogfight", "55K", "K", "55K", then="play 5 5").to_move == 1


def test_a_player_who_completes_four_out_of_turn_burns_the_pile_and_leads():
    state = position(JUMPING, "55K", "K", "455", "K", then="play 5 5")
    assert (state.to_move, state.legal()) == (2, ["jump 5 5", "pass"])
    assert (pile(play(state, "jump 5 5")), state.legal()) == ("", ["play 4"])


def test_play_goes_on_from_the_player_who_jumped_in():
    assert position(JUMPING, "55K", "K", "455K", "K", then="play 5 5, jump 5 5, play 4").to_move == 3


def test_a_player_who_cannot_complete_four_is_not_asked():
    assert position(JUMPING, "55K", "K", "5K", then="play 5 5").to_move == 1


def test_face_up_cards_can_jump_in_only_when_they_are_in_use():
    assert position(JUMPING, "55K", "K", "/55", then="play 5 5").to_move == 2
    assert position(JUMPING, "55K", "K", "4/55", then="play 5 5").to_move == 1


def test_those_able_are_asked_clockwise_from_the_next_player_to_the_one_who_just_played():
    state = position(JUMPING + ",decks=2", "5555K", "5K", "K", "5K", then="play 5 5 5")
    asked = []
    while "pass" in state.legal():
        asked.append(state.to_move)
        state.apply("pass")
    assert (asked, state.to_move) == ([1, 3, 0], 1)


def test_a_card_just_drawn_can_jump_in():
    assert position(JUMPING, "555", "K", "K", stock="5", then="play 5 5 5").legal() == ["jump 5", "pass"]


def test_a_good_flip_can_be_jumped_on():
    assert position(JUMPING, "//54", "K", "555", then="flip").legal() == ["jump 5 5 5", "pass"]


def test_after_going_out_on_a_jump_the_next_player_leads():
    assert position(JUMPING, "55K", "K", "55", "4", then="play 5 5, jump 5 5").to_move == 3


def test_a_jump_goes_through_eights_only_with_runs_through_glass():
    seats = ["5K", "K", "5K"]
    assert position(JUMPING, *seats, pile="558", then="play 5").to_move == 1
    assert position(JUMPING + ",runs_through_glass=true", *seats, pile="558", then="play 5").to_move == 2


def test_a_player_who_is_offered_a_jump_must_answer_it():
    state = position(JUMPING, "55K", "55K", "K", then="play 5 5")
    assert "must answer `jump 5 5` or `pass`" in refusal(state, "play 5 5")
    assert "nobody is being offered" in refusal(play(state, "pass"), "jump 5 5")
