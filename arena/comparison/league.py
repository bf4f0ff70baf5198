"""A round robin of local bots: its matches, and the standings that follow from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count, islice
from typing import Any

from arena.comparison.matches import standings_row
from arena.games.deals import MatchDeals, match_key
from arena.games.game import Variant
from arena.ratings.designs import Table, plan_round
from arena.ratings.intervals import ScoreTally, score_tallies
from arena.ratings.pairs import PairTally, head_to_head, pair_tallies
from arena.ratings.standings import adjusted_standings, needs_adjusting, plain_standings
from arena.referee.house import FILLER, house_player
from arena.referee.matches import Conduct, Match, Player

MOST_HANDS_AT_ONCE = 500_000
_MOST_PROCESSES = 64
_FORFEIT_RULE = 2


class League:
    """house:heuristic fills the seats that the entrants leave empty, and has no place in the standings."""

    def __init__(self, variant: Variant, entrants: Sequence[Player], key: bytes, rounds: int, deals: int) -> None:
        self.variant, self.entrants, self.deals, self._key = variant, entrants, deals, key
        self._field = [*entrants, *[house_player(FILLER)] * (variant.players - len(entrants))]
        self.tables = [
            table for number in range(rounds) for table in plan_round(len(self._field), variant.players, number)
        ]
        self.conducts: dict[int, list[Conduct]] = defaultdict(list)
        """By entrant, for each match that it has played."""
        self._scores: dict[int, ScoreTally] = defaultdict(ScoreTally)
        self._pairs: dict[tuple[int, int], PairTally] = defaultdict(PairTally)

    def batches(self, note_room: int = 0) -> Iterator[list[Match]]:
        """Yield the matches in batches, each within the limits on bot processes and on hands held in memory."""
        left, numbers = list(self.tables), count()
        most = max(MOST_HANDS_AT_ONCE // (self.deals * self.variant.players * self.variant.hands), 1)
        while left:
            taken = dict.fromkeys(islice(_tables_of_one_batch(left), most))
            yield [self._match(left[index], next(numbers), note_room) for index in taken]
            left = [table for index, table in enumerate(left) if index not in taken]

    def _match(self, table: Table, number: int, note_room: int) -> Match:
        deals = MatchDeals(match_key(self._key, number), self.variant.players)
        return Match(self.variant, [self._field[index] for index in table], deals, self.deals, note_room=note_room)

    def add(self, match: Match) -> None:
        ids = [self._field.index(player) for player in match.players]
        evidence = replace(match.evidence_by_position(), players=tuple(ids))
        for id_, tally in score_tallies(evidence).items():
            self._scores[id_] += tally
        for pair, shared in pair_tallies(evidence).items():
            self._pairs[pair] += shared
        for id_, conduct in zip(ids, match.conduct, strict=True):
            self.conducts[id_].append(conduct)

    def standings(self) -> list[dict[str, Any]]:
        """Return a row for each entrant, best first."""
        scores = {id_: self._scores[id_] for id_ in range(len(self.entrants))}
        forfeits = sum(conduct.forfeited for own in self.conducts.values() for conduct in own)
        if needs_adjusting(_FORFEIT_RULE, forfeits, len(scores), self.variant.players):
            placed = adjusted_standings(self._pairs, scores, self.variant.score_limit)
        else:
            placed = plain_standings(scores, seats=self.variant.players)
        rows = [
            standings_row(rank, id_, self.entrants[id_], score, self.conducts[id_])
            for id_, (rank, score) in placed.items()
        ]
        return sorted(rows, key=lambda row: (row["rank"], row["position"]))

    def cross_table(self, order: Sequence[int]) -> list[dict[str, Any]]:
        """Return the record of each pair that has met, with the one that comes first in `order` as `bot`."""
        return [
            {
                "bot": self.entrants[a].name,
                "opponent": self.entrants[b].name,
                **head_to_head(self._pairs, a, b)._asdict(),
            }
            for a, b in combinations(order, 2)
            if (min(a, b), max(a, b)) in self._pairs
        ]


def _tables_of_one_batch(tables: Sequence[Table]) -> Iterator[int]:
    """Yield the indices of tables that together seat at most _MOST_PROCESSES bots."""
    seated: set[int] = set()
    for index, table in enumerate(tables):
        if len(seated.union(table)) <= _MOST_PROCESSES:
            seated.update(table)
            yield index
