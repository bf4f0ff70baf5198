"""Follows docs/tutorial.md as a reader would: writes its files and runs its commands, in order."""

import re
import shlex
import subprocess
from contextlib import ExitStack

import pytest

from tests.docs.pages import code_blocks
from tests.harness import Arena


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """Return each `arena` command with what it printed. Any command that fails is an error."""
    folder = tmp_path_factory.mktemp("tutorial")
    arena = Arena(tmp_path_factory.mktemp("home"))
    printed = {}
    with ExitStack() as running:
        for language, code in code_blocks("docs/tutorial.md"):
            if language == "python":
                (folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
                continue
            for line in code.splitlines():
                program, *arguments = shlex.split(line)
                if line == "arena up":
                    running.enter_context(arena)
                elif program == "arena":
                    seed = ["--seed", "1"] if arguments[0] in ("play", "compare", "tournament") else []
                    seed += ["--no-review"] * (arguments[0] == "compare")
                    printed[line] = arena.run(*arguments, *seed, cwd=folder).stdout
                else:
                    subprocess.run([program, *arguments], cwd=folder, check=True)
    return printed


def test_the_starter_comes_last_among_house_bots(followed):
    assert re.search(r"\b5\W+my-bot\b", followed["arena play sheepshead my-bot"])


@pytest.mark.parametrize("old", ["v1", "v2"])
def test_each_step_is_confirmed_as_an_improvement(followed, old):
    verdict = followed[f"arena compare sheepshead my-bot {old}"]
    assert verdict.startswith("better")
    assert "at fault" not in verdict


def test_the_bot_ends_on_the_ladder_above_the_random_one(followed):
    ladder = followed["arena ladder sheepshead"]
    assert ladder.index("my-bot") < ladder.index("house:random")
