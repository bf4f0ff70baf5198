"""The tables. A change here needs a migration in migrations/versions."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.games.variants import DEFAULT_SPECS, parse_spec
from arena.store.columns import Base, now

HOUSE = "house"


class Status(StrEnum):
    """Of a version, a submission, a tournament or a match; each column says which it takes."""

    PENDING = "pending"
    WAITING = "waiting"
    RUNNING = "running"
    PASSED = "passed"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"
    VOID = "void"


UNDONE = (Status.PENDING, Status.RUNNING)


class Kind(StrEnum):
    HOSTED = "hosted"
    REMOTE = "remote"
    HOUSE = "house"


class TournamentKind(StrEnum):
    ROUND_ROBIN = "round-robin"
    PLACEMENT = "placement"
    MATCHMAKING = "matchmaking"
    CHALLENGE = "challenge"


def known_families() -> list[str]:
    return sorted({parse_spec(spec).family for spec in DEFAULT_SPECS})


def covers(variants: list[str], families: list[str], kind: str, spec: str) -> bool:
    """Say whether a version with these columns plays a variant."""
    return spec in variants if variants else kind == Kind.HOUSE or parse_spec(spec).family in families


class Fact(Base):
    """Something that the server tells its workers, such as where it listens."""

    __tablename__ = "facts"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    admin: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Token(Base):
    __tablename__ = "tokens"
    digest: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Invite(Base):
    __tablename__ = "invites"
    digest: Mapped[str] = mapped_column(primary_key=True)
    uses_left: Mapped[int]
    expires_at: Mapped[datetime]


class Chunk(Base):
    """A piece of a file, under the SHA-256 of the whole. Workers need no shared disk."""

    __tablename__ = "chunks"
    digest: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Bot(Base):
    __tablename__ = "bots"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    active_number: Mapped[int | None]
    activation: Mapped[int] = mapped_column(default=0)
    """Counts the changes of active version. Each gives the rating fresh uncertainty."""
    chosen_at: Mapped[datetime | None]
    """When the owner last said which version plays. An earlier upload cannot displace that choice."""
    retired_by_admin: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its owner cannot put it back in play."""
    owner: Mapped[User | None] = relationship(lazy="joined")

    @property
    def owner_name(self) -> str:
        return self.owner.name if self.owner else HOUSE

    @property
    def trusted(self) -> bool:
        return self.owner is None or self.owner.admin


class Version(Base):
    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"), UniqueConstraint("bot_id", "digest"))
    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    kind: Mapped[str]
    digest: Mapped[str]
    """What makes two uploads the same version."""
    bundle_file: Mapped[str | None]
    build_file: Mapped[str | None]
    build_digest: Mapped[str | None]
    description: Mapped[str] = mapped_column(default="")
    message: Mapped[str] = mapped_column(default="", server_default="")
    git_commit: Mapped[str] = mapped_column(default="", server_default="")
    variants: Mapped[list[str]]
    """Canonical specs. Empty means all."""
    status: Mapped[str]
    """pending, passed or failed."""
    families: Mapped[list[str]] = mapped_column(default=known_families, server_default='["sheepshead", "shithead"]')
    """What "all" covers: the families of games that there were when it was last validated."""
    seconds_a_decision: Mapped[float] = mapped_column(default=0.001)
    """As last seen, on any variant."""
    pace: Mapped[dict[str, list[float]]] = mapped_column(default=dict, server_default="{}")
    """By spec, as last seen: its seconds a decision, and its decisions a game."""
    start_seconds: Mapped[float | None]
    memory_mb: Mapped[float | None]
    """The most that it has been seen to use."""
    online_until: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    bot: Mapped[Bot] = relationship(lazy="joined")

    @property
    def active(self) -> bool:
        return self.bot.active_number == self.number

    @property
    def online(self) -> bool:
        return self.online_until is not None and self.online_until > now()

    @property
    def needs_sandbox(self) -> bool:
        return self.kind == Kind.HOSTED and not self.bot.trusted

    def plays(self, spec: str) -> bool:
        return covers(self.variants, self.families, self.kind, spec)


class EarlierChoice(Base):
    """A choice of active version that a later one has replaced. A deadline between the two still goes by it."""

    __tablename__ = "earlier_choices"

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), index=True)
    number: Mapped[int | None]
    """Of the version; None for a retirement."""
    activation: Mapped[int]
    chosen_at: Mapped[datetime | None]
    """None for a house bot's first version, which has always been active."""


