"""Codes with which people make themselves members."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.accounts import add_account, digest_of, issue_token, named_user
from arena.league.contests.members import enrol
from arena.league.errors import ForbiddenError, NotFoundError
from arena.store.columns import now
from arena.store.models import DEFAULT_CONTEST, Invite, Member, User

_MOST_DAYS, _MOST_USES = 365, 10_000


def invite_id(invite: Invite) -> str:
    return invite.digest[:8]


def create_invite(session: Session, contest_id: int, uses: int, days: int) -> tuple[Invite, str]:
    """Return the invite with its code."""
    if uses > _MOST_USES or days > _MOST_DAYS:
        raise ArenaError(f"An invite has at most {_MOST_USES} uses and {_MOST_DAYS} days.")
    code, expires_at = secrets.token_hex(10), now() + timedelta(days=days)
    invite = Invite(digest=digest_of(code), contest_id=contest_id, uses_left=uses, expires_at=expires_at)
    session.add(invite)
    return invite, code


def usable_invites(session: Session, contest_id: int) -> Sequence[Invite]:
    usable = Invite.contest_id == contest_id, Invite.uses_left > 0, Invite.expires_at > now()
    return session.scalars(select(Invite).where(*usable).order_by(Invite.expires_at)).all()


def cancel_invite(session: Session, contest_id: int, id_or_code: str) -> Invite:
    given = id_or_code.strip().lower()
    for invite in usable_invites(session, contest_id):
        if given == invite_id(invite) or digest_of(given) == invite.digest:
            session.delete(invite)
            return invite
    raise NotFoundError(f"There is no invite {given[:40]!r} that can still be used. `arena user invites` lists them.")


def _usable(session: Session, code: str) -> Invite:
    invite = session.get(Invite, digest_of(code.lower()))
    if invite is None or invite.uses_left < 1 or invite.expires_at < now():
        raise ForbiddenError("This invite code is unknown, used up or expired. Ask the organiser for another.")
    return invite


def sign_up(session: Session, name: str, code: str) -> tuple[Member, str]:
    """Return the new member, with their token."""
    invite = _usable(session, code)
    if invite.contest_id != DEFAULT_CONTEST and (taken := named_user(session, name)):
        raise ArenaError(
            f"The name {taken.name} is taken. If it is yours, log in with your token and run `arena contest join CODE`."
        )
    invite.uses_left -= 1
    user = add_account(session, name, invite.contest_id)
    return enrol(session, invite.contest_id, user), issue_token(session, user)


def join(session: Session, user_id: int, code: str) -> Member:
    """Make a member of someone who has an account. One who is a member already spends nothing."""
    invite = _usable(session, code)
    if member := session.get(Member, (invite.contest_id, user_id)):
        return member
    invite.uses_left -= 1
    return enrol(session, invite.contest_id, session.get_one(User, user_id))
