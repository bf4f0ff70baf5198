"""The expert's guesses at the unseen cards, and at what kind of player each other seat is.

A seat is either a club player, whose every decision follows from its cards, or an expert, who plays only roughly by the
book. `Beliefs` deals as if all were the second kind. Its deals are then drawn again, by how much better the first kind
explains them.
"""

from random import Random
from typing import Final

from arena.bots.sheepshead.beliefs import Beliefs
from arena.bots.sheepshead.history import History, Model
from arena.games.game import NOBODY
from arena.games.sheepshead.deck import ALL_CARDS, members
from arena.games.sheepshead.sampling import ASIDE
from arena.games.sheepshead.table import Table

_EXPERTS: Final = 0.12
"""The chance that a seat is no club player, before it has done anything."""
_DEALT_FOR_EACH_KEPT: Final = 3
_LEAST_LIKELIHOOD: Final = 0.02
"""Keeps one deal that `Beliefs` underrates from taking all the weight."""
_WAYS_TO_BURY: Final = 6.0
"""Turns the weight that `Beliefs` gives a bury into its chance."""


class Guess:
    def __init__(self, places: list[int]) -> None:
        self.places = places
        self.weight = 1.0
        self.experts = 0
        """A bit for each other seat that is no club player."""
        self.copies = 0
        """How many of the deals that were asked for it stands for."""


class Inference:
    def __init__(self, known: Table, rng: Random) -> None:
        self.rng = rng
        self.beliefs = Beliefs(known, rng)
        self.sampler = self.beliefs.sampler
        self.club_player = Model()
        others = [seat for seat in range(known.players) if seat != known.to_move]
        self.histories = [History(known, seat, self.sampler.played[seat]) for seat in others]
        self.odds: list[dict[int, float]] = [{} for _ in range(known.players)]
        """By seat and cards: the odds that it is a club player."""

    def guesses(self, deals: int) -> list[Guess]:
        """Return different deals, whose `copies` come to the number asked for."""
        has_clues = self.sampler.known.contract.picker != NOBODY or len(self.sampler.known.plays) > 0
        dealt = [self._guess() for _ in range(deals * (_DEALT_FOR_EACH_KEPT if has_clues else 1))]
        total = 0.0
        for guess in dealt:
            total += guess.weight
        # Evenly spaced lots draw each deal as nearly as can be in proportion to its weight.
        start, reached, drawn = self.rng.random(), 0.0, 0
        for guess in dealt:
            reached += guess.weight
            guess.copies = min(int(start + deals * (reached / total)), deals) - drawn
            drawn += guess.copies
        return [guess for guess in dealt if guess.copies]

    def table(self, guess: Guess) -> Table:
        return self.sampler.table(guess.places, self.rng)

    def _guess(self) -> Guess:
        guess = Guess(self.beliefs.next_places().copy())
        for history in self.histories:
            odds = self._odds_of_club_player(history, guess.places)
            guess.weight *= 1 + odds
            if self.rng.random() * (1 + odds) < 1:
                guess.experts |= 1 << history.seat
        return guess

    def _odds_of_club_player(self, history: History, places: list[int]) -> float:
        seat = history.seat
        # The picker's odds hang on the bury too, and so seldom come up twice.
        odds = -1.0 if history.is_picker else self.odds[seat].get(places[seat], -1.0)
        if odds < 0:
            odds = history.likelihood(self.club_player, places, self.rng)
            if odds > 0:
                odds *= (1 - _EXPERTS) / (_EXPERTS * self._rough_likelihood(history))
            self.odds[seat][places[seat]] = odds
        return odds

    def _rough_likelihood(self, history: History) -> float:
        """Return the chance of a seat's decisions in the latest deal, as `Beliefs` has it."""
        if not history.decisions:
            return 1.0
        beliefs = self.beliefs
        likelihood = beliefs.weights[history.seat]
        for card in members(history.played & ALL_CARDS):
            likelihood *= beliefs.holders[history.seat].affinity[card]
        if history.is_picker and beliefs.places[ASIDE]:
            likelihood *= beliefs.weights[ASIDE] / _WAYS_TO_BURY
        if beliefs.holders[history.seat].slope == 0:
            likelihood *= 2  # With no bid to read, a weight is halved.
        return max(likelihood, _LEAST_LIKELIHOOD)
