"""Bots of several languages, hosted and remote, at a real server. Its public ports have TLS."""

import json
import subprocess

import pytest

from arena.cli.commands.bot_new import write_starter
from tests.harness import Arena, Shell, eventually, needs, stop
from tests.network import route_to

pytestmark = needs("node", "cc", "openssl")

REMOTE_BOT = """
import { text } from "node:stream/consumers";
import { connect } from "./card-arena/index.js";
let turns = 0, games = 0;
const bot = {
  async act(turn) {
    if (++turns === 20) {
      console.error("Thinking until my input ends.");
      await text(process.stdin);
    }
    return turn.legal[0];
  },
  gameOver: () => games++,
};
await connect(bot, JSON.parse(process.argv[2]));
console.log(games);
"""


@pytest.fixture(scope="module")
def arena(tmp_path_factory, certificate):
    flags = ["--tls-cert", certificate, "--tls-key", certificate.with_name("key.pem")]
    with Arena(tmp_path_factory.mktemp("home"), flags=flags, ca_file=certificate) as running:
        yield running


@pytest.fixture
def remote(tmp_path):
    """Starts the JavaScript bot above with these options of `connect`, in an empty home."""
    write_starter(tmp_path / "remote", "javascript")
    (tmp_path / "remote" / "remote.js").write_text(REMOTE_BOT)
    started = []

    def start(stdin=subprocess.DEVNULL, **options):
        command = ["node", tmp_path / "remote" / "remote.js", json.dumps(options, default=str)]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, env=Shell(tmp_path / "home").env, **pipes))
        return started[-1]

    yield start
    for process in started:
        stop(process)


def test_python_javascript_c_and_remote_bots_share_a_rated_table(arena, remote, certificate, tmp_path):
    hosted = {"python": "in-python", "javascript": "in-javascript", "c": "in-c"}
    submissions = []
    for language, name in hosted.items():
        write_starter(tmp_path / name, language)
        submissions.append(arena.admin.submit(tmp_path / name, variants=["sheepshead"]))
    dialled = remote(name="dialled", url=arena.web, token=arena.add_user("ann"), caFile=certificate)
    author = Shell(tmp_path / "author", url=arena.web, token=arena.add_user("bob"), ca_file=certificate)
    relayed = author.spawn("bot", "connect", tmp_path / "in-c", "--name", "relayed", stderr=subprocess.PIPE, text=True)
    try:
        assert dialled.stderr.readline() == "Connected as dialled v1.\n"
        assert relayed.stderr.readline() == "Connected as relayed v1.\n"
        assert [arena.admin.wait_for_submission(each.id).status for each in submissions] == ["active"] * 3
        kinds = dict.fromkeys(hosted.values(), "hosted") | {"dialled": "remote", "relayed": "remote"}
        tournament = arena.admin.start_tournament("sheepshead", deals=3, bots=list(kinds), wait=True)
    finally:
        stop(relayed)

    matches = arena.admin.matches(tournament=tournament.id)
    assert (tournament.rated, {match.status for match in matches}) == (True, {"finished"})
    assert {player.bot: player.faults for player in matches[0].players} == dict.fromkeys(kinds, 0)

    def rated():
        return {entry.bot: entry.kind for entry in arena.admin.ladder("sheepshead") if entry.matches == len(matches)}

    assert eventually(rated) == kinds


def test_a_dropped_stream_resumes_in_mid_match(arena, remote):
    with route_to(arena.local) as route:
        bot = remote(subprocess.PIPE, name="flaky", url=route.address, token=arena.add_user("cy"))
        assert bot.stderr.readline() == "Connected as flaky v1.\n"
        tournament = arena.admin.start_tournament("shithead", deals=3, bots=["flaky", "house:random"])
        assert bot.stderr.readline() == "Thinking until my input ends.\n"
        route.cut()
        bot.stdin.close()
        assert bot.stderr.readline() == "The connection dropped; dialling again.\n"
        assert bot.stderr.readline() == "Connected as flaky v1.\n"
        arena.admin.wait_for_tournament(tournament.id)
    matches = arena.admin.matches(tournament=tournament.id)
    assert {(match.status, match.attempts) for match in matches} == {("finished", 1)}
    assert {player.faults for match in matches for player in match.players} == {0}


def test_practice_plays_at_once_and_ends_with_the_score(arena, remote, certificate):
    where = {"url": f"grpcs://{arena.grpc}", "token": arena.admin_token, "caFile": certificate}
    bot = remote(name="pupil", practice={"deals": 2}, variants="sheepshead", **where)
    games, said = bot.communicate()
    assert (bot.returncode, games) == (0, "10\n")
    assert "sheepshead: score" in said
    assert "pupil" not in [each.bot for each in arena.admin.bots()]


def test_a_refusal_ends_the_bot_with_the_cause(arena, remote):
    plain = {"url": arena.local, "token": arena.admin_token}
    cases = [
        (plain | {"token": "wrong"}, "token"),
        (plain | {"variants": ["sheepshed"]}, "did you mean 'sheepshead'"),
        (plain | {"url": arena.web}, "set ARENA_CA_FILE"),
        (plain | {"url": f"grpcs://{arena.grpc}"}, "set ARENA_CA_FILE"),
        (plain | {"url": f"grpc://{arena.grpc}"}, "without TLS?"),
        (plain | {"url": f"grpcs://{arena.local}"}, "with TLS?"),
    ]
    for bot, cause in [(remote(name="refused", **options), cause) for options, cause in cases]:
        said = bot.communicate()[1]
        assert (bot.returncode, cause in said.partition("ArenaError: ")[2]) == (1, True), said
