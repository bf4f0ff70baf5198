"""Brings a database to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from arena.games.errors import ArenaError
from arena.store.database import Database


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def migrate(database: Database, *, only_if_empty: bool = False) -> None:
    """Upgrade in one transaction. Workers pass `only_if_empty`: an upgrade is the server's to make."""
    database.check()
    with database.write() as session:
        config = alembic_config(session.connection())
        scripts = ScriptDirectory.from_config(config)
        current = MigrationContext.configure(session.connection()).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise ArenaError(f"The database (schema {current}) is from a newer Card Arena. Upgrade this one.")
        if current and only_if_empty:
            raise ArenaError(f"The database (schema {current}) is from an older Card Arena. Upgrade the server first.")
        command.upgrade(config, "head")
