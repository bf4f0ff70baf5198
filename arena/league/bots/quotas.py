"""How much a user may upload. Admins have no limits."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from arena.league.accounts import Caller
from arena.league.errors import ForbiddenError, LimitError
from arena.league.jobs.workers import can_host_strangers
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import Bot, FruitlessUpload, Submission, Version

_DAY = timedelta(days=1)
_UNLIMITED = "`arena bot check` and `arena play` have no limit."


def check_may_upload(session: Session, caller: Caller, settings: Settings) -> None:
    """Refuse before the upload, where that is possible."""
    if caller.admin:
        return
    check_daily_limit(session, caller, settings)
    recent = FruitlessUpload.user_id == caller.id, FruitlessUpload.created_at > now() - _DAY
    if (session.scalar(select(func.count()).where(*recent)) or 0) >= settings.submissions_a_day:
        raise LimitError(
            f"You have reached the limit of {settings.submissions_a_day} refused or repeated uploads in 24 hours. "
            + _UNLIMITED
        )
    if not can_host_strangers(session):
        raise ForbiddenError(
            "This arena has no sandbox, so it hosts only admins' bots. "
            "Play from your own machine with `arena bot connect`, or ask the organiser to run `arena doctor`."
        )


def check_daily_limit(session: Session, caller: Caller, settings: Settings) -> None:
    recent = select(func.count()).select_from(Submission).join(Version).join(Bot)
    recent = recent.where(Bot.owner_id == caller.id, Submission.created_at > now() - _DAY)
    if not caller.admin and (session.scalar(recent) or 0) >= settings.submissions_a_day:
        raise LimitError(
            f"You have reached the limit of {settings.submissions_a_day} submissions in 24 hours. {_UNLIMITED}"
        )


def count_fruitless_upload(session: Session, caller: Caller) -> None:
    session.execute(delete(FruitlessUpload).where(FruitlessUpload.created_at <= now() - _DAY))
    if not caller.admin:
        session.add(FruitlessUpload(user_id=caller.id))
