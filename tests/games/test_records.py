import json

import pytest

from arena.conformance.trials import deal_of, played_game
from arena.games.checking import check_record
from arena.games.errors import ArenaError, MalformedError
from arena.games.records import Record, parse_record, read_records, record_game
from arena.games.variants import default_specs, parse_spec
from tests.games.golden_records import golden


def check(data):
    (record,) = read_records(json.dumps(data))
    return check_record(record).to_json()


def typed(preset, **changes):
    """Return a golden record without what an export adds, and with its first hand changed."""
    record = golden(preset)
    record["hands"][0].update(changes)
    return {"variant": record["variant"], "hands": record["hands"]}


def first_hand_only(spec):
    variant = parse_spec(spec)
    record = record_game(variant, deal_of(0), played_game(variant, 0)[1]).to_json()
    return {"variant": spec, "hands": record["hands"][:1]}


@pytest.mark.parametrize("preset", default_specs())
def test_a_golden_record_still_opens_and_ends_with_its_scores(preset):
    result = check(golden(preset))
    assert (result["ok"], result["finished"], result["scores"]) == (True, True, golden(preset)["scores"])
    assert parse_record(golden(preset)).to_json() == golden(preset)


def test_a_finished_game_reports_its_hands_and_nobody_to_move():
    assert json.loads(json.dumps(check(golden("sheepshead")))) == {
        "ok": True,
        "error": None,
        "finished": True,
        "scores": [-2, 1, -1, 1, 1],
        "to_move": None,
        "legal": [],
        "hands": [{"points": [-2, 1, -1, 1, 1], "card_points": [59, 0, 0, 35, 26]}],
    }


def test_a_record_may_stop_early():
    result = check(typed("sheepshead", actions=["pick", "bury TC", "bury 7C"]))
    assert (result["ok"], result["finished"], result["scores"], result["hands"]) == (True, False, None, [])
    assert (result["to_move"], sorted(result["legal"])) == (0, ["alone", "call AH", "call AS"])


def test_a_record_may_be_typed_loosely():
    hand = golden("sheepshead")["hands"][0]
    loose = {
        "Cards": [" ".join(cards).replace("T", "10").replace("S", "♠").lower() for cards in hand["cards"]],
        "blind": "7c, 8h",
        "ACTIONS": [f" {action.replace('T', '10').swapcase()} " for action in hand["actions"]],
        "comment": "a close one",
    }
    assert check({"Variant": "Sheepshead: hands = 1", "hands": [loose]}) == check(golden("sheepshead"))


def test_a_key_that_would_hold_no_cards_may_be_left_out():
    record = typed("shithead-trumps")
    assert record["hands"][0].pop("up") == [[], []]
    assert check(record)["finished"]


def test_other_keys_are_kept():
    assert parse_record({**golden("shithead"), "match": 7}).to_json()["match"] == 7


def test_an_illegal_action_is_named_with_its_hand_and_rule_and_the_position_before_it():
    actions = golden("sheepshead")["hands"][0]["actions"]
    result = check(typed("sheepshead", actions=[*actions[:10], "play QD", *actions[11:]]))
    assert result["error"] == "hand 1, action 11 ('play QD'): seat 0 must follow spades and holds 9S"
    assert (result["ok"], result["to_move"], result["legal"]) == (False, 0, ["play 9S"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"blind": ["7C", "9S"]}, '9S is listed twice (in "cards" of seat 0 and "blind"); 8H is missing'),
        ({"blind": ["7C"]}, "8H is missing"),
        ({"blind": ["7C", "2H"]}, "2H is not in this game's deck"),
        ({"blind": ["7C", "8X"]}, "'8X' is not a card"),
        ({"blind": None}, '"blind" is missing'),
        ({"blind": 7}, "must be a list of cards"),
        ({"cards": [["QC"]]}, "must be 5 lists of cards"),
        ({"actions": "pass"}, "must be a list of texts"),
        ({"actions": ["pik"]}, "action 1 ('pik')"),
    ],
)
def test_a_faulty_hand_is_refused_with_the_cause(changes, cause):
    result = check(typed("sheepshead", **changes))
    assert not result["ok"]
    assert result["error"].startswith("hand 1")
    assert cause in result["error"]


def test_a_card_listed_at_the_wrong_seat_is_noticed():
    record = typed("shithead")
    first, second = record["hands"][0]["cards"]
    first.append(second.pop())
    assert '"cards" of seat 0 has 4 cards' in check(record)["error"]


