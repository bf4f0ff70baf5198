"""Leases a submission, builds and validates it, and stores the verdict."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from arena.games.families import game_fault, require_unchanged
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.hosting.builds.building import build
from arena.hosting.bundles.bundle import open_bundle
from arena.hosting.errors import BuildError, HostError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import Sandbox
from arena.league.bots.versions import add_log
from arena.league.jobs.players import PlayerFactory
from arena.league.jobs.priorities import due_validations
from arena.league.ladders.catalogue import find_ladder, open_ladders
from arena.league.ladders.conditions import variants_with_conditions
from arena.league.ladders.games import trouble_of
from arena.league.leases import Lease, count_expired_lease
from arena.league.submissions.activation import accept, reject
from arena.league.tournaments.costs import learn_pace, learn_size, thinking_seconds, usual_decisions
from arena.league.workers import can_host_strangers
from arena.protocol.conditions import Conditions
from arena.referee.matches import Footprint, Player
from arena.referee.validation import DEALS, validate
from arena.settings import Settings
from arena.store.columns import now
from arena.store.database import Database
from arena.store.files import fetch_file, keep_file, store_file
from arena.store.models import Contest, Status, Submission, Version
from arena.store.packed import Report

log = logging.getLogger(__name__)


@dataclass
class Validation:
    version: Version
    ladders: dict[Variant, Conditions]
    lease: Lease[Submission]
    notes: Sequence[str] = ()
    """For its author, on the games that were left out."""


def claim_validation(session: Session, submission_id: int, sandbox: bool, settings: Settings) -> Validation | None:
    if submission_id not in due_validations(session):
        return None
    submission = session.get_one(Submission, submission_id)
    if submission.version.needs_sandbox and not sandbox:
        if not can_host_strangers(session):
            reject(session, submission, "This arena has no sandbox, so it hosts only admins' bots.")
        return None
    count_expired_lease(submission, settings)
    if submission.status == Status.FAILED:
        reject(session, submission, f"{submission.cause}. This is no fault of the bot: tell the organiser.")
        return None
    contest = session.get_one(Contest, submission.version.bot.contest_id)
    contest.newcomer_served_at = now()
    listed = [find_ladder(session, contest.id, spec) for spec in submission.variants]
    ladders = listed or open_ladders(session, contest.id, since=submission.created_at)
    # An author who asked for a game waits for it. Any other is checked without it.
    troubles = {ladder: ladder.trouble if listed else trouble_of(ladder) for ladder in ladders}
    conditions = variants_with_conditions(session, [ladder for ladder in ladders if not troubles[ladder]] or ladders)
    for variant in conditions:
        require_unchanged(variant.spec)
    notes = [_left_out(ladder.spec, trouble) for ladder, trouble in troubles.items() if trouble]
    return Validation(submission.version, conditions, Lease(session, [submission], settings), notes)


def _left_out(game: str, cause: object) -> str:
    return f"It was not checked on {game}, as {cause}. Tell the organiser, and then submit it again."


def finish_validation(
    session: Session, validation: Validation, report: Report, footprints: Sequence[Footprint], settings: Settings
) -> None:
    for submission in validation.lease.held(session):
        report = report._replace(notes=[*report.notes, *Report.unpack(submission.report).notes])
        submission.report, submission.cause = report.pack(), ""
        timings = [
            f"{check.variant}: {check.decisions} decisions in {check.seconds:.2f} s of {check.allowed_seconds:.1f} s"
            for check in report.checks
        ]
        details = "\n".join([*timings, *report.notes, report.log]).strip()
        if report.error:
            reject(session, submission, report.error, details)
            return
        _learn_costs(submission.version, report, footprints)
        add_log(session, submission.version_id, "Validation passed", details)
        accept(session, submission, settings, validated=[variant.family for variant in validation.ladders])


def _learn_costs(version: Version, report: Report, footprints: Sequence[Footprint]) -> None:
    # The checks tell the variants apart, and the footprints what the charged time really cost.
    charged = sum(check.seconds for check in report.checks)
    scale = sum(map(thinking_seconds, footprints)) / charged if charged else 1.0
    for check in report.checks:
        if check.decisions:
            # A slow bot's validation stops early, so its count of decisions may be too low.
            decisions = max(check.decisions / DEALS, usual_decisions(parse_spec(check.variant)))
            learn_pace(version, check.variant, scale * check.seconds / check.decisions, decisions)
    for footprint in footprints:
        learn_size(version, footprint)


async def run_validation(database: Database, validation: Validation, sandbox: Sandbox, settings: Settings) -> None:
    players: list[Player] = []

    def new_player(conditions: Conditions) -> Player:
        players.append(factory.player(validation.version, conditions))
        return players[-1]

    # A compiler may need more than a ladder allows a bot at play.
    limits = Limits(memory_mb=max([Limits.memory_mb, *(each.memory_mb for each in validation.ladders.values())]))
    try:
        build_log, build_notes = _build_once(database, validation.version, sandbox, limits, settings.programs)
    except BuildError as error:
        report = Report(str(error), error.log)
    else:
        async with PlayerFactory(database, sandbox, settings) as factory:
            report = await _validate_on_sound_games(validation, factory, new_player)
        report = report._replace(log=f"{build_log}\n{report.log}".strip(), notes=[*report.notes, *build_notes])
    with database.write() as session:
        finish_validation(session, validation, report, [player.footprint for player in players], settings)
    log.info("validated a version", extra={"bot": validation.version.bot.name, "passed": not report.error})


async def _validate_on_sound_games(
    validation: Validation, factory: PlayerFactory, new_player: Callable[[Conditions], Player]
) -> Report:
    """Leave out any game that fails, so that it keeps no bot from the others. If none is left, the host has failed."""
    notes = [*validation.notes]
    while True:
        try:
            for variant in validation.ladders:
                await factory.require_game(variant, [validation.version])
            report = Report.of(await validate(new_player, validation.ladders))
            for variant in validation.ladders:
                require_unchanged(variant.spec)
            return report._replace(notes=[*report.notes, *notes])
        except Exception as error:
            fault, ladders = game_fault(error), validation.ladders
            sound = {key: each for key, each in ladders.items() if fault and not _is_of(key, fault.game)}
            if not fault or not 0 < len(sound) < len(ladders):
                raise
            log.error("a game failed in a validation", extra={"cause": str(fault)}, exc_info=error)
            notes.append(_left_out(fault.game, fault))
            validation.ladders = sound


def _is_of(variant: Variant, game: str) -> bool:
    return f"{variant.spec.partition(':')[0]}-".startswith(f"{game}-")


def _build_once(
    database: Database, version: Version, sandbox: Sandbox, limits: Limits, cache: Path
) -> tuple[str, tuple[str, ...]]:
    """Give the version its build, and return what the build printed and its notes."""
    if version.build_file or not version.bundle_file:
        return "", ()
    with tempfile.TemporaryDirectory(prefix="arena-build-") as scratch:
        source = Path(scratch, "bundle.zip")
        fetch_file(database, version.bundle_file, source)
        built = build(open_bundle(source), Path(scratch), sandbox, limits, cache)
        file = version.bundle_file if built.path == source else store_file(database, built.path)
        with database.write() as session:
            stored = session.get_one(Version, version.id)
            if not stored.bundle_file:
                raise HostError("the bot was deleted while it was being built")
            if not stored.build_file:
                stored.build_file, stored.build_digest = file, built.digest
                keep_file(session, file, built.path)
            version.build_file, version.build_digest = stored.build_file, stored.build_digest
    return built.log, built.notes
