"""Putting a recorded turn to a bot again."""

import json
import shutil
import sys
from random import Random

import pytest

from arena.comparison.seated import SeatedGame
from arena.games.deals import MatchDeals, new_key
from arena.games.variants import parse_spec
from arena_sdk import ArenaError, Bot, replay_turn
from tests.harness import write_bot


@pytest.fixture(scope="module")
def game():
    variant, deals, rng = parse_spec("sheepshead:hands=2"), MatchDeals(new_key("turns"), 5), Random(0)
    state, actions = variant.start(deals.deal(0, 0)), []
    while not state.finished:
        actions.append(rng.choice(state.legal()))
        state.apply(actions[-1])
    return SeatedGame(variant, deals, 0, 0, list("abcde"), actions, position=0)


@pytest.fixture
def file(game, tmp_path):
    (path := tmp_path / "games.jsonl").write_text(game.record())
    return path


@pytest.fixture
def last(game):
    return {"hand": game.decisions()[-1].hand, "action": game.decisions()[-1].action}


def flags(place):
    return [word for name, number in place.items() for word in (f"--{name}", number)]


def test_the_earlier_turns_come_first_and_only_the_last_stops_at_a_breakpoint(game, file, last, monkeypatch):
    class Diarist(Bot):
        def act(self, turn):
            turn.memory.setdefault("seeds", []).append(turn.seed)
            breakpoint(turn.seed)
            return turn.legal[0]

    stops = []
    monkeypatch.setattr(sys, "breakpointhook", stops.append)
    replayed = replay_turn(file, Diarist, **last)
    decisions = game.decisions()
    assert replayed.turn.memory["seeds"] == [decision.seed for decision in decisions]
    assert stops == [decisions[-1].seed]
    assert (replayed.answer, replayed.recorded) == (decisions[-1].legal[0], decisions[-1].chose)
    assert replayed.earlier_changed == sum(decision.chose != decision.legal[0] for decision in decisions[:-1])


def test_pdb_stops_in_the_authors_own_file(shell, file, last, tmp_path):
    bot = write_bot(tmp_path / "mine", "bot", "breakpoint()\nreturn turn.legal[0]")
    done = shell.run("replay", "turn", file, bot.parent, *flags(last), input="p turn.variant.spec\nc\n")
    assert done.stdout.count(f"> {bot}(") == 1
    assert "'sheepshead:hands=2'" in done.stdout


def test_an_async_bot_is_asked_and_can_be_debugged(shell, file, last, tmp_path):
    bot = write_bot(tmp_path, "bot", "breakpoint()\nreturn turn.text.splitlines()[-1]")
    bot.write_text(bot.read_text().replace("def act", "async def act"))
    done = shell.run("replay", "turn", file, bot, *flags(last), input="p turn.text\nc\n")
    assert done.stdout.count(f"> {bot}(") == 1
    assert "Hand 2 of 2" in done.stdout


def test_two_versions_keep_their_own_modules_and_files(file, last, tmp_path):
    answers = []
    for index in (0, -1):
        prelude = "import tactics\nassert open('data.txt').read()"
        bot = write_bot(tmp_path / f"v{index}", "bot", "return turn.legal[tactics.INDEX]", prelude)
        (bot.parent / "tactics.py").write_text(f"INDEX = {index}")
        (bot.parent / "data.txt").write_text("weights")
        replayed = replay_turn(file, bot, **last)
        answers.append(replayed.answer)
    assert answers == [replayed.turn.legal[0], replayed.turn.legal[-1]]


def test_an_archive_is_asked_and_what_it_prints_stays_out_of_the_json(shell, game, file, last, tmp_path):
    bot = write_bot(tmp_path / "mine", "main", "print('thinking')\nreturn turn.legal[-1]")
    archive = shutil.make_archive(tmp_path / "packed", "zip", bot.parent)
    assert shell.json("replay", "turn", file, archive, *flags(last))["answer"] == game.decisions()[-1].legal[-1]


def test_a_bot_in_another_language_is_refused(shell, file, last, tmp_path):
    (tmp_path / "js").mkdir()
    (tmp_path / "js" / "bot.js").write_text("")
    assert "only a Python script" in shell.refusal("replay", "turn", file, tmp_path / "js", *flags(last))


def test_a_record_without_seeds_is_replayed_with_a_warning(game, file, last):
    file.write_text(json.dumps({**json.loads(game.record()), "turns": None}))
    with pytest.warns(UserWarning, match="no seeds"):
        assert replay_turn(file, "house:heuristic", **last).answer in game.decisions()[-1].legal


@pytest.mark.parametrize(
    ("place", "named"),
    [
        ({"game": 2, "action": 1}, "no game 2"),
        ({"hand": 3, "action": 1}, "no hand 3"),
        ({"action": 999}, "no action 999"),
        ({"action": 0}, "no action 0"),
    ],
)
def test_a_place_that_is_not_in_the_file_is_refused(file, place, named):
    with pytest.raises(ArenaError, match=named):
        replay_turn(file, "house:random", **place)


def test_a_forced_move_and_a_script_that_runs_no_bot_are_refused(game, file, last, tmp_path):
    with pytest.raises(ArenaError, match="was forced"):
        replay_turn(file, "house:random", action=len(game.actions))
    (script := tmp_path / "idle.py").write_text("")
    with pytest.raises(ArenaError, match="must call"):
        replay_turn(file, script, **last)
