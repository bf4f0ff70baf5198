"""Bots in every language play a game from another package, and the sandbox carries it and nothing else."""

import json
import sys

import pytest

from arena.cli.commands.bot_new import write_starter
from arena.cli.local.bots import local_player
from arena.games.errors import GameError
from arena.games.variants import parse_spec
from arena.hosting.sandbox.detection import detect_sandbox, require_game
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.linked import LinkedAgent
from arena.referee.matches import Player
from arena.settings import Settings
from arena_sdk import Bot
from arena_sdk.session import Session
from tests.harness import needs, needs_sandbox
from tests.kit.installing import STARTER, changed
from tests.sdk.local_play import Recorder, play, write_folder

SPECS = ["whist:cards=2", "auction", "packed:cards=2", "dice-6"]
SEARCHING = """
import os, sys
from arena_sdk import Bot, run, search

class Searching(Bot):
    def act(self, turn):
        turn.attach_note(" ".join(sorted(os.listdir(os.path.dirname(sys.modules["whist"].__file__)))))
        assert "importlib.metadata" not in sys.modules and "arena.games.shithead" not in sys.modules
        assert turn.sample_state().view(turn.seat) == turn.view
        return search(turn.view, turn.legal, turn.rng)

run(Searching)
"""
LOADED = """
import sys
from arena_sdk import Bot, run
from arena_sdk.session import Session

handle = Session.handle
Session.handle = lambda *given: print(*(n for n in ("whist", "dice") if n in sys.modules)) or handle(*given)
run(type("First", (Bot,), {"act": lambda _, turn: turn.legal[0]}))
"""
ECHOING = """
import json, sys
for line in map(json.loads, sys.stdin):
    if line["type"] == "turn":
        shown = {key: line[key] for key in ("family", "rules")} | {"keys": list(line["view"])[:4]}
        print(json.dumps(line["legal"][1]), "#", json.dumps(shown), flush=True)
"""
TELLING = """
import { run } from "./card-arena/index.js";
await run({ act(turn) {
  turn.attachNote(JSON.stringify({ family: turn.family, rules: turn.rules, keys: Object.keys(turn.view).slice(0, 4) }));
  return turn.legal[1].text;
} });
"""


def first_note(match):
    return next(iter(match.notes.values()))[0].text


def messages_of(spec):
    recorder = Recorder(False)
    play(Player("recorder", lambda: LinkedAgent(recorder, Conditions())), [spec])
    return [pb.PlayResponse.FromString(each) for each in recorder.messages]


@needs_sandbox
def test_a_sandboxed_bot_searches_the_game_and_sees_only_its_package(site_packages, tmp_path):
    site_packages.install(source=STARTER + "import webencodings\n", requires=["webencodings", "card-arena"])
    write_folder(site_packages.folder / "whist", {".env": "secret", "notes.md": ""})
    bot = write_folder(tmp_path / "bot", {"bot.py": SEARCHING})
    (match,) = play(local_player(str(bot), Settings(home=tmp_path / "home"), detect_sandbox()), ["whist:cards=3"])
    assert match.conduct[0].faults == []
    assert first_note(match) == "__init__.py __pycache__ notes.md"


@needs_sandbox
def test_a_game_that_would_not_load_in_the_sandbox_is_named(site_packages):
    site_packages.install(source=STARTER + "import webencodings\n")
    with pytest.raises(GameError, match=r"whist does not load in the bots' sandbox .*No module named 'webencodings'"):
        require_game(detect_sandbox(), "whist", parse_spec("whist").rules_version)


def test_a_hosted_bot_loads_the_game_in_play_before_its_first_message(site_packages, tmp_path):
    site_packages.install_all()
    (match,) = play(write_folder(tmp_path / "bot", {"bot.py": LOADED}), ["whist:cards=2"])
    assert set(match.players[0].logs[0].splitlines()) == {"whist"}


@pytest.mark.parametrize("language", ["python", pytest.param("javascript", marks=needs("node"))])
def test_a_starter_plays_any_game(site_packages, tmp_path, language):
    site_packages.install_all()
    write_starter(tmp_path / "bot", language)
    assert [match.conduct[0].faults for match in play(tmp_path / "bot", SPECS)] == [[]] * len(SPECS)


@pytest.mark.parametrize("language", ["json-lines", pytest.param("javascript", marks=needs("node"))])
def test_other_languages_get_plain_data_and_may_answer_with_any_text(site_packages, tmp_path, language):
    site_packages.install_all()
    if language == "javascript":
        write_starter(tmp_path / "bot", language)
        write_folder(tmp_path / "bot", {"bot.js": TELLING})
    else:
        manifest = f'protocol = "json-lines"\nrun = ["{sys.executable}", "-S", "echo.py"]'
        write_folder(tmp_path / "bot", {"echo.py": ECHOING, "bot.toml": manifest})
    whist, dice, packed = play(tmp_path / "bot", ["whist:cards=3", "dice-6", "packed"])
    assert [match.conduct[0].faults for match in (whist, dice, packed)] == [[]] * 3
    keys = ["seat", "variant", "hand", "hands"]
    assert json.loads(first_note(whist)) == {"family": "whist", "rules": {"players": 3, "cards": 3}, "keys": keys}
    assert 'Roll "again" # twice' in dice.actions[0][0]
    assert ("hands" in first_note(packed)) == (language == "json-lines")


def test_without_the_game_a_bot_has_its_data_and_text_and_a_search_costs_it_no_match(site_packages, capsys):
    site_packages.install_all()
    dice, whist = messages_of("dice-6")[0], messages_of("whist")[0]
    site_packages.uninstall("dice")
    site_packages.uninstall("whist")
    turns = []
    Session(type("Looking", (Bot,), {"act": lambda _, turn: turns.append(turn) or turn.legal[0]})).handle(dice)
    assert f"You have rolled a {turns[0].view.die}." in turns[0].text
    answers = Session(type("Searching", (Bot,), {"act": lambda _, turn: turn.sample_state()})).handle(whist)
    assert not answers.crashed_turns and "does not know whist" in answers.turn_notes[0]
    assert "Install the SDK that the server's home page offers" in capsys.readouterr().err


def test_a_game_that_raises_in_a_bots_search_is_not_charged_to_the_bot(site_packages):
    site_packages.install(source=changed(STARTER, "return seat is None or", "return 1 / 0 or"))
    (message, *_), searching = messages_of("whist"), {"act": lambda _, turn: turn.sample_state()}
    answers = Session(type("Searching", (Bot,), searching)).handle(message)
    assert not answers.crashed_turns and max(answers.choices) < 7
    assert "the game whist raised ZeroDivisionError in may_hold" in answers.turn_notes[0]
    own_fault = Session(type("Illegal", (Bot,), {"act": lambda _, turn: 1 / 0})).handle(message)
    assert own_fault.crashed_turns
