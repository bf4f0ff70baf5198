"""Browsers that are signed in, and links that sign one in. Each holds a secret of its own, not the token."""

import hmac
import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.league.accounts import digest_of
from arena.league.callers import ANONYMOUS, Caller
from arena.store.columns import now
from arena.store.models import SignIn, Token, User

LIFETIME, LINK_LIFETIME = timedelta(days=14), timedelta(minutes=15)
_MOST_A_TOKEN = 20


def sign_in(session: Session, caller: Caller, *, as_link: bool = False) -> str:
    """Return the secret of a new sign-in, or of a one-time link to one. It ends with the caller's token."""
    secret, own = secrets.token_hex(24), (SignIn.token_digest == caller.token_digest) & (SignIn.is_link == as_link)
    kept = select(SignIn.digest).where(own).order_by(SignIn.expires_at.desc()).limit(_MOST_A_TOKEN - 1)
    session.execute(delete(SignIn).where((SignIn.expires_at < now()) | (own & SignIn.digest.not_in(kept))))
    session.add(
        SignIn(
            digest=digest_of(secret),
            token_digest=caller.token_digest,
            expires_at=now() + (LINK_LIFETIME if as_link else LIFETIME),
            is_link=as_link,
            sealed_key=_sealed(caller.token_key, secret),
        )
    )
    return secret


def _sealed(key: bytes, secret: str) -> bytes:
    """Seal a key, or open a sealed one. Each secret seals only one."""
    pad = hmac.digest(secret.strip().encode(), b"seal", "sha256")
    return bytes(a ^ b for a, b in zip(key, pad, strict=False))


def signed_in(session: Session, secret: str, *, as_link: bool = False) -> Caller:
    """Return whose sign-in this is. One that has ended is no error: the visitor is anonymous again."""
    alive = SignIn.digest == digest_of(secret), SignIn.expires_at > now(), SignIn.is_link == as_link
    found = session.execute(select(User, SignIn).select_from(User).join(Token).join(SignIn).where(*alive)).first()
    if found is None:
        return ANONYMOUS
    user, stored = found
    key = _sealed(stored.sealed_key or b"", secret)
    return Caller(user.id, user.name, user.admin, token_key=key, token_digest=stored.token_digest)


def sign_out(session: Session, secret: str) -> None:
    session.execute(delete(SignIn).where(SignIn.digest == digest_of(secret)))
