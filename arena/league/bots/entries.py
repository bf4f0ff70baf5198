"""Which of an owner's bots is their entry: the one that they last entered, or else the one activated last."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.bots.choices import ALWAYS, Choice, active_at
from arena.league.ladders.lookup import open_ladders
from arena.store.columns import now
from arena.store.models import Bot, EntryChoice


def enter(session: Session, bot: Bot) -> None:
    if not bot.competes:
        raise ArenaError(f"{bot.name} belongs to {bot.owner.name}, all of whose active bots enter.")
    if bot.active_number is None:
        raise ArenaError(f"{bot.name} has no active version. Submit one, or see `arena bot activate`.")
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
    specs = [ladder.spec for ladder in open_ladders(session, contest_id)]
    versions = [choice.version for choice in by_preference(session, active, now()) if choice.version.bot.competes]
    return {(each.bot.owner_key, spec): each.bot for each in reversed(versions) for spec in specs if each.plays(spec)}


def entry_notes(session: Session, bot: Bot, variants: Iterable[str]) -> list[str]:
    """Say what becomes of the owner's entry if this bot is put in play, for these variants or with none for all."""
    entries, wanted = current_entries(session, bot.contest_id, [bot.owner_key]), set(variants)
    rivals = dict.fromkeys(each for (_, spec), each in entries.items() if spec in wanted or not wanted)
    rivals.pop(bot, None)
    entered = _entered_at(session, [bot.id, *(rival.id for rival in rivals)], now())
    return [
        f'{rival.name} stays your entry in tournaments. To enter {bot.name} instead: arena bot enter "{bot.name}"'
        if entered.get(rival.id, ALWAYS) > entered.get(bot.id, ALWAYS)
        else f"Warning: once active, {bot.name} replaces {rival.name} as your entry in tournaments. "
        f'To keep {rival.name}: arena bot enter "{rival.name}"'
        for rival in rivals
    ]
