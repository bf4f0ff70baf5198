"""Exports of real tournaments, and what verification makes of them once they are altered."""

import csv
import hashlib
import hmac
import io
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.audit.format import FORMAT_VERSION, MOST_BYTES, Match, digest_of, read_export
from arena.audit.verification import verify
from arena.games.checking import check_record
from arena.games.errors import ArenaError
from arena.games.records import parse_record
from arena.league.callers import Caller
from arena.protocol.v1 import league_pb2 as pb
from arena.reports import exports
from arena.settings import Settings
from arena.store import models
from arena.store.database import Database
from arena.use_cases.tournament_plans import create_tournament
from tests.harness import HEURISTIC, eventually, stop, write_bot

SPEC = "sheepshead:hands=2"
HOUSE = ["house:heuristic", "house:random"]
ADMIN = Caller(1, "admin", admin=True, contest_id=1, member=True, organiser=True)


@pytest.fixture(scope="module")
def database(arena):
    opened = Database(Settings(home=arena.home).database)
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def played(arena, database, tmp_path_factory):
    """Four matches with a filler and a forfeiter in each. The second fails, and the third is void."""
    folder = tmp_path_factory.mktemp("bots")
    # Validation plays other variants, so the brittle bot passes it.
    for name, act in {"steady": HEURISTIC, "Brittle": "return turn.legal[0 // (turn.variant.hands - 2)]"}.items():
        sent = arena.admin.submit(write_bot(folder, name, act), name=name, wait=True)
        assert sent.status == "active", sent.error
    with database.write() as session:
        plan = pb.TournamentPlan(variant=SPEC, rounds=4, deals=3, seed="audit", bots=["steady", "Brittle", HOUSE[1]])
        tournament = create_tournament(session, ADMIN, plan, Settings(home=arena.home))
        session.query(models.Match).filter_by(tournament_id=tournament.id, number=1).one().failures = 99
    arena.admin.wait_for_tournament(tournament.id)
    arena.admin.void(match=arena.admin.matches(tournament=tournament.id)[2].id, reason="a test")
    return arena.admin.tournament(tournament.id)


def exported(arena, tournament_id, format="json"):
    """Anyone may export, so this sends no token."""
    with arena.client() as visitor:
        visitor.export(tournament_id, into := io.BytesIO(), format)
    return into.getvalue()


@pytest.fixture(scope="module")
def text(arena, played):
    return exported(arena, played.id).decode()


@pytest.fixture
def data(text):
    return json.loads(text)


@pytest.fixture
def check(tmp_path):
    def verify_saved(content, published=None):
        path = tmp_path / "export.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return verify(read_export(path), [published] if published else [])

    return verify_saved


def seal(match):
    """Do what a careful forger would: bring the digests up to date."""
    for game in match["games"]:
        game["digest"] = digest_of(action for hand in game["hands"] for action in hand["actions"])
    match["digest"] = Match(**match).digest_with(game["digest"] for game in match["games"])


def test_an_export_verifies_with_no_server(arena, shell, played, tmp_path):
    arena.run("tournament", "export", played.id, "-o", tmp_path / "t.json")
    report = shell.json("tournament", "verify", tmp_path / "t.json", "--key-hash", played.key_hash.upper())
    assert (report["ok"], report["problems"]) == (True, [])
    assert report["matches"] == {"finished": 2, "failed": 1, "void": 1}
    assert report["games"] == 3 * 3 * 5


def test_the_export_holds_fillers_forfeits_and_causes(data):
    assert [entrant["bot"] for entrant in data["entrants"] if entrant["filler"]] == ["house:heuristic"]
    assert [player["bot"] for player in data["matches"][0]["players"] if player["forfeited"]] == ["Brittle"]
    assert data["matches"][2]["cause"] == "a test"
    assert {row["matches"] for row in data["standings"]} == {2}


