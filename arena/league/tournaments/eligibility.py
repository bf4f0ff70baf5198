"""Who may enter a tournament."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy.orm import Session

from arena.league.bots.choices import Choice, active_at
from arena.league.bots.lookup import find_bot, find_version
from arena.league.jobs.workers import can_host_strangers
from arena.referee.house import FILLER
from arena.settings import Settings
from arena.store.models import Kind, Version

_ON_REQUEST = "house:search"
"""It thinks a hundred times longer than the others, so it would slow every tournament that it joined."""


def filler(session: Session) -> Version:
    return find_version(session, find_bot(session, FILLER), 0)


def enters_unasked(version: Version, settings: Settings) -> bool:
    return settings.search_enters or version.bot.name != _ON_REQUEST


def eligible(
    session: Session, spec: str, deadline: datetime, chosen: Sequence[str], settings: Settings, notes: list[str]
) -> list[Choice]:
    """Return, by name, the versions that play of those active at the deadline. Add a note on each that is left out."""
    choices = [choice for choice in active_at(session, deadline) if choice.version.plays(spec)]
    if chosen:
        choices = [choice for choice in choices if choice.version.bot.name in chosen]
        missing = set(chosen) - {choice.version.bot.name for choice in choices}
        notes += [f"{name} is left out: it has no active version that plays {spec}." for name in sorted(missing)]
    else:
        choices = [choice for choice in choices if enters_unasked(choice.version, settings)]
    sandboxed = can_host_strangers(session)
    entrants: list[Choice] = []
    entered_by: dict[int | None, str] = {}
    for choice in sorted(choices, key=lambda choice: choice.chosen_at, reverse=True):
        version, bot = choice.version, choice.version.bot
        if version.kind == Kind.REMOTE and not version.online:
            notes.append(f"{bot.name} is left out: it is not connected.")
        elif version.needs_sandbox and not sandboxed:
            notes.append(f"{bot.name} is left out: no worker has a sandbox to host it in.")
        elif not bot.trusted and entered_by.setdefault(bot.owner_id, bot.name) != bot.name:
            rival = entered_by[bot.owner_id]
            notes.append(f"{bot.name} is left out: an owner enters one bot, and {rival} was activated later.")
        else:
            entrants.append(choice)
    return sorted(entrants, key=lambda choice: choice.version.bot.folded_name)
