"""Plays from the author's own machine, by dialling the server."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import grpc

from arena.games.errors import ArenaError
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.v1.league_pb2 import ListLaddersRequest
from arena.protocol.v1.league_pb2_grpc import LeagueStub
from arena_sdk.bot import Bot
from arena_sdk.endpoint import Endpoint, call_error, find_endpoint, is_refusal
from arena_sdk.runner import Handler, converse
from arena_sdk.session import Session, release_mismatch, rules_mismatch

_LONGEST_RETRY_SECONDS = 3.0
_LADDERS_SECONDS = 5.0
_DROPPED = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL}


class Departure:
    """Asks the server for no new games, on whichever stream is open."""

    def __init__(self) -> None:
        self.asked = False
        self.send: Callable[[pb.PlayRequest], None] | None = None

    def ask(self) -> None:
        self.asked = True
        if self.send:
            self.send(pb.PlayRequest(leave=pb.Leave()))

    def use(self, send: Callable[[pb.PlayRequest], None]) -> None:
        self.send = send
        if self.asked:
            self.ask()


@contextmanager
def leaving_on_ctrl_c() -> Iterator[Departure]:
    """Have the first signal that would raise KeyboardInterrupt ask to leave instead. The next raises it."""
    departure, is_main = Departure(), threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    taken = [number for number in signals if signal.getsignal(number) is signal.default_int_handler]

    def leave(*_: object) -> None:
        if departure.asked or not departure.send:
            raise KeyboardInterrupt
        departure.ask()
        os.write(2, b"Finishing the games in flight. Ctrl-C again stops at once; they then wait for the bot.\n")

    for number in taken:
        signal.signal(number, leave)
    try:
        yield departure
    finally:
        for number in taken:
            signal.signal(number, signal.default_int_handler)


def connect(
    bot: Bot | type[Bot],
    name: str,
    *,
    revision: str = "",
    variants: Sequence[str] = (),
    practice: bool = False,
    url: str | None = None,
    token: str | None = None,
    contest: str | None = None,
) -> None:
    """Play rated matches until Ctrl-C or, with `practice`, a few unrated ones against house bots.

    Change `revision` when the bot changes: each one is rated as a version of its own.
    """
    session = Session(bot)
    hello = pb.Hello(max_turns=session.bot.max_turns, bot=name, revision=revision, variants=variants)
    if practice:
        hello.practice.SetInParent()
    endpoint = find_endpoint(url, token, contest=contest)
    with leaving_on_ctrl_c() as departure:
        print(dial(endpoint, hello, session.handle, departure), file=sys.stderr)


def dial(endpoint: Endpoint, hello: pb.Hello, handle: Handler, departure: Departure) -> str:
    """Keep a stream open, dialling again whenever it drops. Return the reason in the server's Goodbye."""
    hello.pings, welcomed = True, False
    pause = 0.0
    refusal: str | None = None

    def watch(message: pb.PlayResponse) -> pb.Answers | None:
        nonlocal welcomed, pause, refusal
        if message.HasField("ping"):
            return pb.Answers(id=message.ping.id)
        if message.HasField("welcome"):
            if not welcomed and (warning := release_mismatch(message.welcome.server_version)):
                print(warning, file=sys.stderr)
            welcomed, pause, refusal = True, 0.0, None
            hello.resume_version = message.welcome.version
            if message.welcome.bot:
                print(f"Connected as {message.welcome.bot} v{message.welcome.version}.", file=sys.stderr)
            for note in message.welcome.notes:
                print(note, file=sys.stderr)
        return handle(message)

    while True:
        try:
            with endpoint.channel() as channel:
                if not welcomed:
                    _check_ladders(channel, endpoint, hello.variants)
                reason = converse(channel, hello, watch, endpoint.metadata, departure.use)
            if reason is not None:
                return reason
        except grpc.RpcError as error:
            if not welcomed or error.code() not in _DROPPED:
                raise call_error(error, endpoint) from None
            if is_refusal(error) and error.details() != refusal:
                refusal = error.details()
                print(refusal, file=sys.stderr)
        if departure.asked:
            return "The connection dropped. Any unfinished matches go on when the bot connects again."
        if hello.HasField("practice"):
            raise ArenaError("The connection dropped during practice. Run it again.")
        if not pause:
            print("The connection dropped; dialling again.", file=sys.stderr)
        pause = min(pause * 2 + 0.1, _LONGEST_RETRY_SECONDS)
        time.sleep(pause)


def _check_ladders(channel: grpc.Channel, endpoint: Endpoint, wanted: Sequence[str]) -> None:
    """Warn of variants that the bot will be given and this SDK does not know, before any match is at stake."""
    try:
        reply = LeagueStub(channel).ListLadders(ListLaddersRequest(), _LADDERS_SECONDS, endpoint.metadata)
    except grpc.RpcError:
        return  # If it matters, the stream fails too, and that is reported.
    for ladder in reply.ladders:
        played = ladder.open and (not wanted or ladder.name in wanted or ladder.variant in wanted)
        if played and (warning := rules_mismatch(ladder.variant)):
            print(warning, file=sys.stderr)
