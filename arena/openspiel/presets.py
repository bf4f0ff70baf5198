"""Which of OpenSpiel's games and options the arena takes. A spec may come from a stranger."""

import os
import re
from functools import partial
from typing import Any, Final

import pyspiel

from arena.games.errors import unknown
from arena.games.game import Options
from arena.games.variants import TRUTH
from arena.kit import Preset, VariantError
from arena.openspiel.rules import SpielVariant
from arena.openspiel.trial import try_apart
from arena.protocol.wire import VARIANTS_VARIABLE

_PREFIX: Final = "openspiel-"
_LARGEST_NUMBER: Final = 10_000
_CONTESTS: Final = ("hearts",)
"""Declared as general-sum, though only the differences count. Hearts' sum changes when a player shoots the moon."""
_CLOSED_OPTIONS: Final = ("fen", "boardCards", "handReaches", "calcOddsNumSims")
"""These set up positions that OpenSpiel does not check, or use random numbers of its own."""


def preset_of(name: str) -> Preset:
    kinds = {kind.short_name.lower(): kind for kind in pyspiel.registered_games()}
    if name == _PREFIX[:-1]:
        raise VariantError(f"name one of OpenSpiel's games, as in {_PREFIX}kuhn_poker or {_PREFIX}hearts")
    if (kind := kinds.get(name.removeprefix(_PREFIX))) is None:
        raise VariantError(unknown("variant", name, [_PREFIX + each for each in kinds]))
    _require_fit(name, kind, kind.max_num_players)
    return Preset(name, f"OpenSpiel's {kind.long_name}", (), partial(_build, name, kind), any_options=True)


def _require_fit(name: str, kind: Any, players: int) -> None:
    options = kind.parameter_specification
    is_constant_sum = kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM") or kind.short_name in _CONTESTS
    misfits = {
        "it is made from another game": any(isinstance(default, dict) for default in options.values()),
        "it has only one player": players < 2,
        "it is not turn-based, since its players move simultaneously": kind.dynamics.name != "SEQUENTIAL",
        "it is general-sum, and ratings need a constant-sum game": not is_constant_sum,
        "it samples its own chance, which a deal's key cannot repeat": kind.chance_mode.name == "SAMPLED_STOCHASTIC",
        "it reads a file": any(re.search("file|path", option, re.IGNORECASE) for option in options),
        "it has no text for what a player sees": not (
            kind.provides_information_state_string or kind.provides_observation_string
        ),
    }
    if reason := next((reason for reason, holds in misfits.items() if holds), None):
        raise VariantError(f"{name} does not fit the arena: {reason}")


def _build(name: str, kind: Any, given: Options) -> SpielVariant:
    options = _options(name, kind.parameter_specification, given)
    listed = ",".join(f"{key}={_as_text(value)}" for key, value in sorted(options.items()))
    spec = f"{name}:{listed}" if listed else name
    if (kind.parameter_specification | options).get("use_double_dummy_result"):
        raise VariantError(
            f"{name} does not fit the arena: its solver would hold up the referee in every game. To play the cards "
            f"out, use {name}:use_double_dummy_result=false"
        )
    if options and spec not in os.environ.get(VARIANTS_VARIABLE, "").splitlines():  # A bot's referee has tried those.
        try_apart(spec, kind.short_name, options)
    game = pyspiel.load_game(kind.short_name, options)
    _require_fit(spec, game.get_type(), game.num_players())
    return SpielVariant(spec, game)


def _options(game: str, defaults: dict[str, Any], given: Options) -> dict[str, Any]:
    """Return those that differ from their defaults, with OpenSpiel's spelling and types."""
    names = {name.lower(): name for name in defaults}
    values = {}
    for typed, text in given.items():
        if (name := names.get(typed.lower())) is None:
            raise VariantError(unknown(f"{game} option", typed, defaults))
        if name in values:
            raise VariantError(f"the option {name} is given twice; keep one")
        if name in _CLOSED_OPTIONS:
            raise VariantError(f"the arena does not offer the option {name}, since it cannot vouch for such a game")
        values[name] = _value(name, defaults[name], str(text))
    return {name: value for name, value in values.items() if value != defaults[name]}


def _value(name: str, default: object, text: str) -> object:
    if text == _as_text(default):
        return default
    if isinstance(default, bool):
        if text.lower() in TRUTH:
            return TRUTH[text.lower()]
        wanted = "true or false"
    elif isinstance(default, int):
        if re.fullmatch(r"[0-9]{1,9}", text) and int(text) <= _LARGEST_NUMBER:
            return int(text)
        wanted = f"a whole number from 0 to {_LARGEST_NUMBER}"
    elif isinstance(default, float):
        if re.fullmatch(r"-?[0-9]{1,4}(\.[0-9]{1,4})?", text):
            return float(text) + 0.0  # No negative zero.
        wanted = f"a number such as {default}"
    else:
        if re.fullmatch(r"[A-Za-z][\w-]{0,39}|[0-9]{1,6}([ ;][0-9]{1,6}){0,11}", text, re.ASCII):
            return text
        wanted = "one word, or up to 12 whole numbers with a space or a semicolon between them"
    raise VariantError(f"{name} must be {wanted}, not {text[:60]!r}")


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
