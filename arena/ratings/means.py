"""Plain mean scores, for one match or a tournament's standings."""

from collections.abc import Mapping
from math import fsum
from typing import NamedTuple

from arena.ratings.evidence import Evidence, rank
from arena.ratings.intervals import Interval, mean_interval

__all__ = ["Interval", "ScoreTally", "places", "score_tallies"]


class ScoreTally(NamedTuple):
    """Sums over one bot's deals. They are stored as a list, so the order of the fields is fixed."""

    deals: float = 0.0
    total: float = 0.0
    squares: float = 0.0

    def __add__(self, other: "ScoreTally") -> "ScoreTally":  # type: ignore[override]
        return ScoreTally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def interval(self) -> Interval:
        """Return the mean game score and its 95% interval."""
        mean = self.total / self.deals if self.deals else 0.0
        return mean_interval(mean, self.squares - mean * self.total, self.deals)


def score_tallies(evidence: Evidence) -> dict[int, ScoreTally]:
    """Tally each id. A deal counts once, however many positions the id holds."""
    return {
        player: ScoreTally(float(len(scores)), fsum(scores), fsum(score * score for score in scores))
        for player, scores in evidence.by_player().items()
    }


def places(scores: Mapping[int, float]) -> dict[int, int]:
    """Return each id's place, from 1. Ties share a place."""
    return dict(zip(scores, rank(list(scores.values()), [False] * len(scores)), strict=True))
