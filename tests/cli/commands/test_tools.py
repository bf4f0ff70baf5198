"""What a server says of its workers' tools, and what the commands make of it."""

import httpx
import pytest

from arena.cli.local.tools import require_server_tools
from arena.protocol.v1 import league_pb2 as pb
from tests.harness import Arena, eventually, needs_sandbox
from tests.hosting.bots import write_files, write_tool, write_zip

BOT = """while read -r line; do case $line in '{"type":"turn"'*) echo 0 ;; esac; done"""


def bot_files(build):
    return {"bot.toml": f'build = "{build}"\nrun = "sh bot.sh"\nprotocol = "json-lines"', "bot.sh": BOT}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """Its workers have a `go`, and whatever the machine has, no `ghc` that works."""
    tools = write_tool(tmp_path_factory.mktemp("tools"), "go", "echo go version go1.99.1")
    write_tool(tools, "ghc", "exit 1")
    with Arena(tmp_path_factory.mktemp("home"), toolchains=tools) as running:
        eventually(lambda: running.admin.server().toolchains_known)
        yield running


@needs_sandbox
def test_the_workers_tools_are_shown_everywhere(arena):
    server = arena.admin.server()
    assert pb.Toolchain(name="go", version="1.99.1", workers=1) in server.toolchains
    assert arena.admin.queue().workers[0].toolchains == server.toolchains
    doctor = arena.run("doctor").stdout
    assert "bots cannot run ghc" in doctor
    for shown in (arena.run("status").stdout, doctor, httpx.get(f"{arena.web}/sdk").text):
        assert "go 1.99.1" in shown and f"{server.pythons[0]} on Linux" in shown


@needs_sandbox
def test_no_submission_is_spent_on_a_tool_that_no_worker_has(arena, tmp_path):
    refusal = arena.refusal("bot", "submit", write_files(tmp_path / "lacking", bot_files("ghc Bot.hs")))
    assert "Nothing was sent" in refusal and "`ghc`" in refusal and "go 1.99.1" in refusal
    assert "lacking" not in [each.bot for each in arena.admin.bots()]


@needs_sandbox
def test_a_bot_that_may_do_without_the_tool_is_only_warned(arena, tmp_path):
    folder = write_files(tmp_path / "either", bot_files("ghc Bot.hs || go build"))
    for command in (["check"], ["submit", "--wait"]):
        assert "Warning: this bot uses `ghc`," in arena.run("bot", *command, folder, "--variant", "shithead").stderr


class OneServer:
    def __init__(self, **fields):
        self.server = lambda: pb.Server(**fields)


def test_nothing_is_refused_unless_it_is_sure_to_fail(tmp_path, capsys):
    folder = str(write_files(tmp_path / "bot", bot_files("go build")))
    require_server_tools(folder, OneServer(workers=1))  # An older release, or workers that have not looked yet.
    assert capsys.readouterr().err == ""

    go = pb.Toolchain(name="go", workers=1)
    require_server_tools(folder, OneServer(workers=2, toolchains=[go], toolchains_known=True))
    assert "only 1 of the server's 2" in capsys.readouterr().err

    own = write_files(tmp_path / "own", {"bot.toml": 'run = "go"', "go": ""})
    made = write_files(tmp_path / "made", {"bot.toml": 'build = "sh make.sh"\nrun = "go"'})
    for source in (own, made, write_zip(tmp_path / "bot.zip", bot_files("go build"))):
        require_server_tools(str(source), OneServer(workers=1, toolchains_known=True))
        assert "Warning" in capsys.readouterr().err
