"""A ladder, as a page and as CSV, and the rules of its variant."""

import re

from fastapi.responses import HTMLResponse, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.variants import parse_spec, spec_options
from arena.league.ladders.lookup import find_ladder, resolve_spec
from arena.league.reports.ladders import get_ladder, ranked_entries
from arena.league.spreadsheets import csv_bytes
from arena.protocol.plain import to_plain
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Ladder
from arena.web.context import PageNumber, Paging, Router, WithContext, download

router = Router()


def ladder_names(session: Session) -> dict[str, str]:
    """Return what each ladder is called, by spec."""
    return {spec: name or spec for spec, name in session.execute(select(Ladder.spec, Ladder.name).order_by(Ladder.id))}


def summary_of(spec: str) -> str:
    preset, changed = spec_options(parse_spec(spec))
    options = ", ".join(f"{name}={str(value).lower()}" for name, value in changed.items())
    return f"A house variant of {preset.name}, with {options}" if changed else preset.summary


@router.reads("/ladders/{variant}")
def ladder(context: WithContext, variant: str, page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 50)
    with context.read() as session:
        found = get_ladder(session, pb.GetLadderRequest(variant=variant, offset=paging.offset, limit=paging.size))
        names = ladder_names(session)
    paging.check(len(found.entries))
    return context.page("ladder.html", ladder=found, summary=summary_of(found.variant), names=names, paging=paging)


@router.reads("/ladders/{variant}/ladder.csv")
def ladder_file(context: WithContext, variant: str) -> Response:
    with context.read() as session:
        found = find_ladder(session, variant)
        name, entries = re.sub(r"[^a-z0-9]+", "-", found.spec)[:100], ranked_entries(session, found)
    columns = [field.name for field in pb.LadderEntry.DESCRIPTOR.fields]
    return download(f"ladder-{name}.csv", csv_bytes(columns, (list(to_plain(entry).values()) for entry in entries)))


@router.reads("/rules/{variant}")
def rules(context: WithContext, variant: str) -> HTMLResponse:
    with context.read() as session:
        found, names = parse_spec(resolve_spec(session, variant)), ladder_names(session)
    preset, changed = spec_options(found)
    return context.page(
        "rules.html", variant=found, preset=preset, changed=changed, summary=summary_of(found.spec), names=names
    )
