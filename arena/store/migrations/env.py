"""Runs inside the transaction that arena.store.schema has opened."""

from alembic import context

from arena.store import models

# No batch mode: it makes SQLite copy a table, which fails once other rows refer to it.
context.configure(connection=context.config.attributes["connection"], target_metadata=models.Fact.metadata)
context.run_migrations()
