"""Adding members, one by one or from a roster, and changing them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league import accounts
from arena.league.callers import Caller
from arena.league.contests.log import record
from arena.league.contests.owners import find_member, named_member
from arena.league.contests.teams import set_team
from arena.league.names import fold, label
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Member, User


class Added(NamedTuple):
    member: Member
    token: str | None
    """None for someone who had an account."""


def enrol(session: Session, contest_id: int, user: User, organiser: bool = False) -> Member:
    member = Member(contest_id=contest_id, user=user, organiser=organiser)
    session.add(member)
    session.flush()
    return member


def add_members(
    session: Session, contest_id: int, names: Sequence[str], *, admin: bool = False, organiser: bool = False
) -> list[Added]:
    """Make members of new people, and of those who have an account for another contest."""
    accounts.check_distinct(names)
    added = []
    for name in names:
        user, token = accounts.named_user(session, name), None
        if user is None or admin or named_member(session, contest_id, name):
            user = accounts.add_account(session, name, admin)
            token = accounts.issue_token(session, user)
        added.append(Added(enrol(session, contest_id, user, organiser), token))
    return added


def import_members(
    session: Session, caller: Caller, people: Sequence[pb.User], notes: list[str]
) -> dict[int, str | None]:
    """Add or update everyone on a roster. Return the new members by user id, each with the token of a new account."""
    accounts.check_distinct([person.name for person in people])
    added: dict[int, str | None] = {}
    for person in people:
        user = accounts.named_user(session, person.name)
        if user is None:
            user = accounts.add_account(session, person.name)
            added[user.id] = accounts.issue_token(session, user, caller.token_key)
        if (member := session.get(Member, (caller.contest_id, user.id))) is None:
            member = enrol(session, caller.contest_id, user)
            added.setdefault(user.id, None)
        given = {name: value for name in ("team", "student_id", "email") if (value := getattr(person, name).strip())}
        if member.organiser or user.admin:
            given.pop("team", None)
        changes = _set_details(session, member, pb.EditUserRequest(**given), notes)
        if user.id in added or changes:
            record(session, caller, "user import", "added" if user.id in added else changes, owner_key=user.id)
    return added


def edit_member(session: Session, caller: Caller, request: pb.EditUserRequest, notes: list[str]) -> Member:
    member = find_member(session, caller.contest_id, request.name)
    changes = []
    if request.HasField("new_name"):
        accounts.require_control(session, caller, member.user)
        changes.append(f"renamed from {member.user.name}")
        accounts.rename(session, member.user, request.new_name)
    if request.HasField("organiser"):
        member.organiser = request.organiser
        changes.append("made an organiser" if request.organiser else "no longer an organiser")
    if details := _set_details(session, member, request, notes):
        changes.append(details)
    if member.organiser and member.team:
        raise ArenaError(f'{member.user.name} is in a team, which an organiser cannot be. Add --team "".')
    if changes:
        record(session, caller, "user edit", "; ".join(changes), owner_key=member.user_id)
    return member


def _set_details(session: Session, member: Member, given: pb.EditUserRequest, notes: list[str]) -> str:
    """Set those that are given, and say for the log which have changed."""
    changed = []
    if given.HasField("team") and fold(given.team) != (member.team.folded_name if member.team else ""):
        notes += set_team(session, member, given.team)
        changed.append(f"team set to {member.team.name if member.team else 'none'}")
    if given.HasField("student_id") and (student_id := label("student id", given.student_id)) != member.student_id:
        member.student_id = student_id
        changed.append("student id changed")
    if given.HasField("email") and (email := label("email", given.email)) != member.email:
        member.email = email
        changed.append("email changed")
    return "; ".join(changed)
