"""SDK bots as real processes."""

import json
import subprocess
import sys

import pytest

from tests.harness import write_bot
from tests.sdk.local_play import play, write_folder

BATCHER = """
from arena_sdk import Bot, run

class Batcher(Bot):
    max_turns = {max_turns}

    def act_many(self, turns):
        print("batch", len(turns))
        return [turn.rng.choice(turn.legal) for turn in turns]

    def game_over(self, result):
        print("over", result.score)

run(Batcher())
"""


def printed(match, word):
    lines = "".join(match.players[0].logs).splitlines()
    return [float(line.split()[1]) for line in lines if line.startswith(word)]


@pytest.fixture(scope="module")
def batched(tmp_path_factory):
    """The same seeded match, by the most turns that the bot takes at once."""
    matches = {}
    for max_turns in (1, 7):
        files = {"bot.py": BATCHER.format(max_turns=max_turns)}
        (matches[max_turns],) = play(write_folder(tmp_path_factory.mktemp("bots") / "batcher", files), deals=20)
    return matches


def test_act_many_gets_batches_of_up_to_max_turns(batched):
    assert {max_turns: max(printed(match, "batch")) for max_turns, match in batched.items()} == {1: 1, 7: 7}


def test_a_bot_that_uses_turn_rng_plays_the_same_games_however_its_turns_were_batched(batched):
    assert batched[1].actions == batched[7].actions


def test_game_over_comes_for_every_game_before_the_process_ends(batched):
    match = batched[7]
    assert sorted(printed(match, "over")) == sorted(rotations[0][0] for rotations in match.scores)


def test_printing_is_harmless_and_is_kept_for_the_author(tmp_path):
    act = """
        print(turn, turn.view)
        print("to the other stream ♣", file=sys.stderr)
        return turn.legal[0]
    """
    matches = play(write_bot(tmp_path, "talker", act), ("sheepshead", "shithead"), deals=1)
    assert [match.conduct[0].faults for match in matches] == [[], []]
    log = "".join(matches[0].players[0].logs)
    for words in ("Turn(sheepshead, seat", "SheepsheadView(seat=", "ShitheadView(", "to the other stream ♣"):
        assert words in log


def test_an_exception_in_game_over_forfeits_the_unfinished_matches(tmp_path):
    program = BATCHER.format(max_turns=256).replace("result.score", "result.points")
    _, later = play(write_folder(tmp_path / "bot", {"bot.py": program}), ("sheepshead", "shithead"))
    assert later.conduct[0].forfeited
    assert "AttributeError" in "".join(later.players[0].logs)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_a_bot_that_is_run_by_hand_says_how_to_play_it(tmp_path):
    bot = write_bot(tmp_path, "first")
    done = python(bot)
    assert done.returncode == 1
    assert f"arena play GAME {bot}" in done.stderr
    assert "Traceback" not in done.stderr


def test_importing_the_sdk_loads_nothing_of_the_server_and_nothing_heavy():
    loaded = json.loads(python("-c", "import arena_sdk, json, sys; print(json.dumps(list(sys.modules)))").stdout)
    heavy = {"celery", "kombu", "sqlalchemy", "numpy", "fastapi", "starlette", "jinja2", "pydantic", "typer", "rich"}
    assert not heavy & {name.split(".")[0] for name in loaded}
    assert {name.split(".")[1] for name in loaded if name.startswith("arena.")} == {"install", "games", "protocol"}
    assert "arena.protocol.v1.league_pb2" not in loaded


@pytest.mark.parametrize(("before", "after"), [("gc.enable()", "True"), ("gc.disable()", "False")])
def test_importing_the_sdk_leaves_the_garbage_collector_as_it_was(before, after):
    assert python("-c", f"import gc; {before}; import arena_sdk; print(gc.isenabled())").stdout.strip() == after


def test_every_exported_name_can_be_imported_and_no_other():
    import arena_sdk

    assert all(getattr(arena_sdk, name) for name in arena_sdk.__all__)
    assert not hasattr(arena_sdk, "Robot")
