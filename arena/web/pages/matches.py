"""A match's grid of games, and the replay of each."""

from statistics import fmean
from typing import NamedTuple

from fastapi.responses import HTMLResponse, JSONResponse

from arena.league.errors import NotFoundError
from arena.league.use_cases.matches import DealScores, GameRequest, ScoresRequest, get_game, get_scores
from arena.web.api import GAME_PATH
from arena.web.context import PageNumber, Paging, Router, WithContext
from arena.web.games import packed_frames, table_names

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


@router.reads(GAME_PATH)
def replay(context: WithContext, id: int, deal: int, rotation: int, seat: int | None = None) -> HTMLResponse:
    game, names = context.ask(get_game, GameRequest(id, deal, rotation)), context.ladder_names()
    if seat is not None and not 0 <= seat < game.variant.players:
        raise NotFoundError(f"This table has seats 0 to {game.variant.players - 1}.")
    players = table_names(game.match)
    return context.page("replay.html", game=game, deal=deal, rotation=rotation, seat=seat, players=players, names=names)


@router.reads(GAME_PATH + "/frames")
def frames(context: WithContext, id: int, deal: int, rotation: int, seat: int | None = None) -> JSONResponse:
    game = context.ask(get_game, GameRequest(id, deal, rotation))
    return JSONResponse(packed_frames(game, seat))
