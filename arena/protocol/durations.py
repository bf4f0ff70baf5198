"""Reads a length of time as people type it."""

import re

from arena.games.errors import ArenaError

_UNITS = {"s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86400}
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})\s*([a-z]+)\s*", re.ASCII)


def parse_duration(text: str) -> float:
    """Return the seconds in `90s`, `2h`, `1h30m` or `1.5 hours`. A bare number is refused, as its unit is a guess."""
    typed = text.strip().lower()
    parts = [(float(number), _seconds_in(unit)) for number, unit in _PART.findall(typed)]
    if not parts or _PART.sub("", typed) or not all(unit for _, unit in parts):
        raise ArenaError(f"{text[:40]!r} is not a length of time. Give one like 90s, 45m, 2h, 1h30m or 1d.")
    return sum(number * unit for number, unit in parts)


def _seconds_in(unit: str) -> int:
    return next((seconds for names, seconds in _UNITS.items() if re.fullmatch(names, unit)), 0)
