"""`house:expert` for the Sheepshead family: learned hunches, put to the test on deals that explain the play so far."""

from collections.abc import Sequence
from random import Random
from typing import Final

from arena.bots.learned.patterns import shipped_weights
from arena.bots.learned.trials import Candidate, Trial, best_choice, mean_outcomes
from arena.bots.models import OpponentModel
from arena.bots.sheepshead.inference import Inference
from arena.bots.sheepshead.instinct import WEIGHTS_A_POINT, Instinct
from arena.bots.sheepshead.modelled import ModelledChain
from arena.bots.sheepshead.search import are_alike, standing
from arena.games.actions import Action
from arena.games.deals import RandomDeal
from arena.games.game import NOBODY, State
from arena.games.sheepshead import SheepsheadView
from arena.games.sheepshead.choices import PLAY
from arena.games.sheepshead.deck import members
from arena.games.sheepshead.scoring import card_points, game_points, offence_points
from arena.games.sheepshead.table import Table

_PLAYOUTS: Final = 1600
"""The budget of a decision. No new round of deals begins once it is spent."""
_MOST_CANDIDATES: Final = 6
_DOUBT: Final = 0.28
_CARD_POINT: Final = 0.008
"""A little weight on card points steadies a choice, and breaks ties between equal results."""
_DEALS_TO_JUDGE: Final = 64
_BID_GAME_POINTS: Final = 6.0
"""What a bid game's place score is worth in game points, early in the game."""


def expert(view: SheepsheadView, legal: Sequence[Action], rng: Random) -> Action:
    if len(legal) == 1:
        return legal[0]
    known, instinct = view.raw_table(), Instinct(shipped_weights("arena.bots.sheepshead"))
    candidates = _candidates(known, instinct)
    if len(candidates) == 1:
        return known.action(candidates[0].choice)
    return known.action(best_choice(_Trial(view, known, instinct, rng, True), candidates, _DOUBT, _PLAYOUTS))


def action_values(view: SheepsheadView, legal: Sequence[Action], rng: Random, effort: float) -> list[float]:
    known, instinct = view.raw_table(), Instinct(shipped_weights("arena.bots.sheepshead"))
    choices = {known.action(choice): choice for choice in members(known.options())}
    deals = max(1, round(effort * _DEALS_TO_JUDGE))
    return mean_outcomes(_Trial(view, known, instinct, rng, False), [choices[action] for action in legal], deals)


def likely_states(view: SheepsheadView, count: int, rng: Random, model: OpponentModel | None) -> list[State]:
    known = view.raw_table_to_move()
    if model is None:
        inference = Inference(known, rng)
        guesses = inference.guesses(max(count, _DEALS_TO_JUDGE))
        drawn = rng.sample([guess for guess in guesses for _ in range(guess.copies)], count)
        tables = [inference.table(guess) for guess in drawn]
    else:
        chain = ModelledChain(view, known, model, rng)
        tables = [chain.guess() for _ in range(count)]
    return [view.variant.resume(each, RandomDeal(rng), view.hand_number, view.totals, view.doublers) for each in tables]


def card_point_bonus(table: Table, taken: list[int], seat: int) -> float:
    if table.contract.picker == NOBODY:
        return -_CARD_POINT * taken[seat]
    lead = offence_points(table, taken) - 60
    return _CARD_POINT * (lead if seat == table.contract.picker or seat == table.partner else -lead)


def _candidates(known: Table, instinct: Instinct) -> list[Candidate]:
    """Return the choices that look best, with only one of any cards that are alike."""
    instinct.survey(known)
    rated = [Candidate(choice, instinct.rate(known, choice) / WEIGHTS_A_POINT) for choice in members(known.options())]
    rated.sort(key=lambda candidate: -candidate.hunch)
    kept: list[Candidate] = []
    for candidate in rated:
        if known.phase != PLAY or not any(are_alike(known, candidate.choice, other.choice) for other in kept):
            kept.append(candidate)
    return kept[:_MOST_CANDIDATES]


class _Trial(Trial):
    """An outcome is in the game's score or, if `to_choose`, in the units of a hunch."""

    def __init__(self, view: SheepsheadView, known: Table, instinct: Instinct, rng: Random, to_choose: bool) -> None:
        super().__init__()
        self.view = view
        self.instinct = instinct
        self.inference = Inference(known, rng)
        self.to_choose = to_choose

    def outcomes(self, choices: list[int], deals: int) -> list[list[float]]:
        outcomes: list[list[float]] = [[] for _ in choices]
        for guess in self.inference.guesses(deals):
            table, experts = self.inference.table(guess), guess.experts | 1 << self.view.seat
            for index, choice in enumerate(choices):
                outcome = self._outcome(self.instinct.play_out(table, choice, experts))
                for _ in range(guess.copies):
                    outcomes[index].append(outcome)
        self.work += deals * len(choices)
        return outcomes

    def _outcome(self, table: Table) -> float:
        view, taken = self.view, card_points(table)
        points = game_points(table, taken, view.doublers > 0)
        score = standing(view, points) / (table.players - 1) if table.rules.target else float(points[view.seat])
        if not self.to_choose:
            return score
        scaled = score * _BID_GAME_POINTS if table.rules.target else score / view.stakes
        return scaled + card_point_bonus(table, taken, view.seat)
