import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text, update
from sqlalchemy.exc import IntegrityError

from arena.games.errors import ArenaError
from arena.league.bootstrap import open_arena
from arena.settings import Settings
from arena.store.files import read_file, store_file
from arena.store.models import Chunk, Token
from arena.store.schema import migrate


@pytest.fixture
def database(tmp_path, stack):
    opened = open_arena(Settings(home=tmp_path / "home?#%", **stack.settings()))
    yield opened
    opened.close()


def test_the_migrations_make_the_tables_that_the_models_describe(database):
    with database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Token.metadata) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ArenaError, match="newer Card Arena"):
        migrate(database)


def test_foreign_keys_are_enforced(database):
    with pytest.raises(IntegrityError), database.write() as session:
        session.add(Token(digest="x", user_id=404))


def test_a_file_is_stored_once_and_damage_is_noticed(database, tmp_path):
    content = bytes(range(256)) * 10_000
    (tmp_path / "file").write_bytes(content)
    digest = store_file(database, tmp_path / "file")
    assert store_file(database, tmp_path / "file") == digest
    assert b"".join(read_file(database, digest)) == content
    with database.write() as session:
        session.execute(update(Chunk).where(Chunk.number == 1).values(data=b"rot"))
    with pytest.raises(OSError, match="damaged"):
        list(read_file(database, digest))
