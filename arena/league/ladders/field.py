"""A ladder's field: the versions that it ranks."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.store.models import HOUSE, Bot, FrozenVersion, Ladder, User, Version, covers


class Member(NamedTuple):
    version_id: int
    activation: int
    bot: str
    number: int
    kind: str
    owner: str


def field_of(session: Session, ladder: Ladder) -> dict[int, Member]:
    """Return, by bot id, the active versions that play the variant, or those that did when the ladder closed."""
    activation = Bot.activation if ladder.open else FrozenVersion.activation
    query = (
        select(
            Bot.id,
            Version.id,
            activation,
            Bot.name,
            Version.number,
            Version.kind,
            User.name,
            Version.variants,
            Version.families,
        )
        .select_from(Version)
        .join(Bot)
        .outerjoin(User)
    )
    if ladder.open:
        query = query.where(Bot.active_number == Version.number)
    else:
        query = query.join(FrozenVersion).where(FrozenVersion.ladder_id == ladder.id)
    return {
        bot_id: Member(version_id, activation, name, number, kind, owner or HOUSE)
        for bot_id, version_id, activation, name, number, kind, owner, variants, families in session.execute(query)
        if not ladder.open or covers(variants, families, kind, ladder.spec)
    }
