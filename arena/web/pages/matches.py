"""A match's grid of games."""

from statistics import fmean
from typing import NamedTuple

from fastapi.responses import HTMLResponse

from arena.league.use_cases.matches import DealScores, ScoresRequest, get_scores
from arena.web.context import PageNumber, Paging, Router, WithContext
from arena.web.games import table_names

router = Router()


class Played(NamedTuple):
    """What one bot made of one seat's cards."""

    position: int
    score: float
    edge: float
    """Over the mean of all who held those cards; with fresh deals, over the mean of the table."""


def _deal_row(games: DealScores, fresh: bool) -> list[list[Played]]:
    """Return one deal's results, by rotation and seat."""
    seat_means = [fmean(score for _, score in held) for held in zip(*games, strict=True)]
    pars = [fmean(seat_means)] * len(seat_means) if fresh else seat_means
    return [
        [Played(position, score, score - par) for (position, score), par in zip(game, pars, strict=True)]
        for game in games
    ]


@router.reads("/matches/{id}")
def match(context: WithContext, id: int, page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 10)
    (found, deals), names = context.ask(get_scores, ScoresRequest(id, paging.rows)), context.ladder_names()
    grid = {deal: _deal_row(games, found.fresh_deals) for deal, games in deals.items()}
    paging.check(len(grid))
    # The scale follows the usual edge, so that one disaster does not wash out the rest.
    largest = 4 * fmean([abs(seat.edge) for row in grid.values() for game in row for seat in game] or [0.0])
    return context.page(
        "match.html", match=found, players=table_names(found), grid=grid, largest=largest, names=names, paging=paging
    )