def test_the_documented_derivation_gives_the_cards_seats_and_digests(data):
    def derive(key, label):
        return hmac.digest(key, label.encode(), "sha256")

    def shuffle(key, items):
        lots = hashlib.shake_256(key).digest(8 * len(items))
        return [items[i] for i in sorted(range(len(items)), key=lambda i: lots[8 * i : 8 * i + 8])]

    def digest(lines):
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    key, match = bytes.fromhex(data["tournament"]["key"]), data["matches"][3]
    game = match["games"][2 * 5 + 1]
    assert hashlib.sha256(key).hexdigest() == data["tournament"]["key_hash"]
    match_key = derive(key, "match/3")
    deck = shuffle(derive(derive(match_key, "deal/2"), "hand/1"), parse_record(game).variant.deck())
    assert game["hands"][1]["cards"] == [deck[(seat - 1) % 5 : 30 : 5] for seat in range(5)]
    assert game["hands"][1]["blind"] == deck[30:]
    order = shuffle(derive(match_key, "seating/2"), range(5))
    assert game["bots"] == [match["players"][order[(seat + 1) % 5]]["bot"] for seat in range(5)]
    assert game["digest"] == digest(action for hand in game["hands"] for action in hand["actions"])
    conduct = [f"{player['faults']} {int(player['forfeited'])} {player['bot']}" for player in match["players"]]
    assert match["digest"] == digest(["3 finished 0", *conduct, *(each["digest"] for each in match["games"])])


def test_the_records_pass_replay_check_and_the_csv_holds_the_standings(arena, played, tmp_path):
    arena.run("tournament", "export", played.id, "--output", tmp_path / "games.JSONL")
    assert arena.run("replay", "check", tmp_path / "games.JSONL").stdout.count("legal; finished") == 2 * 3 * 5
    rows = list(csv.DictReader(io.StringIO(arena.run("tournament", "export", played.id, "--format", "CSV").stdout)))
    assert [(int(row["rank"]), row["bot"], float(row["score"])) for row in rows] == [
        (row.rank, row.bot, row.score) for row in played.standings
    ]


def test_an_altered_card_is_named_and_the_command_fails(shell, data):
    cards = data["matches"][3]["games"][7]["hands"][1]["cards"]
    dealt, cards[2][4] = cards[2][4], cards[0][0]
    done = shell.run("tournament", "verify", "-", input=json.dumps(data), check=False)
    assert done.returncode == 1
    assert (
        f'(number 3), deal 2, rotation 3: hand 2, "cards" of seat 2, card 5: the file has {cards[0][0]}, '
        f"but the key deals {dealt}"
    ) in done.stdout


def swap_harmlessly(game):
    """Change one of the last actions so that the game stays legal and keeps its scores. Return its number and text."""
    actions = game["hands"][0]["actions"]
    for index in range(len(actions) - 3, len(actions)):
        played = actions[index]
        before = {**game, "scores": None, "hands": [{**game["hands"][0], "actions": actions[:index]}]}
        for actions[index] in check_record(parse_record(before)).legal:
            if actions[index] != played and check_record(parse_record(game)).error is None:
                return index + 1, played
        actions[index] = played
    return None


def test_only_the_digests_show_a_legal_action_that_leaves_the_scores_alone(arena, check):
    tournament = arena.admin.start_tournament("shithead", deals=20, bots=HOUSE, seed="swap", wait=True)
    data = json.loads(exported(arena, tournament.id))
    honest, [match] = check(data), data["matches"]
    number, played = next(filter(None, map(swap_harmlessly, match["games"])))
    [problem] = check(data).problems
    assert f"hand 1, action {number} is " in problem
    assert f"{played!r} was played" in problem

    seal(match)
    forged = check(data)
    assert forged.problems == honest.problems == []
    assert forged.digest != honest.digest


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[step], (*path, step))
    else:
        yield path, value


