"""NEW against OLD: which chunks to play, and what their results come to.

The runs of deals are fixed beforehand and counted in order, so the number of cores changes nothing.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final, NamedTuple

from arena.comparison.chunks import Chunk, ChunkResult, Contender, Forfeit, Played, Setup
from arena.comparison.losses import LOSSES_LISTED, SeatedGame, explain_loss
from arena.games.game import Variant
from arena.protocol.game_faults import faults_in_game
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.evidence import TIE_TOLERANCE
from arena.ratings.intervals import Interval
from arena.ratings.sequential import Comparison, Verdict
from arena.referee.matches import Offence

ROLES: Final = ("new", "old")

_FIRST_RUN: Final = 32
_LONGEST_RUN_MATCHES: Final = 40
_DEFAULT_LIMIT_MATCHES: Final = 300
_MOST_CAUSES: Final = 3
_CANDIDATES: Final = 4 * LOSSES_LISTED

Rotations = Sequence[Played]


def default_deal_limit(variant: Variant) -> int:
    """Default matches cost about the same in every variant, so this does too."""
    return _DEFAULT_LIMIT_MATCHES * variant.match_deals


class _Deal(NamedTuple):
    loss: float
    number: int
    new: Rotations
    old: Rotations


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
    def __init__(self, setup: Setup, new: Contender, old: Contender, margin: float, most_deals: int) -> None:
        self.setup, self.sides, self.most_deals = setup, (new, old), most_deals
        self.advice: dict[str, Sequence[str]] = {}
        self.test = Comparison(margin)
        self.faults: dict[tuple[str, str], FaultTally] = {}
        self.deals_that_differed = 0
        self.both_always_fail = False
        self.twins = False
        """NEW and OLD are one program and have played alike, so there is nothing to estimate."""
        self._run: list[ChunkResult] = []
        self._worst: list[_Deal] = []

    def chunks(self) -> Iterator[Chunk]:
        """Split the deals into runs that double, since starting bots is dear and so is playing past the verdict."""
        variant, first, length = self.setup.variant, 0, _FIRST_RUN
        while first < self.most_deals:
            length = min(length, _LONGEST_RUN_MATCHES * variant.match_deals)
            deals = range(first, min(first + length, self.most_deals))
            for rotation in range(variant.players):
                yield from (Chunk(self.setup, bot, deals, rotation) for bot in self.sides)
            first, length = deals.stop, 2 * length

    @property
    def verdict(self) -> Verdict:
        if self.twins:
            return "same"
        return "undecided" if self.both_always_fail or not self.test.deals else self.test.verdict()

    @property
    def interval(self) -> Interval:
        return Interval.around(0.0, 0.0) if self.twins else self.test.interval()

    @property
    def over(self) -> bool:
        return self.verdict != "undecided" or self.both_always_fail or self.test.deals == self.most_deals

    def add(self, result: ChunkResult) -> None:
        """Take the result of the next chunk. A deal counts once both sides have played all its rotations."""
        self._run.append(result)
        if len(self._run) < len(self.sides) * self.setup.variant.players:
            return
        run, self._run = self._run, []
        is_first, sound = not self.test.deals, 0
        for index in range(len(result.games)):
            if self.over:
                return
            for offset, chunk in enumerate(run):
                rotation, side = divmod(offset, len(self.sides))
                if not index:
                    self._keep_advice(side, chunk)
                for fault in chunk.games[index].faults:
                    self._note(fault, side, rotation, chunk.games[index], chunk.logs[fault.position])
            new, old = ([chunk.games[index] for chunk in run[side::2]] for side in range(2))
            sound += not (_forfeited(new) and _forfeited(old))
            self._count(new, old)
        if is_first:
            alike = not self.faults and not self.deals_that_differed
            self.twins = alike and self.sides[0].identity == self.sides[1].identity
            self.both_always_fail = not sound

    def _count(self, new: Rotations, old: Rotations) -> None:
        # The ladder's penalty, the lowest mean at the table, would pay a bot that plays worse than its substitute.
        lowest = min(min(game.scores) for game in (*new, *old))
        earned = [lowest if _forfeited(games) else fmean(game.scores[0] for game in games) for games in (new, old)]
        deal = _Deal(earned[1] - earned[0], self.test.deals, new, old)
        self.test.add(earned[0] - earned[1])
        self.deals_that_differed += not all(map(Played.went_like, new, old))
        if deal.loss > TIE_TOLERANCE and not _forfeited(new) and not _forfeited(old):
            heapq.heappush(self._worst, deal)
            if len(self._worst) > _CANDIDATES:
                heapq.heappop(self._worst)

    def _note(self, fault: Forfeit, side: int, rotation: int, played: Played, log: str) -> None:
        role = "field" if fault.position else ROLES[side]
        bot = self._table(side)[fault.position]
        if (role, bot) not in self.faults:
            game = self._seated(side, self.test.deals, rotation, played, fault.position)
            self.faults[role, bot] = FaultTally(role, bot, [], log, game, fault.turn)
        tally = self.faults[role, bot]
        tally.games += 1
        offence = Offence(fault.fault.kind, fault.fault.detail)
        if offence not in tally.causes and len(tally.causes) < _MOST_CAUSES:
            tally.causes.append(offence)

    def _keep_advice(self, side: int, chunk: ChunkResult) -> None:
        for bot, lines in zip(self._table(side), chunk.advice, strict=False):
            if lines:
                self.advice.setdefault(bot, lines)

    def _table(self, side: int) -> list[str]:
        return [contender.name for contender in (self.sides[side], *self.setup.field)]

    def _seated(self, side: int, deal: int, rotation: int, played: Played, position: int = 0) -> SeatedGame:
        variant, deals, actions = self.setup.variant, self.setup.deals(deal), played.actions.split("\n")
        seat_of = deals.seating(0, rotation).index
        faults = [
            fault
            for each in played.faults
            for fault in faults_in_game(seat_of(each.position), [each.fault], 0, rotation)
        ]
        return SeatedGame(
            variant, deals, 0, rotation, self._table(side), played.scores, actions, position, played.notes, faults
        )

    def losses(self) -> list[pb.Loss]:
        """Return the deals on which NEW lost most against OLD by its play, the worst first."""
        losses: list[pb.Loss] = []
        for deal in sorted(self._worst, reverse=True):
            pairs = [
                (self._seated(0, deal.number, rotation, new), self._seated(1, deal.number, rotation, old))
                for rotation, (new, old) in enumerate(zip(deal.new, deal.old, strict=True))
            ]
            if len(losses) < LOSSES_LISTED and (loss := explain_loss(pairs)) is not None:
                loss.deal, loss.loss = deal.number, deal.loss
                losses.append(loss)
        return losses


def _forfeited(games: Rotations) -> bool:
    return any(fault.position == 0 for game in games for fault in game.faults)
