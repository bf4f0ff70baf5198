"""How long matches wait for a remote bot that has gone."""

import json
import zlib
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.games.variants import parse_spec
from arena.league.bots.versions import mark_online
from arena.league.jobs.remote_batches import Spare, claim_remote_batch
from arena.league.matchmaking import is_held_back
from arena.league.results.checkpoints import SUSPENSION
from arena.league.tournaments.absences import add_time_away, given_up_on
from arena.league.tournaments.placements import placements
from arena.protocol.v1 import league_pb2 as pb
from arena.protocol.v1.referee_pb2 import Hello
from arena.reports.server import get_queue
from arena.store.columns import now
from arena.store.models import Checkpoint, Match, Status, Tournament
from arena.use_cases import bots, matches, remote_bots

MINUTE, DAY = 60, 24 * 3600
NO_GAMES = zlib.compress(json.dumps({"format": 1, "games": [], "conduct": []}).encode())


def set_online(league, version_id, online):
    with league.database.write() as session:
        mark_online(session, [version_id], online)


def stay_away(league, seconds):
    league.play_remote_tables()
    add_time_away(league.database, seconds, league.settings)
    league.play_remote_tables()


def change_remote_matches(league, **values):
    with league.database.write() as session:
        session.execute(update(Match).where(Match.fresh).values(**values))


def test_a_round_robin_waits_until_it_has_nothing_else_to_play_and_then_for_its_patience_in_all(league):
    far = league.connect("far")
    started = league.start()
    set_online(league, far, False)
    stay_away(league, DAY)
    league.work()
    stay_away(league, 4 * MINUTE)
    assert league.tournament(started).matches_done == 1

    set_online(league, far, True)  # A short visit does not start its patience again.
    set_online(league, far, False)
    stay_away(league, MINUTE)
    assert league.tournament(started).status == "finished"
    assert [each.bot for match in league.matches(started) for each in match.players if each.forfeited] == ["far"] * 2
    assert not league.audit(started).problems


@pytest.mark.parametrize("begun", [0, 1])
def test_a_placement_waits_for_a_week_and_then_only_what_was_begun_is_forfeited(league, begun):
    league.configure(placement_matches=2)
    set_online(league, league.connect("far"), False)
    with league.database.write() as session:
        placement = session.scalar(placements()).id
        for match in session.scalars(select(Match).where(Match.tournament_id == placement).limit(begun)):
            session.add(Checkpoint(match_id=match.id, number=0, rules_version=1, data=NO_GAMES))
    stay_away(league, 6 * DAY)
    assert [match.status for match in league.matches(placement)] == ["pending"] * 2
    stay_away(league, DAY)
    ended = sorted((match.status, any(each.forfeited for each in match.players)) for match in league.matches(placement))
    assert ended == [("failed", False)] * (2 - begun) + [("finished", True)] * begun


def test_a_match_that_is_suspended_just_after_its_bot_was_given_up_on_does_not_wait(league):
    far = league.connect("far", owner="ann")
    started = league.start()
    set_online(league, far, False)
    league.retire("far")
    change_remote_matches(league, suspended=True, fresh_attempt=1, waits_for_id=far)
    league.work()
    league.play_remote_tables()
    assert league.tournament(started).status == "finished"


def test_patience_runs_out_though_a_worker_died_before_it_handed_a_waiting_match_back(league):
    far = league.connect("far")
    started = league.start()
    set_online(league, far, False)
    league.work()
    change_remote_matches(league, status=Status.RUNNING, lease_until=now() - timedelta(seconds=1), waits_for_id=far)
    stay_away(league, 5 * MINUTE)
    assert league.tournament(started).status == "finished"


def test_a_rematch_among_others_does_not_bring_a_retired_bot_back(league):
    league.connect("far", owner="ann")
    started = league.start()
    league.work()
    league.retire("far")
    (played,) = (match.id for match in league.matches(started) if match.status == "finished")
    league.void(match=played, reason="A fault of the host")
    league.ask(matches.replay_matches, pb.VoidMatchesRequest(match=played, reason="Mended"))
    with league.database.read() as session:
        assert given_up_on(session, started)


@pytest.mark.parametrize(("rules_version", "attempt"), [(parse_spec("shithead").rules_version, 1), (0, 2)])
def test_a_suspended_match_keeps_its_cards_unless_new_rules_start_it_again(league, rules_version, attempt):
    league.connect("far")
    started = league.start(bots=["far", "house:random"])
    change_remote_matches(league, suspended=True, attempt=1, fresh_attempt=1)
    (match,) = league.matches(started)
    with league.database.write() as session:
        session.add(Checkpoint(match_id=match.id, number=SUSPENSION, rules_version=rules_version, data=NO_GAMES))
        session.flush()
        batch = claim_remote_batch(session, started, True, Spare(0, True), league.settings)
    assert batch.tables[match.id][1].fresh_attempt == attempt


def test_an_owner_is_told_what_waits_for_which_version_but_not_of_a_hidden_tournament(league):
    far = league.connect("far", owner="ann")
    started, _ = (league.start(bots=["far", "house:random"], hidden=hidden) for hidden in (False, True))
    set_online(league, far, False)
    stay_away(league, MINUTE)
    told = [
        f"Tournament {started} (round-robin) waits at least 4 min more for far v1 to connect again. "
        "Then that version forfeits the matches that it has left."
    ]
    for reader, notes in (("ann", told), ("bob", [])):
        assert league.ask(bots.get_bot, pb.GetBotRequest(bot="far"), reader).bot.notes == notes
    with league.database.read() as session:
        assert get_queue(session, league.admin).matches_waiting == 0, "they do not wait for a worker"
    assert league.ask(remote_bots.register, Hello(bot="far", revision="2"), "ann").notes[-1:] == told
    assert league.ask(remote_bots.register, Hello(bot="far", resume_version=1), "ann").notes == []


def test_no_time_left_is_given_from_a_remote_tables_first_games_or_while_its_bot_is_away(league):
    far = league.connect("far")
    started = league.start(bots=["far", "house:random"])

    def seconds_left(progress):
        with league.database.write() as session:
            session.execute(update(Tournament).values(matches_begun=progress, worker_seconds=60))
        shown = league.tournament(started)
        return shown.seconds_left if shown.HasField("seconds_left") else None

    assert (seconds_left(0.01), seconds_left(0.5)) == (None, 60)
    set_online(league, far, False)
    assert seconds_left(0.5) is None


def test_matchmaking_leaves_remote_bots_to_a_round_robin_unless_that_waits(league):
    far = league.connect("far")
    league.start(bots=["far", "house:random"])

    def held_back():
        with league.database.read() as session:
            return is_held_back(session, session.scalar(select(Tournament.ladder_id)))

    assert held_back()
    set_online(league, far, False)
    league.play_remote_tables()
    assert not held_back()
