"""The link to a bot that runs beside the referee, on a socket of its own."""

import asyncio
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc

from arena.hosting.builds.building import Program
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import Sandbox
from arena.hosting.sandbox.processes import BotProcess, Ending, launch
from arena.protocol import MAX_MESSAGE_BYTES
from arena.protocol.conditions import Conditions
from arena.protocol.faults import FaultKind
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotFaultError
from arena.referee.linked import Exchange, Link, LinkedAgent
from arena.referee.matches import Player
from arena.referee.streams import BotStream, Context, StreamClosedError, referee_handler

_TICK_SECONDS = 0.05
_SLEEP_SLACK_SECONDS = 1.0
_SLEEP_RATE = 0.25  # Were sleep free, a bot could hold a worker for hours by dozing through every turn.
_BACKSTOP_FACTOR, _BACKSTOP_SECONDS = 10, 60.0
_CATCH_UP_SECONDS = 3.0
_EXIT_SECONDS = 2.0
_RECEIVED_BYTES = 8 * MAX_MESSAGE_BYTES  # What gRPC itself refuses looks like any other closed stream.
_LONGEST_SOCKET_FOLDER = 60  # A unix socket's whole path must stay near 100 characters.


def hosted_player(name: str, program: Program, sandbox: Sandbox, conditions: Conditions) -> Player:
    limits = Limits(memory_mb=conditions.memory_mb)
    return Player(name, lambda: LinkedAgent(HostedLink(program, sandbox, limits, conditions), conditions))


def _overuse(charged: float, asleep: float) -> str:
    cpu = f"used {charged - asleep * _SLEEP_RATE:.2f} s of CPU time"
    return f"slept for {asleep:.2f} s and {cpu}" if asleep * _SLEEP_RATE > charged / 10 else cpu


