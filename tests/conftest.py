import gc
import os
import subprocess

import pytest
from sqlalchemy import Engine, event

from tests import stacks
from tests.harness import Arena, Shell
from tests.kit.installing import site_in

LONGEST_FIRST = ("tests/web", "tests/workers", "tests/compatibility", "tests/server", "tests/cli", "tests/sdk")
SHORTEST_LAST = ("tests/bots", "tests/games", "tests/protocol", "tests/ratings")


MARKERS = {
    "installs": "runs pip or builds a package, so `make test-wheel` runs it and `make test` does not",
    "postgres_differs": "`make test` runs it on both stacks, as PostgreSQL or Redis takes a path of its own",
    "postgres_repeat": "`make test-postgres` runs it. conftest.py sets this on the scaled run of every other test",
}


def pytest_configure(config):
    Shell.may_fork = True
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_itemcollected(item):
    if "wheels" in item.fixturenames:
        item.add_marker("installs")
    is_scaled = hasattr(item, "callspec") and item.callspec.params.get("stack") == "scaled"
    if is_scaled and not item.get_closest_marker("postgres_differs"):
        item.add_marker("postgres_repeat")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share an arena on one worker, and leave no long one for the end."""
    sharing = {item.path for item in items if "played" in item.fixturenames and item.path.parent.name == "web"}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("site" if item.path in sharing else item.nodeid.partition("::")[0]))

    def place(item):
        early = next((index for index, start in enumerate(LONGEST_FIRST) if item.nodeid.startswith(start)), None)
        return len(LONGEST_FIRST) + item.nodeid.startswith(SHORTEST_LAST) if early is None else early

    items.sort(key=place)


def pytest_collection_finish():
    """Spare the collector from searching every module and test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


class _SharedStatements(dict):
    """SQLAlchemy's cache of compiled SQL. Each key starts with one engine's dialect, so its name is used instead."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def _compile_each_statement_once():
    """Each test has an engine of its own, and compiling the same SQL for each would take a third of the time."""
    statements = _SharedStatements()
    event.listen(Engine, "engine_connect", lambda connection: connection.execution_options(compiled_cache=statements))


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
    """Each stack in turn. Pass `**stack.settings()` to `Arena`, `Shell` or `Settings`.

    `make test` leaves out the scaled run, unless the test is marked `postgres_differs`.
    """
    return request.getfixturevalue("scaled") if request.param == "scaled" else stacks.Embedded()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed certificate for loopback, with key.pem beside it."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    command = ["openssl", *request.split(), "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


@pytest.fixture
def site_packages(tmp_path_factory):
    """A place to install games in."""
    with site_in(tmp_path_factory.mktemp("site")) as site:
        yield site
