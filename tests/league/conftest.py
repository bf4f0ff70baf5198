import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select, update

from arena.hosting.bundles.bundle import normalise
from arena.hosting.sandbox.detection import detect_sandbox
from arena.league import accounts
from arena.league.accounts import Caller
from arena.league.bootstrap import open_arena
from arena.league.bots import submissions
from arena.league.bots.lookup import find_bot
from arena.league.jobs.priorities import due_jobs
from arena.league.jobs.worker_loop import WorkerLoop
from arena.league.ladders.closing import close_ladder
from arena.league.ladders.lookup import find_ladder
from arena.league.reports import bots as bot_reports
from arena.league.reports import ladders as ladder_reports
from arena.league.reports import tournaments as tournament_reports
from arena.league.results import corrections
from arena.league.tournaments import lifecycle, schedules
from arena.protocol.v1 import league_pb2 as pb
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import Tournament, User
from tests.harness import FIRST, write_bot


class League:
    """The use cases on a real database, with a worker that takes a job only when told to."""

    def __init__(self, home, **settings):
        self.home = home
        self.settings = Settings(home=home, **{"placement_matches": 0, "matchmaking": False, **settings})
        self.database = open_arena(self.settings)
        self.admin = self.user("organiser", admin=True)

    def configure(self, **changes):
        self.settings = self.settings.model_copy(update=changes)

    def user(self, name, admin=False):
        with self.database.write() as session:
            found = session.scalar(select(User).where(User.name == name))
            user = found or accounts.add_users(session, [name], admin)[0][0]
        return Caller(user.id, user.name, user.admin)

    def submit(self, name, act=FIRST, owner=None, variants=("shithead",), prelude=""):
        """Queue a real upload, and return the submission's id."""
        with tempfile.TemporaryDirectory() as scratch:
            source = write_bot(scratch, "bot", act, prelude)
            bundle = normalise(source, source.name, Path(scratch))
            caller = self.user(owner) if owner else self.admin
            return submissions.submit(self.database, caller, bundle, name, variants, True, self.settings)[0]

    def submission(self, submission_id):
        with self.database.read() as session:
            return bot_reports.submission_message(submissions.find_submission(session, submission_id))

    def connect(self, name, owner=None, revision=""):
        """Register a remote bot, as the lobby does. It can be planned for, but nobody plays for it."""
        caller = self.user(owner) if owner else self.admin
        with self.database.write() as session:
            return submissions.register_remote(session, caller, name, revision, [], self.settings).id

    def activate(self, name, version=0, by=None):
        caller = self.user(by) if by else self.admin
        with self.database.write() as session:
            submissions.activate_number(session, caller, find_bot(session, name), version, self.settings)

    def retire(self, name, by=None):
        caller = self.user(by) if by else self.admin
        with self.database.write() as session:
            submissions.retire(session, caller, find_bot(session, name))

    def close(self, variant="shithead"):
        with self.database.write() as session:
            return close_ladder(session, find_ladder(session, variant))

    def rebuild(self, variant="shithead"):
        with self.database.read() as session:
            ladder_id = find_ladder(session, variant).id
        corrections.rebuild_ratings(self.database, ladder_id)

    def schedule(self, variant="shithead", **when):
        """Add a schedule as if an hour ago, so that its time may have passed."""
        request = pb.AddScheduleRequest(plan=pb.TournamentPlan(variant=variant, deals=1), **when)
        with self.database.write() as session:
            return schedules.add(session, request, now() - timedelta(hours=1)).id

    def pass_validation(self, submission_id):
        """Accept an upload without playing it."""
        with self.database.write() as session:
            submissions.accept(session, submissions.find_submission(session, submission_id), self.settings)

    def jobs(self):
        with self.database.read() as session:
            return due_jobs(session)

    def work(self, jobs=1000):
        loop = WorkerLoop("worker", self.database, detect_sandbox(), self.settings)
        for _ in range(jobs):
            if not (due := self.jobs()):
                return
            loop.take(due[0])

    def start(self, variant="shithead", deals=2, **plan):
        with self.database.write() as session:
            return lifecycle.create(session, pb.TournamentPlan(variant=variant, deals=deals, **plan), self.settings).id

    def run(self, variant="shithead", **plan):
        started = self.start(variant, **plan)
        self.work()
        return self.tournament(started)

    def read(self, report, request):
        with self.database.read() as session:
            return report(session, request)

    def tournament(self, tournament_id):
        return self.read(tournament_reports.get_tournament, pb.TournamentRequest(id=tournament_id))

    def matches(self, tournament_id):
        return self.read(
            tournament_reports.list_matches, pb.ListMatchesRequest(tournament=tournament_id, limit=1000)
        ).matches

    def ladder(self, variant="shithead"):
        return {
            entry.bot: entry
            for entry in self.read(ladder_reports.get_ladder, pb.GetLadderRequest(variant=variant)).entries
        }

    def profile(self, bot, version=0):
        return self.read(bot_reports.get_bot, pb.GetBotRequest(bot=bot, version=version))

    def let_time_pass(self, tournament_id, seconds):
        with self.database.write() as session:
            waited = update(Tournament).where(Tournament.id == tournament_id)
            session.execute(waited.values(served_at=now() - timedelta(seconds=seconds)))


@pytest.fixture
def league(tmp_path, stack):
    made = League(tmp_path / "home", **stack.settings())
    yield made
    made.database.close()


@pytest.fixture
def small_league(tmp_path):
    """On SQLite alone, for tests whose time goes into bots rather than queries."""
    made = League(tmp_path / "home")
    yield made
    made.database.close()
