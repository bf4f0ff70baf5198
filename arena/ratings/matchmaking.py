"""Chooses a ladder's next few tables, where they remove the most doubt about its order.

Two versions whose skills are d apart, with a standard error of s, are in the wrong order with a chance that falls at a
rate of φ(d/s)/s as their variance does. One more match lowers a version's variance by variance / matches. A version's
need is the product of the two, summed over all the others, with the pairs near the top counting most.
"""

from collections.abc import Hashable, Sequence
from random import Random
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.ladder import SETTLED_WEIGHT
from arena.ratings.skill import Floats, Skill

MOST_TABLES: Final = 36
MOST_VERSIONS: Final = 20
_MOST_STARTS: Final = 64
"""A round starts each of its bots once for every rotation, which pays only if each then plays many matches."""
MOST_SECONDS: Final = 60.0
_QUICK_SECONDS: Final = 2.0
_LEAST_SHARE: Final = 0.2
_MOST_BUDGETS: Final = 3
_FORFEITS_TOLERATED: Final = 4
_VISITORS: Final = 2
"""How many of a group are drawn from the whole ladder. They put its distant parts on one scale."""
_VISITORS_SHARE: Final = 0.2
"""The share of the opponents' seats that visitors take."""
_HALF_IMPORTANCE_PLACE: Final = 10.0
"""The place at which doubt counts half as much as at the top."""
_LEAST_IMPORTANCE: Final = 0.01
_NEWCOMER_NEED: Final = 1e6
_NEAR: Final = 2.0
"""Opponents are preferred whose mu lies within this many times one match's luck."""
_RIVALS: Final = 200
"""Doubt is summed over this many of the best, so that a large ladder costs little more than a small one."""
_RANDOM_SPREAD: Final = 0.5
"""The spread of the random factor on each choice, on a log scale. Without it the same tables would recur."""


class Contender(NamedTuple):
    id: int
    owner: Hashable
    """Two with the same owner never share a table."""
    skill: Skill
    to_settle: float
    """The matches that it must still play to be no longer provisional."""
    planned: int
    """Its matches that have yet to be played."""
    wanted: int
    """How many more tables may be made for its sake. With 0 it plays only as an opponent."""
    seconds: float = 0.0
    """What its seat in a match costs a worker, or its own machine."""
    is_remote: bool = False
    """Such a bot plays only for its own sake, so no table has two, and none waits for another's."""


def seat_cost(seconds: float) -> float:
    """Return how much of its budget one match costs a version: 1, or more if it is slow."""
    return max(seconds / _QUICK_SECONDS, 1.0)


def allowance(budget: int, used_by_predecessors: int, cost: float) -> int:
    """Return how many matches a version may have made for it. Those that replace each other share one budget."""
    least = _LEAST_SHARE * budget if used_by_predecessors < _MOST_BUDGETS * budget else 0
    return round(max(budget - used_by_predecessors, least) / cost)


def keeps_forfeiting(forfeits: int, matches: int) -> bool:
    """Say whether a version forfeits too often to be seated, since a forfeit says nothing of skill."""
    return forfeits >= max(_FORFEITS_TOLERATED, matches / 2)


