"""Remote bots that are slow, distant or gone, through the real server, relay and worker."""

import json
import signal
import subprocess
import time
from collections import Counter

import psutil
import pytest

from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.fresh_tables import FREE_DEPARTURES
from arena.referee.matches import STRIKES_TO_FORFEIT
from tests.api.raw_bot import Stream, duel, part_of
from tests.harness import Arena, eventually, stop, write_bot
from tests.network import route_to


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    limits = {"grace_seconds": 0, "lease_seconds": 4, "streams_a_user": 20, "turn_seconds": 60}
    with Arena(tmp_path_factory.mktemp("home"), **limits) as running:
        yield running


def connect(arena, name, **hello):
    return Stream(arena, arena.admin_token, name, **hello)


def until_suspended(arena, started):
    eventually(lambda: arena.admin.matches(tournament=started)[0].status == "pending")
    return arena.admin.tournament(started)


def remote_tables(arena):
    everything = psutil.Process(arena.process.pid).children(recursive=True)
    return next(each for each in everything if "arena_workers.remote_tables" in each.cmdline())


def verified_match(arena, started, folder):
    arena.admin.wait_for_tournament(started)
    arena.run("tournament", "export", started, "--format", "json", "--output", path := folder / f"{started}.json")
    arena.run("tournament", "verify", path)
    return json.loads(path.read_text())["matches"][0]


def test_a_bot_that_thinks_holds_no_worker_and_no_other_match_and_retiring_it_ends_its_play(arena):
    thinker, quick = connect(arena, "thinker"), connect(arena, "quick")
    quick.play_on()
    started = arena.admin.start_tournament("shithead", bots=["thinker", "quick", "house:random"], deals=20).id
    assert thinker.next_turns()
    eventually(lambda: arena.admin.tournament(started).matches_done == 1)
    beside = arena.admin.start_tournament("shithead", bots=["house:heuristic", "house:random"], deals=2, wait=True)
    assert beside.status == "finished" and arena.admin.tournament(started).matches_done == 1

    arena.admin.retire("thinker")
    arena.admin.wait_for_tournament(started)
    players = [player for match in arena.admin.matches(tournament=started) for player in match.players]
    assert [player.bot for player in players if player.faults] == ["thinker", "thinker"]
    thinker.hang_up()
    quick.hang_up()


def test_a_bot_that_goes_away_comes_back_to_the_same_positions_and_the_same_result(arena, tmp_path):
    stream = connect(arena, "rover", max_turns=8)
    stream.play_on()
    steady = verified_match(arena, duel(arena, "rover", deals=12, seed="7"), tmp_path)
    stream.hang_up()
    whole = Counter(turn.seed for turn in stream.turns_heard())

    first = connect(arena, "rover", max_turns=8)
    started = duel(arena, "rover", deals=12, seed="7")
    while not any(message.HasField("results") for message in first.heard):
        first.play(1)
    unanswered = first.next_turns().turns
    first.hang_up()
    waiting = until_suspended(arena, started)
    assert waiting.status == "running" and 0 < waiting.progress < 1
    assert "Waiting for rover v1 to connect again." in waiting.notes
    second = connect(arena, "rover", max_turns=8)
    second.play_on()
    broken = verified_match(arena, started, tmp_path)
    second.hang_up()

    assert [player["faults"] for player in broken["players"]] == [0, 0]
    assert [game["digest"] for game in broken["games"]] == [game["digest"] for game in steady["games"]]
    seen = Counter(turn.seed for turn in (*first.turns_heard(), *second.turns_heard()))
    assert seen == whole + Counter(turn.seed for turn in unanswered)


def test_hanging_up_on_every_ping_does_not_hold_a_tournament_for_ever(arena):
    stream = connect(arena, "dodger", pings=True)
    started = duel(arena, "dodger", deals=1)
    for _ in range(FREE_DEPARTURES + STRIKES_TO_FORFEIT):
        while not next(stream.call).HasField("ping"):
            pass
        stream.hang_up()
        eventually(lambda: arena.admin.matches(tournament=started)[0].status != "running")
        stream = connect(arena, "dodger", pings=True)
    assert part_of(arena, started, "dodger").forfeited
    stream.hang_up()


def test_a_killed_worker_keeps_the_saved_games_and_shows_no_other_deal_again(arena, tmp_path):
    stream = connect(arena, "witness", max_turns=2)
    started = duel(arena, "witness", deals=30)
    stream.play(200)
    eventually(lambda: arena.admin.tournament(started).progress)
    stream.play(30)
    remote_tables(arena).kill()
    stream.play_on()
    match = verified_match(arena, started, tmp_path)
    stream.hang_up()
    assert match["fresh_attempt"] == 2 and {attempt for *_, attempt in match["kept_games"]} == {1}
    assert max(Counter(turn.seed for turn in stream.turns_heard()).values()) == 1
    assert [player["faults"] for player in match["players"]] == [0, 0]


