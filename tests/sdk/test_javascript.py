import base64
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from arena.cli.commands.bot_new import write_starter
from arena.games.variants import default_specs
from arena.protocol.v1 import referee_pb2 as pb
from tests.harness import needs
from tests.sdk.local_play import as_data, play, real_messages

pytestmark = needs("node")

SUITES = Path(__file__).with_name("javascript")
ROOT = SUITES.parents[2]


def write_bot(tmp_path, source):
    write_starter(tmp_path / "bot", "javascript")
    (tmp_path / "bot" / "bot.js").write_text(f'import {{ run }} from "./card-arena/index.js";\n{source}')
    return tmp_path / "bot"


def assert_transcoded(messages):
    framed = b"".join(struct.pack(">BI", 0, len(message)) + message for message in messages)
    output = subprocess.check_output(["node", SUITES / "transcode.mjs"], input=framed)
    for sent, seen in zip(map(pb.PlayResponse.FromString, messages), map(json.loads, output.splitlines()), strict=True):
        assert seen["message"] == as_data(sent, "json_name")
        assert base64.b64decode(seen["bytes"]) == sent.SerializeToString()


@pytest.mark.parametrize("suite", sorted(path.name for path in SUITES.glob("*.test.mjs")))
def test_the_unit_tests_pass(suite):
    done = subprocess.run(["node", "--test", SUITES / suite], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_schema_and_the_types_are_current():
    assert subprocess.run([sys.executable, ROOT / "scripts/generate_protos.py", "--check"]).returncode == 0


def test_the_codec_agrees_with_the_protobuf_library_on_real_games():
    parsed = [pb.PlayResponse.FromString(message) for message in real_messages()]
    assert {each.turns.variant.spec for each in parsed if each.turns.turns} == set(default_specs())
    assert {each.results.variant.spec for each in parsed if each.results.results} == set(default_specs())
    assert_transcoded(real_messages())


def test_the_codec_agrees_with_the_protobuf_library_on_extreme_values():
    view = {"totals": [-(2**31), 2**31 - 1, -1, 0], "partner": 0, "contract": {}}
    turn = pb.Turn(id=2**53 - 1, game=2**32, seed=2**31, seat=2**32 - 1, sheepshead=view)
    event = pb.Event(cards=["", "♠", "\0", "\0\0", "🂡"], numbers=[-1e-300, 1 / 3])
    messages = [
        pb.PlayResponse(turns={"turns": [turn, pb.Turn(events=[event], shithead={})]}),
        pb.PlayResponse(goodbye={"reason": "é" * 200_000}),
        pb.PlayResponse(welcome={}),
        pb.PlayResponse(),
    ]
    assert_transcoded([message.SerializeToString() for message in messages])


def test_a_throwing_act_forfeits_its_own_match_only(tmp_path):
    bot = write_bot(tmp_path, "run({ act: (turn) => turn.view.pile.length >= 0 && turn.legal[0] });")
    broken, sound = play(bot, ["sheepshead", "shithead"])
    assert broken.conduct[0].faults[0].detail.startswith("TypeError: Cannot read properties of undefined")
    assert (sound.conduct[0].faults, sound.conduct[0].decisions > 0) == ([], True)
    assert "bot.js:2" in broken.players[0].logs[0]


def test_a_seeded_match_repeats_however_its_turns_are_batched(tmp_path):
    choose = "(turn) => turn.rng.choice(turn.legal)"
    singly = write_bot(tmp_path / "singly", f"run({{ maxTurns: 1, act: {choose} }});")
    batched = write_bot(tmp_path / "batched", f"run({{ actMany: async (turns) => turns.map({choose}) }});")
    (first,), (second,) = play(singly, deals=10), play(batched, deals=10)
    assert (first.conduct[0].faults, first.actions) == ([], second.actions)


def test_a_bot_that_wants_text_is_sent_it(tmp_path):
    act = 'act: (turn) => (turn.attachNote(turn.variant.rulesText), turn.text.split("\\n").at(-1))'
    (match,) = play(write_bot(tmp_path, f"run({{ wantsText: true, {act} }});"), deals=1)
    assert match.conduct[0].faults == []
    assert match.notes[0, 0][0].text.startswith("The rules of sheepshead")


def test_every_game_is_reported_before_run_returns(tmp_path):
    source = """
        let games = 0, total = 0;
        await run({ maxTurns: 1024, act: (turn) => turn.legal[0], gameOver: ({ score }) => (games++, total += score) });
        console.log(games, total);
    """
    (match,) = play(write_bot(tmp_path, source), ["sheepshead:hands=1"], deals=1100)
    assert match.players[0].logs == [f"1100 {sum(deal[0][0] for deal in match.scores):.0f}\n"]


@pytest.mark.parametrize(("socket", "advice"), [("", "arena play GAME ."), ("gone.sock", "referee broke")])
def test_a_bot_with_no_referee_says_so(tmp_path, socket, advice):
    write_starter(tmp_path, "javascript")
    env = os.environ | {"ARENA_REFEREE": socket and f"unix:{socket}"}
    done = subprocess.run(["node", "bot.js"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, advice in done.stderr, "    at " in done.stderr) == (1, True, False)
