"""The jobs that worker processes play for `compare`, `review` and `evaluate`: one bot against a field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.comparison.matches import Progress, play_locally
from arena.comparison.pool import Pool
from arena.comparison.seated import SeatedGame
from arena.games.actions import GAME_CHARACTERS
from arena.games.deals import MatchDeals, match_key
from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena.hosting.builds.programs import Program
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.protocol.conditions import Conditions
from arena.protocol.faults import Fault, FaultKind, cause_text, faults_in_game
from arena.referee.hosted import advice_for, hosted_player
from arena.referee.house import house_player
from arena.referee.matches import Match, Player

_LONGEST_RUN_MATCHES = 40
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
    """All that is the same for every bot on trial."""

    variant: Variant
    key: bytes
    field: Sequence[Contender]
    conditions: Conditions

    def deals(self, deal: int) -> MatchDeals:
        """Return one deal's cards. Each is a match of its own, so that a fault costs only the deals it touched."""
        return MatchDeals(match_key(self.key, deal), self.variant.players)

    def players(self, bot: Contender) -> list[Player]:
        return [
            hosted_player(name, program, NO_SANDBOX, self.conditions) if program else house_player(name)
            for name, program in (bot, *self.field)
        ]

    def chunks(self, bots: Sequence[Contender], deals: int, first_run: int) -> Iterator["Chunk"]:
        """Split the deals into runs that double in length, and yield each run's chunks by rotation and bot."""
        first, length = 0, first_run
        while first < deals:
            length = min(length, _LONGEST_RUN_MATCHES * self.variant.match_deals)
            run = range(first, min(first + length, deals))
            for rotation in range(self.variant.players):
                yield from (Chunk(self, bot, run, rotation) for bot in bots)
            first, length = run.stop, 2 * length

    def seated(self, bot: Contender, deal: int, rotation: int, played: "Played", position: int = 0) -> SeatedGame:
        deals, names = self.deals(deal), [each.name for each in (bot, *self.field)]
        seat_of = deals.seating(0, rotation).index
        faults = [
            fault
            for each in played.faults
            for fault in faults_in_game(seat_of(each.position), [each.fault], 0, rotation)
        ]
        actions = played.actions.split("\n")
        return SeatedGame(self.variant, deals, 0, rotation, names, actions, position, played.notes, faults)

    def deal_scores(self, bot: Contender, deals: int) -> list[float]:
        """Return the bot's mean score on each deal. Any bot's fault is an error."""
        chunks, scores = list(self.chunks([bot], deals, first_run=deals)), [0.0] * deals
        with Pool() as pool:
            for chunk, result in zip(chunks, pool.run(chunk.play for chunk in chunks), strict=True):
                for deal, game in zip(chunk.deals, result.games, strict=True):
                    for position, fault, _ in game.faults:
                        name, cause = (bot, *self.field)[position].name, cause_text(fault.kind, fault.detail)
                        raise ArenaError(f"{name} was at fault, so there is no fair score. It {cause}")
                    scores[deal] += game.scores[0]
        return [score / self.variant.players for score in scores]


class Forfeit(NamedTuple):
    position: int
    fault: Fault
    turn: int | None
    """Which of the bot's turns in the game it was, from 0, if one turn is to blame."""


class Played(NamedTuple):
    """One finished game."""

    scores: list[float]
    """By position. The bot on trial has position 0."""
    actions: str
    """Joined by newlines, since one string is quick to send and to compare."""
    faults: list[Forfeit]
    notes: Mapping[int, str]
    """By the index of the action."""

    def went_like(self, other: "Played") -> bool:
        """Say whether the games were the same, whatever their notes."""
        return (self.actions, self.faults) == (other.actions, other.faults)


class ChunkResult(NamedTuple):
    games: list[Played]
    logs: list[str]
    """What the bots printed, by position."""
    advice: Sequence[Sequence[str]]
    """Remedies for their faults, by position."""


@dataclass(frozen=True)
class Chunk:
    """One bot's games on a run of deals, in a single rotation, so that no process meets a deal twice."""

    setup: Setup
    bot: Contender
    deals: range
    rotation: int

    def play(self, progress: Progress) -> ChunkResult:
        variant, deals, players = self.setup.variant, self.setup.deals, self.setup.players(self.bot)
        # The first strike forfeits: the random move that replaces a bad answer might be better than the bot's own.
        matches = [
            Match(variant, players, deals(deal), 1, rotations=[self.rotation], strikes=1, note_room=GAME_CHARACTERS)
            for deal in self.deals
        ]
        play_locally(matches, progress)
        advice = [
            advice_for(player, [fault for match in matches for fault in match.conduct[position].faults])
            for position, player in enumerate(players)
        ]
        return ChunkResult(list(map(_played, matches)), ["".join(player.logs) for player in players], advice)


def _played(match: Match) -> Played:
    faults = [
        Forfeit(position, fault, conduct.decisions - 1 if fault.kind in _FAULTS_OF_ONE_TURN else None)
        for position, conduct in enumerate(match.conduct)
        for fault in conduct.faults
    ]
    notes = match.notes_by_action(0, match.rotations[0])
    return Played(match.scores[0][0], "\n".join(match.actions[0][0]), faults, notes)
