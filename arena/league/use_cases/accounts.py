"""Signing up, and the organiser's care of members and invites."""

from sqlalchemy import select

from arena.league import accounts
from arena.league.bootstrap import renew_admin_token
from arena.league.callers import Caller
from arena.league.contests import invites, members
from arena.league.contests.log import record
from arena.league.contests.owners import find_account, members_of
from arena.league.contests.state import require_open
from arena.league.reports import people as reports
from arena.league.use_cases.gate import Arena, Call, in_steps, reads, writes
from arena.league.use_cases.permissions import ANYONE, ORGANISER, USER
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import DEFAULT_CONTEST, User


@writes(ANYONE)
def sign_up(call: Call, request: pb.SignUpRequest) -> pb.User:
    member, token = invites.sign_up(call.session, request.name, request.invite)
    account = reports.own_account(call.session, member.user, member.contest_id)
    account.token, account.new = token, True
    return account


@reads(USER)
def get_account(call: Call, _request: pb.GetAccountRequest) -> pb.User:
    return reports.own_account(call.session, call.session.get_one(User, call.caller.id), call.contest_id)


@writes(ORGANISER, when_archived=True)
def add_users(call: Call, request: pb.AddUsersRequest) -> pb.Users:
    admin = request.admin and call.contest_id == DEFAULT_CONTEST
    if admin:
        call.caller.require_admin()
    else:
        require_open(call.session, call.contest_id)
    organiser = not admin and (request.admin or request.organiser)
    added = members.add_members(call.session, call.contest_id, request.names, admin=admin, organiser=organiser)
    role = "admin" if admin else "organiser" if organiser else ""
    users = reports.for_organisers(call.session, [each.member.user for each in added], call.contest_id)
    for user, (member, token) in zip(users, added, strict=True):
        user.MergeFrom(pb.User(token=token, new=True))
        record(call.session, call.caller, "user add", role, owner_key=member.user_id)
    shared = members.shared_account_notes([each.member.user for each in added if not each.token])
    return pb.Users(users=users, notes=shared)


@writes(ORGANISER)
def import_users(call: Call, request: pb.ImportUsersRequest) -> pb.Users:
    session, notes = call.session, list[str]()
    with session.begin_nested() as changes:
        added = members.import_members(session, call.caller, request.users, notes)
        users = [member.user for member in members_of(session, call.contest_id)]
        tokens = {} if request.dry_run else accounts.tokens_issued_with(session, call.caller.token_key, call.contest_id)
        reply = pb.Users(users=reports.for_organisers(session, users, call.contest_id), notes=notes)
        for message, user in zip(reply.users, users, strict=True):
            token = None if request.dry_run else added.get(user.id) or tokens.get(user.id)
            message.MergeFrom(pb.User(token=token, new=user.id in added))
        if request.dry_run:
            changes.rollback()
    return reply


@reads(ORGANISER)
def list_users(call: Call, request: pb.ListUsersRequest) -> pb.Users:
    if request.all:
        call.caller.require_admin()
        users = sorted(call.session.scalars(select(User).where(~User.deleted)), key=lambda user: user.folded_name)
    else:
        users = [member.user for member in members_of(call.session, call.contest_id)]
    return pb.Users(users=reports.for_organisers(call.session, users, call.contest_id))


@writes(ORGANISER)
def edit_user(call: Call, request: pb.EditUserRequest) -> pb.Users:
    notes: list[str] = []
    member = members.edit_member(call.session, call.caller, request, notes)
    return pb.Users(users=reports.for_organisers(call.session, [member.user], call.contest_id), notes=notes)


@in_steps(ORGANISER, when_archived=True)
def revoke_user(arena: Arena, caller: Caller, request: pb.RevokeUserRequest) -> pb.User:
    with arena.database.write() as session:
        user = find_account(session, caller, request.name)
        if request.reissue or not accounts.gave_out(session, caller, user):
            accounts.require_control(session, caller, user)
        accounts.revoke(session, user)
        token = accounts.issue_token(session, user, caller.token_key) if request.reissue else None
        record(session, caller, "user revoke", "reissued" if token else "", owner_key=user.id)
        (revoked,) = reports.for_organisers(session, [user], caller.contest_id)
    renew_admin_token(arena.database, arena.settings)  # So that the admin is never locked out.
    revoked.MergeFrom(pb.User(token=token))
    return revoked


@writes(ORGANISER)
def create_invite(call: Call, request: pb.CreateInviteRequest) -> pb.Invite:
    made = reports.invite_message(
        *invites.create_invite(call.session, call.contest_id, request.uses or 1, request.days or 7)
    )
    record(call.session, call.caller, "user invite", f"{made.id}, for {made.uses}")
    return made


@reads(ORGANISER)
def list_invites(call: Call, _request: pb.ListInvitesRequest) -> pb.Invites:
    return pb.Invites(invites=map(reports.invite_message, invites.usable_invites(call.session, call.contest_id)))


@writes(ORGANISER)
def cancel_invite(call: Call, request: pb.InviteRequest) -> pb.Invite:
    cancelled = reports.invite_message(invites.cancel_invite(call.session, call.contest_id, request.invite))
    record(call.session, call.caller, "user uninvite", cancelled.id)
    return cancelled
