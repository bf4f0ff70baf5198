"""`arena review`, with real worker and bot processes."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.harness import HEURISTIC, Shell, stop, write_bot

SPEC = "sheepshead:hands=2"
RECKLESS = f"""
if turn.view.hand_number and turn.seat == 4:
    raise ValueError("oops")
if bold := {{"pick", "alone"}} & set(turn.legal):
    return bold.pop()
{HEURISTIC}
"""


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    shell, bot = Shell(folder / "home"), write_bot(folder, "reckless", RECKLESS)
    arguments = ("review", SPEC, bot, "--deals", 3, "--seed", 1)
    return shell, arguments, shell.json(*arguments, "--jobs", 2)


def test_it_names_the_phase_and_each_cost_is_a_games_and_not_a_hands(reviewed):
    _, _, report = reviewed
    assert (report["phases"][0]["phase"], report["deals"], report["games"]) == ("call", 3, 15)
    assert set(report["roles"][0]) == {"role", "loss", "low", "high", "judged"}
    assert sum(row["loss"] for row in report["phases"]) == pytest.approx(report["loss"])
    assert report["games_at_fault"] == 3


def test_the_seed_repeats_it_on_one_core_and_it_is_told_in_words(reviewed):
    shell, arguments, report = reviewed
    done = shell.run(*arguments, "--jobs", 1)
    assert f"They cost {report['loss']:+.3f} a game" in done.stdout
    assert all(each["replay"] in done.stdout for each in report["decisions"])
    assert "at fault in 3 games" in done.stderr and "ValueError" in done.stderr


def test_a_decision_leads_into_the_replay_and_back_to_the_bot(reviewed):
    shell, _, report = reviewed
    first = report["decisions"][0]
    record = json.loads(Path(report["records"]).read_text().splitlines()[first["game"] - 1])
    assert record["hands"][first["hand"] - 1]["actions"][first["action"] - 1] == first["chose"]
    assert {key: first[key] for key in ("offset", "better", "loss", "low", "high")} in record["marks"]
    assert f"chooses {first['chose']}, as in the record" in shell.run(*shlex.split(first["command"])[1:]).stdout
    watching = shell.spawn(*shlex.split(first["replay"])[1:], "--no-browser", stdout=subprocess.PIPE, text=True)
    try:
        assert watching.stdout.readline().endswith(f"?game=1&seat={first['seat']}#action-{first['offset']}\n")
    finally:
        stop(watching)
    assert "no legal action 99 in hand 1" in shell.refusal("watch", report["records"], "--action", 99)


def test_a_bot_that_cannot_start_is_not_given_its_stand_ins_review(shell, tmp_path):
    (broken := tmp_path / "broken.py").write_text("import no_such_module\n")
    error = shell.refusal("review", "shithead", broken, "--deals", 2, "--jobs", 1)
    assert "No module named 'no_such_module'" in error and "too little to review" in error
