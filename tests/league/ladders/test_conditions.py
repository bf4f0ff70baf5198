"""A match is judged under its tournament's conditions, whatever the worker's settings say."""

import io
import json
import urllib.request

import pytest

from arena.games.errors import ArenaError
from arena.protocol.plain import to_plain
from tests.harness import FIRST, Arena, Shell, stop, write_bot

DEFAULTS = {"turn_seconds": 0.2, "bank_seconds": 5, "startup_seconds": 15, "memory_mb": 1024}
HUNGRY = "hoard = b'x' * 150_000_000; time.sleep(0.5)"


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """Its one worker has settings of its own, under which no bot could play."""
    home = tmp_path_factory.mktemp("home")
    with Arena(home, workers=0, turn_seconds=0.2) as running:
        worker = Shell(home, memory_mb=1, startup_seconds=0.001, placement_matches=0).spawn("worker")
        try:
            yield running
        finally:
            stop(worker)


def page(arena, path):
    with urllib.request.urlopen(arena.web + path) as reply:
        return " ".join(reply.read().decode().split())


def test_a_ladder_has_the_servers_defaults_except_where_it_sets_its_own(arena):
    spec = "shithead:players=4"
    assert arena.json("ladders", "open", spec)["conditions"] == DEFAULTS
    assert arena.json("ladders", "open", spec, "--bank-seconds", 0)["conditions"] == DEFAULTS | {"bank_seconds": 0}
    changed = arena.json("ladders", "set", spec, "--memory-mb", 256)["conditions"]
    assert changed == DEFAULTS | {"bank_seconds": 0, "memory_mb": 256}
    assert "0.2 s a turn, a bank of 0 s, 15 s to start and 256 MB" in page(arena, f"/ladders/{spec}")
    assert arena.json("ladders", "set", spec, "--reset")["conditions"] == DEFAULTS


@pytest.mark.parametrize("wrong", [{"turn_seconds": 0}, {"bank_seconds": float("nan")}, {"memory_mb": 2}])
def test_conditions_under_which_nothing_could_play_are_refused(arena, wrong):
    with pytest.raises(ArenaError, match="must be from"):
        arena.admin.open_ladder("shithead:players=5", **wrong)
    assert "shithead:players=5" not in [ladder.variant for ladder in arena.admin.ladders()]


def test_validation_and_bot_check_use_each_ladders_conditions(arena, tmp_path):
    arena.admin.set_conditions("dogfight", memory_mb=100)
    bot, variants = write_bot(tmp_path, "hungry", FIRST, HUNGRY), ("--variant", "shithead", "--variant", "dogfight")
    for command in (("submit", "--wait"), ("check",)):
        verdict = json.loads(arena.run("bot", *command, bot, *variants, "--json", check=False).stdout)
        assert verdict["error"].startswith("On dogfight the bot used more than 100 MB of memory")
        checks = {
            check["variant"]: (check["conditions"]["memory_mb"], len(check["faults"])) for check in verdict["checks"]
        }
        assert checks == {"shithead": (1024, 0), "dogfight": (100, 1)}
    assert "this machine's conditions" in arena.run("bot", "check", bot, "--variant", "dogfight", "--offline").stderr


def test_a_tournament_keeps_its_conditions_and_its_faults_details_are_the_owners(arena, tmp_path):
    spec = "shithead-trumps"
    assert not arena.admin.submit(write_bot(tmp_path, "big", FIRST, HUNGRY), variants=[spec], wait=True).error
    arena.admin.set_conditions(spec, memory_mb=100)
    started = arena.admin.start_tournament(spec, deals=1, bots=["big", "house:random"])
    arena.admin.set_conditions(spec, reset=True)
    ended = arena.admin.wait_for_tournament(started.id)
    assert to_plain(ended.conditions) == DEFAULTS | {"memory_mb": 100}
    assert "100 MB of memory" in page(arena, f"/tournaments/{ended.id}")

    (match,) = arena.admin.matches(tournament=ended.id)
    public = {"kind": "over-limit", "forfeit": True, "rotation": 0, "deal": None, "action": None}

    def faults_for(token):
        with arena.client(token) as reader:
            return [to_plain(fault) for player in reader.match(match.id).players for fault in player.fault_list]

    assert faults_for("") == faults_for(arena.add_user("user1")) == [public | {"detail": None}]
    assert faults_for(arena.admin_token) == [public | {"detail": "used more than 100 MB of memory before its Hello"}]
    shown = page(arena, f"/matches/{match.id}")
    assert (
        "broke a limit of the sandbox, at rotation 1, with no turn waiting." in shown
        and "before its Hello" not in shown
    )

    arena.admin.export(ended.id, file := io.BytesIO())
    exported = json.loads(file.getvalue())
    assert exported["tournament"]["conditions"] == DEFAULTS | {"memory_mb": 100}
    assert [fault for player in exported["matches"][0]["players"] for fault in player["fault_list"]] == [public]
