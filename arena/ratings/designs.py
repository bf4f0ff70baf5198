"""Who meets whom in one round of a round robin.

A large round is a cyclic design. The entrants stand in a circle, and each of a few base tables is
turned through every position. All then play equally often, and how often two meet depends only on
their distance, so the search has to balance entrants / 2 distances instead of every pair.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from math import ceil, comb
from random import Random
from typing import Final

from arena.games.errors import ArenaError

Table = tuple[int, ...]

FEW_TABLES: Final = 126
"""Up to this many combinations, all of them play."""
LEAST_TABLES: Final = 60
MEETINGS: Final = 1.5
"""A pair meets once or twice in a large round. Exactly once is out of reach for most sizes."""

_SWEEPS: Final = 40
_CANDIDATES: Final = 100
_UNMET_PENALTY: Final = 4


def plan_round(entrants: int, seats: int, round_number: int) -> list[Table]:
    """Return the round's tables as entrant numbers from 0, so ordered that every prefix is near balance."""
    if not 2 <= seats <= entrants:
        raise ArenaError(f"cannot seat {entrants} entrants at tables of {seats}; add entrants or house bots")
    rng = Random(f"round/{entrants}/{seats}/{round_number}")
    groups: Iterable[Sequence[Table]]
    if comb(entrants, seats) <= FEW_TABLES:
        groups = [list(combinations(range(entrants), seats))]
    elif seats == 2:
        groups = (_turns((0, distance), entrants) for distance in range(1, entrants // 2 + 1))
        groups = (list(dict.fromkeys(group)) for group in groups)  # Opposite points repeat after half a turn.
    else:
        groups = (_turns(base, entrants) for base in _base_tables(entrants, seats, rng))
    names = rng.sample(range(entrants), entrants)
    return [tuple(sorted(names[point] for point in table)) for group in groups for table in _least_played_first(group)]


def has_sat_at_every_table(matches: Collection[float], seats: int) -> bool:
    """Say whether entrants with these numbers of matches have played whole rounds, each of all possible tables."""
    entrants = len(matches)
    if entrants <= seats or (seats > 2 and comb(entrants, seats) > FEW_TABLES):
        return False
    return min(matches) == max(matches) > 0 and max(matches) % comb(entrants - 1, seats - 1) == 0


def _turns(base: Sequence[int], entrants: int) -> list[Table]:
    return [tuple(sorted((point + turn) % entrants for point in base)) for turn in range(entrants)]


def _least_played_first(tables: Sequence[Table]) -> list[Table]:
    """Order the tables so that those whose players have played least come next."""
    played: Counter[int] = Counter()
    waiting = [(0, index) for index in range(len(tables))]
    ordered = []
    while waiting:
        known_load, index = heapq.heappop(waiting)
        load = sum(played[player] ** 2 for player in tables[index])
        if load > known_load:
            heapq.heappush(waiting, (load, index))
        else:
            ordered.append(tables[index])
            played.update(tables[index])
    return ordered


class _CyclicDesign:
    """The base tables, and how often they make two entrants meet, by distance in either direction."""

    def __init__(self, entrants: int) -> None:
        self.meetings = [0] * entrants
        self.bases: list[list[int]] = []

    def count(self, point: int, others: Iterable[int], step: int) -> int:
        """Add (step 1) or remove (−1) a point's meetings, and return the change in imbalance."""
        meetings, change = self.meetings, 0
        for other in others:
            for distance in (point - other, other - point):
                before = meetings[distance]
                after = meetings[distance] = before + step
                change += after * after - before * before + _UNMET_PENALTY * ((after == 0) - (before == 0))
        return change

    def seat_best(self, base: list[int], rng: Random) -> None:
        """Add to a base table the point that balances the meetings best, out of a sample."""

        def cost(point: int) -> int:
            change = self.count(point, base, 1)
            self.count(point, base, -1)
            return change

        free = [point for point in range(len(self.meetings)) if point not in base]
        candidates = sorted(rng.sample(free, min(len(free), _CANDIDATES)), key=cost)
        best = next((point for point in candidates if not self._repeats([*base, point])), candidates[0])
        self.count(best, base, 1)
        base.append(best)

    def _repeats(self, table: list[int]) -> bool:
        """Say whether some turn of the table gives itself, or one of the base tables."""
        entrants = len(self.meetings)
        shapes = {frozenset((point - start) % entrants for point in table) for start in table}
        return len(shapes) < len(table) or any(
            frozenset((point - base[0]) % entrants for point in base) in shapes for base in self.bases if base
        )

    def improve(self, rng: Random) -> None:
        """Move one point at a time, until the meetings are within one of each other or the sweeps end."""
        for _ in range(_SWEEPS):
            if max(self.meetings) - min(self.meetings[1:]) <= 1:
                return
            for base in self.bases:
                for _ in range(len(base)):
                    self.count(base.pop(0), base, -1)
                    self.seat_best(base, rng)


def _base_tables(entrants: int, seats: int, rng: Random) -> list[list[int]]:
    wanted = ceil(max(MEETINGS * (entrants - 1) / (seats * (seats - 1)), LEAST_TABLES / entrants))
    design = _CyclicDesign(entrants)
    while len(design.bases) < wanted or 0 in design.meetings[1:]:
        design.bases.append([])
        for _ in range(seats):
            design.seat_best(design.bases[-1], rng)
        if len(design.bases) >= wanted:
            design.improve(rng)
    return design.bases
