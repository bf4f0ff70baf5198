"""Makes whole games from a CardGame's view, by dealing the cards that its seat cannot see."""

from collections import Counter
from random import Random
from typing import TYPE_CHECKING

from arena.games.cards import HIDDEN, Card
from arena.games.deals import RandomDeal
from arena.games.errors import CannotSampleError
from arena.kit.card_game import CardGame
from arena.kit.card_state import ADDED, SHAPES, UNSEEN, CardState
from arena.kit.data import from_data
from arena.kit.views import PlainView

if TYPE_CHECKING:
    from arena.kit.card_variant import CardVariant


class Sampler:
    """It has only the view's data, so it cannot know a hidden card."""

    def __init__(self, variant: "CardVariant", view: PlainView) -> None:
        data = view.to_dict()
        if data.get(UNSEEN) and variant.rules.guess is CardGame.guess:
            raise CannotSampleError(f"{variant.spec} has secrets besides its cards, and no `guess` to fill them in")
        shapes = data.get(SHAPES, {})
        attributes = {name: from_data(value, shapes.get(name)) for name, value in data.items() if name not in ADDED}
        self._known = known = CardState(variant, RandomDeal(Random(0)), attributes)
        known.to_move, known.hand, known.totals = data["to_move"], data["hand_number"], tuple(data["totals"])
        seen = Counter(card for *_, cards in known.piles() for card in cards)
        self._unseen = list((Counter(variant.cards) - seen).elements())
        hidden = [(seat, len(cards)) for _, _, seat, cards in known.piles() if HIDDEN in cards]
        self._sizes = [size for _, size in hidden]
        try:
            self._allowed = {
                card: [pile for pile, (seat, _) in enumerate(hidden) if known.game.may_hold(seat, card)]
                for card in self._unseen
            }
        except Exception as error:
            raise variant.fault(error) from error
        self._is_free = all(len(piles) == len(hidden) for piles in self._allowed.values())

    def sample(self, rng: Random) -> CardState:
        state = self._known.copy()
        assert isinstance(state, CardState)
        state.deal = RandomDeal(rng)
        hidden = [cards for *_, cards in state.piles() if HIDDEN in cards]
        for cards, dealt in zip(hidden, self._deal(rng), strict=True):
            cards[:] = dealt
        try:
            state.game.guess(rng)
        except Exception as error:
            raise state.variant.fault(error) from error
        return state

    def _deal(self, rng: Random) -> list[list[Card]]:
        cards = sorted(self._unseen, key=lambda _: rng.random())
        if self._is_free:
            return [[cards.pop() for _ in range(size)] for size in self._sizes]
        piles: list[list[Card]] = [[] for _ in self._sizes]
        for card in sorted(cards, key=lambda card: len(self._allowed[card])):
            allowed = self._allowed[card]
            room = [self._sizes[pile] - len(piles[pile]) for pile in allowed]
            if any(room):
                piles[rng.choices(allowed, room)[0]].append(card)
            elif not self._make_room(card, piles, set()):
                raise self._known.variant.fault("has a `may_hold` that leaves no way to deal the hidden cards")
        return [sorted(pile, key=lambda _: rng.random()) for pile in piles]

    def _make_room(self, card: Card, piles: list[list[Card]], tried: set[int]) -> bool:
        """Place a card, moving others on to piles that may hold them: an augmenting path of a bipartite matching."""
        for pile in self._allowed[card]:
            if pile not in tried:
                tried.add(pile)
                if len(piles[pile]) < self._sizes[pile]:
                    piles[pile].append(card)
                    return True
                for index, other in enumerate(piles[pile]):
                    if self._make_room(other, piles, tried):
                        piles[pile][index] = card
                        return True
        return False
