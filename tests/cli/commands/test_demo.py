"""The main job, as a stranger runs it: installed from a git URL, outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from arena.games.variants import default_specs
from tests.harness import Shell, needs

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def installed(tmp_path):
    """Return the `arena` of a new environment, which borrows this one's libraries but not its checkout."""
    source, venv = tmp_path / "source", tmp_path / "venv"
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "node_modules", "tests")
    shutil.copytree(ROOT, source, ignore=litter)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        subprocess.run([*git, *command], cwd=source, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = [venv / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([*pip, f"git+file://{source}"], cwd=tmp_path, check=True, capture_output=True)
    shutil.rmtree(source)
    assert (site / "arena/_bundled/examples").is_dir()
    return venv / "bin/arena"


@needs("git")
@pytest.mark.installs
@pytest.mark.timeout(900)
def test_the_demo_ranks_the_examples_on_all_five_games_and_leaves_no_process(installed, tmp_path):
    home = tmp_path / "home"
    command = [installed, "demo", "--once", "--json", "--port", "0", "--grpc-port", "0"]
    done = subprocess.run(command, env=Shell(home).env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    ladders = json.loads(done.stdout)
    assert list(ladders) == list(default_specs())
    for ladder in ladders.values():
        ranks = {entry["bot"]: entry["rank"] for entry in ladder}
        assert ranks["house:heuristic"] < ranks["house:random"]
        assert sum(entry["kind"] == "hosted" and entry["matches"] > 0 for entry in ladder) == 5
    commands = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if str(tmp_path) in command]
