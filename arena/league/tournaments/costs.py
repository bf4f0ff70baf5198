"""What a version costs a worker, learned from its validation and its batches, and so how long tables will take."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.games.game import Variant
from arena.league.workers import live_workers
from arena.referee.matches import Footprint
from arena.settings import Settings
from arena.store.models import Kind, Version

_DECISIONS_A_DEFAULT_MATCH = 6000
_REFEREE_SECONDS_A_DECISION, _REFEREE_SECONDS_A_REMOTE_DECISION = 0.000_03, 0.000_05
_BOT_SECONDS_A_MESSAGE = 0.000_1
_SANDBOX_START_SECONDS, _SANDBOX_MB = 0.06, 8
_UNSEEN_START_SECONDS, _UNSEEN_MB = 0.2, 100
_PLAY_TO_START = 4
"""A batch should play for this many times as long as its bots take to start."""
_LONGEST_BATCH = 20
"""In multiples of ARENA_BATCH_SECONDS."""
_REFEREES_SHARE = 0.6
"""Of the time that play takes, with bots that hardly think."""
_SECONDS_TO_STORE_A_MATCH = 0.01
_BATCHES_A_REMOTE_BATCH = 4
_LONGEST_TO_USUAL_GAME = 1.6
"""In time. It allows for turns that just miss a message, too."""


class Cost(NamedTuple):
    seconds_a_decision: float
    """The bot's own."""
    seconds_a_game: float
    """Of a worker's time, for its seat, with the referee's part."""
    start_seconds: float
    memory_mb: float
    remote_seconds_a_game: float = 0.0
    """What a remote bot spends on its own machine, when its messages are full."""
    delay_a_game: float = 0.0
    """How long a game waits for a remote bot at the least: a message for each of its decisions."""


def usual_decisions(variant: Variant) -> float:
    """Return roughly how many decisions a seat makes in a game."""
    return _DECISIONS_A_DEFAULT_MATCH / (variant.match_deals * variant.players**2)


def cost_of(version: Version, variant: Variant) -> Cost:
    seconds, decisions = version.pace.get(variant.spec) or (version.seconds_a_decision, usual_decisions(variant))
    if version.kind == Kind.REMOTE:
        delay = decisions * (version.message_seconds or 0.0)
        return Cost(seconds, decisions * _REFEREE_SECONDS_A_REMOTE_DECISION, 0.0, 0.0, decisions * seconds, delay)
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


def turn_seconds(start_seconds: float, batch_seconds: float) -> float:
    """Return how long it pays to keep bots that took so long to start."""
    return min(max(_PLAY_TO_START * start_seconds, batch_seconds), _LONGEST_BATCH * batch_seconds)


def batch_count(play: float, start: float, batch_seconds: float, workers: int, machines: int) -> int:
    """Return into how many equal batches to split so many seconds of play, if each pays `start` for its bots."""
    by_length = round(play / turn_seconds(start, batch_seconds))
    if by_length > 1:
        return ceil(by_length / workers) * workers
    return min(range(1, workers + 1), key=lambda batches: _seconds_at_once(batches, play, start, workers, machines))


def remote_batch_count(play: float, batch_seconds: float, workers: int) -> int:
    """Return among how many workers to share so many seconds of refereeing for remote bots."""
    return max(min(ceil(play / (_BATCHES_A_REMOTE_BATCH * batch_seconds)), workers), 1)


def _seconds_at_once(batches: int, play: float, start: float, workers: int, machines: int) -> float:
    """Return how long batches take side by side, with a core for each worker.

    One batch's bots use all the cores of its machine. Another there starts them all again, and adds only a referee.
    """
    cores = workers / machines
    starting = start * ceil(batches / machines) / cores
    return starting + play * max(_REFEREES_SHARE / batches, 1 / (cores * min(batches, machines)))


class Forecast:
    """How long some tables will take, if each worker has one core that does nothing else."""

    def __init__(
        self, session: Session, variant: Variant, tables: Sequence[Sequence[Version]], settings: Settings
    ) -> None:
        alive = live_workers(session)
        self.workers, self._machines = max(len(alive), 1), max(len({worker.machine for worker in alive}), 1)
        self.matches = len(tables)
        self._batch_seconds, self._rotations = settings.batch_seconds, variant.players
        self._seats = Counter(version for table in tables for version in table)
        self.costs = {version: cost_of(version, variant) for version in self._seats}
        self._remote_share = sum(any(each.kind == Kind.REMOTE for each in table) for table in tables) / len(tables)
        self._longest_delay = max(sum(self.costs[each].delay_a_game for each in table) for table in tables)

    def work(self, deals: int, repeats: int = 1) -> dict[Version, float]:
        """Return the seconds that each bot will cost the workers, if the tables are played `repeats` times."""
        play = {
            each: repeats * seats * deals * self._rotations * self.costs[each].seconds_a_game
            for each, seats in self._seats.items()
        }
        start = {each: self._rotations * cost.start_seconds for each, cost in self.costs.items()}
        batches = batch_count(
            sum(play.values()), sum(start.values()), self._batch_seconds, self.workers, self._machines
        )
        # A bot is started for each batch that it is in.
        return {each: play[each] + start[each] * min(batches, repeats * self._seats[each]) for each in play}

    def seconds(self, deals: int, repeats: int = 1) -> float:
        """Return the time from start to finish."""
        matches = repeats * self.matches
        work = sum(self.work(deals, repeats).values()) + matches * _SECONDS_TO_STORE_A_MATCH
        remote = self._remote_share * work
        refereeing = remote / remote_batch_count(remote, self._batch_seconds, self.workers)
        slowest = max(self.remote_seconds(deals, repeats).values())
        waiting = max(refereeing, slowest) + _LONGEST_TO_USUAL_GAME * self._longest_delay
        return max(work / min(self.workers, matches), waiting)

    def remote_seconds(self, deals: int, repeats: int = 1) -> dict[Version, float]:
        """Return how long each bot will compute on a machine of its own."""
        games = repeats * deals * self._rotations
        return {each: games * seats * self.costs[each].remote_seconds_a_game for each, seats in self._seats.items()}
