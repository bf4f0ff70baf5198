"""`arena bot connect`: runs a bot of any language on this machine, and relays its stream to the server."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Annotated

import typer

from arena.bots.house import house_bot
from arena.cli.local.bots import prepare
from arena.cli.options import LARGEST, BotSource, JsonFlag, NameOption, Variants, treat_sigterm_as_ctrl_c
from arena.cli.rendering.output import note, print_json, say
from arena.games.errors import ArenaError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotFaultError
from arena.referee.hosted import HostedLink
from arena.settings import Settings, load_settings
from arena_sdk.connection import spec_to_send
from arena_sdk.endpoint import Endpoint, find_endpoint
from arena_sdk.programs import LocalBot
from arena_sdk.remote import Departure, dial, leaving_on_ctrl_c
from arena_sdk.session import Session
from arena_sdk.training import as_bot, is_house

_SLACK_SECONDS = 5.0
_GENEROUS_LIMITS = Limits(memory_mb=2**24, processes=4096, threads=16384, open_files=1024, scratch_mb=2**20)
"""Limits that no bot will reach, as needing more than a hosted bot may use is a reason to dial in."""


def bot_connect(
    context: typer.Context,
    bot: BotSource,
    name: NameOption = "",
    variants: Variants = None,
    practice: Annotated[bool, typer.Option("--practice", help="Play house bots at once, unrated, then stop.")] = False,
    deals: Annotated[int, typer.Option(min=1, max=LARGEST, help="Deals in each practice match.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Run a bot on this machine and play the server's matches with it, until Ctrl-C."""
    treat_sigterm_as_ctrl_c(context)
    with suppress(KeyboardInterrupt), leaving_on_ctrl_c() as departure:
        reason = _connect(bot, name, variants or (), pb.Practice(deals=deals) if practice else None, departure)
        print_json({"goodbye": reason}) if as_json else say(reason)


def _connect(
    source: str, name: str, variants: Sequence[str], practice: pb.Practice | None, departure: Departure
) -> str:
    """Play until the server says Goodbye, and return its reason."""
    settings, endpoint = load_settings(), find_endpoint()
    specs = [spec_to_send(each) for each in variants]
    if is_house(source):
        house_bot(source)  # Refuse an unknown name before dialling.
        hello = pb.Hello(bot=name or source.partition(":")[2], revision=source, variants=specs, practice=practice)
        return dial(endpoint, hello, Session(as_bot(source)).handle, departure)
    bot = prepare(source, NO_SANDBOX, settings)
    hello = pb.Hello(
        bot=name or bot.name.partition(":")[0],
        revision=bot.digest,
        variants=specs or bot.manifest.variants,
        practice=practice,
    )
    try:
        return asyncio.run(_relay(bot, hello, endpoint, settings, departure))
    except BotFaultError as fault:
        raise ArenaError(f"The bot {fault}.") from None


async def _relay(bot: LocalBot, hello: pb.Hello, endpoint: Endpoint, settings: Settings, departure: Departure) -> str:
    """Start the bot and pass messages both ways. Return the reason in the server's Goodbye."""
    loop = asyncio.get_running_loop()
    link = HostedLink(bot.program, NO_SANDBOX, _GENEROUS_LIMITS, settings.conditions)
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

    shown = ""
    try:
        hello.max_turns, hello.text = await link.open()
        goodbye = asyncio.wrap_future(_in_background(lambda: dial(endpoint, hello, handle, departure)))
        while not goodbye.done():
            await asyncio.wait([goodbye], timeout=0.5)
            shown = _print_new_text(link.log(), shown)
        return goodbye.result()
    finally:
        await link.close()
        _print_new_text(link.log(), shown)


def _in_background(call: Callable[[], str]) -> Future[str]:
    """Run the call in a daemon thread, which unlike an executor's does not hold up Ctrl-C."""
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


def _print_new_text(log: str, shown: str) -> str:
    """Print what the bot's log has gained since it was `shown`, and return the log."""
    if log != shown:
        # A long log loses its middle, so look for where the part already shown ends.
        added = log.removeprefix(shown) if log.startswith(shown) else log.rpartition(shown[-200:])[2][-2000:]
        note(added.rstrip("\n"))
    return log
