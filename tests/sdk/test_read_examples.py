"""Records as examples, from a file and from a real server's downloads."""

import io
import json

import pytest

from arena.conformance.trials import deal_of, played_game, random_game
from arena.games.records import record_game
from arena.games.variants import parse_spec
from arena_sdk import ArenaError, read_examples
from tests.harness import write_bot
from tests.league.in_process import League

SPEC = "sheepshead:hands=1"


def record(spec=SPEC, seed=1, bots=("Ann", "bob", "ann", "cy", "di"), actions=None):
    variant = parse_spec(spec)
    played = played_game(variant, seed)[1][:actions]
    return record_game(variant, deal_of(seed), played, bots and bots[: variant.players]).to_json()


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        (file := tmp_path / "games.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        return file

    return save


@pytest.mark.parametrize("spec", ["sheepshead", "dogfight:jump_in=true,turn_limit=50"])
def test_every_choice_is_an_example_with_its_seats_final_score(saved, spec):
    variant = parse_spec(spec)
    end, actions = played_game(variant, 1)
    expected = [
        (state.view(state.to_move), state.legal(), action, end.scores()[state.to_move])
        for action, state in zip(actions, random_game(variant, 1), strict=False)
        if len(state.legal()) > 1
    ]
    assert list(read_examples(saved(record(spec)))) == expected


def test_a_bots_examples_are_those_of_its_seats_whatever_the_case(saved):
    file = saved(record(), record(seed=2, bots=("v", "w", "x", "y", "z")))
    own = list(read_examples(str(file), bot="ANN"))
    assert own == [each for each in read_examples(saved(record())) if each.view.seat in (0, 2)] != []


def test_a_typed_action_comes_out_canonical(saved):
    typed = record()
    typed["hands"][0]["actions"] = [action.upper() for action in typed["hands"][0]["actions"]]
    assert list(read_examples(saved(typed))) == list(read_examples(saved(record())))


def test_an_unfinished_game_gives_none(saved):
    assert list(read_examples(saved(record(actions=3)))) == []


@pytest.mark.parametrize(
    ("records", "bot", "message"),
    [
        ([record()], "bobb", "unknown bot 'bobb'; did you mean 'bob'"),
        ([record(bots=None)], "bob", "its records name no bots"),
        ([record(), {"variant": SPEC}], None, 'game 2: a record needs "hands"'),
        ([record() | {"scores": [99, 0, 0, 0, 0]}], None, "game 1: the record states the scores"),
    ],
)
def test_a_mistake_is_named(saved, records, bot, message):
    with pytest.raises(ArenaError, match=message):
        list(read_examples(saved(*records), bot=bot))


def test_a_missing_file_is_refused_at_the_call(tmp_path):
    with pytest.raises(ArenaError, match="absent"):
        read_examples(tmp_path / "absent.jsonl")


@pytest.fixture(scope="module")
def played(arena, tmp_path_factory):
    """An arena in which a bot that always takes its first action has played a tournament."""
    submitted = arena.admin.submit(
        write_bot(tmp_path_factory.mktemp("bots"), "first"), variants=["shithead"], wait=True
    )
    assert not submitted.error
    arena.admin.start_tournament("shithead", deals=2, wait=True)
    return arena


def downloaded(arena, **choice):
    arena.admin.records("shithead", into := io.BytesIO(), **choice)
    return [json.loads(line) for line in into.getvalue().splitlines()]


def test_a_bots_games_download_and_show_its_own_choices(played, tmp_path):
    file = tmp_path / "first.jsonl"
    report = played.json("replay", "download", "shithead", file, "--bot", "FIRST")
    assert report["games"] == sum("first" in game["bots"] for game in downloaded(played)) > 0
    assert all(action == legal[0] for _, legal, action, _ in read_examples(file, bot="first"))
    assert not all(action == legal[0] for _, legal, action, _ in read_examples(file))


def test_a_ladders_games_download_newest_match_first(played, saved):
    games = downloaded(played)
    matches = [game["match"] for game in games]
    assert matches == sorted(matches, reverse=True)
    assert len(games) == 4 * len(set(matches)) > len(downloaded(played, bot="first"))
    assert {example.score for example in read_examples(saved(*games), bot="house:heuristic")} <= {-1, 0, 1}
    assert [downloaded(played, games=count) for count in (1, 4, 5)] == [games[:1], games[:4], games[:5]]
    assert downloaded(played, bot="first", version=1) == downloaded(played, bot="first")


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"bot": "frist"}, "frist"),
        ({"bot": "first", "version": 9}, "version"),
        ({"version": 1}, "Name the bot"),
        ({"games": 200_001}, "at most 200,000"),
    ],
)
def test_a_download_that_cannot_be_made_says_why(played, choice, message):
    with pytest.raises(ArenaError, match=message):
        downloaded(played, **choice)


def test_a_hidden_tournament_and_a_void_match_are_left_out(played):
    public = downloaded(played)
    played.admin.start_tournament("shithead", deals=1, hidden=True, wait=True)
    played.admin.void(match=public[0]["match"], reason="a test")
    with played.client(played.add_user("reader")) as reader:
        reader.records("shithead", into := io.BytesIO())
    assert [json.loads(line) for line in into.getvalue().splitlines()] == public[4:]


@pytest.mark.parametrize("fault", ["return 1 / 0", "return 'no such action'"], ids=["forfeit", "strike"])
def test_moves_that_were_made_for_a_bot_at_fault_are_not_its_examples(tmp_path, fault):
    league = League(tmp_path / "home")
    once = f"if turn.seat == 0 and not turn.memory:\n    turn.memory['erred'] = True\n    {fault}\nreturn turn.legal[0]"
    league.host("frail", once)
    played = league.run(bots=["frail", "house:random"], deals=2)
    (file := tmp_path / "games.jsonl").write_bytes(league.export(played.id, "records"))
    games = [json.loads(line) for line in file.read_text().splitlines()]
    assert {game["bots"][each["seat"]] for game in games for each in game.get("faults", ())} == {"frail"}
    own = list(read_examples(file, bot="frail"))
    assert all(action == legal[0] for _, legal, action, _ in own)
    unmarked = [json.dumps({key: value for key, value in game.items() if key != "faults"}) for game in games]
    file.write_text("\n".join(unmarked))
    assert len(own) < len(list(read_examples(file, bot="frail")))
