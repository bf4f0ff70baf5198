"""`arena positions` gives all that a second implementation of the rules needs, and finds its mistakes."""

import json
from functools import cache

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from arena.games.checking import check_record
from arena.games.records import parse_record
from arena.games.replay import state_after
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import positions
from arena_sdk.bridge import turn_lines
from tests.sdk.local_play import real_messages
from tests.sdk.second_rules import check_sheepshead, check_shithead_trumps

SECOND_RULES = {
    "sheepshead": ("sheepshead:blitz=true,rap=true", 1000, check_sheepshead),
    "shithead": ("shithead-trumps", 300, check_shithead_trumps),
}


def run(*words):
    return CliRunner().invoke(app, ["positions", *map(str, words)], catch_exceptions=False).stdout


@cache
def lines_of(spec, count):
    return [json.loads(line) for line in run(spec, "--count", count).splitlines()]


@pytest.mark.xdist_group("positions")
@pytest.mark.parametrize("family", SECOND_RULES)
def test_each_line_is_enough_to_check_a_second_implementation(family):
    spec, count, check = SECOND_RULES[family]
    assert len(lines := lines_of(spec, count)) == count
    assert sum(map(check, lines)) > count / 2


@pytest.mark.xdist_group("positions")
@pytest.mark.parametrize(
    ("family", "flaw"),
    [
        ("sheepshead", "the under card keeps its suit"),
        ("sheepshead", "the picker's ace is free"),
        ("sheepshead", "the picker need not keep a card"),
        ("sheepshead", "the ace beats a called ten"),
        ("sheepshead", "60 wins"),
        ("sheepshead", "30 saves schneider"),
        ("shithead", "a ten burns a nine"),
        ("shithead", "a flip never makes four"),
    ],
)
def test_a_mistake_in_a_rare_rule_is_found(family, flaw):
    spec, count, check = SECOND_RULES[family]
    with pytest.raises(AssertionError):
        for line in lines_of(spec, count):
            check(line, flaw)


@pytest.mark.parametrize(
    "spec",
    [
        "sheepshead:all_pass=leaster",
        "sheepshead-bid",
        "dogfight:jump_in=true,turn_limit=40",
        "whist",
        "auction",
        "dice-6",
    ],
)
def test_a_lines_record_leads_to_its_position_and_on_to_its_scores(spec, site_packages):
    site_packages.install_all()
    for line in lines_of(spec, 12):
        record = parse_record(line["record"])
        before = len(record.actions()) - len(record.hands[-1].actions) + line["played"]
        state = state_after(record.variant, record.deal(), record.actions()[:before])
        assert (state.to_move, state.legal(), record.actions()[before]) == (line["seat"], line["legal"], line["action"])
        assert line["view"] == line["views"][line["seat"]]
        assert (line["after"]["seat"] is None) == (before + 1 == len(record.actions()))
        check = check_record(record)
        assert (check.error, list(check.hands[-1].points)) == (None, line["points"])
        assert check.scores == (line["scores"] if line["finished"] else None)


def test_an_added_games_chance_is_given_as_numbers(site_packages):
    site_packages.install_all()
    for line in lines_of("dice-20", 12):
        assert (
            line["points"][1] == 100 * (1 + int(20 * line["draws"][0][-1]))
            or line["record"]["hands"][0]["actions"][1] == "Keep it!"
        )
        assert line["played"] or [view["die"] for view in line["views"]] == [
            1 + int(20 * n) for n in line["draws"][0][:2]
        ]


def test_its_fields_are_named_as_a_piped_bots_are():
    for message in {
        each.turns.variant.spec: each.turns
        for each in map(pb.PlayResponse.FromString, real_messages())
        if each.HasField("turns")
    }.values():
        turn, line = json.loads(turn_lines(message)[0]), lines_of(message.variant.spec, 1)[0]
        assert [line[key] for key in ("family", "variant", "rules")] == [
            turn[key] for key in ("family", "variant", "rules")
        ]
        assert list(line["view"]) == list(turn["view"])
        assert list(line["after"]["events"][0]) == list(turn["events"][0])


def test_a_seed_fixes_the_lines_and_none_is_repeated(tmp_path, monkeypatch):
    monkeypatch.setattr(positions, "_MOST_AT_ONCE", 4)
    assert run("sheepshead", file := tmp_path / "positions.jsonl", "--count", 10, "--seed", "a") == ""
    assert file.read_text() == run("sheepshead", "--count", 10, "--seed", "a") != run("sheepshead", "--count", 10)
    assert len(set(file.read_text().splitlines())) == 10
