"""Finding ladders, by spec or by name."""

from datetime import datetime

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from arena.games.errors import VariantError, unknown
from arena.games.variants import DEFAULT_SPECS, parse_spec
from arena.league.errors import NotFoundError
from arena.league.names import fold
from arena.store.models import Ladder


def open_ladders(session: Session, since: datetime | None = None) -> list[Ladder]:
    """Return the open ladders, and any that have closed `since` a moment."""
    wanted = or_(Ladder.open, Ladder.closed_at >= since) if since else Ladder.open
    return list(session.scalars(select(Ladder).where(wanted).order_by(Ladder.id)))


def resolve_spec(session: Session, variant: str) -> str:
    """Return the canonical spec that a spec or a ladder's name stands for."""
    if spec := session.scalar(select(Ladder.spec).where(Ladder.folded_name == fold(variant))):
        return spec
    try:
        return parse_spec(variant).spec
    except VariantError:
        named = [name for name in session.scalars(select(Ladder.name)) if name]
        if not named or ":" in variant:
            raise
        raise VariantError(unknown("variant", variant, [*DEFAULT_SPECS, *named])) from None


def ladder_of(session: Session, spec: str) -> Ladder | None:
    return session.scalar(select(Ladder).where(Ladder.spec == spec))


def find_ladder(session: Session, variant: str) -> Ladder:
    spec = resolve_spec(session, variant)
    ladder = ladder_of(session, spec)
    if ladder is None:
        raise NotFoundError(f"There is no ladder for {spec}. An admin can open one: arena ladders open {spec}")
    return ladder
