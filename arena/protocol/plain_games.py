"""The rules and views of a game with no messages of its own, as JSON."""

import json
from typing import Any

from arena.games.errors import GameError
from arena.games.game import Variant
from arena.games.variants import spec_options
from arena.kit.outlines import Facts, Outline
from arena.kit.plain import PlainVariant
from arena.kit.views import PlainView, own_text
from arena.protocol.v1 import referee_pb2 as pb

_dumps = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def encode_rules(variant: Variant) -> pb.PlainRules:
    preset, given = spec_options(variant)
    options = {option.name: option.default for option in preset.options} | given
    return pb.PlainRules(family=variant.family, options=_dumps(options))


def encode_view(view: Any) -> bytes:
    variant = view.variant
    try:
        data = _dumps({"seat": view.seat} | view.to_dict())
    except (TypeError, ValueError) as error:
        name = variant.spec.partition(":")[0]
        raise GameError(name, f"the game {name} has a view that JSON cannot hold: {error}") from None
    return pb.PlainView(data=data, text=own_text(view, variant.players)).SerializeToString()


def decode_view(message: pb.PlainView, variant: Variant) -> PlainView:
    if not message.data:
        raise GameError(variant.spec, f"the views of {variant.spec} cannot be read unless that game is installed")
    data = json.loads(message.data)
    data.pop("variant", None)
    if not isinstance(variant, PlainVariant):
        variant = Outline(variant.spec, Facts(variant.family, variant.players, variant.hands, variant.rules_version))
    return PlainView(variant, data.pop("seat"), data, message.text)


def outline_of(message: pb.Variant, trouble: str) -> Outline:
    """Return what stands for a game that is not installed here."""
    facts = Facts(message.plain.family, message.players, message.hands, message.rules_version)
    return Outline(message.spec, facts, trouble)
