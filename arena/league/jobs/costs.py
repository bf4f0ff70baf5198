"""What a version costs a worker, learned from its validation and from every batch that it plays."""

from typing import NamedTuple

from arena.games.game import Variant
from arena.referee.matches import Footprint
from arena.store.models import Kind, Version

_DECISIONS_A_DEFAULT_MATCH = 6000
_REFEREE_SECONDS_A_DECISION = 0.000_05
_BOT_SECONDS_A_MESSAGE = 0.000_1
_SANDBOX_START_SECONDS, _SANDBOX_MB = 0.06, 8
_UNSEEN_START_SECONDS, _UNSEEN_MB = 0.2, 100


class Cost(NamedTuple):
    seconds_a_decision: float
    """The bot's own."""
    seconds_a_game: float
    """For its seat, with the referee's part."""
    start_seconds: float
    memory_mb: float


def usual_decisions(variant: Variant) -> float:
    """Return roughly how many decisions a seat makes in a game."""
    return _DECISIONS_A_DEFAULT_MATCH / (variant.match_deals * variant.players**2)


def cost_of(version: Version, variant: Variant) -> Cost:
    seconds, decisions = version.pace.get(variant.spec) or (version.seconds_a_decision, usual_decisions(variant))
    a_game = decisions * (seconds + _REFEREE_SECONDS_A_DECISION)
    if version.kind != Kind.HOSTED:
        return Cost(seconds, a_game, 0.0, 0.0)
    start = (version.start_seconds or _UNSEEN_START_SECONDS) + _SANDBOX_START_SECONDS
    return Cost(seconds, a_game, start, process_mb(version.memory_mb or _UNSEEN_MB))


def process_mb(bot_mb: float) -> float:
    """Return the memory of a bot together with its sandbox."""
    return bot_mb + _SANDBOX_MB if bot_mb else 0.0


def thinking_seconds(footprint: Footprint) -> float:
    """Return the time that a bot's decisions took, less that of the messages, whose number varies with the batch."""
    return max(footprint.seconds - footprint.messages * _BOT_SECONDS_A_MESSAGE, footprint.seconds / 10)


def learn_pace(version: Version, spec: str, seconds_a_decision: float, decisions_a_game: float) -> None:
    version.seconds_a_decision = seconds_a_decision
    version.pace = version.pace | {spec: [seconds_a_decision, decisions_a_game]}


def learn_size(version: Version, footprint: Footprint) -> None:
    version.start_seconds = footprint.start_seconds or version.start_seconds
    version.memory_mb = max(footprint.memory_mb, version.memory_mb or 0.0) or None
