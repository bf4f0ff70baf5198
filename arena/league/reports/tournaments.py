"""Tournaments, their matches and their schedules."""

from collections.abc import Sequence
from itertools import combinations

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.games.deals import key_hash
from arena.games.errors import ArenaError, unknown
from arena.league.accounts import Caller
from arena.league.bots.lookup import find_bot, shown_version
from arena.league.jobs.priorities import Job, Task
from arena.league.jobs.workers import can_host_strangers, live_workers
from arena.league.ladders.lookup import find_ladder
from arena.league.reports.paging import page
from arena.league.results.standings import placings
from arena.league.results.stored import find_match
from arena.league.results.totals import pair_tally
from arena.league.tournaments.lifecycle import find_tournament
from arena.league.tournaments.schedules import next_runs
from arena.protocol.conditions import Conditions
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.pairs import head_to_head
from arena.store.models import (
    HOUSE,
    Bot,
    Entrant,
    Match,
    MatchSeat,
    Schedule,
    Status,
    Tournament,
    TournamentKind,
    TournamentPair,
    User,
    Version,
)

_CROSS_TABLE_BOTS = 50


def get_tournament(session: Session, request: pb.TournamentRequest) -> pb.Tournament:
    return tournament_message(session, find_tournament(session, request.id))


def tournament_message(session: Session, tournament: Tournament) -> pb.Tournament:
    message = _summary(session, tournament)
    standings = _standings(session, tournament)
    message.standings.extend(standings.values())
    best = list(standings)[:_CROSS_TABLE_BOTS]
    message.cross_table.extend(_records(session, tournament, standings, list(combinations(best, 2))))
    if challenger := tournament.challenger_id:
        message.gaps.extend(
            _records(session, tournament, standings, [(challenger, b) for b in best if b != challenger])
        )
    return message


def list_tournaments(session: Session, request: pb.ListTournamentsRequest) -> pb.Tournaments:
    wanted = []
    if request.variant:
        wanted.append(Tournament.ladder_id == find_ladder(session, request.variant).id)
    wanted.append(Tournament.kind.in_(_kinds(request)))
    if request.unfinished_only:
        wanted.append(Tournament.status.in_((Status.WAITING, Status.RUNNING)))
    rows = page(request.offset, request.limit)
    listed = session.scalars(
        select(Tournament).where(*wanted).order_by(Tournament.id.desc()).slice(rows.start, rows.stop)
    )
    total = session.scalar(select(func.count(Tournament.id)).where(*wanted))
    return pb.Tournaments(tournaments=[_summary(session, each) for each in listed.all()], total=total or 0)


def _kinds(request: pb.ListTournamentsRequest) -> list[str]:
    if not request.kind:
        return [TournamentKind.ROUND_ROBIN, *[TournamentKind.PLACEMENT] * request.with_placements]
    if (kind := request.kind.strip().lower()) not in list(TournamentKind):
        raise ArenaError(unknown("kind of tournament", request.kind, TournamentKind))
    return [kind]


def _summary(session: Session, tournament: Tournament) -> pb.Tournament:
    done = tournament.matches_done + (0.0 if tournament.ended else max(tournament.matches_begun, 0.0))
    progress, paused = done / max(tournament.matches_total, 1), tournament.paused and not tournament.ended
    notes = list(tournament.notes)
    if tournament.status == Status.RUNNING and tournament.needs_sandbox and not can_host_strangers(session):
        notes.append("Paused: no worker has a sandbox. Mend that (see `arena doctor`), or cancel the tournament.")
    seconds_left = None
    if tournament.status == Status.RUNNING and tournament.worker_seconds and progress and not paused:
        # By the time that workers have spent on it, so that waiting in the queue counts for nothing.
        jobs = [worker.job for worker in live_workers(session)]
        workers = jobs.count(str(Job(Task.PLAY, tournament.id))) or len(jobs) or 1
        seconds_left = tournament.worker_seconds * (1 - progress) / progress / workers
    return pb.Tournament(
        id=tournament.id,
        name=tournament.name,
        variant=tournament.ladder.spec,
        kind=tournament.kind,
        forfeit_rule=tournament.forfeit_rule,
        status="paused" if paused else tournament.status,
        rated=tournament.rated,
        rounds=tournament.rounds,
        deals=tournament.deals,
        matches_total=tournament.matches_total,
        matches_done=tournament.matches_done,
        matches_failed=tournament.matches_failed,
        progress=progress,
        seconds_left=seconds_left,
        key_hash=key_hash(tournament.key),
        key=tournament.key.hex() if tournament.ended else None,
        notes=notes,
        conditions=pb.Conditions(**Conditions().changed(stored).to_dict())
        if (stored := tournament.conditions)
        else None,
        created_at=timestamp(tournament.created_at),
        finished_at=timestamp(tournament.finished_at) if tournament.finished_at else None,
    )


