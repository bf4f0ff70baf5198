"""How long a bot may take, and how many turns it is sent at once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TimeControl:
    turn_seconds: float = 0.1
    bank_seconds: float = 5.0
    startup_seconds: float = 15.0
    grace_seconds: float = 30.0
    """How long a remote bot may be disconnected."""


class Clock:
    """An allowance for every turn, and a bank that pays for what goes beyond it."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self.bank = control.bank_seconds

    def allowance(self, turns: int) -> float:
        return turns * self._control.turn_seconds

    def charge(self, turns: int, seconds: float) -> None:
        self.bank = min(max(self.bank + self.allowance(turns) - seconds, 0.0), self._control.bank_seconds)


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
