"""Who gets the next free worker."""

from arena.league.bots.versions import find_bot
from arena.league.jobs.batches import claim_batch
from arena.league.jobs.priorities import Job, Task
from arena.league.submissions.activation import retire


def enter(league, name, revision=""):
    league.pass_validation(league.submit(name, owner="ann", variants=["shithead", "dogfight"], prelude=f"# {revision}"))


def first_job(league):
    return league.jobs()[0]


def test_placement_goes_ahead_of_a_long_tournament_without_starving_it(league):
    league.configure(batch_seconds=1e-9, placement_matches=2)
    long = league.start(rounds=50)
    league.work(jobs=1)
    enter(league, "newcomer")
    assert league.tournament(first_job(league).id).kind == "placement"
    assert league.jobs()[-1] == Job(Task.PLAY, long)
    league.let_time_pass(long, 60)
    assert first_job(league) == Job(Task.PLAY, long)
    with league.database.write() as session:
        claim_batch(session, long, True, league.settings)
    league.let_time_pass(long, 60)
    assert first_job(league) != Job(Task.PLAY, long), "a tournament that holds a worker is not starving"


def test_tournaments_take_turns(league):
    league.configure(batch_seconds=1e-9)
    started = [league.start(rounds=5), league.start("dogfight", rounds=5)]
    league.work(jobs=4)
    assert [league.tournament(each).matches_done for each in started] == [2, 2]


def test_one_owners_many_uploads_do_not_keep_another_waiting(league):
    flood = [league.submit(f"bot{number}", owner="ann") for number in range(3)]
    single = league.submit("solo", owner="bob")
    assert [job.id for job in league.jobs()] == [flood[0], single, *flood[1:]]


def test_a_new_version_ends_the_placement_of_the_one_before(league):
    league.configure(placement_matches=1)
    for revision in "ab":
        enter(league, "bot", revision)
    assert {league.tournament(job.id).name for job in league.jobs()} == {"Placement of bot v2"}


def test_a_slow_bots_batches_hold_fewer_matches(league):
    league.configure(batch_seconds=5)
    quick, slow = league.start(rounds=50), league.start(rounds=50, bots=["house:search", "house:random"])
    with league.database.write() as session:
        sizes = [len(claim_batch(session, each, True, league.settings).tables) for each in (quick, slow)]
    assert sizes == [50, 10]  # The search's matches come to 27 s, and so to five batches.


def test_an_owner_holds_one_worker_for_placement_and_cannot_drop_what_has_begun(league):
    league.configure(placement_matches=1)
    enter(league, "bot", "a")
    begun, waiting = league.jobs()[:2]
    with league.database.write() as session:
        assert claim_batch(session, begun.id, True, league.settings)
        assert claim_batch(session, waiting.id, True, league.settings) is None
    assert league.jobs() == []
    enter(league, "bot", "b")
    assert [league.tournament(job.id).status for job in (begun, waiting)] == ["running", "cancelled"]


def test_retiring_a_bot_frees_a_tournament_that_waits_for_its_upload(league):
    pending = league.submit("stuck", owner="ann")
    started = league.start()
    with league.database.write() as session:
        retire(session, league.admin, find_bot(session, league.contest_id, "stuck"))
    assert "retired" in league.submission(pending).error
    assert league.jobs() == [Job(Task.START, started)]
