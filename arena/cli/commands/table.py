"""`arena table`: a seat in the browser, against bots on this machine."""

import asyncio
import threading
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from arena.cli.local.bots import local_players, required_sandbox
from arena.cli.local.playing import SandboxFlag, note_troubles
from arena.cli.options import BankSeconds, NoBrowser, Seed, Spec, TurnSeconds, given_clock
from arena.cli.rendering.output import note, open_in_browser, say
from arena.games.deals import new_key
from arena.games.errors import ArenaError
from arena.games.variant_files import load_variant
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.referee.house import FILLER
from arena.settings import load_settings
from arena.table.local_games import LocalGames
from arena.viewer.local_server import LocalServer


def table(
    spec: Spec,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT...",
            help="Folders, .py files, archives, or house:random, :heuristic, :search or :expert.",
        ),
    ] = None,
    seed: Seed = None,
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    sandbox: SandboxFlag = False,
    logs: Annotated[bool, typer.Option("--logs", help="Show what the bots printed, after each game.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any that is free.")] = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Play against bots in your browser. house:heuristic fills the empty seats, and Ctrl-C ends it."""
    variant, bots = load_variant(spec).variant, bots or []
    if len(bots) >= variant.players:
        raise ArenaError(f"{variant.spec} seats you and {variant.players - 1} more, and {len(bots)} bots were given.")
    sources = bots + [FILLER] * (variant.players - 1 - len(bots))
    settings = load_settings(given_clock(turn_seconds, bank_seconds))
    load_bots = partial(local_players, sources, settings, required_sandbox() if sandbox else NO_SANDBOX)

    async def serve() -> None:
        loop = asyncio.get_running_loop()
        games = LocalGames(variant, load_bots, new_key(seed), loop, lambda match: note_troubles([match], logs))
        with LocalServer(games, port) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                say(server.address)
                note("Your seat is at that address. Ctrl-C ends the game.")
                if not no_browser:
                    threading.Thread(target=open_in_browser, args=[server.address], daemon=True).start()
                await asyncio.Event().wait()
            finally:
                server.shutdown()

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())
