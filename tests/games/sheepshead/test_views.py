from collections import Counter
from random import Random

import pytest

from arena.games.errors import ArenaError
from arena.games.layouts import ListedDeal, stack_deck
from tests.games.sheepshead.positions import (
    BURIED,
    MIXES,
    NO_CALL,
    TEN_CALLED,
    THREE_ACES,
    UNDER_LAID,
    play_out,
    position,
    random_turns,
)


def samples(state, count=60):
    view, rng = state.view(state.to_move), Random(1)
    return [view.sample_state(rng) for _ in range(count)]


def holders(state, card):
    """Return the seats that hold the card in some sample."""
    return {seat for s in samples(state, 200) for seat in range(5) if card in s.view(seat).hand}


def replayed(sample):
    """Deal the cards that a sampled hand implies, and repeat the public history. The engine is the judge."""
    variant, players = sample.variant, sample.variant.players
    views = [sample.view(seat) for seat in range(players)]
    view = views[sample.to_move]
    picker = views[view.picker]
    hands, plays = [list(own.hand) for own in views], []
    for leader, cards in [*[trick[:2] for trick in view.tricks], (view.leader, view.trick)]:
        for step, card in enumerate(cards):
            plays.append(picker.under_card if card == "??" else card)
            hands[(leader + step) % players].append(plays[-1])
    deck = stack_deck(variant, 0, {"cards": hands, "blind": list(picker.buried)})
    state = variant.start(ListedDeal([deck] * variant.hands))
    script = {
        "trump": [f"trump {view.trump}"],
        "bury": [f"bury {card}" for card in picker.buried],
        "call": [f"call {view.called_card}" if view.called_card else "alone"],
        "under": [f"under {picker.under_card}"],
        "play": [f"play {card}" for card in plays],
    }
    speakers = {"pick": view.picker, "blitz": view.blitzer, "rap": view.rapper, "re-rap": view.re_rapper}
    while (phase := state.view(state.to_move).phase) != "play" or script["play"]:
        is_speaker = speakers.get(phase) == state.to_move
        state.apply(script[phase].pop(0) if phase in script else phase if is_speaker else "pass")
    return state


def assert_samples_could_have_happened(state, count):
    view = state.view(state.to_move)
    for sample in samples(state, count):
        assert replayed(sample).view(view.seat) == view


@pytest.mark.parametrize("spec", MIXES)
def test_a_sampled_state_gives_back_the_view_and_the_legal_actions_and_plays_on(spec):
    rng = Random(2)
    for state in random_turns(spec, games=8):
        view = state.view(state.to_move)
        sample = view.sample_state(rng)
        assert (sample.view(sample.to_move), sample.legal()) == (view, state.legal())
        sample.playout(rng)
        assert sum(sample.results[-1].details["card_points"]) in (0, 120)


@pytest.mark.parametrize("spec", MIXES)
def test_a_sampled_deal_allows_all_that_has_happened(spec):
    for state in random_turns(spec.replace("hands=2", "hands=1"), games=20):
        view = state.view(state.to_move)
        if view.phase == "play" and view.picker is not None:
            assert_samples_could_have_happened(state, 1)


@pytest.mark.parametrize(("actions", "swap"), [(TEN_CALLED, THREE_ACES), (UNDER_LAID, NO_CALL)])
def test_a_sampled_deal_allows_a_called_ten_or_an_under_card(actions, swap):
    rng = Random(3)
    for _ in range(10):
        state = position(actions, "hands=1", swap=swap)
        while not state.finished:
            assert_samples_could_have_happened(state, 2)
            state.apply(rng.choice(state.legal()))


def test_a_sample_respects_the_voids_shown():
    state = position(f"{BURIED}, alone, 9C KC 8H 8C")
    assert state.view(4).voids(2) == ("C",)
    assert holders(state, "AC") == {0, 1, 3}


def test_a_sample_gives_the_called_ace_to_nobody_who_has_shown_not_to_have_it():
    assert holders(position(f"{BURIED}, call AS, 8S 9S", swap="AS-KS"), "AS") == {3, 4}
    assert holders(position(f"{BURIED}, call AS, rap, pass, pass", "rap=true"), "AS") == {2, 3, 4}


