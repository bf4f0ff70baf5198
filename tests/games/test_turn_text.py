"""What a turn's text tells. That it tells no secret is in test_secrecy.py."""

import re

import pytest

from arena.conformance.trials import random_game
from arena.games.game import View
from arena.games.turn_text import turn_text
from arena.games.variants import default_specs, parse_spec
from arena_sdk import new_game
from tests.games.mixes import SPECS

HANDS = ["QC QS QH QD JC 7C", "JH JD AD TD KD 9D", "8D 7D AC TC KC 9C", "8C JS AS TS KS 9S", "8S 7S AH TH KH 9H"]


def text_of(state):
    seat = state.to_move
    return turn_text(state.variant, state.view(seat), state.events(seat)[-2:], state.legal())


def test_a_sheepshead_turn_tells_the_whole_hand_so_far():
    state = new_game("sheepshead", cards={"cards": [hand.split() for hand in HANDS], "blind": ["8H", "7H"]})
    plays = [f"play {card}" for card in ("QC", "9D", "7D", "JS", "7S", "7C", "JD", "AC", "8C")]
    for action in ("pick", "bury 8H", "bury 7H", "call AC", *plays):
        state.apply(action)
    assert text_of(state).splitlines() == [
        "You are Seat 4 of 5 in a game of sheepshead. Seats count clockwise from 0.",
        "",
        "What has just happened:",
        "Seat 2 is the partner.",
        "Seat 3 plays 8C.",
        "",
        "The position:",
        "Hand 1 of 5. Seat 4 (you) dealt.",
        "A card is its rank (T is ten), then its suit: C clubs, S spades, H hearts, D diamonds.",
        "Trump, highest first: QC QS QH QD JC JS JH JD AD TD KD 9D 8D 7D.",
        "Seat 0 is the picker.",
        "The picker called AC.",
        "Seat 2 is the partner.",
        "You are a defender.",
        "Trick 1: Seat 0 QC, Seat 1 9D, Seat 2 7D, Seat 3 JS, Seat 4 (you) 7S. Seat 0 took it.",
        "Card points seen in each seat's tricks: 5 for Seat 0, 0 for Seat 1, 0 for Seat 2, 0 for Seat 3, "
        "0 for Seat 4 (you).",
        "Seat 1 is known to hold no clubs.",
        "Cards that you have not seen: trump QS QH QD JC JH AD TD KD 8D; clubs TC KC 9C; spades AS TS KS 9S; "
        "hearts 8H 7H.",
        "Your hand: spades 8S; hearts AH TH KH 9H.",
        "Trick 2, so far: Seat 0 7C, Seat 1 JD, Seat 2 AC, Seat 3 8C.",
        "The suit led is clubs. Seat 1 is winning the trick, which shows 13 points.",
        "Still to play to it: Seat 4 (you).",
        "Play a card.",
        "",
        "Your legal actions, one a line. Answer with one of them, exactly as it is written:",
        *(f"play {card}" for card in ("8S", "AH", "TH", "KH", "9H")),
    ]


@pytest.mark.parametrize("spec", SPECS)
def test_the_text_ends_with_the_legal_actions_and_tells_different_views_apart(spec):
    views = {}
    for step, state in enumerate(random_game(parse_spec(spec), "text")):
        if state.finished or step > 150:
            break
        text, view = text_of(state), state.view(state.to_move)
        assert text.splitlines()[-len(state.legal()) :] == state.legal()
        assert not re.search(r"None|\?\?|[{}\[\]]", text)
        assert set(view.hand) <= set(re.findall(r"\w+", re.search("Your hand: .*", text)[0]))
        assert views.setdefault(text, view) == view


def test_a_shithead_turn_tells_what_is_known_of_the_other_hands():
    states = random_game(parse_spec("shithead"), "clues")
    state = next(s for s in states if (other := s.view(0).seats[1]).known and other.clues and s.to_move == 0)
    view, other = state.view(0), state.view(0).seats[1]
    (line,) = re.findall("^Seat 1: .*", text_of(state), re.MULTILINE)
    assert f"{other.hand_size} cards in hand (it holds {' '.join(other.known)}; " in line
    assert f"can only be {'/'.join(other.clues[0])}" in line
    assert f"face up {' '.join(other.face_up)}, 3 face down" in line
    assert f"The stock has {view.stock} cards." in text_of(state)


def test_a_view_with_no_words_of_its_own_lists_its_data():
    assert View(1).describe(["North", "South"]) == "seat: 1"


def test_the_rules_are_those_of_the_variant():
    assert len({parse_spec(spec).rules_text for spec in default_specs()}) == len(default_specs())
    assert "may rap" in parse_spec("sheepshead:rap=true").rules_text
    assert "may rap" not in parse_spec("sheepshead").rules_text
