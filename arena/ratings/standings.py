"""A tournament's standings, from its running sums. The server and the audit both go by this."""

from collections.abc import Collection, Mapping
from typing import Final, NamedTuple

from arena.ratings.adjusted import estimate
from arena.ratings.intervals import Interval
from arena.ratings.means import ScoreTally, places
from arena.ratings.pairs import Tallies

_DECIMALS_RANKED: Final = 7
"""The fit's rounding errors must not separate equals."""


class Placed(NamedTuple):
    rank: int
    interval: Interval


def needs_adjusting(forfeit_rule: int, forfeits: int, entrants: int, seats: int) -> bool:
    """Say whether forfeits have left the entrants with unlike opposition. At a single table they never do."""
    return forfeit_rule > 1 and forfeits > 0 and entrants > seats


def plain_standings(tallies: Mapping[int, ScoreTally]) -> dict[int, Placed]:
    """Rank those who have played by their mean scores."""
    intervals = {id_: tally.interval() for id_, tally in tallies.items()}
    ranks = places({id_: interval.score for id_, interval in intervals.items()})
    return {id_: Placed(ranks[id_], interval) for id_, interval in intervals.items()}


def adjusted_standings(pairs: Tallies, ranked: Collection[int], score_limit: float) -> dict[int, Placed]:
    """Rank those who have played by their scores against the whole field."""
    estimates = {id_: found for id_, found in estimate(pairs, list(ranked)).items() if id_ in ranked}
    ranks = places({id_: round(found.score, _DECIMALS_RANKED) for id_, found in estimates.items()})
    return {id_: Placed(ranks[id_], Interval(*found[:3]).within(score_limit)) for id_, found in estimates.items()}
