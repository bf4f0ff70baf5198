"""Environments for reinforcement learning, and the encoder that they share with a trained bot.

`Encoder` needs only numpy, so a hosted bot can use it. The environments need the `rl` extra. See docs/learning.md.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from os import PathLike
from typing import TYPE_CHECKING, Any

from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena_sdk.bot import Bot
from arena_sdk.rl._encoder import Encoder

if TYPE_CHECKING:
    from arena_sdk.rl.all_seats import AllSeatsEnv
    from arena_sdk.rl.one_seat import OneSeatEnv
    from arena_sdk.rl.vector import OneSeatVectorEnv

__all__ = ["Encoder", "env", "gym_env", "vector_env"]

_Opponents = Bot | type[Bot] | str | Sequence[Bot | type[Bot] | str]


def env(spec: str | PathLike[str] | Variant, *, version: int = 1, render_mode: str | None = None) -> "AllSeatsEnv":
    """Return a PettingZoo AEC environment with an agent in every seat. `version` is the encoder's."""
    _check("env", "pettingzoo")
    from arena_sdk.rl.all_seats import AllSeatsEnv

    return AllSeatsEnv(Encoder(spec, version=version), render_mode)


def gym_env(
    spec: str | PathLike[str] | Variant,
    opponents: _Opponents = "house:heuristic",
    *,
    seat: int | None = None,
    strict: bool = False,
    version: int = 1,
    render_mode: str | None = None,
) -> "OneSeatEnv":
    """Return a Gymnasium environment for one seat, which is drawn for each game unless `seat` is given.

    One opponent takes all the other seats. A list sits clockwise from the learner, and house:heuristic fills the rest.
    With `strict`, an action that the mask forbids is an error. Without, a random one is played for it with a warning,
    since Gymnasium's own checker ignores masks.
    """
    _check("gym_env", "gymnasium")
    from arena_sdk.rl.one_seat import OneSeatEnv, seat_opponents

    encoder = Encoder(spec, version=version)
    return OneSeatEnv(encoder, seat_opponents(encoder.variant, opponents), seat, strict, render_mode)


def vector_env(
    spec: str | PathLike[str] | Variant,
    opponents: _Opponents = "house:heuristic",
    *,
    num_envs: int = 256,
    seat: int | None = None,
    strict: bool = False,
    version: int = 1,
    render_mode: str | None = None,
    autoreset_mode: Any = "NextStep",
) -> "OneSeatVectorEnv":
    """Return a Gymnasium vector environment: `num_envs` of `gym_env`, whose opponents answer them all in batches.

    `autoreset_mode` is a `gymnasium.vector.AutoresetMode`, or its value.
    """
    _check("vector_env", "gymnasium")
    from arena_sdk.rl.one_seat import OneSeatEnv, seat_opponents
    from arena_sdk.rl.vector import OneSeatVectorEnv

    if not hasattr(num_envs, "__index__") or num_envs < 1:
        raise ArenaError(f"num_envs must be a whole number from 1, not {num_envs!r}")
    encoder = Encoder(spec, version=version)
    shared = seat_opponents(encoder.variant, opponents)
    envs = [OneSeatEnv(encoder, shared, seat, strict, render_mode) for _ in range(num_envs)]
    return OneSeatVectorEnv(envs, autoreset_mode)


def _check(function: str, library: str) -> None:
    if find_spec(library) is None:
        raise ArenaError(
            f"rl.{function} needs {library}, from the `rl` extra: run `pip install gymnasium pettingzoo`. "
            "A bot that only plays needs neither: use rl.Encoder there"
        )
