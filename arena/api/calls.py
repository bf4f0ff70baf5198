"""What every RPC goes through: its token, its access rule, and the count of open streams."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import grpc

from arena.league.accounts import Caller, authenticate
from arena.league.errors import LimitError, UnauthenticatedError
from arena.league.reports.server import ServerInfo
from arena.protocol.v1 import league_pb2
from arena.settings import Settings
from arena.store.database import Database

Context = grpc.aio.ServicerContext[Any, Any]

LEAGUE = league_pb2.DESCRIPTOR.services_by_name["League"]
STALL_SECONDS = 60
LOCK_SECONDS = 40
"""How long a call waits for the write lock: less than a client waits for the call, so that it hears the cause."""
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
    info: ServerInfo
    _streams: Counter[int] = field(default_factory=Counter)

    async def caller(self, context: Context, access: Access) -> Caller:
        token = bearer_token(context)
        if access is Access.ANYONE:
            with suppress(UnauthenticatedError):
                return await asyncio.to_thread(self.authenticate, token) if token else _NOBODY
            return _NOBODY
        caller = await asyncio.to_thread(self.authenticate, token)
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
