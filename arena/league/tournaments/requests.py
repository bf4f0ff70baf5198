"""Checks what an organiser asks of a tournament, and turns it into columns."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.bots.lookup import check_playable, find_bot, find_version, split_version
from arena.league.callers import Caller
from arena.league.contests.owners import find_owner
from arena.league.errors import LimitError
from arena.league.ladders.opening import playable_ladder
from arena.league.names import label
from arena.league.tournaments.lookup import find_tournament
from arena.league.tournaments.moments import read_moment, read_zone
from arena.league.tournaments.selection import Selection
from arena.protocol.v1 import league_pb2 as pb
from arena.store.models import Bot, TournamentKind

MOST_ROUNDS = 1000
MOST_HANDS_A_MATCH = 500_000
"""A match is held in memory and stored whole."""
_ROUNDS_TO_SETTLE = 20
_MOST_PLACES = 1000


def most_deals(variant: Variant) -> int:
    return MOST_HANDS_A_MATCH // (variant.hands * variant.players)


def checked_size(variant: Variant, plan: pb.TournamentPlan) -> tuple[int, int]:
    """Return the plan's rounds and deals, with their defaults."""
    if plan.rounds > MOST_ROUNDS or plan.deals > most_deals(variant):
        raise LimitError(
            f"A tournament of {variant.spec} has at most {MOST_ROUNDS} rounds and {most_deals(variant)} deals."
        )
    if max(plan.settle, plan.top) > _MOST_PLACES:
        raise LimitError(f"--settle and --top take at most {_MOST_PLACES} places.")
    return plan.rounds or (_ROUNDS_TO_SETTLE if plan.settle else 1), plan.deals or variant.match_deals


def checked_plan(
    session: Session, caller: Caller, plan: pb.TournamentPlan, start: datetime, notes: list[str]
) -> dict[str, Any]:
    """Return the columns that a Tournament and a Schedule share."""
    ladder = playable_ladder(session, caller.contest_id, plan.variant, may_open=True, notes=notes)
    rounds, deals = checked_size(parse_spec(ladder.spec), plan)
    return {
        "ladder": ladder,
        "name": label("name", plan.name),
        "rounds": rounds,
        "deals": deals,
        "rated": not plan.unrated,
        "hidden": plan.hidden,
        "settle": plan.settle,
        **checked_selection(session, caller, plan, ladder.spec, start).columns(),
    }


def checked_selection(
    session: Session, caller: Caller, plan: pb.TournamentPlan, spec: str, start: datetime
) -> Selection:
    if bool(plan.top) != bool(plan.qualifier):
        raise ArenaError("Give --top and --from together, as in --top 8 --from 12.")
    qualifier = find_tournament(session, caller, plan.qualifier) if plan.qualifier else None
    if qualifier and qualifier.kind != TournamentKind.ROUND_ROBIN:
        raise ArenaError(f"Tournament {qualifier.id} is no round robin, so nobody can qualify from it.")
    if qualifier and qualifier.hidden and not plan.hidden:
        raise ArenaError(f"This would show who qualified from tournament {qualifier.id}. Reveal that, or add --hidden.")
    as_of = read_moment(plan.as_of, read_zone(plan.timezone)) if plan.as_of else None
    chosen, pinned = _named_bots(session, caller.contest_id, plan, spec)
    return Selection(
        chosen=chosen,
        pinned=pinned,
        as_of=as_of,
        extensions=_extensions(session, caller.contest_id, plan, as_of or start),
        top=plan.top,
        qualifier=plan.qualifier,
        hosted_only=plan.hosted_only,
    )


def _named_bots(
    session: Session, contest_id: int, plan: pb.TournamentPlan, spec: str
) -> tuple[list[str], dict[int, int]]:
    """Return the names of the plan's bots as the arena spells them, and the versions that it pins."""
    numbers: dict[Bot, int] = {}
    for name, number in map(split_version, plan.bots):
        bot = find_bot(session, contest_id, name)
        if numbers.setdefault(bot, number) != number:
            raise ArenaError(f"A bot enters in one version, and {bot.name} is named in two. See `arena challenge`.")
    owners = [bot.owner for bot in numbers if bot.competes]
    if twice := sorted({owner.name for owner in owners if owners.count(owner) > 1}):
        raise ArenaError(f"An owner enters one bot, against collusion. Choose one of {twice[0]}'s.")
    pinned = [find_version(session, bot, number) for bot, number in numbers.items() if number]
    for version in pinned:
        check_playable(version)
        if not version.plays(spec):
            raise ArenaError(f"{version.bot.name} v{version.number} does not play {spec}.")
    return sorted(bot.name for bot in numbers), {version.bot_id: version.id for version in pinned}


def _extensions(session: Session, contest_id: int, plan: pb.TournamentPlan, deadline: datetime) -> dict[int, datetime]:
    extensions: dict[int, datetime] = {}
    for each in plan.extensions:
        key, until = (
            find_owner(session, contest_id, each.owner).owner_key,
            read_moment(each.until, read_zone(plan.timezone)),
        )
        if until < deadline:
            raise ArenaError(
                f"The extension for {each.owner} ends before the deadline, {deadline:%Y-%m-%d %H:%M} UTC. "
                "Give the deadline with --as-of."
            )
        if extensions.setdefault(key, until) != until:
            raise ArenaError(f"{each.owner} has two different extensions. A member of a team stands for the team.")
    return extensions
