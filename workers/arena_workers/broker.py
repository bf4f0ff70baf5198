"""The broker: a SQLite file of its own unless ARENA_BROKER_URL names another."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kombu import Connection
from kombu.transport import TRANSPORT_ALIASES

from arena.errors import RemediableError
from arena.games.errors import ArenaError
from arena.protocol.certificates import certificate_problem
from arena.settings import Settings
from arena.store.outages import DISK_FULL, outage_of
from arena_workers.broker_tls import with_tls

QUEUE = "arena"
_SCHEMES = ("redis://", "rediss://", "amqp://", "amqps://")

TRANSPORT_ALIASES["embedded"] = "arena_workers.embedded_broker:Transport"


def _not_a_url() -> RemediableError:
    return RemediableError("ARENA_BROKER_URL is not a URL", remedy="Its form is redis://:PASSWORD@HOST:PORT/N.")


def broker_file(settings: Settings) -> Path:
    return settings.home / "broker.db"


def broker_config(settings: Settings) -> dict[str, Any]:
    if not settings.broker_url:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return {"broker_url": "embedded://localhost", "broker_transport_options": {"file": str(broker_file(settings))}}
    if not settings.broker_url.startswith(_SCHEMES):
        raise ArenaError("ARENA_BROKER_URL must be redis://HOST:PORT/N, or be unset for the embedded broker.")
    if settings.broker_url.startswith("redis") and not find_spec("redis"):
        raise ArenaError("Redis needs the `scale` extra: install card-arena[scale].")
    timeouts = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
    # An acknowledgement that fails as Redis restarts would keep the worker's one slot taken for ever.
    options = {**timeouts, "ack_emulation": False}
    try:
        url, tls = with_tls(settings.broker_url, settings.ca_file)
    except ValueError:
        raise _not_a_url() from None
    return {"broker_url": url, "broker_use_ssl": tls, "broker_transport_options": options}


def _connection(settings: Settings) -> Connection:
    config = broker_config(settings)
    tls, options = config.get("broker_use_ssl") or False, config["broker_transport_options"]
    try:
        return Connection(config["broker_url"], ssl=tls, transport_options=options)
    except ValueError:
        raise _not_a_url() from None


def broker_place(settings: Settings) -> str:
    """Say where it is, without the password."""
    return _connection(settings).as_uri() if settings.broker_url else str(broker_file(settings))


def check_broker(settings: Settings) -> None:
    with _connection(settings) as connection:
        try:
            connection.ensure_connection(max_retries=0, timeout=5)
            connection.SimpleQueue(QUEUE).close()
        except Exception as error:  # Each transport has errors of its own.
            cause = str(error).partition("\n")[0].rstrip(".")
            remedy = certificate_problem(cause) or "Check that it is running, and ARENA_BROKER_URL."
            if not settings.broker_url:
                remedy = (
                    "Free some space." if outage_of(error) == DISK_FULL else "It holds nothing of value: delete it."
                )
            raise RemediableError(f"Cannot reach the broker {broker_place(settings)}: {cause}", remedy=remedy) from None
