"""What both environments share: their spaces, and the refusals of a step."""

from collections.abc import Sequence
from operator import index
from typing import Any, Final

import numpy as np
from gymnasium import spaces

from arena.games.actions import Action
from arena.games.errors import IllegalActionError
from arena_sdk.rl._encoder import Encoder

NO_GAME: Final = "no game is in play; call reset() first"


def observation_box(encoder: Encoder) -> spaces.Space[Any]:
    return spaces.Box(-1, 1, (encoder.size,), np.float32)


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
