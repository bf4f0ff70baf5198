"""`arena compare`, with real worker and bot processes."""

import json
import os
import shlex
import signal
import subprocess
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from arena.games.variants import parse_spec
from arena.ratings.forfeits import current_penalty
from arena_sdk import ArenaError, replay_turn
from tests.comparison.bots import FUSSY
from tests.harness import HEURISTIC, Shell, eventually, write_bot


@pytest.fixture(scope="module")
def fussy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    shell, bot = Shell(folder / "home"), write_bot(folder, "fussy", FUSSY)
    arguments = ("compare", "shithead", bot, "house:heuristic", "--seed", 1)
    return shell, arguments, shell.json(*arguments, "--jobs", 3)


def test_a_worse_bot_is_found_early(fussy):
    _, _, report = fussy
    assert report["verdict"] == "worse"
    assert report["low"] < report["difference"] < report["high"] < 0
    assert report["deals"] < 200


def test_a_seed_gives_the_same_answer_on_any_number_of_cores(fussy):
    shell, arguments, report = fussy
    unreviewed = {"seconds": 0, "review": None, "records": None}
    assert shell.json(*arguments, "--jobs", 1, "--no-review") | {"seconds": 0} == report | unreviewed


def test_it_ends_with_a_review_whose_command_gets_the_same_choice_from_the_bot(fussy):
    shell, _, report = fussy
    review = report["review"]
    assert review["found"] and review["phases"][0]["phase"] == "play" and 0 < len(review["decisions"]) <= 5
    first = review["decisions"][0]
    assert f"chooses {first['chose']}, as in the record" in shell.run(*shlex.split(first["command"])[1:]).stdout


def test_a_late_turn_is_put_again_with_its_events_seed_and_memory(fussy):
    _, (_, _, bot, *_), report = fussy
    record = json.loads(Path(report["records"]).read_text().splitlines()[0])
    for action in range(len(record["hands"][0]["actions"]), 0, -1):
        with suppress(ArenaError), warnings.catch_warnings(action="ignore"):  # Forced, or the other seat's.
            replayed = replay_turn(report["records"], bot, action=action)
            if replayed.turn.seat == record["turns"]["seat"]:
                break
    assert replayed.earlier_turns == len(record["turns"]["seeds"]) - 1 > 3
    assert (replayed.answer, replayed.earlier_changed) == (replayed.recorded, 0)


def test_a_better_bot_is_found_and_told_in_words(shell):
    bots = "house:heuristic", "house:random"
    done = shell.run("compare", "sheepshead:hands=1", *bots, "--seed", 2, "--jobs", 2, "--no-review")
    assert done.stdout.startswith("better: house:heuristic is better than house:random.")


def test_a_program_is_the_same_as_itself_at_once(shell):
    report = shell.json("compare", "shithead", "house:random", "House:Random")
    assert (report["verdict"], report["difference"], report["deals"], report["review"]) == ("same", 0, 32, None)


def test_no_process_meets_a_deal_twice_and_bots_that_play_alike_are_the_same(shell, tmp_path):
    diary = tmp_path / "diary"
    act = f"""
        turn.attach_note(NAME)
        if not turn.memory:
            turn.memory["seen"] = True
            with open({str(diary)!r}, "a") as diary:
                diary.write(f"{{os.getpid()}} {{turn.game}}\\n")
        return turn.legal[0]
    """
    new, old, field = (write_bot(tmp_path, name, act, prelude=f"NAME = {name!r}") for name in ("new", "old", "field"))
    options = "--field", field, "--margin", 0.8, "--max-deals", 32, "--no-review"
    report = shell.json("compare", "shithead", new, old, *options)
    assert (report["verdict"], report["difference"], report["deals_that_differed"]) == ("same", 0, 0)
    assert -0.8 <= report["low"] < 0
    met = defaultdict(list)
    for process, game in map(str.split, diary.read_text().splitlines()):
        met[process].append(game)
    # Two sides, two rotations and two seats; a process that served two of them would have had 64 games.
    assert [len(games) for games in met.values()] == [32] * 8


