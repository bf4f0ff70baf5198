"""Users and their tokens, which all contests share."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.callers import ANONYMOUS, Caller
from arena.league.errors import ForbiddenError
from arena.league.names import MOST_USERS_AT_ONCE, fold, user_name
from arena.store.models import DEFAULT_CONTEST, HOUSE, Member, Token, User

LOCAL_ADMIN = "admin"


def digest_of(secret: str) -> str:
    """Hash a token, an invite code or a sign-in. They are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def authenticate(session: Session, token: str) -> Caller:
    """Return the token's user, or an anonymous caller marked with `bad_token`."""
    user = session.scalar(select(User).join(Token).where(Token.digest == digest_of(token)))
    if user is None:
        return ANONYMOUS._replace(bad_token=True)
    key = hmac.digest(token.strip().encode(), b"roster", "sha256")
    return Caller(user.id, user.name, user.admin, token_key=key, token_digest=digest_of(token))


def issue_token(session: Session, user: User, key: bytes = b"", name: str = "") -> str:
    """Return a new token. With an organiser's `token_key`, it is one that `tokens_issued_with` can give again."""
    salt = secrets.token_hex(16)
    token = _derived(key or secrets.token_bytes(32), salt)
    session.add(Token(digest=digest_of(token), user_id=user.id, salt=salt if key else None, name=name))
    return token


def _derived(key: bytes, salt: str) -> str:
    return f"arena_{hmac.digest(key, salt.encode(), 'sha256')[:24].hex()}"


def tokens_issued_with(session: Session, key: bytes, contest_id: int) -> dict[int, str]:
    """Return, by user id, the members' working tokens that were issued with this key."""
    members = select(Member.user_id).where(Member.contest_id == contest_id)
    salted = session.scalars(select(Token).where(Token.user_id.in_(members), Token.salt.is_not(None)))
    return {each.user_id: token for each in salted if digest_of(token := _derived(key, each.salt or "")) == each.digest}


def named_user(session: Session, name: str) -> User | None:
    return named_users(session, [name]).get(fold(name))


def named_users(session: Session, names: Sequence[str]) -> dict[str, User]:
    """Return those that exist, by folded name."""
    found = select(User).where(User.folded_name.in_([fold(name) for name in names]), ~User.deleted)
    return {user.folded_name: user for user in session.scalars(found)}


def check_distinct(names: Sequence[str]) -> None:
    """Refuse a list of users' names that is empty, too long or repeats itself."""
    if not 0 < len(names) <= MOST_USERS_AT_ONCE:
        raise ArenaError(f"Add from 1 to {MOST_USERS_AT_ONCE} users at once, not {len(names)}.")
    seen = set()
    for name in map(user_name, names):
        if fold(name) in seen:
            raise ArenaError(f"The name {name} is listed twice, so nobody was added.")
        seen.add(fold(name))


def _taken(session: Session, names: Sequence[str]) -> set[str]:
    """Return, folded, the house's name and those of these that have an account."""
    return {HOUSE, *named_users(session, names)}


def add_account(session: Session, name: str, contest_id: int, admin: bool = False) -> User:
    return add_accounts(session, [name], contest_id, admin)[0]


def add_accounts(session: Session, names: Sequence[str], contest_id: int, admin: bool = False) -> list[User]:
    """Add them with one query and one insert, as every other writer waits meanwhile."""
    users = [User(name=user_name(name), folded_name=fold(name), admin=admin, added_in=contest_id) for name in names]
    taken = _taken(session, names)
    if clash := next((user for user in users if user.folded_name in taken), None):
        raise ArenaError(f"The name {clash.name} is taken, so nobody was added.")
    session.add_all(users)
    session.flush()
    return users


def rename(session: Session, user: User, name: str) -> None:
    if user.folded_name == LOCAL_ADMIN:
        raise ArenaError("The built-in admin cannot be renamed.")
    if fold(name) != user.folded_name and fold(name) in _taken(session, [name]):
        raise ArenaError(f"The name {user_name(name)} is taken. Choose another.")
    user.name, user.folded_name = user_name(name), fold(name)


def gave_out(session: Session, caller: Caller, user: User) -> bool:
    """Say whether the caller organises the contest for which the account was made."""
    there = session.get(Member, (user.added_in, caller.id))
    return caller.admin or bool(there and there.organiser and not user.admin)


def require_control(session: Session, caller: Caller, user: User) -> None:
    """Refuse an organiser who would take over, or take away, an account that reaches beyond their own contests."""
    organised = select(Member.contest_id).where(Member.user_id == caller.id, Member.organiser)
    elsewhere = select(Member).where(Member.user_id == user.id, Member.contest_id.not_in(organised))
    if not caller.admin and (not gave_out(session, caller, user) or session.scalar(elsewhere.limit(1))):
        raise ForbiddenError(
            f"The account {user.name} is also used outside your contests, so only an admin of the server may do this. "
            "`arena user remove` takes it out of yours."
        )


def revoke(session: Session, user: User) -> None:
    session.execute(delete(Token).where(Token.user_id == user.id))


def local_admin_token(session: Session, known: str | None) -> str:
    """Return a working token of the built-in admin: the known one if it still is."""
    user = named_user(session, LOCAL_ADMIN)
    if user is None:
        user = add_account(session, LOCAL_ADMIN, DEFAULT_CONTEST, admin=True)
        session.add(Member(contest_id=DEFAULT_CONTEST, user_id=user.id))
    token = session.get(Token, digest_of(known)) if known else None
    return known if known and token and token.user_id == user.id else issue_token(session, user)
