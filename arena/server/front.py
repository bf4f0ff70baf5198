"""The server process: the gRPC services and the site, on one event loop."""

import asyncio
import json
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import grpc
import uvicorn
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from sqlalchemy.exc import SQLAlchemyError

from arena.api.calls import Arena
from arena.api.league import LEAGUE, league_handler
from arena.api.lobby import Lobby
from arena.api.relay import Relay
from arena.daemons import Daemon
from arena.games.errors import ArenaError
from arena.league.founding import RELAY_SECRET, RELAY_URL, fact, open_arena, renew_admin_token
from arena.league.reports.server import Frontage
from arena.protocol.channels import SERVER_OPTIONS
from arena.protocol.hosts import address, is_loopback
from arena.protocol.relay.v1.relay_pb2_grpc import add_RelayServicer_to_server
from arena.referee.streams import REFEREE_SERVICE, referee_handler
from arena.server.listening import Listening, bind
from arena.settings import load_settings
from arena.store.database import Database, ReplacedError
from arena.store.models import Fact
from arena.web.app import create_app

log = logging.getLogger("arena.server")

_THREADS = 32
_HEALTH_SECONDS = 0.5
_SERVICES = (LEAGUE.full_name, REFEREE_SERVICE)


class _Site(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # They are the Daemon's.


def _open_ports(server: grpc.aio.Server, listening: Listening) -> tuple[int, str]:
    """Return the public gRPC port, and the address that this machine's own clients use."""
    public = address(listening.host, listening.grpc_port)
    try:
        if listening.tls:
            pair = Path(listening.key).read_bytes(), Path(listening.certificate).read_bytes()
            port = server.add_secure_port(public, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(public)
        if is_loopback(listening.host) and not listening.tls:
            return port, address(listening.host, port)
        return port, address("127.0.0.1", server.add_insecure_port(address("127.0.0.1", listening.local_port)))
    except RuntimeError:
        raise ArenaError(f"Cannot listen on {public}. Choose another --grpc-port, or 0 for any free one.") from None


async def _report_health(database: Database, servicer: health.aio.HealthServicer) -> None:
    """Return when the data has been replaced, so that the server starts afresh."""
    while True:
        try:
            await asyncio.to_thread(database.check)
            status = health_pb2.HealthCheckResponse.SERVING
        except ReplacedError:
            # The admin's token, the relay's secret and the remote bots' ids all came from the old data.
            log.info("starting afresh: the database has been restored or upgraded")
            return
        except (ArenaError, SQLAlchemyError):
            status = health_pb2.HealthCheckResponse.NOT_SERVING
        for service in ("", *_SERVICES):
            await servicer.set(service, status)
        await asyncio.sleep(_HEALTH_SECONDS)


async def serve(listening: Listening, workers: int) -> None:
    """It holds nothing that the database does not, so it is simply ended, and its clients dial again."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    settings = load_settings()
    database = open_arena(settings).pinned()
    renew_admin_token(database, settings)

    server, site_socket = grpc.aio.server(options=SERVER_OPTIONS), bind(listening.host, listening.port, "--port")
    (grpc_port, local), port = _open_ports(server, listening), site_socket.getsockname()[1]
    secure = "s" if listening.tls else ""
    web, public = f"http{secure}://{address(listening.name, port)}", address(listening.name, grpc_port)
    arena = Arena(database, settings, Frontage(web, public, listening.tls, workers))
    lobby, healthy = Lobby(arena), health.aio.HealthServicer()
    with database.write() as session:
        session.merge(Fact(name=RELAY_URL, value=f"grpc{secure}://{public}"))
        add_RelayServicer_to_server(Relay(lobby, fact(session, RELAY_SECRET)), server)
    server.add_generic_rpc_handlers([league_handler(arena), referee_handler(lobby.play)])
    health_pb2_grpc.add_HealthServicer_to_server(healthy, server)
    reflection.enable_server_reflection([*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    site = _Site(
        uvicorn.Config(
            create_app(database, settings, arena.frontage),
            log_config=None,
            access_log=False,
            ssl_certfile=listening.certificate or None,
            ssl_keyfile=listening.key or None,
        )
    )

    await server.start()
    chores = [site.serve([site_socket]), lobby.call_the_roll(), _report_health(database, healthy)]
    tasks = [asyncio.create_task(chore) for chore in chores]
    ports = {"port": port, "grpc_port": grpc_port, "local_port": int(local.rpartition(":")[2])}
    print(json.dumps({"web": web, "grpc": public, "local": local, "ports": ports}), flush=True)
    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    ended.pop().result()


def main(_daemon: Daemon) -> None:
    # The loop is left open: closing it would wait for any call that is stuck on the database.
    asyncio.new_event_loop().run_until_complete(serve(Listening(**json.loads(sys.argv[1])), int(sys.argv[2])))


if __name__ == "__main__":
    Daemon("server").run(main)
