"""The starter with a codec of its own, as a game that wants typed messages or speed would have."""

import marshal

from arena.kit import PlainView
from arena.kit.starter import Starter


def encode_view(view):
    return marshal.dumps(view.to_dict(), 2)


def decode_view(packed, variant):
    data = marshal.loads(packed)
    del data["variant"]
    return PlainView(variant, data.pop("seat"), data)


GAME = Starter.as_family("packed")._replace(codec=__name__)
