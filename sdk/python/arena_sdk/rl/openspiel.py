"""The encoding of one of OpenSpiel's games: its own tensor, with the actions that random play shows."""

from typing import Any

import numpy as np

from arena.games.deals import KeyedDeal
from arena_sdk.rl.plain import PlainEncoding


class TensorEncoding(PlainEncoding):
    def __init__(self, variant: Any) -> None:
        super().__init__(variant)
        self._size = len(variant.tensor_of(variant.start(KeyedDeal(b"")).view(0))) // 4
        if self._size:
            self.fields = [("tensor", self._size)]

    def pieces(self, view: Any) -> list[bytes]:
        if not self._size:
            return super().pieces(view)
        numbers = np.frombuffer(view.variant.tensor_of(view), np.float32)
        return [(numbers / (np.abs(numbers) + 1)).tobytes()]
