"""Specs: the text that names a variant, as NAME or NAME:option=value,option=value."""

import copyreg
from collections.abc import Callable, Iterable
from functools import lru_cache
from random import Random
from typing import Final

from arena.games.deals import RandomDeal
from arena.games.errors import ArenaError, GameError, GameMissingError, VariantError, raised_by, unknown
from arena.games.families import entry_for, families, family_of, look_again
from arena.games.game import Option, OptionValue, Preset, Variant

MAX_SPEC_LENGTH: Final = 1000

TRUTH: Final = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_MATCH_DECISIONS: Final = 6000
_MOST_MATCH_DEALS: Final = 500
_ACTIONS_MEASURED: Final = 500


def presets() -> dict[str, Preset]:
    """Return the listed presets of every installed game, by name."""
    return {preset.name: preset for family in families() for preset in family.presets}


def default_specs() -> tuple[str, ...]:
    """Return the specs that have a ladder in a new arena."""
    return tuple(preset.name for family in families() if family.opens_ladders for preset in family.presets)


@lru_cache(maxsize=256)
def parse_spec(text: str) -> Variant:
    """Return the variant that a spec names. Raise VariantError, or GameError if its game is broken."""
    if len(text) > MAX_SPEC_LENGTH:
        raise VariantError(f"a spec has at most {MAX_SPEC_LENGTH} characters, and this one has {len(text):,}")
    name, _, listed = text.partition(":")
    return build_variant(name, _settings(listed))


def installed_variant(spec: str) -> Variant:
    """Return the variant of a spec that was valid once, or raise GameMissingError."""
    try:
        return parse_spec(spec)
    except GameError as error:
        raise GameMissingError(spec, str(error)) from error
    except VariantError as error:
        cause = f"does not offer {spec} ({error})" if entry_for(spec) else "is not installed"
        raise GameMissingError(spec, f"the game {spec.partition(':')[0]} {cause}") from None


def build_variant(preset_name: str, settings: Iterable[tuple[str, str]]) -> Variant:
    """Return a preset's variant with these (option, value) pairs, all as a person typed them."""
    preset = find_preset(preset_name)
    given = _values(preset, settings)
    try:
        variant = preset.build(given)
        variant.match_deals = variant.match_deals or _measured_match_deals(variant)
    except ArenaError:
        raise
    except Exception as error:
        entry = entry_for(preset.name)
        cause = raised_by(error, entry.package if entry else "", with_message=True)
        raise GameError(preset.name, f"the game {preset.name} raised {cause}") from error
    copyreg.pickle(type(variant), _as_spec)
    return variant


def _as_spec(variant: Variant) -> tuple[Callable[[str], Variant], tuple[str]]:
    return parse_spec, (variant.spec,)


def _measured_match_deals(variant: Variant) -> int:
    """Return the deals that make a match of the usual length, from a few seeded hands of random play."""
    if variant.players < 2 or variant.hands < 1:
        raise VariantError(f"{variant.spec} must have two players or more, and one hand or more")
    rng, actions, hands = Random(0), 0, 0
    while actions < _ACTIONS_MEASURED:
        actions, hands = actions + max(variant.start(RandomDeal(rng), logged=False).playout(rng), 1), hands + 1
    deals = round(_MATCH_DECISIONS * hands / (actions * variant.hands * variant.players))
    return min(max(deals, 2), _MOST_MATCH_DEALS)


def spec_options(variant: Variant) -> tuple[Preset, dict[str, OptionValue]]:
    """Return a variant's preset, and the options that its canonical spec sets."""
    name, _, listed = variant.spec.partition(":")
    preset = find_preset(name)
    return preset, _values(preset, _settings(listed))


def _values(preset: Preset, settings: Iterable[tuple[str, str]]) -> dict[str, OptionValue]:
    options = {option.name: option for option in preset.options}
    aliases = {alias: option.name for option in preset.options for alias in option.aliases}
    given: dict[str, OptionValue] = {}
    for typed_name, typed_value in settings:
        name = typed_name.strip() if preset.any_options else typed_name.strip().lower()
        name = aliases.get(name, name)
        if name not in options and not preset.any_options:
            raise VariantError(unknown(f"{preset.name} option", name, options))
        if name in given:
            raise VariantError(f"the option {name} is given twice; keep one")
        given[name] = typed_value.strip() if preset.any_options else _value(options[name], typed_value.strip().lower())
    return given


def find_preset(name: str) -> Preset:
    plain = name.strip().lower()
    if not plain:
        raise VariantError(f"no variant is named; choose one of {', '.join(presets())}")
    if entry_for(plain) is None:
        look_again()
    if entry_for(plain):
        family = family_of(plain)
        if listed := next((preset for preset in family.presets if preset.name == plain), None):
            return listed
        if family.find_preset:
            return family.find_preset(plain)
    if not presets():
        raise VariantError("no game is installed, not even the arena's own; install Card Arena again with pip")
    raise VariantError(f"{unknown('variant', name.strip(), presets())} A game in another package must be installed.")


def _settings(listed: str) -> list[tuple[str, str]]:
    parts = [part.partition("=") for part in listed.split(",") if part.strip()]
    return [(name, value) for name, _, value in parts]


def _value(option: Option, text: str) -> OptionValue:
    if not text:
        example = "true" if isinstance(option.default, bool) else option.default
        raise VariantError(f"the option {option.name} needs a value, as in {option.name}={example}")
    if isinstance(option.default, bool):
        if text not in TRUTH:
            raise VariantError(unknown(f"{option.name} value", text, ("true", "false")))
        return TRUTH[text]
    if isinstance(option.default, int):
        if not (text.isdecimal() and len(text) < 20 and option.least <= int(text) <= option.most):
            raise VariantError(
                f"{option.name} must be a whole number from {option.least} to {option.most}, not {text[:60]!r}"
            )
        return int(text)
    if text not in option.choices:
        raise VariantError(unknown(f"{option.name} value", text, option.choices))
    return text
