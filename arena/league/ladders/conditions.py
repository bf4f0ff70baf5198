"""Which conditions hold on a ladder. They are read from the database, so that no worker's settings matter."""

import json
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.game import Variant
from arena.protocol.conditions import Conditions, check_conditions
from arena.store.models import Fact, Ladder, Status, Tournament

DEFAULT_CONDITIONS = "default-conditions"
_PING_TIMEOUT_MARGIN_SECONDS = 20.0
"""The server's ping timeout is its longest turn plus this margin, and changes only when the server restarts."""


def publish_defaults(session: Session, defaults: Conditions) -> None:
    """Store the server's defaults, and give them to any unfinished tournament of a release that stored none."""
    session.merge(Fact(name=DEFAULT_CONDITIONS, value=json.dumps(defaults.to_dict())))
    unfinished = select(Tournament).where(Tournament.status.in_((Status.WAITING, Status.RUNNING)))
    for tournament in session.scalars(unfinished):
        tournament.terms = replace(tournament.terms, conditions=tournament.terms.conditions or defaults)


def defaults_known(session: Session) -> bool:
    """Say whether the server has started on this data. After an upgrade or a restore, workers wait for that."""
    return session.get(Fact, DEFAULT_CONDITIONS) is not None


def default_conditions(session: Session) -> Conditions:
    stored = session.get(Fact, DEFAULT_CONDITIONS)
    return Conditions().changed(json.loads(stored.value) if stored else {})


def conditions_of(session: Session, ladder: Ladder) -> Conditions:
    return default_conditions(session).changed(ladder.conditions)


def variants_with_conditions(session: Session, ladders: Iterable[Ladder]) -> dict[Variant, Conditions]:
    return {ladder.variant: conditions_of(session, ladder) for ladder in ladders}


def longest_thought(session: Session) -> float:
    """Return the most time that any ladder allows a bot for one turn."""
    allowed = [conditions_of(session, ladder) for ladder in session.scalars(select(Ladder))]
    return max(conditions.turn_seconds + conditions.bank_seconds for conditions in allowed)


def change_conditions(session: Session, ladder: Ladder, given: dict[str, float], reset: bool) -> list[str]:
    """Set some of a ladder's conditions, and return what the organiser should know of it."""
    check_conditions(given)
    longest_before = longest_thought(session)
    ladder.conditions = given if reset else ladder.conditions | given
    if longest_thought(session) > max(longest_before, _PING_TIMEOUT_MARGIN_SECONDS):
        return ["Restart the server before remote JavaScript bots think this long, or it takes them for disconnected."]
    return []
