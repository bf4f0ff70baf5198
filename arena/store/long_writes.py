"""A sign that the write lock is held for a restore or an upgrade, so that the wait is not taken for a fault.

The writer renews the sign every second, so it lapses if the writer freezes.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Engine, text
from sqlalchemy.exc import SQLAlchemyError

_RENEW_SECONDS, _LAPSE_SECONDS = 1.0, 10
_SIGN_LOCK = 0x41524E42
_RAISE_SIGN = text(
    f"SELECT pg_advisory_xact_lock({_SIGN_LOCK}), "
    f"set_config('idle_in_transaction_session_timeout', '{_LAPSE_SECONDS}s', true)"
)
_SIGN_IS_UP = text(f"SELECT NOT pg_try_advisory_xact_lock_shared({_SIGN_LOCK})")


@contextmanager
def announce_lengthy_write(engine: Engine) -> Iterator[None]:
    done = threading.Event()
    keep = _keep_file if engine.name == "sqlite" else _keep_lock
    keeper = threading.Thread(target=keep, args=(engine, done), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def is_lengthy_write_announced(engine: Engine) -> bool:
    with suppress(OSError, SQLAlchemyError):
        if engine.name == "sqlite":
            return time.time() - _file(engine).stat().st_mtime < _LAPSE_SECONDS
        with engine.connect() as connection:
            return bool(connection.scalar(_SIGN_IS_UP))
    return False


def _file(engine: Engine) -> Path:
    return Path(f"{engine.url.database}-lengthy")


def _keep_file(engine: Engine, done: threading.Event) -> None:
    with suppress(OSError):
        while not done.wait(_RENEW_SECONDS):
            _file(engine).touch()
        _file(engine).unlink(missing_ok=True)


def _keep_lock(engine: Engine, done: threading.Event) -> None:
    if not done.wait(_RENEW_SECONDS):  # Most such writes find nothing to do, and need no second connection.
        with suppress(SQLAlchemyError), engine.connect() as connection:
            connection.execute(_RAISE_SIGN)
            while not done.wait(_RENEW_SECONDS):
                connection.execute(text("SELECT 1"))
