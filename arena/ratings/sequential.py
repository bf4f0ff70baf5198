"""A confidence sequence for a mean difference: an interval that may be read after every deal.

It is the empirical Bernstein bound of Howard, Ramdas, McAuliffe and Sekhon. Let S be the sum of the
differences less their true mean, and V the sum of their squared surprises (each difference less the
mean before it). If no surprise exceeds c, then for every stake 0 < s < 1

    exp(s·S/c + (s + log(1 − s))·V/c²)

is a supermartingale. So is a mixture over stakes, which by Ville's inequality ever reaches 2 / alpha
with a probability of at most alpha / 2. The same goes for −S.
"""

from math import exp, isfinite, log, log1p
from typing import Final, Literal

from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena.ratings.intervals import Interval
from arena.ratings.stakes import typical_score

Verdict = Literal["better", "worse", "same", "undecided"]

LEAST_SWING: Final = 4.0
"""A surprise of this size is allowed for before it is seen, so a run of zeros proves little.

It is the most that place scores permit, and as much as 20 points in one of five rotations.
"""

_STAKES: Final = tuple(0.9 / 2**step for step in range(10))
_SHARES: Final = (0.2, 0.15, 0.15, 0.15, 0.12, 0.09, 0.06, 0.04, 0.02, 0.02)

_MARGIN_SHARE: Final = 0.03
_DEFAULT_LIMIT_MATCHES: Final = 300


class Comparison:
    """A sequential test of two bots. It takes, for each deal, the new bot's mean game score less the old bot's."""

    def __init__(self, margin: float, alpha: float = 0.05) -> None:
        if not (isfinite(margin) and margin >= 0):
            raise ArenaError(f"the margin is {margin}; give a game score of 0 or more, such as 0.05")
        if not 0 < alpha < 1:
            raise ArenaError(f"the error rate is {alpha}; give a number between 0 and 1, such as 0.05")
        self.margin = margin
        self.alpha = alpha
        self.deals = 0
        self._mean = 0.0
        self._surprises = 0.0
        self._swing = LEAST_SWING

    def add(self, difference: float) -> None:
        """Count one deal. Add deals in the order dealt: the quick ones are no fair sample."""
        surprise = difference - self._mean
        self.deals += 1
        self._mean += surprise / self.deals
        self._surprises += surprise * surprise
        self._swing = max(self._swing, abs(surprise))

    def interval(self) -> Interval:
        boundary = _boundary(self._surprises / self._swing**2, log(2 / self.alpha))
        return Interval.around(self._mean, boundary * self._swing / max(self.deals, 1))

    def verdict(self) -> Verdict:
        return verdict_of(self.interval(), self.margin)


def verdict_of(difference: Interval, margin: float) -> Verdict:
    if -margin <= difference.low and difference.high <= margin:
        return "same"
    if difference.low > 0:
        return "better"
    return "worse" if difference.high < 0 else "undecided"


def _boundary(variance: float, threshold: float) -> float:
    """Return the S/c at which the log of the mixture reaches the threshold."""
    lines = [
        (stake, log(share) + (stake + log1p(-stake)) * variance - threshold)
        for stake, share in zip(_STAKES, _SHARES, strict=True)
    ]
    # The function is convex, so Newton's steps from above stay above the root: stopping early is safe.
    boundary: float = min(-offset / stake for stake, offset in lines)
    for _ in range(3):
        terms = [exp(stake * boundary + offset) for stake, offset in lines]
        slope = sum(stake * term for stake, term in zip(_STAKES, terms, strict=True))
        boundary -= log(sum(terms)) * sum(terms) / slope
    return boundary


def default_deal_limit(variant: Variant) -> int:
    """Return the deals after which a comparison gives up. They take about as long in every variant."""
    return _DEFAULT_LIMIT_MATCHES * variant.match_deals


def default_margin(variant: Variant) -> float:
    """Return 3% of the typical score, to one digit."""
    return float(f"{_MARGIN_SHARE * typical_score(variant):.1g}")
