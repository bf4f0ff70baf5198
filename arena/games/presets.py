"""How a family of games declares its named variants and their options."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from arena.games.game import OptionValue, Variant

Options = Mapping[str, OptionValue]


class Option(NamedTuple):
    """A setting that a spec may give, with its choices or its range."""

    name: str
    default: OptionValue
    """Its type is the option's type."""
    help: str
    choices: tuple[str, ...] = ()
    least: int = 0
    most: int = 0


class Preset(NamedTuple):
    """A named game of a family, with the options that it takes."""

    name: str
    summary: str
    options: tuple[Option, ...]
    build: Callable[[Options], Variant]
    """Takes only the options that were given, each already of the right type and in range.
    Raises VariantError for an impossible mix."""


def canonical_spec(name: str, values: Options, defaults: Options) -> str:
    """Name a variant by its preset and the options that differ from their defaults, sorted."""
    changed = [
        f"{option}={str(value).lower()}" for option, value in sorted(values.items()) if value != defaults[option]
    ]
    return f"{name}:{','.join(changed)}" if changed else name
