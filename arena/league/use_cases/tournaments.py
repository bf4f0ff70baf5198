"""Tournaments, their exports and their schedules."""

from collections.abc import Iterator

from arena.league.accounts import Caller
from arena.league.reports import tournaments as reports
from arena.league.tournaments import challenges, estimates, exports, lifecycle, schedules
from arena.league.use_cases.gate import Arena, Call, in_steps, reads, writes
from arena.league.use_cases.permissions import ADMIN, ANYONE, CHALLENGER_OWNER
from arena.protocol.v1 import league_pb2 as pb
from arena.store.columns import now


@reads(ANYONE)
def list_tournaments(call: Call, request: pb.ListTournamentsRequest) -> pb.Tournaments:
    return reports.list_tournaments(call.session, request)


@reads(ANYONE)
def get_tournament(call: Call, request: pb.TournamentRequest) -> pb.Tournament:
    return reports.get_tournament(call.session, request)


@in_steps(ANYONE)
def export_tournament(arena: Arena, _: Caller, request: pb.ExportTournamentRequest) -> Iterator[bytes]:
    return exports.export(arena.database, request.id, request.format or "json")


@writes(ADMIN)
def start_tournament(call: Call, request: pb.TournamentPlan) -> pb.Tournament:
    return reports.tournament_message(call.session, lifecycle.create(call.session, request, call.arena.settings))


@writes(CHALLENGER_OWNER)
def start_challenge(call: Call, request: pb.ChallengeRequest) -> pb.Tournament:
    started = challenges.start_challenge(call.session, call.caller, request, call.arena.settings)
    return reports.tournament_message(call.session, started)


@reads(ADMIN)
def estimate_tournament(call: Call, request: pb.EstimateRequest) -> pb.Estimate:
    return estimates.estimate(call.session, request, call.arena.settings)


@writes(ADMIN)
def pause_tournament(call: Call, request: pb.TournamentRequest) -> pb.Tournament:
    tournament = lifecycle.find_tournament(call.session, request.id)
    lifecycle.set_paused(tournament, True)
    return reports.tournament_message(call.session, tournament)


@writes(ADMIN)
def resume_tournament(call: Call, request: pb.TournamentRequest) -> pb.Tournament:
    tournament = lifecycle.find_tournament(call.session, request.id)
    lifecycle.set_paused(tournament, False)
    return reports.tournament_message(call.session, tournament)


@writes(ADMIN)
def cancel_tournament(call: Call, request: pb.TournamentRequest) -> pb.Tournament:
    tournament = lifecycle.find_tournament(call.session, request.id)
    lifecycle.cancel(call.session, tournament)
    return reports.tournament_message(call.session, tournament)


@reads(ANYONE)
def list_schedules(call: Call, request: pb.ListSchedulesRequest) -> pb.Schedules:
    return reports.list_schedules(call.session, request)


@writes(ADMIN)
def add_schedule(call: Call, request: pb.AddScheduleRequest) -> pb.Schedule:
    return reports.schedule_message(schedules.add(call.session, request, now()))


@writes(ADMIN)
def remove_schedule(call: Call, request: pb.RemoveScheduleRequest) -> pb.Schedule:
    schedule = schedules.find_schedule(call.session, request.id)
    call.session.delete(schedule)
    return reports.schedule_message(schedule)
