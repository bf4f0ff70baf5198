"""The ladders, the rules of their variants, and the bots on them."""

import re

from fastapi.responses import HTMLResponse, Response

from arena.games.errors import VariantError
from arena.games.game import Variant
from arena.games.variants import installed_variant, parse_spec, spec_options
from arena.league.errors import NotFoundError
from arena.protocol.formatting import option_value
from arena.protocol.v1 import league_pb2 as pb
from arena.use_cases.bots import get_bot_on_ladder, get_rank, list_bots
from arena.use_cases.ladders import export_ladder, get_ladder, get_open_ladder_names, resolve_spec
from arena.web.context import Number, PageContext, PageNumber, Paging, Router, WithContext, download
from arena.web.templating import TEMPLATES

router = Router()


def _first_spec(context: PageContext) -> str:
    if names := context.ask(get_open_ladder_names, None) or context.ladder_names:
        return next(iter(names))
    raise NotFoundError("There is no ladder yet. An organiser can open one.")


@router.reads("/ladders")
def first_ladder(context: WithContext, page: PageNumber = 1) -> HTMLResponse:
    return ladder(context, _first_spec(context), page)


@router.reads("/rules")
def first_rules(context: WithContext) -> HTMLResponse:
    return rules(context, _first_spec(context))


@router.reads("/ladders/{variant}")
def ladder(context: WithContext, variant: str, page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 50)
    found = context.ask(get_ladder, pb.GetLadderRequest(variant=variant, offset=paging.offset, limit=paging.size))
    paging.check(len(found.entries))
    return context.page("ladder.html", ladder=found, paging=paging)


@router.reads("/ladders/{variant}/ladder.csv")
def ladder_file(context: WithContext, variant: str) -> Response:
    spec, csv = context.ask(export_ladder, pb.LadderRequest(variant=variant))
    name = re.sub(r"[^a-z0-9]+", "-", spec)[:100]
    return download(f"ladder-{name}.csv", csv)


@router.reads("/rules/{variant}")
def rules(context: WithContext, variant: str) -> HTMLResponse:
    found = installed_variant(context.ask(resolve_spec, pb.LadderRequest(variant=variant)))
    return context.page("rules.html", variant=found, house_rules=house_rules(found))


def house_rules(variant: Variant) -> list[tuple[str, str]]:
    """Return each option that is set, with the sentences that it adds to the rules or else takes out of them."""
    preset, changed = spec_options(variant)
    settings, own = [f"{name}={option_value(value)}" for name, value in changed.items()], _sentences(variant)
    rules = []
    for setting in settings:
        others = ",".join(each for each in settings if each != setting)
        try:
            without = _sentences(parse_spec(f"{preset.name}:{others}" if others else preset.name))
        except VariantError:  # The other options need this one.
            without = _sentences(parse_spec(preset.name))
        added, gone = [each for each in own if each not in without], [each for each in without if each not in own]
        rules.append((setting, " ".join(added or ["This does not hold here:"] * bool(gone) + gone)))
    return rules


def _sentences(variant: Variant) -> list[str]:
    return [sentence for _, text in variant.explain() for sentence in re.split(r"(?<=\.) ", text)]


@router.reads("/bots")
def bots(context: WithContext, owner: str = "", page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 50)
    found = context.ask(list_bots, pb.ListBotsRequest(owner=owner, offset=paging.offset, limit=paging.size))
    paging.check(len(found.bots))
    return context.page("bots.html", listed=found, owner=owner, paging=paging)


@router.reads("/bots/{name}")
def bot(context: WithContext, name: str, version: Number = 0, variant: str = "", page: PageNumber = 1) -> HTMLResponse:
    paging = Paging(page, 10)
    wanted = pb.ListMatchesRequest(bot=name, version=version, variant=variant, offset=paging.offset, limit=paging.size)
    specs, spec, profile, matches = context.ask(get_bot_on_ladder, wanted)
    paging.check(len(matches.matches))
    return context.page("bot.html", profile=profile, specs=specs, spec=spec, matches=matches, paging=paging)


@router.reads("/bots/{name}/badge.svg")
def badge(context: WithContext, name: str, variant: str = "") -> Response:
    ladder, rank, total = context.ask(get_rank, pb.GetBotRequest(bot=name, variant=variant))
    standing = f"#{rank} of {total}" if rank else "unranked"
    drawn = TEMPLATES.get_template("badge.svg").render(label=ladder or "Card Arena", standing=standing, rank=rank)
    return Response(drawn, media_type="image/svg+xml")
