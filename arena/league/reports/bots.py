"""Bots, their submissions and how they have done."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.games.errors import unknown
from arena.league.bots.lookup import find_bot, foremost, shown_version
from arena.league.errors import NotFoundError
from arena.league.ladders.lookup import find_ladder
from arena.league.names import fold
from arena.league.reports.paging import page
from arena.league.reports.records import ladder_record
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import (
    HOUSE,
    UNDONE,
    Bot,
    BotLog,
    Ladder,
    Rating,
    Status,
    Submission,
    User,
    Version,
)


def _status(version: Version) -> str:
    if version.status != Status.PASSED:
        return version.status
    return "active" if version.active else "inactive"


def submission_message(submission: Submission) -> pb.Submission:
    version = submission.version
    message = pb.Submission.FromString(submission.report)
    message.id, message.bot, message.version = submission.id, version.bot.name, version.number
    message.variants.extend(submission.variants)
    if submission.status in UNDONE:
        message.status = Status.PENDING
    elif submission.status == Status.FAILED:
        message.status, message.error = Status.FAILED, submission.cause
    else:
        message.status = _status(version)
    return message


def bot_messages(session: Session, bots: Sequence[Bot]) -> list[pb.Bot]:
    versions = defaultdict(list)
    owned = select(Version).where(Version.bot_id.in_([bot.id for bot in bots]))
    for version in session.scalars(owned.order_by(Version.number)):
        versions[version.bot_id].append(version)
    return [_bot_message(bot, versions[bot.id]) for bot in bots]


def _bot_message(bot: Bot, versions: Sequence[Version]) -> pb.Bot:
    shown = foremost(versions)
    return pb.Bot(
        bot=bot.name,
        owner=bot.owner_name,
        version=shown.number,
        status=_status(shown),
        kind=shown.kind,
        description=shown.description,
        variants=shown.variants,
        retired_by_admin=bot.retired_by_admin,
        versions=[
            pb.Version(
                version=version.number,
                status=_status(version),
                kind=version.kind,
                variants=version.variants,
                online=version.online,
                created_at=timestamp(version.created_at),
                message=version.message,
                commit=version.git_commit,
            )
            for version in versions
        ],
    )


def _owner_id(session: Session, name: str) -> int | None:
    """Return an owner's id, or None for the house. Anyone may ask, so users who have no bot are not found."""
    owners = {HOUSE: None, **dict(session.execute(select(User.folded_name, User.id).join(Bot).distinct()).all())}
    if fold(name) not in owners:
        raise NotFoundError(unknown("owner of a bot", name, owners))
    return owners[fold(name)]


def list_bots(session: Session, request: pb.ListBotsRequest) -> pb.Bots:
    bots = select(Bot)
    if request.owner:
        bots = bots.where(Bot.owner_id == _owner_id(session, request.owner))
    rows = page(request.offset, request.limit)
    listed = session.scalars(bots.order_by(Bot.folded_name).slice(rows.start, rows.stop)).all()
    total = session.scalar(select(func.count()).select_from(bots.subquery()))
    return pb.Bots(bots=bot_messages(session, listed), total=total or 0)


def bot_logs(session: Session, version: Version) -> pb.BotLogs:
    logs = session.scalars(select(BotLog).where(BotLog.version_id == version.id).order_by(BotLog.id.desc()))
    entries = [pb.BotLog(title=log.title, text=log.text, created_at=timestamp(log.created_at)) for log in logs]
    return pb.BotLogs(bot=version.bot.name, version=version.number, logs=entries)


def rated_specs(session: Session, version: Version) -> list[str]:
    """Return the specs of the ladders on which a version is rated."""
    rated = select(Ladder.spec).join(Rating).where(Rating.version_id == version.id)
    return list(session.scalars(rated.order_by(Ladder.id)))


def get_bot(session: Session, request: pb.GetBotRequest) -> pb.BotProfile:
    bot = find_bot(session, request.bot)
    version = shown_version(session, bot, request.version)
    rated = select(Ladder, Rating).join(Rating).where(Rating.version_id == version.id).order_by(Ladder.id)
    if request.variant:
        rated = rated.where(Ladder.id == find_ladder(session, request.variant).id)
    records = [ladder_record(session, version, ladder, rating) for ladder, rating in session.execute(rated).all()]
    return pb.BotProfile(bot=bot_messages(session, [bot])[0], version=version.number, records=records)
