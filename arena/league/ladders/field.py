"""A ladder's field: the versions that it ranks."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.store.models import OWNER_COLUMNS, Bot, FrozenVersion, Ladder, Owner, Version, covers


class FieldMember(NamedTuple):
    version_id: int
    activation: int
    bot: str
    number: int
    kind: str
    owner: Owner


def field_of(session: Session, ladder: Ladder) -> dict[int, FieldMember]:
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
            Version.variants,
            Version.families,
            *OWNER_COLUMNS,
        )
        .select_from(Version)
        .join(Bot)
        .outerjoin(Bot.user)
        .outerjoin(Bot.team)
        .where(Bot.contest_id == ladder.contest_id)
    )
    if ladder.open:
        query = query.where(Bot.active_number == Version.number)
    else:
        query = query.join(FrozenVersion).where(FrozenVersion.ladder_id == ladder.id)
    field = {}
    for row in session.execute(query):
        bot_id, version_id, count, name, number, kind, variants, families, user_id, user, team_id, team = row
        if not ladder.open or covers(variants, families, kind, ladder.spec):
            owner = Owner.of(user_id, user, team_id, team)
            field[bot_id] = FieldMember(version_id, count, name, number, kind, owner)
    return field
