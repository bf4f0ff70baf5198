"""Leasing a batch of a tournament's matches, and storing what came of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.games.deals import MatchDeals
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.bots.lookup import add_log
from arena.league.jobs.leases import Lease, claimable, worth_trying
from arena.league.jobs.priorities import placeable_owners
from arena.league.jobs.workers import live_workers
from arena.league.results.apply_results import apply_results
from arena.league.results.stored import deals_of
from arena.protocol.conditions import Conditions
from arena.protocol.faults import located_text
from arena.ratings.evidence import Evidence
from arena.referee import matches as refereed
from arena.settings import Settings
from arena.store import counters
from arena.store.columns import now
from arena.store.models import Entrant, Kind, Match, MatchFault, MatchGames, MatchSeat, Status, Tournament, Version
from arena.store.packed import Outcome, pack_actions, pack_outcome

_MOST_MATCHES = 400
_MOST_PROCESSES = 12
_START_SECONDS = 0.2
_DECISIONS_A_DEFAULT_MATCH = 6000
_REFEREE_SECONDS_A_DECISION = 0.000_025
_MOST_FAULT_LINES = 30


@dataclass
class Batch:
    tournament_id: int
    variant: Variant
    deal_count: int
    conditions: Conditions
    tables: dict[int, tuple[list[int], MatchDeals]]
    """By match id: the version ids by position, and the deals."""
    versions: dict[int, Version]
    lease: Lease[Match]


def claim_batch(session: Session, tournament_id: int, sandbox: bool, settings: Settings) -> Batch | None:
    tournament = session.get_one(Tournament, tournament_id)
    if tournament.status != Status.RUNNING or (tournament.needs_sandbox and not sandbox):
        return None
    if tournament.placing_id and not placeable_owners(session, [tournament.placing_id]):
        return None
    open_matches = select(Match).where(Match.tournament_id == tournament_id, claimable(Match))
    candidates = session.scalars(open_matches.order_by(Match.number).limit(_MOST_MATCHES)).all()
    matches = [match for match in candidates if worth_trying(match, settings)]
    if given_up := len(candidates) - len(matches):
        tournament.matches_done += given_up
        tournament.matches_failed += given_up
        apply_results(session, tournament)
    if not matches:
        return None

    # Tables with remote bots go apart, so that the server's absence costs the others nothing.
    matches = [match for match in matches if match.fresh == matches[0].fresh]
    seated = select(Version).where(Version.id.in_({player for match in matches for player in match.players}))
    versions = {version.id: version for version in session.scalars(seated)}
    matches = matches[: _batch_size(tournament, matches, versions, _idle_workers_each(session), settings)]
    lease = Lease(session, matches, settings)
    tournament.served_at = now()
    return Batch(
        tournament_id,
        parse_spec(tournament.ladder.spec),
        tournament.deals,
        Conditions().changed(tournament.conditions or {}),
        {match.id: (match.players, deals_of(match)) for match in matches},
        {player: versions[player] for match in matches for player in match.players},
        lease,
    )


def _idle_workers_each(session: Session) -> int:
    running = session.scalar(select(func.count()).where(Tournament.status == Status.RUNNING)) or 1
    return max(sum(not worker.job for worker in live_workers(session)) // running, 1)


def _batch_size(
    tournament: Tournament, matches: Sequence[Match], versions: Mapping[int, Version], idle: int, settings: Settings
) -> int:
    """Take enough to pay for starting the bots, leave the idle workers their share, and be back soon."""
    seats = len(matches[0].players)
    length = tournament.deals / parse_spec(tournament.ladder.spec).match_deals
    decisions_a_seat = length * _DECISIONS_A_DEFAULT_MATCH / seats
    costs = [
        decisions_a_seat * sum(versions[id_].seconds_a_decision + _REFEREE_SECONDS_A_DECISION for id_ in match.players)
        for match in matches
    ]
    hosted = {version.id for version in versions.values() if version.kind == Kind.HOSTED}
    starting = min(len(hosted), _MOST_PROCESSES) * seats * _START_SECONDS
    wanted = min(max(sum(costs) / idle, starting), settings.batch_seconds)
    budget = sum(costs) / max(round(sum(costs) / wanted), 1)  # Equal parts leave no scrap to start bots for.
    # Halving after each failure finds the one match that brings its worker down, if there is one.
    most = max(len(matches) >> max(matches[0].failures - 1, 0), 1) if matches[0].failures < 4 else 1
    spent, processes = 0.0, set[int]()
    for taken, (match, cost) in enumerate(zip(matches, costs, strict=True)):
        processes |= hosted.intersection(match.players)
        if taken and (taken == most or spent + cost / 2 > budget or len(processes) > _MOST_PROCESSES):
            return taken
        spent += cost
    return len(matches)


@dataclass
class PackedMatch:
    """A played match in the form in which it is stored, made before the write lock is taken."""

    evidence: Evidence
    conduct: Sequence[refereed.Conduct]
    outcome: bytes
    actions: bytes

    @classmethod
    def of(cls, played: refereed.Match, players: Sequence[int]) -> "PackedMatch":
        outcome = Outcome(played.scores, [conduct.counts for conduct in played.conduct], played.variant.match_deals)
        return cls(played.evidence(players), played.conduct, pack_outcome(outcome), pack_actions(played.actions))


def finish_batch(session: Session, batch: Batch, played: Mapping[int, PackedMatch], logs: Mapping[int, str]) -> int:
    """Store the matches that this attempt still holds, and return how many those were."""
    matches = batch.lease.held(session)
    if not matches:
        return 0
    tournament = session.get_one(Tournament, batch.tournament_id)
    seated = select(Entrant).where(Entrant.tournament_id == tournament.id, Entrant.version_id.in_(batch.versions))
    entrants = {entrant.version_id: entrant for entrant in session.scalars(seated)}
    with session.no_autoflush:
        for match in matches:
            _store(session, match, played[match.id], entrants)
            match.rules_version = batch.variant.rules_version
    tournament.matches_done += len(matches)
    tournament.served_at = now()
    _note_conduct(session, tournament, {match.id: played[match.id] for match in matches}, entrants, logs)
    _count(session, [conduct for match in matches for conduct in played[match.id].conduct])
    apply_results(session, tournament)
    return len(matches)


def _count(session: Session, conducts: Sequence[refereed.Conduct]) -> None:
    counters.add(session, counters.Counter.DECISIONS, sum(conduct.decisions for conduct in conducts))
    counters.add(session, counters.Counter.FAULTS, sum(len(conduct.faults) for conduct in conducts))
    counters.add(session, counters.Counter.FORFEITS, sum(conduct.forfeited for conduct in conducts))


def _store(session: Session, match: Match, played: PackedMatch, entrants: Mapping[int, Entrant]) -> None:
    match.status, match.finished_at, match.lease_until, match.cause = Status.FINISHED, now(), None, ""
    session.add(MatchGames(match_id=match.id, outcome=played.outcome, actions=played.actions))
    session.add_all(
        MatchFault(match_id=match.id, position=position, number=number, **fault._asdict())
        for position, conduct in enumerate(played.conduct)
        for number, fault in enumerate(conduct.faults)
    )
    results = zip(match.players, played.evidence.means(), played.evidence.ranks(), played.conduct, strict=True)
    session.add_all(
        MatchSeat(
            match_id=match.id,
            position=position,
            version_id=version_id,
            bot_id=entrants[version_id].version.bot_id,
            ladder_id=match.ladder_id,
            activation=entrants[version_id].activation,
            score=score,
            rank=rank,
            faults=len(conduct.faults),
            forfeited=conduct.forfeited,
            decisions=conduct.decisions,
            seconds=conduct.seconds,
        )
        for position, (version_id, score, rank, conduct) in enumerate(results)
    )


def _note_conduct(
    session: Session,
    tournament: Tournament,
    played: Mapping[int, PackedMatch],
    entrants: Mapping[int, Entrant],
    logs: Mapping[int, str],
) -> None:
    """Give owners their logs, and learn what the next batch will cost."""
    by_version = defaultdict(list)
    for match_id, match in played.items():
        for version_id, conduct in zip(match.evidence.players, match.conduct, strict=True):
            by_version[version_id].append((match_id, conduct))
    for version_id, conducts in by_version.items():
        decisions = sum(conduct.decisions for _, conduct in conducts)
        if decisions:
            entrants[version_id].version.seconds_a_decision = (
                sum(conduct.seconds for _, conduct in conducts) / decisions
            )
        faults = [
            f"Match {match_id}, {located_text(fault)}" for match_id, conduct in conducts for fault in conduct.faults
        ]
        if text := "\n".join([*faults[:_MOST_FAULT_LINES], logs.get(version_id, "")]).strip():
            add_log(session, version_id, f"Tournament {tournament.id} ({tournament.ladder.spec})", text)
