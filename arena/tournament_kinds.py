"""The four kinds of tournament. Each states how it differs from the others, and the rest of the arena asks it.

This module needs no database, because `arena tournament verify` uses it too. The league chooses each kind's entrants
in tournaments/round_robins.py, tournaments/placements.py, tournaments/challenges.py and matchmaking.py.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from math import comb, inf
from typing import Final, NamedTuple, TypeVar

from arena.ratings.designs import plan_round

Player = TypeVar("Player")

PLANNERS: Final = {1: plan_round}
"""By plan version. Exports are verified by planning again, so a planner that seats bots otherwise needs a new entry."""
PLAN_VERSION: Final = max(PLANNERS)


class Urgency(Enum):
    NEWCOMER = auto()
    """An author is waiting for it, so it takes turns with validations, ahead of events."""
    EVENT = auto()
    IDLE = auto()
    """It is played only while there is nothing else to do."""


class OnRetirement(Enum):
    """What becomes of a tournament when an organiser retires one of its bots."""

    PLAY_ON = auto()
    DROP_ITS_MATCHES = auto()
    CANCEL = auto()


class StatedPlan(NamedTuple):
    """What an export says about who met whom."""

    version: int
    entrants: Sequence[str]
    filler: str
    seats: int
    rounds: int
    matches_total: int
    tables: Mapping[int, tuple[str, Sequence[str]]]
    """By match number: the match's title, and its bots."""


class TournamentKind:
    name: str
    urgency: Urgency
    on_retirement: OnRetirement
    official = False
    """An organiser's event: listed by default, announced and graded. Its bots' code is kept. It may be hidden."""
    rated = True
    """Whether it may change what the arena knows about its bots: their ratings, and their pace."""
    is_awaited = False
    """Whether people wait for its end. If so, it waits for an absent remote bot for minutes, and otherwise for days."""
    for_one_worker = False
    most_seconds = inf
    """Of the workers' time, as forecast. It is stopped when it has taken twice as long."""

    def keeps_log(self, owns_subject: bool) -> bool:
        """Say whether a bot that made no fault gets a log. A version keeps few, so unwanted ones push others out."""
        return True

    def headline_pairs(self, subject: Player, ranked: Sequence[Player]) -> list[tuple[Player, Player]]:
        """Return the pairs whose gaps are shown as its result."""
        return []

    def plan_problems(self, plan: StatedPlan) -> Iterator[str]:
        """Yield what is wrong with an export's tables. By default, one bot must come first at all of them."""
        if len({bots[0] for _, bots in plan.tables.values() if bots}) > 1:
            yield f"these are called {self.name} matches, but they do not all place the same bot"


class RoundRobin(TournamentKind):
    name = "round-robin"
    urgency = Urgency.EVENT
    on_retirement = OnRetirement.PLAY_ON  # Every entrant must meet the same field.
    official = True
    is_awaited = True

    def round(
        self, entrants: Sequence[Player], filler: Player, seats: int, number: int, version: int = PLAN_VERSION
    ) -> list[list[Player]]:
        field = [*entrants, *[filler] * (seats - len(entrants))]
        return [[field[index] for index in table] for table in PLANNERS[version](len(field), seats, number)]

    def plan_problems(self, plan: StatedPlan) -> Iterator[str]:
        size = max(len(plan.entrants), plan.seats)
        if comb(size, 2) > plan.matches_total * comb(plan.seats, 2):
            yield f"{size} entrants cannot all meet in {plan.matches_total} matches"
            return
        planned: list[list[str]] = []
        for number in range(plan.rounds):
            planned += self.round(plan.entrants, plan.filler, plan.seats, number, plan.version)
            if len(planned) > len(plan.tables):  # A false count of rounds must not keep us planning for ever.
                break
        if len(planned) != plan.matches_total:
            yield f"{plan.rounds} round(s) among these entrants do not make {plan.matches_total} matches"
            return
        for number, (title, bots) in plan.tables.items():
            if number < len(planned) and bots != planned[number]:
                yield f"{title} seats {', '.join(bots)}, but the plan has {', '.join(planned[number])}"


class Placement(TournamentKind):
    """A new version's first matches."""

    name = "placement"
    urgency = Urgency.NEWCOMER
    on_retirement = OnRetirement.DROP_ITS_MATCHES

    def tables(self, subject: Player, opponents: Sequence[Player], matches: int) -> list[list[Player]]:
        """Let the opponents take turns to come first, since a table may have no room for them all."""
        firsts = (number % max(len(opponents), 1) for number in range(matches))
        return [[subject, *opponents[first:], *opponents[:first]] for first in firsts]


class Matchmaking(TournamentKind):
    """The matches that idle workers choose. `choose_tables` of arena.ratings.matchmaking plans them."""

    name = "matchmaking"
    urgency = Urgency.IDLE
    on_retirement = OnRetirement.CANCEL
    for_one_worker = True

    def keeps_log(self, owns_subject: bool) -> bool:
        return False

    def plan_problems(self, plan: StatedPlan) -> Iterator[str]:
        return iter(())  # The tables follow from ratings, which an export does not hold.


class Challenge(TournamentKind):
    """A user's version against rivals of their choice."""

    name = "challenge"
    urgency = Urgency.NEWCOMER
    on_retirement = OnRetirement.CANCEL
    rated = False
    is_awaited = True
    for_one_worker = True
    most_seconds = 600.0

    def tables(self, subject: Player, rivals: Sequence[Player], seats: int) -> list[list[Player]]:
        """Seat the challenger with each rival once."""
        return [[subject, *rivals[first : first + seats - 1]] for first in range(0, len(rivals), seats - 1)]

    def keeps_log(self, owns_subject: bool) -> bool:
        return owns_subject

    def headline_pairs(self, subject: Player, ranked: Sequence[Player]) -> list[tuple[Player, Player]]:
        return [(subject, rival) for rival in ranked if rival != subject]


ROUND_ROBIN, PLACEMENT, MATCHMAKING, CHALLENGE = RoundRobin(), Placement(), Matchmaking(), Challenge()
KINDS: Final = {kind.name: kind for kind in (ROUND_ROBIN, PLACEMENT, MATCHMAKING, CHALLENGE)}
