"""The embedded broker: a Kombu transport over one small SQLite file.

Kombu's own SQL transport keeps every message for ever, and never notices that its file has gone. This one opens
the file for each message, and starts a new one if it must: no message is worth keeping.
"""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

log = logging.getLogger(__name__)

MOST_WAITING = 500

_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    CREATE TABLE IF NOT EXISTS waiting (id INTEGER PRIMARY KEY, queue TEXT, message TEXT);
"""


class Channel(virtual.Channel):
    do_restore = False

    def _run(self, statement: str, *values: object) -> list[Any]:
        client: Any = self.connection.client
        file = Path(client.transport_options["file"])
        try:
            with closing(sqlite3.connect(file, timeout=10, isolation_level=None)) as broker:
                return broker.executescript(_SETUP).execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                log.warning("replacing the broker's damaged file", extra={"cause": str(error)})
                file.unlink(missing_ok=True)
            elif error.sqlite_errorname != "SQLITE_READONLY_DBMOVED":
                raise
            return []

    def _put(self, queue: str, message: object, **_: object) -> None:
        for (id_,) in self._run("INSERT INTO waiting VALUES (NULL, ?, ?) RETURNING id", queue, dumps(message)):
            if id_ > MOST_WAITING:
                self._run("DELETE FROM waiting WHERE id <= ?", id_ - MOST_WAITING)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Looking first spares idle workers the write lock.
        for (id_,) in self._run("SELECT id FROM waiting WHERE queue = ? ORDER BY id LIMIT 1", queue):
            for (message,) in self._run("DELETE FROM waiting WHERE id = ? AND queue = ? RETURNING message", id_, queue):
                try:
                    return loads(message)
                except ValueError:
                    log.warning("dropped a damaged message")
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._run("SELECT id FROM waiting WHERE queue = ?", queue))

    def _purge(self, queue: str) -> int:
        return len(self._run("DELETE FROM waiting WHERE queue = ? RETURNING id", queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "embedded"
    polling_interval = 0.05
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.Error)
