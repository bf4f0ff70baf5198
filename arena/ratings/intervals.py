"""Mean scores, Student's 95% interval for a fixed number of deals, and a wider one for results that are watched."""

from functools import lru_cache
from math import fsum, log, sqrt
from statistics import NormalDist
from typing import Final, NamedTuple

from arena.ratings.evidence import Evidence

NORMAL_95: Final = NormalDist().inv_cdf(0.975)

LEAST_SCATTER: Final = 0.25
"""The floor of a sum of squared deviations: as if one deal had strayed by half a point.

Scores are discrete, so a few deals often agree exactly. That does not make their mean certain.
"""


NO_END: Final = 0.05
"""The error rate of a result that is watched for ever, as on a ladder."""
BEFORE_THE_END: Final = 0.005
"""That of a tournament's looks before it finishes. It is small, because the last look has a 5% of its own."""
_TUNING_DEALS: Final = 2
"""So few keep the boundary nearly flat, from ten deals to many thousands."""


def z_at_every_look(ratio: float, error_rate: float) -> float:
    """Return the standard errors that a growing mean ever strays by at this rate (Robbins's normal mixture boundary).

    `ratio` is the evidence so far, over an amount fixed beforehand. The boundary is tightest where it is about 8.
    """
    return sqrt((1 + 1 / ratio) * log((1 + ratio) / error_rate**2))


class Interval(NamedTuple):
    score: float
    low: float
    high: float

    @classmethod
    def around(cls, score: float, radius: float) -> "Interval":
        return cls(score, score - radius, score + radius)

    def at_every_look(self, freedom: float, error_rate: float) -> "Interval":
        """Widen a 95% interval so that, however often it is looked at as deals come in, it ever errs at that rate."""
        freedom = max(freedom, 1)
        z = z_at_every_look((freedom + 1) / _TUNING_DEALS, error_rate)
        radius = max(self.high - self.score, self.score - self.low)
        return Interval.around(self.score, radius * student_quantile(z, freedom) / student_95(freedom))

    def within(self, limit: float) -> "Interval":
        """Clip to what a game allows. The fit of adjusted scores is linear, and in a lopsided field it overshoots."""
        return Interval._make(max(-limit, min(value, limit)) for value in self)


@lru_cache(1024)  # The bots of a field have played much the same number of deals.
def student_95(freedom: float) -> float:
    """Return the 97.5% quantile of Student's t: exact below 3 degrees of freedom, then Fisher's series."""
    if freedom < 2:
        return 12.7062
    if freedom < 3:
        return 4.3027
    return student_quantile(NORMAL_95, freedom)


def student_quantile(z: float, freedom: float) -> float:
    """Return the quantile of Student's t that matches the normal's z, by Fisher's series."""
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def mean_interval(mean: float, scatter: float, deals: float) -> Interval:
    """Return the interval of a mean of `deals` values whose squared deviations sum to `scatter`."""
    freedom = max(deals - 1, 1)
    variance = max(scatter, LEAST_SCATTER) / freedom
    return Interval.around(mean, student_95(freedom) * sqrt(variance / max(deals, 1)))


class ScoreTally(NamedTuple):
    """Sums over one bot's deals. They are stored as a list, so the order of the fields is fixed."""

    deals: float = 0.0
    total: float = 0.0
    squares: float = 0.0
    matches: float = 0.0
    match_squares: float = 0.0
    """What `squares` would be if every deal had scored the mean of its match."""

    def __add__(self, other: "ScoreTally") -> "ScoreTally":  # type: ignore[override]
        return ScoreTally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def interval(self) -> Interval:
        """Return the mean game score and its 95% interval."""
        mean = self.total / self.deals if self.deals else 0.0
        return mean_interval(mean, self.squares - mean * self.total, self.deals)

    def interval_within_matches(self) -> Interval:
        """Return the same where the opponents were no matter of luck, from the scatter within matches alone."""
        if (freedom := self.deals - self.matches) < self.matches:
            return self.interval()
        variance = max(self.squares - self.match_squares, LEAST_SCATTER) / freedom
        return Interval.around(self.total / self.deals, student_95(freedom) * sqrt(variance / self.deals))


def score_tallies(evidence: Evidence) -> dict[int, ScoreTally]:
    """Tally each id. A deal counts once, however many positions the id holds."""
    tallies = {}
    for player, scores in evidence.by_player().items():
        deals, total, squares = float(len(scores)), fsum(scores), fsum(score * score for score in scores)
        tallies[player] = ScoreTally(deals, total, squares, 1.0, total**2 / max(deals, 1))
    return tallies
