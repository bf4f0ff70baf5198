"""House variants: TOML files that start from a preset and change its options and powers."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Final, NamedTuple

from arena.games.cards import parse_rank
from arena.games.errors import ArenaError, MalformedError, VariantError, unknown
from arena.games.families import entry_for
from arena.games.game import Variant
from arena.games.text import decode_settings, parse_toml, read_bytes, unpasted
from arena.games.variants import build_variant, find_preset, parse_spec, presets

MAX_FILE_BYTES: Final = 64 * 1024
MAX_NAME_LENGTH: Final = 60
_EMOJI_JOINER: Final = "\u200d"
_FILE_KEYS: Final = ("name", "preset", "options", "powers")


class NamedVariant(NamedTuple):
    variant: Variant
    name: str | None
    """What a variant file calls it. The name is no part of the spec."""


def load_variant(text: str) -> NamedVariant:
    """Return the variant of a spec or of a TOML file's path. Servers must use `parse_spec` instead."""
    if not _is_path(text):
        return NamedVariant(parse_spec(text), None)
    path = Path(text.strip())
    with suppress(ValueError, RuntimeError):  # What follows the ~ is no user, so the path stands as it is.
        path = path.expanduser()
    content = decode_settings(read_bytes(path, MAX_FILE_BYTES), str(path))
    try:
        return _parse_file(content)
    except ArenaError as error:
        raise VariantError(f"{path}: {error}") from None


def _is_path(text: str) -> bool:
    plain = text.strip().lower()
    if plain.endswith(".toml"):
        return True
    name = plain.partition(":")[0].strip()
    if os.sep not in name and entry_for(name):
        return False
    return os.sep in plain or os.path.isfile(text)


def _parse_file(content: str) -> NamedVariant:
    try:
        table = _lower_keys(parse_toml(unpasted(content)))
    except MalformedError as error:
        raise VariantError(f'not valid TOML: {error}; write lines such as preset = "NAME"') from None
    name = _name(table.pop("name", None))
    preset = table.pop("preset", None)
    if preset is None and (near := get_close_matches("preset", table, n=1, cutoff=0.75)):
        raise VariantError(unknown("key", near[0], ["preset"]))
    if not isinstance(preset, str):
        raise VariantError(f'it needs a line such as preset = "NAME" (presets: {", ".join(presets())})')
    _refuse_unknown_keys(table, preset)
    return NamedVariant(build_variant(preset, _settings(table)), name)


def _lower_keys(table: Mapping[str, object]) -> dict[str, object]:
    lowered: dict[str, object] = {}
    for key, value in table.items():
        plain = key.strip().lower()
        if plain in lowered:
            raise VariantError(f"the key {key[:60]!r} is given twice; keep one")
        lowered[plain] = value
    return lowered


def _name(value: object) -> str | None:
    if value in (None, ""):
        return None
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.replace(_EMOJI_JOINER, "").isprintable()):
        raise VariantError(f"name must be 1 to {MAX_NAME_LENGTH} printable characters, in quotes")
    return name


def _refuse_unknown_keys(table: Mapping[str, object], preset_name: str) -> None:
    """Check the top level here, where a misspelt key may have meant a table as well as an option."""
    preset = find_preset(preset_name)
    options = [name for option in preset.options for name in (option.name, *option.aliases)]
    plain_options = [option for option in options if not option.startswith("power.")]
    for key in () if preset.any_options else table:
        if key.startswith("power") and key not in options and plain_options == options:
            raise VariantError(f"{preset.name} has no powers")
        if key not in (*_FILE_KEYS, *options, "power"):
            raise VariantError(unknown("key", key, (*_FILE_KEYS, *plain_options)))


def _settings(table: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if key == "options":
            yield from _settings(_table(key, value))
        elif key in ("powers", "power"):  # TOML reads `power.7 = ...` as a table too.
            for rank, power in _table(key, value).items():
                option = _power_option(rank)
                yield option, _text(option, power)
        else:
            yield key, _text(key, value)


def _power_option(rank: str) -> str:
    try:
        return f"power.{parse_rank(rank).lower()}"
    except MalformedError as error:
        raise VariantError(f"{error} (options go above [powers], or under [options])") from None


def _table(key: str, value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise VariantError(f"{key} must be a table: put its lines under [{key}]")
    return _lower_keys(value)


def _text(option: str, value: object) -> str:
    if isinstance(value, list | dict):
        raise VariantError(f"{option[:60]!r} takes one value, not a list or a table")
    return str(value)
