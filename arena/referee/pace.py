"""How many turns to put in a bot's next message, from how long its earlier ones took."""

from math import ceil, inf
from statistics import median_low

_TARGET_SECONDS = 1.0
_MOST_GROWTH = 16
_TARGET_TO_QUICKEST = 3
_MESSAGES_KEPT = 9
_JITTER_SECONDS = 0.02
"""A message that takes this much longer than the quickest may just have met a busy network."""


class Pace:
    """Sizes messages to take about a second, or a few times as long as the bot's quickest answer if that is longer.

    It starts at one turn, because the allowance grows with the message: a bot that hangs at once is found out in
    seconds. A bot that needs as long for many turns as for one, as on a GPU, soon gets as many as it asks for.
    """

    def __init__(self, turn_seconds: float, max_turns: int) -> None:
        self._turn_seconds, self._max_turns = turn_seconds, max_turns
        self.turns = 1
        self.quickest = inf
        """The seconds that a message takes, however few turns it has."""
        self._largest: list[tuple[int, float]] = []
        """The turns and the seconds of the largest messages of several turns, and of those the latest."""

    def record(self, turns: int, seconds: float) -> None:
        self.quickest = min(self.quickest, seconds)
        target = max(_TARGET_SECONDS, _TARGET_TO_QUICKEST * self.quickest)
        affordable = round(turns * target / max(seconds, 1e-6))
        wanted = affordable if seconds > target else max(self.turns, min(affordable, turns * _MOST_GROWTH))
        # With fewer turns than this, the allowance would not cover even its quickest answer.
        least = max(ceil(self.quickest / self._turn_seconds), 1)
        self.turns = min(max(wanted, least), self._max_turns)

        if turns > 1 and (len(self._largest) < _MESSAGES_KEPT or turns >= self._largest[-1][0]):
            self._largest = sorted([(turns, seconds), *self._largest], key=lambda each: -each[0])[:_MESSAGES_KEPT]

    @property
    def seconds_a_turn(self) -> float:
        """What a turn takes in a full message. Until a message has had several turns, that is what one alone took."""
        if not self._largest:
            return self.quickest
        fixed = self.quickest + _JITTER_SECONDS
        each_more = median_low((seconds - fixed) / (turns - 1) for turns, seconds in self._largest)
        return max(each_more, 0.0) + self.quickest / self._max_turns
