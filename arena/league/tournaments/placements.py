"""A version's first matches, which put it on the ladders without waiting for a tournament."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from arena.league.ladders.catalogue import open_ladders
from arena.league.ladders.games import trouble_of
from arena.league.leases import by_turns, has_leased_matches, owners_except_admins
from arena.league.tournaments.deadlines import Deadlines
from arena.league.tournaments.eligibility import Eligibility
from arena.league.tournaments.lifecycle import cancel
from arena.league.tournaments.plans import start_single_round
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import Bot, Kind, Ladder, Rating, Selection, Status, Tournament, Version
from arena.tournament_kinds import PLACEMENT

_QUICK_SECONDS = 0.005


def place(session: Session, version: Version, settings: Settings) -> None:
    if not settings.placement_matches or version.kind == Kind.HOUSE:
        return
    name = f"Placement of {version.bot.name} v{version.number}"
    for ladder in open_ladders(session, version.bot.contest_id):
        if version.plays(ladder.outline) and not trouble_of(ladder):
            opponents = _opponents(session, ladder, version, settings)
            tables = PLACEMENT.tables(version, opponents, settings.placement_matches)
            start_single_round(session, PLACEMENT, ladder, tables, name, subject=version)


def placements() -> Select[Tournament]:
    return select(Tournament).where(Tournament.kind == PLACEMENT).order_by(Tournament.id)


def in_line(session: Session, running: Sequence[Tournament]) -> list[Tournament]:
    """Order placements for the workers, by their wait, with owners taking turns. An owner gets one worker at a time."""
    in_hand = placements().where(Tournament.status == Status.RUNNING, has_leased_matches())
    busy = owners_except_admins(in_hand.with_only_columns(Tournament.subject_id))
    subjects = select(Version.id, Bot.owner_key).join(Bot).where(Version.id.in_({each.subject_id for each in running}))
    owners = dict(session.execute(subjects.where(Bot.owner_key.not_in(busy))).all())
    waiting = sorted(running, key=lambda each: (each.served_at or each.created_at, each.id))
    return by_turns((each, owners[each.subject_id]) for each in waiting if each.subject_id in owners)


def cancel_placements(session: Session, bot: Bot) -> None:
    """Cancel placements that have not begun. If begun ones were too, an owner could drop one that is going badly."""
    own = select(Version.id).where(Version.bot_id == bot.id)
    running = placements().where(Tournament.status == Status.RUNNING, Tournament.subject_id.in_(own))
    for tournament in session.scalars(running.where(Tournament.served_at.is_(None))).all():
        cancel(session, tournament)


def _opponents(session: Session, ladder: Ladder, version: Version, settings: Settings) -> list[Version]:
    """Return the house bots, the leader and a middling bot. Slow, remote or faulty ones would hold a newcomer up."""
    skills = dict(session.execute(select(Rating.version_id, Rating.skill).where(Rating.ladder_id == ladder.id)).all())
    eligibility = Eligibility(session, Deadlines(session, ladder.contest_id, Selection(), now()), ladder.outline)
    field = [choice.version for choice in eligibility.entrants(settings, [])]
    rivals = [
        other
        for other in field
        if other.kind == Kind.HOSTED
        and other.id in skills
        and not skills[other.id].forfeits
        and other.seconds_a_decision <= _QUICK_SECONDS
        and other.bot is not version.bot
        and not (version.bot.competes and other.bot.owner_key == version.bot.owner_key)
    ]
    rivals.sort(key=lambda other: -skills[other.id].mu)
    chosen = dict.fromkeys([rivals[0], rivals[len(rivals) // 2]] if rivals else [])
    return [*(other for other in field if other.kind == Kind.HOUSE), *chosen]
