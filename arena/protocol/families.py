"""Finds the messages that belong to a variant's family."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from arena.games.families import FAMILIES, Family
from arena.games.game import Variant, View
from arena.protocol.v1 import referee_pb2 as pb


class Codec(NamedTuple):
    field: str
    """The family's name in the `rules` and `view` oneofs."""
    encode_rules: Callable[[Any], Any]
    encode_view: Callable[[Any], bytes]
    decode_view: Callable[[Any, Any], View]


def _load_codec(family: Family) -> Codec:
    module = import_module(family.codec)
    return Codec(family.name, module.encode_rules, module.encode_view, module.decode_view)


# All are loaded now, so that no import runs on the clock of a bot's first turn.
_CODECS = {family.name: _load_codec(family) for family in FAMILIES}


def codec_for(variant: Variant) -> Codec:
    return _CODECS[variant.family]


@lru_cache(maxsize=64)
def variant_message(variant: Variant) -> pb.Variant:
    codec = codec_for(variant)
    return pb.Variant(
        spec=variant.spec,
        players=variant.players,
        hands=variant.hands,
        rules_version=variant.rules_version,
        **{codec.field: codec.encode_rules(variant)},
    )
