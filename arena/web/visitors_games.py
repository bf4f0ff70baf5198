"""The games that visitors are playing against the house, and the limits on what they may cost."""

import asyncio
import math
import secrets
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic, thread_time
from typing import TypeVar

from fastapi import Request

from arena.games.deals import KeyedDeal, new_key
from arena.games.game import Variant
from arena.league.errors import LimitError, NotFoundError
from arena.table.game import REPLY_STEP_SECONDS, TableGame
from arena.table.opponents import HouseOpponents
from arena.web.attempts import Attempts, TooManyAttemptsError

Result = TypeVar("Result")


@dataclass(frozen=True)
class PlayLimits:
    core_share: float = 0.1
    """Of one core, for all visitors together."""
    burst_seconds: float = 2.0
    """The CPU time that can be saved up."""
    address_seconds: float = 3.0
    """The CPU time of one address in a minute."""
    new_games: int = 60
    """For one address in ten minutes."""
    games: int = 1000
    idle_seconds: float = 600
    """When there is no room, a game that has been left alone for this long gives way to a new one."""
    reply_step: float = REPLY_STEP_SECONDS


_LEAST_CHARGE_SECONDS = 0.003


class TablesBusyError(TooManyAttemptsError):
    def __init__(self, seconds: int) -> None:
        LimitError.__init__(self, "The tables are busy, and the arena's matches come first. Try again in a moment.")
        self.seconds = seconds


@dataclass
class VisitorsGame:
    contest_id: int
    title: str
    rival: str
    game: TableGame
    used_at: float


class VisitorsGames:
    """They are kept in memory alone, and all their work is done on one thread, through `run`."""

    def __init__(self, limits: PlayLimits, clock: Callable[[], float] = monotonic) -> None:
        self.limits, self._clock = limits, clock
        self._thread = ThreadPoolExecutor(1, "play")
        self._games: OrderedDict[str, VisitorsGame] = OrderedDict()
        """The one that has been idle longest comes first."""
        self._starts = Attempts("new games", limits.new_games, seconds=600)
        self._charges = Attempts("moves and hints", round(limits.address_seconds / _LEAST_CHARGE_SECONDS), seconds=60)
        self._credit, self._credited_at = limits.burst_seconds, clock()

    async def run(self, request: Request, work: Callable[[], Result]) -> Result:
        """Do the work and charge its CPU time, or refuse if the address or all visitors have had their share."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._charged, request, work)

    def _charged(self, request: Request, work: Callable[[], Result]) -> Result:
        self._charges.check(request)
        limits, now = self.limits, self._clock()
        self._credit = min(self._credit + (now - self._credited_at) * limits.core_share, limits.burst_seconds)
        self._credited_at = now
        if self._credit <= 0:
            raise TablesBusyError(int(-self._credit / limits.core_share) + 1)
        started = thread_time()
        try:
            return work()
        finally:
            cost = max(thread_time() - started, _LEAST_CHARGE_SECONDS)
            self._credit -= cost
            for _ in range(math.ceil(cost / _LEAST_CHARGE_SECONDS)):
                self._charges.count(request)

    def start(self, request: Request, contest_id: int, variant: Variant, title: str, rival: str) -> str:
        """Deal a game with the house bot `rival` in every other seat, and return its key, which nobody can guess."""
        self._starts.check(request)
        own = secrets.randbelow(variant.players)

        def bots(stand_in: str | None) -> list[str | None]:
            return [stand_in if seat == own else rival for seat in range(variant.players)]

        game = TableGame(variant, KeyedDeal(new_key()), bots(None), lambda stand_in: HouseOpponents(bots(stand_in)))
        self._make_room()
        self._starts.count(request)
        key = secrets.token_urlsafe(16)
        self._games[key] = VisitorsGame(contest_id, title, rival, game, self._clock())
        return key

    def find(self, contest_id: int, key: str) -> VisitorsGame:
        found = self._games.get(key)
        if found is None or found.contest_id != contest_id:
            raise NotFoundError("There is no such game. Games are not kept for long; choose Play to start another.")
        found.used_at = self._clock()
        self._games.move_to_end(key)
        return found

    def _make_room(self) -> None:
        if len(self._games) >= self.limits.games:
            if self._clock() - next(iter(self._games.values())).used_at < self.limits.idle_seconds:
                raise LimitError("Every table is taken. Try again in a few minutes, or play with `arena table`.")
            self._games.popitem(last=False)
