"""Finding and opening ladders."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, VariantError, unknown
from arena.games.variants import DEFAULT_SPECS, parse_spec
from arena.league.errors import LimitError, NotFoundError
from arena.league.estimates import ladder_changed
from arena.league.names import fold, ladder_name
from arena.store.models import FrozenVersion, Ladder

_MOST_VARIANTS = 32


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


def _ladder_of(session: Session, spec: str) -> Ladder | None:
    return session.scalar(select(Ladder).where(Ladder.spec == spec))


def find_ladder(session: Session, variant: str) -> Ladder:
    spec = resolve_spec(session, variant)
    ladder = _ladder_of(session, spec)
    if ladder is None:
        raise NotFoundError(f"There is no ladder for {spec}. An admin can open one: arena ladders open {spec}")
    return ladder


def open_ladder(session: Session, variant: str, name: str = "") -> Ladder:
    spec = resolve_spec(session, variant)
    ladder = _ladder_of(session, spec) or Ladder(spec=spec)
    if name:
        other = session.scalar(select(Ladder).where(Ladder.folded_name == fold(name), Ladder.spec != spec))
        if other or fold(name) in DEFAULT_SPECS:
            raise ArenaError(f"The name {name} already stands for another variant. Choose a different one.")
        ladder.name, ladder.folded_name = ladder_name(name), fold(name)
    session.add(ladder)
    session.flush()
    if not ladder.open:
        ladder.open, ladder.closed_at = True, None
        session.execute(delete(FrozenVersion).where(FrozenVersion.ladder_id == ladder.id))
        ladder_changed(session, ladder)
    return ladder


def playable_ladder(session: Session, variant: str, may_open: bool, notes: list[str]) -> Ladder:
    """Return an open ladder. An admin who names a variant that has none opens it, and is told so."""
    spec = resolve_spec(session, variant)
    if may_open and _ladder_of(session, spec) is None:
        notes.append(f"Opened a ladder for {spec}.")
        return open_ladder(session, spec)
    ladder = find_ladder(session, spec)
    if not ladder.open:
        raise ArenaError(f"The ladder for {spec} is closed. An admin can open it: arena ladders open {spec}")
    return ladder


def playable_specs(session: Session, variants: Sequence[str], may_open: bool, notes: list[str]) -> list[str]:
    if len(variants) > _MOST_VARIANTS:
        raise LimitError(f"List at most {_MOST_VARIANTS} variants, or none for all of them.")
    return sorted({playable_ladder(session, variant, may_open, notes).spec for variant in variants})
