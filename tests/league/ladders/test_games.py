"""A game that is missing, changed or raises is the host's fault, is named, and loses no stored result."""

import re
import sys

import pytest
from sqlalchemy import select, update

from arena.games.errors import GameMissingError
from arena.hosting.sandbox.detection import detect_sandbox
from arena.league.bootstrap import open_arena
from arena.league.errors import NotFoundError
from arena.league.jobs.worker_loop import WorkerLoop
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Match, MatchFault
from arena.use_cases import ladders, matches
from tests.kit.installing import STARTER, changed

SPEC = "whist:cards=2"
HOUSE = ["house:random", "house:heuristic"]
STATED = changed(STARTER, "    hands_per_game", "    rules_version = 2\n    hands_per_game")
PLAY = "        self.hands[seat].remove(card)\n"


@pytest.fixture
def course(small_league, site_packages):
    site_packages.install()
    small_league.restart = lambda: open_arena(small_league.settings).close()
    return small_league


def open_ladder(league):
    return league.ask(ladders.open_ladder, pb.OpenLadderRequest(variant=SPEC))


def trouble(league):
    return league.ask(ladders.get_ladder, pb.GetLadderRequest(variant=SPEC)).trouble


def replay(league, tournament):
    return league.ask(matches.get_game, matches.GameRequest(league.matches(tournament.id)[0].id, 0, 0))


def all_that_is_stated(league, tournament):
    match = matches.ScoresRequest(league.matches(tournament.id)[0].id, slice(5), None, False, None)
    scores = league.ask(matches.get_scores, match)[1]
    standings = league.tournament(tournament.id), league.export(tournament.id, "csv")
    return league.ladder(SPEC), standings, scores.deals, league.profile("house:random")


def test_without_its_game_a_ladder_keeps_all_but_its_replays_and_its_matches_wait(course, site_packages):
    played = course.run(SPEC, bots=HOUSE)
    assert course.audit(played.id).problems == []
    waiting, before = course.start(SPEC, bots=HOUSE), all_that_is_stated(course, played)
    site_packages.uninstall()
    course.restart()
    course.rebuild(SPEC)
    assert all_that_is_stated(course, played) == before
    assert "the game whist is not installed" in trouble(course)
    for refused in (lambda: replay(course, played), lambda: course.export(played.id), lambda: course.start(SPEC)):
        with pytest.raises(GameMissingError, match="the game whist is not installed"):
            refused()
    assert course.jobs() == []
    assert course.tournament(waiting).notes[-1].startswith("Waiting, since the game whist is not installed")
    assert course.run("shithead", bots=HOUSE).status == "finished"
    next_term = course.new_contest("next", variants=(), like="default")
    assert len(next_term.ask(ladders.list_ladders, pb.ListLaddersRequest()).ladders) == 5

    site_packages.install()
    course.restart()
    course.work()
    assert (course.tournament(waiting).status, trouble(course)) == ("finished", "")
    assert replay(course, played).actions


@pytest.mark.parametrize(
    ("source", "cause"), [(None, "is not installed"), (STARTER + "# A remark.\n", r"has rules version \d+ here")]
)
def test_a_worker_without_the_servers_game_leaves_it_to_others(course, site_packages, source, cause):
    started = course.start(SPEC, bots=HOUSE)
    site_packages.install(source=source) if source else site_packages.uninstall()
    course.work(jobs=8)
    _, note = course.tournament(started).notes
    assert re.match(f"A worker left it to the others: the game whist.* {cause}", note)
    with course.database.read() as session:
        assert set(session.execute(select(Match.status, Match.failures))) == {("pending", 0)}
    site_packages.install()
    course.work()
    assert course.tournament(started).status == "finished"


def test_after_a_change_old_games_are_not_shown_until_the_old_rules_are_back(course, site_packages):
    played = course.run(SPEC, bots=HOUSE)
    running, before = course.start(SPEC, bots=HOUSE), all_that_is_stated(course, played)
    site_packages.install(source=changed(STARTER, "end_hand(self.tricks)", "end_hand([-n for n in self.tricks])"))
    course.restart()
    assert all_that_is_stated(course, played) == before
    assert "Its game changed from rules version" in course.tournament(running).notes[0]
    with pytest.raises(NotFoundError, match="Its scores stand, but its games cannot be shown"):
        replay(course, played)
    site_packages.install()
    course.restart()
    assert replay(course, played).actions