class HostedLink(Link):
    """Charges CPU time, so that a busy host costs the bot nothing."""

    def __init__(self, program: Program, sandbox: Sandbox, limits: Limits, conditions: Conditions) -> None:
        self._program, self._sandbox, self._limits, self._conditions = program, sandbox, limits, conditions
        loop = asyncio.get_running_loop()
        self._greeted: asyncio.Future[BotStream] = loop.create_future()
        self._broken: asyncio.Future[BotFaultError] = loop.create_future()
        self._folder: str | None = None
        self._server: grpc.aio.Server | None = None
        self._process: BotProcess | None = None
        self._exit: asyncio.Task[Ending] | None = None
        self._dialled = False
        self._behind = False
        self._cpu_charged = 0.0
        self._cpu_read_at = 0.0

    def first_id(self) -> int:
        return 1

    async def open(self) -> int:
        short_enough = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_SOCKET_FOLDER
        self._folder = tempfile.mkdtemp(prefix="arena-", dir=None if short_enough else "/tmp")
        socket = Path(self._folder, "referee.sock")
        self._server = grpc.aio.server(
            handlers=[referee_handler(self._play)],
            options=[
                ("grpc.max_receive_message_length", _RECEIVED_BYTES),
                ("grpc.max_concurrent_streams", 4),
                # Each connection takes one of the worker's file descriptors.
                ("grpc.max_allowed_incoming_connections", 4),
            ],
            maximum_concurrent_rpcs=4,
        )
        self._server.add_insecure_port(f"unix:{socket}")
        await self._server.start()
        self._process = await launch(self._program, socket, self._sandbox, self._limits)
        self._exit = asyncio.create_task(self._process.wait())

        limit = self._conditions.startup_seconds
        _, lateness = await self._wait(self._greeted, limit)
        if lateness:
            self._behind = True
            raise BotFaultError(FaultKind.NO_START, f"it {lateness} before its Hello, and had {limit:.0f} s")
        self._charge()
        return self._greeted.result().max_turns

    async def _play(self, context: Context) -> None:
        if self._dialled:
            await context.abort(grpc.StatusCode.ALREADY_EXISTS, "A hosted bot has one stream.")
        self._dialled = True
        stream = BotStream(context)
        fault: BotFaultError = StreamClosedError()
        try:
            await stream.read_hello()
            stream.welcome(pb.Welcome())
            self._greeted.set_result(stream)
            await stream.run()
            fault = stream.ended.result()
        except BotFaultError as refusal:
            fault = refusal
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"The bot {refusal}.")
        finally:
            self._broken.set_result(fault)

    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        answers = self._greeted.result().ask(message_id, message)
        used, lateness = await self._wait(answers, seconds)
        if not lateness:
            self._behind = False
            return Exchange(answers.result(), used)
        if not self._behind:
            # Let it finish, off the clock, so that one slow message is one strike and not three.
            await self._wait(answers, min(_CATCH_UP_SECONDS, self._conditions.bank_seconds))
            self._charge()
        self._behind = not answers.done()
        return Exchange(None, used, lateness)

    def send(self, message: bytes) -> None:
        if self._greeted.done():
            self._greeted.result().send(message)

    async def _wait(self, awaited: asyncio.Future[Any], limit: float) -> tuple[float, str]:
        """Wait for the bot. Return the time that it is charged and, if it was too slow, how."""
        assert self._process and self._exit
        used = asleep = waited = 0.0
        while True:
            await asyncio.wait(
                (awaited, self._exit, self._broken), timeout=_TICK_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if awaited.done():
                # Reading /proc costs more than a quick answer; what is skipped is charged with the next.
                if time.monotonic() - self._cpu_read_at > _TICK_SECONDS:
                    used += self._charge()[0]
                return used, _overuse(used, asleep) if used > limit else ""
            if self._exit.done() or self._broken.done():
                raise await self._cause_of_silence()
            cpu, runnable = self._charge()
            # Counted in ticks, so that time in which the referee itself stood still is nobody's fault.
            waited += _TICK_SECONDS
            slept = 0.0 if runnable else max(_TICK_SECONDS - cpu, 0.0)
            asleep += slept
            used += cpu + slept * _SLEEP_RATE
            if used > limit:
                return used, _overuse(used, asleep)
            if asleep > limit + _SLEEP_SLACK_SECONDS:
                return used, f"slept for {asleep:.2f} s"
            if waited > limit * _BACKSTOP_FACTOR + _BACKSTOP_SECONDS:
                return used, f"gave no answer for {waited:.0f} s"

    def _charge(self) -> tuple[float, bool]:
        """Return the CPU time since the last call, and whether the bot wants a CPU now."""
        assert self._process
        usage = self._process.usage()
        cpu, self._cpu_charged = usage.cpu_seconds - self._cpu_charged, usage.cpu_seconds
        self._cpu_read_at = time.monotonic()
        return cpu, usage.runnable

    async def _cause_of_silence(self) -> BotFaultError:
        assert self._exit
        if self._broken.done() and not isinstance(self._broken.result(), StreamClosedError):
            return self._broken.result()
        # A stream closes a moment before its process ends, and the exit says more.
        await asyncio.wait([self._exit], timeout=_EXIT_SECONDS)
        if not self._exit.done():
            return self._broken.result()
        ending = self._exit.result()
        kind = FaultKind.OVER_LIMIT if ending.over_limit else FaultKind.EXITED
        if self._broken.done() and ending.succeeded:
            return BotFaultError(kind, f"{self._broken.result()}, and {ending.cause}")
        return BotFaultError(kind, ending.cause + ("" if self._greeted.done() else " before its Hello"))

    def log(self) -> str:
        return self._process.log() if self._process else ""

    async def close(self) -> str:
        try:
            willing = self._greeted.done() and not self._broken.done() and not self._behind
            if willing:
                self._greeted.result().finish("All its games have ended.")
            if self._process:
                await self._process.stop(_EXIT_SECONDS if willing else 0.0)
        finally:
            if self._exit:
                self._exit.cancel()
                with suppress(asyncio.CancelledError, Exception):  # Whatever mattered was raised by `_wait`.
                    await self._exit
            if self._server:
                await self._server.stop(None)
            if self._folder:
                shutil.rmtree(self._folder, ignore_errors=True)
        return self.log()
