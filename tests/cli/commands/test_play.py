import json

import pytest

from tests.harness import FIRST, write_bot


def test_a_match_reports_its_figures_and_writes_records_that_check(shell, tmp_path):
    bot, record = write_bot(tmp_path, "first", f"print('thinking')\n{FIRST}"), tmp_path / "games.jsonl"
    report = shell.json("play", "sheepshead", bot, "house:random", "--deals", 4, "--seed", 1, "--record", record)
    assert report["games"] == 20 and report["decisions"] > 20 and report["seconds"] > 0
    assert sorted(row["bot"] for row in report["standings"]) == ["first", *["house:heuristic"] * 3, "house:random"]
    assert all(row["low"] < row["score"] < row["high"] and row["faults"] == 0 for row in report["standings"])
    games = [json.loads(line) for line in record.read_text().splitlines()]
    mean = sum(game["scores"][game["bots"].index("first")] for game in games) / 20
    assert next(row["score"] for row in report["standings"] if row["bot"] == "first") == pytest.approx(mean)
    assert shell.run("replay", "check", record, "--json").stdout.count('"ok": true') == 20


def test_the_same_seed_gives_the_same_games_however_the_turns_are_batched(shell, tmp_path):
    def games(seed, max_turns):
        bot = write_bot(tmp_path, "dice", "return turn.rng.choice(turn.legal)", f"Bot.max_turns = {max_turns}")
        shell.run("play", "shithead", bot, "house:random", "--deals", 3, "--seed", seed, "--record", tmp_path / "games")
        return (tmp_path / "games").read_text()

    assert games("a", 1) == games("a", 256) != games("b", 256)


def test_a_crash_is_shown_with_its_traceback_and_costs_only_that_bot(shell, tmp_path):
    done = shell.run("play", "shithead", write_bot(tmp_path, "oops", r"raise ValueError('\x1b[2J')"), "--deals", 2)
    assert "oops (forfeited)" in done.stdout and "Traceback" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sheepshed"], "did you mean 'sheepshead'"),
        (["shithead", "house:rando"], "did you mean 'house:random'"),
        (["shithead", "nowhere.py"], "nowhere.py"),
        (["shithead", *["house:random"] * 3], "seats 2 players"),
        (["shithead", "--deals", "0"], "--deals"),
        (["shithead", "--deals", "999999999"], "at most"),
        (["shithead", "--record", "/no/such/folder/games"], "/no/such/folder"),
    ],
)
def test_bad_input_is_refused_with_the_cause(shell, arguments, words):
    assert words in shell.refusal("play", *arguments)


def test_a_misspelt_or_impossible_setting_is_refused(shell):
    shell.env["ARENA_TURN_SECOND"] = "1"
    assert "did you mean ARENA_TURN_SECONDS" in shell.refusal("play", "shithead")
    shell.env["ARENA_TURN_SECONDS"] = "-" + shell.env.pop("ARENA_TURN_SECOND")
    assert "ARENA_TURN_SECONDS='-1'" in shell.refusal("play", "shithead")
