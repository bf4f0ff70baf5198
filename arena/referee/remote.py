"""A bot that dials in, at the server: its presence, its clock and its network's delay."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotAwayError, Wishes
from arena.referee.linked import Exchange
from arena.referee.streams import BotStream

_TICK_SECONDS = 0.005
_SLACK_SECONDS = 0.002  # An idle loop's timers are up to a millisecond late.
_MOST_DELAY_SECONDS = 0.5
"""A bot could hold back its replies to pings, so no more than this is believed."""
_PINGS_KEPT, _SECONDS_BETWEEN_PINGS, _PING_PATIENCE_SECONDS = 3, 3.0, 2.0
_GRACE_REFILL = 0.05
"""Seconds of grace regained for each second connected. It is slow, so that hanging up buys no time to think."""
_MOST_UNSENT_MESSAGES = 64


class LoopClock:
    """A clock that stands still while the event loop is late, so that a bot is not charged for the server's delays.

    A timer ticks while anyone is being timed. Time by which a tick is overdue is not counted.
    """

    def __init__(self) -> None:
        self._users = 0
        self._uncounted_seconds = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._overdue_at = 0.0

    def now(self) -> float:
        moment = time.monotonic()
        return (min(moment, self._overdue_at) if self._timer else moment) - self._uncounted_seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        self._users += 1
        if self._timer is None:
            self._schedule(time.monotonic())
        try:
            yield
        finally:
            self._users -= 1

    async def wait(self, futures: Collection[asyncio.Future[Any]], seconds: float) -> None:
        """Wait until one of the futures is done, or this clock has run for so long."""
        with self.running():
            deadline = self.now() + seconds
            while (left := deadline - self.now()) > 0 and not any(future.done() for future in futures):
                await asyncio.wait(futures, timeout=left, return_when=asyncio.FIRST_COMPLETED)

    def _schedule(self, moment: float) -> None:
        self._overdue_at = moment + _TICK_SECONDS + _SLACK_SECONDS
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        moment = time.monotonic()
        self._uncounted_seconds += max(moment - self._overdue_at, 0.0)
        self._timer = None
        if self._users:
            self._schedule(moment)


class RemoteBot:
    """One remote bot at the server. It outlives its streams, so that a dropped one can resume."""

    def __init__(self, grace_seconds: float, silence_seconds: float, clock: LoopClock, away_since: float) -> None:
        """`silence_seconds` is how long the server may take to notice that a stream's network is gone."""
        self._full_grace, self._silence_seconds, self._clock = grace_seconds, silence_seconds, clock
        self._stream: BotStream | None = None
        self._returned = asyncio.Event()
        self._exchanging = asyncio.Lock()
        self._unsent: list[bytes] = []
        self._grace = grace_seconds
        self._state_since = away_since
        self._kept_a_table_waiting = False
        self._owes_an_answer = False
        self._delays: deque[float] = deque(maxlen=_PINGS_KEPT)
        self._ping_at = 0.0
        self._tables = 0
        self.leaving = asyncio.Event()

    @property
    def connected(self) -> bool:
        return self._stream is not None and not self._stream.ended.done()

    @property
    def online(self) -> bool:
        """Whether it takes new games."""
        return self.connected and not self.leaving.is_set()

    def attach(self, stream: BotStream) -> None:
        if self._stream:
            self._stream.finish("The bot has connected again from elsewhere.")
            self._detach(self._stream)
        if self._kept_a_table_waiting:  # No other absence uses up grace.
            self._grace = max(self._grace - (time.monotonic() - self._state_since), 0.0)
        self._kept_a_table_waiting = self._owes_an_answer = False
        self._stream, self._state_since, self._ping_at = stream, time.monotonic(), 0.0
        self._delays.clear()
        self.leaving.clear()
        stream.ended.add_done_callback(lambda _: self._detach(stream))
        for message in self._unsent:
            stream.send(message)
        self._unsent.clear()
        self._returned.set()

    def _detach(self, stream: BotStream) -> None:
        if stream is self._stream:
            now = time.monotonic()
            self._grace = min(self._grace + (now - self._state_since) * _GRACE_REFILL, self._full_grace)
            self._stream, self._state_since = None, now
            self._returned.clear()

    def dismiss(self, reason: str) -> None:
        if self._stream:
            self._stream.finish(reason)

    def leave(self) -> None:
        """Have its tables start no new game, and say goodbye when the last has let it go."""
        self.leaving.set()
        self._see_off()

    @contextmanager
    def seated(self) -> Iterator[None]:
        self._tables += 1
        try:
            yield
        finally:
            self._tables -= 1
            self._see_off()

    def _see_off(self) -> None:
        if self.leaving.is_set() and not self._tables:
            self.dismiss("Its games have ended. Any unfinished matches go on when it connects again.")

    async def _connected(self, saw_turns: bool = False) -> BotStream:
        while self._stream is None or self._stream.ended.done():
            if self._stream:
                self._detach(self._stream)
            self._kept_a_table_waiting = True
            grace = 0.0 if self.leaving.is_set() else self._grace
            try:
                await asyncio.wait_for(self._returned.wait(), self._state_since + grace - time.monotonic())
            except TimeoutError:
                raise BotAwayError(saw_turns) from None
        return self._stream

    async def wishes(self) -> Wishes:
        """Wait for the bot, or raise BotAwayError."""
        stream = await self._connected()
        if self.leaving.is_set():
            raise BotAwayError
        return stream.wishes

    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        """Send Turns and wait for their Answers, or raise BotFaultError or BotAwayError."""
        async with self._exchanging:
            with self._clock.running():
                return await self._exchange(message_id, message, seconds)

    async def _exchange(self, message_id: int, message: bytes, limit: float) -> Exchange:
        used, saw_turns = 0.0, False
        while True:
            stream = await self._connected(saw_turns)
            # Hanging up on the ping counts as hanging up on the turns, or a bot could hold its table for ever.
            started, saw_turns = self._clock.now(), True
            delay = await self._delay_of(stream)
            if not stream.ended.done():
                started = self._clock.now()
            answers = stream.ask(message_id, message)
            await self._clock.wait([answers, stream.ended], limit + delay - used)
            in_time = answers.done()
            if not (in_time or self._owes_an_answer):
                # Wait on, since a lost network looks like a slow bot until the stream drops. If the bot is only slow,
                # it would otherwise be late for the next two messages too, and forfeit.
                await self._clock.wait([answers, stream.ended], max(self._full_grace, self._silence_seconds - limit))
            elapsed = self._clock.now() - started
            if answers.done() or not stream.ended.done():
                break
            stream.raise_any_fault()
            excused = min(elapsed, self._grace)
            self._grace, used = self._grace - excused, used + elapsed - excused
            if used > limit:
                raise BotAwayError(saw_turns)
        self._owes_an_answer = not answers.done()
        return Exchange(answers.result() if in_time else None, max(used + elapsed - delay, 0.0), "", elapsed)

    async def _delay_of(self, stream: BotStream) -> float:
        """Return the round trip of the quickest recent ping. One is sent between messages, every few seconds."""
        if stream.wants_pings and not self._owes_an_answer and (started := self._clock.now()) > self._ping_at:
            ping = pb.Ping(id=1 + secrets.randbits(52))
            reply = stream.ask(ping.id, pb.PlayResponse(ping=ping).SerializeToString())
            await self._clock.wait([reply, stream.ended], _PING_PATIENCE_SECONDS)
            if reply.done():
                self._delays.append(min(self._clock.now() - started, _MOST_DELAY_SECONDS))
            self._ping_at = self._clock.now() + _SECONDS_BETWEEN_PINGS
        return min(self._delays, default=0.0)

    def send(self, message: bytes) -> None:
        if self._stream:
            self._stream.send(message)
        elif len(self._unsent) < _MOST_UNSENT_MESSAGES:
            self._unsent.append(message)
