"""The replay of each game."""

from fastapi.responses import HTMLResponse, JSONResponse

from arena.league.errors import NotFoundError
from arena.league.use_cases.matches import GameRequest, get_game
from arena.web.api import GAME_PATH
from arena.web.context import Router, WithContext
from arena.web.games import packed_frames, table_names

router = Router()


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
