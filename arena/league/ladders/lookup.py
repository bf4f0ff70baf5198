"""Finding ladders, by spec or by name."""

from datetime import datetime

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from arena.games.errors import VariantError, unknown
from arena.games.variants import DEFAULT_SPECS, parse_spec
from arena.league.errors import NotFoundError
from arena.league.names import fold
from arena.store.models import Ladder


def ladder_ids(contest_id: int) -> Select[int]:
    return select(Ladder.id).where(Ladder.contest_id == contest_id)


def ladders_of(session: Session, contest_id: int) -> list[Ladder]:
    return list(session.scalars(select(Ladder).where(Ladder.contest_id == contest_id).order_by(Ladder.id)))


def open_ladders(session: Session, contest_id: int, since: datetime | None = None) -> list[Ladder]:
    """Return the open ladders, and any that have closed `since` a moment."""
    ladders = ladders_of(session, contest_id)
    return [each for each in ladders if each.open or (since and each.closed_at and each.closed_at >= since)]


def resolve_spec(session: Session, contest_id: int, variant: str) -> str:
    """Return the canonical spec that a spec or a ladder's name stands for."""
    own = Ladder.contest_id == contest_id
    if spec := session.scalar(select(Ladder.spec).where(own, Ladder.folded_name == fold(variant))):
        return spec
    try:
        return parse_spec(variant).spec
    except VariantError:
        named = [name for name in session.scalars(select(Ladder.name).where(own)) if name]
        if not named or ":" in variant:
            raise
        raise VariantError(unknown("variant", variant, [*DEFAULT_SPECS, *named])) from None


def ladder_of(session: Session, contest_id: int, spec: str) -> Ladder | None:
    return session.scalar(select(Ladder).where(Ladder.contest_id == contest_id, Ladder.spec == spec))


def find_ladder(session: Session, contest_id: int, variant: str) -> Ladder:
    spec = resolve_spec(session, contest_id, variant)
    ladder = ladder_of(session, contest_id, spec)
    if ladder is None:
        raise NotFoundError(f"There is no ladder for {spec}. The organiser can open one: arena ladders open {spec}")
    return ladder
