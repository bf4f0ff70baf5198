"""Who may enter a tournament."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.league.bots import active_versions, find_bot, find_version
from arena.league.crew import can_host_strangers
from arena.settings import Settings
from arena.store.models import Kind, Version

FILLER = "house:heuristic"
_ON_REQUEST = "house:search"
"""It thinks a hundred times longer than the others, so it would slow every tournament that it joined."""


def filler(session: Session) -> Version:
    return find_version(session, find_bot(session, FILLER), 0)


def eligible(session: Session, spec: str, chosen: Sequence[str], settings: Settings, notes: list[str]) -> list[Version]:
    """Return the versions that play, by name, and add a note on each that is left out."""
    versions = [version for version in session.scalars(active_versions()) if version.plays(spec)]
    if chosen:
        versions = [version for version in versions if version.bot.name in chosen]
        missing = set(chosen) - {version.bot.name for version in versions}
        notes += [f"{name} is left out: it has no active version that plays {spec}." for name in sorted(missing)]
    elif not settings.search_enters:
        versions = [version for version in versions if version.bot.name != _ON_REQUEST]

    sandboxed = can_host_strangers(session)
    entrants: list[Version] = []
    entered_by: dict[int | None, str] = {}
    for version in sorted(versions, key=lambda version: version.bot.chosen_at or version.created_at, reverse=True):
        bot = version.bot
        if version.kind == Kind.REMOTE and not version.online:
            notes.append(f"{bot.name} is left out: it is not connected.")
        elif version.needs_sandbox and not sandboxed:
            notes.append(f"{bot.name} is left out: no worker has a sandbox to host it in.")
        elif not bot.trusted and entered_by.setdefault(bot.owner_id, bot.name) != bot.name:
            rival = entered_by[bot.owner_id]
            notes.append(f"{bot.name} is left out: an owner enters one bot, and {rival} was activated later.")
        else:
            entrants.append(version)
    return sorted(entrants, key=lambda version: version.bot.folded_name)
