"""Words and logs the host's failures in leased work."""

import logging

import grpc
from sqlalchemy.exc import OperationalError

from arena.games.errors import GameError, GameMissingError
from arena.games.families import game_fault
from arena.hosting.errors import HostError
from arena.league.leases import Setback
from arena.processes.daemons import Outage
from arena.referee.relay import RelayLostError
from arena.store.database import Database
from arena.store.models import Tournament

log = logging.getLogger(__name__)

_SERVER_AWAY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class Setbacks:
    def __init__(self) -> None:
        self._waiting = Outage("matches are waiting for an outage to end")
        self._lacking: dict[str, Outage] = {}
        self._noted: set[tuple[int, str]] = set()

    def lacks_game(self, error: GameError, database: Database, tournament_id: int | None) -> None:
        """Say that this worker has left a job to the others: in its log, and once in the tournament's notes."""
        self._lacking.setdefault(error.game, Outage("cannot play a game, and leaves it to others")).goes_on(str(error))
        if tournament_id and (tournament_id, note := f"A worker left it to the others: {error}.") not in self._noted:
            with database.write() as session:
                tournament = session.get_one(Tournament, tournament_id)
                tournament.add_notes(*{note} - {*tournament.notes})
            self._noted.add((tournament_id, note))

    def of(self, error: Exception, job: str, for_owner: bool) -> Setback:
        setback = _setback(error, for_owner)
        if setback.outage:
            self._waiting.goes_on(setback.cause)
        else:
            foreseen = isinstance(error, HostError | OSError)
            details = {"job": job, "cause": str(error) if foreseen else setback.cause}
            log.error("a job failed, and will be tried again", extra=details, exc_info=None if foreseen else error)
        return setback


def _setback(error: Exception, for_owner: bool) -> Setback:
    """Anyone may read a match's cause, and an error's own text may hold paths or queries."""
    if isinstance(error, RelayLostError):
        return Setback("the server's relay did not answer", outage=error.code in _SERVER_AWAY)
    if isinstance(error, OperationalError):
        return Setback("its worker lost the database", outage=True)
    if fault := game_fault(error):
        return Setback(str(fault), outage=isinstance(fault, GameMissingError))
    # A submission's owner is told what the host lacks, since they may be able to do without it.
    return Setback(
        str(error) if for_owner and isinstance(error, HostError) else f"its worker met {type(error).__name__}"
    )
