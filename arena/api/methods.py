"""The League's calls, each with who may make it. They block, and are run in threads."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from sqlalchemy.orm import Session

from arena.api.calls import Access, Arena
from arena.games.errors import ArenaError
from arena.league import accounts
from arena.league.accounts import Caller
from arena.league.bootstrap import renew_admin_token
from arena.league.bots import reviews, submissions
from arena.league.bots.lookup import find_bot, find_version
from arena.league.ladders import lookup, opening
from arena.league.ladders.adjusted_scores import refresh
from arena.league.ladders.closing import close_ladder
from arena.league.ladders.conditions import change_conditions
from arena.league.reports import bots as bot_reports
from arena.league.reports import ladders as ladder_reports
from arena.league.reports import server as server_reports
from arena.league.reports import tournaments as tournament_reports
from arena.league.results import corrections
from arena.league.tournaments import exports, lifecycle, schedules
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.store.columns import now
from arena.store.files import read_file
from arena.store.models import Bot, Ladder, User

Handler = TypeVar("Handler", bound=Callable[[Arena, Caller, Any], Any])


class Method(NamedTuple):
    access: Access
    handle: Callable[[Arena, Caller, Any], Any]
    """Returns the reply or, for a download, an iterator of bytes."""


METHODS: dict[str, Method] = {}


def _method(name: str, access: Access) -> Callable[[Handler], Handler]:
    def register(handle: Handler) -> Handler:
        METHODS[name] = Method(access, handle)
        return handle

    return register


def _public_report(name: str, report: Callable[[Session, Any], object]) -> None:
    @_method(name, Access.ANYONE)
    def read(arena: Arena, _: Caller, request: object) -> object:
        with arena.database.read() as session:
            return report(session, request)


_public_report("GetQueue", server_reports.get_queue)
_public_report("ListBots", bot_reports.list_bots)
_public_report("GetBot", bot_reports.get_bot)
_public_report("ListLadders", ladder_reports.list_ladders)
_public_report("GetLadder", ladder_reports.get_ladder)
_public_report("GetTournament", tournament_reports.get_tournament)
_public_report("ListTournaments", tournament_reports.list_tournaments)
_public_report("ListMatches", tournament_reports.list_matches)
_public_report("ListSchedules", tournament_reports.list_schedules)


@_method("GetMatch", Access.ANYONE)
def _get_match(arena: Arena, caller: Caller, request: pb.GetMatchRequest) -> pb.Match:
    with arena.database.read() as session:
        return tournament_reports.get_match(session, request, caller)


@_method("GetServer", Access.ANYONE)
def _get_server(arena: Arena, _: Caller, _request: pb.GetServerRequest) -> pb.Server:
    with arena.database.read() as session:
        return server_reports.get_server(session, arena.info)


@_method("SignUp", Access.ANYONE)
def _sign_up(arena: Arena, _: Caller, request: pb.SignUpRequest) -> pb.User:
    with arena.database.write() as session:
        return server_reports.user_message(*accounts.sign_up(session, request.name, request.invite))


@_method("GetAccount", Access.USER)
def _get_account(arena: Arena, caller: Caller, _request: pb.GetAccountRequest) -> pb.User:
    with arena.database.read() as session:
        return server_reports.user_message(session.get_one(User, caller.id))


@_method("AddUsers", Access.ADMIN)
def _add_users(arena: Arena, _: Caller, request: pb.AddUsersRequest) -> pb.Users:
    with arena.database.write() as session:
        added = accounts.add_users(session, request.names, request.admin)
        return pb.Users(users=[server_reports.user_message(user, token) for user, token in added])


@_method("ListUsers", Access.ADMIN)
def _list_users(arena: Arena, _: Caller, _request: pb.ListUsersRequest) -> pb.Users:
    with arena.database.read() as session:
        return server_reports.list_users(session)


@_method("RevokeUser", Access.ADMIN)
def _revoke_user(arena: Arena, _: Caller, request: pb.RevokeUserRequest) -> pb.User:
    with arena.database.write() as session:
        user = accounts.find_user(session, request.name)
        accounts.revoke(session, user)
        token = accounts.issue_token(session, user) if request.reissue else None
    renew_admin_token(arena.database, arena.settings)  # So that the organiser is never locked out.
    return server_reports.user_message(user, token, revoked=token is None)


@_method("CreateInvite", Access.ADMIN)
def _create_invite(arena: Arena, _: Caller, request: pb.CreateInviteRequest) -> pb.Invite:
    uses = request.uses or 1
    with arena.database.write() as session:
        code, expires_at = accounts.create_invite(session, uses, request.days or 7)
    return pb.Invite(code=code, uses=uses, expires_at=timestamp(expires_at))


def _own_bot(session: Session, caller: Caller, name: str) -> Bot:
    bot = find_bot(session, name)
    caller.require_owner(bot)
    return bot


@_method("GetSubmission", Access.USER)
def get_submission(arena: Arena, caller: Caller, request: pb.GetSubmissionRequest) -> pb.Submission:
    with arena.database.read() as session:
        submission = submissions.find_submission(session, request.id)
        caller.require_owner(submission.version.bot)
        return bot_reports.submission_message(submission)


@_method("ActivateBot", Access.USER)
def _activate_bot(arena: Arena, caller: Caller, request: pb.VersionRequest) -> pb.Bot:
    with arena.database.write() as session:
        bot = _own_bot(session, caller, request.bot)
        submissions.activate_number(session, caller, bot, request.version, arena.settings)
        return bot_reports.bot_messages(session, [bot])[0]


@_method("RetireBot", Access.USER)
def _retire_bot(arena: Arena, caller: Caller, request: pb.RetireBotRequest) -> pb.Bot:
    with arena.database.write() as session:
        bot = _own_bot(session, caller, request.bot)
        submissions.retire(session, caller, bot)
        return bot_reports.bot_messages(session, [bot])[0]


@_method("GetBotLogs", Access.USER)
def _get_bot_logs(arena: Arena, caller: Caller, request: pb.VersionRequest) -> pb.BotLogs:
    with arena.database.read() as session:
        version = find_version(session, _own_bot(session, caller, request.bot), request.version)
        return bot_reports.bot_logs(session, version)


@_method("DownloadBot", Access.USER)
def _download_bot(arena: Arena, caller: Caller, request: pb.VersionRequest) -> Iterator[bytes]:
    with arena.database.read() as session:
        version = find_version(session, _own_bot(session, caller, request.bot), request.version)
        if not version.bundle_file:
            raise ArenaError(f"{version.bot.name} v{version.number} is a {version.kind} bot, so it has no upload.")
        return read_file(arena.database, version.bundle_file)


@_method("ReviewBot", Access.USER)
def _review_bot(arena: Arena, caller: Caller, request: pb.ReviewBotRequest) -> pb.Review:
    with arena.database.read() as session:
        return reviews.review(session, _own_bot(session, caller, request.bot), request.version, request.variant)


@_method("OpenLadder", Access.ADMIN)
def _open_ladder(arena: Arena, _: Caller, request: pb.OpenLadderRequest) -> pb.Ladder:
    with arena.database.write() as session:
        return _with_conditions(
            session, opening.open_ladder(session, request.variant, request.name), request.conditions
        )


@_method("SetConditions", Access.ADMIN)
def _set_conditions(arena: Arena, _: Caller, request: pb.SetConditionsRequest) -> pb.Ladder:
    with arena.database.write() as session:
        return _with_conditions(
            session, lookup.find_ladder(session, request.variant), request.conditions, request.reset
        )


def _with_conditions(session: Session, ladder: Ladder, changes: pb.ConditionChanges, reset: bool = False) -> pb.Ladder:
    notes = change_conditions(session, ladder, changes, reset)
    changed = ladder_reports.ladder_message(session, ladder)
    changed.notes.extend(notes)
    return changed


@_method("CloseLadder", Access.ADMIN)
def _close_ladder(arena: Arena, _: Caller, request: pb.LadderRequest) -> pb.Ladder:
    with arena.database.write() as session:
        ladder = lookup.find_ladder(session, request.variant)
        notes = close_ladder(session, ladder)
    refresh(arena.database, ladder.id)  # A large ladder's scores may lag, and must not move once it has closed.
    with arena.database.read() as session:
        closed = ladder_reports.ladder_message(session, ladder)
    closed.notes.extend(notes)
    return closed


@_method("RebuildLadder", Access.ADMIN)
def _rebuild_ladder(arena: Arena, _: Caller, request: pb.LadderRequest) -> pb.Ladder:
    with arena.database.read() as session:
        ladder_id = lookup.find_ladder(session, request.variant).id
    corrections.rebuild_ratings(arena.database, ladder_id)
    with arena.database.read() as session:
        return ladder_reports.get_ladder(session, pb.GetLadderRequest(variant=request.variant))


@_method("StartTournament", Access.ADMIN)
def _start_tournament(arena: Arena, _: Caller, request: pb.TournamentPlan) -> pb.Tournament:
    with arena.database.write() as session:
        return tournament_reports.tournament_message(session, lifecycle.create(session, request, arena.settings))


@_method("CancelTournament", Access.ADMIN)
def _cancel_tournament(arena: Arena, _: Caller, request: pb.TournamentRequest) -> pb.Tournament:
    with arena.database.write() as session:
        tournament = lifecycle.find_tournament(session, request.id)
        lifecycle.cancel(session, tournament)
        return tournament_reports.tournament_message(session, tournament)


@_method("ExportTournament", Access.ANYONE)
def _export_tournament(arena: Arena, _: Caller, request: pb.ExportTournamentRequest) -> Iterator[bytes]:
    return exports.export(arena.database, request.id, request.format or "json")


@_method("VoidMatches", Access.ADMIN)
def _void_matches(arena: Arena, _: Caller, request: pb.VoidMatchesRequest) -> pb.VoidMatchesResponse:
    return pb.VoidMatchesResponse(voided=corrections.void(arena.database, request.match, request.bot, request.reason))


@_method("AddSchedule", Access.ADMIN)
def _add_schedule(arena: Arena, _: Caller, request: pb.AddScheduleRequest) -> pb.Schedule:
    with arena.database.write() as session:
        return tournament_reports.schedule_message(schedules.add(session, request, now()))


@_method("RemoveSchedule", Access.ADMIN)
def _remove_schedule(arena: Arena, _: Caller, request: pb.RemoveScheduleRequest) -> pb.Schedule:
    with arena.database.write() as session:
        schedule = schedules.find_schedule(session, request.id)
        session.delete(schedule)
        return tournament_reports.schedule_message(schedule)
