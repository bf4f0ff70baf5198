"""The seat interface: all that a table knows about who is playing, and how they are reached."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.bots.house import Policy
from arena.games.actions import Action
from arena.protocol.faults import FaultKind, cause_text
from arena.referee.games import Chair
from arena.referee.matches import Offence


class BotFaultError(Exception):
    """The bot can play no more, by its own fault. As text it completes "The bot ..."."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(cause_text(kind, detail))
        self.offence = Offence(kind, detail)


@dataclass
class Reply:
    """What a seat made of the turns put to it."""

    chairs: Sequence[Chair]
    """Those whose turns it took, which may be fewer than it was offered."""
    actions: Sequence[Action | None]
    """For each of them; None where the answer was late or illegal."""
    seconds: float
    offence: Offence | None = None
    crashed: list[Chair] = field(default_factory=list)


class Seat(ABC):
    """One bot for one rotation of a batch of matches. Any other error than BotFaultError is the host's."""

    async def open(self) -> None:  # noqa: B027
        """Wait until the bot is ready, or raise BotFaultError."""

    @abstractmethod
    async def ask(self, waiting: Sequence[Chair]) -> Reply:
        """Decide the turns of some of the first chairs, which are of one variant, or raise BotFaultError."""

    def tell(self, chair: Chair, forfeited: bool) -> None:  # noqa: B027
        """Take note that this chair's game has ended."""

    async def close(self) -> str:
        """Let the bot go, whatever state it is in, and return what it printed."""
        return ""


class HouseSeat(Seat):
    """A house bot, which plays in the referee's own process."""

    _SLICE_SECONDS = 0.005

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    async def ask(self, waiting: Sequence[Chair]) -> Reply:
        await asyncio.sleep(0)  # The other seats' streams share this thread.
        started = time.perf_counter()
        actions = []
        for chair in waiting:
            actions.append(self._policy(chair.view(), chair.game.legal, chair.rng()))
            if time.perf_counter() - started > self._SLICE_SECONDS:
                break
        return Reply(waiting[: len(actions)], actions, time.perf_counter() - started)
