"""The log of what organisers do."""

from sqlalchemy.orm import Session

from arena.league.callers import Caller
from arena.league.names import label
from arena.store.models import Bot, LogEntry


def record(
    session: Session, caller: Caller, action: str, detail: str = "", *, owner_key: int = 0, bot: Bot | None = None
) -> None:
    """Log an act, if the caller is an organiser. People and bots go by `owner_key` and `bot`, not in the detail."""
    if caller.organiser:
        session.add(
            LogEntry(
                contest_id=caller.contest_id,
                by_id=caller.id,
                action=action,
                owner_key=(bot.owner_key if bot else owner_key) or None,
                bot_id=bot.id if bot else None,
                detail=detail,
                reason=label("reason", caller.reason),
            )
        )
