"""Twin games: the same public play, after the cards that one seat never saw have changed places.

What a seat saw is worked out here from the open table and the layout. It owes nothing to the engine's
views, events or sampler, which are the things under test.
"""

from random import Random

from arena.conformance.trials import deal_of, random_game
from arena.games.actions import Action
from arena.games.cards import HIDDEN
from arena.games.layouts import ListedDeal
from tests.games.mixes import sent_to

OFFERS = {"blitz", "rap", "re-rap", "jump"}
PUBLIC_PILES = {"face-up", "played", "pile", "burnt"}
OWN_PILES = {"hand", "buried", "under"}


def offer(state):
    """Name what the seat to move may do out of turn, if that is why it is asked."""
    return next((action.kind for action in state.legal() if action.kind in OFFERS), None)


class Witness:
    """Follows one hand from one seat. Other seats' declined offers are no part of its `moves`."""

    def __init__(self, state, seat, layout):
        self.state, self.seat = state, seat
        self.moves, self.tables, self.sent, self.declined = [], [], [], []
        self.seen = {*layout["cards"][seat], *(card for cards in layout.get("up", ()) for card in cards)}
        self.under = None
        self.actions = []

    def look(self):
        scene = self.state.scene(None)
        played = [pile.cards[0] for seat in scene.seats for pile in seat.piles if pile.name == "played"]
        if self.under in played and len(played) == len(scene.seats) and self.state.to_move == self.seat:
            self.under = None
        places = [*enumerate(seat.piles for seat in scene.seats), (None, scene.middle)]
        table = [(owner, pile.name, self._faces(owner, pile)) for owner, piles in places for pile in piles]
        self.seen.update(card for *_, cards in table for card in cards)
        self.tables.append((self.state.to_move, table))
        self.sent.append(sent_to(self.state, self.seat))

    def _faces(self, owner, pile):
        visible = pile.name in PUBLIC_PILES or (owner == self.seat and pile.name in OWN_PILES)
        return [card if visible and card != self.under else HIDDEN for card in pile.cards]

    def play(self, action):
        mover = self.state.to_move
        if action == "flip":
            piles = dict(self.state.scene(None).seats[mover].piles)
            self.seen.add(piles["face-down"][0])
            self.tables.append(piles["face-down"][0])
        elif action == "blitz":
            self.seen.update(rank + suit for rank in "QJ" for suit in "CSHD")
        elif action.kind == "under" and mover != self.seat:
            self.under = action.args[0]
        self.moves.append((mover, action))
        self.actions.append(action)
        self.state.apply(action)

    def decline(self):
        self.declined.append((len(self.moves), self.state.to_move, offer(self.state)))
        self.actions.append("pass")
        self.state.apply("pass")


def twin_pairs(variant, seed):
    """Yield (original, twin) witnesses of a random game, up to a random point, from a random seat."""
    rng = Random(f"twins/{seed}")
    actions = []
    hands = [state.hand for state in random_game(variant, seed, actions)]
    hand, seat = rng.choice(hands), rng.randrange(variant.players)
    earlier = actions[: hands.index(hand)]
    # Late in a long hand few cards are left unseen, so most twins stop early.
    count = rng.randrange(min(hands[:-1].count(hand), rng.choice([40, 40, 120])))
    decks = [deal_of(seed).shuffle(number, variant.deck()) for number in range(hand + 1)]

    def witness(deck):
        state = variant.start(ListedDeal([*decks[:-1], deck]))
        for action in earlier:
            state.apply(action)
        return Witness(state, seat, variant.lay_out(hand, deck))

    original = witness(decks[-1])
    _follow(original, actions[len(earlier) :], count)
    unseen = [place for place, card in enumerate(decks[-1]) if card not in original.seen]
    for size in (len(unseen), 4, 2):
        places = rng.sample(unseen, min(size, len(unseen)))
        deck = decks[-1].copy()
        for place, source in zip(places, places[1:] + places[:1], strict=True):
            deck[place] = decks[-1][source]
        twin = witness(deck)
        renamed = {decks[-1][place]: deck[place] for place in places}
        if deck != decks[-1] and _imitate(twin, original, renamed) and twin.tables == original.tables:
            yield original, twin


def _follow(witness, actions, count):
    state = witness.state
    for number, action in enumerate(actions):
        if action == "pass" and offer(state) and state.to_move != witness.seat:
            witness.decline()
            continue
        witness.look()
        if number >= count:
            witness.moves.append((state.to_move, action))
            return
        witness.play(action)


def _imitate(twin, original, renamed):
    """Make the original's moves, but for the last; say whether the new cards allow them."""
    state = twin.state
    for number, (mover, action) in enumerate(original.moves, start=1):
        if action.kind != "call":
            action = Action(" ".join(renamed.get(word, word) for word in action.split()))
        while offer(state) and state.to_move != twin.seat and (state.to_move, offer(state)) != (mover, action.kind):
            twin.decline()
        twin.look()
        if state.to_move != mover or number == len(original.moves):
            return state.to_move == mover
        if action not in state.legal():
            if action.kind != "face-up":
                return False
            action = state.legal()[0]  # A different choice is fair until the choices are shown.
        twin.play(action)
    return False
