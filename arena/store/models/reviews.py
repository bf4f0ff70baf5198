"""Reviews of a version's decisions."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.columns import now
from arena.store.models.ladders import Ladder
from arena.store.models.work import Leased


class Review(Leased):
    """Its status is pending, running, finished or failed."""

    __tablename__ = "reviews"
    __table_args__ = (Index(None, "status"),)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    match_ids: Mapped[list[int]]
    """Those from which it takes its games, the latest first."""
    results: Mapped[dict[str, list[float]]] = mapped_column(default=dict, deferred=True)
    """Of the judge's jobs, by key, from before it was last broken off."""
    report: Mapped[bytes] = mapped_column(default=b"")
    """A serialised Review of league.proto, which names no bot."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    ladder: Mapped[Ladder] = relationship()