def _standings(session: Session, tournament: Tournament) -> dict[int, pb.Standing]:
    """Return the standings by version id, best first. Those who have not played yet share the last place."""
    entrants = session.execute(
        select(*Entrant.__table__.columns, Version.number, Bot.name, User.name.label("owner"))
        .join(Version, Version.id == Entrant.version_id)
        .join(Bot, Bot.id == Version.bot_id)
        .outerjoin(User, User.id == Bot.owner_id)
        .where(Entrant.tournament_id == tournament.id, ~Entrant.filler)
    ).all()
    placed = placings(session, tournament, entrants)
    standings = {
        each.version_id: pb.Standing(
            rank=found.rank if (found := placed.get(each.version_id)) else len(placed) + 1,
            bot=each.name,
            version=each.number,
            owner=each.owner or HOUSE,
            matches=each.matches,
            faults=each.faults,
            **(found.interval._asdict() if found else {}),
        )
        for each in entrants
    }
    return dict(sorted(standings.items(), key=lambda item: (item[1].rank, item[1].bot, item[1].version)))


def _records(
    session: Session, tournament: Tournament, standings: dict[int, pb.Standing], pairs: Sequence[tuple[int, int]]
) -> list[pb.HeadToHead]:
    """Return the records of those of the pairs that have met."""
    row, ids = TournamentPair, {version_id for pair in pairs for version_id in pair}
    among = row.scope_id == tournament.id, row.first.in_(ids), row.second.in_(ids)
    stored = session.execute(select(row.first, row.second, row.tally).where(*among))
    tallies = {(first, second): pair_tally(tally) for first, second, tally in stored}
    return [
        pb.HeadToHead(
            bot=standings[a].bot,
            version=standings[a].version,
            opponent=standings[b].bot,
            opponent_version=standings[b].version,
            **head_to_head(tallies, a, b)._asdict(),
        )
        for a, b in pairs
        if (min(a, b), max(a, b)) in tallies
    ]


def get_match(session: Session, request: pb.GetMatchRequest, reader: Caller | None = None) -> pb.Match:
    return match_messages(session, [find_match(session, request.id)], reader)[0]


def list_matches(session: Session, request: pb.ListMatchesRequest) -> pb.Matches:
    if bool(request.tournament) == bool(request.bot):
        raise ArenaError("Name either a tournament or a bot whose matches to list.")
    rows = page(request.offset, request.limit)
    if request.tournament:
        # Numbers have no gaps, so a late page costs no more than the first.
        own = Match.tournament_id == find_tournament(session, request.tournament).id
        matches = select(Match).where(own, Match.number.between(rows.start, rows.stop)).order_by(Match.number)
    else:
        version = shown_version(session, find_bot(session, request.bot), request.version)
        sat = select(MatchSeat.match_id).where(MatchSeat.version_id == version.id).distinct()
        if request.variant:
            sat = sat.where(MatchSeat.ladder_id == find_ladder(session, request.variant).id)
        ids = session.scalars(sat.order_by(MatchSeat.match_id.desc()).slice(rows.start, rows.stop + 1)).all()
        matches = select(Match).where(Match.id.in_(ids)).order_by(Match.id.desc())
    found = session.scalars(
        matches.options(selectinload(Match.seats), selectinload(Match.faults), joinedload(Match.tournament))
    ).all()
    size = rows.stop - rows.start
    return pb.Matches(matches=match_messages(session, found[:size]), more=len(found) > size)


def match_messages(session: Session, matches: Sequence[Match], reader: Caller | None = None) -> list[pb.Match]:
    """Return the matches, with the details of only those faults that are the reader's to see."""
    seated = select(Version).where(Version.id.in_({player for match in matches for player in match.players}))
    versions = {version.id: version for version in session.scalars(seated)}
    return [_match_message(match, [versions[player] for player in match.players], reader) for match in matches]


def _match_message(match: Match, versions: Sequence[Version], reader: Caller | None) -> pb.Match:
    players = [pb.MatchPlayer(bot=version.bot.name, version=version.number) for version in versions]
    for seat in match.seats:
        player = players[seat.position]
        player.rank, player.score, player.faults, player.forfeited = (
            seat.rank,
            seat.score,
            seat.faults,
            seat.forfeited,
        )
    for fault in match.faults:
        detail = fault.detail if reader and reader.owns(versions[fault.position].bot) else None
        players[fault.position].fault_list.add(
            kind=fault.kind,
            forfeit=fault.forfeit,
            rotation=fault.rotation,
            deal=fault.deal,
            action=fault.action,
            detail=detail,
        )
    return pb.Match(
        id=match.id,
        tournament=match.tournament_id,
        number=match.number,
        variant=match.tournament.ladder.spec,
        status=match.status,
        deals=match.tournament.deals,
        fresh_deals=match.fresh,
        attempts=match.attempt,
        cause=match.cause,
        players=players,
        finished_at=timestamp(match.finished_at) if match.finished_at else None,
    )


def schedule_message(schedule: Schedule) -> pb.Schedule:
    return pb.Schedule(
        id=schedule.id,
        variant=schedule.ladder.spec,
        name=schedule.name,
        cron=schedule.cron,
        timezone=schedule.timezone,
        next_runs=map(timestamp, [] if schedule.paused else next_runs(schedule, 3)),
        last_tournament=schedule.last_tournament_id,
        paused=schedule.paused,
    )


def list_schedules(session: Session, _request: pb.ListSchedulesRequest) -> pb.Schedules:
    schedules = session.scalars(select(Schedule).order_by(Schedule.next_run_at.nulls_last(), Schedule.id))
    return pb.Schedules(schedules=map(schedule_message, schedules))
