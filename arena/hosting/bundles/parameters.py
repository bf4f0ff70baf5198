"""A bot's parameters: the [params] table of its bot.toml, and the values that a local command gives instead."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress

from arena.games.errors import unknown
from arena.hosting.errors import BundleError

Value = bool | int | float | str
Parameters = tuple[tuple[str, Value], ...]

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,39}")
_MOST, _LONGEST_TEXT = 100, 1000
_TRUTH = {"true": True, "false": False}


def checked_parameters(table: Mapping[str, object]) -> Parameters:
    if len(table) > _MOST:
        raise BundleError(f"a bot has at most {_MOST} parameters, not {len(table)}")
    checked: dict[str, Value] = {}
    for name, value in table.items():
        if not _NAME.fullmatch(name):
            raise BundleError(f"{name[:60]!r} cannot be a parameter's name; use up to 40 letters, digits and _")
        if name.upper() in map(str.upper, checked):
            raise BundleError(f"the parameter {name} is given twice; keep one")
        if not isinstance(value, Value) or (isinstance(value, float) and not math.isfinite(value)):
            raise BundleError(f"the parameter {name} must be a finite number, true, false or text in quotes")
        if len(str(value)) > _LONGEST_TEXT or not str(value).isprintable():
            raise BundleError(f"the parameter {name} must be one line of at most {_LONGEST_TEXT:,} characters")
        checked[name] = value
    return tuple(checked.items())


def overridden(declared: Parameters, given: str) -> Parameters:
    """Apply text such as `k=3,depth=2`. Where bot.toml has parameters, it fixes their names and types."""
    values, seen = dict(declared), set()
    spelt = {name.lower(): name for name in values}
    for setting in filter(str.strip, given.split(",")):
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise BundleError(f"{setting[:60]!r} sets no parameter; write BOT:NAME=VALUE,NAME=VALUE")
        if declared and name.lower() not in spelt:
            raise BundleError(f"{unknown('parameter', name, spelt.values())} They are listed in bot.toml.")
        if (name := spelt.get(name.lower(), name)) in seen:
            raise BundleError(f"the parameter {name} is given twice; keep one")
        values[name] = _like(values[name], name, text) if declared else _guessed(text)
        seen.add(name)
    return checked_parameters(values)


def _guessed(text: str) -> Value:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _TRUTH.get(text.lower(), text)


def _like(declared: Value, name: str, text: str) -> Value:
    value = text if isinstance(declared, str) else _guessed(text)
    if type(value) is int and type(declared) is float:
        return float(text)
    if type(value) is not type(declared):
        kind = {bool: "true or false", int: "a whole number", float: "a number"}[type(declared)]
        raise BundleError(
            f"the parameter {name} is {json.dumps(declared)} in bot.toml, so give {kind}, not {text[:60]!r}"
        )
    return value


def parameter_environment(parameters: Parameters) -> dict[str, str]:
    """Return them as JSON in ARENA_PARAMS and, for a bot with no JSON reader, each as text in ARENA_PARAM_NAME."""
    each = {name.upper(): value if isinstance(value, str) else json.dumps(value) for name, value in parameters}
    together = {"ARENA_PARAMS": json.dumps(dict(parameters), ensure_ascii=False)} if parameters else {}
    return together | {f"ARENA_PARAM_{name}": text for name, text in each.items()}
