"""Words for a database or a disk that fails. Anyone may read them, so they hold no path and no query."""

import errno
import sqlite3

from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

DISK_FULL = "The server's disk is full, so nothing can be stored. Ask the organiser to free some space."
LOCKED = "Another process has long held the database's write lock. Try again in a moment, or tell the organiser."
READ_ONLY = "The server's database is read-only, so nothing can be stored. Ask the organiser to run `arena doctor`."
SILENT = "The server's database is not answering. Try again in a moment."

_OF_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR_SHMSIZE: DISK_FULL,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_READONLY: READ_ONLY,
}
_OF_POSTGRES = {"53100": DISK_FULL, "55P03": LOCKED, "25006": READ_ONLY, "25P03": SILENT}


def outage_of(error: BaseException | None) -> str | None:
    """Return what to tell a user of an error that is the database's or the disk's, and None for any other."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    cause = error.orig if isinstance(error, DBAPIError) else error
    code = getattr(cause, "sqlite_errorcode", 0)
    known = _OF_SQLITE.get(code) or _OF_SQLITE.get(code & 0xFF) or _OF_POSTGRES.get(getattr(cause, "sqlstate", ""))
    return known or (SILENT if isinstance(error, OperationalError | PoolTimeoutError) else None)
