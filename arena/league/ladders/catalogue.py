"""A contest's ladders: finding them by spec or by name, and opening them."""

import re
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, VariantError, unknown
from arena.games.families import entry_for, family_of
from arena.games.variants import parse_spec, presets
from arena.league.errors import LimitError, NotFoundError
from arena.league.ladders.changes import wake
from arena.league.ladders.games import adopt_game
from arena.league.names import fold, ladder_name
from arena.store.columns import now
from arena.store.models import FrozenVersion, Ladder

MOST_VARIANTS = 32


def ladder_ids(contest_id: int) -> Select[int]:
    return select(Ladder.id).where(Ladder.contest_id == contest_id)


def ladders_of(session: Session, contest_id: int) -> list[Ladder]:
    return list(session.scalars(select(Ladder).where(Ladder.contest_id == contest_id).order_by(Ladder.id)))


def open_ladders(session: Session, contest_id: int, since: datetime | None = None) -> list[Ladder]:
    """Return the open ladders, and any that have closed `since` a moment."""
    ladders = ladders_of(session, contest_id)
    return [each for each in ladders if each.open or (since and each.closed_at and each.closed_at >= since)]


def resolve_spec(session: Session, contest_id: int, variant: str, may_open: bool = False) -> str:
    """Return the canonical spec that a spec or a ladder's name stands for. `may_open` is for organisers."""
    own = Ladder.contest_id == contest_id
    if spec := session.scalar(select(Ladder.spec).where(own, Ladder.folded_name == fold(variant))):
        return spec
    if ladder_of(session, contest_id, variant):  # Its game need not be installed.
        return variant
    if not may_open and ":" in variant and _is_open_ended(variant.partition(":")[0]):
        return _ladder_spelt_like(session, contest_id, variant)
    try:
        return parse_spec(variant).spec
    except VariantError:
        named = [name for name in session.scalars(select(Ladder.name).where(own)) if name]
        if not named or ":" in variant or _is_open_ended(variant):
            raise
        raise VariantError(unknown("variant", variant, [*presets(), *named])) from None


def _ladder_spelt_like(session: Session, contest_id: int, variant: str) -> str:
    """Find a ladder without building its game, since another library's options can make that very costly."""

    def parts(spec: str) -> set[str]:
        return set(re.split("[:,]", "".join(spec.lower().split())))

    for ladder in ladders_of(session, contest_id):
        if parts(ladder.spec) == parts(variant):
            return ladder.spec
    raise NotFoundError(f"There is no ladder for {variant:.200}. `arena ladders` shows how each is spelt.")


def _is_open_ended(name: str) -> bool:
    """Say whether a family answers for this name with a reason of its own."""
    plain = name.strip().lower()
    return bool(entry_for(plain) and family_of(plain).find_preset)


def ladder_of(session: Session, contest_id: int, spec: str) -> Ladder | None:
    return session.scalar(select(Ladder).where(Ladder.contest_id == contest_id, Ladder.spec == spec))


def find_ladder(session: Session, contest_id: int, variant: str) -> Ladder:
    spec = resolve_spec(session, contest_id, variant)
    ladder = ladder_of(session, contest_id, spec)
    if ladder is None:
        raise NotFoundError(f"There is no ladder for {spec}. The organiser can open one: arena ladders open {spec}")
    return ladder


def open_ladder(session: Session, contest_id: int, variant: str, name: str = "") -> Ladder:
    spec = resolve_spec(session, contest_id, variant, may_open=True)
    ladder = ladder_of(session, contest_id, spec) or Ladder(contest_id=contest_id, spec=spec)
    if name:
        named = Ladder.contest_id == contest_id, Ladder.folded_name == fold(name), Ladder.spec != spec
        if session.scalar(select(Ladder).where(*named)) or fold(name) in presets():
            raise ArenaError(f"The name {name} already stands for another variant. Choose a different one.")
        ladder.name, ladder.folded_name = ladder_name(name), fold(name)
    adopt_game(session, ladder)
    session.add(ladder)
    session.flush()
    if not ladder.open:
        ladder.open, ladder.closed_at = True, None
        session.execute(delete(FrozenVersion).where(FrozenVersion.ladder_id == ladder.id))
        wake(ladder)
        if ladder.kept_places:
            ladder.voids, ladder.rebuild_at = ladder.voids + 1, now()
    return ladder


def playable_ladder(
    session: Session, contest_id: int, variant: str, may_open: bool, notes: list[str], at: datetime | None = None
) -> Ladder:
    """Return a ladder that is open, or was `at` a moment.

    An organiser who names a variant that has none opens it, and is told so.
    """
    spec = resolve_spec(session, contest_id, variant, may_open)
    if may_open and ladder_of(session, contest_id, spec) is None:
        notes.append(f"Opened a ladder for {spec}.")
        return open_ladder(session, contest_id, spec)
    ladder = find_ladder(session, contest_id, spec)
    if not (ladder.open or (at and ladder.closed_at and at <= ladder.closed_at)):
        raise ArenaError(f"The ladder for {spec} is closed. The organiser can open it: arena ladders open {spec}")
    return ladder


def playable_specs(
    session: Session,
    contest_id: int,
    variants: Sequence[str],
    may_open: bool,
    notes: list[str],
    at: datetime | None = None,
) -> list[str]:
    if len(variants) > MOST_VARIANTS:
        raise LimitError(f"List at most {MOST_VARIANTS} variants, or none for all of them.")
    return sorted({playable_ladder(session, contest_id, variant, may_open, notes, at).spec for variant in variants})
