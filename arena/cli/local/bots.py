"""Builds bots on this machine, to play with no server."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.cli.local.engine import note_if_slow
from arena.cli.local.portability import portability_notes
from arena.cli.rendering.output import note
from arena.games.errors import ArenaError
from arena.hosting.builds.building import BuildError, Program, local_program
from arena.hosting.bundles.bundle import Bundle, normalise
from arena.hosting.bundles.manifest import Manifest, suggested_name
from arena.hosting.bundles.parameters import overridden
from arena.hosting.errors import BundleError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import NO_SANDBOX, Sandbox, detect_sandbox
from arena.referee.hosted import hosted_player, source_of
from arena.referee.house import house_player
from arena.referee.matches import Player
from arena.settings import Settings
from arena_sdk._left_behind import left_behind_notes, missed_file_notes
from arena_sdk.packing import pack


class LocalBot(NamedTuple):
    name: str
    digest: str
    manifest: Manifest
    program: Program
    """With the parameters that it is to play with."""
    cached: Program
    """Keeps its folder in the cache."""


def is_house(source: str) -> bool:
    return source.lower().startswith("house:")


def required_sandbox() -> Sandbox:
    sandbox = detect_sandbox()
    if not sandbox.works:
        raise ArenaError(f"There is no sandbox here. {sandbox.problem} {sandbox.remedy}")
    return sandbox


@contextmanager
def _bundle(source: str) -> Iterator[tuple[Bundle, str]]:
    with pack(Path(source)) as upload, tempfile.TemporaryDirectory(prefix="arena-bundle-") as scratch:
        try:
            bundle = normalise(upload.path, upload.filename, Path(scratch))
        except BundleError as error:
            raise BundleError("\n".join([str(error), *left_behind_notes(Path(source))])) from None
        yield bundle, bundle.manifest.name or suggested_name(upload.filename)


def split_source(source: str) -> tuple[str, str]:
    """Split PATH:NAME=VALUE,… into the path and the settings. A path that exists is taken whole."""
    for colon in reversed([index for index, letter in enumerate(source) if letter == ":"]):
        if not os.path.exists(source) and os.path.exists(os.path.expanduser(source[:colon])):
            return source[:colon], source[colon + 1 :]
    return source, ""


def prepare(source: str, sandbox: Sandbox, settings: Settings) -> LocalBot:
    """Pack and build a bot just as the server would. Parameters after a colon replace those of its bot.toml."""
    note_if_slow()
    path, given = split_source(source)
    notes: list[str] = []
    with _bundle(path) as (bundle, name):
        try:
            params = overridden(bundle.manifest.params, given)
            limits = Limits(memory_mb=settings.memory_mb)
            program = local_program(bundle, settings.programs, sandbox, limits, notes.append)
        except BundleError as error:
            raise BundleError(f"{path}: {error}") from None
        except BuildError as error:
            told = f"{name} could not be built. {error}\n{error.log}".strip()
            raise BuildError("\n".join([told, *missed_files(source, error.log)])) from None
    if not sandbox.works:
        notes += portability_notes(bundle.manifest, program)
    for line in notes:
        note(f"{name}: {line}")
    digest = bundle.digest
    if params != bundle.manifest.params:
        digest = hashlib.sha256(f"{digest} {params}".encode()).hexdigest()
    return LocalBot(name + f":{given}" * bool(given), digest, bundle.manifest, replace(program, params=params), program)


def missed_files(bot: str | Player, output: str) -> list[str]:
    """Return a remedy for each file that a bot's output names, and that packing left behind."""
    source = bot if isinstance(bot, str) else source_of(bot)
    return missed_file_notes(Path(split_source(source)[0]), output) if source and not is_house(source) else []


def local_player(source: str, settings: Settings, sandbox: Sandbox = NO_SANDBOX) -> Player:
    if is_house(source):
        return house_player(source.lower())
    bot = prepare(source, sandbox, settings)
    return hosted_player(bot.name, bot.program, sandbox, settings.conditions, source)


def local_players(sources: Sequence[str], settings: Settings, sandbox: Sandbox = NO_SANDBOX) -> list[Player]:
    """Return a player for each source. Different bots of one name go by their paths."""
    note_if_slow()
    players = [local_player(source, settings, sandbox) for source in sources]
    named = {(player.name, source) for player, source in zip(players, sources, strict=True)}
    for player, source in zip(players, sources, strict=True):
        if any(name == player.name and other != source for name, other in named) and not is_house(source):
            player.name = source
    return players
