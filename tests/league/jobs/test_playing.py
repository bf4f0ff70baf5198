"""A batch that ends early loses nothing, and changes no result."""

import pytest
from sqlalchemy import func, select

from arena.games.deals import MatchDeals, new_key
from arena.games.variants import parse_spec
from arena.league.jobs import batches, playing
from arena.league.results.checkpoints import SavedMatch
from arena.league.tournaments import lifecycle
from arena.league.tournaments.lifecycle import find_tournament
from arena.protocol.faults import FaultKind
from arena.referee.house import house_player
from arena.referee.matches import Match, Offence, Place
from arena.store.models import Checkpoint, Entrant, Version
from tests.harness import FIRST, eventually


def set_paused(league, tournament_id, paused):
    with league.database.write() as session:
        lifecycle.set_paused(find_tournament(session, league.admin, tournament_id), paused)


def checkpoints(league):
    with league.database.read() as session:
        return session.scalar(select(func.count()).select_from(Checkpoint))


def results(league, tournament_id):
    return [[(each.bot, each.score, each.faults) for each in match.players] for match in league.matches(tournament_id)]


def version_of(league, name):
    with league.database.read() as session:
        return next(each for each in session.scalars(select(Version)) if each.bot.name == name)


@pytest.mark.parametrize("ending", ["paused", "killed"])
def test_a_match_goes_on_from_its_checkpoints_to_the_same_result(league, monkeypatch, ending):
    plan = {"deals": 400, "seed": "1"}
    undisturbed, started = league.run(**plan).id, league.start(**plan)
    report = playing._BatchInPlay._store

    def end_after_a_checkpoint(batch, news):
        if news.checkpoints and ending == "paused":
            set_paused(league, started, True)
        should_stop = report(batch, news)
        if news.checkpoints and ending == "killed":
            raise OSError("the machine failed")
        return should_stop

    with monkeypatch.context() as patch:
        patch.setattr(playing, "CHECKPOINT_SECONDS", 0)
        patch.setattr(playing, "_LOOK_SECONDS", 0)
        patch.setattr(batches, "games_in_flight", lambda *_: 2)
        patch.setattr(playing._BatchInPlay, "_store", end_after_a_checkpoint)
        league.work(jobs=1)
    halfway = league.tournament(started)
    assert (halfway.matches_done, 0 < halfway.progress < 1, checkpoints(league) > 0) == (0, True, True)
    if ending == "paused":
        assert (halfway.status, league.jobs()) == ("paused", [])
        set_paused(league, started, False)

    eventually(lambda: league.work() or league.tournament(started).status == "finished")
    assert results(league, started) == results(league, undisturbed)
    assert (league.tournament(started).progress, checkpoints(league)) == (1, 0)


@pytest.mark.parametrize("poll_seconds", [0.1, 50], ids=["polled", "done before a poll"])
def test_the_memory_that_a_version_uses_is_learned(small_league, monkeypatch, poll_seconds):
    monkeypatch.setattr("arena.hosting.sandbox.supervisor._POLL_SECONDS", poll_seconds)
    small_league.submit("large", prelude="held = b'x' * 150_000_000")
    small_league.work()
    assert 140 < version_of(small_league, "large").memory_mb < 200


def test_a_bot_that_slows_down_is_set_aside_and_the_other_results_are_stored(small_league, monkeypatch):
    league = small_league
    # Validation is one process that sees 8 games; a tournament's sees more.
    act = f"seen.add(turn.game)\ntime.sleep(0.05 * (len(seen) > 8))\n{FIRST}"
    league.submit("slow", act, prelude="seen = set()")
    league.work()
    monkeypatch.setattr(playing, "_MOST_PATIENCE", 1.0)
    started = league.start(deals=40)
    league.work(jobs=2)
    statuses = {
        (any(player.bot == "slow" for player in match.players), match.status) for match in league.matches(started)
    }
    assert statuses == {(True, "pending"), (False, "finished")}
    assert version_of(league, "slow").seconds_a_decision >= 0.05
    with league.database.read() as session:
        assert session.scalars(select(Entrant.version_id).where(Entrant.cut_a_batch)).all() == [
            version_of(league, "slow").id
        ]


def test_a_strike_outlives_its_unfinished_game_and_counts_once():
    def new_match():
        players = [house_player("house:random")] * 2
        return SavedMatch(Match(parse_spec("shithead"), players, MatchDeals(new_key("1"), 2), 3))

    lost, resumed, strike = new_match(), new_match(), (0, Offence(FaultKind.ILLEGAL, "no"), Place(0, 1, 5), False)
    lost.match.charge(*strike)
    assert lost.has_news and lost.has_new_faults
    resumed.resume(lost.take_news())
    assert (resumed.match.conduct, resumed.has_news) == (lost.match.conduct, False)
    assert not (lost.has_new_faults or resumed.has_new_faults)
    resumed.match.charge(*strike)
    assert len(resumed.match.conduct[0].faults) == 1


def test_games_that_were_saved_under_other_rules_are_played_again(league):
    started = league.start()
    with league.database.write() as session:
        session.add(Checkpoint(match_id=league.matches(started)[0].id, number=1, rules_version=0, data=b"unread"))
    league.work(jobs=1)
    assert league.tournament(started).status == "finished"


def test_a_match_that_has_failed_more_often_does_not_ride_in_a_larger_batch():
    assert batches._size_after_failures([0] * 8) == batches._size_after_failures([0, 1] * 4) == 8
    assert batches._size_after_failures([2] * 8) == 4
    assert batches._size_after_failures([2, 2, 3, 3, 3, 3, 3, 3]) == 2
