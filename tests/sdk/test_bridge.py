import json
import subprocess
import sys

import pytest

from arena.protocol.faults import fault_text
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk.bridge import result_lines, turn_lines
from arena_sdk.piped import PipedProgram
from tests.sdk.local_play import as_data, play, real_messages, write_folder

TURNS = """grep --line-buffered '^{"type":"turn"'"""


def shell_bot(tmp_path, script, run="bot.sh"):
    return write_folder(tmp_path / "bot", {"bot.toml": f'protocol = "json-lines"\nrun = "{run}"', "bot.sh": script})


def on_each_turn(commands):
    return f"""while read -r line; do case $line in '{{"type":"turn"'*) {commands};; esac; done"""


def outcome(bot, **settings):
    (match,) = play(bot, **settings)
    return list(map(fault_text, match.conduct[0].faults)), "".join(match.players[0].logs)


def test_lines_hold_all_that_the_referee_sent():
    for message in map(pb.PlayResponse.FromString, real_messages()):
        batch = as_data(message, "name")["turns" if message.HasField("turns") else "results"]
        family = "sheepshead" if batch["variant"]["sheepshead"] else "shithead"
        shared = {"family": family, "variant": batch["variant"]["spec"], "rules": batch["variant"][family]}
        if message.HasField("results"):
            expected = [{"type": "result", **shared, **result} for result in batch["results"]]
            assert list(map(json.loads, result_lines(message.results))) == expected
            continue
        for turn, line in zip(batch["turns"], turn_lines(message.turns), strict=True):
            assert json.loads(line) == {
                **shared,
                **{name: turn[name] for name in ("game", "seat", "seed", "events")},
                "type": "turn",
                "legal": [action["text"] for action in turn["legal"]],
                "view": turn[family],
                "clock": {"seconds": 0.1, "bank_seconds": 5},
            }


def test_a_program_that_asks_for_text_is_sent_it(tmp_path):
    bot = shell_bot(tmp_path, on_each_turn('printf "%s\\n" "$line" >&2; echo 0'))
    (bot / "bot.toml").write_text((bot / "bot.toml").read_text() + "\ntext = true")
    (match,) = play(bot, ["sheepshead:hands=1"], deals=1)
    turn = json.loads(match.players[0].logs[0].splitlines()[0])
    assert turn["text"].splitlines()[-len(turn["legal"]) :] == turn["legal"]
    assert turn["rules_text"] == match.variant.rules_text


def test_a_shell_script_plays_and_hears_every_result(tmp_path):
    script = """
        games=0
        while read -r line; do
            case $line in '{"type":"turn"'*) echo 0 ;; *) games=$((games + 1)) ;; esac
        done
        echo "$games games" >&2
    """
    assert outcome(shell_bot(tmp_path, script), deals=3) == ([], "3 games\n")


def test_every_spelling_of_an_answer_plays_the_same_game(tmp_path):
    script = r"""
import itertools, json, sys
forms = ["\ufeff{index}\n", "{text}\n", '"{text}"\r\n', "\n  {shouted}  \n", "0{index}\n"]
forms = itertools.cycle(forms[: int(sys.argv[1])])
for turn in map(json.loads, sys.stdin):
    if turn["type"] == "turn":
        index = turn["seed"] % len(turn["legal"])
        text = turn["legal"][index]
        print(next(forms).format(index=index, text=text, shouted=text.upper()), end="", flush=True)
"""
    (plain,), (mixed,) = (play(shell_bot(tmp_path / n, script, f"python bot.sh {n}"), deals=5) for n in "15")
    assert (mixed.conduct[0].faults, mixed.actions) == ([], plain.actions)


def test_a_batch_larger_than_both_pipes_does_not_deadlock():
    lines = [f"{number:01000}" for number in range(2000)]
    program = PipedProgram(["cat"])
    assert program.exchange([f"{line}\n" for line in lines], len(lines)) == lines
    program.close()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("read -r line; exit 3", "forfeit: exited with status 3"),
        ("read -r line; kill -SEGV $$", "forfeit: was killed by SIGSEGV"),
        ("read -r line; kill -KILL $$", "forfeit: was killed by SIGKILL"),
        ("read -r line; sleep 60 & exit 4", "forfeit: exited with status 4"),
        ("read -r line; echo 0", "forfeit: crashed: it exited with status 0 in mid-play"),
        (on_each_turn("echo banana"), "strike: gave an illegal answer: it printed 'banana', which is neither an index"),
        (on_each_turn("echo 99"), "strike: gave an illegal answer: it printed '99', which is neither an index"),
        (on_each_turn(r"printf '\377\n'"), "strike: gave an illegal answer: it printed '\ufffd'"),
        (on_each_turn(r"printf 'hmm\n0\n'"), "forfeit: crashed: it printed more lines than it had turns: ['hmm', '0']"),
        ("yes 0", "forfeit: crashed: it printed more lines than it had turns"),
        ("cat /dev/zero", "forfeit: crashed: it printed a line of over 64 KB"),
        (on_each_turn("printf 0"), "forfeit: crashed: it is waiting for more input"),
        (f"{TURNS} | sed 's/.*/0/'", "forfeit: crashed: it is waiting for more input"),
    ],
)
def test_a_fault_is_reported_with_its_true_cause(tmp_path, script, cause):
    faults, _ = outcome(shell_bot(tmp_path, script))
    assert faults[0].startswith(cause)


def test_the_log_has_the_last_words_and_the_fatal_turn(tmp_path):
    _, log = outcome(shell_bot(tmp_path, "read -r line; echo 'out of cards' >&2; exit 1"))
    assert log.splitlines()[0] == "out of cards"
    assert json.loads(log.splitlines()[-1])["type"] == "turn"


def test_a_missing_program_is_named_in_every_match(tmp_path):
    for match in play(shell_bot(tmp_path, "", "./missing"), ["sheepshead", "shithead"]):
        assert "could not start './missing': No such file" in match.conduct[0].faults[0].detail


def test_a_slow_program_is_waited_for_and_not_taken_for_a_stuck_one(capsys):
    program = PipedProgram(["sh", "-c", "read -r line; echo $(sleep 1; echo 0)"])
    assert program.exchange(["turn\n"], 1, seconds=0.1) == ["0"]
    assert capsys.readouterr().err.count("Is the program still thinking?") == 1
    program.close()


def test_loading_is_not_charged_to_the_first_turn(tmp_path):
    load = "python -c 'import time\nwhile time.process_time() < 0.6: pass'"
    faults, _ = outcome(shell_bot(tmp_path, f"{load}\n{on_each_turn('echo 0')}"), bank_seconds=0.3)
    assert faults == []


def test_run_by_hand_it_says_how_it_is_used():
    done = subprocess.run([sys.executable, "-m", "arena_sdk.bridge"], capture_output=True, text=True)
    assert (done.returncode, 'protocol = "json-lines"' in done.stderr) == (1, True)


def test_what_follows_a_hash_is_a_note_and_changes_no_move(tmp_path):
    (plain,) = play(shell_bot(tmp_path / "plain", on_each_turn("echo 1")))
    (noted,) = play(shell_bot(tmp_path / "noted", on_each_turn(r"printf '1 #  é #2 \033[2J\n'")))
    assert (noted.actions, noted.conduct[0].faults, plain.notes) == (plain.actions, [], {})
    texts = [note.text for notes in noted.notes.values() for note in notes]
    assert texts == ["é #2 \ufffd[2J"] * noted.conduct[0].decisions
