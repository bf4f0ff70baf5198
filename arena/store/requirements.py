"""What the arena needs of a database. It is checked at start-up, as a lack would show only in the middle of play."""

import sqlite3

from sqlalchemy import text

from arena.errors import RemediableError
from arena.store.database import Database
from arena.store.schema import known_schemas, schema_of

_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
_ABOUT_POSTGRES = text(
    "SELECT current_setting('server_encoding'), quote_ident(current_user), quote_ident(current_schema()), "
    "has_schema_privilege(current_schema(), 'CREATE')"
)


def require_sqlite() -> None:
    """Refuse a SQLite library that is too old for the default database and the embedded broker."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, oldest = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise RemediableError(
            f"This Python has SQLite {found}, and the arena needs {oldest} or newer",
            remedy="Install Card Arena in a Python "
            "with a newer one (from uv or conda, for example), or use PostgreSQL and Redis.",
        )


def require_postgres(database: Database) -> None:
    """Refuse a database that cannot hold every name, or in which the tables cannot be made."""
    with database.read() as session:
        encoding, user, schema, may_create = session.execute(_ABOUT_POSTGRES).one()
        if encoding != "UTF8":
            raise RemediableError(
                f"The database {database} is encoded in {encoding}, which cannot hold every name",
                remedy="Make one with `CREATE DATABASE NAME ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`, "
                "and move any data there with `arena backup` and `arena restore`.",
            )
        # Once the tables are there, a user who may only read and write them is enough.
        if not may_create and schema_of(session) != known_schemas()[-1]:
            raise RemediableError(
                f"The user {user} may not create tables in {database}",
                remedy=f"As its owner, run `GRANT USAGE, CREATE ON SCHEMA {schema or 'public'} TO {user}` in it.",
            )


def require_suitable(database: Database, *, embedded_broker: bool) -> None:
    """Raise UnavailableError if the database is away, and ArenaError for what waiting cannot mend."""
    if database.is_sqlite or embedded_broker:
        require_sqlite()
    database.check()
    if not database.is_sqlite:
        require_postgres(database)
