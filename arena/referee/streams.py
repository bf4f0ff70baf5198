"""The referee's end of one bot's Play stream, over gRPC or in the plain frames that a hosted Python bot sends."""

import asyncio
import socket
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast

import grpc
from google.protobuf.message import DecodeError

from arena import __version__
from arena.protocol import DEFAULT_MAX_TURNS, MAX_MESSAGE_BYTES, MOST_TURNS, PROTOCOL_VERSION
from arena.protocol.faults import FaultKind
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.wire import LENGTH_BYTES, framed
from arena.referee.agents import BotFaultError, Wishes

Context = grpc.aio.ServicerContext[bytes, bytes]

REFEREE_SERVICE = pb.DESCRIPTOR.services_by_name["Referee"].full_name
_MOST_STRAY_ANSWERS = 100
_MOST_UNREAD_BYTES = 16 * MAX_MESSAGE_BYTES
_PEEK = socket.MSG_PEEK | socket.MSG_DONTWAIT


def referee_handler(play: Callable[[Context], Awaitable[None]]) -> grpc.GenericRpcHandler:
    """Serve Referee.Play on raw bytes, so that turns are serialised once and a malformed message is the bot's fault."""

    async def handle(_requests: object, context: Context) -> None:
        await play(context)

    return grpc.method_handlers_generic_handler(
        REFEREE_SERVICE, {"Play": grpc.stream_stream_rpc_method_handler(handle)}
    )


def goodbye(reason: str) -> bytes:
    return pb.PlayResponse(goodbye=pb.Goodbye(reason=reason)).SerializeToString()


class StreamClosedError(BotFaultError):
    def __init__(self) -> None:
        super().__init__(
            FaultKind.DISCONNECTED,
            f"closed its stream, or had it closed for a message of over {MAX_MESSAGE_BYTES >> 20} MB",
        )


class MalformedError(BotFaultError):
    def __init__(self, size: int) -> None:
        super().__init__(FaultKind.PROTOCOL, f"sent {size} bytes that are not a PlayRequest")


class IncompatibleError(BotFaultError):
    def __init__(self, spoken: int) -> None:
        super().__init__(
            FaultKind.PROTOCOL,
            f"speaks protocol version {spoken}, and this arena ({__version__}) speaks {PROTOCOL_VERSION}. "
            f"Set Hello.protocol_version, or get the matching SDK and .proto files from the server's home page",
        )


def check_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        raise BotFaultError(FaultKind.PROTOCOL, f"sent a message of over {MAX_MESSAGE_BYTES >> 20} MB")


def parse_request(data: bytes) -> pb.PlayRequest:
    check_size(len(data))
    try:
        return pb.PlayRequest.FromString(data)
    except DecodeError:
        raise MalformedError(len(data)) from None


class Conversation(ABC):
    """The rules of the stream, whatever carries it. Nothing here waits for the bot, except `read_hello` and `run`."""

    def __init__(self) -> None:
        self._expected: tuple[int, asyncio.Future[pb.Answers]] | None = None
        self._strays = 0
        self.wishes = Wishes()
        self.wants_pings = False
        self.on_leave: Callable[[], object] = lambda: None
        self.ended: asyncio.Future[BotFaultError] = asyncio.get_running_loop().create_future()
        """Resolves when the stream ends, to the fault that the bot is charged with if it is asked anything more."""

    @property
    @abstractmethod
    def unwritten_bytes(self) -> int:
        """How many bytes have been sent, and not yet taken by the transport."""

    @abstractmethod
    def has_input(self) -> bool | None:
        """Say whether something from the bot is waiting to be read, or None if that cannot be told."""

    @abstractmethod
    async def run(self) -> None:
        """Carry messages until the stream ends."""

    @abstractmethod
    async def _read_first(self) -> pb.PlayRequest: ...

    @abstractmethod
    def _write(self, message: bytes | None) -> None:
        """Write a message without waiting or, for None, end the stream after what has been written."""

    async def read_hello(self) -> pb.Hello:
        request = await self._read_first()
        if not request.HasField("hello"):
            raise BotFaultError(FaultKind.PROTOCOL, "did not begin with a Hello")
        if request.hello.protocol_version != PROTOCOL_VERSION:
            raise IncompatibleError(request.hello.protocol_version)
        self.wishes = Wishes(min(request.hello.max_turns or DEFAULT_MAX_TURNS, MOST_TURNS), request.hello.text)
        self.wants_pings = request.hello.pings
        return request.hello

    def welcome(self, welcome: pb.Welcome) -> None:
        welcome.server_version = __version__
        self.send(pb.PlayResponse(welcome=welcome).SerializeToString())

    def send(self, message: bytes) -> None:
        if self.unwritten_bytes + len(message) > _MOST_UNREAD_BYTES:
            self._end(BotFaultError(FaultKind.PROTOCOL, "stopped reading its stream"))
        elif not self.ended.done():
            self._write(message)

    def ask(self, message_id: int, message: bytes) -> asyncio.Future[pb.Answers]:
        """Send Turns. From now on, answers to earlier ones are dropped."""
        answers: asyncio.Future[pb.Answers] = asyncio.get_running_loop().create_future()
        self._expected = message_id, answers
        self.send(message)
        return answers

    def finish(self, reason: str) -> None:
        """Say goodbye after whatever is still to be sent, and end the stream."""
        self.send(goodbye(reason))
        self._write(None)

    def raise_any_fault(self) -> None:
        """After `run`: raise what the bot did wrong, if that is why the stream ended."""
        if not isinstance(self.ended.result(), StreamClosedError):
            raise self.ended.result()

    def _end(self, fault: BotFaultError) -> None:
        if not self.ended.done():
            self.ended.set_result(fault)

    def _receive(self, request: pb.PlayRequest) -> None:
        if request.HasField("leave"):
            self.on_leave()
        elif not request.HasField("answers"):
            raise BotFaultError(FaultKind.PROTOCOL, "sent a message that is not Answers")
        if self._expected and self._expected[0] == request.answers.id:
            self._expected[1].set_result(request.answers)
            self._expected, self._strays = None, max(self._strays - 1, 0)
            return
        self._strays += 1
        if self._strays > _MOST_STRAY_ANSWERS:
            raise BotFaultError(FaultKind.PROTOCOL, "kept sending Answers whose id was not that of the waiting Turns")