def test_every_value_that_bears_on_the_results_is_checked(check, data):
    labels = {"id", "name", "cause", "format_version", "rules_version", "plan_version"}
    labels |= {"adjusts_for_missing", "luck_within_matches"}
    sample = [
        (path, value)
        for path, value in leaves(data)
        if path[-1] not in labels
        and path[:2] != ("tournament", "conditions")  # They are the server's word.
        and "fault_list" not in path  # So is this; the digest covers only the count of faults.
        and path[:2] != ("entrants", 1)  # The filler has no row in the standings to agree with.
        and (path[0] != "matches" or (path[1] == 0 and (path[2] != "games" or path[3] == 6)))
        and ("hands" not in path or path[-1] % 5 == 1)
    ]
    assert len(sample) > 100
    for (*steps, last), value in sample:
        holder = data
        for step in steps:
            holder = holder[step]
        if isinstance(value, str):
            holder[last] = value[:-1] + ("1" if value.endswith("0") else "0")
        else:
            holder[last] = not value if isinstance(value, bool) else (value or 0) + 1
        try:
            noticed = check(data).problems
        except ArenaError:
            noticed = True
        assert noticed, (*steps, last)
        holder[last] = value


def drop_a_round(data):
    del data["matches"][3]
    data["tournament"]["matches_total"] = 3


def invite_a_crowd(data):
    data["entrants"] += [{**data["entrants"][0], "bot": f"extra {number}"} for number in range(5000)]


def forgive_the_forfeit(data):
    data["matches"][0]["players"][0]["forfeited"] = False
    seal(data["matches"][0])


def restore_the_void_match(data):
    data["matches"][2]["status"] = "finished"
    seal(data["matches"][2])


def play_an_illegal_card(data):
    data["matches"][0]["games"][0]["hands"][0]["actions"][0] = "play QC"
    seal(data["matches"][0])


def end_a_game_early(data):
    data["matches"][0]["games"][0]["hands"][-1]["actions"].pop()
    seal(data["matches"][0])


@pytest.mark.parametrize(
    ("alter", "named"),
    [
        (lambda data: data["matches"].pop(1), "match number 1 is missing"),
        (lambda data: data["matches"].append(data["matches"][0]), "each once and in order"),
        (lambda data: data["matches"][0]["games"].pop(), "has 14 games"),
        (lambda data: data["matches"][0]["games"].reverse(), "that of deal 3, rotation 5"),
        (lambda data: data["matches"][0]["games"][0].pop("hands"), "hands is missing"),
        (lambda data: data["matches"][0]["games"][0]["scores"].insert(0, 99), "score of seat 0 is stated as 99"),
        (lambda data: data["matches"][0]["players"].reverse(), "but the plan has"),
        (lambda data: data["matches"][1].update(status="cancelled"), "but the tournament is finished"),
        (lambda data: data["standings"][0].update(score=7), 'standings: the "score" of steady is stated as 7'),
        (lambda data: data["standings"].pop(), "each entrant once"),
        (lambda data: data["standings"].reverse(), "not in order"),
        (lambda data: data["tournament"].update(key="0" * 64), "the key hashes to"),
        (lambda data: data["tournament"].update(rounds=2**30), "do not make 4 matches"),
        (invite_a_crowd, "cannot all meet"),
        (drop_a_round, "do not make 3 matches"),
        (forgive_the_forfeit, "of Brittle is stated as"),
        (restore_the_void_match, '"matches" of steady is stated as 2, but should be 3'),
        (play_an_illegal_card, "hand 1, action 1 ('play QC') is illegal"),
        (end_a_game_early, "stop before the game's end"),
    ],
)
def test_an_alteration_is_named(check, data, alter, named):
    alter(data)
    assert named in check(data).problems[0]


