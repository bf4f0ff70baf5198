"""How far apart two entrants of a tournament are, with the luck that they shared taken out."""

from collections.abc import Mapping

from arena.ratings.adjusted import Leads
from arena.ratings.intervals import Interval
from arena.ratings.pairs import PairTally, Tallies, head_to_head
from arena.ratings.standings import Placed


class Gaps:
    """`one_table` says that all the entrants sat in every match."""

    def __init__(self, pairs: Tallies, placed: Mapping[int, Placed], one_table: bool) -> None:
        self._pairs, self._placed = pairs, placed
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
        """Return the difference, in the measured interval. That is stretched to hold it, should it not."""
        gap, measured = self.difference(a, b), self.measured(a, b)
        return measured and Interval(gap, min(measured.low, gap), max(measured.high, gap))
