"""What views, scenes, events and samples tell, and what they keep back."""

from collections import Counter
from random import Random

import pytest

from arena.games.shithead.ranks import INDEX, mask_of
from tests.games.shithead.positions import (
    HOUSE_MIXES,
    cards_in_scene,
    dealt,
    hand,
    keep_face_up,
    play,
    position,
    random_turns,
)

SPECS = ["shithead", "shithead-trumps", "dogfight", *HOUSE_MIXES]


def test_cards_that_the_table_saw_go_into_a_hand_are_public():
    assert position("shithead", "//4", "5", pile="9K", then="flip").view(1).seats[0].known == ("4", "9", "K")


def test_dealt_face_up_cards_that_are_taken_in_hand_stay_public():
    state = play(dealt("shithead", "5KA/345", "678/9TJ"), "face-up A K 5, face-up J T 9")
    assert state.view(1).seats[0].known == ("3", "4")


def test_among_cards_of_one_rank_publicly_known_ones_leave_a_hand_first():
    state = position("shithead", "45", "3A", pile="5K", then="pickup, play 3, play 5")
    assert (hand(state, 0), state.view(1).seats[0].known) == ("45K", ("K",))


def test_then_clubs_leave_before_spades_hearts_and_diamonds():
    state = play(dealt("shithead", "555/35K", "678/9TJ"), "face-up K 5 3, face-up J T 9, play 5 5")
    assert cards_in_scene(state, None, 0, "face-up") == "3C 5D KC"
    assert state.scene(1).middle[1].cards == ("5C", "5S")


def test_a_scene_shows_of_another_hand_only_what_is_public():
    state = play(dealt("shithead", "5KA/345", "678/9TJ"), "face-up A K 5, face-up J T 9")
    assert cards_in_scene(state, 1, 0, "hand") == "3C 4C ??"
    assert cards_in_scene(state, 0, 0, "face-down") == "?? ?? ??"


def test_nobody_learns_who_was_asked_to_jump_in_or_declined():
    def seen(state):
        return [(state.view(seat), state.events(seat), state.scene(seat)) for seat in (0, 1)]

    asked = position("dogfight:jump_in=true", "55K", "K", "55/A/44", then="play 5 5")
    not_asked = position("dogfight:jump_in=true", "55K", "K", "44/A/55", then="play 5 5")
    assert (asked.to_move, not_asked.to_move) == (2, 1)
    assert seen(asked) == seen(not_asked)
    assert seen(play(asked, "pass")) == seen(not_asked)


def test_a_forced_pick_up_shows_what_a_hand_lacks():
    state = position("shithead", "34", "5A/KKK/22", pile="6", stock="QQ", then="pickup")
    assert state.view(1).seats[0].clues == ("345", "345")
    assert {hand(state.view(1).sample_state(Random(seed)), 0) for seed in range(20)} == {"346"}


def test_a_free_pick_up_shows_nothing():
    assert position("shithead:free_pickup=true", "34", "5", pile="6", then="pickup").view(1).seats[0].clues == ()


def test_a_forced_first_lead_shows_that_nobody_holds_lower():
    state = play(keep_face_up(dealt("dogfight", "KKA/333", "QQA/444", "QAA/555")), "play Q Q")
    assert [seat.clues[0] for seat in state.view(0).seats] == ["2KA", "2QKA", "2QKA"]


def test_clues_that_cross_are_all_met():
    state = position("shithead", "A", "3", "4", "5/K/K")
    for seat, ranks in [(1, "34"), (2, "45"), (3, "45")]:
        state.clues[seat] = (mask_of([INDEX[rank] for rank in ranks]),)
    assert {hand(state.view(0).sample_state(Random(seed)), 1) for seed in range(30)} == {"3"}


def test_samples_are_spread_evenly():
    view, rng = position("shithead", "A", "3//45", stock="6").view(0), Random(0)
    hands = Counter(hand(view.sample_state(rng), 1) for _ in range(2000))
    assert sorted(hands) == list("3456")
    assert all(430 < count < 570 for count in hands.values())


def test_the_view_saves_a_bot_from_rules_code():
    view = position("shithead:power.q=reverse", "Q/2A/9", "5", "6", then="play Q").view(0)
    assert (view.in_use, view.next_seat, view.unseen) == (("2", "A"), 2, ("5", "6", "9"))
    assert (view.power("2"), view.me.cards_left) == ("reset", 3)
    assert view.worth("3") < view.worth("A") < view.worth("2")


@pytest.mark.parametrize("spec", SPECS)
def test_a_sampled_state_gives_back_the_same_view_and_actions(spec):
    rng = Random(0)
    for state in random_turns(spec, seed=1):
        view = state.view(state.to_move)
        sample = view.sample_state(rng)
        assert (sample.to_move, sample.view(view.seat), sample.legal()) == (view.seat, view, state.legal())


@pytest.mark.parametrize("spec", SPECS)
def test_scenes_views_and_clues_all_agree_with_the_true_cards(spec):
    for state in random_turns(spec, seed=2):
        scene = state.scene(None)
        piles = [*scene.middle, *(pile for seat in scene.seats for pile in seat.piles)]
        assert Counter(card for pile in piles for card in pile.cards) == Counter(state.variant.deck())
        for seat, seen in enumerate(state.view(state.to_move).seats):
            held = hand(state, seat)
            assert held == "".join(card[0] for card in scene.seats[seat].piles[0].cards)
            assert Counter(seen.known + seen.traded) <= Counter(held)
            unseen = list((Counter(held) - Counter(seen.known)).elements())
            for clue in seen.clues:
                unseen.remove(next(rank for rank in unseen if rank in clue))


@pytest.mark.parametrize("spec", SPECS)
def test_every_event_is_narrated(spec):
    *_, state = random_turns(spec + ("," if ":" in spec else ":") + "turn_limit=100", seed=3)
    assert all(state.variant.narrate(event, "ABCDEFGH").endswith(".") for _, event in state.log)
    assert any(event.kind == "hand-ended" for _, event in state.log)


def test_the_commentary_tells_how_a_hand_ended():
    state = position("shithead", "//T", "56", pile="K", then="flip")
    assert [state.variant.narrate(event, ["North", "South"]) for event in state.events(1)] == [
        "North flips a face-down card: T.",
        "North burns the pile of 2 cards.",
        "North is out 1st.",
        "South is left with 2 cards.",
        "The hand is over, and South is the Shithead. Place scores: +1 for North, -1 for South.",
    ]


def test_playing_on_a_copy_leaves_the_original_alone():
    *_, state = random_turns("dogfight", seed=4, most=20)
    before, copy = state.scene(None), state.copy()
    assert copy.scene(None) == before
    assert copy.playout(Random(0)) > 0
    assert (len(copy.results), state.results, state.scene(None)) == (1, [], before)
