"""`arena up`, `worker` and `status`."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import client, print_message
from arena.cli.rendering.output import JsonFlag, note, say
from arena.games.errors import ArenaError
from arena.protocol.hosts import address
from arena.server.listening import DEFAULT_GRPC_PORT, DEFAULT_PORT, Listening

if TYPE_CHECKING:
    from arena.protocol.v1 import league_pb2 as pb
    from arena.server.supervisor import Supervisor
    from arena.settings import Settings
    from arena_sdk import Client

_READY_SECONDS = 90

Workers = Annotated[int | None, typer.Option(min=0, max=256, help="Workers to start. [default: one a core, up to 8]")]


@contextmanager
def running_arena(listening: Listening, workers: int | None) -> Iterator[tuple["Supervisor", "Client"]]:
    """Yield an arena that is ready, and its admin's client. Ctrl-C and SIGTERM stop it in good order."""
    from arena.processes.supervision import stop_signals

    signals = stop_signals()
    for number in signals:
        signal.signal(number, signal.default_int_handler)

    from arena.server.supervisor import Supervisor
    from arena.settings import load_settings

    settings = load_settings()
    count = min(os.cpu_count() or 1, 8) if workers is None else workers
    with Supervisor(settings, listening, count, alert=note) as supervisor:
        try:
            with _admin_when_ready(supervisor, settings) as admin:
                yield supervisor, admin
        finally:
            for number in signals:  # A second Ctrl-C must not cut the stopping short.
                signal.signal(number, lambda *_: None)


@contextmanager
def _admin_when_ready(supervisor: "Supervisor", settings: "Settings") -> Iterator["Client"]:
    from arena.protocol.home import ADMIN_TOKEN_FILE
    from arena_sdk.client import Client
    from arena_sdk.endpoint import UnreachableError
    from arena_workers.broker import check_broker

    check_broker(settings)
    supervisor.await_server()
    with Client(f"grpc://{supervisor.server['local']}", (settings.home / ADMIN_TOKEN_FILE).read_text()) as admin:
        deadline = time.monotonic() + _READY_SECONDS
        while True:
            with suppress(UnreachableError):
                if (server := admin.server()).ready:
                    break
            if time.monotonic() > deadline:
                raise ArenaError(f"The workers did not come up; see {supervisor.journal.path}.")
            time.sleep(0.1)
        if server.workers and not server.sandbox:
            note("No sandbox, so only admins' bots and remote bots can play. `arena doctor` says how to mend that.")
        yield admin


def await_local_server(home: Path) -> None:
    """If a server runs in this home, return once it answers. It starts afresh after a restore."""
    from arena.processes.home_lock import home_is_held
    from arena.protocol.home import SERVER_FILE, read_json
    from arena_sdk.client import Client
    from arena_sdk.endpoint import UnreachableError

    deadline = time.monotonic() + _READY_SECONDS
    while home_is_held(home):
        if local := read_json(home / SERVER_FILE).get("local"):
            with suppress(UnreachableError), Client(f"grpc://{local}", "") as anyone:
                anyone.server()
                return
        if time.monotonic() > deadline:
            raise ArenaError(f"The server has not come back. See its log in {home / 'logs'}.")
        time.sleep(0.2)


def serve_on(supervisor: "Supervisor") -> None:
    note(f"Card Arena is at {supervisor.server['web']} (gRPC {supervisor.server['grpc']}). Ctrl-C stops it.")
    if (at := supervisor.listening).public_url or at.public_grpc:
        note(f"It listens on {address(at.host, at.port)} (gRPC {address(at.host, at.grpc_port)}).")
    note(f"Log: {supervisor.journal.path}")
    while True:
        signal.pause()


def up(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The site's port; 0 picks a free one.")] = DEFAULT_PORT,
    grpc_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port for bots and clients.")
    ] = DEFAULT_GRPC_PORT,
    workers: Workers = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    public_name: Annotated[str, typer.Option(help="The host name by which others reach this machine.")] = "",
    public_url: Annotated[str, typer.Option(help="The site's address behind a proxy: https://HOST[:PORT].")] = "",
    public_grpc: Annotated[str, typer.Option(help="gRPC's address behind a proxy: grpcs://HOST[:PORT].")] = "",
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate chain, for both ports.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow listening beyond loopback without TLS.")] = False,
) -> None:
    """Run the server, the site, the scheduler and the workers."""
    certificate, key = str(tls_cert or ""), str(tls_key or "")
    listening = Listening(host, port, grpc_port, public_name, certificate, key, insecure, public_url, public_grpc)
    with suppress(KeyboardInterrupt), running_arena(listening, workers) as (supervisor, _):
        serve_on(supervisor)


def worker() -> None:
    """Run one more worker. On another machine, set ARENA_DATABASE_URL and ARENA_BROKER_URL."""
    from arena_workers.worker import main

    main()


def status(as_json: JsonFlag = False) -> None:
    """Show the server. Waits for one that is starting, and exits 0 once it is ready."""
    server = _ready_server()
    if as_json:
        print_message(server)
        return
    say(f"Card Arena {server.version} is ready.")
    say(f"Site     {server.web}")
    say(f"gRPC     {server.grpc}{' (TLS)' if server.tls else ''}")
    say(f"Workers  {server.workers}")
    say("Sandbox  " + ("yes" if server.sandbox else "no: only admins' bots and remote bots can play"))


def _ready_server() -> "pb.Server":
    from arena.processes.home_lock import home_is_held
    from arena.protocol.home import arena_home
    from arena_sdk.endpoint import UnreachableError

    started = time.monotonic()
    while True:
        waited = time.monotonic() - started
        try:
            with client() as arena:
                server = arena.server()
            if server.ready:
                return server
            if waited > 30:
                raise ArenaError("The server answers, but its workers have not come up. See its log.")
        except UnreachableError:
            # `arena up &` takes a moment even to claim its home.
            if waited > (30 if home_is_held(arena_home()) else 2):
                raise
        time.sleep(0.2)
