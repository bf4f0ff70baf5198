"""New versions, hosted and remote, and the owner's choice among them."""

import hashlib
import re
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.hosting.bundles.bundle import Bundle
from arena.league.accounts import Caller
from arena.league.bots.choices import choose
from arena.league.bots.lookup import add_log, find_bot, find_version, named_bot, newest_number
from arena.league.bots.presence import mark_online
from arena.league.bots.quotas import check_daily_limit, check_may_upload, count_fruitless_upload
from arena.league.errors import ForbiddenError, LimitError
from arena.league.ladders.adjusted_scores import field_changed
from arena.league.ladders.opening import playable_specs
from arena.league.lookup import find_by_id
from arena.league.names import bot_name, fold, label
from arena.league.tournaments.lifecycle import cancel_unasked_matches
from arena.league.tournaments.placement import cancel_placements, place
from arena.league.tournaments.schedules import passed_deadlines
from arena.settings import Settings
from arena.store.columns import now
from arena.store.database import Database
from arena.store.files import store_file
from arena.store.models import UNDONE, Bot, Kind, Status, Submission, Version, known_families

_COMMIT = re.compile(r"[0-9a-f]{7,64}(-dirty)?")


def _check_not_barred(caller: Caller, bot: Bot) -> None:
    if bot.retired_by_admin and not caller.admin:
        raise ForbiddenError(f"An admin has retired {bot.name}, so only an admin can bring it back. Ask the organiser.")


def _check_name(session: Session, caller: Caller, name: str, settings: Settings) -> Bot | None:
    """Return the caller's bot of this name, or None if they may have a new one."""
    bot = named_bot(session, bot_name(name))
    if bot and bot.owner_id != caller.id:
        raise ForbiddenError(f"The name {bot.name} belongs to {bot.owner_name}. Choose another with --name.")
    if bot:
        _check_not_barred(caller, bot)
    owned = session.scalar(select(func.count()).where(Bot.owner_id == caller.id)) or 0
    if not bot and not caller.admin and owned >= settings.bots_a_user:
        raise LimitError(f"You have {owned} bots, which is the limit. Submit this as a new version of one of them.")
    return bot


def _version(session: Session, caller: Caller, name: str, digest: str, settings: Settings, **new: object) -> Version:
    """Return the bot's version with this digest, adding the bot and the version if they are new."""
    bot = _check_name(session, caller, name, settings)
    if bot is None:
        bot = Bot(name=bot_name(name), folded_name=fold(name), owner_id=caller.id)
        session.add(bot)
        session.flush()
    version = session.scalar(select(Version).where(Version.bot_id == bot.id, Version.digest == digest))
    if version is None:
        version = Version(bot=bot, number=newest_number(session, bot) + 1, digest=digest, **new)
        session.add(version)
        session.flush()
    return version


def submit(
    database: Database,
    caller: Caller,
    bundle: Bundle,
    name: str,
    variants: Sequence[str],
    placement: bool,
    settings: Settings,
    message: str = "",
    commit: str = "",
) -> tuple[int, list[str]]:
    """Queue an upload for validation. Return the submission's id, and notes for the author."""
    notes: list[str] = []
    description = label("description", bundle.manifest.description, longest=1000)
    message = label("message", message)
    if commit and not _COMMIT.fullmatch(commit):
        raise ArenaError(f"{commit[:80]!r} is not the hash of a git commit.")
    with database.write() as session:
        _check_name(session, caller, name, settings)
        specs = playable_specs(session, variants or bundle.manifest.variants, caller.admin, notes)
    stored = store_file(database, bundle.path)
    with database.write() as session:
        check_may_upload(session, caller, settings)
        version = _version(
            session,
            caller,
            name,
            bundle.digest,
            settings,
            kind=Kind.HOSTED,
            status=Status.PENDING,
            bundle_file=stored,
            description=description,
            variants=specs,
        )
        version.message, version.git_commit = message or version.message, commit or version.git_commit
        last = _last_submission(session, version)
        if last:
            notes.append(f"This is the same bundle as version {version.number}.")
        if (
            version.status == Status.PASSED
            and version.variants == specs
            and (specs or version.families == known_families())
        ):
            if version.active:
                count_fruitless_upload(session, caller)
            return activate(session, version, placement, settings).id, notes
        if last and last.status in UNDONE and last.variants == specs and _is_latest(session, last):
            count_fruitless_upload(session, caller)
            return last.id, notes
        if version.status == Status.FAILED:
            version.status = Status.PENDING
        submission = Submission(version=version, variants=specs, placement=placement)
        session.add(submission)
    return submission.id, notes


def _last_submission(session: Session, version: Version, status: Status | None = None) -> Submission | None:
    own = select(Submission).where(Submission.version_id == version.id).order_by(Submission.id.desc())
    return session.scalar((own.where(Submission.status == status) if status else own).limit(1))


