"""Turns views into arrays, and actions into ids and back. It needs only numpy.

A pickled Encoder, such as one in a stored bot's model, names this module. So it must not be renamed.
"""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from operator import index
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from arena.games.actions import Action
from arena.games.errors import ArenaError, IllegalActionError
from arena.games.families import family_of, resolve
from arena.games.game import Variant, View
from arena.games.variant_files import load_variant
from arena_sdk.rl.encoding import Encoding
from arena_sdk.rl.plain import PlainEncoding

NO_GAME: Final = "no game is in play; call reset() first"
_FLOAT32: Final = np.dtype(np.float32)
_INT8: Final = np.dtype(np.int8)
_array: Final = np.frombuffer
_join: Final = bytearray().join  # An array on a bytearray can be written to, which torch asks for.


class Encoder:
    """One variant's action ids and observations. A version's output never changes, and the default stays 1."""

    def __init__(self, spec: str | os.PathLike[str] | Variant, *, version: int = 1) -> None:
        self.variant = spec if isinstance(spec, Variant) else load_variant(os.fspath(spec)).variant
        self.version = version
        encoding = _encoding(self.variant, version)
        self.actions = tuple(map(Action, encoding.actions))
        """Every action, by id."""
        ends = list(accumulate(width for _, width in encoding.fields))
        self.fields = {name: slice(end - width, end) for (name, width), end in zip(encoding.fields, ends, strict=True)}
        """Where each part of an observation lies."""
        self.size = ends[-1]
        """The length of an observation."""
        self._pieces, self._is_complete = encoding.pieces, encoding.is_complete
        self._ids = {text: number for number, text in enumerate(encoding.actions)}

    def observe(self, view: View) -> NDArray[np.float32]:
        """Return a new array of `size` numbers from −1 to 1, made from the view alone."""
        if not isinstance(view, View) or view.variant is not self.variant:  # type: ignore[attr-defined]
            self._check(view)
        return _array(_join(self._pieces(view)), _FLOAT32)

    def mask(self, legal: Iterable[str]) -> NDArray[np.int8]:
        """Return a new array with an entry for each id: 1 for these actions, and 0 for the rest."""
        mask, ids, unlisted = bytearray(len(self.actions)), self._ids, ""
        for action in legal:
            try:
                mask[ids[action]] = 1
            except KeyError:
                if self._is_complete:
                    mask[self.action_id(action)] = 1
                else:
                    unlisted = action
        if unlisted:
            self._report_unlisted(unlisted, any(mask))
        return _array(mask, _INT8)

    def _report_unlisted(self, action: str, has_others: bool) -> None:
        cause = f"random play of {self.variant.spec} never met some actions, so they have no id"
        remedy = "The game can list them in `all_actions`"
        if not has_others:
            raise ArenaError(f"{cause}, and only those are legal now, such as {action!r}. {remedy}")
        warnings.warn(f"{cause}, and masks leave them out. {remedy}", RuntimeWarning, stacklevel=1)

    def action_id(self, action: str) -> int:
        """Return the action's index in `actions`, however it is spelt."""
        found = self._ids.get(action)
        if found is None and (found := self._ids.get(self.variant.parse_action(action))) is None:
            raise ArenaError(f"{action!r} has no id, since it is never legal in {self.variant.spec}")
        return found

    def _check(self, view: object) -> None:
        if not isinstance(view, View):
            raise ArenaError(f"observe takes a view, such as turn.view, and not a {type(view).__name__}")
        if (variant := getattr(view, "variant", None)) != self.variant:
            raise ArenaError(
                f"this encoder is for {self.variant.spec}, and the view is of {getattr(variant, 'spec', None)}; "
                "make an Encoder(turn.variant) for each variant"
            )

    def __reduce__(self) -> tuple[object, tuple[Variant]]:
        return partial(Encoder, version=self.version), (self.variant,)

    def __repr__(self) -> str:
        return f"Encoder({self.variant.spec!r}, version={self.version})"


@lru_cache(maxsize=16)
def _encoding(variant: Variant, version: int) -> Encoding:
    """Return the encoding, which a variant's encoders share so that they share its memos."""
    versions = family_of(variant.spec).encodings or {1: PlainEncoding}
    if version not in versions:
        raise ArenaError(
            f"there is no encoder version {version!r} for {variant.spec}; this SDK has "
            f"{', '.join(map(str, versions))}. A model that was trained with a later one needs a later SDK"
        )
    encoding: Encoding = resolve(versions[version])(variant)
    return encoding


def action_of(encoder: Encoder, action_id: Any) -> Action:
    """Return the action that an id stands for, legal or not."""
    try:
        if (number := index(action_id)) >= 0:
            return encoder.actions[number]
    except (TypeError, IndexError):
        pass
    hint = "; encoder.action_id(text) gives an action's" if isinstance(action_id, str) else ""
    raise IllegalActionError(
        f"{action_id!r:.60} is not an action id, which is a whole number from 0 to {len(encoder.actions) - 1}{hint}"
    )


def not_legal(encoder: Encoder, action: Action, legal: Sequence[Action]) -> str:
    def named(each: Action) -> str:
        return f"{encoder.action_id(each)} ({each})"

    return f"action {named(action)} is not legal now; the action mask allows {', '.join(map(named, legal))}"
