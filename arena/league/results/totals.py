"""Running totals, to which results are added one by one: a tournament's standings and a ladder's ratings.

The cost of adding a match depends on its table alone, never on how many came before.
"""

from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.results.stored import Result
from arena.ratings.evidence import Evidence
from arena.ratings.intervals import ScoreTally, score_tallies
from arena.ratings.ladder import Rated, rated
from arena.ratings.pairs import PairTally, pair_tallies
from arena.ratings.skill import Skill, scale_of, update
from arena.store.models import Entrant, Ladder, LadderPair, MatchSeat, Pair, Rating, TournamentPair

_TREND_MATCHES = 10


class _PairTotals:
    def __init__(self, model: type[Pair], scope_id: int, stored: Session | None) -> None:
        self._model, self._scope_id, self._stored = model, scope_id, stored
        self._rows: dict[tuple[int, int], Pair] = {}
        self._totals: dict[tuple[int, int], PairTally] = {}

    def add(self, evidence: Evidence) -> None:
        tallies = pair_tallies(evidence)
        if self._stored and not tallies.keys() <= self._totals.keys():
            model, players = self._model, evidence.players
            at_table = model.scope_id == self._scope_id, model.first.in_(players), model.second.in_(players)
            for row in self._stored.scalars(select(model).where(*at_table)):
                self._rows[row.first, row.second] = row
                self._totals.setdefault((row.first, row.second), PairTally(*row.tally))
        for pair, tally in tallies.items():
            self._totals[pair] = self._totals.get(pair, PairTally()) + tally

    def save(self, session: Session) -> None:
        for (first, second), total in self._totals.items():
            row = self._rows.get((first, second)) or self._model(scope_id=self._scope_id, first=first, second=second)
            row.tally = list(total)
            session.add(row)


class StandingsTotals:
    def __init__(self, session: Session, tournament_id: int) -> None:
        self._session, self._tournament_id = session, tournament_id
        self._pairs = _PairTotals(TournamentPair, tournament_id, session)
        self._entrants: dict[int, Entrant] = {}

    def _entrant(self, version_id: int) -> Entrant:
        if version_id not in self._entrants:
            self._entrants[version_id] = self._session.get_one(Entrant, (self._tournament_id, version_id))
        return self._entrants[version_id]

    def add(self, result: Result) -> None:
        for version_id, tally in score_tallies(result.evidence).items():
            entrant = self._entrant(version_id)
            entrant.tally = list(ScoreTally(*entrant.tally) + tally)
            entrant.matches += 1
        for seat in result.match.seats:
            self._entrant(seat.version_id).faults += seat.faults
            self._entrant(seat.version_id).forfeits += seat.forfeited
        self._pairs.add(result.evidence)

    def save(self) -> None:
        self._pairs.save(self._session)


class RatingTotals:
    """Carries on from the ratings in `stored` or, with None, starts from nothing."""

    def __init__(self, ladder: Ladder, stored: Session | None) -> None:
        self._ladder_id, self._scale, self._stored = ladder.id, scale_of(ladder.outline), stored
        self._pairs = _PairTotals(LadderPair, ladder.id, stored)
        self._by_bot: dict[int, dict[int, Rating]] = {}

    def add(self, result: Result, sequence: int) -> dict[int, Rated]:
        """Rate a match, and return each version's mu and sigma after it."""
        seats, evidence = result.match.seats, result.evidence
        ratings = {seat.version_id: self._rating(seat) for seat in seats}
        skills = update({version: rating.skill for version, rating in ratings.items()}, evidence, self._scale)
        after = {version: rated(skill, self._scale) for version, skill in skills.items()}
        for version, rating in ratings.items():
            rating.skill, rating.sequence = skills[version], sequence
            rating.recent_mus = [*rating.recent_mus[-_TREND_MATCHES:], after[version].mu]
        for seat, counts in zip(seats, result.outcome.counts, strict=True):
            rating = ratings[seat.version_id]
            rating.faults += seat.faults
            rating.decisions += seat.decisions
            rating.seconds += seat.seconds
            totals = Counter(rating.counts)
            totals.update(counts)
            rating.counts = dict(totals)
        self._pairs.add(evidence)
        return after

    def _rating(self, seat: MatchSeat) -> Rating:
        versions = self._versions_of(seat.bot_id)
        if seat.version_id not in versions:
            latest = max(versions.values(), key=lambda other: other.sequence, default=None)
            versions[seat.version_id] = Rating(
                ladder_id=self._ladder_id,
                version_id=seat.version_id,
                bot_id=seat.bot_id,
                skill=Skill(latest.skill.mu) if latest else Skill(),
                recent_mus=[],
                counts={},
                **dict.fromkeys(("sequence", "faults", "decisions", "seconds"), 0),
            )
        return versions[seat.version_id]

    def _versions_of(self, bot_id: int) -> dict[int, Rating]:
        if bot_id not in self._by_bot:
            own = select(Rating).where(Rating.ladder_id == self._ladder_id, Rating.bot_id == bot_id)
            self._by_bot[bot_id] = {row.version_id: row for row in (self._stored.scalars(own) if self._stored else ())}
        return self._by_bot[bot_id]

    def save(self, session: Session) -> None:
        session.add_all(rating for versions in self._by_bot.values() for rating in versions.values())
        self._pairs.save(session)
