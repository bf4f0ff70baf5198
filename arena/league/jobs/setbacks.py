"""Words and logs the host's failures in leased work."""

import logging

import grpc
from sqlalchemy.exc import OperationalError

from arena.hosting.errors import HostError
from arena.league.leases import Setback
from arena.processes.daemons import Outage
from arena.referee.relay import RelayLostError

log = logging.getLogger(__name__)

_SERVER_AWAY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class Setbacks:
    def __init__(self) -> None:
        self._waiting = Outage("matches are waiting for an outage to end")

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
    # A submission's owner is told what the host lacks, since they may be able to do without it.
    return Setback(
        str(error) if for_owner and isinstance(error, HostError) else f"its worker met {type(error).__name__}"
    )
