"""The whole arena on OpenSpiel's games."""

import pyspiel
import pytest
from sqlalchemy import select

from arena.games.errors import ArenaError, VariantError
from arena.games.variants import parse_spec
from arena.league.bootstrap import open_arena
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.intervals import ScoreTally
from arena.store.models import Entrant
from arena.use_cases import ladders, matches
from benchmarks.exact_values import coverage, tournaments
from tests.league.conftest import small_league  # noqa: F401

KUHN = "openspiel-kuhn_poker:players=3"


@pytest.fixture
def league(small_league):  # noqa: F811
    small_league.ask(ladders.open_ladder, pb.OpenLadderRequest(variant=KUHN, name="Kuhn"))
    return small_league


@pytest.mark.parametrize(("remote", "count"), [(False, 60), (True, 20)])
def test_intervals_hold_the_exact_values_and_are_no_wider_than_they_need_be(remote, count):
    standings = [each for played in tournaments(KUHN, count, remote, deals=30) for each in played]
    assert 0.9 <= coverage(standings) <= 0.99
    inner = [abs(row.score - exact) < (row.high - row.low) / 4 for row, exact in standings]
    assert 0.55 < sum(inner) / len(inner) < 0.8  # A half of a 95% interval holds 68%.


def test_a_hosted_bot_searches_and_the_export_verifies(league):
    act = "[turn.sample_state().playout(turn.rng), turn.legal[-1]][1]"
    submitted = league.submit("searcher", f"return {act}", variants=[KUHN])
    league.work()
    assert league.submission(submitted).status == "active"
    played = league.run(KUHN, deals=5, bots=["searcher", "house:search", "house:random"])
    assert [row.faults for row in played.standings] == [0, 0, 0]
    assert league.audit(played.id).problems == []


def test_an_upgrade_that_leaves_a_game_alone_keeps_its_replays(league, monkeypatch, request):
    played = league.run(KUHN, bots=["house:random", "house:heuristic", "house:search"])
    monkeypatch.setattr(pyspiel, "__version__", "9.1")
    parse_spec.cache_clear()
    request.addfinalizer(parse_spec.cache_clear)
    open_arena(league.settings).close()
    shown = league.ask(matches.get_game, matches.GameRequest(league.matches(played.id)[0].id, 0, 0))
    assert shown.actions and shown.variant.rules_version == 1090100
    with pytest.raises(ArenaError, match="played under rules version"):
        league.export(played.id)


def test_a_contest_with_named_ladders_still_gives_the_reason_for_a_refusal(league):
    with pytest.raises(VariantError, match="simultaneously"):
        league.ask(ladders.open_ladder, pb.OpenLadderRequest(variant="openspiel-goofspiel"))


def test_a_whole_round_counts_no_difference_between_opponents_as_luck(league):
    played = league.run("openspiel-kuhn_poker", deals=6, bots=["house:random", "house:heuristic", "house:search"])
    with league.database.read() as session:
        entrants = session.scalars(select(Entrant).where(Entrant.tournament_id == played.id))
        intervals = sorted(ScoreTally(*each.tally).interval_within_matches().within(2) for each in entrants)
    assert sorted((row.score, row.low, row.high) for row in played.standings) == intervals
    assert league.audit(played.id).problems == []


def test_only_an_organiser_can_have_the_arena_try_a_games_options(league):
    def resolved(variant, by):
        return league.ask(ladders.resolve_spec, pb.LadderRequest(variant=variant), by)

    crashes = "openspiel-leduc_poker:players=99"
    assert resolved("OpenSpiel-Kuhn_Poker: Players = 3", by="ann") == KUHN
    with pytest.raises(ArenaError, match="There is no ladder"):
        resolved(crashes, by="ann")
    with pytest.raises(VariantError, match="cannot be played with these options"):
        resolved(crashes, by=None)
