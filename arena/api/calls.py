"""What every RPC goes through: its token, its access rule, and the status of its refusal."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import grpc
from sqlalchemy.exc import OperationalError

from arena.games.errors import ArenaError
from arena.hosting.errors import HostError
from arena.league.accounts import Caller, authenticate
from arena.league.errors import ForbiddenError, LimitError, NotFoundError, UnauthenticatedError
from arena.league.reports.server import Frontage
from arena.referee.seats import BotFaultError
from arena.settings import Settings
from arena.store.database import Database

log = logging.getLogger(__name__)

Context = grpc.aio.ServicerContext[Any, Any]

STALL_SECONDS = 60
_LONGEST_DETAILS = 1500
_STATUSES = {
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    UnauthenticatedError: grpc.StatusCode.UNAUTHENTICATED,
    ForbiddenError: grpc.StatusCode.PERMISSION_DENIED,
    LimitError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    HostError: grpc.StatusCode.UNAVAILABLE,
}
_NOBODY = Caller(0, "nobody", admin=False)


class Access(Enum):
    ANYONE = "anyone"
    USER = "user"
    ADMIN = "admin"


@dataclass
class Arena:
    """What the services share."""

    database: Database
    settings: Settings
    frontage: Frontage
    _streams: Counter[int] = field(default_factory=Counter)

    async def caller(self, context: Context, access: Access) -> Caller:
        if access is Access.ANYONE:
            return _NOBODY
        caller = await asyncio.to_thread(self.authenticate, bearer_token(context))
        if access is Access.ADMIN:
            caller.require_admin()
        return caller

    def authenticate(self, token: str | None) -> Caller:
        with self.database.read() as session:
            return authenticate(session, token)

    @contextmanager
    def stream_of(self, caller: Caller) -> Iterator[None]:
        """Count an open stream. Those with no token share one user's allowance."""
        if self._streams.total() >= self.settings.streams:
            raise LimitError(f"The server has its limit of {self.settings.streams} open streams. Try again later.")
        if not caller.admin and self._streams[caller.id] >= self.settings.streams_a_user:
            raise LimitError(f"You have the limit of {self.settings.streams_a_user} open streams. Close one first.")
        self._streams[caller.id] += 1
        try:
            yield
        finally:
            self._streams[caller.id] -= 1


def bearer_token(context: Context) -> str | None:
    header = str(dict(context.invocation_metadata() or ()).get("authorization", ""))
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


@asynccontextmanager
async def refusals(context: Context) -> AsyncIterator[None]:
    """End the call with the status that suits what is raised."""
    try:
        yield
    except ArenaError as error:
        status = _STATUSES.get(type(error), grpc.StatusCode.INVALID_ARGUMENT)
        await context.abort(status, str(error).encode(errors="replace")[:_LONGEST_DETAILS].decode(errors="ignore"))
    except BotFaultError as fault:
        await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"The bot {fault}.")
    except OperationalError as error:
        log.warning("the database is not answering", extra={"cause": str(error.orig)})
        await context.abort(grpc.StatusCode.UNAVAILABLE, "its database is not answering")
    except grpc.aio.BaseError:
        raise
    except Exception:
        log.exception("a call failed")
        await context.abort(grpc.StatusCode.UNKNOWN, "The server failed. Its log has the details.")