def _is_latest(session: Session, submission: Submission) -> bool:
    bot = submission.version.bot
    newest = session.scalar(select(func.max(Submission.id)).join(Version).where(Version.bot_id == bot.id))
    return newest == submission.id and not (bot.chosen_at and bot.chosen_at > submission.created_at)


def find_submission(session: Session, submission_id: int) -> Submission:
    return find_by_id(session, Submission, submission_id)


def accept(session: Session, submission: Submission, settings: Settings, validated: bool = False) -> None:
    """Put a version that has passed in play, unless its owner has chosen otherwise since submitting it."""
    version, bot = submission.version, submission.version.bot
    families = known_families() if validated else version.families
    widened = (version.variants, version.families) != (submission.variants, families)
    version.families = families
    submission.status, version.status, version.variants = Status.PASSED, Status.PASSED, submission.variants
    if choose(session, bot, version, submission.created_at) or (widened and version.active):
        bot.retired_by_admin = False
        cancel_placements(session, bot)
        field_changed(session, bot)
        if submission.placement:
            place(session, version, settings)


def reject(session: Session, submission: Submission, cause: str, details: str = "") -> None:
    submission.status, submission.cause = Status.FAILED, cause.replace("\0", "\ufffd")
    if submission.version.status == Status.PENDING:
        submission.version.status = Status.FAILED
    add_log(session, submission.version_id, "Validation failed", f"{cause}\n{details}".strip())


def activate(session: Session, version: Version, placement: bool, settings: Settings) -> Submission:
    """Make a version the active one. A change counts as a submission, as it too brings placement matches."""
    passed = _last_submission(session, version, Status.PASSED)
    if passed and version.active:
        choose(session, version.bot, version, now())
        return passed
    submission = Submission(
        version=version, variants=version.variants, placement=placement, report=passed.report if passed else b""
    )
    session.add(submission)
    session.flush()
    accept(session, submission, settings)
    return submission


def activate_number(session: Session, caller: Caller, bot: Bot, number: int, settings: Settings) -> None:
    """Activate a version by its number; 0 is the newest that passed."""
    _check_not_barred(caller, bot)
    passed = select(func.max(Version.number)).where(Version.bot_id == bot.id, Version.status == Status.PASSED)
    number = number or session.scalar(passed) or 0
    if bot.retired_by_admin and not number:  # There is nothing to activate, but its owner may submit again.
        bot.retired_by_admin = False
        return
    version = find_version(session, bot, number)
    if version.status != Status.PASSED:
        raise ArenaError(f"{bot.name} v{version.number} has not passed validation; see `arena bot logs {bot.name}`.")
    check_daily_limit(session, caller, settings)
    activate(session, version, True, settings)


def retire(session: Session, caller: Caller, bot: Bot) -> None:
    """Take a bot out of play, and drop its uploads that await validation, so that no tournament waits for them.

    An owner cannot drop an upload that a deadline has already entered, nor undo what an admin does here.
    """
    by_admin = caller.admin and bot.owner_id != caller.id
    bot.retired_by_admin |= by_admin and not bot.trusted
    undone = select(Submission).join(Version).where(Version.bot_id == bot.id, Submission.status.in_(UNDONE))
    if not by_admin and (deadlines := passed_deadlines(session)):
        undone = undone.where(Submission.created_at > max(deadlines))
    for submission in session.scalars(undone).all():
        reject(session, submission, "The bot was retired before it had been validated.")
    if by_admin:
        cancel_unasked_matches(session, bot)
    if choose(session, bot, None, now()):
        cancel_placements(session, bot)
        field_changed(session, bot)


def register_remote(
    session: Session, caller: Caller, name: str, revision: str, variants: Sequence[str], settings: Settings
) -> Version:
    """Make a bot that has dialled in the active version of its name."""
    specs = playable_specs(session, variants, caller.admin, [])
    digest = hashlib.sha256("\n".join(["remote", label("revision", revision), *specs]).encode()).hexdigest()
    version = _version(session, caller, name, digest, settings, kind=Kind.REMOTE, status=Status.PASSED, variants=specs)
    mark_online(session, [version.id], True)
    if not version.active:
        check_daily_limit(session, caller, settings)
        activate(session, version, True, settings)
    return version


def resume_remote(session: Session, caller: Caller, name: str, number: int) -> Version:
    """Let a bot that was cut off back to its matches, whatever has been chosen or closed since."""
    version = find_version(session, find_bot(session, name), number)
    if version.bot.owner_id != caller.id or version.kind != Kind.REMOTE:
        raise ForbiddenError(f"{version.bot.name} v{number} is not a remote bot of yours. Connect it afresh.")
    mark_online(session, [version.id], True)
    return version
