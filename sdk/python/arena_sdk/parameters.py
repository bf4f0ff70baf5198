"""The values that bot.toml's [params] table, or a local command's `mybot:k=3`, gives a bot."""

import os
from typing import Any

from arena.games.errors import ArenaError, unknown

__all__ = ["params"]

VARIABLE = "ARENA_PARAMS"
_was_read = False


def params(**defaults: Any) -> dict[str, Any]:
    """Return the bot's parameters, over these defaults. With defaults, any other name is an error."""
    import json  # Few bots need it, and it slows every start.

    global _was_read
    _was_read, given = True, json.loads(os.environ.get(VARIABLE) or "{}")
    if defaults and (stray := sorted(given.keys() - defaults.keys())):
        raise ArenaError(unknown("parameter", stray[0], defaults))
    return defaults | dict(given)


def are_unread() -> bool:
    return not _was_read and VARIABLE in os.environ
