"""What the authors' package holds is enough, and what Windows lacks is not needed for the client commands."""

import io
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib

import pytest

from arena.install.authors_package import build_package, package_files
from tests.cli.test_command_table import BY_PATH

FOR_SERVERS = {"demo", "up", "worker", "doctor", "backup", "restore"}
RUN_PROCESSES = {
    "play",
    "table",
    "compare",
    "review",
    "league",
    "bot check",
    "bot connect",
    "replay turn",
    "game new",
    "game check",
}
SERVER_LIBRARIES = "alembic celery fastapi jinja2 kombu sqlalchemy starlette trueskill uvicorn grpc_health"
NOT_ON_WINDOWS = "fcntl grp pwd resource termios"
PROBE = """
import contextlib, io, os, signal, sys
folder, libraries, missing, *paths = sys.argv[1:]
sys.path[:0] = [folder]
sys.path.append(libraries)
import asyncio, grpc, numpy, psutil, subprocess, tarfile, typer  # These have their own ways on Windows.
sys.modules.update(dict.fromkeys(missing.split()))
if "fcntl" in missing:
    del os.fork, os.getuid, os.geteuid, os.killpg, os.sched_getaffinity, signal.SIGKILL, signal.SIGHUP
import arena_sdk
from arena.cli.main import app
assert arena_sdk.__file__.startswith(folder)
assert arena_sdk.evaluate("shithead", "house:random", deals=1) and all(getattr(arena_sdk, n) for n in arena_sdk.__all__)
for path in paths:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            app([*path.split(), "--help"], standalone_mode=False)
    except arena_sdk.ArenaError as error:
        print(f"{path}|{error}")
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    for name, path in package_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / name)
    return folder


def refusals(folder, missing):
    """Load every command without `site`, which would bring the checkout in."""
    command = [sys.executable, "-SP", "-c", PROBE, folder, sysconfig.get_path("purelib"), missing, *BY_PATH]
    return dict(line.split("|") for line in subprocess.check_output(command, text=True).splitlines())


def test_it_carries_an_installed_game_with_its_dependencies_and_without_its_litter(site_packages):
    site_packages.install(requires=["webencodings @ https://user:secret@example.org/w.zip", "card-arena"])
    (site_packages.folder / "whist" / ".env").write_text("secret")
    with tarfile.open(fileobj=io.BytesIO(build_package())) as archive:
        files = {name.partition("/")[2]: name for name in archive.getnames()}
        project = tomllib.load(archive.extractfile(files["pyproject.toml"]))["project"]
    assert [name for name in files if name.startswith("whist/")] == ["whist/__init__.py"]
    assert project["entry-points"]["card_arena.games"]["whist"] == "whist:Starter"
    assert project["dependencies"][-1] == "webencodings"


def test_only_hosting_needs_the_full_install(installed):
    refused = refusals(installed, SERVER_LIBRARIES)
    assert set(refused) == FOR_SERVERS and all("from its repository" in cause for cause in refused.values())


def test_without_what_windows_lacks_local_play_points_to_wsl_and_the_rest_loads(installed):
    refused = refusals(installed, f"{SERVER_LIBRARIES} {NOT_ON_WINDOWS}")
    assert set(refused) == FOR_SERVERS | RUN_PROCESSES and all("WSL" in refused[path] for path in RUN_PROCESSES)
