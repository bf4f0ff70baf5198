"""Waits until the server on this machine answers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.cli.rendering.output import note
from arena.games.errors import ArenaError
from arena.processes.home_lock import home_is_held
from arena.protocol.home import ADMIN_TOKEN_FILE, SERVER_FILE, read_json
from arena.server.supervisor import Supervisor
from arena.settings import Settings
from arena_sdk.client import Client
from arena_sdk.endpoint import UnreachableError
from arena_workers.broker import check_broker

_READY_SECONDS = 90


@contextmanager
def admin_when_ready(supervisor: Supervisor, settings: Settings) -> Iterator[Client]:
    """Yield the admin's client once the server and its workers are up."""
    check_broker(settings)
    supervisor.await_server()
    token = (settings.home / ADMIN_TOKEN_FILE).read_text()
    with Client(f"grpc://{supervisor.server['local']}", token, contest="") as admin:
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
    deadline = time.monotonic() + _READY_SECONDS
    while home_is_held(home):
        if local := read_json(home / SERVER_FILE).get("local"):
            with suppress(UnreachableError), Client(f"grpc://{local}", "", contest="") as anyone:
                anyone.server()
                return
        if time.monotonic() > deadline:
            raise ArenaError(f"The server has not come back. See its log in {home / 'logs'}.")
        time.sleep(0.2)
