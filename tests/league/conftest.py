import pytest

from tests.league.in_process import League
from tests.stacks import Embedded


@pytest.fixture
def league(tmp_path, stack):
    made = League(tmp_path / "home", **stack.settings_with_tables(tmp_path / "home"))
    yield made
    made.database.close()


@pytest.fixture
def small_league(tmp_path):
    """On SQLite alone, for tests whose time goes into bots rather than queries."""
    made = League(tmp_path / "home", **Embedded().settings_with_tables(tmp_path / "home"))
    yield made
    made.database.close()
