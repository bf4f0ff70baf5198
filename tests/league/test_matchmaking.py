"""Matchmaking on a real database. Most tests only plan, as the tables tell what they need to know."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.league.bootstrap import open_arena
from arena.league.bots.versions import mark_online
from arena.league.jobs.priorities import Job, Task, Yielding
from arena.league.ladders.catalogue import find_ladder
from arena.league.matchmaking import contenders, next_round, set_matchmaking
from arena.league.tournaments import lifecycle
from arena.league.tournaments.lifecycle import find_tournament
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.matchmaking import MOST_TABLES
from arena.ratings.skill import Skill
from arena.store.columns import now
from arena.store.models import MatchmakingUse, Rating, Submission, Version
from arena.use_cases.ladders import get_ladder
from arena.use_cases.tournaments import list_tournaments
from tests.harness import HEURISTIC

SPEC = "shithead"


def restart(league, **settings):
    league.configure(**settings)
    open_arena(league.settings).close()
    return league


@pytest.fixture
def busy(league):
    return restart(league, matchmaking=True)


def enter(league, name, owner=None, spec=SPEC, **options):
    league.pass_validation(league.submit(name, owner=owner, variants=[spec], **options))
    with league.database.write() as session:
        session.execute(update(Version).values(seconds_a_decision=0))


def plan(league, spec=SPEC):
    """Plan a round, and return its id."""
    with league.database.write() as session:
        planned = next_round(session, find_ladder(session, league.contest_id, spec).id, league.settings)
        return planned and planned.id


def plan_and_drop(league):
    """Plan rounds until the ladder rests, cancelling each, and return all their tables."""
    tables = []
    while planned := plan(league):
        tables += [[player.bot for player in match.players] for match in league.matches(planned)]
        with league.database.write() as session:
            lifecycle.cancel(session, find_tournament(session, league.admin, planned))
    return tables


def wanted(league):
    with league.database.read() as session:
        found = contenders(session, find_ladder(session, league.contest_id, SPEC), league.settings)
        return {version.bot.name: each.wanted for version, each in found.items() if version.kind != "house"}


def state(league):
    return league.ask(get_ladder, pb.GetLadderRequest(variant=SPEC)).matchmaking


def test_the_house_alone_plays_nothing(busy):
    busy.work()
    assert (busy.jobs(), state(busy), busy.ladder()) == ([], "resting", {})


def test_a_new_bot_is_played_until_its_place_is_known_and_no_list_shows_it(small_league):
    league = restart(small_league, matchmaking=True, matchmaking_budget=12)
    league.submit("good", HEURISTIC)
    league.work()
    entry = league.ladder()["good"]
    assert (12 <= entry.matches <= 36, entry.provisional, entry.worst_rank, state(league)) == (
        True,
        False,
        2,
        "resting",
    )
    assert league.ask(list_tournaments, pb.ListTournamentsRequest(kind="round-robin,placement")).total == 0
    assert league.ask(list_tournaments, pb.ListTournamentsRequest(kind="Matchmaking")).total > 0
    assert league.jobs() == []


def test_a_bot_that_always_crashes_is_soon_left_out_and_comes_last(small_league):
    league = restart(small_league, matchmaking=True, matchmaking_budget=20, placement_matches=4)
    league.submit("thrower", "seen.add(turn.game)\nassert len(seen) < 20\nreturn turn.legal[0]", prelude="seen = set()")
    league.work()
    entries = league.ladder()
    assert (entries["thrower"].rank, league.jobs()) == (3, [])
    assert 4 + 10 <= entries["thrower"].matches <= 4 + MOST_TABLES
    assert entries["thrower"].score < entries["house:random"].score < 0.5 < entries["house:heuristic"].score


def test_two_bots_of_one_owner_never_share_a_table_and_the_house_fills_it(busy):
    for name, owner in (("first", "ann"), ("second", "ann"), ("third", "bob")):
        enter(busy, name, owner, "sheepshead")
    tables = [[player.bot for player in match.players] for match in busy.matches(plan(busy, "sheepshead"))]
    assert {len(table) for table in tables} == {5}
    assert {("first" in table, "second" in table) for table in tables} == {(True, False), (False, True)}


def test_no_more_is_planned_than_the_budget_and_new_versions_share_one_for_a_week(busy):
    restart(busy, matchmaking_budget=60)
    enter(busy, "mine", "ann")
    tables = plan_and_drop(busy)
    assert 60 <= sum("mine" in table for table in tables) < len(tables) <= 3 * 60
    enter(busy, "mine", "ann", prelude="# v2")
    enter(busy, "renamed", "ann")
    enter(busy, "theirs", "bob")
    assert wanted(busy) == {"mine": 12, "renamed": 12, "theirs": 60}
    with busy.database.write() as session:
        session.execute(update(MatchmakingUse).values(created_at=now() - timedelta(days=8)))
    assert wanted(busy)["mine"] == 60


def test_activating_a_version_again_renews_none_of_its_budget(busy):
    restart(busy, matchmaking_budget=60)
    enter(busy, "mine", "ann")
    plan_and_drop(busy)
    busy.retire("mine", by="ann")
    busy.activate("mine", by="ann")
    assert wanted(busy) == {"mine": 0}


def test_a_new_version_in_a_high_place_is_played_on_though_its_owners_share_is_spent(busy):
    enter(busy, "mine", "ann")
    plan_and_drop(busy)
    enter(busy, "mine", "ann", prelude="# v2")
    assert wanted(busy) == {"mine": 60}
    with busy.database.write() as session:
        ladder_id = find_ladder(session, busy.contest_id, SPEC).id
        for version in session.scalars(select(Version)).all():
            skill = Skill(25, 0.1, 300) if version.kind == "house" else Skill(25.5, 0.5, 10)
            rating = Rating(ladder_id=ladder_id, version_id=version.id, bot_id=version.bot_id, skill=skill, counts={})
            rating.recent_mus, rating.sequence, rating.faults, rating.decisions, rating.seconds = [25], 1, 0, 0, 0
            session.add(rating)
    assert wanted(busy) == {"mine": 90} and busy.ladder()["mine"].provisional


def test_an_admins_retirement_of_a_bot_cancels_its_round_but_its_owners_does_not(busy):
    enter(busy, "cheat", "ann")
    planned = plan(busy)
    busy.retire("cheat", by="ann")
    assert busy.tournament(planned).status == "running"
    busy.retire("cheat")
    assert busy.tournament(planned).status == "cancelled"


def test_a_rebuild_wakes_a_resting_ladder(busy):
    busy.work()
    busy.rebuild()
    assert [job.task for job in busy.jobs()] == [Task.MATCHMAKE]


def test_each_remote_bot_gets_a_round_of_its_own_which_holds_up_no_other(busy):
    for name in ("afar", "beyond"):
        busy.connect(name)
    enter(busy, "mine")
    hosted = plan_and_drop(busy)
    assert hosted and not {"afar", "beyond"} & {bot for table in hosted for bot in table}
    waiting = busy.ask(list_tournaments, pb.ListTournamentsRequest(kind="matchmaking", unfinished_only=True))
    seated = [{each.bot for match in busy.matches(it.id) for each in match.players} for it in waiting.tournaments]
    assert sorted(sorted(bots & {"afar", "beyond"}) for bots in seated) == [["afar"], ["beyond"]]
    assert list(wanted(busy)) == ["mine"]


def test_absent_bots_and_those_that_asked_for_no_placement_are_left_out(busy):
    afar = busy.connect("afar")
    with busy.database.write() as session:
        mark_online(session, [afar], False)
    enter(busy, "patient")
    with busy.database.write() as session:
        session.scalars(select(Submission)).all()[-1].placement = False
    enter(busy, "eager")
    assert list(wanted(busy)) == ["eager"]


def is_due(league, yielding):
    with league.database.read() as session:
        return yielding.is_due(session)


def test_it_comes_after_all_other_work_and_is_broken_off_for_it(busy):
    enter(busy, "mine")
    yielding = Yielding(Job(Task.MATCHMAKE, 1), [])
    assert not is_due(busy, yielding)
    upload = Job(Task.VALIDATE, busy.submit("other"))
    assert busy.jobs()[0] == upload and {job.task for job in busy.jobs()[1:]} == {Task.MATCHMAKE}
    assert is_due(busy, yielding)
    assert not is_due(busy, Yielding(Job(Task.MATCHMAKE, 1), [upload]))


def test_a_tournament_holds_it_back_even_while_paused(busy):
    enter(busy, "mine")
    started = busy.start()
    with busy.database.write() as session:
        lifecycle.set_paused(find_tournament(session, busy.admin, started), True)
    assert (busy.jobs(), plan(busy), state(busy)) == ([], None, "waiting")


@pytest.mark.parametrize("way", ["the server's setting", "the ladder's", "closing"])
def test_turning_it_off_cancels_what_is_planned(busy, way):
    enter(busy, "mine")
    planned = plan(busy)
    if way == "the server's setting":
        restart(busy, matchmaking=False)
    elif way == "closing":
        assert busy.close() == []
    else:
        with busy.database.write() as session:
            set_matchmaking(session, find_ladder(session, busy.contest_id, SPEC), False)
    assert (busy.tournament(planned).status, plan(busy), state(busy)) == ("cancelled", None, "off")
