"""A tournament's results by member, for the organiser who grades them."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, unknown
from arena.games.variants import parse_spec
from arena.league.callers import Caller
from arena.league.contests.owners import members_of
from arena.league.errors import NotFoundError
from arena.league.names import fold
from arena.league.reports.tournaments import standings_of
from arena.league.results.standings import gaps_of
from arena.league.tournaments.lifecycle import eligibility_of
from arena.league.tournaments.lookup import find_tournament
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.gaps import Gaps
from arena.ratings.sequential import default_margin, verdict_of
from arena.store.models import Entrant, Match, MatchSeat, Member, Status, Tournament, TournamentKind, Version


def get_grades(session: Session, reader: Caller, request: pb.GetGradesRequest) -> pb.Grades:
    tournament = find_tournament(session, reader, request.id)
    if tournament.kind != TournamentKind.ROUND_ROBIN or not tournament.ended:
        state = "has not ended" if tournament.kind == TournamentKind.ROUND_ROBIN else "is no round robin"
        raise ArenaError(f"Tournament {tournament.id} {state}, so it has no grades.")
    standings, gaps = standings_of(session, reader, tournament), gaps_of(session, tournament)
    baselines = dict(_baseline(standings, name) for name in request.baselines)
    members = members_of(session, reader.contest_id)
    entries, in_time = _entries(session, tournament, members), eligibility_of(session, tournament).owners_with_entries()
    void = (
        select(MatchSeat.version_id)
        .join(Match)
        .where(Match.tournament_id == tournament.id, Match.status == Status.VOID)
    )
    struck_out, margin = set(session.scalars(void.distinct())), default_margin(parse_spec(tournament.ladder.spec))
    entered = {version.bot.owner_key for version in entries.values()}
    grades = pb.Grades(baselines=baselines)
    for member in members:
        if member.organiser or member.user.admin:
            continue
        grade = grades.grades.add(name=member.user.name, student_id=member.student_id, email=member.email)
        grade.team = member.team.name if member.team else ""
        grade.status = "left out" if member.owner_key in in_time - entered else "absent"
        if version := entries.get(member.user_id):
            grade.standing.CopyFrom(standings[version.id])
            grade.submitted_at.CopyFrom(timestamp(version.created_at))
            if grade.standing.matches:
                grade.status = "played"
                grade.gaps.extend(_gap(gaps, version.id, *baseline, margin) for baseline in baselines.items())
            else:
                grade.status, grade.standing.rank = "void" if version.id in struck_out else "unplayed", 0
    return grades


def _entries(session: Session, tournament: Tournament, members: Sequence[Member]) -> dict[int, Version]:
    """Return, by user id, the version that played for each: by the teams of that time, if they were recorded."""
    entries: dict[int, Version] = {}
    for entrant in session.scalars(select(Entrant).where(Entrant.tournament_id == tournament.id, ~Entrant.filler)):
        today = [member.user_id for member in members if member.owner_key == entrant.version.bot.owner_key]
        entries |= dict.fromkeys(entrant.member_ids or today, entrant.version)
    return entries


def _baseline(standings: dict[int, pb.Standing], name: str) -> tuple[str, int]:
    """Return the name and the version id of an entrant that has played."""
    played = {row.bot: version_id for version_id, row in standings.items() if row.matches}
    if found := next((each for each in played.items() if fold(each[0]) == fold(name)), None):
        return found
    raise NotFoundError(f"A baseline must have played in the tournament: {unknown('entrant', name, played)}")


def _gap(gaps: Gaps, version_id: int, baseline: str, baseline_id: int, margin: float) -> pb.Gap:
    if version_id == baseline_id:
        return pb.Gap(baseline=baseline, low=0, high=0, verdict="same")
    gap = pb.Gap(baseline=baseline, difference=gaps.difference(version_id, baseline_id), verdict="undecided")
    if stated := gaps.stated(version_id, baseline_id):
        gap.low, gap.high, gap.verdict = stated.low, stated.high, verdict_of(stated, margin)
    return gap
