"""Guessing the unseen cards under a bot author's own model of the other players."""

from random import Random
from typing import Final

from arena.bots.models import OpponentModel, chance_under
from arena.bots.sheepshead.history import History, Model
from arena.games.deals import Deal
from arena.games.sheepshead import SheepsheadView
from arena.games.sheepshead.deck import members
from arena.games.sheepshead.sampling import ASIDE, BENEATH, PLACES, Sampler
from arena.games.sheepshead.table import Table

_FIRST_SWAPS_A_CARD: Final = 12


class _AuthorsModel(Model):
    def __init__(self, view: SheepsheadView, model: OpponentModel, rng: Random) -> None:
        self.view = view
        self.model = model
        self.rng = rng

    def chance(self, table: Table, choice: int) -> float:
        view = self.view
        state = view.variant.resume(table, Deal(), view.hand_number, view.totals, view.doublers)
        return chance_under(self.model, state.view(table.to_move), state.legal(), table.action(choice), self.rng)

    def buried_first(self, pair: int) -> int:
        return pair


class ModelledChain:
    """A Metropolis chain that swaps unseen cards, and asks the model about each seat whose cards a swap changes."""

    def __init__(self, view: SheepsheadView, known: Table, model: OpponentModel, rng: Random) -> None:
        self.rng = rng
        self.model = _AuthorsModel(view, model, rng)
        self.sampler = Sampler(known)
        self.cards = members(self.sampler.unseen)
        others = [seat for seat in range(known.players) if seat != known.to_move]
        self.histories = [History(known, seat, self.sampler.played[seat]) for seat in others]
        self.asked: dict[tuple[int, int, int, int], float] = {}
        self.places = self.sampler.deal(rng)
        for _ in range(_FIRST_SWAPS_A_CARD * len(self.cards)):
            self._try_swap()

    def guess(self) -> Table:
        for _ in self.cards:
            self._try_swap()
        return self.sampler.table(self.places, self.rng)

    def _likelihood(self, places: list[int]) -> float:
        likelihood = 1.0
        for history in self.histories:
            aside, beneath = (places[ASIDE], places[BENEATH]) if history.is_picker else (0, 0)
            key = history.seat, places[history.seat], aside, beneath
            if key not in self.asked:
                self.asked[key] = history.likelihood(self.model, places, self.rng)
            likelihood *= self.asked[key]
        return likelihood

    def _try_swap(self) -> None:
        both = 1 << self.rng.choice(self.cards) ^ 1 << self.rng.choice(self.cards)
        places = [cards ^ both if 0 != cards & both != both else cards for cards in self.places]
        if any(places[place] & self.sampler.barred[place] for place in range(PLACES)):
            return
        to_reach = self.rng.random() * self._likelihood(self.places)
        if self.sampler.allows(places) and self._likelihood(places) >= to_reach:
            self.places = places
