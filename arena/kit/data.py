"""Copies a game's attributes, and turns them into data that JSON can hold and back."""

from copy import deepcopy
from typing import Any, Final

_ATOMS: Final = frozenset([str, int, float, bool, type(None)])
_COLLECTIONS: Final = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}

Shape = list[Any] | None
"""What JSON would forget of a value: its type, the shapes of its items and, for a dict, its keys. None if nothing."""


def copied(value: Any) -> Any:
    """Return a deep copy, several times faster than `deepcopy` for lists and dicts."""
    kind = type(value)
    if kind is list:
        return [item if type(item) in _ATOMS else copied(item) for item in value]
    if kind is dict:
        return {key: item if type(item) in _ATOMS else copied(item) for key, item in value.items()}
    return value if kind in _ATOMS or isinstance(value, str) else deepcopy(value)


def to_data(value: Any) -> tuple[Any, Shape]:
    """Return a value as JSON would give it back, and its shape. Raise TypeError for a type that has no such form."""
    kind = type(value)
    if kind in _ATOMS:
        return value, None
    if kind is list and _ATOMS.issuperset(map(type, value)):
        return value.copy(), None
    if isinstance(value, str):
        return str.__str__(value), None
    if kind is dict:
        items, shape = to_data([*value.values()])
        keys = None if all(type(key) is str for key in value) else [*to_data([*value])]
        return dict(zip(map(str, value), items, strict=True)), ["dict", shape, keys] if shape or keys else None
    if kind not in _COLLECTIONS.values():
        raise TypeError(kind.__name__)
    pairs = [to_data(item) for item in (value if kind in (list, tuple) else sorted(value, key=repr))]
    shapes = [shape for _, shape in pairs] if any(shape for _, shape in pairs) else None
    return [item for item, _ in pairs], None if kind is list and not shapes else [kind.__name__, shapes]


def from_data(data: Any, shape: Shape) -> Any:
    if not shape:
        return copied(data)
    if shape[0] == "dict":
        keys = from_data(*shape[2]) if shape[2] else data
        return dict(zip(keys, from_data([*data.values()], shape[1]), strict=True))
    return _COLLECTIONS[shape[0]](map(from_data, data, shape[1] or [None] * len(data)))
