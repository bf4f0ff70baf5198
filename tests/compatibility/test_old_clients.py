"""A release's own CLI, SDKs and remote bots work with today's server, and today's CLI prints all its JSON keys."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.compatibility import command_surface
from tests.compatibility.answers import keys
from tests.compatibility.command_line import CommandLine
from tests.compatibility.tour import RANDOM, Tour
from tests.harness import Shell, eventually, needs, stop, write_bot

SDK_PROGRAM = """
import io, json, arena_sdk

with arena_sdk.Client() as arena:
    sent = arena.submit("uploaded.py", variants=["shithead"], wait=True)
    played = arena.start_tournament("shithead", deals=2, bots=["uploaded", "house:random"], wait=True)
    arena.export(played.id, records := io.BytesIO(), "records")
    match = arena.match(arena.matches(tournament=played.id)[0].id)
    try:
        arena.bot("uploded")
    except arena_sdk.ArenaError as error:
        refusal = str(error)
    found = [arena.submission(sent.id).status, match.status, len(records.getvalue().splitlines())]
    print(json.dumps([arena_sdk.__file__, refusal, [*found, arena.account().name, len(arena.queue().workers)]]))
"""
PYTHON_BOT = """
import arena_sdk

class Player(arena_sdk.Bot):
    def act(self, turn):
        return arena_sdk.heuristic(turn.view, turn.legal, turn.rng)

    def game_over(self, result):
        print(arena_sdk.__file__, flush=True)

arena_sdk.connect(Player, "remote-python")
"""
JAVASCRIPT_BOT = """
const { connect } = await import(process.argv[1]);
const bot = {
  act: (turn) => (Array.isArray(turn.view.hand) ? turn.rng.choice(turn.legal) : "no hand was shown"),
  gameOver: () => console.log(process.argv[1]),
};
await connect(bot, { name: "remote-javascript" });
"""


@pytest.fixture(scope="module")
def tour(release, arena, tmp_path_factory):
    def take(python, tag):
        folder = release.unpack("files", tmp_path_factory.mktemp("tour"))
        with CommandLine(arena.env, folder, python) as cli:
            return Tour(cli, folder, f"{tag}-{release.commit}").take(arena.web, release.folder / "backup.zip")

    return take


@pytest.fixture(scope="module")
def printed_by_old(old, tour):
    return tour(old.python, "old")


def test_the_old_cli_does_all_its_work_on_todays_server(old, printed_by_old):
    commands = json.loads(subprocess.check_output([old.python, "-P", command_surface.__file__]))
    with_json = {command.removeprefix("arena ") for command, flags in commands.items() if "--json" in flags}
    assert set(printed_by_old) == with_json - {"demo"}  # It prints what `ladder` does, and has a test of its own.


def test_todays_cli_prints_every_key_that_the_old_one_did(printed_by_old, tour):
    assert sorted(keys(printed_by_old) - keys(tour(sys.executable, "new"))) == []


def test_the_old_sdk_submits_a_bot_and_follows_a_tournament(old, arena, tmp_path):
    write_bot(tmp_path, "uploaded", RANDOM)
    env = Shell(tmp_path / "home", url=arena.web, token=arena.admin_token).env
    printed = subprocess.check_output([old.python, "-P", "-c", SDK_PROGRAM], env=env, cwd=tmp_path)
    origin, refusal, found = json.loads(printed)
    assert origin.startswith(str(old.source))
    assert found == ["active", "finished", 4, "admin", 1]
    assert "uploaded" in refusal


@contextmanager
def running(command, env, output):
    with output.open("w") as file:
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=file)
    try:
        yield process
    finally:
        stop(process)


@pytest.mark.parametrize("language", ["python", pytest.param("javascript", marks=needs("node"))])
def test_an_old_remote_bot_plays_both_families_without_a_fault(old, arena, tmp_path, language):
    name, output = f"remote-{language}", tmp_path / "output"
    command = {
        "python": [old.python, "-P", "-c", PYTHON_BOT],
        "javascript": ["node", "--input-type=module", "-e", JAVASCRIPT_BOT, old.source / "sdk/javascript/index.js"],
    }[language]
    with running(command, Shell(tmp_path / "home", url=arena.web, token=arena.admin_token).env, output) as bot:

        def online():
            assert bot.poll() is None
            return any(each.bot == name and each.versions[-1].online for each in arena.admin.bots())

        eventually(online)
        for variant in ("dogfight", "sheepshead"):
            played = arena.admin.start_tournament(variant, deals=1, bots=[name, "house:random"], wait=True)
            assert {(row.bot, row.matches, row.faults) for row in played.standings} == {
                (name, 1, 0),
                ("house:random", 1, 0),
            }
        eventually(lambda: len(output.read_text().splitlines()) == 4 + 5)  # A line for each seat of each variant.
    assert all(line.startswith(str(old.source)) for line in output.read_text().splitlines())
