"""Plays a leased batch of matches with remote bots, and hands back each match that must wait."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.league.jobs.batches import Batch, Played, Suspension
from arena.league.jobs.recording import CHECKPOINT_SECONDS, Recorder
from arena.league.jobs.remote_batches import must_stand_back
from arena.league.tournaments.absences import given_up_on
from arena.protocol.faults import FaultKind
from arena.ratings.luck import Baselines, baselines_of
from arena.referee.fresh_tables import FreshTables
from arena.referee.matches import Offence, Player
from arena.referee.relay import RelayLostError
from arena.settings import Settings
from arena.store.database import Database
from arena.store.models import Tournament

T = TypeVar("T")

_LOOK_SECONDS, _OUTAGE_SECONDS = 0.1, 1.0
_GIVEN_UP = Offence(FaultKind.DISCONNECTED, "was away for too long, or an organiser retired it")


class RemoteBatchInPlay:
    def __init__(
        self,
        database: Database,
        batch: Batch,
        players: Mapping[int, Player],
        settings: Settings,
        is_interrupted: Callable[[], bool],
    ) -> None:
        self._database, self._batch, self._players, self._is_interrupted = database, batch, players, is_interrupted
        self._ids: dict[Player | None, int] = {player: id_ for id_, player in players.items()}
        self._renewal_seconds, self._renewed_at = settings.lease_seconds / 5, time.monotonic()
        with database.read() as session:
            self._recorder = Recorder(session, batch, players)
            given_up = given_up_on(session, batch.tournament_id)
        self.tables = FreshTables(list(self._recorder.matches.values()))
        self._give_up_on(given_up)
        self._lost_the_server = False

    async def play(self) -> None:
        """If interrupted, or if the server is lost, save every game as it stands. The latter raises RelayLostError."""
        playing, baselines = asyncio.create_task(self.tables.play()), asyncio.create_task(self._play_baselines())
        try:
            await self._watch(playing, baselines)
            failure = playing.exception() if playing.done() else None
            self._lost_the_server = isinstance(failure, RelayLostError)
            if failure and not self._lost_the_server:
                raise failure
            self.tables.suspend(self._recorder.matches.values())
            while self._lacks_baselines() and not (baselines.done() or self._is_interrupted()):
                await asyncio.sleep(_LOOK_SECONDS)
                await self._report_if_due()
            if baselines.done():
                baselines.result()
            while await self._report(is_last=True) and not self._is_interrupted():
                pass
            if failure:
                raise failure
        finally:
            for task in (playing, baselines):
                task.cancel()
            await asyncio.wait([playing, baselines])

    async def _watch(self, playing: asyncio.Task[None], baselines: asyncio.Task[None]) -> None:
        while not (playing.done() or self._is_interrupted()):
            await asyncio.wait([playing], timeout=_LOOK_SECONDS)
            if baselines.done():
                baselines.result()
            # The last results wait for the bots' logs, which come when their processes have ended.
            if not playing.done() and self.tables.in_play:
                await self._report_if_due()

    async def _play_baselines(self) -> None:
        """Play the baselines of the matches that have begun, a deal at a time, while the bots think."""
        recorder = self._recorder
        while True:
            for match_id in self._lacks_baselines(begun=True):
                match, actions, scores = recorder.matches[match_id], [], []
                for deal in range(match.deal_count):
                    if match_id not in recorder.unstored:
                        break
                    played = baselines_of(match.variant, match.deals, [deal])
                    actions.append(played.actions[0])
                    scores.append(played.scores[0])
                    await asyncio.sleep(0)
                else:
                    recorder.baselines[match_id] = Baselines(actions, scores)
            await asyncio.sleep(_LOOK_SECONDS)

    def _lacks_baselines(self, begun: bool = False) -> list[int]:
        """Return the ids of the finished matches that lack them, and with `begun` of those in play too."""
        recorder, also = self._recorder, self.tables.begun if begun else ()
        return [
            match_id
            for match_id, saved in recorder.unstored.items()
            if (saved.match in also or saved.match.finished) and match_id not in recorder.baselines
            if self._batch.luck_share is not None
        ]

    async def _report_if_due(self) -> None:
        if time.monotonic() - self._recorder.reported_at > min(CHECKPOINT_SECONDS, self._renewal_seconds):
            await self._report(is_last=False)

    async def _report(self, is_last: bool) -> bool:
        """Store the news, and act on what the database says. Return whether any match is left to store."""
        recorder, news = self._recorder, self._take_played()
        is_last, left = is_last and not recorder.unstored, set(recorder.unstored)
        renew = time.monotonic() - self._renewed_at > self._renewal_seconds

        def store(session: Session) -> tuple[set[int], set[int], bool]:
            recorder.store(session, news)
            if is_last:
                recorder.close(session)
            elif renew and left:
                recorder.store_remote_paces(session)
                self._batch.lease.extend(session)
            tournament = session.get_one(Tournament, self._batch.tournament_id)
            lost = left - self._batch.lease.held_ids(session)
            return lost, given_up_on(session, tournament.id), must_stand_back(session, tournament)

        lost, given_up, stand_back = await self._write(store)
        self._renewed_at = time.monotonic() if renew else self._renewed_at
        self.tables.brake.applied |= stand_back
        self._give_up_on(given_up)
        self.tables.suspend(recorder.unstored.pop(match_id).match for match_id in lost)
        return not is_last

    def _take_played(self) -> Played:
        if self._is_interrupted():  # The same signal may have reached its hosted bots, so no new fault is believed.
            for match_id, saved in list(self._recorder.unstored.items()):
                if saved.has_new_faults:
                    del self._recorder.unstored[match_id]
        news = self._recorder.take_played()
        for match_id, saved in list(self._recorder.unstored.items()):
            if saved.match in self.tables.suspended:
                absent = self._ids.get(self.tables.suspended[saved.match])
                news.suspended[match_id] = Suspension(saved.suspension(), absent, not self._lost_the_server)
                del self._recorder.unstored[match_id]
                self._recorder.baselines.pop(match_id, None)
        return news

    def _give_up_on(self, version_ids: set[int]) -> None:
        for version_id in version_ids & self._players.keys():
            self.tables.give_up_on(self._players[version_id], _GIVEN_UP)

    async def _write(self, action: Callable[[Session], T]) -> T:
        """Write, however long the database is away. Games that were played and not stored would get new cards."""

        def write() -> T:
            with self._database.write() as session:
                return action(session)

        while True:
            try:
                return await asyncio.to_thread(write)
            except OperationalError:
                await asyncio.sleep(_OUTAGE_SECONDS)
