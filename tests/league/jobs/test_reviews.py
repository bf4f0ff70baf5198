"""Reviews on a server: when workers make them, their limits, and who sees them."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.bots.house import heuristic
from arena.league.backups.copying import back_up, restore
from arena.league.errors import ForbiddenError, LimitError, NotFoundError
from arena.league.jobs import reviews as jobs
from arena.league.jobs.priorities import Job, Task
from arena.league.results import reviews as rules
from arena.protocol.v1 import league_pb2 as pb
from arena.review import pricing
from arena.store.columns import now
from arena.store.models import MatchSeat, Review
from arena.use_cases import bots, contests, deletion, ladders, matches
from tests.harness import HEURISTIC

SPEC = "sheepshead:hands=1"
RECKLESS = f"if bold := {{'pick', 'alone'}} & set(turn.legal):\n    return bold.pop()\n{HEURISTIC}"
OF_ACE, OF_HOUSE = (pb.ReviewBotRequest(bot=name) for name in ("ace", "house:random"))


@pytest.fixture
def league(league, monkeypatch):
    """It has a ladder of short games, and a hasty judge."""
    monkeypatch.setattr(pricing, "expert", heuristic)
    monkeypatch.setattr(pricing, "_EFFORT", 0.25)
    monkeypatch.setattr(pricing, "_SECOND_EFFORT", 0.25)
    league.ask(ladders.open_ladder, pb.OpenLadderRequest(variant=SPEC))
    return league


def play(league, *names, **plan):
    return league.run(SPEC, bots=[*names, "house:random", "house:heuristic"], seed="1", **plan)


def stored(league):
    with league.database.read() as session:
        return session.execute(select(Review.status, Review.results).order_by(Review.id)).all()


def test_a_worker_makes_it_and_only_the_owner_and_organisers_see_it_or_its_marks(league):
    league.host("ace", RECKLESS, variants=[SPEC])
    play(league, "ace", deals=4)
    assert (league.ask(bots.review_bot, OF_ACE).status, league.jobs()) == ("none", [])
    for _ in range(2):
        assert league.ask(bots.start_review, OF_ACE).status == "pending"
    assert league.jobs() == [Job(Task.REVIEW, 1)]
    league.work()
    review = league.ask(bots.review_bot, OF_ACE)
    assert (review.status, review.may_start, review.games, review.phases[0].name) == ("finished", False, 20, "call")
    first = review.decisions[0]
    assert json.loads(first.record)["bots"][first.seat] == "ace"
    game = matches.GameRequest(first.match, first.deal, first.rotation)
    assert league.ask(matches.get_game, game).actions[first.offset] == first.chose
    assert first.offset in [mark.offset for mark in league.ask(matches.get_marks, game)]
    assert league.ask(matches.get_marks, game, "stranger") == []
    for use_case in (bots.review_bot, bots.get_findings, bots.start_review):
        with pytest.raises(ForbiddenError):
            league.ask(use_case, OF_ACE, "stranger")

    league.ask(bots.rename_bot, pb.RenameBotRequest(bot="ace", new_name="deuce"))
    assert '"ace"' not in league.ask(bots.review_bot, pb.ReviewBotRequest(bot="deuce")).decisions[0].record
    league.ask(deletion.delete_bot, pb.Confirmation(name="deuce", confirmed=True))
    assert stored(league) == []


def test_it_is_broken_off_for_other_work_and_goes_on_after_a_restore_with_nothing_judged_twice(
    league, monkeypatch, tmp_path
):
    play(league)
    league.ask(bots.start_review, OF_HOUSE)
    done, call = [], pricing.Job.__call__

    def interrupted(job, progress):
        done.append(job.key)
        if len(done) == 3:
            league.start(SPEC, hidden=True, bots=["house:random", "house:heuristic"])
        return call(job, progress)

    monkeypatch.setattr(pricing.Job, "__call__", interrupted)
    monkeypatch.setattr(jobs, "_LOOK_UP_SECONDS", 0)
    league.work(jobs=1)
    ((status, results),) = stored(league)
    assert (status, len(results), [job.task for job in league.jobs()]) == ("pending", 3, [Task.PLAY, Task.REVIEW])
    back_up(league.settings, tmp_path / "backup.zip")
    restore(league.settings, tmp_path / "backup.zip")
    league.work()
    assert stored(league) == [("finished", {})] and len(done) == len(set(done)) > 3
    assert not league.ask(bots.review_bot, OF_HOUSE).may_start  # The hidden match is not for reviews.


def test_a_version_and_an_owner_get_only_so_many_a_day(league, monkeypatch):
    def finish_and_play_on():
        with league.database.write() as session:
            session.execute(update(Review).values(status="finished", finished_at=now()))
        play(league)

    play(league)
    for _ in range(2):
        league.ask(bots.start_review, OF_HOUSE)
        finish_and_play_on()
    assert not league.ask(bots.review_bot, OF_HOUSE).may_start
    with pytest.raises(LimitError, match="A version gets 2 reviews in 24 hours"):
        league.ask(bots.start_review, OF_HOUSE)
    monkeypatch.setattr(rules, "_A_DAY_FOR_AN_OWNER", 2)
    with pytest.raises(LimitError, match="An owner gets 2"):
        league.ask(bots.start_review, pb.ReviewBotRequest(bot="house:heuristic"))
    with league.database.write() as session:
        session.execute(update(Review).values(created_at=now() - timedelta(hours=25)))
    league.ask(bots.start_review, OF_HOUSE)
    league.work()
    assert stored(league) == [("finished", {})]


def test_reviews_hold_at_most_half_the_workers_and_end_with_their_contest(league):
    play(league)
    for name in ("house:random", "house:heuristic"):
        league.ask(bots.start_review, pb.ReviewBotRequest(bot=name))
    assert league.jobs() == [Job(Task.REVIEW, 1)]
    with league.database.write() as session:
        assert jobs.claim_review(session, 1, league.settings)
    assert league.jobs() == []
    league.ask(contests.archive_contest, pb.Confirmation(confirmed=True))
    assert stored(league) == [] and not league.ask(bots.review_bot, OF_HOUSE).may_start


def test_a_rematch_drops_the_reviews_of_its_games(league):
    played = play(league)
    league.ask(bots.start_review, OF_HOUSE)
    league.void(tournament=played.id)
    league.ask(matches.replay_matches, pb.VoidMatchesRequest(tournament=played.id))
    assert stored(league) == []


def test_a_match_with_a_strike_is_not_reviewed_and_one_deal_is_too_few(league):
    play(league, deals=1)
    league.ask(bots.start_review, OF_HOUSE)
    league.work()
    review = league.ask(bots.review_bot, OF_HOUSE)
    assert review.status == "failed" and "it takes two deals" in review.cause
    with league.database.write() as session:
        session.execute(update(MatchSeat).values(faults=1))
    with pytest.raises(NotFoundError, match="no match to review"):
        league.ask(bots.start_review, pb.ReviewBotRequest(bot="house:heuristic"))
