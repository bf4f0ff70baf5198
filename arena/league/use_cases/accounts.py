"""Signing up, and the organiser's care of users and invites."""

from arena.league import accounts
from arena.league.accounts import Caller
from arena.league.bootstrap import renew_admin_token
from arena.league.reports import server as reports
from arena.league.use_cases.gate import Arena, Call, in_steps, reads, writes
from arena.league.use_cases.permissions import ADMIN, ANYONE, USER
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import User


@writes(ANYONE)
def sign_up(call: Call, request: pb.SignUpRequest) -> pb.User:
    return reports.user_message(*accounts.sign_up(call.session, request.name, request.invite))


@reads(USER)
def get_account(call: Call, _request: pb.GetAccountRequest) -> pb.User:
    return reports.user_message(call.session.get_one(User, call.caller.id))


@writes(ADMIN)
def add_users(call: Call, request: pb.AddUsersRequest) -> pb.Users:
    added = accounts.add_users(call.session, request.names, request.admin)
    return pb.Users(users=[reports.user_message(user, token) for user, token in added])


@reads(ADMIN)
def list_users(call: Call, _request: pb.ListUsersRequest) -> pb.Users:
    return reports.list_users(call.session)


@in_steps(ADMIN)
def revoke_user(arena: Arena, _: Caller, request: pb.RevokeUserRequest) -> pb.User:
    with arena.database.write() as session:
        user = accounts.find_user(session, request.name)
        accounts.revoke(session, user)
        token = accounts.issue_token(session, user) if request.reissue else None
    renew_admin_token(arena.database, arena.settings)  # So that the organiser is never locked out.
    return reports.user_message(user, token, revoked=token is None)


@writes(ADMIN)
def create_invite(call: Call, request: pb.CreateInviteRequest) -> pb.Invite:
    uses = request.uses or 1
    code, expires_at = accounts.create_invite(call.session, uses, request.days or 7)
    return pb.Invite(code=code, uses=uses, expires_at=timestamp(expires_at))
