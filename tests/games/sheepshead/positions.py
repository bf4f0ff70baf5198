"""Small Sheepshead positions, written as a deal and the actions so far."""

from random import Random

import pytest

from arena.games.deals import RandomDeal
from arena.games.errors import IllegalActionError
from arena.games.layouts import ListedDeal, stack_deck
from arena.games.variants import parse_spec

# The seats in order, then the blind. In USUAL seat 2 has no clubs, seat 3 no spades and seat 4 no hearts.
USUAL = "QC QH JC AD 9C 8S / AC KC QS 7D 9S 7H / AS TS JS TD 9H 8H / AH TC 8C QD JH KD / JD 9D 8D 7C KS 7S / TH KH"
MIGHTY = "QC QS QH QD JC 7C / 8C AC TC KC JS JD / 9C JH AD TD KD 9D / 7S AS TS KS 9S 8D / 8S AH TH KH 9H 7D / 7H 8H"
FOUR = "QC QS QH QD JC JS JH 7H / AC TC KC 9C 8C 7C JD AH / AS TS KS 9S 8S 7S TH KH / AD TD KD 9D 8D 7D 9H 8H /"

BURIED = "pick, bury TH, bury KH"
ALL_PASS = "pass, pass, pass, pass, pass"

MIXES = [
    "sheepshead:hands=2",
    "sheepshead:hands=2,trump=clubs,all_pass=leaster,blitz=true,rap=true,bump=true",
    "sheepshead:hands=2,partner=jack,all_pass=moster,blitz=true,rap=true",
    "sheepshead-bid:hands=2",
    "sheepshead-bid:hands=2,players=4",
]


def position(actions="", options="", deal=USUAL, swap="", preset="sheepshead"):
    """Play the actions. `swap` exchanges cards, as in "AC-9C". Later hands give eldest the same cards."""
    variant = parse_spec(f"{preset}:{options}" if options else preset)
    for pair in swap.split():
        one, other = pair.split("-")
        deal = deal.replace(one, "..").replace(other, one).replace("..", other)
    *hands, blind = [part.split() for part in deal.split("/")]
    deck = stack_deck(variant, 0, {"cards": hands, "blind": blind})
    return play(variant.start(ListedDeal([deck] * variant.hands)), actions)


def play(state, actions):
    """Apply actions parted by commas. A run of bare cards is played one by one."""
    for action in filter(None, map(str.strip, actions.split(","))):
        for text in [f"play {card}" for card in action.split()] if action.isupper() else [action]:
            state.apply(text)
    return state


def play_out(state):
    """Take the first legal action until the hand ends, and return its result."""
    finished = len(state.results)
    while len(state.results) == finished:
        state.apply(state.legal()[0])
    return state.results[-1]


def playable(state):
    return {action.args[0] for action in state.legal()}


def refusal(state, action):
    before = state.view(state.to_move), len(state.log)
    with pytest.raises(IllegalActionError) as refused:
        state.apply(action)
    assert (state.view(state.to_move), len(state.log)) == before
    return str(refused.value)


def random_turns(spec, games, seed=0):
    """Yield the state before each action of random games, in which all pass more often than by chance."""
    rng = Random(seed)
    for _ in range(games):
        state = parse_spec(spec).start(RandomDeal(rng))
        while not state.finished:
            yield state
            legal = state.legal()
            state.apply("pass" if "pick" in legal and rng.random() < 0.4 else rng.choice(legal))


# Seat 0 ends with AC AS AH and may call a ten, or with AS alone in fail and must go under.
THREE_ACES = "QH-AC JC-AS AD-AH"
NO_CALL = "9C-JD 8S-AS TH-9D KH-8D"
TEN_CALLED = "pick, bury TH, bury KH, call TC"
UNDER_LAID = "pick, bury 9D, bury 8D, call AC, under AD"
