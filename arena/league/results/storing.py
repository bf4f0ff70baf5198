"""Stores finished matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.results.apply_results import apply_replayed, apply_results
from arena.ratings.evidence import Evidence
from arena.ratings.forfeits import Penalty
from arena.referee import matches as refereed
from arena.store import counters
from arena.store.columns import now
from arena.store.models import Entrant, Match, MatchFault, MatchGames, MatchSeat, Status, Tournament
from arena.store.packed import Outcome, pack_actions, pack_outcome


@dataclass
class PackedMatch:
    """A played match in the form in which it is stored, made before the write lock is taken."""

    evidence: Evidence
    conduct: Sequence[refereed.Conduct]
    outcome: bytes
    actions: bytes
    rules_version: int

    @classmethod
    def of(cls, played: refereed.Match, players: Sequence[int], penalty: Penalty | None) -> "PackedMatch":
        outcome = Outcome(played.scores, [conduct.counts for conduct in played.conduct], played.variant.match_deals)
        return cls(
            played.evidence(players, penalty),
            played.conduct,
            pack_outcome(outcome),
            pack_actions(played.actions),
            played.variant.rules_version,
        )


def store_matches(session: Session, tournament: Tournament, played: Mapping[Match, PackedMatch]) -> None:
    """Store matches whose lease the caller holds, and apply the results that are next in planned order."""
    seated = {player for match in played for player in match.players}
    own = select(Entrant).where(Entrant.tournament_id == tournament.id, Entrant.version_id.in_(seated))
    entrants = {entrant.version_id: entrant for entrant in session.scalars(own)}
    with session.no_autoflush:
        for match, packed in played.items():
            _store(session, match, packed, entrants)
    tournament.matches_done += len(played)
    _count(session, [conduct for packed in played.values() for conduct in packed.conduct])
    apply_replayed(session, tournament, played)
    apply_results(session, tournament)


def _count(session: Session, conducts: Sequence[refereed.Conduct]) -> None:
    counters.add(session, counters.Counter.DECISIONS, sum(conduct.decisions for conduct in conducts))
    counters.add(session, counters.Counter.FAULTS, sum(len(conduct.faults) for conduct in conducts))
    counters.add(session, counters.Counter.FORFEITS, sum(conduct.forfeited for conduct in conducts))


def _store(session: Session, match: Match, played: PackedMatch, entrants: Mapping[int, Entrant]) -> None:
    match.status, match.finished_at, match.lease_until, match.cause = Status.FINISHED, now(), None, ""
    match.rules_version = played.rules_version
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
