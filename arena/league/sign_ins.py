"""Browsers that are signed in to the site. Each holds a secret of its own, and never the token."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.league.accounts import digest_of
from arena.league.callers import ANONYMOUS, Caller
from arena.store.columns import now
from arena.store.models import SignIn, Token, User

LIFETIME = timedelta(days=14)
_MOST_A_TOKEN = 20


def sign_in(session: Session, token: str) -> str:
    """Return the secret of a new sign-in with a token that works."""
    secret, own = secrets.token_hex(24), SignIn.token_digest == digest_of(token)
    kept = select(SignIn.digest).where(own).order_by(SignIn.expires_at.desc()).limit(_MOST_A_TOKEN - 1)
    session.execute(delete(SignIn).where((SignIn.expires_at < now()) | (own & SignIn.digest.not_in(kept))))
    session.add(SignIn(digest=digest_of(secret), token_digest=digest_of(token), expires_at=now() + LIFETIME))
    return secret


def signed_in(session: Session, secret: str) -> Caller:
    """Return whose sign-in this is. One that has ended is no error: the visitor is anonymous again."""
    alive = SignIn.digest == digest_of(secret), SignIn.expires_at > now()
    user = session.scalar(select(User).join(Token).join(SignIn).where(*alive))
    return Caller(user.id, user.name, user.admin) if user else ANONYMOUS


def sign_out(session: Session, secret: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == digest_of(secret)))
