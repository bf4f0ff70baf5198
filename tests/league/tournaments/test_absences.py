"""How long matches wait for a remote bot that has gone."""

import json
import zlib

import pytest
from sqlalchemy import select

from arena.league.bots.versions import mark_online
from arena.league.tournaments.absences import add_time_away
from arena.league.tournaments.placements import placements
from arena.store.models import Checkpoint, Match

MINUTE, DAY = 60, 24 * 3600
NO_GAMES = zlib.compress(json.dumps({"format": 1, "games": [], "conduct": []}).encode())


def set_online(league, version_id, online):
    with league.database.write() as session:
        mark_online(session, [version_id], online)


def stay_away(league, seconds):
    league.play_remote_tables()
    add_time_away(league.database, seconds, league.settings)
    league.play_remote_tables()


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
            session.add(Checkpoint(match_id=match.id, number=1, rules_version=1, data=NO_GAMES))
    stay_away(league, 6 * DAY)
    assert [match.status for match in league.matches(placement)] == ["pending"] * 2
    stay_away(league, DAY)
    ended = sorted((match.status, any(each.forfeited for each in match.players)) for match in league.matches(placement))
    assert ended == [("failed", False)] * (2 - begun) + [("finished", True)] * begun
