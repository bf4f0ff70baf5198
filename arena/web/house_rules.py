"""Says what each option of a house variant does, in the words of its rules."""

import re

from arena.games.errors import VariantError
from arena.games.game import Variant
from arena.games.variants import parse_spec, spec_options
from arena.protocol.formatting import option_value


def house_rules(variant: Variant) -> list[tuple[str, str]]:
    """Return each option that is set, with the sentences that it adds to the rules or else takes out of them."""
    preset, changed = spec_options(variant)
    settings, own = [f"{name}={option_value(value)}" for name, value in changed.items()], _sentences(variant)
    rules = []
    for setting in settings:
        others = ",".join(each for each in settings if each != setting)
        try:
            without = _sentences(parse_spec(f"{preset.name}:{others}" if others else preset.name))
        except VariantError:  # The other options need this one.
            without = _sentences(parse_spec(preset.name))
        added, gone = [each for each in own if each not in without], [each for each in without if each not in own]
        rules.append((setting, " ".join(added or ["This does not hold here:"] * bool(gone) + gone)))
    return rules


def _sentences(variant: Variant) -> list[str]:
    return [sentence for _, text in variant.explain() for sentence in re.split(r"(?<=\.) ", text)]
