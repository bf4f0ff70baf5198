"""Whether a contest may still be changed."""

from sqlalchemy.orm import Session

from arena.league.errors import ForbiddenError
from arena.store.models import Contest


def require_open(session: Session, contest_id: int) -> Contest:
    """Refuse a contest that has been archived. Call it in the write that would change it."""
    contest = session.get_one(Contest, contest_id)
    if contest.archived_at:
        raise ForbiddenError(
            f"The contest {contest.name} is archived, so nothing in it can change. Choose another with --contest NAME."
        )
    return contest
