"""Checks an export with no server: the key, the plan, every game, the results and the standings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Final

from arena.audit.format import PLAYED, Export, Part, Standing, StatedMatch, digest_of, game_digests
from arena.audit.games import DiscrepancyError, agree, checked_baseline, checked_game, shown
from arena.games.deals import MatchDeals, key_hash, match_key
from arena.games.errors import ArenaError
from arena.games.variants import installed_variant
from arena.ratings.evidence import Evidence
from arena.ratings.forfeits import stated_penalty
from arena.ratings.intervals import ScoreTally, score_tallies
from arena.ratings.luck import by_position, current_luck_share
from arena.ratings.pairs import PairTally, pair_tallies
from arena.ratings.standings import adjusted_standings, needs_adjusting, plain_standings, stated_limit
from arena.tournament_kinds import KINDS, PLANNERS, StatedPlan

MOST_PROBLEMS: Final = 20
_LONGEST_PROBLEM: Final = 2000


@dataclass
class Report:
    tournament: int
    variant: str
    key_hash: str
    digest: str
    """Of the key's hash, the matches and the disqualified: two exports with the same digest tell the same story."""
    matches: Mapping[str, int]
    """How many there are of each status."""
    earlier_key_hashes: list[str]
    """Of the keys that dealt some matches before a restore replaced them."""
    disqualified: list[str]
    games: int = 0
    actions: int = 0
    baselines: int = 0
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What another release may have done honestly, but this one would not."""


def verify(
    export: Export, published_hashes: Collection[str] = (), advance: Callable[[float, float], None] = lambda *_: None
) -> Report:
    """Raise ArenaError if the export cannot be checked at all. What is false in it goes in the report."""
    audit = _Audit(export, advance)
    problems = islice(audit.problems(published_hashes), MOST_PROBLEMS)
    audit.report.problems += (text[:_LONGEST_PROBLEM] for text in problems)
    audit.report.warnings += audit.warnings()
    return audit.report


class _Audit:
    def __init__(self, export: Export, advance: Callable[[float, float], None]) -> None:
        self._export, self._advance = export, advance
        self._tournament = tournament = export.tournament
        if tournament.key is None:
            raise ArenaError(
                f"This export has no key: tournament {tournament.id} was {tournament.status} when it was made. "
                "Export it again once it has ended."
            )
        self._key = bytes.fromhex(tournament.key)
        self._variant = installed_variant(tournament.variant)
        if tournament.rules_version != self._variant.rules_version:
            raise ArenaError(
                f"The tournament was played under rules version {tournament.rules_version}, and this arena has "
                f"version {self._variant.rules_version}. Verify it with the release that ran it."
            )
        if tournament.plan_version not in PLANNERS:
            raise ArenaError(
                f"The tournament has plan version {tournament.plan_version}. Upgrade the arena to verify it."
            )
        self._ids = {entrant.bot: index for index, entrant in enumerate(export.entrants)}
        self._tallies: dict[int, ScoreTally] = defaultdict(ScoreTally)
        self._penalty = stated_penalty(self._variant, tournament.forfeit_penalty)
        self._disqualified = out = {each.bot for each in export.disqualifications}
        forfeits = len(out) + sum(
            each.forfeited for match in export.matches if match.status == "finished" for each in match.players
        )
        ranked = sum(not entrant.filler for entrant in export.entrants)
        missing = tournament.adjusts_for_missing and any(match.status != "finished" for match in export.matches)
        self._adjusted = needs_adjusting(2 if self._penalty else 1, forfeits, ranked, self._variant.players, missing)
        self._pairs: dict[tuple[int, int], PairTally] = defaultdict(PairTally)
        self._played: Counter[int] = Counter()
        self._faults: Counter[int] = Counter()
        self._unlike_baselines = 0
        commitment = tournament.key_hash.lower()
        earlier = sorted({key_hash(bytes.fromhex(match.earlier_key)) for match in export.matches if match.earlier_key})
        matches = (match.digest.lower() for match in export.matches)
        digest = digest_of([commitment, *earlier, *matches, *(f"disqualified {bot}" for bot in sorted(out))])
        statuses: dict[str, int] = dict(Counter(match.status for match in export.matches))
        self.report = Report(tournament.id, self._variant.spec, commitment, digest, statuses, earlier, sorted(out))

    def problems(self, published: Collection[str]) -> Iterator[str]:
        """Yield the problems of the first stage that has any.

        Each stage builds on those before it, so one slip is not reported again as all its consequences.
        """
        for stage in (self._check_key(published), self._check_plan(), self._check_matches()):
            sound = True
            for problem in stage:
                sound = False
                yield problem
            if not sound:
                return
        yield from self._check_standings()

    def warnings(self) -> Iterator[str]:
        advice = "Unless the release that ran the tournament verifies it with no warning, the file was altered."
        if self._unlike_baselines:
            yield (
                f"{self._unlike_baselines:,} of {self.report.baselines:,} baselines are legal, but not what this "
                f"release's house:heuristic plays. {advice}"
            )
        if self.report.baselines and self._tournament.luck_share != (usual := current_luck_share(self._variant)):
            yield f"The luck share is {self._tournament.luck_share}, where this release takes {usual}. {advice}"

    def _check_key(self, published: Collection[str]) -> Iterator[str]:
        actual = key_hash(self._key)
        if actual != self.report.key_hash:
            yield f"the key hashes to {actual}, but the file's key hash is {self.report.key_hash}"
        elif published:
            given = " or ".join(published)
            if actual not in published:
                yield f"the key hashes to {actual}, but the published key hash is {given}"
            for earlier in self.report.earlier_key_hashes:
                if earlier not in published:
                    yield f"a key from before a restore hashes to {earlier}, which was not given as published"

    def _check_plan(self) -> Iterator[str]:
        tournament, matches = self._tournament, self._export.matches
        if len(self._ids) < len(self._export.entrants):
            yield "an entrant is listed twice"
        for bot in sorted(self._disqualified - {each.bot for each in self._export.entrants if not each.filler}):
            yield f"{shown(bot)} is disqualified, but is no entrant"
        if tournament.luck_share is not None and all(each.kind != "remote" for each in self._export.entrants):
            yield "it has a luck share, but no remote bot"
        listed = {match.number for match in matches}
        yield from (f"match number {n} is missing" for n in range(tournament.matches_total) if n not in listed)
        if len(listed) >= tournament.matches_total and (
            [match.number for match in matches] != list(range(tournament.matches_total))
        ):
            yield f"the matches must be numbers 0 to {tournament.matches_total - 1}, each once and in order"
        for match in matches:
            if len(match.players) != self._variant.players or any(p.bot not in self._ids for p in match.players):
                yield f"{_title(match)}: its players are not {self._variant.players} of the entrants"
            cut_short = match.status == "cancelled" and tournament.status == "cancelled"
            if match.status not in (*PLAYED, "failed") and not cut_short:
                yield f"{_title(match)} is {match.status}, but the tournament is {tournament.status}"
        if self._ids or tournament.status != "cancelled":  # One that was cancelled before its start has no plan.
            plan = StatedPlan(
                version=tournament.plan_version,
                entrants=[entrant.bot for entrant in self._export.entrants if not entrant.filler],
                filler=tournament.filler,
                seats=self._variant.players,
                rounds=tournament.rounds,
                matches_total=tournament.matches_total,
                tables={match.number: (_title(match), [player.bot for player in match.players]) for match in matches},
            )
            yield from KINDS[tournament.kind].plan_problems(plan)

    def _check_matches(self) -> Iterator[str]:
        for done, match in enumerate(self._export.matches):
            self._advance(done, len(self._export.matches))
            yield from (f"{_title(match)}{problem}" for problem in self._check_match(match))

    def _check_match(self, match: StatedMatch) -> Iterator[str]:
        games = match.games.unpack()
        due = self._tournament.deals * self._variant.players if match.status in PLAYED else 0
        if len(games) != due:
            yield f" has {len(games)} games, but a {match.status} match of this tournament has {due}"
            return
        remote = any(self._export.entrants[self._ids[player.bot]].kind == "remote" for player in match.players)
        if games and remote != (match.fresh_attempt is not None):
            yield ": a table has fresh deals if and only if a remote bot sits at it"
            return
        bots, seats = [player.bot for player in match.players], self._variant.players
        key = bytes.fromhex(match.earlier_key) if match.earlier_key else self._key
        deals = MatchDeals(match_key(key, match.number), seats, match.fresh_attempt, match.kept_games)
        scores: list[list[list[float]]] = [[] for _ in range(due // seats)]
        baselines: list[list[list[float]]] = [[] for _ in scores]
        digests = []
        for index, data in enumerate(games):
            deal, rotation = divmod(index, seats)
            try:
                game = checked_game(self._variant, deals, deal, rotation, bots, data)
                if remote and self._tournament.luck_share is not None:
                    by_seat, alike = checked_baseline(self._variant, deals, game)
                    baselines[deal].append(by_position(by_seat, deals.seating(deal, rotation)))
                    self.report.baselines += 1
                    self._unlike_baselines += not alike
            except DiscrepancyError as discrepancy:
                yield f", deal {deal + 1}, rotation {rotation + 1}: {discrepancy}"
                continue
            scores[deal].append(by_position(game.scores, deals.seating(deal, rotation)))
            digests += game_digests(game.digest.lower(), game.baseline)
            self.report.games += 1
            self.report.actions += sum(len(hand.actions) for hand in game.hands)
        if sum(map(len, scores)) < due:
            return
        if match.digest_with(digests) != match.digest.lower():
            yield ": its status, faults, forfeits or games do not match its digest"
        elif games:
            yield from self._check_results(match, scores, baselines)
        elif any(player.score is not None or player.rank is not None for player in match.players):
            yield f" is {match.status}, but has results"

    def _check_results(
        self, match: StatedMatch, scores: list[list[list[float]]], baselines: list[list[list[float]]]
    ) -> Iterator[str]:
        ids = [self._ids[player.bot] for player in match.players]
        forfeited = [player.forfeited for player in match.players]
        fresh = match.fresh_attempt is not None

        def evidence_with(out: list[bool]) -> Evidence:
            found = Evidence.from_games(ids, scores, out, fresh, self._variant.match_deals, self._penalty)
            share = self._tournament.luck_share
            return found.steadied(baselines, share, self._variant.score_limit) if fresh and share is not None else found

        evidence = evidence_with(forfeited)
        for player, score, rank in zip(match.players, evidence.means(), evidence.ranks(), strict=True):
            yield from (f": {slip}" for slip in _misstated(player.bot, player, {"score": score, "rank": rank}))
        if match.status == "finished":
            evidence = evidence_with([each.forfeited or each.bot in self._disqualified for each in match.players])
            for entrant, tally in score_tallies(evidence).items():
                self._tallies[entrant] += tally
                self._played[entrant] += 1
            for pair, sums in pair_tallies(evidence).items() if self._adjusted else ():
                self._pairs[pair] += sums
            for entrant, player in zip(ids, match.players, strict=True):
                self._faults[entrant] += player.faults

    def _check_standings(self) -> Iterator[str]:
        ranked = {index: entrant for index, entrant in enumerate(self._export.entrants) if not entrant.filler}
        stated = self._export.standings
        if sorted(row.bot for row in stated) != sorted(entrant.bot for entrant in ranked.values()):
            yield "the standings do not list each entrant once"
            return
        for bot in self._disqualified:
            self._played[self._ids[bot]] = 0
        tallies = {index: self._tallies[index] for index in ranked if self._played[index]}
        if self._adjusted:
            placed = adjusted_standings(self._pairs, tallies.keys(), self._variant.score_limit)
        else:
            limit = stated_limit(self._variant.score_limit, self._tournament.luck_share)
            seats = self._variant.players if self._tournament.luck_within_matches else None
            placed = plain_standings(tallies, limit, seats)
        intervals = {index: found.interval for index, found in placed.items()}
        ranks = {index: found.rank for index, found in placed.items()}
        for row in stated:
            index = self._ids[row.bot]
            derived = Standing.of(
                ranked[index],
                rank=ranks.get(index, len(ranks) + 1),
                matches=self._played[index],
                faults=self._faults[index],
                disqualified=row.bot in self._disqualified,
                **(intervals[index]._asdict() if index in intervals else dict.fromkeys(("score", "low", "high"))),
            )
            yield from (f"standings: {slip}" for slip in _misstated(row.bot, row, derived.model_dump()))
        derived_order = [ranks.get(self._ids[row.bot], len(ranks) + 1) for row in stated]
        if derived_order != sorted(derived_order):
            yield "the standings are not in order of rank"


def _title(match: StatedMatch) -> str:
    return f"match {match.id} (number {match.number})"


def _misstated(bot: str, stated: Part, derived: Mapping[str, object]) -> Iterator[str]:
    for name, value in derived.items():
        if not agree(getattr(stated, name), value):
            yield f'the "{name}" of {bot} is stated as {shown(getattr(stated, name))}, but should be {shown(value)}'
