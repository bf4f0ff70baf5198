"""Adding members, one by one or from a roster, and changing them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league import accounts
from arena.league.callers import Caller
from arena.league.contests.log import record
from arena.league.contests.owners import find_member, named_members
from arena.league.contests.teams import regroup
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
    session: Session,
    contest_id: int,
    names: Sequence[str],
    *,
    admin: bool = False,
    organiser: bool = False,
    token_key: bytes = b"",
) -> list[Added]:
    """Make members of new people, and of those who have an account for another contest."""
    accounts.check_distinct(names)
    users, present = accounts.named_users(session, names), named_members(session, contest_id, names)
    # A name that must be new and is not is refused there.
    new = [name for name in names if admin or fold(name) not in users or fold(name) in present]
    made = {user.folded_name: user for user in accounts.add_accounts(session, new, contest_id, admin)}
    tokens = {name: accounts.issue_token(session, user, token_key) for name, user in made.items()}
    users |= made
    added = [
        Added(Member(contest_id=contest_id, user=users[name], organiser=organiser), tokens.get(name))
        for name in map(fold, names)
    ]
    session.add_all(each.member for each in added)
    session.flush()
    return added


def import_members(
    session: Session, caller: Caller, people: Sequence[pb.User], notes: list[str]
) -> dict[int, str | None]:
    """Add or update everyone on a roster. Return the new members by user id, each with the token of a new account."""
    names = [person.name for person in people]
    accounts.check_distinct(names)
    members = named_members(session, caller.contest_id, names)
    missing = [name for name in names if fold(name) not in members]
    enrolled = add_members(session, caller.contest_id, missing, token_key=caller.token_key) if missing else []
    members |= {member.user.folded_name: member for member, _ in enrolled}
    added = {member.user_id: token for member, token in enrolled}
    changes: dict[Member, list[str]] = {}
    teams: dict[Member, str] = {}
    for person in people:
        member = members[fold(person.name)]
        given = {name: value for name in ("student_id", "email") if (value := getattr(person, name).strip())}
        changes[member] = _set_details(member, pb.EditUserRequest(**given))
        if person.team.strip() and not (member.organiser or member.user.admin):
            teams[member] = person.team
    for member, change in _set_teams(session, teams, notes).items():
        changes[member].append(change)
    for member, changed in changes.items():
        if (is_new := member.user_id in added) or changed:
            record(session, caller, "user import", "added" if is_new else "; ".join(changed), owner_key=member.user_id)
    notes += shared_account_notes([each.user for each in changes if added.get(each.user_id, "") is None])
    return added


def shared_account_notes(users: Sequence[User]) -> list[str]:
    """Warn of accounts that were not made for this contest, as two people may have been given one name."""
    if not users:
        return []
    return [
        f"These accounts were given out in another contest, and whoever holds their tokens is now a member: "
        f"{', '.join(user.name for user in users)}. If one is somebody else's, `arena user remove` it."
    ]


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
    if request.HasField("team"):
        changes += _set_teams(session, {member: request.team}, notes).values()
    changes += _set_details(member, request)
    if member.organiser and member.team:
        raise ArenaError(f'{member.user.name} is in a team, which an organiser cannot be. Add --team "".')
    if changes:
        record(session, caller, "user edit", "; ".join(changes), owner_key=member.user_id)
    return member


def _set_teams(session: Session, teams: Mapping[Member, str], notes: list[str]) -> dict[Member, str]:
    """Put members in teams, and say for the log what has changed for each."""
    moves = {each: name for each, name in teams.items() if fold(name) != (each.team.folded_name if each.team else "")}
    notes += regroup(session, moves)
    return {each: f"team set to {each.team.name if each.team else 'none'}" for each in moves}


def _set_details(member: Member, given: pb.EditUserRequest) -> list[str]:
    """Set those that are given, and say for the log which have changed."""
    changed = []
    if given.HasField("student_id") and (student_id := label("student id", given.student_id)) != member.student_id:
        member.student_id = student_id
        changed.append("student id changed")
    if given.HasField("email") and (email := label("email", given.email)) != member.email:
        member.email = email
        changed.append("email changed")
    return changed
