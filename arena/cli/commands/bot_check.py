"""`arena bot check`: the server's validation, on this machine."""

import asyncio
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from arena.cli.local.bots import prepare
from arena.cli.local.tools import manifest_of, tools_of, warn_of_server_tools
from arena.cli.options import BankSeconds, BotSource, JsonFlag, TurnSeconds, Variants, given_clock
from arena.cli.rendering.output import note
from arena.cli.rendering.replies import print_verdict
from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena.games.variant_files import load_variant
from arena.games.variants import default_specs
from arena.hosting.sandbox.detection import NO_SANDBOX, Sandbox, detect_sandbox, tool_versions
from arena.hosting.sandbox.toolchain_folders import SETTING, folder_of
from arena.protocol.conditions import Conditions, conditions_text
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.hosted import hosted_player
from arena.referee.validation import validate
from arena.settings import load_settings
from arena_sdk.client import Client
from arena_sdk.programs import split_source


def bot_check(
    bot: BotSource,
    variants: Variants = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Do not ask the server for its ladders' conditions.")
    ] = False,
    turn_seconds: TurnSeconds = None,
    bank_seconds: BankSeconds = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run it as `arena bot connect` does, with your network.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run the server's validation on this machine, under the conditions of its ladders."""
    settings, clock, path = load_settings(), given_clock(turn_seconds, bank_seconds), split_source(bot)[0]
    sandbox = NO_SANDBOX if no_sandbox else detect_sandbox()
    if not (sandbox.works or no_sandbox):
        note("There is no sandbox here, so this check is more lenient than a server's.")
    ladders: list[pb.Ladder] = []
    if not offline:
        with suppress(ArenaError), Client() as arena:  # A check must work when no server answers.
            warn_of_server_tools(manifest_of(path), arena.server())
            ladders = arena.ladders()
    sandbox = with_own_toolchains(sandbox, path)
    built = prepare(bot, sandbox, settings)
    conditions = _conditions(variants or built.manifest.variants, ladders, settings.conditions, clock)
    report = asyncio.run(validate(partial(hosted_player, built.name, built.program, sandbox), conditions))
    report.bot, report.status = built.name, "failed" if report.error else "passed"
    print_verdict(report, f"{report.bot} passed.", as_json)


def _conditions(
    named: Sequence[str], ladders: Sequence[pb.Ladder], local: Conditions, clock: Mapping[str, float]
) -> dict[Variant, Conditions]:
    """Return the variants to check, each with its ladder's conditions or else this machine's. Say which are used."""
    specs = {ladder.name.casefold(): ladder.variant for ladder in ladders}
    served = {each.variant: Conditions.of(each.conditions).changed(clock) for each in ladders}
    local, but = local.changed(clock), ", with your clock" if clock else ""
    wanted = named or [ladder.variant for ladder in ladders if ladder.open and not ladder.trouble] or default_specs()
    variants = [load_variant(specs.get(text.strip().casefold(), text)).variant for text in wanted]
    sources: dict[tuple[str, Conditions], list[str]] = {}
    for variant in variants:
        whose = "the server's" if variant.spec in served else "this machine's"
        sources.setdefault((whose, served.get(variant.spec, local)), []).append(variant.spec)
    for (whose, conditions), checked in sources.items():
        what = " and ".join(checked) if len(sources) > 1 else "it"
        note(f"Checking {what} under {whose} conditions{but}: {conditions_text(conditions)}.")
    return {variant: served.get(variant.spec, local) for variant in variants}


def with_own_toolchains(sandbox: Sandbox, path: str) -> Sandbox:
    """Return the sandbox with the compilers that the bot names, wherever its author has installed them."""
    named = tools_of(manifest_of(path))
    if not (named and sandbox.works):
        return sandbox
    usable = tool_versions(sandbox, named)
    for tool in (tool for tool in named if tool not in usable):
        if (folder := folder_of(tool)) is None:
            if found := shutil.which(tool):
                note(f"The sandbox cannot run {found}. Set {SETTING} to the folder that holds the real bin/{tool}.")
        elif folder not in sandbox.toolchains:
            note(f"Using your `{tool}` from {folder}.")
            sandbox = replace(sandbox, toolchains=(*sandbox.toolchains, folder))
    return sandbox
