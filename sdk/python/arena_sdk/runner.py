"""Holds a bot's stream to the referee."""

import gc
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from queue import SimpleQueue

import grpc

from arena.protocol import PROTOCOL_VERSION
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.v1.referee_pb2_grpc import RefereeStub
from arena_sdk.bot import Bot
from arena_sdk.session import Session

Handler = Callable[[pb.PlayResponse], pb.Answers | None]

diversion: ContextVar[Callable[[Bot | type[Bot]], None] | None] = ContextVar("diversion", default=None)
"""While `replay_turn` runs a bot's script, this takes the bot in place of the referee."""


def converse(
    channel: grpc.Channel, hello: pb.Hello, handle: Handler, metadata: tuple[tuple[str, str], ...] = ()
) -> str | None:
    """Play on one stream. Return the reason in the referee's Goodbye, or None if it ended without one."""
    outbox: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
    hello.protocol_version = PROTOCOL_VERSION
    outbox.put(pb.PlayRequest(hello=hello))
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
    if divert := diversion.get():
        divert(bot)
        return
    address = os.environ.get("ARENA_REFEREE")
    if not address:
        sys.exit(
            "This is a Card Arena bot, and the arena starts it. Try:\n"
            f"  arena play sheepshead {sys.argv[0]}\n"
            f"  arena bot submit {sys.argv[0]} --wait"
        )
    session = Session(bot)
    play_hosted(address, pb.Hello(max_turns=session.bot.max_turns), session.handle)


def play_hosted(address: str, hello: pb.Hello, handle: Handler) -> None:
    # What is loaded by now stays until the end. Searching it for garbage at exit takes a sixth of a short life.
    gc.freeze()
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        try:
            converse(channel, hello, handle)
        except grpc.RpcError as error:
            sys.exit(f"The stream to the referee broke: {error.details()}")