def test_a_misspelt_key_is_not_taken_for_a_game_with_no_actions():
    record = typed("shithead")
    record["hands"][0]["action"] = record["hands"][0].pop("actions")
    assert "did you mean 'actions'" in check(record)["error"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scores": [1, -1]}, "states the scores [1, -1], but its actions give [-1.0, 1.0]"),
        ({"scores": [10**400, 1]}, "states the scores"),
        ({"scores": [1, -1], "rules_version": 0}, "played under rules version 0"),
        ({"scores": [1]}, "list of 2 numbers"),
        ({"bots": [1, 2]}, "list of 2 names"),
        ({"format_version": 2}, "upgrade the arena"),
        ({"variant": "shithed"}, "did you mean 'shithead'"),
        ({"variant": None}, 'needs a "variant"'),
        ({"hands": []}, 'needs "hands"'),
        ({"hands": [1]}, "a hand must be a JSON object"),
        ({"hands": [{}, {}]}, "set hands=2"),
    ],
)
def test_a_faulty_record_is_refused_with_the_cause(changes, cause):
    assert cause in check({**golden("shithead"), **changes})["error"]


def test_an_action_after_the_end_of_the_game_is_illegal():
    record = typed("shithead")
    record["hands"][0]["actions"].append("flip")
    assert check(record)["error"] == "hand 1, action 50 ('flip'): the game is already over"


def test_each_action_must_be_listed_under_its_own_hand():
    early, late = typed("dogfight"), typed("dogfight")
    early["hands"][0]["actions"].append(early["hands"][1]["actions"].pop(0))
    late["hands"][1]["actions"].insert(0, late["hands"][0]["actions"].pop())
    assert "the hand is already over" in check(early)["error"]
    assert "hand 1 is not over" in check(late)["error"]


@pytest.mark.parametrize(
    ("spec", "to_move", "legal"), [("sheepshead", 1, ["pass", "pick"]), ("shithead:hands=2", 0, None)]
)
def test_a_record_that_stops_between_hands_invents_no_cards(spec, to_move, legal):
    result = check(first_hand_only(spec))
    assert (result["ok"], result["finished"], len(result["hands"])) == (True, False, 1)
    assert (result["to_move"], result["legal"]) == (to_move, legal)


def test_an_unfinished_game_is_recorded_without_scores():
    record = record_game(parse_spec("sheepshead"), deal_of(0), ["pass"] * 6)
    assert [hand.actions for hand in record.hands] == [["pass"] * 5, ["pass"]]
    assert "scores" not in record.to_json()
    assert check_record(record).to_move == 2


@pytest.mark.parametrize(
    "save",
    [
        lambda records: "\n\n".join(json.dumps(record) for record in records),
        lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
        lambda records: json.dumps(records, indent=2),
        lambda records: "```json\n" + json.dumps(records).replace(": ", ":\u00a0") + "\n```\n",
    ],
    ids=["one a line", "spread out", "a list", "pasted"],
)
def test_a_file_may_hold_many_records(save):
    records = [golden(preset) for preset in default_specs()]
    assert [record.to_json() for record in read_records(save(records))] == records


@pytest.mark.parametrize("bad", ['{"variant": "shithead", "hands": [', "nonsense", "7", '{"scores": NaN}', "[" * 5000])
def test_one_bad_record_does_not_hide_the_others(bad):
    good = json.dumps(golden("shithead"))
    before, error, after = read_records(f"{good}\n{bad}\n{good}\n")
    assert isinstance(error, ArenaError)
    assert isinstance(before, Record)
    assert after == before


def test_a_slip_in_a_record_of_many_lines_is_one_error_with_its_line():
    text = json.dumps(golden("dogfight"), indent=0).replace('"rules_version": 1,', '"rules_version": 1')
    (error,) = read_records(text)
    assert "(line 5, column 1)" in str(error)


def test_a_file_of_nothing_but_slips_is_given_up():
    *slips, last = read_records("{\n" * 200_000)
    assert (len(slips), str(last)) == (1000, "1,000 records are not valid JSON, so nothing from line 1001 on was read")


def test_notes_are_read_back_and_spoilt_ones_do_not_keep_a_record_from_opening():
    variant = parse_spec("sheepshead:hands=1")
    game = variant, deal_of(1), ["pass", "pick"]
    assert record_game(*game, notes={}).to_json().keys() == {"format_version", "variant", "rules_version", "hands"}
    written = json.loads(json.dumps(record_game(*game, notes={1: "strong\x1b"}).to_json()))
    assert parse_record(written).notes() == {1: "strong\ufffd"}
    for spoilt in ("we played at Bob's", {"2": "no such action"}, {"1": 0.5}):
        record = parse_record(written | {"decision_notes": spoilt})
        with pytest.raises(MalformedError, match="by the index of an action"):
            record.notes()
