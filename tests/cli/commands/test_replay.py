import json

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from arena.games.errors import ArenaError
from tests.games.golden_records import GOLDEN_FILE, golden


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def save(tmp_path):
    def write(*records):
        text = "".join(json.dumps(record) + "\r\n" for record in records)
        (tmp_path / "games.jsonl").write_text(text, encoding="utf-16")
        return tmp_path / "games.jsonl"

    return write


def spoilt():
    record = golden("sheepshead")
    record["hands"][0]["actions"][10] = "play QD"
    return record


def test_check_prints_one_json_line_a_record():
    result = replay("check", GOLDEN_FILE, "--json")
    assert result.exit_code == 0
    assert [json.loads(line)["ok"] for line in result.stdout.splitlines()] == [True] * 5


def test_check_exits_1_if_any_record_is_illegal_and_still_reports_them_all(save):
    result = replay("check", save(spoilt(), {"hands": 1}, golden("shithead")))
    assert result.exit_code == 1
    illegal, unreadable, legal = result.stdout.splitlines()
    assert illegal.endswith("seat 0 must follow spades and holds 9S")
    assert unreadable.startswith('Game 2: not legal: a record needs a "variant"')
    assert legal == "Game 3: legal; finished, with scores -1, 1"


def test_an_empty_file_is_an_error_rather_than_a_pass(save):
    with pytest.raises(ArenaError, match="holds no record"):
        replay("check", save())


def test_a_record_may_name_a_variant_file_beside_it(save, tmp_path):
    (tmp_path / "ours.toml").write_text('preset = "sheepshead"\nhands = 1')
    assert replay("check", save({**golden("sheepshead"), "variant": "ours.toml"})).exit_code == 0


def test_show_tells_a_game_with_all_cards_open_or_from_one_seat():
    opened = replay("show", GOLDEN_FILE, "--game", 4).stdout
    seated = replay("show", GOLDEN_FILE, "--game", 4, "--seat", 1).stdout
    for account in (opened, seated):
        assert account.startswith("Game 4: sheepshead:hands=1")
        assert "Seat 0 calls AS" in account
        assert account.strip().endswith("The game is finished, with scores -2, 1, -1, 1, 1.")
    assert "TC" in opened
    assert "TC" not in seated


def test_show_gives_the_frames_of_each_game_as_json():
    games = json.loads(replay("show", GOLDEN_FILE, "--json").stdout)
    assert [game["game"] for game in games] == [1, 2, 3, 4, 5]
    assert [frame["action"] for frame in games[0]["frames"][1:]] == golden("shithead")["hands"][0]["actions"]


def test_show_tells_an_illegal_game_as_far_as_it_goes(save):
    result = replay("show", save(spoilt()))
    assert result.exit_code == 1
    assert "Seat 4 plays 8S" in result.stdout
    assert "must follow spades" in result.stderr


def test_show_keeps_another_seats_legal_actions_to_that_seat(save):
    record = golden("sheepshead")
    record["hands"][0]["actions"], record["scores"] = ["pick"], None
    assert "bury TC" in replay("show", save(record), "--seat", 0).stdout
    assert "TC" not in replay("show", save(record), "--seat", 1).stdout


def test_show_prints_a_bots_name_only_as_text(save):
    result = replay("show", save({**golden("shithead"), "bots": ["\x1b[2Ja", "b\nGame 9"]}))
    assert "\x1b" not in result.stdout
    assert "Seat 1 is b Game 9" in result.stdout


def test_show_refuses_a_game_that_is_not_in_the_file():
    with pytest.raises(ArenaError, match="1 to 5"):
        replay("show", GOLDEN_FILE, "--game", 6)
