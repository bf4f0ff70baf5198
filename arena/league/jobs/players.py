"""Turns stored versions into players at a worker's tables, and takes deleted code out of the worker's cache."""

import asyncio
import gc
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

import grpc
from sqlalchemy.orm import Session

from arena.games.families import may_go_missing
from arena.games.game import Variant
from arena.hosting.builds.programs import install, remove_program
from arena.hosting.sandbox.detection import Sandbox, require_game
from arena.protocol import MAX_MESSAGE_BYTES
from arena.protocol.channels import CHANNEL_OPTIONS, channel_credentials
from arena.protocol.conditions import Conditions
from arena.protocol.home import SERVER_FILE, read_json
from arena.referee.hosted import hosted_player
from arena.referee.house import house_player
from arena.referee.linked import LinkedAgent
from arena.referee.matches import Player
from arena.referee.relay import RelayLink
from arena.settings import Settings
from arena.store.database import Database
from arena.store.facts import LAST_DELETION, RELAY_SECRET, RELAY_URL, fact
from arena.store.files import deleted_builds, fetch_file
from arena.store.models import Kind, Version


class PlayerFactory:
    def __init__(self, database: Database, sandbox: Sandbox, settings: Settings) -> None:
        self._database, self._sandbox, self._settings = database, sandbox, settings
        self._relay: tuple[grpc.aio.Channel, str] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        if self._relay:
            await self._relay[0].close()

    async def players(self, versions: Mapping[int, Version], conditions: Conditions) -> dict[int, Player]:
        """Return a player for each version. Code is fetched on a thread, since other tables may share this loop."""
        if any(version.kind == Kind.REMOTE for version in versions.values()):
            self._relay = self._relay or self._dial_relay()
        return await asyncio.to_thread(lambda: {id_: self.player(each, conditions) for id_, each in versions.items()})

    async def require_game(self, variant: Variant, versions: Iterable[Version]) -> None:
        """Raise GameMissingError if hosted bots would not find the game."""
        if may_go_missing(variant.spec) and any(version.kind == Kind.HOSTED for version in versions):
            await asyncio.to_thread(require_game, self._sandbox, variant.spec, variant.rules_version)

    def player(self, version: Version, conditions: Conditions) -> Player:
        name = version.bot.name
        if version.kind == Kind.HOUSE:
            return house_player(name)
        if version.kind == Kind.REMOTE:
            assert self._relay
            channel, secret = self._relay
            return Player(name, lambda: LinkedAgent(RelayLink(channel, secret, version.id), conditions))
        assert version.build_digest and version.build_file
        fetch = partial(fetch_file, self._database, version.build_file)
        program = install(version.build_digest, fetch, self._settings.programs)
        return hosted_player(name, program, self._sandbox, conditions)

    def _dial_relay(self) -> tuple[grpc.aio.Channel, str]:
        with self._database.read() as session:
            published, secret = fact(session, RELAY_URL), fact(session, RELAY_SECRET)
        local = read_json(self._settings.home / SERVER_FILE).get("local")
        url = self._settings.relay or local or published
        # The largest answer that a bot may send must fit in its wrapping, or the bot could fail the host.
        roomy = ("grpc.max_receive_message_length", 2 * MAX_MESSAGE_BYTES)
        options = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0), roomy]
        if url.startswith("grpcs://"):
            credentials = channel_credentials(self._settings.ca_file)
            return grpc.aio.secure_channel(url.removeprefix("grpcs://"), credentials, options), secret
        return grpc.aio.insecure_channel(url.removeprefix("grpc://"), options), secret


class CacheSweeper:
    def __init__(self, cache: Path) -> None:
        self._cache, self._swept_after = cache, ""

    def sweep(self, session: Session) -> None:
        """Remove what has been deleted since the last sweep. What is still in use is left for the next."""
        if (deletion := fact(session, LAST_DELETION)) != self._swept_after:
            gc.collect()  # A finished batch's programs are locked until they are collected.
            with suppress(OSError):
                in_use = [each for each in deleted_builds(session) if not remove_program(each, self._cache)]
                self._swept_after = self._swept_after if in_use else deletion
