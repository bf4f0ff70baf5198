"""Leasing the validation of a submission, and storing its verdict."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.games.game import Variant
from arena.league.bots.lookup import add_log
from arena.league.bots.submissions import accept, reject
from arena.league.jobs.leases import Lease, worth_trying
from arena.league.jobs.priorities import due_validations
from arena.league.jobs.workers import can_host_strangers
from arena.league.ladders.conditions import variants_with_conditions
from arena.league.ladders.lookup import find_ladder, open_ladders
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import league_pb2 as pb
from arena.settings import Settings
from arena.store.models import Submission, Version


@dataclass
class Validation:
    version: Version
    ladders: dict[Variant, Conditions]
    lease: Lease[Submission]


def claim_validation(session: Session, submission_id: int, sandbox: bool, settings: Settings) -> Validation | None:
    if submission_id not in due_validations(session):
        return None
    submission = session.get_one(Submission, submission_id)
    if submission.version.needs_sandbox and not sandbox:
        if not can_host_strangers(session):
            reject(session, submission, "This arena has no sandbox, so it hosts only admins' bots.")
        return None
    if not worth_trying(submission, settings):
        reject(session, submission, f"{submission.cause}. This is no fault of the bot: tell the organiser.")
        return None
    listed = [find_ladder(session, spec) for spec in submission.variants]
    ladders = listed or open_ladders(session, since=submission.created_at)
    conditions = variants_with_conditions(session, ladders)
    return Validation(submission.version, conditions, Lease(session, [submission], settings))


def finish_validation(session: Session, validation: Validation, report: pb.Submission, settings: Settings) -> None:
    """`report` has the error, if any, the checks and the log."""
    for submission in validation.lease.held(session):
        submission.report, submission.cause = report.SerializeToString(), ""
        timings = [
            f"{check.variant}: {check.decisions} decisions in {check.seconds:.2f} s of {check.allowed_seconds:.1f} s"
            for check in report.checks
        ]
        details = "\n".join([*timings, report.log]).strip()
        if report.error:
            reject(session, submission, report.error, details)
            return
        if decisions := sum(check.decisions for check in report.checks):
            submission.version.seconds_a_decision = sum(check.seconds for check in report.checks) / decisions
        add_log(session, submission.version_id, "Validation passed", details)
        accept(session, submission, settings)
