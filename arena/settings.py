"""Settings, each read from the environment variable ARENA_<NAME>."""

import os
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.errors import RemediableError
from arena.games.errors import ArenaError
from arena.hosting.sandbox.toolchain_folders import offered_folders
from arena.protocol.conditions import Conditions
from arena.protocol.home import arena_home

_PREFIX = "ARENA_"
# Variables that the SDK, the sandbox and the engine read for themselves, and that are no misspellings.
_READ_ELSEWHERE = ("URL", "TOKEN", "CONTEST", "REFEREE", "REFEREE_FRAMES", "SANDBOX", "TOOLCHAINS", "COMPILE")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=arena_home)
    database_url: str = ""
    broker_url: str = ""
    relay: str = ""
    ca_file: Path | None = None

    turn_seconds: PositiveFloat = Conditions.turn_seconds
    bank_seconds: NonNegativeFloat = Conditions.bank_seconds
    startup_seconds: PositiveFloat = Conditions.startup_seconds
    grace_seconds: NonNegativeFloat = 30.0
    patience_seconds: NonNegativeFloat = 300.0
    ladder_patience_seconds: NonNegativeFloat = 7 * 24 * 3600.0
    memory_mb: PositiveInt = Conditions.memory_mb

    submissions_a_day: PositiveInt = 50
    quota_mb: PositiveInt = 1000
    bots_a_user: PositiveInt = 10
    challenges_a_day: NonNegativeInt = 20
    streams_a_user: PositiveInt = 8
    streams: PositiveInt = 500

    search_enters: bool = False
    placement_matches: NonNegativeInt = 4
    matchmaking: bool = True
    matchmaking_budget: PositiveInt = 300
    batch_seconds: PositiveFloat = 15.0
    worker_memory_mb: PositiveInt | None = None
    lease_seconds: PositiveFloat = 20.0
    attempts: PositiveInt = 8

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.home / 'arena.db'}"

    @property
    def conditions(self) -> Conditions:
        """The conditions of local play and, on the server, of every ladder that sets none of its own."""
        return Conditions.of(self)

    @property
    def programs(self) -> Path:
        """The cache of unpacked bots."""
        return self.home / "programs"


def load_settings(changes: Mapping[str, float] | None = None) -> Settings:
    """Read the environment. `changes` are a command's options, already checked, and take precedence."""
    _check_names()
    offered_folders()  # Checks ARENA_TOOLCHAINS, so that `arena up` fails before its workers do.
    try:
        return Settings(home=arena_home()).model_copy(update=changes)
    except ValidationError as error:
        problem = error.errors()[0]
        name = _PREFIX + str(problem["loc"][0]).upper()
        raise RemediableError(f"{name}={problem['input']!r} will not do", remedy=f"{problem['msg']}.") from None


def _check_names() -> None:
    known = [*(name.upper() for name in Settings.model_fields), *_READ_ELSEWHERE]
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX)
        if name == variable or name in known:
            continue
        if misspelt := get_close_matches(name.upper(), known, n=1, cutoff=0.7):
            raise ArenaError(f"Unknown setting {variable}; did you mean {_PREFIX}{misspelt[0]}?")
        # Other programs use the word "arena" too, so a name unlike any of ours must not stop the server.
        print(f"Warning: {variable} is not a setting of Card Arena.", file=sys.stderr)
