"""Sums the costs of decisions by phase, role and situation, with intervals over independent deals."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import fsum, sqrt
from statistics import NormalDist
from typing import Final, NamedTuple

from arena.games.prompts import Topic
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.intervals import Interval, student_quantile

_ERROR_RATE: Final = 0.05
_MOST_ROWS: Final = 16
_OTHER: Final = "other"


class Cost(NamedTuple):
    deal: Hashable
    topic: Topic
    loss: float


def joint_interval(mean: float, error: float, samples: int, intervals: int) -> Interval:
    """Return Student's interval, widened so that this many all hold at once, 95% of the time (Bonferroni)."""
    z = NormalDist().inv_cdf(1 - _ERROR_RATE / (2 * intervals))
    return Interval.around(mean, error * student_quantile(z, samples - 1))


def summed(costs: Sequence[Cost], games: Mapping[Hashable, int], weight: float) -> pb.Review:
    """Return the loss a game, in all and under each heading. `games` counts each deal's, and there must be two deals.

    Each cost stands for `weight` decisions, if only some were judged.
    """
    groups = [_grouped(costs, heading) for heading in range(len(Topic._fields))]
    intervals, all_games = 1 + sum(map(len, groups)), sum(games.values())

    def row(name: str, own: Sequence[Cost]) -> pb.ReviewRow:
        by_deal: dict[Hashable, float] = defaultdict(float)
        for cost in own:
            by_deal[cost.deal] += weight * cost.loss
        mean, deals = fsum(by_deal.values()) / all_games, len(games)
        scatter = fsum((by_deal[deal] - mean * count) ** 2 for deal, count in games.items())
        loss, low, high = joint_interval(mean, sqrt(scatter * deals / (deals - 1)) / all_games, deals, intervals)
        return pb.ReviewRow(name=name, loss=loss, low=low, high=high, judged=len(own))

    total = row("", costs)
    phases, roles, situations = (
        sorted((row(*each) for each in group.items()), key=lambda each: (-each.loss, each.name)) for group in groups
    )
    return pb.Review(
        deals=len(games),
        games=all_games,
        judged=len(costs),
        loss=total.loss,
        low=total.low,
        high=total.high,
        found=any(each.low > 0 for each in (total, *phases, *roles, *situations)),
        phases=phases,
        roles=roles,
        situations=situations,
    )


def _grouped(costs: Sequence[Cost], heading: int) -> dict[str, list[Cost]]:
    """Group by one field of the topic. If a game has a great many names for it, the rarest are put together."""
    named = [cost for cost in costs if cost.topic[heading]]
    common = dict(Counter(cost.topic[heading] for cost in named).most_common(_MOST_ROWS))
    groups = defaultdict(list)
    for cost in named:
        groups[cost.topic[heading] if cost.topic[heading] in common else _OTHER].append(cost)
    return groups
