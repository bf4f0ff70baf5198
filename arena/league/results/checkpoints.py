"""Saves the games of unfinished matches, so that a batch can end, or die, without losing them.

A checkpoint holds the games since the one before, and everyone's conduct so far. Later releases must still read every
`format`, since an arena may be upgraded or backed up in mid-tournament. A suspended match has a last one
with its games in flight. That is deleted when the match goes on, since the bots then see more of them.
"""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from arena.games.actions import action
from arena.protocol.faults import Fault, FaultKind
from arena.referee.matches import Conduct, Match, Note, SavedGame
from arena.store import models
from arena.store.models import Checkpoint

_FORMAT = 1
SUSPENSION = 2**31 - 1
"""The number of that last checkpoint."""


class SavedMatch:
    """A match in play, and how much of it has been saved."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self._saved = [0] * match.deal_count
        """By deal: how many rotations."""
        self._saved_number = 0

    @property
    def number(self) -> int:
        """Return the number of its next checkpoint, which grows with every game and every fault."""
        return self.match.games_played + sum(len(conduct.faults) for conduct in self.match.conduct)

    @property
    def has_news(self) -> bool:
        return self.number > self._saved_number

    @property
    def has_new_faults(self) -> bool:
        return self.number - self.match.games_played > self._saved_number - sum(self._saved)

    def take_news(self) -> bytes:
        """Return a checkpoint's data, and count its games as saved."""
        match = self.match
        games = [
            (deal, match.scores[deal][index], "\n".join(match.actions[deal][index]))
            for deal, saved in enumerate(self._saved)
            for index in range(saved, len(match.scores[deal]))
        ]
        self._saved, self._saved_number = list(map(len, match.scores)), self.number
        return self._packed(games=games)

    def suspension(self) -> bytes | None:
        """Return the data of the last checkpoint, or None if no game has begun."""
        in_flight = [(*place, "\n".join(game.actions), game.notes) for place, game in self.match.in_flight.items()]
        return self._packed(games=[], in_flight=in_flight) if in_flight or self.number else None

    def _packed(self, **parts: object) -> bytes:
        content = {"format": _FORMAT, **parts, "conduct": list(map(vars, self.match.conduct))}
        return zlib.compress(json.dumps(content).encode(), 1)

    def resume(self, data: bytes) -> None:
        """Add the next checkpoint's games to the match."""
        content, match = json.loads(zlib.decompress(data)), self.match
        for deal, scores, actions in content["games"]:
            match.scores[deal].append(scores)
            match.actions[deal].append(list(map(action, actions.split("\n"))))
            self._saved[deal] += 1
        match.games_played += len(content["games"])
        for deal, rotation, actions, notes in content.get("in_flight", ()):
            played = actions.split("\n") if actions else []
            match.in_flight[deal, rotation] = SavedGame(played, [Note(*note) for note in notes])
        for position, saved in enumerate(content["conduct"]):
            faults = [Fault(FaultKind(kind), *rest) for kind, *rest in saved["faults"]]
            match.conduct[position] = Conduct(**saved | {"faults": faults, "counts": Counter(saved["counts"])})
        self._saved_number = self.number


def stored_checkpoints(session: Session, match_ids: Collection[int]) -> list[tuple[int, bytes]]:
    stored = select(Checkpoint.match_id, Checkpoint.data).where(Checkpoint.match_id.in_(match_ids))
    return [(match_id, data) for match_id, data in session.execute(stored.order_by(Checkpoint.number))]


def take_suspensions(session: Session, match_ids: Collection[int]) -> list[tuple[int, bytes]]:
    taken = delete(Checkpoint).where(Checkpoint.match_id.in_(match_ids), Checkpoint.number == SUSPENSION)
    return [(id_, data) for id_, data in session.execute(taken.returning(Checkpoint.match_id, Checkpoint.data))]


def saved_games(session: Session, match_ids: Collection[int]) -> dict[int, list[tuple[int, int]]]:
    """Return the deal and the rotation of each finished game, by match id."""
    games: dict[int, list[tuple[int, int]]] = defaultdict(list)
    rotations: Counter[tuple[int, int]] = Counter()
    for match_id, data in stored_checkpoints(session, match_ids):
        for deal, *_ in json.loads(zlib.decompress(data))["games"]:
            games[match_id].append((deal, rotations[match_id, deal]))
            rotations[match_id, deal] += 1
    return games


def drop_outdated_checkpoints(session: Session, match_ids: Collection[int], rules_version: int) -> None:
    """Drop games that were played under other rules, since a match has one version of them.

    Such a match stops counting as suspended, so that its remote bots get cards that they have not seen.
    """
    outdated = Checkpoint.match_id.in_(match_ids), Checkpoint.rules_version != rules_version
    if dropped := set(session.scalars(delete(Checkpoint).where(*outdated).returning(Checkpoint.match_id))):
        session.execute(update(models.Match).where(models.Match.id.in_(dropped)).values(suspended=False))


def drop_checkpoints(session: Session, match_ids: Collection[int] | Select[int]) -> None:
    session.execute(delete(Checkpoint).where(Checkpoint.match_id.in_(match_ids)))
