"""What can be said of a variant without its code: enough to rank, to plan, and to hand a bot its turn."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from arena.games.deals import Deal
from arena.games.errors import GameError
from arena.games.game import State, Variant
from arena.kit.plain import PlainVariant
from arena.kit.views import PlainView


class Facts(NamedTuple):
    """It is stored as a list, so the order of the fields is fixed."""

    family: str
    players: int
    hands: int
    rules_version: int
    match_deals: int = 1
    score_limit: float | None = None
    typical_score: float = 1.0
    digest: str = ""
    """Of some seeded games, which shows whether the same rules version still plays alike."""
    earlier: tuple[tuple[int, str], ...] = ()
    """The rules versions that its ladder had before, each with its digest."""

    def plays_like(self, rules_version: int | None) -> bool:
        """Say whether an earlier version gave the seeded games the same cards, actions and scores."""
        return (rules_version, self.digest) in self.earlier


class Outline(PlainVariant):
    """Stands for a variant, and runs none of its code."""

    def __init__(self, spec: str, facts: Facts, trouble: str = "an outline of a game cannot be played") -> None:
        Variant.__init__(self, spec, facts.players, facts.hands, facts.rules_version, facts.match_deals)
        self.facts, self.family, self.trouble, self.package = facts, facts.family, trouble, ""
        self.score_limit = float("inf") if facts.score_limit is None else facts.score_limit

    def start(self, deal: Deal, logged: bool = True) -> State:
        raise GameError(self.spec, self.trouble)

    def sampler(self, view: PlainView) -> Callable[[Random], State]:
        raise GameError(self.spec, self.trouble)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outline) and (other.spec, other.facts) == (self.spec, self.facts)

    def __hash__(self) -> int:
        return hash((self.spec, self.facts))

    def __reduce__(self) -> tuple[object, ...]:
        return Outline, (self.spec, self.facts, self.trouble)
