"""Claims on matches and validations. Only the attempt that holds the lease can finish the work."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from threading import Event
from typing import Generic, TypeVar

from sqlalchemy import ColumnElement, and_, or_, select, update
from sqlalchemy.orm import Session

from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import UNDONE, Leased, Status

Work = TypeVar("Work", bound=Leased)

_LONGEST_PAUSE_SECONDS = 30


def claimable(model: type[Leased]) -> ColumnElement[bool]:
    return and_(model.status.in_(UNDONE), or_(model.lease_until.is_(None), model.lease_until < now()))


def worth_trying(work: Leased, settings: Settings) -> bool:
    """Count a lease that ran out as a failure, and give up work that has failed too often."""
    if work.status == Status.RUNNING:
        work.status, work.cause = Status.PENDING, "its worker died or lost the database"
        work.failures += 1
    if work.failures < settings.attempts:
        return True
    work.status, work.cause = (Status.FAILED, f"The host failed {work.failures} times. The last time, {work.cause}")
    return False


class Lease(Generic[Work]):
    def __init__(self, session: Session, work: Sequence[Work], settings: Settings) -> None:
        self._model = model = type(work[0])
        self._length = timedelta(seconds=settings.lease_seconds)
        self._attempts: dict[int, int] = {}
        self.lost = Event()
        """Set once nothing is held any more, so that the worker can stop."""
        self.on_renewal: Callable[[Work], None] = lambda work: None
        for item in work:
            claim = (
                update(model)
                .where(model.id == item.id, model.attempt == item.attempt, claimable(model))
                .values(status=Status.RUNNING, attempt=item.attempt + 1, lease_until=now() + self._length)
                .returning(model.attempt)
            )
            self._attempts[item.id] = session.scalars(claim, execution_options={"synchronize_session": "fetch"}).one()

    def held(self, session: Session) -> list[Work]:
        """Return the work that is still this attempt's. It stays so until the write transaction ends."""
        model = self._model
        running = select(model).where(model.id.in_(self._attempts), model.status == Status.RUNNING)
        return [item for item in session.scalars(running.order_by(model.id)) if item.attempt == self._attempts[item.id]]

    def renew(self, session: Session) -> None:
        held = self.held(session)
        for item in held:
            item.lease_until = now() + self._length
            self.on_renewal(item)
        if not held:
            self.lost.set()

    def release(self, session: Session, failure: str | None = None) -> None:
        """Hand the work back: at once after a shutdown, or with a growing pause after a failure."""
        for item in self.held(session):
            item.status, item.lease_until = Status.PENDING, None
            if failure:
                item.failures += 1
                item.cause = failure[:500]
                item.lease_until = now() + timedelta(seconds=min(2 ** (item.failures - 1), _LONGEST_PAUSE_SECONDS))
