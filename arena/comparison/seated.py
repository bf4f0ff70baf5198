"""A finished game, as one of its players met it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.games.actions import Action
from arena.games.deals import MatchDeals
from arena.games.game import State, Variant
from arena.games.records import record_game
from arena.games.replay import choices
from arena.protocol.faults import GameFault, record_keys
from arena.referee.games import Game
from arena.referee.house import FILLER, house_player
from arena.referee.matches import Match


class Decision(NamedTuple):
    hand: int
    action: int
    """Within the hand. Both count from 1."""
    legal: list[Action]
    chose: str
    seed: int


@dataclass(frozen=True)
class SeatedGame:
    """A finished game, and the position of the player whose decisions matter."""

    variant: Variant
    deals: MatchDeals
    deal: int
    rotation: int
    bots: Sequence[str]
    """By position."""
    actions: Sequence[str]
    position: int
    notes: Mapping[int, str] | None = None
    """By the index of the action. A server leaves them out, since organisers can read a review."""
    faults: Sequence[GameFault] = ()

    @property
    def seat(self) -> int:
        return self.deals.seating(self.deal, self.rotation).index(self.position)

    @property
    def own_actions(self) -> int:
        """How many actions were played before the player's first fault. From then on, its moves may be a stand-in's."""
        faults = (fault.when for fault in self.faults if fault.seat == self.seat)
        return min((when if isinstance(when, int) else 0 for when in faults), default=len(self.actions))

    def start(self) -> State:
        return self.variant.start(self.deals.deal(self.deal, self.rotation), logged=False)

    def _begin(self) -> Game:
        players = [house_player(FILLER)] * self.variant.players  # None of them is asked.
        return Game(Match(self.variant, players, self.deals, 0), self.deal, self.rotation, logged=False)

    def decisions(self) -> list[Decision]:
        """Return the turns that the referee put to this player."""
        game = self._begin()
        state, seat = game.state, game.seats[self.seat]
        decisions = []
        for earlier, legal, played in choices(state, self.actions, seat.number):
            decisions.append(Decision(state.hand + 1, len(earlier) + 1, legal, played, seat.turn_seed))
            seat.turns += 1
        return decisions

    def record(self, **extra: object) -> str:
        """Return the game as one line of JSON, with what is needed to put the player's turns again."""
        names = [self.bots[position] for position in self.deals.seating(self.deal, self.rotation)]
        record = record_game(self.variant, self.deals.deal(self.deal, self.rotation), self.actions, names, self.notes)
        record.extra.update(record_keys(self.faults), **extra)
        record.extra["turns"] = {
            "seat": self.seat,
            "game": self._begin().seats[self.seat].game_id,
            "seeds": [decision.seed for decision in self.decisions()],
        }
        return json.dumps(record.to_json())
