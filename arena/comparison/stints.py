"""A stint: one side of a comparison, on a run of deals, in one rotation. Its bot processes meet each deal once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from arena.bots.house import house_bot
from arena.games.deals import KeyedDeal, MatchDeals, match_key
from arena.games.game import Variant
from arena.hosting.limits import Limits
from arena.hosting.programs import Program
from arena.hosting.sandbox import NO_SANDBOX
from arena.referee.clocks import TimeControl
from arena.referee.hosted import hosted_player
from arena.referee.matches import Conduct, Match, Player
from arena.referee.seats import HouseSeat

_FAULTS_OF_ONE_TURN = ("crashed", "gave an illegal answer")


class Contender(NamedTuple):
    name: str
    program: Program | None
    """None for a house bot."""

    @property
    def identity(self) -> str:
        return self.program.digest if self.program else self.name


@dataclass(frozen=True)
class Conditions:
    """What is the same for both sides."""

    variant: Variant
    key: bytes
    field: Sequence[Contender]
    limits: Limits
    control: TimeControl

    def deals(self, deal: int) -> MatchDeals:
        """Each deal is a match of its own, so that a fault costs only the deals that it touched."""
        return MatchDeals(match_key(self.key, deal), self.variant.players)


class Fault(NamedTuple):
    position: int
    cause: str
    """It completes "The bot ..."."""
    turn: int | None
    """Which of the bot's turns in the game it was, from 0, if one turn is to blame."""


class Played(NamedTuple):
    scores: list[float]
    """By position. The bot on trial has position 0."""
    actions: str
    """One a line: a single string is quick to send and to compare."""
    faults: list[Fault]


class StintResult(NamedTuple):
    games: list[Played]
    logs: list[str]
    """What the bots printed, by position."""


class _OneRotation(MatchDeals):
    def __init__(self, deals: MatchDeals, rotation: int) -> None:
        super().__init__(deals.key, deals.players)
        self._rotation = rotation

    def deal(self, deal: int, rotation: int) -> KeyedDeal:
        return super().deal(deal, self._rotation)

    def seating(self, deal: int, rotation: int) -> list[int]:
        return super().seating(deal, self._rotation)

    def secret(self, deal: int, rotation: int, seat: int) -> bytes:
        return super().secret(deal, self._rotation, seat)


class _StrictConduct(Conduct):
    """Allows no strikes: the random move that stands in for one might be better than the bot's own."""

    def strike(self, cause: str) -> None:
        self.forfeit(cause)


@dataclass(frozen=True)
class Stint:
    conditions: Conditions
    bot: Contender
    deals: range
    rotation: int

    def matches(self) -> list[Match]:
        """Return a match of one game for each deal, ready to be played as a batch."""
        players = [self._player(contender) for contender in (self.bot, *self.conditions.field)]
        variant, deals = self.conditions.variant, self.conditions.deals
        matches = [Match(variant, players, _OneRotation(deals(deal), self.rotation), 1, 1) for deal in self.deals]
        for match in matches:
            match.conduct = [_StrictConduct() for _ in players]
        return matches

    def _player(self, contender: Contender) -> Player:
        name, program = contender
        if program is None:
            return Player(name, partial(HouseSeat, house_bot(name)))
        return hosted_player(name, program, NO_SANDBOX, self.conditions.limits, self.conditions.control)


def result_of(matches: Sequence[Match]) -> StintResult:
    games = [Played(match.scores[0][0], "\n".join(match.actions[0][0]), _faults(match)) for match in matches]
    return StintResult(games, ["".join(player.logs) for player in matches[0].players])


def _faults(match: Match) -> list[Fault]:
    faults = []
    for position, conduct in enumerate(match.conduct):
        if conduct.forfeited:
            cause = conduct.faults[-1].removeprefix("forfeit: ")
            turn = conduct.decisions - 1 if cause.startswith(_FAULTS_OF_ONE_TURN) else None
            faults.append(Fault(position, cause, turn))
    return faults
