"""Users, their tokens and invite codes."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, unknown
from arena.league.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from arena.league.names import fold, user_name
from arena.store.columns import now
from arena.store.models import HOUSE, Bot, Invite, Token, User

LOCAL_ADMIN = "admin"
MOST_USERS_AT_ONCE = 5000
_MOST_INVITE_DAYS, _MOST_INVITE_USES = 365, 10_000


class Caller(NamedTuple):
    """Who is asking: a user, an anonymous visitor or the server itself."""

    id: int
    name: str
    admin: bool
    bad_token: bool = False
    """Whether an anonymous caller sent a token that is unknown or revoked."""

    @property
    def is_user(self) -> bool:
        return self.id > 0

    def require_user(self) -> None:
        if self.bad_token:
            raise UnauthenticatedError("This token is unknown or has been revoked. Ask the organiser for a new one.")
        if not self.is_user:
            raise UnauthenticatedError("This needs a token. Run `arena login URL`, or set ARENA_TOKEN.")

    def require_admin(self) -> None:
        self.require_user()
        if not self.admin:
            raise ForbiddenError(f"Only an admin may do this, and {self.name} is not one. Ask the organiser.")

    def require_server(self) -> None:
        if self is not THE_SERVER:
            raise ForbiddenError("Only the server itself may do this.")

    def owns(self, bot: Bot) -> bool:
        """Return whether the caller may act as the bot's owner, as every admin may."""
        return self.admin or bot.owner_id == self.id

    def require_owner(self, bot: Bot) -> None:
        if not self.owns(bot):
            raise ForbiddenError(f"The bot {bot.name} belongs to {bot.owner_name}, not to {self.name}.")


ANONYMOUS = Caller(0, "nobody", admin=False)
THE_SERVER = Caller(-1, "the server", admin=False)


def _digest(secret: str) -> str:
    """Hash a token or an invite code. They are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.strip().encode()).hexdigest()


def authenticate(session: Session, token: str) -> Caller:
    """Return the token's user, or an anonymous caller marked with `bad_token`."""
    user = session.scalar(select(User).join(Token).where(Token.digest == _digest(token)))
    return Caller(user.id, user.name, user.admin) if user else ANONYMOUS._replace(bad_token=True)


def issue_token(session: Session, user: User) -> str:
    token = f"arena_{secrets.token_hex(24)}"
    session.add(Token(digest=_digest(token), user_id=user.id))
    return token


def add_users(session: Session, names: Sequence[str], admin: bool) -> list[tuple[User, str]]:
    """Return the new users with their tokens."""
    if not 0 < len(names) <= MOST_USERS_AT_ONCE:
        raise ArenaError(f"Add from 1 to {MOST_USERS_AT_ONCE} users at once, not {len(names)}.")
    users = [User(name=user_name(name), folded_name=fold(name), admin=admin) for name in names]
    listed = Counter(user.folded_name for user in users)
    taken = {HOUSE, *session.scalars(select(User.folded_name))}
    for user in users:
        if user.folded_name in taken or listed[user.folded_name] > 1:
            problem = "is taken" if user.folded_name in taken else "is listed twice"
            raise ArenaError(f"The name {user.name} {problem}, so nobody was added.")
    session.add_all(users)
    session.flush()
    return [(user, issue_token(session, user)) for user in users]


def find_user(session: Session, name: str) -> User:
    user = session.scalar(select(User).where(User.folded_name == fold(name)))
    if user is None:
        raise NotFoundError(unknown("user", name, session.scalars(select(User.name))))
    return user


def revoke(session: Session, user: User) -> None:
    session.execute(delete(Token).where(Token.user_id == user.id))


def local_admin_token(session: Session, known: str | None) -> str:
    """Return a working token of the built-in admin: the known one if it still is."""
    user = session.scalar(select(User).where(User.folded_name == LOCAL_ADMIN))
    if user is None:
        return add_users(session, [LOCAL_ADMIN], admin=True)[0][1]
    token = session.get(Token, _digest(known)) if known else None
    return known if known and token and token.user_id == user.id else issue_token(session, user)


def create_invite(session: Session, uses: int, days: int) -> tuple[str, datetime]:
    if uses > _MOST_INVITE_USES or days > _MOST_INVITE_DAYS:
        raise ArenaError(f"An invite has at most {_MOST_INVITE_USES} uses and {_MOST_INVITE_DAYS} days.")
    code, expires_at = secrets.token_hex(10), now() + timedelta(days=days)
    session.add(Invite(digest=_digest(code), uses_left=uses, expires_at=expires_at))
    return code, expires_at


def sign_up(session: Session, name: str, code: str) -> tuple[User, str]:
    invite = session.get(Invite, _digest(code.lower()))
    if invite is None or invite.uses_left < 1 or invite.expires_at < now():
        raise ForbiddenError("This invite code is unknown, used up or expired. Ask the organiser for another.")
    invite.uses_left -= 1
    return add_users(session, [name], admin=False)[0]