class FruitlessUpload(Base):
    """An upload that was refused, or changed nothing. Reading it was work all the same, so it is counted."""

    __tablename__ = "fruitless_uploads"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Leased(Base):
    """Work that one worker at a time may hold."""

    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    status: Mapped[str] = mapped_column(default=Status.PENDING)
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    """Nobody else may claim it before this: the end of a lease, or of the pause before a retry."""
    cause: Mapped[str] = mapped_column(default="")


class Submission(Leased):
    """A request that a version should play. Its status is pending, running, passed or failed."""

    __tablename__ = "submissions"
    __table_args__ = (Index(None, "status"),)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    variants: Mapped[list[str]]
    placement: Mapped[bool]
    report: Mapped[bytes] = mapped_column(default=b"", deferred=True)
    """A serialised Submission of league.proto, with the checks and the log."""
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    version: Mapped[Version] = relationship(lazy="joined")


class BotLog(Base):
    __tablename__ = "bot_logs"
    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    title: Mapped[str]
    text: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Ladder(Base):
    __tablename__ = "ladders"
    id: Mapped[int] = mapped_column(primary_key=True)
    spec: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str | None]
    folded_name: Mapped[str | None] = mapped_column(unique=True)
    open: Mapped[bool] = mapped_column(default=True)
    closed_at: Mapped[datetime | None]
    conditions: Mapped[dict[str, float]] = mapped_column(default=dict, server_default="{}")
    """Those that it sets for itself. The rest are the server's defaults."""
    sequence: Mapped[int] = mapped_column(default=0)
    """How many matches have been rated."""
    refresh_at: Mapped[datetime | None]
    """Set while the scores and rank ranges lag behind the ratings."""
    voids: Mapped[int] = mapped_column(default=0)
    voids_applied: Mapped[int] = mapped_column(default=0)
    """Behind `voids` until the ratings have been rebuilt."""
    least_sigma: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """No sigma is stated below it. It is 0 until a match under forfeit rule 2 is rated, so old rankings stand."""
    matchmaking: Mapped[bool] = mapped_column(default=True, server_default=true())
    rests_until: Mapped[datetime | None]
    """When to look again for matches worth playing. None means before any other ladder."""


class MatchmakingUse(Base):
    """How many matches matchmaking has planned for a version since it became active."""

    __tablename__ = "matchmaking_uses"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    activation: Mapped[int] = mapped_column(primary_key=True)
    matches: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)


class FrozenVersion(Base):
    """A version that was active on a ladder when it closed. A closed ladder ranks these, whatever is active now."""

    __tablename__ = "frozen_versions"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    activation: Mapped[int]


class Rating(Base):
    """A version's running totals on a ladder. All of it can be rebuilt from the results."""

    __tablename__ = "ratings"
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), index=True)
    activation: Mapped[int]
    sequence: Mapped[int]
    """Of its latest match."""
    mu: Mapped[float]
    sigma: Mapped[float]
    weight: Mapped[float]
    """What it has played since it became active, in default matches."""
    recent_mus: Mapped[list[float]]
    matches: Mapped[int]
    faults: Mapped[int]
    forfeits: Mapped[int]
    decisions: Mapped[float]
    seconds: Mapped[float]
    counts: Mapped[dict[str, float]]
    score: Mapped[float | None]
    low: Mapped[float | None]
    high: Mapped[float | None]
    best_rank: Mapped[int | None]
    worst_rank: Mapped[int | None]
    successor_id: Mapped[int | None]
    """The version of the same bot that this one is compared with."""
    successors_lead: Mapped[list[float] | None]
    """How much more that one scores, and the two ends of its interval."""