class BotStream(Conversation):
    """A conversation over gRPC. It reads and writes in the background, so that no bot can make the referee wait."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unwritten_bytes = 0

    @property
    def unwritten_bytes(self) -> int:
        return self._unwritten_bytes

    def has_input(self) -> None:
        return None

    async def run(self) -> None:
        """Carry messages until the stream ends. The RPC's handler must await this."""
        tasks = [asyncio.create_task(self._write_all()), asyncio.create_task(self._read_all())]
        try:
            await asyncio.shield(self.ended)
        finally:
            self._end(StreamClosedError())
            for task in tasks:
                task.cancel()

    async def _read_first(self) -> pb.PlayRequest:
        return await self._read()

    def _write(self, message: bytes | None) -> None:
        self._unwritten_bytes += len(message or b"")
        self._outbox.put_nowait(message)

    async def _read(self) -> pb.PlayRequest:
        try:
            data = await self._context.read()
        except (grpc.aio.BaseError, grpc.RpcError):
            raise StreamClosedError from None
        if not isinstance(data, bytes):
            raise StreamClosedError
        return parse_request(data)

    async def _read_all(self) -> None:
        try:
            while True:
                self._receive(await self._read())
        except BotFaultError as fault:
            self._end(fault)

    async def _write_all(self) -> None:
        try:
            while (message := await self._outbox.get()) is not None:
                await self._context.write(message)
                self._unwritten_bytes -= len(message)
        except (grpc.aio.BaseError, grpc.RpcError):
            pass  # The bot has gone, and `ended` reports that.
        self._end(StreamClosedError())


class FramedStream(Conversation, asyncio.Protocol):
    """A conversation in plain frames. A bot can write anything to this socket, so all of it is checked."""

    def __init__(self, on_connection: Callable[["FramedStream"], bool]) -> None:
        super().__init__()
        self._accepts = on_connection
        self._buffer = bytearray()
        self._lost = False
        self._first: asyncio.Future[pb.PlayRequest] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if not self._accepts(self):
            self._transport.abort()

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        try:
            while len(buffer) >= LENGTH_BYTES:
                check_size(size := int.from_bytes(buffer[:LENGTH_BYTES]))
                if len(buffer) < LENGTH_BYTES + size:
                    return
                request = parse_request(bytes(buffer[LENGTH_BYTES : LENGTH_BYTES + size]))
                del buffer[: LENGTH_BYTES + size]
                if self._first.done():
                    self._receive(request)
                else:
                    self._first.set_result(request)
        except BotFaultError as fault:
            self._end(fault)
            self._transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost = True
        self._end(StreamClosedError())

    @property
    def unwritten_bytes(self) -> int:
        return 0 if self.ended.done() else self._transport.get_write_buffer_size()

    def has_input(self) -> bool:
        with suppress(OSError), self._transport.get_extra_info("socket").dup() as duplicate:
            return bool(duplicate.recv(1, _PEEK))
        return False

    async def run(self) -> None:
        await asyncio.shield(self.ended)

    def abort(self) -> None:
        if not self._lost:  # asyncio fails on a transport that closed itself after writing out a backlog.
            self._transport.abort()

    async def _read_first(self) -> pb.PlayRequest:
        await asyncio.wait((self._first, self.ended), return_when=asyncio.FIRST_COMPLETED)
        if not self._first.done():
            raise self.ended.result()
        return self._first.result()

    def _write(self, message: bytes | None) -> None:
        if message is None:
            self._transport.close()
        elif not self._transport.is_closing():
            self._transport.write(framed(message))
