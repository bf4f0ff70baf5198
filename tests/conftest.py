import pytest

from tests.harness import Arena, Shell


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """A running arena with one worker, shared by a module's tests."""
    with Arena(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def shell(tmp_path):
    """The CLI in an empty home, with no server."""
    return Shell(tmp_path / "home")
