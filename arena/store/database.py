"""Connections and transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError

_WRITE_LOCK = 0x41524E41
_WAIT_SECONDS = 60


class Database:
    """Readers see a snapshot, and writers take turns, on SQLite and PostgreSQL alike.

    Writes are short and few (a handful for each batch of matches), so one lock costs little, and
    whatever a writer has read stays true until it commits.
    """

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine, autoflush=False) as session:
            if self.is_sqlite:
                session.execute(text("BEGIN"))
            else:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            # In WAL mode, a read that turns into a write fails at once, whatever the busy timeout.
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            session.execute(text(lock))
            yield session

    def check(self) -> None:
        try:
            with self.read() as session:
                session.execute(text("SELECT count(*) FROM sqlite_master" if self.is_sqlite else "SELECT 1"))
        except DBAPIError as error:
            cause = str(error.orig).strip().splitlines()[0]
            raise ArenaError(f"Cannot open the database {self.url}: {cause}. Check ARENA_DATABASE_URL.") from None

    def close(self) -> None:
        self.engine.dispose()


def _parse(url: str) -> URL:
    # A path may hold characters that mean something in a URL.
    if url.startswith("sqlite:///"):
        return URL.create("sqlite", database=url.removeprefix("sqlite:///"))
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql"):
        raise ArenaError("ARENA_DATABASE_URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME.")
    return parsed.set(drivername="postgresql+psycopg")


def _sqlite_engine(url: URL) -> Engine:
    try:
        Path(url.database or "").parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot make a folder for {url.database}: {error.strerror}.") from None
    engine = create_engine(url, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None}, max_overflow=60)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "journal_size_limit=16777216"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: URL) -> Engine:
    # A writer that freezes or loses its network must not hold the lock for ever.
    options = f"-c idle_in_transaction_session_timeout={_WAIT_SECONDS * 5}s"
    try:
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 10, "options": options})
    except ImportError:
        raise ArenaError("PostgreSQL needs the `scale` extra: install card-arena[scale].") from None