def test_a_worker_that_is_stopped_saves_the_games_in_flight(arena, tmp_path):
    stream = connect(arena, "patient", max_turns=2)
    started = duel(arena, "patient", deals=4)
    stream.play(10)
    unanswered = stream.next_turns()
    (playing := remote_tables(arena)).terminate()
    eventually(lambda: not playing.is_running())
    stream.answer(unanswered)
    stream.play_on()
    match = verified_match(arena, started, tmp_path)
    stream.hang_up()
    assert match["fresh_attempt"] == 1 and [player["faults"] for player in match["players"]] == [0, 0]
    repeated = {seed for seed, times in Counter(turn.seed for turn in stream.turns_heard()).items() if times > 1}
    assert repeated == {turn.seed for turn in unanswered.turns}


def test_a_bot_that_leaves_finishes_its_games_and_is_given_no_others(arena):
    stream = connect(arena, "polite", max_turns=2)
    started = duel(arena, "polite", deals=500)
    stream.play(10)
    stream.outbox.put(pb.PlayRequest(leave=pb.Leave()))
    while turns := stream.next_turns():
        stream.answer(turns)
    ended = {result.game for message in stream.heard for result in message.results.results}
    assert "games have ended" in stream.heard[-1].goodbye.reason
    assert {turn.game for turn in stream.turns_heard()} <= ended
    assert until_suspended(arena, started).progress == pytest.approx(len(ended) / 1000)
    arena.admin.cancel_tournament(started)
    stream.hang_up()


def test_slow_bots_that_practise_do_not_keep_another_from_it(arena):
    practice = {"practice": pb.Practice(deals=1), "variants": ["shithead"]}
    slow = [connect(arena, "", **practice) for _ in range(4)]
    unanswered = [stream.next_turns() for stream in slow]
    quick = connect(arena, "", **practice)
    while turns := quick.next_turns():
        quick.answer(turns)
    assert "shithead: score" in quick.heard[-1].goodbye.reason
    for stream, turns in zip(slow, unanswered, strict=True):
        stream.answer(turns)
        assert stream.next_turns() and not any(message.HasField("strike") for message in stream.heard)
        stream.hang_up()


def test_ctrl_c_asks_to_leave(arena, tmp_path):
    source = write_bot(tmp_path, "homely", "time.sleep(0.02)\nreturn turn.legal[0]")
    source.write_text(source.read_text().replace("(Bot):", "(Bot):\n    max_turns = 1"))
    process = arena.spawn("bot", "connect", source, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    try:
        assert any("Connected as homely" in line for line in process.stderr)
        started = duel(arena, "homely", deals=500)
        eventually(lambda: arena.admin.tournament(started).progress)
        process.send_signal(signal.SIGINT)
        said, complained = process.communicate(timeout=60)
    finally:
        stop(process)
    assert process.returncode == 0 and "games have ended" in said and "Finishing the games" in complained
    until_suspended(arena, started)
    arena.admin.cancel_tournament(started)


def test_only_the_networks_measured_delay_is_off_the_clock(arena):
    arena.run("ladders", "open", "dogfight", "--turn-seconds", 0.01, "--bank-seconds", 0.3)
    arena.run("ladders", "open", "sheepshead", "--turn-seconds", 0.01, "--bank-seconds", 0)

    def strikes_in_first_message(name, address, variant, thinking_seconds):
        stream = connect(arena, name, address=address, pings=True)
        started = duel(arena, name, variant, deals=1)
        turns = stream.next_turns()
        time.sleep(thinking_seconds)
        stream.answer(turns)
        stream.next_turns()
        arena.admin.cancel_tournament(started)
        stream.hang_up()
        return sum(message.HasField("strike") for message in stream.heard)

    with route_to(arena.local, 0.45) as far:
        assert strikes_in_first_message("distant", far.address, "dogfight", 0) == 0
    assert strikes_in_first_message("dawdler", arena.local, "sheepshead", 0.45) == 1


def test_matchmaking_plays_a_connected_bot_until_it_is_settled(tmp_path):
    with Arena(tmp_path, matchmaking="on", matchmaking_budget=12) as arena:
        stream = connect(arena, "regular", variants=["shithead"])
        stream.play_on()
        eventually(
            lambda: any(each.bot == "regular" and not each.provisional for each in arena.admin.ladder("shithead"))
        )
        stream.hang_up()
