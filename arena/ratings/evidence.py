"""What one match tells about the bots that played it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum
from typing import Final

FRESH_DEAL_WORTH: Final = 0.5
"""A deal with fresh cards in every rotation, in duplicate deals: midway among the variants."""

TIE_TOLERANCE: Final = 1e-9
"""Far above the rounding error of a mean score, and far below a real difference."""


@dataclass(frozen=True)
class Evidence:
    players: tuple[int, ...]
    """An id for each position. One id may hold several."""
    scores: tuple[tuple[float, ...], ...]
    """By deal and position: the mean game score over the deal's rotations, with forfeits applied."""
    forfeited: tuple[bool, ...]
    fresh: bool
    """Whether each rotation had cards of its own."""
    standard_deals: int
    """The deals of a default match of this variant."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.players) for row in (self.forfeited, *self.scores)):
            raise ValueError(f"scores and forfeits need an entry for each of {len(self.players)} positions")

    @classmethod
    def from_games(
        cls,
        players: Sequence[int],
        games: Sequence[Sequence[Sequence[float]]],
        forfeited: Sequence[bool],
        fresh: bool,
        standard_deals: int,
    ) -> "Evidence":
        """Sum up `games[deal][rotation][position]`. A forfeiter gets the lowest score of each deal."""
        scores = []
        for rotations in games:
            earned = [fsum(column) / len(rotations) for column in zip(*rotations, strict=True)]
            scores.append(tuple(min(earned) if out else score for score, out in zip(earned, forfeited, strict=True)))
        return cls(tuple(players), tuple(scores), tuple(forfeited), fresh, standard_deals)

    @property
    def deal_worth(self) -> float:
        return FRESH_DEAL_WORTH if self.fresh else 1.0

    def means(self) -> list[float]:
        """Return the mean game score by position."""
        if not self.scores:
            return [0.0] * len(self.players)
        return [fsum(column) / len(self.scores) for column in zip(*self.scores, strict=True)]

    def ranks(self) -> list[int]:
        """Return the place by position, from 1. Ties share a place, and forfeiters share the last."""
        return rank(self.means(), self.forfeited)

    def by_player(self) -> dict[int, list[float]]:
        """Return each id's score on each deal, averaged over the positions that it holds, by rising id."""
        scores = {}
        for player in sorted(set(self.players)):
            held = [position for position, holder in enumerate(self.players) if holder == player]
            scores[player] = [fsum(deal[position] for position in held) / len(held) for deal in self.scores]
        return scores

    def forfeiters(self) -> set[int]:
        """Return the ids that forfeited at any of their positions."""
        return {player for player, out in zip(self.players, self.forfeited, strict=True) if out}

    def player_ranks(self) -> dict[int, int]:
        """Return the place of each id, counting it once however many positions it holds."""
        scores, out = self.by_player(), self.forfeiters()
        means = [fsum(deals) / max(len(deals), 1) for deals in scores.values()]
        return dict(zip(scores, rank(means, [player in out for player in scores]), strict=True))


def rank(scores: Sequence[float], forfeited: Sequence[bool]) -> list[int]:
    """Return places in the manner 1, 2, 2, 4, with the forfeiters together at the end."""
    finishers = [index for index, out in enumerate(forfeited) if not out]
    finishers.sort(key=lambda index: -scores[index])
    ranks = [len(finishers) + 1] * len(scores)
    for ahead, index in enumerate(finishers):
        previous = finishers[ahead - 1]
        tied = ahead > 0 and scores[previous] - scores[index] <= TIE_TOLERANCE
        ranks[index] = ranks[previous] if tied else ahead + 1
    return ranks
