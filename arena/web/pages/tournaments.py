"""The list of tournaments, each one's page, and its downloads."""

from typing import NamedTuple

from fastapi.responses import HTMLResponse, Response

from arena.games.errors import unknown
from arena.league.errors import NotFoundError
from arena.league.reports.tournaments import list_matches, list_tournaments, tournament_message
from arena.league.tournaments.exports import export
from arena.league.tournaments.lifecycle import find_tournament
from arena.protocol.v1 import league_pb2 as pb
from arena.web.context import PageNumber, Paging, Router, WithContext, download
from arena.web.pages.ladders import ladder_names

router = Router()

_CROSS_TABLE_BOTS = 16
_EXPORTS = {"standings.csv": "csv", "results.json": "json", "records.jsonl": "records"}


class CrossTable(NamedTuple):
    standings: list[pb.Standing]
    cells: dict[tuple[str, str], pb.HeadToHead]
    """By row and column, from the row's side."""
    largest: float


def _cross_table(tournament: pb.Tournament) -> CrossTable:
    standings = tournament.standings[:_CROSS_TABLE_BOTS]
    shown, cells = {row.bot for row in standings}, {}
    for pair in tournament.cross_table:
        if pair.bot in shown and pair.opponent in shown:
            cells[pair.bot, pair.opponent] = pair
            cells[pair.opponent, pair.bot] = pb.HeadToHead(
                wins=pair.losses, losses=pair.wins, difference=-pair.difference, low=-pair.high, high=-pair.low
            )
    return CrossTable(standings, cells, max((cell.difference for cell in cells.values()), default=0.0))


@router.reads("/tournaments")
def tournaments(
    context: WithContext, variant: str = "", placements: bool = False, page: PageNumber = 1
) -> HTMLResponse:
    paging = Paging(page, 25)
    wanted = pb.ListTournamentsRequest(
        variant=variant, with_placements=placements, offset=paging.offset, limit=paging.size
    )
    with context.read() as session:
        found, names = list_tournaments(session, wanted), ladder_names(session)
    paging.check(len(found.tournaments))
    return context.page("tournaments.html", listed=found, wanted=wanted, names=names, paging=paging)


@router.reads("/tournaments/{id}")
def tournament(context: WithContext, id: int, page: PageNumber = 1, matches: PageNumber = 1) -> HTMLResponse:
    paging, match_paging = Paging(page, 50), Paging(matches, 15, "matches")
    with context.read() as session:
        found = tournament_message(session, find_tournament(session, id))
        wanted = pb.ListMatchesRequest(tournament=id, offset=match_paging.offset, limit=match_paging.size)
        played, names = list_matches(session, wanted), ladder_names(session)
    paging.check(len(found.standings[paging.rows]))
    match_paging.check(len(played.matches))
    return context.page(
        "tournament.html",
        tournament=found,
        cross=_cross_table(found),
        matches=played.matches,
        names=names,
        paging=paging,
        match_paging=match_paging,
    )


@router.reads("/tournaments/{id}/{filename}")
def tournament_file(context: WithContext, id: int, filename: str) -> Response:
    if filename not in _EXPORTS:
        raise NotFoundError(unknown("download", filename, _EXPORTS))
    return download(f"tournament-{id}-{filename}", export(context.site.database, id, _EXPORTS[filename]))
