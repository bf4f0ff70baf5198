"""The variants that the generic tests run over."""

from contextlib import suppress
from random import Random

from arena.conformance import trials
from arena.games.errors import VariantError
from arena.games.variants import build_variant, presets

MIXES_A_PRESET = 6
# Random play is long-winded, so its games are cut short.
SHORT = {"hands": (1, 3), "turn_limit": (40, 300), "target": (1, 120)}


def _random_value(option, rng):
    if isinstance(option.default, bool):
        return rng.random() < 0.5
    if option.choices:
        return rng.choice(option.choices)
    least, most = SHORT.get(option.name, (option.least, option.most))
    return rng.randint(max(least, option.least), min(most, option.most))


def _mixes(preset):
    rng = Random(preset.name)
    found = []
    while len(found) < MIXES_A_PRESET:
        power_share = rng.choice([0, 0.2, 0.6])
        chosen = [o for o in preset.options if not o.name.startswith("power.") or rng.random() < power_share]
        with suppress(VariantError):
            found.append(build_variant(preset.name, [(o.name, str(_random_value(o, rng))) for o in chosen]).spec)
    return found


def _player_counts(preset):
    counts = next((range(o.least, o.most + 1) for o in preset.options if o.name == "players"), ())
    return [_seating(preset, count).spec for count in counts]


def _seating(preset, count):
    with suppress(VariantError):
        return build_variant(preset.name, [("players", str(count))])
    return build_variant(preset.name, [("players", str(count)), ("decks", "2")])


SPECS = list(
    dict.fromkeys(
        spec for preset in presets().values() for spec in (preset.name, *_player_counts(preset), *_mixes(preset))
    )
)


def sent_to(state, seat):
    return trials.sent_to(state.variant, state, seat)