def choose_tables(contenders: Sequence[Contender], seats: int, rng: Random) -> list[list[int]]:
    """Return tables of ids, or none if nobody wants a match. With too few owners, a table is short of `seats`."""
    if len({each.owner for each in contenders}) < 2:
        return []
    field = _Field(contenders, rng)
    group = field.group(min(max(_MOST_STARTS // seats, 2 * seats), MOST_VERSIONS))
    tables: list[list[int]] = []
    seconds = 0.0
    while len(tables) < MOST_TABLES and seconds < MOST_SECONDS:
        if not (wanting := [index for index in group if field.wanted[index] > 0]):
            break
        table = field.table(max(wanting, key=lambda index: field.need[index]), group, seats)
        field.plan(table)
        seconds += sum(contenders[index].seconds for index in table)
        tables.append([contenders[index].id for index in table])
    return tables


class _Field:
    def __init__(self, contenders: Sequence[Contender], rng: Random) -> None:
        self._owners, self._rng = [each.owner for each in contenders], rng
        self._visitors: list[int] = []
        self._remote = {index for index, each in enumerate(contenders) if each.is_remote}
        self._costs = np.array([seat_cost(each.seconds) for each in contenders])
        self._mus, sigmas, self._played = np.array([each.skill[:3] for each in contenders]).T
        self._to_settle = np.array([each.to_settle for each in contenders])
        self._planned = np.array([each.planned for each in contenders])
        self.wanted = np.array([each.wanted for each in contenders])
        # The variance that one match leaves. Before any has been played, every need is a newcomer's anyway.
        self._luck = float(np.median((sigmas**2 * self._played)[self._played > 0])) if self._played.any() else 1.0
        self._rivals = np.argsort(-self._mus)[:_RIVALS]
        places = np.searchsorted(np.sort(-self._mus), -self._mus)
        self._importance = 1 / (1 + (places / _HALF_IMPORTANCE_PLACE) ** 6) + _LEAST_IMPORTANCE
        self.need = self._need_of(np.arange(len(contenders)))

    def plan(self, table: list[int]) -> None:
        self._planned[table] += 1
        self.wanted[table] -= 1
        self.need[table] = self._need_of(np.array(table))

    def _need_of(self, some: NDArray[np.intp]) -> Floats:
        """Return how much doubt a match would remove for each of these versions, for its cost."""
        matches, rivals = self._played + self._planned + 1, self._rivals
        variances = self._luck / matches
        spreads = np.add.outer(variances[some], variances[rivals])
        gaps = np.subtract.outer(self._mus[some], self._mus[rivals])
        importance = np.maximum.outer(self._importance[some], self._importance[rivals])
        importance[np.equal.outer(some, rivals)] = 0
        # A tail heavier than the normal one, so that a version with an unlucky start gets its chance.
        doubt = (importance / (1 + gaps**2 / (6 * spreads)) ** 3 / np.sqrt(spreads)).sum(axis=1)
        gain = np.where(self._planned[some] < self._to_settle[some], _NEWCOMER_NEED, doubt * variances[some])
        return np.where(self.wanted[some] > 0, gain / matches[some] / self._costs[some], 0.0)

    def group(self, size: int) -> list[int]:
        """Return the neediest version with those that suit it best, or nobody if nobody has any need."""
        if not self.need.any():
            return []
        first = int(self.need.argmax())
        others = [index for index in range(len(self.need)) if self._owners[index] != self._owners[first]]
        near = self._best_for(first, others)
        known = [index for index in near if self._played[index] >= SETTLED_WEIGHT and index not in self._remote]
        self._visitors = visitors = sorted(known, key=lambda index: self._rng.random() * self._costs[index])[:_VISITORS]
        return [first, *visitors, *(index for index in near if index not in visitors)][:size]

    def table(self, first: int, group: list[int], seats: int) -> list[int]:
        """Return a table for a version, with one bot of an owner at most."""
        seated = {self._owners[first]: first}
        chance = _VISITORS_SHARE * (seats - 1) / _VISITORS
        visitors = [index for index in self._visitors if self._rng.random() < chance / self._costs[index]]
        if self._played[first] < SETTLED_WEIGHT:
            # Newcomers that met only each other would be sure of their order, and wrong about their level.
            visitors = self._rng.sample(self._visitors, len(self._visitors))
        for index in (*visitors, *self._best_for(first, group)):
            if len(seated) < seats and index not in self._remote:
                seated.setdefault(self._owners[index], index)
        return list(seated.values())

    def _best_for(self, first: int, candidates: list[int]) -> list[int]:
        """Order candidates as opponents: those near it that need matches themselves come first."""
        # Even one with no need of its own is of use as an opponent.
        nearness = 1 / (1 + ((self._mus - self._mus[first]) ** 2 / (_NEAR**2 * self._luck)) ** 2)
        worth = (self.need + 0.05 * self.need[first] / self._costs) * nearness
        return sorted(candidates, key=lambda index: -worth[index] * self._rng.lognormvariate(0, _RANDOM_SPREAD))
