"""Runs a bot's `async` methods. Only such bots import this, as asyncio would slow every other's start.

A thread has one event loop for all its bots, which outlives them, so they can keep and share clients. It runs in that
thread, where debuggers and objects such as SQLite's connections expect the bot's code to be.
"""

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from inspect import isawaitable, iscoroutine
from typing import Any, TypeVar, cast

Value = TypeVar("Value")

_MOST_THREADS = 128
"""For `asyncio.to_thread`, whose default of a few more than the cores would hold back a bot that only waits."""
_local = threading.local()


class _Loop:
    def __init__(self) -> None:
        self.process = os.getpid()
        self.runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.runner.get_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        self.stand_in = ThreadPoolExecutor(1)
        """Takes the work when this thread is running a loop already, as a notebook's is."""
        weakref.finalize(self, _close, self.runner.get_loop(), self.process)


def _close(loop: asyncio.AbstractEventLoop, process: int) -> None:
    if process != os.getpid() or loop.is_running():  # A forked child shares its parent's selector.
        return
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.wait(tasks, timeout=1))
    loop.close()


def _run(work: Coroutine[Any, Any, Value]) -> Value:
    own: _Loop | None = getattr(_local, "loop", None)
    if own is None or own.process != os.getpid():
        own = _local.loop = _Loop()
    if asyncio._get_running_loop():
        return own.stand_in.submit(lambda: _run(work)).result()
    return own.runner.run(work)


def made_on_loop(make: Callable[[], Value]) -> Value:
    """Call `make` while the loop runs, since some clients can be made only then."""

    async def call() -> Value:
        return make()

    (made,) = outcomes([call()], 1)
    if isinstance(made, BaseException):
        raise made
    return cast(Value, made)


def outcomes(values: Sequence[object], at_once: int) -> list[object]:
    """Return the values, with each awaitable replaced by its result or by the exception that it raised."""
    tasks: list[asyncio.Task[object]] = []
    endings: list[SystemExit] = []

    async def outcome(value: object, slots: asyncio.Semaphore) -> object:
        try:
            async with slots:
                return await value if isawaitable(value) else value
        except SystemExit as ending:  # Out of a task, it would be printed with a traceback.
            endings.append(ending)
            for task in tasks:
                task.cancel()
            return ending

    async def gather() -> list[object]:
        slots = asyncio.Semaphore(at_once)
        tasks.extend(asyncio.create_task(outcome(value, slots)) for value in values)
        try:
            return await asyncio.gather(*tasks, return_exceptions=True)
        finally:
            for coroutine in filter(iscoroutine, values):
                coroutine.close()  # After Ctrl-C or an exit, each that never began would print a warning.

    found = _run(gather())
    if endings:
        raise endings[0]
    return found
