import os

import pytest

from tests import stacks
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


@pytest.fixture(scope="session")
def scaled():
    """PostgreSQL and Redis, started for these tests alone."""
    if missing := stacks.missing_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{' and '.join(missing)} must be installed")
    with stacks.scaled_stack() as running:
        yield running


@pytest.fixture(scope="session", params=["embedded", "scaled"])
def stack(request):
    """Each stack in turn. Pass `**stack.settings()` to `Arena`, `Shell` or `Settings`."""
    return request.getfixturevalue("scaled") if request.param == "scaled" else stacks.Embedded()