def test_old_games_are_shown_after_edits_that_leave_the_play_as_it_was(course, site_packages):
    played = course.run(SPEC, bots=HOUSE)
    before = replay(course, played)
    for remark in ("# A remark.\n", "# Another.\n"):
        site_packages.install(source=STARTER + remark)
        course.restart()
        after = replay(course, played)
        assert after.actions == before.actions and after.variant.rules_version != before.variant.rules_version


@pytest.mark.parametrize("is_removed", [False, True])
def test_only_an_author_who_asked_for_a_game_waits_while_it_is_changed(course, site_packages, is_removed):
    for spec in ("shithead-trumps", "dogfight", "sheepshead", "sheepshead-bid"):
        course.close(spec)
    open_ladder(course)
    asked, other = course.submit("keen", owner="ann", variants=[SPEC]), course.submit("any", owner="bo", variants=())
    site_packages.uninstall() if is_removed else (site_packages.folder / "whist" / "more.py").write_text("")
    for job in course.jobs():
        WorkerLoop("worker", course.database, detect_sandbox(), course.settings).take(job)
    assert course.submission(asked).status == "pending"
    assert course.submission(other).status == "active"
    assert course.submission(other).notes[0].startswith(f"It was not checked on {SPEC}, as the game whist")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (changed(STATED, "789TJQKA", "89TJQKA7"), "plays differently, but still has rules version 2"),
        (changed(STATED, "players = option(3", "players = option(4"), "has other players"),
        ("import nothing_of_the_kind", "cannot be loaded"),
    ],
)
def test_a_change_that_the_ladder_cannot_follow_stops_it(course, site_packages, source, cause):
    site_packages.install(source=STATED)
    played = course.run(SPEC, bots=HOUSE)
    site_packages.install(source=source)
    course.restart()
    assert cause in trouble(course)
    with pytest.raises(GameMissingError, match=cause):
        replay(course, played)


def test_a_game_that_no_longer_replays_is_not_shown_even_under_the_same_version(course, site_packages):
    site_packages.install(source=STATED)
    played = course.run(SPEC, bots=HOUSE)
    site_packages.install(source=changed(STATED, "789TJQKA", "AKQJT987"))
    with pytest.raises(NotFoundError, match="does not replay as it went"):
        replay(course, played)


def raise_from_now_on(monkeypatch, site_packages):
    site_packages.install(source=changed(STARTER, PLAY, f"{PLAY}        1 / len(SUITS)\n"))
    return lambda: monkeypatch.setattr(sys.modules["whist"], "SUITS", "")


def test_a_game_that_raises_fails_the_match_and_no_bot(course, site_packages, monkeypatch):
    spoil = raise_from_now_on(monkeypatch, site_packages)
    course.configure(attempts=1)
    started = course.start(SPEC, bots=HOUSE)
    spoil()
    course.work(jobs=1)
    with course.database.write() as session:
        session.execute(update(Match).values(lease_until=None))
    course.work()
    (match,) = course.matches(started)
    assert match.status == "failed"
    assert re.search(r"The last time, the game whist raised ZeroDivisionError in play \(__init__.py, l", match.cause)
    with course.database.read() as session:
        assert session.scalars(select(MatchFault)).all() == []


def test_a_bot_from_before_a_game_plays_it_once_it_is_checked_on_it(course, site_packages, monkeypatch):
    spoil = raise_from_now_on(monkeypatch, site_packages)
    for spec in ("shithead-trumps", "dogfight", "sheepshead", "sheepshead-bid"):
        course.close(spec)
    course.host("veteran", variants=())
    assert open_ladder(course).notes[0].startswith("1 active bot came before this game")
    assert "veteran" not in [row.bot for row in course.run(SPEC).standings]

    spoil()
    again = course.submit("veteran", variants=())
    course.work()
    assert course.submission(again).status == "active"
    assert "It was not checked on whist, as the game whist raised" in course.submission(again).notes[0]
    monkeypatch.undo()
    course.submit("veteran", variants=())
    course.work()
    assert "veteran" in [row.bot for row in course.run(SPEC).standings]
