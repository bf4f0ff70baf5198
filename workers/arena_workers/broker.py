"""The broker: a SQLite file of its own unless ARENA_BROKER_URL names another."""

import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kombu import Connection
from kombu.transport import TRANSPORT_ALIASES
from kombu.transport.sqlalchemy import Transport
from sqlalchemy import URL

from arena.games.errors import ArenaError
from arena.settings import Settings

QUEUE = "arena"
_SCHEMES = ("redis://", "rediss://", "amqp://", "amqps://")
_MOST_WAITING = 1000


class EmbeddedTransport(Transport):
    polling_interval = 0.05  # As a transport option, it would be handed to SQLAlchemy and refused.


TRANSPORT_ALIASES["embedded"] = f"{__name__}:{EmbeddedTransport.__name__}"


def _file(settings: Settings) -> Path:
    return settings.home / "broker.db"


def broker_config(settings: Settings) -> dict[str, Any]:
    if not settings.broker_url:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Kombu takes what follows the "+" as the SQLAlchemy URL, and what precedes it as the transport.
        url = URL.create("sqlite", database=str(_file(settings))).render_as_string()
        return {
            "broker_url": f"embedded+{url}",
            "broker_transport_options": {"connect_args": {"timeout": 30}},
        }
    if not settings.broker_url.startswith(_SCHEMES):
        raise ArenaError("ARENA_BROKER_URL must be redis://HOST:PORT/N, or be unset for the embedded broker.")
    if settings.broker_url.startswith("redis") and not find_spec("redis"):
        raise ArenaError("Redis needs the `scale` extra: install card-arena[scale].")
    timeouts = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
    return {"broker_url": settings.broker_url, "broker_transport_options": timeouts}


def check_broker(settings: Settings) -> None:
    """Connect and declare the queue, which also gives the embedded broker its tables."""
    config = broker_config(settings)
    with Connection(config["broker_url"], transport_options=config["broker_transport_options"]) as connection:
        try:
            connection.ensure_connection(max_retries=0, timeout=5)
            connection.SimpleQueue(QUEUE).close()
        except Exception as error:  # Each transport has errors of its own.
            where = connection.as_uri() if settings.broker_url else _file(settings)
            remedy = "Check ARENA_BROKER_URL." if settings.broker_url else "It holds nothing of value: delete it."
            raise ArenaError(f"Cannot reach the broker {where}: {str(error).splitlines()[0]} {remedy}") from None


def tidy(settings: Settings) -> None:
    """The embedded broker never deletes a message that it has delivered."""
    if settings.broker_url:
        return
    with closing(sqlite3.connect(_file(settings), timeout=30)) as broker, broker:
        broker.execute(
            "DELETE FROM kombu_message WHERE NOT visible OR id < (SELECT max(id) FROM kombu_message) - ?",
            (_MOST_WAITING,),
        )
