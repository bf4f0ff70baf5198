"""Running totals for monitoring, kept as they happen so that reading them scans nothing."""

from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.store.models import Fact


class Counter(StrEnum):
    DECISIONS = "count-decisions"
    FAULTS = "count-faults"
    FORFEITS = "count-forfeits"
    HOST_FAILURES = "count-host-failures"


def add(session: Session, counter: Counter, amount: int) -> None:
    """Add to a running total. Call it in a write."""
    if not amount:
        return
    if total := session.get(Fact, counter.value):
        total.value = str(int(total.value) + amount)
    else:
        session.add(Fact(name=counter.value, value=str(amount)))
        session.flush()


def totals(session: Session) -> dict[Counter, int]:
    stored = dict(session.execute(select(Fact.name, Fact.value).where(Fact.name.in_(list(map(str, Counter))))).all())
    return {counter: int(stored.get(counter, 0)) for counter in Counter}
