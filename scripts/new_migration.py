"""Draft the migration that the models now need: python scripts/new_migration.py 0002 "Add a column"."""

import re
import sys
import tempfile
from pathlib import Path

from alembic import command

from arena.store.database import Database
from arena.store.schema import alembic_config, migrate


def main() -> None:
    revision, message = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        database = Database(f"sqlite:///{scratch}/arena.db")
        migrate(database)
        with database.write() as session:
            config = alembic_config(session.connection())
            script = command.revision(config, message, autogenerate=True, rev_id=revision)
    path = Path(script.path)
    # A migration must not depend on classes that later releases may change.
    draft = path.read_text().replace("arena.store.columns.UtcTime", "sa.DateTime")
    path.write_text(re.sub(r" *# ###.*\n", "", draft))


if __name__ == "__main__":
    main()
