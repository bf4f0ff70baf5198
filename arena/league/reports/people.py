"""Users, members and invites."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.callers import Caller
from arena.league.contests.invites import invite_id
from arena.protocol.plain import timestamp
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Contest, Invite, Member, Token, User


def _user_message(user: User, member: Member | None) -> pb.User:
    return pb.User(
        name=user.name,
        admin=user.admin,
        created_at=timestamp(user.created_at),
        role="organiser" if user.admin or (member and member.organiser) else "member" if member else "",
        team=member.team.name if member and member.team else "",
    )


def own_account(session: Session, user: User, contest_id: int) -> pb.User:
    """Return an account as its user sees it."""
    message = _user_message(user, session.get(Member, (contest_id, user.id)))
    joined = select(Contest.name).join(Member).where(Member.user_id == user.id)
    message.contests.extend(session.scalars(joined.order_by(Contest.archived_at.is_(None), Contest.id)))
    return message


def for_organisers(session: Session, users: Sequence[User], contest_id: int) -> list[pb.User]:
    """Return accounts with the details that a contest keeps of them."""
    members = {each.user_id: each for each in session.scalars(select(Member).where(Member.contest_id == contest_id))}
    with_tokens, messages = set(session.scalars(select(Token.user_id))), []
    for user in users:
        message = _user_message(user, member := members.get(user.id))
        message.revoked = user.id not in with_tokens
        if member:
            message.student_id, message.email = member.student_id, member.email
        messages.append(message)
    return messages


def invite_message(invite: Invite, code: str = "") -> pb.Invite:
    return pb.Invite(id=invite_id(invite), code=code, uses=invite.uses_left, expires_at=timestamp(invite.expires_at))


def token_message(reader: Caller, token: Token) -> pb.Token:
    in_use = token.digest == reader.token_digest
    return pb.Token(id=token.digest[:8], name=token.name, created_at=timestamp(token.created_at), in_use=in_use)
