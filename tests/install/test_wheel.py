"""The product as users install it: a wheel in a clean environment, used outside the checkout.

The development environment hides a dependency that we fail to declare. These tests fetch packages from the index.
"""

import json
import shutil
import subprocess
import sys
import venv
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from tests.compatibility.answers import fetch
from tests.harness import Arena, Shell

ROOT = Path(__file__).resolve().parents[2]
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
IMPORT_EVERYTHING = """
import importlib, pkgutil, sys
for package in map(importlib.import_module, ("arena", "arena_sdk", "arena_workers")):
    assert package.__file__.startswith(sys.prefix), package.__file__
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        # Only Alembic can load migrations. The environments and OpenSpiel's games need their extras.
        is_environment = module.name.endswith((".all_seats", ".one_seat", ".onlooker", ".vector"))
        if not (is_environment or ".migrations." in module.name or ".openspiel." in module.name):
            importlib.import_module(module.name)
"""

IS_FOR_AUTHORS = """
from importlib.util import find_spec
from arena.install.compiled import why_plain
assert why_plain() is None, why_plain()
assert not any(map(find_spec, ("celery", "fastapi", "sqlalchemy", "mypy", "arena.web", "arena_workers")))
"""

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]


def run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy of the checkout, whose compiled engine is reused if it is current."""
    folder = tmp_path_factory.mktemp("wheel")
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "node_modules", "tests")
    shutil.copytree(ROOT, folder / "source", ignore=litter)
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, folder / "source")
    shutil.rmtree(folder / "source")
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@contextmanager
def installed(requirement, folder, check=IMPORT_EVERYTHING):
    """Install into a new environment, whose `arena` is then the one that the harness runs."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    run(*PIP, "--python", python, "install", "--constraint", ROOT / "constraints.txt", requirement)
    run(python, "-m", "pip", "check")
    run(python, "-P", "-c", check)
    with mock.patch("tests.harness.ARENA", str(folder / "bin/arena")):
        yield


def submit_the_starter(shell):
    shell.run("bot", "new", "starter")
    assert shell.json("bot", "submit", "starter", "--variant", "shithead", "--wait")["status"] == "active"


def play_a_tournament(arena):
    played = arena.json("tournament", "run", "shithead", "--deals", 20, "--seed", 1, "--wait")
    rows = [(row["bot"], row["matches"], row["faults"]) for row in played["standings"]]
    assert rows[0] == ("house:heuristic", 2, 0)
    assert sorted(rows[1:]) == [("house:random", 2, 0), ("starter", 2, 0)]
    with fetch(arena.web, f"/tournaments/{played['id']}") as page:
        assert b"starter" in page.read()
    # A worker that cannot use the broker takes its work anyway, with a warning.
    log = [json.loads(line) for line in (arena.home / "logs/arena.log").read_text().splitlines()]
    assert [entry for entry in log if entry["level"] != "info"] == []


def test_with_the_scale_extra_it_plays_a_tournament_on_postgresql_and_redis(wheel, scaled, tmp_path):
    with installed(f"{wheel}[scale]", tmp_path / "venv"), Arena(tmp_path / "home", **scaled.settings()) as arena:
        assert arena.children()[0].cmdline()[0].startswith(str(tmp_path))
        submit_the_starter(arena)
        play_a_tournament(arena)
        for path in ("/manual/tutorial", "/manual/images/ladder.png", "/sdk/starters/rust.zip", "/play"):
            with fetch(arena.web, path) as packaged:
                assert packaged.status == 200 and packaged.read(), path
        assert arena.json("doctor")["ok"]
        assert not list(arena.home.glob("*.db"))


def test_with_no_extra_it_plays_on_sqlite_and_hands_out_a_light_and_compiled_package(wheel, scaled, tmp_path):
    with installed(wheel, tmp_path / "venv"), Arena(tmp_path / "home") as arena:
        arena.run("game", "new", tmp_path / "whist")
        run(*PIP, "--python", tmp_path / "venv/bin/python", "install", tmp_path / "whist")
        arena.run("ladders", "open", "whist:cards=2")
        for name, url in scaled.settings().items():
            refusal = Shell(tmp_path / "other", **{name: url}).refusal("up", "--port", 0, "--grpc-port", 0)
            assert "[scale]" in refusal and "Traceback" not in refusal
        with installed(f"{arena.web}/sdk/card_arena.tar.gz", tmp_path / "visitor-venv", IS_FOR_AUTHORS):
            visitor = Shell(tmp_path / "visitor")
            visitor.run("login", arena.web, "--token", arena.admin_token)
            submit_the_starter(visitor)
            assert visitor.json("play", "shithead", "starter", "--deals", 2)["games"] == 4
            visitor.run("play", "shithead", "starter", "--deals", 1, "--record", "games.jsonl")
            visitor.run("watch", "games.jsonl", "--save", "game.html")
            assert "starter" in Path("game.html").read_text()
            assert visitor.json("bot", "check", "starter", "--variant", "shithead")["status"] == "passed"
            assert visitor.json("play", "whist:cards=2", "starter", "--deals", 1)["games"] == 3
            upload = ("starter", "--name", "whistler", "--variant", "whist:cards=2", "--no-placement", "--wait")
            assert visitor.json("bot", "submit", *upload)["status"] == "active"
        play_a_tournament(arena)
