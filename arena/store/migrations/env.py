"""Runs inside the transaction that arena.store.schema has opened."""

from alembic import context

from arena.store import models

context.configure(
    connection=context.config.attributes["connection"], target_metadata=models.Fact.metadata, render_as_batch=True
)
context.run_migrations()
