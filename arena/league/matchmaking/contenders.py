"""Who may play in matchmaking, and how much of its budget each has left."""

from collections import Counter
from collections.abc import Hashable, Mapping
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.variants import parse_spec
from arena.league.jobs.costs import cost_of
from arena.league.jobs.workers import can_host_strangers
from arena.league.ladders.field import field_of
from arena.league.ladders.ranking import Ranked, ranking
from arena.league.matchmaking.state import server_budget
from arena.league.tournaments.eligibility import enters_unasked
from arena.ratings.matchmaking import Contender, allowance, keeps_forfeiting, seat_cost
from arena.ratings.skill import NEW_SKILL, SETTLED_WEIGHT, is_provisional
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import (
    UNDONE,
    Kind,
    Ladder,
    Match,
    MatchmakingUse,
    Status,
    Submission,
    Tournament,
    TournamentKind,
    Version,
)

_RESUBMISSIONS_SHARE_FOR = timedelta(days=7)


def contenders(session: Session, ladder: Ladder, settings: Settings) -> dict[Version, Contender]:
    """Return the versions that may be seated. The house alone has no reason to play."""
    ranked = {each.member.version_id: each for each in ranking(session, ladder)}
    versions = _available(session, ladder, ranked, settings)
    if all(version.kind == Kind.HOUSE for version in versions):
        return {}
    variant, budget, planned = parse_spec(ladder.spec), server_budget(session), _planned(session, ladder)
    uses, found = _Uses(session, ladder, budget), {}
    for version in versions:
        standing = ranked.get(version.id)
        weight, own = (standing.weight, standing.own) if standing else (0.0, None)
        seconds = cost_of(version, variant).seconds_a_game * variant.match_deals * variant.players
        # Whatever else holds, each activation has enough for a rating that is not provisional.
        wanted = round(min(SETTLED_WEIGHT, budget)) - uses.since_activation[version.id]
        if not (own and keeps_forfeiting(own.forfeits, own.matches)):
            allowed = allowance(budget, uses.by_predecessors[_owner(version)], seat_cost(seconds))
            wanted = max(wanted, allowed - uses.in_all[version.id])
        elif wanted <= 0:
            continue
        if standing and standing.range.settled and not is_provisional(weight):
            wanted = 0
        mu, matches = standing.skill.mu if standing else NEW_SKILL.mu, weight + planned[version.id]
        found[version] = Contender(version.id, _owner(version), mu, matches, max(wanted, 0), seconds)
    return found


def _owner(version: Version) -> Hashable:
    """Organisers and the house may seat several bots at a table, as in tournaments."""
    return ("owner", version.bot.owner_key) if version.bot.competes else ("bot", version.bot_id)


def _available(session: Session, ladder: Ladder, ranked: Mapping[int, Ranked], settings: Settings) -> list[Version]:
    """Leave out remote bots too: their matches cannot be broken off when other work comes."""
    field = [member.version_id for member in field_of(session, ladder).values()]
    played = {id_ for id_, each in ranked.items() if each.own}
    accepted = select(Submission.version_id, Submission.placement).where(Submission.status == Status.PASSED)
    accepted = accepted.where(Submission.version_id.in_(set(field) - played))
    wants_placing = dict(session.execute(accepted.order_by(Submission.id)).all())
    sandboxed = can_host_strangers(session)
    return [
        version
        for version in session.scalars(select(Version).where(Version.id.in_(field)).order_by(Version.id))
        if version.kind != Kind.REMOTE
        and enters_unasked(version, settings)
        and (sandboxed or not version.needs_sandbox)
        and wants_placing.get(version.id, True)
    ]


def _planned(session: Session, ladder: Ladder) -> Counter[int]:
    """Count the placement and matchmaking matches that each version has yet to be rated for."""
    kinds = TournamentKind.PLACEMENT, TournamentKind.MATCHMAKING
    running = Tournament.status == Status.RUNNING, Tournament.ladder_id == ladder.id, Tournament.kind.in_(kinds)
    unrated = Match.status.in_((*UNDONE, Status.FINISHED)), Match.sequence.is_(None)
    tables = session.scalars(select(Match.players).join(Tournament).where(*running, *unrated))
    return Counter(version_id for table in tables for version_id in set(table))


class _Uses:
    """The matches that matchmaking has planned on a ladder."""

    def __init__(self, session: Session, ladder: Ladder, budget: int) -> None:
        self.in_all: Counter[int] = Counter()
        self.since_activation: Counter[int] = Counter()
        """Both by active version."""
        self.by_predecessors: Counter[Hashable] = Counter()
        """By owner: for the versions that they have lately replaced."""
        uses = select(MatchmakingUse, Version).join(Version).where(MatchmakingUse.ladder_id == ladder.id)
        for use, version in session.execute(uses):
            if version.active:
                self.in_all[version.id] += use.matches
                self.since_activation[version.id] += use.matches * (use.activation == version.bot.activation)
            elif use.created_at > now() - _RESUBMISSIONS_SHARE_FOR:
                self.by_predecessors[_owner(version)] += min(use.matches, budget)
