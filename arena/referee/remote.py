"""A bot that dials in: its presence and clock at the server, the links that reach it there, and its practice games."""

import asyncio
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc

from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.protocol.conditions import Conditions
from arena.protocol.faults import FaultKind, fault_text
from arena.protocol.relay.v1 import relay_pb2, relay_pb2_grpc
from arena.protocol.v1 import referee_pb2 as pb
from arena.ratings.intervals import score_tallies
from arena.referee.agents import BotFaultError, Wishes
from arena.referee.dispatcher import play_matches
from arena.referee.house import FILLER, house_player
from arena.referee.linked import Exchange, Link, LinkedAgent
from arena.referee.matches import Match, Player
from arena.referee.streams import BotStream

_TICK_SECONDS = 0.005
_SLACK_SECONDS = 0.002  # An idle loop's timers are up to a millisecond late.
_LATENCY_SECONDS = 0.5
_GRACE_REFILL = 0.05
"""Seconds of grace regained for each second connected. It is slow, so that hanging up buys no time to think."""
_MOST_UNSENT_MESSAGES = 64
_RELAY_QUEUE_SECONDS = 600.0
MOST_PRACTICE_DEALS = 200
_DEFAULT_PRACTICE_DEALS = 10
_PRACTICE_GAMES_IN_FLIGHT = 64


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


class RemoteBot(Link):
    """One remote bot at the server. It outlives its streams, so that a dropped one can resume."""

    def __init__(self, grace_seconds: float, clock: LoopClock, away_since: float) -> None:
        self._full_grace, self._clock = grace_seconds, clock
        self._stream: BotStream | None = None
        self._returned = asyncio.Event()
        self._exchanging = asyncio.Lock()
        self._unsent: list[bytes] = []
        self._grace = grace_seconds
        self._state_since = away_since
        self._kept_a_table_waiting = False
        self._owes_an_answer = False

    @property
    def online(self) -> bool:
        return self._stream is not None and not self._stream.ended.done()

    def attach(self, stream: BotStream) -> None:
        if self._stream:
            self._stream.finish("The bot has connected again from elsewhere.")
            self._detach(self._stream)
        # Only an absence that kept a table waiting uses up grace. After a forfeit, the bot starts afresh.
        away = time.monotonic() - self._state_since if self._kept_a_table_waiting else 0.0
        self._grace = self._grace - away if away < self._grace else self._full_grace
        self._kept_a_table_waiting = False
        self._stream, self._state_since = stream, time.monotonic()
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

    async def _connected(self) -> BotStream:
        while self._stream is None or self._stream.ended.done():
            if self._stream:
                self._detach(self._stream)
            self._kept_a_table_waiting = True
            try:
                await asyncio.wait_for(self._returned.wait(), self._state_since + self._grace - time.monotonic())
            except TimeoutError:
                self._unsent.clear()
                detail = f"was disconnected for more than {self._full_grace:.0f} s"
                raise BotFaultError(FaultKind.DISCONNECTED, detail) from None
        return self._stream

    async def open(self) -> Wishes:
        return (await self._connected()).wishes

    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        async with self._exchanging:
            with self._clock.running():
                return await self._exchange(message_id, message, seconds + _LATENCY_SECONDS)

    async def _exchange(self, message_id: int, message: bytes, limit: float) -> Exchange:
        used = 0.0
        while True:
            stream = await self._connected()
            started = self._clock.now()
            answers = stream.ask(message_id, message)
            await self._clock.wait([answers, stream.ended], limit - used)
            in_time = answers.done()
            if not (in_time or self._owes_an_answer):
                # Wait on, since a lost network looks like a slow bot until the stream drops. If the bot is only slow,
                # it would otherwise be late for the next two messages too, and forfeit.
                await self._clock.wait([answers, stream.ended], self._grace)
            elapsed = self._clock.now() - started
            if answers.done() or not stream.ended.done():
                break
            stream.raise_any_fault()
            excused = min(elapsed, self._grace)
            self._grace -= excused
            used += elapsed - excused
        self._owes_an_answer = not answers.done()
        used += elapsed
        return Exchange(answers.result(), used) if in_time else Exchange(None, used, _lateness(used))

    def send(self, message: bytes) -> None:
        if self._stream:
            self._stream.send(message)
        elif len(self._unsent) < _MOST_UNSENT_MESSAGES:
            self._unsent.append(message)

    async def close(self) -> str:
        return ""


def _lateness(seconds: float) -> str:
    return f"gave no answer for {seconds:.2f} s"


def _raise_any_forfeit(reply: relay_pb2.FindResponse | relay_pb2.AskResponse) -> None:
    if reply.HasField("forfeit"):
        raise BotFaultError(FaultKind(reply.forfeit.kind), reply.forfeit.detail)


class RelayLink(Link):
    """From a worker to a RemoteBot. A failed call is the host's fault, and is raised as it is."""

    def __init__(self, channel: grpc.aio.Channel, secret: str, version_id: int) -> None:
        self._relay = relay_pb2_grpc.RelayStub(channel)
        self._metadata = (("authorization", f"Bearer {secret}"),)
        self._version_id = version_id
        self._unsent: list[bytes] = []

    async def open(self) -> Wishes:
        request = relay_pb2.FindRequest(version_id=self._version_id)
        found = await self._relay.Find(request, metadata=self._metadata, timeout=_RELAY_QUEUE_SECONDS)
        _raise_any_forfeit(found)
        return Wishes(found.max_turns, found.text)

    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        await self._flush()
        request = relay_pb2.AskRequest(version_id=self._version_id, message=message, id=message_id, seconds=seconds)
        reply = await self._relay.Ask(request, metadata=self._metadata, timeout=seconds + _RELAY_QUEUE_SECONDS)
        _raise_any_forfeit(reply)
        if not reply.HasField("answers"):
            return Exchange(None, reply.seconds, _lateness(reply.seconds))
        return Exchange(pb.Answers.FromString(reply.answers), reply.seconds)

    def send(self, message: bytes) -> None:
        self._unsent.append(message)

    async def _flush(self) -> None:
        while self._unsent:
            request = relay_pb2.TellRequest(version_id=self._version_id, message=self._unsent.pop(0))
            await self._relay.Tell(request, metadata=self._metadata, timeout=30)

    async def close(self) -> str:
        try:
            await self._flush()
        except grpc.RpcError:
            self._unsent.clear()  # The games stand even if the bot never hears how they ended.
        return ""


async def practise(link: Link, ladders: Mapping[Variant, Conditions], deals: int) -> str:
    """Play a match of each variant under its conditions, and return the scores in words."""
    house, matches = house_player(FILLER), []
    for variant, conditions in ladders.items():
        players = [Player("you", partial(LinkedAgent, link, conditions)), *[house] * (variant.players - 1)]
        fresh_deals = MatchDeals(new_key(), variant.players, fresh_attempt=1)
        matches.append(Match(variant, players, fresh_deals, deals or _DEFAULT_PRACTICE_DEALS))
        await play_matches(matches[-1:], _PRACTICE_GAMES_IN_FLIGHT)
    return "\n".join(["Practice against house:heuristic is over.", *map(_summary, matches)])


def _summary(match: Match) -> str:
    evidence = match.evidence_by_position()
    score, low, high = score_tallies(evidence)[0].interval()
    line = f"{match.variant.spec}: score {score:+.3f} (95%: {low:+.3f} to {high:+.3f}) in {match.games} games"
    return "\n  ".join([line, *map(fault_text, match.conduct[0].faults)])
