"""What lets compiled objects be pickled and inspected as plain ones are. This module is never compiled itself."""

from abc import ABC, ABCMeta
from typing import TYPE_CHECKING, Any

from arena.games.deals import KeyedDeal

if TYPE_CHECKING:
    from mypy_extensions import i64, mypyc_attr
else:
    i64 = int
    """Compiled, this is a machine word."""

    def mypyc_attr(**_options):
        """Stand in for the compiler's marker, which plain Python has no use for."""
        return lambda marked: marked


__all__ = ["CompilableABC", "attributes_of", "i64", "mypyc_attr", "public_data", "restored_state"]


class CompilableABC(ABC):  # noqa: B024
    """An ABC that gives each subclass a cache of its own for `isinstance` and `issubclass`.

    mypyc makes classes without running `ABCMeta`. They would all share `ABC`'s cache, and the first answer about
    an object's type would be repeated for every one of them.
    """

    __slots__ = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, cache in vars(ABCMeta("Unused", (), {})).items():
            if name.startswith("_abc_"):
                setattr(cls, name, cache)


def attributes_of(thing: object, base: type) -> dict[str, Any]:
    """Return what `vars` gives for a plain object. `base` is the class that then holds its dict."""
    if (names := getattr(thing, "__mypyc_attrs__", None)) is None:
        stored: dict[str, Any] = vars(base)["__dict__"].__get__(thing)
        return stored
    native = {name: getattr(thing, name) for name in names if name != "__dict__" and hasattr(thing, name)}
    # A subclass in plain Python keeps its own attributes in a dict.
    return native if "__mypyc_attrs__" in vars(type(thing)) else native | (object.__getstate__(thing) or {})  # type: ignore[operator]


def restored_state(attributes: dict[str, Any]) -> Any:
    """Unpickle a state. A compiled one cannot be made empty, so a new game's is overwritten."""
    state = attributes["variant"].start(KeyedDeal(b""), logged=False)
    for name, value in attributes.items():
        setattr(state, name, value)
    return state


def public_data(thing: object) -> dict[str, Any]:
    """Return the public attributes and properties, as data that JSON can hold."""
    values = {name: getattr(thing, name) for name in dir(thing) if not name.startswith(("_", "raw_"))}
    return {name: _as_data(value) for name, value in values.items() if not callable(value)}


def _as_data(value: Any) -> Any:
    if hasattr(value, "_fields"):
        return public_data(value)
    if isinstance(value, tuple):
        return [_as_data(each) for each in value]
    return getattr(value, "spec", value)
