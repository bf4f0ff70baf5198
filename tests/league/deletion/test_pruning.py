from datetime import timedelta
from random import Random

import pytest

from arena.games.errors import ArenaError
from arena.league.use_cases import bots, contests, deletion, tournaments
from arena.protocol.v1 import league_pb2 as pb
from arena.store.columns import now
from tests.harness import needs_sandbox

pytestmark = needs_sandbox


def megabyte(seed):
    return f"# {Random(seed).randbytes(900_000).hex()}"


def on_disk(league):
    return sum(path.stat().st_size for path in league.home.glob("arena.db*"))


def pruned(league):
    return [version.version for version in league.profile("big").bot.versions if version.pruned]


def test_an_owner_over_the_quota_prunes_and_the_disk_gets_the_space_back(league):
    league.ask(contests.edit_contest, pb.ContestSettings(quota_mb=3))
    for number in range(3):
        league.host("big", owner="ann", prelude=megabyte(number))
    with pytest.raises(ArenaError, match=r"may take 3 MB.*arena bot prune"):
        league.submit("big", owner="ann", prelude=megabyte(3))
    before = on_disk(league)
    assert league.ask(deletion.prune_bots, pb.PruneBotsRequest(), "ann").megabytes_freed > 1.5
    assert not pruned(league)
    league.ask(deletion.prune_bots, pb.PruneBotsRequest(confirmed=True), "ann")
    assert pruned(league) == [1, 2]
    assert not league.database.is_sqlite or on_disk(league) < before - 1_500_000
    with pytest.raises(ArenaError, match="has been deleted"):
        league.activate("big", 1, by="ann")
    league.host("big", owner="ann", prelude=megabyte(0))
    assert pruned(league) == [2]
    assert b"".join(league.ask(bots.download_bot, pb.VersionRequest(bot="big", version=1))).startswith(b"PK")


def test_what_a_planned_tournament_needs_is_kept_and_what_has_played_takes_an_organiser(league):
    league.host("big", owner="ann")
    league.run(bots=["big", "house:random"])
    league.host("big", owner="ann", prelude="# 2")
    extension = {"owner": league.user("bob").name, "until": (now() + timedelta(days=1)).isoformat()}
    planned = league.start(as_of=now().isoformat(), extensions=[extension])
    league.host("big", owner="ann", prelude="# 3")
    league.ask(deletion.prune_bots, pb.PruneBotsRequest(confirmed=True), "ann")
    assert pruned(league) == []
    league.ask(tournaments.cancel_tournament, pb.TournamentRequest(id=planned))
    league.ask(deletion.prune_bots, pb.PruneBotsRequest(all=True, confirmed=True))
    assert pruned(league) == [2]
    league.ask(deletion.prune_bots, pb.PruneBotsRequest(all=True, played=True, confirmed=True))
    assert pruned(league) == [1, 2]
