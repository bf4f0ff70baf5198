"""`arena bot connect`: runs a bot of any language here, and carries its stream to the server."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from arena.bots.house import house_bot
from arena.cli.local.bots import LocalBot, is_house, prepare
from arena.cli.rendering.output import note
from arena.games.errors import ArenaError
from arena.games.variant_files import load_variant
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotFaultError
from arena.referee.hosted import HostedLink
from arena.settings import Settings, load_settings
from arena_sdk.endpoint import Endpoint, find_endpoint
from arena_sdk.remote import dial
from arena_sdk.session import Session
from arena_sdk.training import as_bot

_SLACK_SECONDS = 5.0
_OWN_MACHINE = Limits(memory_mb=2**24, processes=4096, threads=16384, open_files=1024, scratch_mb=2**20)
"""Needing more than a hosted bot may use is a reason to dial in."""


def connect_bot(source: str, name: str, variants: Sequence[str], practice: pb.Practice | None) -> str:
    """Return what the server said in parting."""
    settings, endpoint = load_settings(), find_endpoint()
    specs = [load_variant(each).variant.spec if each.lower().endswith(".toml") else each for each in variants]
    if is_house(source):
        house_bot(source)
        hello = pb.Hello(bot=name or source.partition(":")[2], revision=source, variants=specs, practice=practice)
        return dial(endpoint, hello, Session(as_bot(source)).handle)
    bot = prepare(source, NO_SANDBOX, settings)
    hello = pb.Hello(
        bot=name or bot.name, revision=bot.digest, variants=specs or bot.manifest.variants, practice=practice
    )
    try:
        return asyncio.run(_carry(bot, hello, endpoint, settings))
    except BotFaultError as fault:
        raise ArenaError(f"The bot {fault}.") from None


async def _carry(bot: LocalBot, hello: pb.Hello, endpoint: Endpoint, settings: Settings) -> str:
    loop = asyncio.get_running_loop()
    link = HostedLink(bot.program, NO_SANDBOX, _OWN_MACHINE, settings.conditions)
    last: pb.Answers | None = None

    def handle(message: pb.PlayResponse) -> pb.Answers | None:
        nonlocal last
        if message.HasField("turns"):
            # The server keeps the clock. This limit only ends the wait for a bot that hangs.
            seconds = message.turns.clock.allowance_seconds + message.turns.clock.bank_seconds + _SLACK_SECONDS
            if last is None or last.id != message.turns.id:
                exchange = link.exchange(message.turns.id, message.SerializeToString(), seconds)
                last = asyncio.run_coroutine_threadsafe(exchange, loop).result().answers
            return last
        if not message.HasField("welcome"):
            loop.call_soon_threadsafe(link.send, message.SerializeToString())
        return None

    echo = _Echo(link)
    try:
        hello.max_turns = await link.open()
        parting = asyncio.wrap_future(_in_background(lambda: dial(endpoint, hello, handle)))
        while not parting.done():
            await asyncio.wait([parting], timeout=0.5)
            echo.show_news()
        return parting.result()
    finally:
        await link.close()
        echo.show_news()


def _in_background(call: Callable[[], str]) -> Future[str]:
    """Unlike an executor's thread, this one does not hold up Ctrl-C."""
    outcome: Future[str] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        with suppress(RuntimeError):  # The loop has closed, and nobody is waiting.
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


class _Echo:
    """Shows what the bot prints, as it comes."""

    def __init__(self, link: HostedLink) -> None:
        self._link, self._shown = link, ""

    def show_news(self) -> None:
        log = self._link.log()
        if log != self._shown:
            # A long log loses its middle, so look for where the part already shown ends.
            ending = self._shown[-200:]
            news = log.removeprefix(self._shown) if log.startswith(self._shown) else log.rpartition(ending)[2][-2000:]
            note(news.rstrip("\n"))
            self._shown = log
