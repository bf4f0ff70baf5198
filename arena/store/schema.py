"""Brings a database to this release's schema. Alembic is slow to import, so only an upgrade does."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text
from sqlalchemy.orm import Session

from arena.errors import RemediableError
from arena.store.database import Database, UnavailableError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def known_schemas() -> list[str]:
    """Return the revisions, oldest first. A migration's file name starts with its revision."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def schema_of(session: Session) -> str | None:
    """Return None for an empty database, and refuse one from a later release."""
    if not inspect(session.connection()).has_table("alembic_version"):
        return None
    current: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
    if current and current not in known_schemas():
        raise RemediableError(f"The database (schema {current}) is from a newer Card Arena", remedy="Upgrade this one.")
    return current


def require_schema(database: Database) -> None:
    """Refuse a database without this release's schema. Workers call this, as only the server upgrades."""
    database.check()
    with database.read() as session:
        current = schema_of(session)
    if current != known_schemas()[-1]:
        state = f"has the older schema {current}" if current else "is empty"
        raise UnavailableError(f"The database {database} {state}", remedy="Run `arena up` on it.")


def migrate(database: Database, to: str | None = None) -> None:
    """Upgrade in one transaction."""
    database.check()
    target = to or known_schemas()[-1]
    with database.write(lengthy=True) as session:
        if schema_of(session) != target:
            from alembic import command

            command.upgrade(alembic_config(session.connection()), target)
