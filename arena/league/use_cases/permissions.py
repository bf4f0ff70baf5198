"""The access rules: who may call a use case."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from arena.league.accounts import Caller
from arena.league.bots.lookup import find_bot, split_version
from arena.league.bots.submissions import find_submission


@dataclass(frozen=True)
class Rule:
    """Two checks, each of which refuses by raising."""

    check_caller: Callable[[Caller], None]
    """Runs before any transaction, so that a stranger never waits for the write lock."""
    check_request: Callable[[Session, Caller, Any], None] | None = None
    """Runs in the use case's transaction, for what depends on the thing that is asked for."""


def _owns_bot(session: Session, caller: Caller, request: Any) -> None:
    caller.require_owner(find_bot(session, request.bot))


def _owns_challenger(session: Session, caller: Caller, request: Any) -> None:
    caller.require_owner(find_bot(session, split_version(request.bot)[0]))


def _owns_submission(session: Session, caller: Caller, request: Any) -> None:
    caller.require_owner(find_submission(session, request.id).version.bot)


ANYONE = Rule(lambda _: None)
USER = Rule(Caller.require_user)
ADMIN = Rule(Caller.require_admin)
BOT_OWNER = Rule(Caller.require_user, _owns_bot)
"""The owner of `request.bot`, or an admin."""
CHALLENGER_OWNER = Rule(Caller.require_user, _owns_challenger)
"""The same, where `request.bot` may name a version."""
SUBMISSION_OWNER = Rule(Caller.require_user, _owns_submission)
"""The owner of the submission `request.id`, or an admin."""
SERVER = Rule(Caller.require_server)
"""The arena's own processes. No token passes it, not even an admin's."""
