"""Finds the messages that belong to a variant's family."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from arena.games.game import Variant, View
from arena.games.sheepshead import SheepsheadVariant
from arena.games.shithead import ShitheadVariant
from arena.protocol import sheepshead, shithead
from arena.protocol.v1 import referee_pb2 as pb


class Codec(NamedTuple):
    field: str
    """The family's name in the `rules` and `view` oneofs."""
    encode_rules: Callable[[Any], Any]
    encode_view: Callable[[Any], bytes]
    decode_view: Callable[[Any, Any], View]


_CODECS: dict[type[Variant], Codec] = {
    SheepsheadVariant: Codec("sheepshead", sheepshead.encode_rules, sheepshead.encode_view, sheepshead.decode_view),
    ShitheadVariant: Codec("shithead", shithead.encode_rules, shithead.encode_view, shithead.decode_view),
}


def codec_for(variant: Variant) -> Codec:
    return next(codec for family, codec in _CODECS.items() if isinstance(variant, family))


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
