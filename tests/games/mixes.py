"""The variants that the generic tests run over, and random games of them."""

from contextlib import suppress
from random import Random

from arena.games.actions import Action
from arena.games.deals import KeyedDeal, new_key
from arena.games.errors import VariantError
from arena.games.turn_text import turn_text
from arena.games.variants import PRESETS, build_variant
from arena.protocol.families import codec_for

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
        spec for preset in PRESETS.values() for spec in (preset.name, *_player_counts(preset), *_mixes(preset))
    )
)


def deal_of(seed):
    return KeyedDeal(new_key(str(seed)))


def choose(legal, rng):
    """Pass often, or a hand that all pass and a rap by a late seat would hardly ever come up."""
    if "pass" in legal and rng.random() < 0.4:
        return Action("pass")
    return rng.choice(legal)


def random_game(variant, seed, actions=None):
    """Yield the one state before each action and at the end, adding the actions to the list."""
    rng = Random(seed)
    state = variant.start(deal_of(seed))
    yield state
    while not state.finished:
        action = choose(state.legal(), rng)
        state.apply(action)
        if actions is not None:
            actions.append(action)
        yield state


def played_game(variant, seed):
    """Return the final state and the actions of a random game."""
    actions = []
    *_, state = random_game(variant, seed, actions)
    return state, actions


def sent_to(state, seat):
    """Return all that the seat would be sent or shown now."""
    return {
        "view": codec_for(state.variant).encode_view(state.view(seat)),
        "events": state.events(seat),
        "legal": state.legal() if state.to_move == seat else None,
        "scene": state.scene(seat),
        "text": turn_text(state.variant, state.view(seat), state.events(seat)[-5:], []),
    }
