"""A ladder's field (the versions that it ranks), in order and with how sure each place is."""

from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ratings.intervals import Interval
from arena.ratings.ladder import Field, Rated, Standing
from arena.ratings.skill import Skill, scale_of
from arena.store.models import OWNER_COLUMNS, Bot, FrozenVersion, KeptPlace, Ladder, Owner, Rating, Version, covers


class FieldMember(NamedTuple):
    version_id: int
    bot_id: int
    bot: str
    number: int
    kind: str
    owner: Owner


def field_of(session: Session, ladder: Ladder) -> list[FieldMember]:
    """Return the active versions that play the variant, or those that did when the ladder closed."""
    named = Version.id, Bot.id, Bot.name, Version.number, Version.kind
    query = select(*named, Version.variants, Version.families, *OWNER_COLUMNS).select_from(Version).join(Bot)
    query = query.outerjoin(Bot.user).outerjoin(Bot.team).where(Bot.contest_id == ladder.contest_id)
    if ladder.open:
        query = query.where(Bot.active_number == Version.number)
    else:
        query = query.join(FrozenVersion).where(FrozenVersion.ladder_id == ladder.id)
    outline = ladder.outline
    return [
        FieldMember(*row[:5], Owner.of(*row[7:]))
        for row in session.execute(query)
        if not ladder.open or covers(row.variants, row.families, row.kind, outline)
    ]


class Ranked(NamedTuple):
    member: FieldMember
    standing: Standing
    skill: Skill
    trend: float


class Ranking:
    """A ladder as it stands. It is computed from the versions' skills alone, however many matches there have been."""

    def __init__(self, session: Session, ladder: Ladder) -> None:
        self.field = sorted(field_of(session, ladder), key=lambda member: member.bot)
        stored = select(Rating.version_id, Rating.bot_id, Rating.skill, Rating.recent_mus)
        rows = session.execute(stored.where(Rating.ladder_id == ladder.id).order_by(Rating.sequence)).all()
        self._skills: dict[int, Skill] = {row.version_id: row.skill for row in rows}
        self._trends: dict[int, float] = {row.version_id: row.recent_mus[-1] - row.recent_mus[0] for row in rows}
        self._kept = {place.version_id: place for place in (not ladder.open and ladder.kept_places) or ()}
        # A bot goes by its ranked version or, until that has played, by the last that has.
        self._foremost: dict[int, int] = {row.bot_id: row.version_id for row in rows}
        self._foremost |= {each.bot_id: each.version_id for each in self.field if each.version_id in self._skills}
        self._members = {each.version_id: each for each in self.field if each.bot_id in self._foremost}
        for id_, member in self._members.items():
            if id_ not in self._skills:
                self._skills[id_] = Skill(self._skills[self._foremost[member.bot_id]].mu)
        self._model = Field({id_: self._skills[id_] for id_ in self._members}, scale_of(ladder.outline))

    @cached_property
    def entries(self) -> list[Ranked]:
        """Every member of the field whose bot has played here, in this version or another, the best first."""
        standings = {id_: _standing(place) for id_, place in self._kept.items()} or self._model.standings()
        return [
            Ranked(self._members[id_], standing, self._skills[id_], self._trends.get(id_, 0.0))
            for id_, standing in standings.items()
            if id_ in self._members
        ]

    def entry_of(self, version: Version) -> Ranked:
        """Return the entry of a version that has played. If it is outside the field, it has no rank."""
        id_, bot = version.id, version.bot
        if id_ in self._members:
            return next(each for each in self.entries if each.member.version_id == id_)
        skill, member = self._skills[id_], FieldMember(id_, bot.id, bot.name, version.number, version.kind, bot.owner)
        standing = _standing(self._kept[id_]) if self._kept else self._model.outsider(skill, self._foremost[bot.id])
        return Ranked(member, standing, skill, self._trends[id_])

    def successors_lead(self, version: Version) -> tuple[int, Interval] | None:
        """Return the id of the version that a bot goes by, and how much more that scores than this one."""
        successor = self._foremost[version.bot_id]
        if successor == version.id:
            return None
        if self._kept:
            lead = self._kept[version.id].successors_lead
        else:
            lead = self._model.lead(self._skills[successor], self._skills[version.id], in_place_of=successor)
        return (successor, lead) if lead else None


def _standing(kept: KeptPlace) -> Standing:
    ranks = kept.rank, kept.best_rank, kept.worst_rank
    return Standing(Rated(kept.mu, kept.sigma), kept.to_settle, kept.score, *ranks, kept.too_close_to_next)
