"""The one way into a use case: its rule is checked, and then it runs in its transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy.orm import Session

from arena.league.accounts import ANONYMOUS, Caller, authenticate
from arena.league.reports.server import ServerInfo
from arena.league.use_cases.permissions import Rule
from arena.settings import Settings
from arena.store.database import Database

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class Arena(NamedTuple):
    """What the use cases work on. A front passes it along, and leaves its database alone."""

    database: Database
    settings: Settings
    info: ServerInfo


class Call(NamedTuple):
    """One permitted call, with its open transaction."""

    arena: Arena
    caller: Caller
    session: Session


def identify(arena: Arena, token: str | None) -> Caller:
    """Return whose token this is. A missing or bad one gives an anonymous caller, for the rules to judge."""
    if not token:
        return ANONYMOUS
    with arena.database.read() as session:
        return authenticate(session, token)


@dataclass(frozen=True)
class UseCase(Generic[Request, Reply]):
    """Something that a caller may ask for. Make one with `reads`, `writes` or `in_steps`."""

    rule: Rule
    _run: Callable[[Arena, Caller, Request], Reply]

    def __post_init__(self) -> None:
        _require_rule(self.rule)

    def admit(self, caller: Caller) -> None:
        """Refuse a caller whom no request would get through, so that a front can do so before it reads one."""
        self.rule.check_caller(caller)

    def __call__(self, arena: Arena, caller: Caller, request: Request) -> Reply:
        self.admit(caller)
        return self._run(arena, caller, request)


def reads(rule: Rule) -> Callable[[Callable[[Call, Request], Reply]], UseCase[Request, Reply]]:
    """Declare a use case that reads one snapshot."""
    return _in_one_transaction(rule, write=False)


def writes(rule: Rule) -> Callable[[Callable[[Call, Request], Reply]], UseCase[Request, Reply]]:
    """Declare a use case that is one write, committed unless it raises."""
    return _in_one_transaction(rule, write=True)


def in_steps(rule: Rule) -> Callable[[Callable[[Arena, Caller, Request], Reply]], UseCase[Request, Reply]]:
    """Declare a use case that opens several transactions itself, as it is too slow to hold one throughout."""
    _require_rule(rule)

    def declare(body: Callable[[Arena, Caller, Request], Reply]) -> UseCase[Request, Reply]:
        def run(arena: Arena, caller: Caller, request: Request) -> Reply:
            if rule.check_request:
                with arena.database.read() as session:
                    rule.check_request(session, caller, request)
            return body(arena, caller, request)

        return UseCase(rule, run)

    return declare


def _in_one_transaction(
    rule: Rule, write: bool
) -> Callable[[Callable[[Call, Request], Reply]], UseCase[Request, Reply]]:
    _require_rule(rule)

    def declare(body: Callable[[Call, Request], Reply]) -> UseCase[Request, Reply]:
        def run(arena: Arena, caller: Caller, request: Request) -> Reply:
            with arena.database.write() if write else arena.database.read() as session:
                if rule.check_request:
                    rule.check_request(session, caller, request)
                return body(Call(arena, caller, session), request)

        return UseCase(rule, run)

    return declare


def _require_rule(rule: object) -> None:
    if not isinstance(rule, Rule):
        raise TypeError(f"A use case needs an access rule, such as ANYONE or ADMIN, not {rule!r}.")
