"""Opening a ladder, also when an admin names a variant that has none."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.games.variants import DEFAULT_SPECS
from arena.league.errors import LimitError
from arena.league.ladders.adjusted_scores import ladder_changed
from arena.league.ladders.lookup import find_ladder, ladder_of, resolve_spec
from arena.league.names import fold, ladder_name
from arena.store.models import FrozenVersion, Ladder

_MOST_VARIANTS = 32


def open_ladder(session: Session, variant: str, name: str = "") -> Ladder:
    spec = resolve_spec(session, variant)
    ladder = ladder_of(session, spec) or Ladder(spec=spec)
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
    if may_open and ladder_of(session, spec) is None:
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
