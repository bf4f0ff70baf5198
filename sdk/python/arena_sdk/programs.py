"""Bots that are given by their paths: building them, and setting them up for a comparison.

Unlike the rest of the SDK, this imports the arena's hosting and referee, so a hosted bot cannot load it.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.bots.house import house_bot
from arena.comparison.chunks import Contender, Setup
from arena.comparison.duel import Duel
from arena.games.deals import new_key
from arena.games.game import Variant
from arena.hosting.builds.building import local_program
from arena.hosting.builds.programs import Program
from arena.hosting.bundles.bundle import Bundle, normalise
from arena.hosting.bundles.manifest import Manifest, suggested_name
from arena.hosting.bundles.parameters import overridden
from arena.hosting.errors import BuildError, BundleError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import NO_SANDBOX, Sandbox
from arena.settings import Settings, load_settings
from arena_sdk.packing import pack
from arena_sdk.selection import left_behind_notes
from arena_sdk.training import field_seats, is_house


class LocalBot(NamedTuple):
    name: str
    digest: str
    manifest: Manifest
    program: Program
    """With the parameters that it is to play with."""
    cached: Program
    """The cache keeps the folder for as long as this object lives."""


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


def build(source: str, sandbox: Sandbox, settings: Settings, note: Callable[[str], None] = lambda _: None) -> LocalBot:
    """Pack and build a bot just as the server would. Parameters after a colon replace those of its bot.toml."""
    path, given = split_source(source)
    with _bundle(path) as (bundle, name):
        for line in left_behind_notes(Path(path)):
            note(f"{name}: {line}")
        try:
            params = overridden(bundle.manifest.params, given)
            limits = Limits(memory_mb=settings.memory_mb)
            program = local_program(bundle, settings.programs, sandbox, limits, lambda line: note(f"{name}: {line}"))
        except BundleError as error:
            raise BundleError(f"{path}: {error}") from None
        except BuildError as error:
            raise BuildError(f"{name} could not be built. {error}\n{error.log}".strip()) from None
    digest = bundle.digest
    if params != bundle.manifest.params:
        digest = hashlib.sha256(f"{digest} {params}".encode()).hexdigest()
    passed = () if sandbox.works else bundle.manifest.env
    if passed != bundle.manifest.env:
        note(f"{name}: In the sandbox it is not given the variables that its bot.toml lists in `env`.")
    ready = replace(program, params=params, passed_variables=passed)
    return LocalBot(name + f":{given}" * bool(given), digest, bundle.manifest, ready, program)


Builder = Callable[[str, Sandbox, Settings], LocalBot]


def new_duel(
    variant: Variant,
    sides: tuple[str, str],
    field: Sequence[str],
    seed: str,
    margin: float | None,
    most_deals: int | None,
    builder: Builder = build,
    clock: Mapping[str, float] | None = None,
) -> Duel:
    """Return the comparison of a new bot and an old one, ready to be played."""
    return Duel(*set_up(variant, sides, field, seed, builder, clock), margin, most_deals)


def deal_scores(variant: Variant, source: str, field: Sequence[str], seed: str, deals: int) -> list[float]:
    """Return a bot's score on each deal. Workers play them, so the caller may be in a notebook's event loop."""
    setup, (bot,) = set_up(variant, [source], field, seed, build)
    return setup.deal_scores(bot, deals)


def set_up(
    variant: Variant,
    sources: Sequence[str],
    field: Sequence[str],
    seed: str,
    builder: Builder,
    clock: Mapping[str, float] | None = None,
) -> tuple[Setup, list[Contender]]:
    settings, others = load_settings(clock), field_seats(variant, field)

    @cache
    def contender(source: str) -> Contender:
        """A bot is named by its path here, since two versions of it usually share a name."""
        if not is_house(source):
            return Contender(source, builder(source, NO_SANDBOX, settings).program)
        house_bot(source)  # Refuses an unknown name.
        return Contender(source.strip().lower(), None)

    bots = list(map(contender, sources))
    return Setup(variant, new_key(seed), list(map(contender, others)), settings.conditions), bots
