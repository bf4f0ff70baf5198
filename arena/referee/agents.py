"""Agents: whoever decides for a player, be it a house bot in this process or a bot at the end of a link."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.bots.house import Policy
from arena.games.actions import Action
from arena.protocol import DEFAULT_MAX_TURNS
from arena.protocol.faults import FaultKind, cause_text
from arena.referee.games import Seat
from arena.referee.matches import Offence
from arena.referee.pace import Pace


class BotFaultError(Exception):
    """The bot can play no more, by its own fault. As text it completes "The bot ..."."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(cause_text(kind, detail))
        self.offence = Offence(kind, detail)


class BotAwayError(Exception):
    """A remote bot has gone. That is no fault, and its matches wait for it."""

    def __init__(self, saw_turns: bool = False) -> None:
        self.saw_turns = saw_turns
        self.unanswered: Sequence[Seat] = ()
        """The seats whose turns it saw."""


class Wishes(NamedTuple):
    """How a bot wants its turns, as its Hello says."""

    max_turns: int = DEFAULT_MAX_TURNS
    text: bool = False


@dataclass
class Reply:
    """What an agent made of the turns put to it."""

    seats: Sequence[Seat]
    """Those whose turns it took, which may be fewer than it was offered."""
    actions: Sequence[Action | None]
    """For each of them; None where the answer was late or illegal."""
    seconds: float
    offence: Offence | None = None
    crashed: list[Seat] = field(default_factory=list)
    notes: Sequence[str] = ()
    """For the first of the seats, in order; empty where the bot attached none."""


class Agent(ABC):
    """One bot for one rotation of a batch, or for all of a remote one. Errors but the two above are the host's."""

    pace: Pace | None = None
    """Set once it is open, if it is sent messages."""

    @property
    def leaving(self) -> bool:
        """Whether it wants no new games."""
        return False

    async def open(self) -> None:  # noqa: B027
        """Wait until the bot is ready, or raise BotFaultError."""

    @abstractmethod
    async def ask(self, waiting: Sequence[Seat]) -> Reply:
        """Decide the turns of some of the first seats, which are of one variant, or raise BotFaultError."""

    def tell(self, seat: Seat, forfeited: bool) -> None:  # noqa: B027
        """Take note that this seat's game has ended."""

    async def close(self) -> str:
        """Let the bot go, whatever state it is in, and return what it printed."""
        return ""


class HouseAgent(Agent):
    """A house bot, which plays in the referee's own process."""

    _SLICE_SECONDS = 0.005

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    async def ask(self, waiting: Sequence[Seat]) -> Reply:
        await asyncio.sleep(0)  # The other agents' streams share this thread.
        started = time.perf_counter()
        actions = []
        for seat in waiting:
            actions.append(self._policy(seat.view(), seat.game.legal, seat.rng()))
            if time.perf_counter() - started > self._SLICE_SECONDS:
                break
        return Reply(waiting[: len(actions)], actions, time.perf_counter() - started)
