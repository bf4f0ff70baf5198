"""A tournament's standings, from its running sums. The server and the audit both go by this."""

from collections.abc import Collection, Mapping
from math import inf
from typing import Final, NamedTuple

from arena.ratings.adjusted import Leads, estimate
from arena.ratings.designs import has_sat_at_every_table
from arena.ratings.evidence import rank
from arena.ratings.intervals import Interval, ScoreTally
from arena.ratings.pairs import PairTally, Tallies, head_to_head

_DECIMALS_RANKED: Final = 7
"""The fit's rounding errors must not separate equals."""


class Placed(NamedTuple):
    rank: int
    interval: Interval


def needs_adjusting(forfeit_rule: int, forfeits: int, entrants: int, seats: int, missing: bool = False) -> bool:
    """Say whether forfeits or missing matches gave the entrants different opponents. At one table they never do."""
    return entrants > seats and (missing or (forfeit_rule > 1 and forfeits > 0))


def stated_limit(score_limit: float, luck_share: float | None) -> float:
    """Return what a tournament clips its plain means to. Steadied ones could pass what a game can score."""
    return inf if luck_share is None else score_limit


def places(scores: Mapping[int, float]) -> dict[int, int]:
    """Return each id's place, from 1. Ties share a place."""
    return dict(zip(scores, rank(list(scores.values()), [False] * len(scores)), strict=True))


def plain_standings(
    tallies: Mapping[int, ScoreTally], limit: float = inf, seats: int | None = None
) -> dict[int, Placed]:
    """Rank those who have played by their mean scores, and state none further from zero than `limit`.

    Given the `seats`, it is no luck that some opponents are stronger than others, once everyone has met them all.
    """
    is_whole = seats and has_sat_at_every_table([tally.matches for tally in tallies.values()], seats)
    intervals = {
        id_: tally.interval_within_matches() if is_whole else tally.interval() for id_, tally in tallies.items()
    }
    ranks = places({id_: interval.score for id_, interval in intervals.items()})
    return {id_: Placed(ranks[id_], interval.within(limit)) for id_, interval in intervals.items()}


def adjusted_standings(pairs: Tallies, ranked: Collection[int], score_limit: float) -> dict[int, Placed]:
    """Rank those who have played by their scores against the whole field."""
    estimates = {id_: found for id_, found in estimate(pairs, list(ranked)).items() if id_ in ranked}
    ranks = places({id_: round(found.score, _DECIMALS_RANKED) for id_, found in estimates.items()})
    return {id_: Placed(ranks[id_], found.within(score_limit)) for id_, found in estimates.items()}


class Gaps:
    """How far apart two entrants are, with the luck that they shared taken out.

    `one_table` says that all the entrants sat in every match. No gap is stated as more than twice `limit`.
    """

    def __init__(self, pairs: Tallies, placed: Mapping[int, Placed], one_table: bool, limit: float = inf) -> None:
        self._pairs, self._placed, self._limit = pairs, placed, limit
        self._leads = None if one_table or not pairs else Leads(pairs, list(placed))
        self.order = sorted(placed, key=lambda id_: placed[id_].rank)

    def freedom(self, id_: int) -> float:
        """Return the degrees of freedom behind an entrant's intervals."""
        return self._pairs.get((id_, id_), PairTally()).freedom

    def measured(self, a: int, b: int) -> Interval | None:
        """Return a's lead over b with its 95% interval, allowing for whom each met. None if nothing links them."""
        if self._leads:
            return self._leads.between(a, b)
        record = head_to_head(self._pairs, a, b)
        return Interval(record.difference, record.low, record.high) if record.matches else None

    def difference(self, a: int, b: int) -> float:
        """Return a's score in the standings less b's."""
        return self._placed[a].interval.score - self._placed[b].interval.score

    def stated(self, a: int, b: int) -> Interval | None:
        """Return the difference in the standings, with the measured interval, widened if need be to contain it."""
        gap, measured = self.difference(a, b), self.measured(a, b)
        return measured and Interval(gap, min(measured.low, gap), max(measured.high, gap)).within(2 * self._limit)