def test_a_key_that_is_not_the_published_one_is_found(check, data):
    assert "the published key hash is" in check(data, "ab" * 32).problems[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_again_verifies_alike(check, data, text, encoding):
    rounded = json.loads(text, parse_float=lambda digits: float(f"{float(digits):.15g}"))
    resaved = json.dumps(rounded, indent=4, sort_keys=True).replace("\n", "\r\n").encode(encoding)
    assert check(resaved) == check(data)


def test_an_export_states_its_versions_and_one_with_no_plan_version_has_the_first(check, data):
    assert (data["format_version"], data["tournament"].pop("plan_version")) == (FORMAT_VERSION, 1)
    assert check(data).problems == []
    data["tournament"]["plan_version"] = 99
    with pytest.raises(ArenaError, match="plan version 99"):
        check(data)


def test_an_unknown_status_is_an_error_and_not_taken_for_void(check, data):
    data["matches"][2]["status"] = "disqualified"
    with pytest.raises(ArenaError, match=r"matches\[2\].status will not do"):
        check(data)


def test_other_files_are_refused_with_the_remedy(arena, played, check, text, tmp_path):
    others = [b"", b"[]", b'{"matches": 1}', b'{"a":' * 100_000, text[:5000].encode()]
    for content in [*others, *(exported(arena, played.id, format) for format in ("csv", "records"))]:
        with pytest.raises(ArenaError, match="arena tournament export ID"):
            check(content)
    with pytest.raises(ArenaError, match="upgrade"):
        check({"format_version": FORMAT_VERSION + 1, "matches": []})
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate(MOST_BYTES + 1)
    with pytest.raises(ArenaError, match="larger than"):
        read_export(tmp_path / "huge.json")


def test_a_refused_export_fails_at_the_call_and_spares_the_file(arena, database, played, tmp_path):
    with pytest.raises(ArenaError, match="did you mean 'records'"):
        exports.export(database, ADMIN, played.id, "record")
    (kept := tmp_path / "kept.json").write_text("kept")
    assert "There is no tournament 999" in arena.refusal("tournament", "export", 999, "-o", kept)
    assert kept.read_text() == "kept"


def test_a_pipe_is_written_to_and_not_replaced(arena, played, tmp_path):
    os.mkfifo(pipe := tmp_path / "standings.csv")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        arena.run("tournament", "export", played.id, "-o", pipe)
        assert reader.read().startswith(b"rank,bot,")


def test_an_export_is_of_one_moment_and_holds_no_connection_between_pieces(arena, database, check, monkeypatch):
    monkeypatch.setattr(exports, "_PIECE_BYTES", 2000)
    tournament = arena.admin.start_tournament("shithead", rounds=4, deals=2, bots=HOUSE, wait=True)
    pieces = exports.export(database, ADMIN, tournament.id, "json")
    first = next(pieces)
    assert database.engine.pool.checkedout() == 0
    arena.admin.void(match=arena.admin.matches(tournament=tournament.id)[-1].id)
    with ThreadPoolExecutor() as other_thread:
        rest = other_thread.submit(list, pieces).result()
    report = check(b"".join([first, *rest]))
    assert len(rest) > 1
    assert (report.problems, report.matches) == ([], {"finished": 4})


def test_no_key_is_exported_before_the_end_and_no_card_of_an_unfinished_match(arena, database, check):
    with database.write() as session:
        plan = pb.TournamentPlan(variant="shithead", rounds=3, deals=2, bots=HOUSE)
        tournament = create_tournament(session, ADMIN, plan, Settings(home=arena.home))
        last = session.query(models.Match).filter_by(tournament_id=tournament.id, number=2).one()
        last.lease_until = tournament.created_at.replace(year=9000)  # No worker will take it.
    eventually(lambda: arena.admin.tournament(tournament.id).matches_done == 2)
    early = exported(arena, tournament.id)
    assert tournament.key.hex().encode() not in early
    assert [len(match["games"]) for match in json.loads(early)["matches"]] == [4, 4, 0]
    assert len(exported(arena, tournament.id, "records").splitlines()) == 8
    with pytest.raises(ArenaError, match="has no key"):
        check(early)
    arena.admin.cancel_tournament(tournament.id)
    report = check(exported(arena, tournament.id))
    assert (report.problems, report.matches) == ([], {"finished": 2, "cancelled": 1})


def test_a_table_with_a_remote_bot_verifies_on_its_fresh_deals(arena, check, tmp_path):
    remote = arena.spawn("bot", "connect", write_bot(tmp_path, "afar"), stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: any(version.online for bot in arena.admin.bots() for version in bot.versions))
        tournament = arena.admin.start_tournament("shithead", deals=2, bots=["afar", *HOUSE], wait=True)
    finally:
        stop(remote)
    data = json.loads(exported(arena, tournament.id))
    assert sorted(bool(match["fresh_attempt"]) for match in data["matches"]) == [False, True, True]
    assert check(data).problems == []
