"""How long a bot may take, and how many turns it is sent at once."""

from arena.protocol.conditions import Conditions


class Clock:
    """An allowance for every turn, and a bank that pays for what goes beyond it."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self.bank = conditions.bank_seconds

    def allowance(self, turns: int) -> float:
        return turns * self._conditions.turn_seconds

    def charge(self, turns: int, seconds: float) -> None:
        self.bank = min(max(self.bank + self.allowance(turns) - seconds, 0.0), self._conditions.bank_seconds)


class Pace:
    """Sizes messages so that each takes about `target_seconds`.

    It starts at one turn, because the allowance grows with the message: a bot that hangs at once is found
    out in seconds, and a slow bot does not sit on games that the others could be playing.
    """

    _GROWTH = 16

    def __init__(self, target_seconds: float) -> None:
        self._target_seconds = target_seconds
        self.turns = 1

    def record(self, turns: int, seconds: float) -> None:
        affordable = int(turns * self._target_seconds / max(seconds, 1e-6))
        if seconds > self._target_seconds:
            self.turns = max(affordable, 1)
        else:
            self.turns = max(self.turns, min(affordable, turns * self._GROWTH))
