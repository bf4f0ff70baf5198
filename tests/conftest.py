import os
import subprocess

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


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed certificate for loopback, with key.pem beside it."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    command = ["openssl", *request.split(), "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"
