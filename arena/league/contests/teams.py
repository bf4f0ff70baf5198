"""Moving a member into a team, or out of one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.contests.owners import named_team, team_members
from arena.league.names import fold, team_name
from arena.store.models import HOUSE, Bot, Member, Team


def set_team(session: Session, member: Member, name: str) -> list[str]:
    """Put a member in the team of this name, or in none, and return what becomes of their bots.

    Bots that would be left with no member go along. Else a member who joins a team would have two entries.
    """
    team = _team(session, member, name) if name.strip() else None
    if team is member.team:
        return []
    stays_behind = member.team is not None and len(team_members(session, member.team.id)) > 1
    owned = select(Bot).where(Bot.contest_id == member.contest_id, Bot.owner_key == member.owner_key)
    bots, old_team = session.scalars(owned.order_by(Bot.folded_name)).all(), member.team
    member.team = team
    for bot in () if stays_behind else bots:
        bot.user, bot.team = member.user, team
    session.flush()
    if not (names := ", ".join(bot.name for bot in bots if not bot.deleted)):
        return []
    if stays_behind and old_team:
        return [f"{member.user.name} has left {old_team.name}, which keeps its bots: {names}."]
    return [f"These bots now belong to {(team or member.user).name}: {names}."]


def _team(session: Session, member: Member, name: str) -> Team:
    if member.organiser or member.user.admin:
        raise ArenaError(f"{member.user.name} is an organiser, and so cannot be in a team.")
    if fold(name) == HOUSE:
        raise ArenaError(f"The name {HOUSE} is taken by the arena's own bots. Choose another for the team.")
    new = Team(contest_id=member.contest_id, name=team_name(name), folded_name=fold(name))
    return named_team(session, member.contest_id, name) or new
