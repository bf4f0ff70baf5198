"""Small positions, written as text. A seat is `hand/face-up/face-down`, such as `44K/A/29`."""

from random import Random

import pytest

from arena.games.cards import RANKS
from arena.games.deals import Deal, RandomDeal
from arena.games.errors import IllegalActionError
from arena.games.shithead.ranks import INDEX, bag_of
from arena.games.shithead.scoring import fresh_standings
from arena.games.shithead.state import ShitheadState
from arena.games.shithead.table import Player, Table
from arena.games.variants import parse_spec

HOUSE_MIXES = [
    "shithead:free_pickup=true,jump_in=true,players=3,power.j=skip,power.q=reverse,hands=2,exchange=true",
    "shithead:power.2=plain,power.t=plain,face_down=0,hand_size=5,deal_face_up=false",
    "shithead-trumps:players=5,jump_in=true,power.5=transparent,power.k=attack,target=60",
    "dogfight:players=6,jump_in=true,runs_through_glass=true,hands=2",
    "dogfight:players=3,face_up=1,hand_size=1,power.4=ceiling,power.a=low,power.3=burn",
]


def _zones(seat):
    return [*seat.split("/"), "", ""][:3]


def position(spec, *seats, pile="", stock="", then=None):
    """Return a game in play with seat 0 to move. Cards that are not named have been burnt."""
    variant = parse_spec(f"{spec}{',' if ':' in spec else ':'}players={len(seats)}")
    players = [Player(seat) for seat in range(len(seats))]
    for player, (hand, up, down) in zip(players, map(_zones, seats), strict=True):
        player.hand, player.hand_size, player.up = bag_of(hand), len(hand), bag_of(up)
        player.down = sum(INDEX[rank] << 4 * at for at, rank in enumerate(down))
        player.down_size = len(down)
    table = Table(variant.rules, players, [INDEX[rank] for rank in reversed(stock)])
    for rank in pile:
        table.stack(INDEX[rank], 1)
    named = "".join(seats).replace("/", "") + pile + stock
    table.burnt = bag_of("".join(rank * (4 * variant.rules.decks - named.count(rank)) for rank in RANKS))
    state = ShitheadState(variant, RandomDeal(Random(0)), fresh_standings(variant.rules), table)
    state.to_move = table.turn = table.actor = 0
    state.log = []
    return play(state, then) if then else state


class ArrangedDeal(Deal):
    """Deals every hand so that the seats get these ranks, each in the order of suits ♣ ♠ ♥ ♦."""

    def __init__(self, variant, seats):
        self.variant = variant
        self.seats = seats

    def shuffle(self, hand, deck):
        spare, shuffled = list(deck), [None] * len(deck)
        places = self.variant.lay_out(hand, range(len(deck)))
        for seat, text in enumerate(self.seats):
            for zone, ranks in zip(["cards", "up", "down"], _zones(text), strict=True):
                for place, rank in zip(places[zone][seat], ranks, strict=False):
                    shuffled[place] = next(card for card in spare if card[0] == rank)
                    spare.remove(shuffled[place])
        return [card or spare.pop() for card in shuffled]


def dealt(spec, *seats, roles=None):
    """Return a game at its swap: that of the first hand or, given the seats' roles, of the second."""
    variant = parse_spec(f"{spec}{',' if ':' in spec else ':'}players={len(seats)}")
    state = variant.start(ArrangedDeal(variant, seats))
    if roles:
        state.hand, state.standings, state.log = 1, state.standings._replace(roles=tuple(roles)), []
        state.deal_hand()
    return state


def keep_face_up(state):
    for seat in range(state.variant.players):
        state.apply(state.variant.parse_action("face-up " + " ".join(state.view(seat).me.face_up)))
    return state


def play(state, actions):
    for action in actions.split(", "):
        assert action in state.legal()
        state.apply(action)
    return state


def refusal(state, action):
    before = [state.view(seat) for seat in range(state.variant.players)]
    with pytest.raises(IllegalActionError) as caught:
        state.apply(action)
    assert [state.view(seat) for seat in range(state.variant.players)] == before
    return str(caught.value)


def hand(state, seat):
    return "".join(state.view(seat).hand)


def pile(state):
    return "".join(state.view(0).pile)


def cards_in_scene(state, viewer, seat, name):
    return next(" ".join(each.cards) for each in state.scene(viewer).seats[seat].piles if each.name == name)


def random_turns(spec, seed, most=250):
    """Yield one state again and again, before each action of a random game."""
    rng = Random(seed)
    state = parse_spec(spec).start(RandomDeal(rng))
    for _ in range(most):
        if state.finished:
            return
        yield state
        legal = state.legal()
        state.apply(legal[0] if rng.random() < 0.7 else rng.choice(legal))
