"""Matches, and what happened in them."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.columns import Base
from arena.store.models.tournaments import Tournament
from arena.store.models.work import Leased


class Match(Leased):
    """Its status is pending, running, finished, failed, cancelled or void."""

    __tablename__ = "matches"
    __table_args__ = (
        UniqueConstraint("tournament_id", "number"),
        Index(None, "tournament_id", "status", "number"),
        Index(None, "ladder_id", "sequence"),
    )
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    number: Mapped[int]
    players: Mapped[list[int]]
    """Version ids by position."""
    fresh: Mapped[bool]
    """A remote bot plays, so every rotation has cards of its own."""
    fresh_attempt: Mapped[int | None]
    """The attempt at which such a match was last dealt. That happens again whenever games were played and not saved."""
    kept_games: Mapped[list[list[int]] | None] = mapped_column(JSON(none_as_null=True))
    """The deal, the rotation and the attempt of each game that was saved before then."""
    suspended: Mapped[bool] = mapped_column(default=False, server_default=false())
    """All that its bots have seen is saved, so it goes on with the same cards."""
    waits_for_id: Mapped[int | None]
    """A remote version that was missing when it was last to be played."""
    progress: Mapped[float] = mapped_column(default=0.0)
    """The share of its games that have been played, while it is unfinished."""
    earlier_key: Mapped[bytes | None]
    """The tournament's key when it was played, if a restore has replaced that key since."""
    rules_version: Mapped[int | None]
    sequence: Mapped[int | None]
    """Its place in the order in which the ladder was rated."""
    finished_at: Mapped[datetime | None]
    void_bot_id: Mapped[int | None]
    """For a void match: the bot on whose account it was struck out, if any."""
    also_void_for: Mapped[list[int] | None] = mapped_column(JSON)
    """The bots on whose account it has been struck out since, with 0 for its whole tournament."""
    tournament: Mapped[Tournament] = relationship()
    seats: Mapped[list["MatchSeat"]] = relationship(order_by="MatchSeat.position")
    faults: Mapped[list["MatchFault"]] = relationship(order_by="(MatchFault.position, MatchFault.number)")
    games: Mapped["MatchGames | None"] = relationship()

    @property
    def void_grounds(self) -> list[int]:
        """All the bots on whose account it is void, with 0 for itself or its whole tournament."""
        return [self.void_bot_id or 0, *(self.also_void_for or [])]


class MatchSeat(Base):
    """One position's result. `mu` and `sigma` are the rating after it."""

    __tablename__ = "match_seats"
    __table_args__ = (Index(None, "version_id", "match_id"), Index(None, "bot_id", "ladder_id", "sequence"))
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    bot_id: Mapped[int]
    ladder_id: Mapped[int]
    score: Mapped[float]
    rank: Mapped[int]
    faults: Mapped[int]
    forfeited: Mapped[bool]
    decisions: Mapped[int]
    seconds: Mapped[float]
    sequence: Mapped[int | None]
    mu: Mapped[float | None]
    sigma: Mapped[float | None]


class MatchFault(Base):
    """A Fault of arena.protocol.faults. Matches from before schema 0003 have only the count in MatchSeat."""

    __tablename__ = "match_faults"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    detail: Mapped[str]
    forfeit: Mapped[bool]
    strike: Mapped[int]
    rotation: Mapped[int]
    deal: Mapped[int | None]
    action: Mapped[int | None]


class MatchGames(Base):
    """What happened in each game, in the forms of arena.store.packed. The cards follow from the key."""

    __tablename__ = "match_games"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    outcome: Mapped[bytes]
    actions: Mapped[bytes] = mapped_column(deferred=True)


class MatchNotes(Base):
    """One position's notes on the games that ended between two reports of a batch, as arena.store.packed has them."""

    __tablename__ = "match_notes"
    __table_args__ = (Index(None, "bot_id", "match_id"),)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    games_played: Mapped[int] = mapped_column(primary_key=True)
    """How many games the match had by then."""
    bot_id: Mapped[int]
    size: Mapped[int]
    """Of the data, in bytes."""
    data: Mapped[bytes]


class Checkpoint(Base):
    """Games of an unfinished match, in the form of league.results.checkpoints. The next worker goes on from them."""

    __tablename__ = "checkpoints"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    """The match's games and faults so far, which orders its checkpoints."""
    rules_version: Mapped[int]
    data: Mapped[bytes]
