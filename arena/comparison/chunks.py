"""A chunk: one side of a comparison, on a run of deals, in one rotation. Its bot processes meet each deal once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.games.deals import MatchDeals, match_key
from arena.games.game import Variant
from arena.games.notes import GAME_CHARACTERS
from arena.hosting.builds.programs import Program
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.protocol.conditions import Conditions
from arena.protocol.faults import Fault, FaultKind
from arena.referee.hosted import advice_for, hosted_player
from arena.referee.house import house_player
from arena.referee.matches import Match, Player

_FAULTS_OF_ONE_TURN = (FaultKind.CRASHED, FaultKind.ILLEGAL)


class Contender(NamedTuple):
    name: str
    program: Program | None
    """None for a house bot."""

    @property
    def identity(self) -> str:
        return f"{self.program.digest} {self.program.params}" if self.program else self.name


@dataclass(frozen=True)
class Setup:
    """What is the same for both sides."""

    variant: Variant
    key: bytes
    field: Sequence[Contender]
    conditions: Conditions

    def deals(self, deal: int) -> MatchDeals:
        """Return one deal's cards. Each is a match of its own, so that a fault costs only the deals it touched."""
        return MatchDeals(match_key(self.key, deal), self.variant.players)


class Forfeit(NamedTuple):
    position: int
    fault: Fault
    turn: int | None
    """Which of the bot's turns in the game it was, from 0, if one turn is to blame."""


class Played(NamedTuple):
    scores: list[float]
    """By position. The bot on trial has position 0."""
    actions: str
    """One a line: a single string is quick to send and to compare."""
    faults: list[Forfeit]
    notes: Mapping[int, str] | None = None
    """By the index of the action."""

    def went_like(self, other: "Played") -> bool:
        """Say whether the games were the same, whatever their notes."""
        return (self.actions, self.faults) == (other.actions, other.faults)


class ChunkResult(NamedTuple):
    games: list[Played]
    logs: list[str]
    """What the bots printed, by position."""
    advice: Sequence[Sequence[str]] = ()
    """Remedies for their faults, by position."""


@dataclass(frozen=True)
class Chunk:
    setup: Setup
    bot: Contender
    deals: range
    rotation: int

    def matches(self) -> list[Match]:
        """Return a match of one game for each deal, ready to be played as a batch."""
        players = [self._player(contender) for contender in (self.bot, *self.setup.field)]
        variant, deals = self.setup.variant, self.setup.deals
        # No strike is allowed: the random move that stands in for one might be better than the bot's own.
        return [
            Match(variant, players, deals(deal), 1, rotations=[self.rotation], strikes=1, note_room=GAME_CHARACTERS)
            for deal in self.deals
        ]

    def _player(self, contender: Contender) -> Player:
        name, program = contender
        if program is None:
            return house_player(name)
        return hosted_player(name, program, NO_SANDBOX, self.setup.conditions)


def result_of(matches: Sequence[Match]) -> ChunkResult:
    games = list(map(_played, matches))
    advice = [
        advice_for(player, [fault for match in matches for fault in match.conduct[position].faults])
        for position, player in enumerate(matches[0].players)
    ]
    return ChunkResult(games, ["".join(player.logs) for player in matches[0].players], advice)


def _played(match: Match) -> Played:
    notes = match.notes_by_action(0, match.rotations[0]) if match.notes else None
    return Played(match.scores[0][0], "\n".join(match.actions[0][0]), _faults(match), notes)


def _faults(match: Match) -> list[Forfeit]:
    return [
        Forfeit(position, fault, conduct.decisions - 1 if fault.kind in _FAULTS_OF_ONE_TURN else None)
        for position, conduct in enumerate(match.conduct)
        for fault in conduct.faults
    ]
