"""Trying choices on sampled deals, to choose one or to put a value on each."""

from math import sqrt
from typing import Final

_DEALS_A_ROUND: Final = 32
_ERRORS_TO_DROP: Final = 2.0
_NEGLIGIBLE: Final = 0.05
"""A gain that is not worth more playouts, as a share of the doubt in a hunch."""


class Trial:
    """One decision, to be played out again and again."""

    def __init__(self) -> None:
        self.work = 0
        """What the playouts have cost so far. It is a count, since a time would not repeat under a seed."""

    def outcomes(self, choices: list[int], deals: int) -> list[list[float]]:
        """Return, for each choice, what it comes to on so many new deals. All choices meet the same ones."""
        raise NotImplementedError


def mean_outcomes(trial: Trial, choices: list[int], deals: int) -> list[float]:
    means = []
    for outcomes in trial.outcomes(choices, deals):
        total = 0.0
        for outcome in outcomes:  # `sum` rounds differently from one version of Python to the next.
            total += outcome
        means.append(total / deals)
    return means


class Candidate:
    def __init__(self, choice: int, hunch: float) -> None:
        self.choice = choice
        self.hunch = hunch
        """Its learned value, before any playout."""
        self.outcomes: list[float] = []

    def gain_over(self, other: "Candidate", doubt: float, errors: float) -> float:
        """Return the likely gain plus so many standard errors, weighing hunches and playouts by their precision."""
        deals, total, squares = len(self.outcomes), 0.0, 0.0
        for deal in range(deals):
            gain = self.outcomes[deal] - other.outcomes[deal]
            total += gain
            squares += gain * gain
        # One imagined surprise keeps a short run of equal outcomes from looking certain.
        variance = (squares - total * total / deals + 12 * doubt * doubt) / deals
        of_playouts, of_hunch = deals / variance, 1 / (doubt * doubt)
        precision = of_playouts + of_hunch
        mean = (of_playouts * total / deals + of_hunch * (self.hunch - other.hunch)) / precision
        return mean + errors / sqrt(precision)


def best_choice(trial: Trial, candidates: list[Candidate], doubt: float, budget: int) -> int:
    """Play out rounds of deals and drop those that fall behind, until one is left or the budget is spent.

    `doubt` is the usual error in the difference between two hunches.
    """
    best = candidates[0]
    while len(candidates) > 1 and trial.work < budget:
        outcomes = trial.outcomes([candidate.choice for candidate in candidates], _DEALS_A_ROUND)
        for index, candidate in enumerate(candidates):
            candidate.outcomes += outcomes[index]
        for candidate in candidates:
            if candidate.gain_over(best, doubt, 0.0) > 0:
                best = candidate
        candidates = [
            candidate
            for candidate in candidates
            if candidate is best or candidate.gain_over(best, doubt, _ERRORS_TO_DROP) > _NEGLIGIBLE * doubt
        ]
    return best.choice
