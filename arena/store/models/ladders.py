"""Ladders, and the running totals from which they are read."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column

from arena.games.errors import GameMissingError
from arena.games.game import Variant
from arena.games.variants import installed_variant, parse_spec
from arena.kit.outlines import Facts, Outline
from arena.ratings.intervals import Interval
from arena.ratings.pairs import PairTally
from arena.ratings.skill import Skill
from arena.store.columns import Base, JsonOf, now
from arena.store.models.people import DEFAULT_CONTEST


@dataclass(frozen=True)
class KeptPlace:
    """What a ladder stated of a version, by the model of the release in which it closed."""

    version_id: int
    mu: float
    sigma: float
    to_settle: float
    score: Interval | None
    successors_lead: Interval | None = None
    rank: int = 0
    best_rank: int = 0
    worst_rank: int = 0
    too_close_to_next: bool = False


class Ladder(Base):
    __tablename__ = "ladders"
    __table_args__ = (UniqueConstraint("contest_id", "spec"), UniqueConstraint("contest_id", "folded_name"))
    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(
        ForeignKey("contests.id"), default=DEFAULT_CONTEST, server_default=str(DEFAULT_CONTEST)
    )
    spec: Mapped[str]
    name: Mapped[str | None]
    folded_name: Mapped[str | None]
    open: Mapped[bool] = mapped_column(default=True)
    closed_at: Mapped[datetime | None]
    conditions: Mapped[dict[str, float]] = mapped_column(default=dict, server_default="{}")
    """Those that it sets for itself. The rest are the server's defaults."""
    sequence: Mapped[int] = mapped_column(default=0)
    """How many matches have been rated."""
    rebuild_at: Mapped[datetime | None]
    """When a worker is to do the rebuild that is owed, if nobody has by then."""
    kept_places: Mapped[list[KeptPlace] | None] = mapped_column(JsonOf(list[KeptPlace]), deferred=True)
    """If it closed under an earlier model: its ranking, which stands until it is corrected or opened again."""
    voids: Mapped[int] = mapped_column(default=0)
    voids_applied: Mapped[int] = mapped_column(default=0)
    """How often results were voided or restored, and how many of those times the ratings have been rebuilt for."""
    matchmaking: Mapped[bool] = mapped_column(default=True, server_default=true())
    rests_until: Mapped[datetime | None]
    """When to look again for matches worth playing. None means before any other ladder."""
    game: Mapped[Facts | None] = mapped_column(JsonOf(Facts))
    """Its game as the server last found it, if that can be uninstalled."""
    trouble: Mapped[str] = mapped_column(default="", server_default="")
    """Why the server could not adopt its game when it started. Meanwhile its matches wait."""

    @property
    def outline(self) -> Variant:
        """Its variant, for ranking and planning. This needs nothing installed, and may not be playable."""
        return Outline(self.spec, self.game) if self.game else parse_spec(self.spec)

    @property
    def variant(self) -> Variant:
        """Its rules, to play or replay. This raises GameMissingError unless they are here, and are the server's."""
        if self.trouble:
            raise GameMissingError(self.spec, f"{self.trouble}. Mend that on the server, and restart the arena")
        variant = installed_variant(self.spec)
        if self.game and variant.rules_version != self.game.rules_version:
            raise GameMissingError(
                self.spec,
                f"the game {self.spec} has rules version {variant.rules_version} here, and {self.game.rules_version} "
                "on the server; install the same on every machine, and restart the arena",
            )
        return variant


class MatchmakingUse(Base):
    """How many matches matchmaking has planned for a version."""

    __tablename__ = "matchmaking_uses"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    matches: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)


class FrozenVersion(Base):
    """A version that was active on a ladder when it closed. A closed ladder ranks these, whatever is active now."""

    __tablename__ = "frozen_versions"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)


class Rating(Base):
    """A version's running totals on a ladder. All of it can be rebuilt from the results."""

    __tablename__ = "ratings"
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), index=True)
    sequence: Mapped[int]
    """Of its latest match."""
    skill: Mapped[Skill] = mapped_column(JsonOf(Skill), server_default="[]")
    recent_mus: Mapped[list[float]]
    faults: Mapped[int]
    decisions: Mapped[float]
    seconds: Mapped[float]
    counts: Mapped[dict[str, float]]


class Pair(Base):
    """A PairTally of two versions, `first` <= `second`."""

    __abstract__ = True
    scope_id: Mapped[int] = mapped_column(primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    second: Mapped[int] = mapped_column(primary_key=True)
    tally: Mapped[list[Any]] = mapped_column(JSON)

    @classmethod
    def tallies(cls, session: Session, scope_id: int) -> dict[tuple[int, int], PairTally]:
        """Return all the tallies of a ladder or a tournament."""
        stored = select(cls.first, cls.second, cls.tally).where(cls.scope_id == scope_id)
        rows = session.execute(stored.order_by(cls.first, cls.second).execution_options(yield_per=5000))
        return {(first, second): PairTally(*tally) for first, second, tally in rows}


class LadderPair(Pair):
    __tablename__ = "ladder_pairs"
    __table_args__ = (Index(None, "scope_id", "second"),)


class Leader(Base):
    """A bot that came to lead a ladder, for the feed."""

    __tablename__ = "leaders"
    id: Mapped[int] = mapped_column(primary_key=True)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), index=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
