"""Runs a bot as a program: reads its parameters, and holds its stream to the referee."""

import _socket  # `socket` would take a twentieth of the start to import.
import gc
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from arena.games.errors import ArenaError, unknown
from arena.protocol import PROTOCOL_VERSION
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.wire import FRAMES_VARIABLE, LENGTH_BYTES, VARIANTS_VARIABLE, framed
from arena_sdk.bot import Bot
from arena_sdk.session import Session, load_game

if TYPE_CHECKING:
    import grpc

Handler = Callable[[pb.PlayResponse], pb.Answers | None]

run_instead: ContextVar[Callable[[Bot | type[Bot]], None] | None] = ContextVar("run_instead", default=None)
"""While `replay_turn` runs a bot's script, this takes the bot in place of the referee."""
PARAMS_VARIABLE = "ARENA_PARAMS"
_params_were_read = False


def params(**defaults: Any) -> dict[str, Any]:
    """Return the bot's parameters, over these defaults. With defaults, any other name is an error."""
    import json  # Few bots need it, and it slows every start.

    global _params_were_read
    _params_were_read, given = True, json.loads(os.environ.get(PARAMS_VARIABLE) or "{}")
    if defaults and (stray := sorted(given.keys() - defaults.keys())):
        raise ArenaError(unknown("parameter", stray[0], defaults))
    return defaults | dict(given)


def converse(
    channel: "grpc.Channel",
    hello: pb.Hello,
    handle: Handler,
    metadata: tuple[tuple[str, str], ...] = (),
    on_open: Callable[[Callable[[pb.PlayRequest], None]], None] = lambda _: None,
) -> str | None:
    """Play on one stream. Return the reason in the referee's Goodbye, or None if it ended without one.

    `on_open` is given a function that sends a request, from any thread or a signal's handler.
    """
    # Most processes are hosted and use frames, and importing gRPC would double the time that they take to start.
    from queue import SimpleQueue

    from arena.protocol.v1.referee_pb2_grpc import RefereeStub

    outbox: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
    hello.protocol_version = PROTOCOL_VERSION
    outbox.put(pb.PlayRequest(hello=hello))
    on_open(outbox.put)
    stream = RefereeStub(channel).Play(iter(outbox.get, None), metadata=metadata)
    try:
        for message in stream:
            if message.HasField("goodbye"):
                return message.goodbye.reason
            if (answers := handle(message)) is not None:
                outbox.put(pb.PlayRequest(answers=answers))
    finally:
        outbox.put(None)
        stream.cancel()
    return None


def run(bot: Bot | type[Bot]) -> None:
    """Play for the arena that started this program, until it has no more games."""
    if instead := run_instead.get():
        instead(bot)
        return
    address = os.environ.get("ARENA_REFEREE")
    if not address:
        sys.exit(
            "This is a Card Arena bot, and the arena starts it. `arena variants` lists the games. Try:\n"
            f"  arena play GAME {sys.argv[0]}\n"
            f"  arena bot submit {sys.argv[0]} --wait"
        )
    session = Session(bot)
    if PARAMS_VARIABLE in os.environ and not _params_were_read:
        print("This bot was given parameters, but has not read them with arena_sdk.params().", file=sys.stderr)
    play_hosted(address, pb.Hello(max_turns=session.bot.max_turns), session.handle)


def play_hosted(address: str, hello: pb.Hello, handle: Handler) -> None:
    """Play on the referee's socket for frames if it has one, and otherwise on its gRPC address."""
    for spec in os.environ.get(VARIANTS_VARIABLE, "").splitlines():  # So that no import runs on a turn's clock.
        load_game(spec)
    # What is loaded by now is never garbage, and scanning it at exit takes a sixth of a short-lived bot's time.
    gc.freeze()
    if frames := os.environ.get(FRAMES_VARIABLE):
        try:
            _converse_in_frames(frames, hello, handle)
        except _BrokenStreamError as error:
            sys.exit(f"The stream to the referee broke: {error}")
        return
    import grpc

    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        try:
            converse(channel, hello, handle)
        except grpc.RpcError as error:
            sys.exit(f"The stream to the referee broke: {error.details()}")


class _BrokenStreamError(Exception):
    """The socket failed. It is not an OSError, so that it cannot be confused with one that the bot raised."""


def _converse_in_frames(path: str, hello: pb.Hello, handle: Handler) -> None:
    def send(request: pb.PlayRequest) -> None:
        try:
            link.sendall(framed(request.SerializeToString()))
        except OSError as error:
            raise _BrokenStreamError(error.strerror) from None

    def receive(size: int) -> bytes:
        try:
            data = incoming.read(size)
        except OSError as error:
            raise _BrokenStreamError(error.strerror) from None
        if len(data) < size:
            raise _BrokenStreamError("the referee closed it")
        return data

    link = _socket.socket(_socket.AF_UNIX)
    link.settimeout(None)  # Whatever default the bot has set.
    link.connect(path)
    with open(link.fileno(), "rb", closefd=False) as incoming:
        hello.protocol_version = PROTOCOL_VERSION
        send(pb.PlayRequest(hello=hello))
        while True:
            message = pb.PlayResponse.FromString(receive(int.from_bytes(receive(LENGTH_BYTES))))
            if message.HasField("goodbye"):
                return
            if (answers := handle(message)) is not None:
                send(pb.PlayRequest(answers=answers))
