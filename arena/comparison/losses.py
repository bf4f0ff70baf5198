"""Finds the first decision at which a bot and a rival with the same cards chose differently."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from arena.games.actions import Action
from arena.games.deals import MatchDeals
from arena.games.game import Variant
from arena.games.records import record_game
from arena.games.replay import choices
from arena.protocol.faults import GameFault, record_keys
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.games import Game
from arena.referee.house import FILLER, house_player
from arena.referee.matches import Match

LOSSES_LISTED: Final = 5


class Decision(NamedTuple):
    hand: int
    """From 1."""
    earlier: Sequence[str]
    """All the actions of the hand before this one."""
    legal: list[Action]
    chose: str
    seed: int

    @property
    def action(self) -> int:
        return len(self.earlier) + 1


@dataclass(frozen=True)
class SeatedGame:
    """A finished game, and the position of the player whose decisions matter."""

    variant: Variant
    deals: MatchDeals
    deal: int
    rotation: int
    bots: Sequence[str]
    """By position, as are the scores."""
    scores: Sequence[float]
    actions: Sequence[str]
    position: int
    notes: Mapping[int, str] | None = None
    """By the index of the action. A server leaves them out, since organisers can read a review."""
    faults: Sequence[GameFault] = ()

    @property
    def seat(self) -> int:
        return self.deals.seating(self.deal, self.rotation).index(self.position)

    @property
    def score(self) -> float:
        return self.scores[self.position]

    def _begin(self) -> Game:
        players = [house_player(FILLER)] * self.variant.players  # None of them is asked.
        return Game(Match(self.variant, players, self.deals, 0), self.deal, self.rotation, logged=False)

    def decisions(self) -> list[Decision]:
        """Return the turns that the referee put to this player."""
        game = self._begin()
        state, seat = game.state, game.seats[self.seat]
        decisions = []
        for earlier, legal, played in choices(state, self.actions, seat.number):
            decisions.append(Decision(state.hand + 1, earlier, legal, played, seat.turn_seed))
            seat.turns += 1
        return decisions

    def record(self) -> str:
        """Return the game as one line of JSON, with what is needed to put the player's turns again."""
        names = [self.bots[position] for position in self.deals.seating(self.deal, self.rotation)]
        record = record_game(self.variant, self.deals.deal(self.deal, self.rotation), self.actions, names, self.notes)
        record.extra.update(record_keys(self.faults))
        record.extra["turns"] = {
            "seat": self.seat,
            "game": self._begin().seats[self.seat].game_id,
            "seeds": [decision.seed for decision in self.decisions()],
        }
        return json.dumps(record.to_json())


def explain_loss(pairs: Iterable[tuple[SeatedGame, SeatedGame]]) -> pb.Loss | None:
    """Return the first differing decision in the game that the bot lost by most, among those that have one.

    Each pair holds one of the bot's games on a deal, and a rival's game in the same seat.
    """
    for own, rival in sorted(pairs, key=lambda pair: pair[0].score - pair[1].score):
        if own.score < rival.score and (difference := first_difference(own.decisions(), rival.decisions())):
            mine, theirs = difference
            return pb.Loss(
                seat=own.seat,
                rotation=own.rotation,
                rival_rotation=rival.rotation,
                hand=mine.hand,
                action=mine.action,
                chose=mine.chose,
                rival=rival.bots[rival.position],
                rival_chose=theirs.chose,
                same_position=mine.earlier == theirs.earlier,
                score=own.score,
                rival_score=rival.score,
                record=own.record(),
                rival_record=rival.record(),
            )
    return None


def first_difference(own: Sequence[Decision], rival: Sequence[Decision]) -> tuple[Decision, Decision] | None:
    """Other seats may have played differently too, so a difference counts only if both choices were open to both.

    The replay viewer has the same rule in viewer/static/pairing.js, since a saved page has no server to ask.
    """
    for hand in sorted({decision.hand for decision in own}):
        both = ([decision for decision in decisions if decision.hand == hand] for decisions in (own, rival))
        for mine, theirs in zip(*both, strict=False):
            if mine.chose != theirs.chose and theirs.chose in mine.legal and mine.chose in theirs.legal:
                return mine, theirs
    return None