def test_a_sample_gives_the_called_ace_to_a_partner_who_re_rapped():
    assert holders(position(f"{BURIED}, call AS, rap, pass, re-rap", "rap=true"), "AS") == {2}


def test_a_sample_leaves_blitzed_cards_with_the_blitzer():
    assert holders(position(f"{BURIED}, alone, blitz", "blitz=true", swap="QH-KD"), "QH") == {3}


def test_a_sample_may_leave_the_picker_secretly_alone():
    state = position(f"{BURIED}, QC", "partner=jack")
    assert {sample.view(0).alone for sample in samples(state)} == {True, False}


def test_samples_are_uniform_over_the_possible_deals():
    # Late in a hand there are few deals, which overlapping voids make unequal under a naive dealer.
    tricks = "9C KC 8H 8C 7C, 7H 9H AH 7S 8S, QD 8D QC 7D TD, QH QS JS KD 9D, 9S AS JH KS"
    state = position(f"{BURIED}, alone, {tricks}")
    seen = Counter(tuple(s.view(seat).hand for seat in range(5)) for s in samples(state, 2400))
    expected = 2400 / len(seen)
    assert len(seen) > 3
    assert all(abs(count - expected) < 4 * expected**0.5 for count in seen.values())


def test_only_the_seat_to_move_can_sample():
    with pytest.raises(ArenaError, match="seat 3 is not to move"):
        position(BURIED).view(3).sample_state(Random(0))


def test_the_view_tells_the_hand_so_far():
    view = position(f"{BURIED}, call AS, 8S 9S AS 8C KS, 9H AH").view(4)
    assert (view.picker, view.partner, view.called_card, view.on_offence) == (0, 2, "AS", False)
    assert view.tricks == ((0, ("8S", "9S", "AS", "8C", "KS"), 2),)
    assert (view.leader, view.trick, view.trick_winner) == (2, ("9H", "AH"), 3)
    assert (view.card_points, view.buried, len(view.unseen)) == ((0, 0, 15, 0, 0), (), 20)
    assert [card for card in view.hand if view.beats_trick(card)] == ["JD", "9D", "8D"]
    assert "trick=('9H', 'AH')" in repr(view)


def test_the_view_counts_the_under_card_to_the_called_suit():
    view = position(UNDER_LAID, swap=NO_CALL).view(0)
    assert (view.suit_of("AD"), view.suit_of("??"), view.strength("AD")) == ("C", "C", 0)


def test_a_copy_is_played_without_changing_the_original():
    state = position(f"{BURIED}, call AS, 8S 9S")
    before = [state.view(seat) for seat in range(5)]
    twin = state.copy()
    assert twin.playout(Random(0)) == 28
    assert (twin.hand, twin.to_move, twin.legal()) == (1, 1, ["pass", "pick"])
    assert [state.view(seat) for seat in range(5)] == before


def test_a_playout_takes_each_legal_action_equally_often():
    rng, start = Random(0), position(f"{BURIED}, alone", "hands=1")
    leads = Counter()
    for _ in range(1200):
        state = start.copy()
        state.playout(rng)
        leads[state.view(0).tricks[0].cards[0]] += 1
    assert len(leads) == 6
    assert all(150 < count < 250 for count in leads.values())


@pytest.mark.parametrize("spec", MIXES)
def test_a_scene_shows_a_seat_only_what_it_knows(spec):
    for state in random_turns(spec, games=3):
        assert samples(state, 1)[0].scene(state.to_move) == state.scene(state.to_move)


@pytest.mark.parametrize("spec", MIXES)
def test_every_event_is_narrated(spec):
    games = {id(state): state for state in random_turns(spec, games=15)}
    for state in games.values():
        assert all(state.variant.narrate(event, "ABCDE") for _, event in state.log)


def test_the_commentary_tells_how_a_hand_came_out():
    state = position(f"{BURIED}, call AS", "hands=1")
    play_out(state)
    assert [state.variant.narrate(event, "ABCDE") for event in state.events(1)[-3:]] == [
        "Card points: 84 for A, 0 for B, 22 for C, 14 for D, 0 for E.",
        "A and C win with 106 points and 5 tricks. A share is 2: ×2 for 91 or more. "
        "The picker gets 2 shares and the partner 1; each defender pays 1.",
        "Game points: +4 for A, -2 for B, +2 for C, -2 for D, -2 for E.",
    ]
