"""The server process: it holds the gRPC port and keeps remote bots' clocks, and so does no other work."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.api.calls import LEAGUE, LOCK_SECONDS, RefusalInterceptor
from arena.api.forwarding import SiteLink, forwarding_handler
from arena.api.lobby import Lobby, Relay
from arena.games.errors import ArenaError
from arena.league.bootstrap import open_arena, renew_admin_token
from arena.league.bots import arrivals
from arena.league.ladders.conditions import longest_thought
from arena.processes.daemons import Daemon, tell_supervisor
from arena.protocol.channels import server_options, silence_seconds
from arena.protocol.home import address, is_loopback
from arena.protocol.relay.v1.relay_pb2_grpc import add_RelayServicer_to_server
from arena.referee.streams import REFEREE_SERVICE, referee_handler
from arena.server.listening import LaunchPlan, Listening
from arena.server.tls import server_credentials
from arena.server.upkeep import Health, keep_reporting_arrivals, until_replaced
from arena.settings import Settings, load_settings
from arena.store.database import Database
from arena.store.facts import RELAY_SECRET, RELAY_URL, fact
from arena.store.models import Fact
from arena.store.schema import require_suitable
from arena.use_cases import Arena, OpenStreams

_THREADS = 16
_REFLECTED = (LEAGUE.full_name, REFEREE_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME)


def _open_database(settings: Settings) -> Database:
    with closing(Database(settings.database)) as unready:
        require_suitable(unready, embedded_broker=not settings.broker_url)
    database = open_arena(settings).pinned()
    renew_admin_token(database, settings)
    return database


def _open_ports(server: grpc.aio.Server, listening: Listening) -> Listening:
    """Open the gRPC ports, and return `listening` with the numbers that they were given."""
    public = address(listening.host, listening.grpc_port)
    try:
        if listening.tls:
            port = server.add_secure_port(public, server_credentials(listening.certificate, listening.key))
        else:
            port = server.add_insecure_port(public)
        if is_loopback(listening.host) and not listening.tls:
            return replace(listening, grpc_port=port)
        local_port = server.add_insecure_port(address("127.0.0.1", listening.local_port))
        return replace(listening, grpc_port=port, local_port=local_port)
    except RuntimeError:
        raise ArenaError(f"Cannot listen on {public}. Choose another --grpc-port, or 0 for any free one.") from None


async def serve(plan: LaunchPlan, daemon: Daemon) -> None:
    """Serve gRPC until the process ends. All state is in the database, so there is no orderly shutdown."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    settings = load_settings()
    database = _open_database(settings)

    with database.read() as session:
        limits = longest_thought(session), settings.grace_seconds
    server = grpc.aio.server(options=server_options(*limits), interceptors=[RefusalInterceptor()])
    plan = plan._replace(listening=_open_ports(server, plan.listening))
    arena, site = Arena(database.impatient(LOCK_SECONDS), settings, plan.server_info()), SiteLink(plan.site_socket)
    streams = OpenStreams(settings)
    lobby, healthy = Lobby(arena, streams, site, silence_seconds(*limits)), Health(database, site)
    with database.write() as session:
        session.merge(Fact(name=RELAY_URL, value=plan.listening.relay_url))
        arrivals.report(session, settings.home)
        add_RelayServicer_to_server(Relay(lobby, fact(session, RELAY_SECRET)), server)
    server.add_generic_rpc_handlers([forwarding_handler(arena, streams, site), referee_handler(lobby.play)])
    health_pb2_grpc.add_HealthServicer_to_server(healthy.servicer, server)
    reflection.enable_server_reflection(_REFLECTED, server)

    await server.start()
    tell_supervisor(plan.to_json())
    await daemon.run_until_one_ends(
        healthy.report(),
        healthy.probe(),
        lobby.keep_presence(),
        keep_reporting_arrivals(database, settings.home),
        until_replaced(database),
    )


if __name__ == "__main__":
    # The loop is left open: closing it would wait for any call that is stuck on the database.
    plan = LaunchPlan.from_json(sys.argv[1])
    Daemon("server").run(lambda daemon: asyncio.new_event_loop().run_until_complete(serve(plan, daemon)))
