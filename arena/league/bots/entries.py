"""Which version of each bot is active, and which of an owner's bots is their entry: now, or as of a deadline.

The entry is the bot that its owner last entered, or else the one that they activated last.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, or_, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.ladders.catalogue import open_ladders
from arena.store.columns import now
from arena.store.models import Bot, EarlierChoice, EntryChoice, Version

ALWAYS = datetime.min.replace(tzinfo=UTC)


class Choice(NamedTuple):
    version: Version
    chosen_at: datetime


def choose(session: Session, bot: Bot, version: Version | None, chosen_at: datetime) -> bool:
    """Make a version, or none, the active one, unless the owner has chosen since. Return whether that changed it."""
    number = version.number if version else None
    if bot.chosen_at and bot.chosen_at > chosen_at:
        session.add(EarlierChoice(bot_id=bot.id, number=number, chosen_at=chosen_at))
        return False
    if bot.chosen_at or bot.active_number:
        session.add(EarlierChoice(bot_id=bot.id, number=bot.active_number, chosen_at=bot.chosen_at))
    bot.chosen_at = chosen_at
    if number == bot.active_number:
        return False
    bot.active_number = number
    return True


def was_chosen_earlier() -> ColumnElement[bool]:
    """Return the condition that a version has been active, and replaced. A deadline set later may still enter it."""
    return exists().where(EarlierChoice.bot_id == Version.bot_id, EarlierChoice.number == Version.number)


def active_at(session: Session, moment: datetime, *bots: ColumnElement[bool]) -> list[Choice]:
    """Return the versions of some bots that were active at a moment. An upload counts from its arrival."""
    unchanged = or_(Bot.chosen_at.is_(None), Bot.chosen_at <= moment)
    current = select(Version).join(Bot).where(Bot.active_number == Version.number, unchanged, *bots)
    choices = [Choice(each, each.bot.chosen_at or ALWAYS) for each in session.scalars(current)]
    earlier = (
        select(EarlierChoice, Version)
        .join(Bot, Bot.id == EarlierChoice.bot_id)
        .outerjoin(Version, (Version.bot_id == Bot.id) & (Version.number == EarlierChoice.number))
        .where(Bot.chosen_at > moment, or_(EarlierChoice.chosen_at.is_(None), EarlierChoice.chosen_at <= moment))
        .where(*bots)
        .order_by(EarlierChoice.chosen_at.nulls_first(), EarlierChoice.id)
    )
    latest = {choice.bot_id: (choice, version) for choice, version in session.execute(earlier)}
    return choices + [Choice(version, choice.chosen_at or ALWAYS) for choice, version in latest.values() if version]


def enter(session: Session, bot: Bot) -> None:
    if not bot.competes:
        raise ArenaError(f"{bot.name} belongs to {bot.owner.name}, all of whose active bots enter.")
    if bot.active_number is None:
        raise ArenaError(f"{bot.name} has no active version. Submit one, or activate an earlier one.")
    session.add(EntryChoice(bot_id=bot.id))
    session.flush()


def _entered_at(session: Session, bot_ids: Collection[int], moment: datetime) -> dict[int, datetime]:
    last = select(EntryChoice.bot_id, func.max(EntryChoice.chosen_at)).group_by(EntryChoice.bot_id)
    return dict(session.execute(last.where(EntryChoice.bot_id.in_(bot_ids), EntryChoice.chosen_at <= moment)).all())


def by_preference(session: Session, choices: Sequence[Choice], moment: datetime) -> list[Choice]:
    """Order versions so that each owner's entry, as of the moment, comes before their other bots."""
    entered = _entered_at(session, [choice.version.bot_id for choice in choices], moment)
    return sorted(choices, key=lambda each: (entered.get(each.version.bot_id, ALWAYS), each.chosen_at), reverse=True)


def current_entries(session: Session, contest_id: int, owner_keys: Collection[int]) -> dict[tuple[int, str], Bot]:
    """Return these owners' entries, by owner and by the spec of each open ladder."""
    active = active_at(session, now(), Bot.contest_id == contest_id, Bot.owner_key.in_(owner_keys))
    games = [ladder.outline for ladder in open_ladders(session, contest_id)]
    versions = [choice.version for choice in by_preference(session, active, now()) if choice.version.bot.competes]
    return {
        (each.bot.owner_key, game.spec): each.bot for each in reversed(versions) for game in games if each.plays(game)
    }


def entry_notes(session: Session, bot: Bot, variants: Iterable[str]) -> list[str]:
    """Say what becomes of the owner's entry if this bot is put in play, for these variants or with none for all."""
    entries, wanted = current_entries(session, bot.contest_id, [bot.owner_key]), set(variants)
    rivals = dict.fromkeys(each for (_, spec), each in entries.items() if spec in wanted or not wanted)
    rivals.pop(bot, None)
    entered = _entered_at(session, [bot.id, *(rival.id for rival in rivals)], now())
    return [
        f"{rival.name} stays your entry in tournaments. Enter {bot.name} to change that."
        if entered.get(rival.id, ALWAYS) > entered.get(bot.id, ALWAYS)
        else f"Warning: once active, {bot.name} replaces {rival.name} as your entry in tournaments. "
        f"Enter {rival.name} to keep it."
        for rival in rivals
    ]
