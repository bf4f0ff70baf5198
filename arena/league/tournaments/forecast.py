"""How long some tables will take, from what their bots have been seen to cost."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.games.game import Variant
from arena.league.jobs.batch_planning import batch_count
from arena.league.jobs.costs import cost_of
from arena.league.jobs.workers import live_workers
from arena.settings import Settings
from arena.store.models import Version

_SECONDS_TO_STORE_A_MATCH = 0.01


class Forecast:
    """Takes each worker for one core that does nothing else."""

    def __init__(
        self, session: Session, variant: Variant, tables: Sequence[Sequence[Version]], settings: Settings
    ) -> None:
        alive = live_workers(session)
        self.workers, self._machines = max(len(alive), 1), max(len({worker.machine for worker in alive}), 1)
        self.matches = len(tables)
        self._batch_seconds, self._rotations = settings.batch_seconds, variant.players
        self._seats = Counter(version for table in tables for version in table)
        self.costs = {version: cost_of(version, variant) for version in self._seats}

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
        return work / min(self.workers, matches)
