"""A view as plain data, which needs no message of its own."""

import json
from collections.abc import Callable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from arena.games.game import State, View

if TYPE_CHECKING:
    from arena.kit.plain import PlainVariant


class PlainView(View):
    """All that one seat knows, as data that JSON can hold. Each key is an attribute too.

    Without a `text`, the variant describes the data.
    """

    def __init__(self, variant: "PlainVariant", seat: int, data: dict[str, Any], text: str = "") -> None:
        super().__init__(seat)
        self.variant, self._data, self._text = variant, data, text
        self._sampler: Callable[[Random], State] | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._data:
            raise AttributeError(f"a view of {self.variant.spec} has no {name!r}; it has {', '.join(self._data)}")
        return self._data[name]

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def to_dict(self) -> dict[str, Any]:
        return {"variant": self.variant.spec, "seat": self.seat, **self._data}

    def describe(self, names: Sequence[str]) -> str:
        return self._text or self.variant.describe(self, names)

    def sample_state(self, rng: Random) -> State:
        self._sampler = self._sampler or self.variant.sampler(self)
        return self._sampler(rng)

    def _key(self) -> tuple[object, ...]:
        return json.dumps(self.to_dict(), sort_keys=True), self._text

    def __reduce__(self) -> tuple[object, ...]:
        return PlainView, (self.variant, self.seat, self._data, self._text)

    def __repr__(self) -> str:
        return f"PlainView({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


def own_text(view: View, players: int) -> str:
    """Return the text that must travel with a view's data, since a bot could not make it again."""
    if type(view) is PlainView:
        return view._text
    return view.describe([f"Seat {seat}" for seat in range(players)])


def shown_data(view: View) -> dict[str, Any]:
    """Return the part of a view's data that is about the game, and is worth showing to a person."""
    return {key: value for key, value in view.to_dict().items() if key not in ("variant", "seat") and key[:1] != "_"}


def in_words(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) and " " not in item for item in value):
        return " ".join(value) or "none"
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    if isinstance(value, float):
        return f"{value:g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
