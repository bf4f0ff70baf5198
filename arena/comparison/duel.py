"""NEW against OLD: which chunks to play, and what their results come to.

The runs of deals are fixed beforehand and counted in order, so the number of cores changes nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final

from arena.comparison.chunks import ChunkResult, Contender, Forfeit, Played, Setup
from arena.comparison.pool import Pool
from arena.comparison.seated import SeatedGame
from arena.games.errors import ArenaError
from arena.protocol.faults import cause_text
from arena.ratings.forfeits import current_penalty
from arena.ratings.intervals import Interval
from arena.ratings.sequential import Comparison, Verdict, default_deal_limit, default_margin
from arena.referee.matches import Offence

ROLES: Final = ("new", "old")

_FIRST_RUN: Final = 32
"""In deals. A short run wastes little after an early verdict, and a long one starts the bots less often."""
_MOST_CAUSES: Final = 3

Rotations = Sequence[Played]


@dataclass
class FaultTally:
    """The games in which one bot was at fault, and the first of them."""

    role: str
    bot: str
    causes: list[Offence]
    log: str
    game: SeatedGame
    turn: int | None
    games: int = 0


class Duel:
    def __init__(self, setup: Setup, sides: Sequence[Contender], margin: float | None, most_deals: int | None) -> None:
        self.setup, self.sides, self.most_deals = setup, sides, most_deals or default_deal_limit(setup.variant)
        self.advice: dict[str, Sequence[str]] = {}
        self.test = Comparison(default_margin(setup.variant) if margin is None else margin)
        self.faults: dict[tuple[str, str], FaultTally] = {}
        self.deals_that_differed = 0
        self.both_always_fail = False
        self.identical = False
        """NEW and OLD are one program and have played alike, so there is nothing to estimate."""
        self._run: list[ChunkResult] = []
        self.first_deals: list[Rotations] = []
        """NEW's games in the first run, which are kept for a review."""

    def play(self, jobs: int | None = None, go_on: Callable[[int], bool] = lambda _: True) -> None:
        """Play on `jobs` cores until it is over, or until `go_on`, given the number of games played, says to stop."""
        chunks = self.setup.chunks(self.sides, self.most_deals, _FIRST_RUN)
        with Pool(jobs) as pool:
            for result in pool.run((chunk.play for chunk in chunks), go_on):
                self._add(result)
                if self.over:
                    return

    def require_a_working_bot(self) -> None:
        if self.both_always_fail:
            causes = "".join(f" {each.bot} {cause_text(*each.causes[0])}." for each in self.faults.values())
            raise ArenaError(f"Both bots were at fault on each of the first {self.test.deals} deals.{causes}")

    @property
    def verdict(self) -> Verdict:
        if self.identical:
            return "same"
        return "undecided" if self.both_always_fail or not self.test.deals else self.test.verdict()

    @property
    def interval(self) -> Interval:
        return Interval.around(0.0, 0.0) if self.identical else self.test.interval()

    @property
    def over(self) -> bool:
        return self.verdict != "undecided" or self.both_always_fail or self.test.deals == self.most_deals

    def _add(self, result: ChunkResult) -> None:
        """Take the result of the next chunk. A deal counts once both sides have played all its rotations."""
        self._run.append(result)
        if len(self._run) < len(self.sides) * self.setup.variant.players:
            return
        run, self._run = self._run, []
        is_first, usable_deals = not self.test.deals, 0
        for index in range(len(result.games)):
            if self.over:
                return
            for offset, chunk in enumerate(run):
                rotation, side = divmod(offset, len(self.sides))
                if not index:
                    self._keep_advice(side, chunk)
                for fault in chunk.games[index].faults:
                    self._tally_fault(fault, side, rotation, chunk.games[index], chunk.logs[fault.position])
            new, old = ([chunk.games[index] for chunk in run[side::2]] for side in range(2))
            usable_deals += not (_forfeited(new) and _forfeited(old))
            self._count(new, old)
        if is_first:
            alike = not self.faults and not self.deals_that_differed
            self.identical = alike and self.sides[0].identity == self.sides[1].identity
            self.both_always_fail = not usable_deals

    def _count(self, new: Rotations, old: Rotations) -> None:
        self.test.add(self._score(new) - self._score(old))
        self.deals_that_differed += not all(map(Played.went_like, new, old))
        if len(self.first_deals) < _FIRST_RUN:
            self.first_deals.append(new)

    def _tally_fault(self, fault: Forfeit, side: int, rotation: int, played: Played, log: str) -> None:
        role = "field" if fault.position else ROLES[side]
        bot = self._table(side)[fault.position]
        if (role, bot) not in self.faults:
            game = self.setup.seated(self.sides[side], self.test.deals, rotation, played, fault.position)
            self.faults[role, bot] = FaultTally(role, bot, [], log, game, fault.turn)
        tally = self.faults[role, bot]
        tally.games += 1
        offence = Offence(fault.fault.kind, fault.fault.detail)
        if offence not in tally.causes and len(tally.causes) < _MOST_CAUSES:
            tally.causes.append(offence)

    def _keep_advice(self, side: int, chunk: ChunkResult) -> None:
        for bot, lines in zip(self._table(side), chunk.advice, strict=True):
            if lines:
                self.advice.setdefault(bot, lines)

    def _table(self, side: int) -> list[str]:
        return [contender.name for contender in (self.sides[side], *self.setup.field)]

    def _score(self, games: Rotations) -> float:
        """Return one side's score on a deal. If it forfeited, that is the penalty, as in a match on a server."""
        as_played = fmean(game.scores[0] for game in games)
        if not _forfeited(games):
            return as_played
        par = fmean(score for game in games for score in game.scores)
        return current_penalty(self.setup.variant).score(as_played, par)


def _forfeited(games: Rotations) -> bool:
    return any(fault.position == 0 for game in games for fault in game.faults)