def test_it_ends_undecided_at_the_limit(shell):
    report = shell.json("compare", "shithead", "house:heuristic", "house:random", "--max-deals", 3, "--no-review")
    assert (report["verdict"], report["deals"], report["interrupted"]) == ("undecided", 3, False)


@pytest.mark.parametrize(
    ("act", "cause"), [("return 1 / 0", "crashed: ZeroDivisionError"), ("return 'resign'", "gave an illegal answer")]
)
def test_a_fault_does_not_pay_even_against_a_bad_bot_and_can_be_put_again(shell, tmp_path, act, cause):
    faulty = write_bot(
        tmp_path, "faulty", f"if len(turn.memory) == 2:\n    {act}\nturn.memory[turn.seed] = 1\n{HEURISTIC}"
    )
    done = shell.run(
        "compare", "shithead", faulty, "house:random", "--max-deals", 32, "--seed", 1, "--no-review", "--json"
    )
    report = json.loads(done.stdout)
    [fault] = report["faults"]
    assert report["difference"] < 0
    assert (fault["role"], fault["games"]) == ("new", 64)
    assert fault["causes"][0].startswith(cause)
    assert cause in done.stderr
    again = shell.refusal(*shlex.split(fault["command"])[1:])
    assert 'faulty.py", line' in again if "crashed" in cause else "it returned 'resign'" in again


def test_a_forfeited_deal_costs_the_servers_penalty(shell, tmp_path):
    spec = "sheepshead:hands=1"
    # The stand-in is the heuristic too, so every seat scores 0 on average over the rotations, but for tie-breaks.
    broken = write_bot(tmp_path, "broken", prelude="raise SystemExit(1)")
    report = shell.json("compare", spec, broken, "house:heuristic", "--max-deals", 8, "--seed", 1)
    assert report["difference"] == pytest.approx(-current_penalty(parse_spec(spec)).points, abs=0.3)


def test_two_bots_that_cannot_start_are_not_called_the_same(shell, tmp_path):
    (broken := tmp_path / "broken.py").write_text("import no_such_module\n")
    error = shell.refusal("compare", "shithead", broken, broken)
    assert "No module named 'no_such_module'" in error
    assert "Both bots were at fault" in error


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind_and_ctrl_c_prints_what_is_known(shell, tmp_path, ending):
    marks = tmp_path / "marks"
    marks.mkdir()
    bot = write_bot(tmp_path, "marker", prelude=f"open(os.path.join({str(marks)!r}, str(os.getpid())), 'w').close()")
    twin = write_bot(tmp_path, "twin")
    arguments = ("compare", "shithead", bot, twin, "--margin", 0, "--jobs", 1, "--json")
    with shell.spawn(*arguments, stdout=subprocess.PIPE, start_new_session=True) as process:
        # A third process of NEW means that the first run of deals has been counted.
        eventually(lambda: len(list(marks.iterdir())) >= (3 if ending == signal.SIGINT else 1), every=0.02)
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, ending)
        printed = process.stdout.read()

    def alive():
        with suppress(psutil.NoSuchProcess):
            return [each for each in family if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
        return family

    assert family
    if ending == signal.SIGKILL:
        eventually(lambda: not alive(), seconds=30)
        return
    assert not alive()
    report = json.loads(printed)
    assert (process.returncode, report["verdict"], report["interrupted"]) == (130, "undecided", True)
    assert report["deals"] >= 32


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        (["--margin", "-1"], "give a game score of 0 or more"),
        (["--field", "house:randon"], "did you mean 'house:random'"),
        (["--field", "house:random", "--field", "house:random"], "has 1 other seat"),
        (["--save", "/no/such/folder/x"], "/no/such/folder/x"),
    ],
)
def test_bad_options_are_refused_before_any_play(shell, extra, named):
    error = shell.refusal("compare", "shithead", "house:random", "house:heuristic", *extra)
    assert named in error
    assert "Starting" not in error
