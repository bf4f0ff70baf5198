"""The list of bots, each one's page, and its badge."""

from fastapi.responses import HTMLResponse, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.bots.lookup import find_bot, shown_version
from arena.league.ladders.lookup import find_ladder
from arena.league.reports.bots import get_bot, list_bots
from arena.league.reports.ladders import ranked_entries
from arena.league.reports.tournaments import list_matches
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Ladder, Rating, Version
from arena.web.context import Number, PageNumber, Paging, Router, WithContext
from arena.web.pages.ladders import ladder_names
from arena.web.templating import TEMPLATES

router = Router()


def _rated_on(session: Session, version: Version) -> list[str]:
    rated = select(Ladder.spec).join(Rating).where(Rating.version_id == version.id)
    return list(session.scalars(rated.order_by(Ladder.id)))


@router.reads("/bots")
def bots(context: WithContext, owner: str = "", page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 50)
    with context.read() as session:
        found = list_bots(session, pb.ListBotsRequest(owner=owner, offset=paging.offset, limit=paging.size))
        names = ladder_names(session)
    paging.check(len(found.bots))
    return context.page("bots.html", listed=found, owner=owner, names=names, paging=paging)


@router.reads("/bots/{name}")
def bot(context: WithContext, name: str, version: Number = 0, variant: str = "", page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 10)
    with context.read() as session:
        specs = _rated_on(session, shown_version(session, find_bot(session, name), version))
        spec = find_ladder(session, variant).spec if variant else next(iter(specs), "")
        profile = get_bot(session, pb.GetBotRequest(bot=name, version=version, variant=spec))
        wanted = pb.ListMatchesRequest(bot=name, version=version, variant=spec, offset=paging.offset, limit=paging.size)
        matches, names = list_matches(session, wanted), ladder_names(session)
    paging.check(len(matches.matches))
    return context.page(
        "bot.html", profile=profile, specs=specs, spec=spec, matches=matches, names=names, paging=paging
    )


@router.reads("/bots/{name}/badge.svg")
def badge(context: WithContext, name: str, variant: str = "") -> Response:
    label, standing, rank = "Card Arena", "unranked", 0
    with context.read() as session:
        found = find_bot(session, name)
        if spec := variant or next(iter(_rated_on(session, shown_version(session, found, 0))), ""):
            ladder = find_ladder(session, spec)
            label, entries = ladder.name or ladder.spec, ranked_entries(session, ladder)
            if rank := next((entry.rank for entry in entries if entry.bot == found.name), 0):
                standing = f"#{rank} of {len(entries)}"
    drawn = TEMPLATES.get_template("badge.svg").render(label=label, standing=standing, rank=rank)
    return Response(drawn, media_type="image/svg+xml")
