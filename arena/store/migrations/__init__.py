"""Alembic migrations, run by arena.store.schema."""
