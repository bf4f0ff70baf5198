"""The relay between a worker's table and a remote bot's stream at the server: both of its ends."""

import asyncio
from contextlib import suppress

import grpc

from arena.protocol.faults import FaultKind
from arena.protocol.relay.v1 import relay_pb2_grpc
from arena.protocol.relay.v1.relay_pb2 import Absence, Forfeit, SeatRequest, SeatResponse
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotAwayError, BotFaultError, Wishes
from arena.referee.linked import Exchange, Link
from arena.referee.remote import RemoteBot

SeatContext = grpc.aio.ServicerContext[SeatRequest, SeatResponse]

_CLOSING_SECONDS = 5.0


class RelayLostError(Exception):
    """The server did not answer, which is the host's fault."""

    def __init__(self, code: grpc.StatusCode) -> None:
        super().__init__(f"the relay ended with {code.name}")
        self.code = code


class RelayLink(Link):
    """The worker's end."""

    def __init__(self, channel: grpc.aio.Channel, secret: str, version_id: int) -> None:
        self._relay, self._secret, self._version_id = relay_pb2_grpc.RelayStub(channel), secret, version_id
        self._unsent: list[bytes] = []
        self._replies: asyncio.Queue[SeatResponse | None] = asyncio.Queue()
        self._reading: asyncio.Task[None] | None = None
        self._is_asking = False

    async def open(self) -> Wishes:
        self._call = self._relay.Seat(metadata=(("authorization", f"Bearer {self._secret}"),))
        self._reading = asyncio.create_task(self._read())
        reply = await self._ask(SeatRequest(version_id=self._version_id))
        return Wishes(reply.max_turns, reply.text)

    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        notice = self._unsent.pop() if len(self._unsent) == 1 else b""
        await self._flush()
        reply = await self._ask(SeatRequest(notice=notice, turns=message, id=message_id, seconds=seconds))
        if not reply.HasField("answers"):
            return Exchange(None, reply.seconds, f"gave no answer for {reply.seconds:.2f} s", reply.round_trip_seconds)
        return Exchange(pb.Answers.FromString(reply.answers), reply.seconds, "", reply.round_trip_seconds)

    def send(self, message: bytes) -> None:
        self._unsent.append(message)

    async def close(self) -> str:
        if self._reading:
            # The games stand even if the bot never hears how they ended.
            if not self._is_asking:
                await self._flush()
                with suppress(grpc.RpcError, asyncio.InvalidStateError):
                    await self._call.done_writing()
                await asyncio.wait([self._reading], timeout=_CLOSING_SECONDS)
            self._reading.cancel()
            self._call.cancel()
        return ""

    async def _read(self) -> None:
        try:
            with suppress(grpc.RpcError):
                async for reply in self._call:
                    self.leaving |= reply.leaving
                    if not reply.leaving:
                        self._replies.put_nowait(reply)
        finally:
            self._replies.put_nowait(None)

    async def _write(self, request: SeatRequest) -> None:
        with suppress(grpc.RpcError, asyncio.InvalidStateError):  # The reader reports that the stream has ended.
            await self._call.write(request)

    async def _flush(self) -> None:
        while self._unsent:
            await self._write(SeatRequest(notice=self._unsent.pop(0)))

    async def _ask(self, request: SeatRequest) -> SeatResponse:
        self._is_asking = True
        await self._write(request)
        if (reply := await self._replies.get()) is None:
            raise RelayLostError(await self._call.code())
        self._is_asking = False
        if reply.HasField("forfeit"):
            raise BotFaultError(FaultKind(reply.forfeit.kind), reply.forfeit.detail)
        if reply.HasField("absence"):
            raise BotAwayError(reply.absence.saw_turns)
        return reply


async def serve_seat(bot: RemoteBot, context: SeatContext) -> None:
    """The server's end, once the first request has named the bot."""
    writing = asyncio.Lock()

    async def write(reply: SeatResponse) -> None:
        async with writing:
            await context.write(reply)

    async def announce_leaving() -> None:
        await bot.leaving.wait()
        with suppress(grpc.aio.BaseError, grpc.RpcError):
            await write(SeatResponse(leaving=True))

    with bot.seated():
        await write(await _reply_to(None, bot))
        announcing = asyncio.create_task(announce_leaving())
        try:
            while isinstance(request := await context.read(), SeatRequest):
                if request.notice:
                    bot.send(request.notice)
                if request.turns:
                    # If the worker hangs up, the bot still finishes thinking before another table's clock starts.
                    await write(await asyncio.shield(_reply_to(request, bot)))
        finally:
            announcing.cancel()


async def _reply_to(request: SeatRequest | None, bot: RemoteBot) -> SeatResponse:
    try:
        if request is None:
            return SeatResponse(**(await bot.wishes())._asdict())
        answers, seconds, _, round_trip = await bot.exchange(request.id, request.turns, request.seconds)
    except BotFaultError as fault:
        return SeatResponse(forfeit=Forfeit(**fault.offence._asdict()))
    except BotAwayError as away:
        return SeatResponse(absence=Absence(saw_turns=away.saw_turns))
    serialised = answers.SerializeToString() if answers else None
    return SeatResponse(answers=serialised, seconds=seconds, round_trip_seconds=round_trip)
