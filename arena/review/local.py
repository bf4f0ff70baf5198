"""Reviews on this machine, where worker processes play the bot and judge it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arena.comparison.chunks import Contender, Setup
from arena.comparison.duel import Duel
from arena.comparison.pool import Pool
from arena.comparison.seated import SeatedGame
from arena.protocol.faults import cause_text
from arena.protocol.v1 import league_pb2 as pb
from arena.review.marks import attach_records
from arena.review.pricing import FirstLook, Job
from arena.review.reviewing import MOST_LISTED, Reviewed, review_games

Status = Callable[[str], object]


class Trouble(NamedTuple):
    """The games in which the bot was at fault, and what is known of the first."""

    games: int
    cause: str
    log: str
    advice: Sequence[str]


def play_for_review(
    setup: Setup, bot: Contender, deals: int, pool: Pool, show: Status
) -> tuple[list[Reviewed], Trouble | None]:
    def go_on(played: int) -> bool:
        show(f"{played:,} of {deals * setup.variant.players:,} games played")
        return True

    chunks, games, troubles = list(setup.chunks([bot], deals, first_run=deals)), [], []
    for chunk, result in zip(chunks, pool.run((chunk.play for chunk in chunks), go_on), strict=True):
        for deal, played in zip(chunk.deals, result.games, strict=True):
            games.append(Reviewed(setup.seated(bot, deal, chunk.rotation, played), deal))
            causes = [cause_text(each.fault.kind, each.fault.detail) for each in played.faults if not each.position]
            troubles += [Trouble(1, cause, result.logs[0], result.advice[0]) for cause in causes]
    return games, troubles[0]._replace(games=len(troubles)) if troubles else None


def games_of_new(duel: Duel) -> list[Reviewed]:
    return [
        Reviewed(duel.setup.seated(duel.sides[0], deal, rotation, played), deal)
        for deal, games in enumerate(duel.first_deals)
        for rotation, played in enumerate(games)
    ]


def judge(
    games: Sequence[Reviewed],
    seed: str,
    pool: Pool,
    show: Status,
    most_decisions: int | None,
    listed: int = MOST_LISTED,
) -> pb.Review:
    def run(jobs: Sequence[Job]) -> Iterator[list[float]]:
        for done, result in enumerate(pool.run(jobs)):
            is_first = isinstance(jobs[done], FirstLook)
            show(f"Judging: {done / len(jobs):.0%}" if is_first else "Looking again at the dearest decisions")
            yield result

    review = review_games(games, seed, run, most_decisions, listed)
    by_place: dict[tuple[int, int], SeatedGame] = {(each.deal, each.game.rotation): each.game for each in games}
    attach_records(review, lambda decision: by_place[decision.deal, decision.rotation])
    return review