class Pair(Base):
    """A PairTally of two versions, `first` <= `second`."""

    __abstract__ = True
    scope_id: Mapped[int] = mapped_column(primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    second: Mapped[int] = mapped_column(primary_key=True)
    tally: Mapped[list[float]]


class LadderPair(Pair):
    __tablename__ = "ladder_pairs"
    __table_args__ = (Index(None, "scope_id", "second"),)


class TournamentPair(Pair):
    __tablename__ = "tournament_pairs"


class Planned(Base):
    """What an organiser asks of a tournament."""

    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    name: Mapped[str]
    rounds: Mapped[int]
    deals: Mapped[int]
    rated: Mapped[bool]
    chosen: Mapped[list[str]]
    """Bots' names. Empty means all."""


class Tournament(Planned):
    __tablename__ = "tournaments"
    __table_args__ = (Index(None, "status"), Index(None, "kind", "id"))
    kind: Mapped[str] = mapped_column(default=TournamentKind.ROUND_ROBIN, server_default="round-robin")
    status: Mapped[str] = mapped_column(default=Status.WAITING)
    """waiting, running, finished or cancelled."""
    paused: Mapped[bool] = mapped_column(default=False, server_default=false())
    placing_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    """For placement matches, the version being placed."""
    challenger_id: Mapped[int | None]
    asked_by_id: Mapped[int | None]
    """For a challenge: the version that it tries out, and the user who asked for it."""
    key: Mapped[bytes]
    forfeit_penalty: Mapped[float | None]
    """The points of forfeit rule 2. None under rule 1, and until it starts."""
    conditions: Mapped[dict[str, float] | None]
    """All of them. None if it ended before schema 0003."""
    seeded: Mapped[bool] = mapped_column(default=False)
    needs_sandbox: Mapped[bool] = mapped_column(default=False)
    notes: Mapped[list[str]] = mapped_column(default=list)
    matches_total: Mapped[int] = mapped_column(default=0)
    matches_done: Mapped[int] = mapped_column(default=0)
    matches_failed: Mapped[int] = mapped_column(default=0)
    matches_begun: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """The sum of the progress of its unfinished matches."""
    worker_seconds: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """How long workers have played it, all added up."""
    applied: Mapped[int] = mapped_column("booked", default=0)
    """Matches numbered below this are in the standings and ratings."""
    results_wait: Mapped[bool] = mapped_column(default=False, server_default=false())
    """More are ready to be applied."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    """Also the deadline for uploads."""
    started_at: Mapped[datetime | None]
    served_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    ladder: Mapped[Ladder] = relationship(lazy="joined")

    @property
    def ended(self) -> bool:
        return self.status in (Status.FINISHED, Status.CANCELLED)

    @property
    def forfeit_rule(self) -> int:
        return 1 if self.forfeit_penalty is None and self.started_at else 2


class Schedule(Planned):
    __tablename__ = "schedules"
    __table_args__ = ({"sqlite_autoincrement": True},)
    cron: Mapped[str]
    timezone: Mapped[str]
    next_run_at: Mapped[datetime | None]
    last_tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"))
    ladder: Mapped[Ladder] = relationship(lazy="joined")
    last_tournament: Mapped[Tournament | None] = relationship()

    @property
    def paused(self) -> bool:
        """Whether its runs are skipped. On a closed ladder they would repeat the same bots for ever."""
        return bool(self.cron) and not self.ladder.open


class Entrant(Base):
    __tablename__ = "entrants"
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    activation: Mapped[int]
    cut_a_batch: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether games in play have been dropped because it slowed down."""
    filler: Mapped[bool]
    """A house bot that only fills short tables, and has no place in the standings."""
    tally: Mapped[list[float]] = mapped_column(default=list)
    matches: Mapped[int] = mapped_column(default=0)
    faults: Mapped[int] = mapped_column(default=0)
    forfeits: Mapped[int] = mapped_column(default=0, server_default="0")
    """Counted since schema 0005."""
    version: Mapped[Version] = relationship(lazy="joined")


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
    progress: Mapped[float] = mapped_column(default=0.0)
    """The share of its games that have been played, while it is unfinished."""
    rules_version: Mapped[int | None]
    sequence: Mapped[int | None]
    """Its place in the order in which the ladder was rated."""
    finished_at: Mapped[datetime | None]
    tournament: Mapped[Tournament] = relationship()
    seats: Mapped[list["MatchSeat"]] = relationship(order_by="MatchSeat.position")
    faults: Mapped[list["MatchFault"]] = relationship(order_by="(MatchFault.position, MatchFault.number)")
    games: Mapped["MatchGames | None"] = relationship()


class MatchSeat(Base):
    """One position's result. `mu` and `sigma` are the rating after it."""

    __tablename__ = "match_seats"
    __table_args__ = (Index(None, "version_id", "match_id"), Index(None, "bot_id", "ladder_id", "sequence"))
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    bot_id: Mapped[int]
    ladder_id: Mapped[int]
    activation: Mapped[int]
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


class Checkpoint(Base):
    """Games of an unfinished match, in the form of league.jobs.checkpoints. Whoever takes it up goes on from them."""

    __tablename__ = "checkpoints"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    """The match's games and faults so far, which orders its checkpoints."""
    rules_version: Mapped[int]
    data: Mapped[bytes]


class Worker(Base):
    __tablename__ = "workers"
    id: Mapped[str] = mapped_column(primary_key=True)
    machine: Mapped[str] = mapped_column(default="", server_default="")
    sandbox: Mapped[bool]
    job: Mapped[str] = mapped_column(default="")
    jobs_done: Mapped[int] = mapped_column(default=0)
    started_at: Mapped[datetime] = mapped_column(default=now)
    alive_until: Mapped[datetime]
