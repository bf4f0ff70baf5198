"""Turns views into arrays, and actions into ids and back. It needs only numpy.

A pickled Encoder, such as one in a stored bot's model, names this module. So it must not be renamed.
"""

import os
import pickle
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
from arena.games.game import Event, State, Variant, View
from arena.games.variant_files import load_variant
from arena_sdk.bot import Turn
from arena_sdk.rl.encoding import Encoding, History
from arena_sdk.rl.moves import MovesEncoding
from arena_sdk.rl.plain import PlainEncoding

NO_GAME: Final = "no game is in play; call reset() first"
_MEMORY_KEY: Final = "rl.Encoder"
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
        self._history_size, self._new_history = encoding.history_size, encoding.history
        self._ids = {text: number for number, text in enumerate(encoding.actions)}

    def observe(self, view: View | Turn, events: Iterable[Event] | None = None) -> NDArray[np.float32]:
        """Return a new array of `size` numbers from −1 to 1, for a turn or a view.

        Where version 2 reads events, give it each of a game's turns, which it follows in `turn.memory`. Or give it
        a view with all the events that the seat has seen.
        """
        turn = None
        if not isinstance(view, View) and isinstance(view, Turn):
            turn, view = view, view.view
        if not isinstance(view, View) or view.variant is not self.variant:  # type: ignore[attr-defined]
            self._check(view)
        if not self._history_size:
            return _array(_join(self._pieces(view)), _FLOAT32)
        if events is not None:
            return self._with_history(view, self._new_history(view.seat).follow(events))
        if turn is None:
            raise ArenaError(
                f"a view of {self.variant.spec} does not hold the history that version {self.version} encodes; "
                "call observe(turn), or observe(view, events) with all of the seat's events"
            )
        return self._with_history(view, self._followed(turn))

    def _with_history(self, view: object, history: History) -> NDArray[np.float32]:
        return _array(_join(self._pieces(view) + history.pieces(self._history_size)), _FLOAT32)

    def _followed(self, turn: Turn) -> History:
        """Return the history up to this turn. The seed tells whether its events are in there already."""
        seed, history = turn.memory.get(_MEMORY_KEY) or (None, self._new_history(turn.seat))
        if seed != turn.seed:
            turn.memory[_MEMORY_KEY] = turn.seed, history.follow(turn.events)
        if history.has_gap(turn.view):
            raise ArenaError(
                f"version {self.version} has missed some events of this game; call observe(turn) on every turn, "
                "also on those that the model does not decide"
            )
        return history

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
            raise ArenaError(f"observe takes a turn or a view, and not a {type(view).__name__}")
        if (variant := getattr(view, "variant", None)) != self.variant:
            raise ArenaError(
                f"this encoder is for {self.variant.spec}, and the view is of {getattr(variant, 'spec', None)}; "
                "make an Encoder(turn.variant) for each variant"
            )

    def __reduce__(self) -> tuple[object, tuple[Variant]]:
        return partial(Encoder, version=self.version), (self.variant,)

    def __repr__(self) -> str:
        return f"Encoder({self.variant.spec!r}, version={self.version})"


class Observer:
    """Makes each seat's observations of one game, reading each event once."""

    def __init__(self, encoder: Encoder, state: State) -> None:
        self.encoder, self.state = encoder, state
        self._histories: dict[int, tuple[int, History]] = {}
        """By seat, each with how much of the log it has read."""

    def observe(self, seat: int) -> NDArray[np.float32]:
        encoder, state = self.encoder, self.state
        if not encoder._history_size:
            return _array(_join(encoder._pieces(state.view(seat))), _FLOAT32)
        read, history = self._histories.get(seat) or (0, encoder._new_history(seat))
        self._histories[seat] = len(state.log or ()), history.follow(state.events(seat, read))
        return encoder._with_history(state.view(seat), history)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Observer":
        """Copy the state by pickling it, since its own copy drops the events."""
        if id(self.state) not in memo:
            memo[id(self.state)] = pickle.loads(pickle.dumps(self.state))
        return Observer(self.encoder, memo[id(self.state)])


def reads_events(encoder: Encoder) -> bool:
    return encoder._history_size > 0


@lru_cache(maxsize=16)
def _encoding(variant: Variant, version: int) -> Encoding:
    """Return the encoding, which a variant's encoders share so that they share its memos."""
    versions = family_of(variant.spec).encodings or {1: PlainEncoding}
    if version == 2 and 2 not in versions:
        first = _encoding(variant, 1)
        return first.with_history(variant) or MovesEncoding(variant, first)
    if version not in versions:
        raise ArenaError(
            f"there is no encoder version {version!r} for {variant.spec}; this SDK has "
            f"{', '.join(map(str, sorted({*versions, 2})))}. A model trained with a later one needs a later SDK"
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
