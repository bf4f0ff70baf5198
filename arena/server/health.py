"""Monitors the database and the site process. All health checks read the latest result."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
from grpc_health.v1 import health, health_pb2
from sqlalchemy.exc import SQLAlchemyError

from arena.api.calls import LEAGUE
from arena.api.site_link import SiteLink
from arena.protocol.relay.v1.site_pb2 import ReportRequest
from arena.referee.streams import REFEREE_SERVICE
from arena.store.database import Database, ReplacedError, UnavailableError
from arena.store.outages import SILENT
from arena.store.write_probe import why_writes_fail

log = logging.getLogger(__name__)

_PROBE_SECONDS, _REPORT_SECONDS, _REPLACED_SECONDS = 2.0, 1.0, 0.5
_PATIENCE_SECONDS = 30


class Health:
    """Probes the database and publishes the result.

    It runs in the server because the site process, under load, would hold the write lock for far longer.
    """

    def __init__(self, database: Database, site: SiteLink) -> None:
        self._database, self._site = database, site
        self._trouble = ""
        self.servicer = health.aio.HealthServicer()

    async def probe(self) -> None:
        # A thread of its own, as the others may all be waiting for the write lock.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        while True:
            attempt = loop.run_in_executor(thread, why_writes_fail, self._database)
            if not (await asyncio.wait([attempt], timeout=_PATIENCE_SECONDS))[0]:
                self._note(SILENT)
            with suppress(ReplacedError):
                self._note(await attempt or "")
            await asyncio.sleep(_PROBE_SECONDS)

    def _note(self, trouble: str) -> None:
        if trouble and trouble != self._trouble:
            log.warning("writes are failing", extra={"cause": trouble})
        elif self._trouble and not trouble:
            log.info("writes work again")
        self._trouble = trouble

    async def report(self) -> None:
        """Keep gRPC's health service and the site's /healthz up to date."""
        answered_at = time.monotonic()
        while True:
            site_is_up = time.monotonic() - answered_at < _PATIENCE_SECONDS
            writes = not self._trouble
            both = writes and site_is_up
            for service, serving in {"": both, LEAGUE.full_name: both, REFEREE_SERVICE: writes}.items():
                response = health_pb2.HealthCheckResponse
                await self.servicer.set(service, response.SERVING if serving else response.NOT_SERVING)
            with suppress(grpc.RpcError):
                await self._site.stub.Report(ReportRequest(trouble=self._trouble), timeout=5)
                answered_at = time.monotonic()
            await asyncio.sleep(_REPORT_SECONDS)


async def until_replaced(database: Database) -> None:
    """Return when the data has been replaced. Tokens, the relay's secret and bots' ids all came from the old data."""
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    while True:
        try:
            await loop.run_in_executor(thread, database.check)
        except ReplacedError:
            log.info("starting afresh: the database has been restored or upgraded")
            return
        except (UnavailableError, SQLAlchemyError):
            pass
        await asyncio.sleep(_REPLACED_SECONDS)
