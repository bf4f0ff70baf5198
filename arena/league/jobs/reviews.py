"""Leases a review and judges it. It breaks off for any other work, and goes on later from where it was."""

import logging
import time
from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, GameError
from arena.games.families import require_unchanged
from arena.league.jobs.priorities import Yielding
from arena.league.leases import Lease, count_expired_lease
from arena.league.results.reviews import drop_superseded, due_reviews
from arena.league.results.stored import Result
from arena.protocol.v1 import league_pb2 as pb
from arena.review.pricing import Job
from arena.review.reviewing import Reviewed, review_games
from arena.review.sizing import default_size
from arena.settings import Settings
from arena.store.columns import now
from arena.store.database import Database
from arena.store.models import Match, Review, Status

log = logging.getLogger(__name__)

_LOOK_UP_SECONDS = 0.3


class _BrokenOffError(Exception):
    pass


def claim_review(session: Session, review_id: int, settings: Settings) -> Lease[Review] | None:
    if review_id not in due_reviews(session):
        return None
    review = session.get_one(Review, review_id)
    count_expired_lease(review, settings)
    if review.status == Status.FAILED:
        return None
    require_unchanged(review.ladder.variant.spec)
    return Lease(session, [review], settings)


async def run_review(database: Database, lease: Lease[Review], yielding: Yielding) -> None:
    with database.read() as session:
        if not (held := lease.held(session)):
            return
        (review,), looked_up_at = held, time.monotonic()
        variant, results = review.ladder.variant, dict(review.results)

    def still_held(session: Session) -> list[Review]:
        """SQLite may give the id of a deleted review to the next."""
        return [each for each in lease.held(session) if each.created_at == review.created_at]

    def run(jobs: Sequence[Job]) -> Iterator[list[float]]:
        nonlocal looked_up_at
        for job in jobs:
            if job.key not in results:
                results[job.key] = job(lambda _: None)
                if time.monotonic() - looked_up_at >= _LOOK_UP_SECONDS:
                    with database.read() as session:
                        if lease.lost or yielding.is_due(session):
                            raise _BrokenOffError
                    looked_up_at = time.monotonic()
            yield results[job.key]

    try:
        size = default_size(variant)
        with database.read() as session:
            games = _games(session, review, size.deals)
        report, cause = review_games(games, str(review.id), run, size.decisions), ""
        report.matches = len({game.match for game in games})
    except _BrokenOffError:
        with database.write() as session:
            for stored in still_held(session):
                stored.results = results
        return
    except GameError:
        raise
    except ArenaError as error:
        report, cause = pb.Review(), str(error)
    with database.write() as session:
        for stored in still_held(session):
            stored.status, stored.cause = Status.FAILED if cause else Status.FINISHED, cause
            stored.report, stored.results, stored.finished_at = report.SerializeToString(), {}, now()
            if not cause:
                drop_superseded(session, stored)
    log.info("reviewed a version", extra={"review": review.id, "cause": cause})


def _games(session: Session, review: Review, deals: int) -> list[Reviewed]:
    """Return the games of so many deals, from the latest match back."""
    games: list[Reviewed] = []
    for match_id in review.match_ids:
        if deals:
            result = Result(session.get_one(Match, match_id))
            taken, rotations = min(deals, len(result.outcome.scores)), range(len(result.match.players))
            games += [
                Reviewed(result.seated(deal, rotation, review.version_id), deal, match_id)
                for deal in range(taken)
                for rotation in rotations
            ]
            deals -= taken
    return games
