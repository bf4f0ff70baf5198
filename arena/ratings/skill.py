"""Score-based TrueSkill (Guo, Sanner, Graepel and Buntine, 2012), updated once a match by the trueskill library.

TrueSkill's usual update sees only the order of the performances. A match shows their gaps too. To say that they differ
by those gaps is to say that, each less its own, they tie exactly; and a tie is a result that the library can rate.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from math import atanh, isfinite, sqrt
from statistics import fmean
from typing import Final, NamedTuple

import numpy as np
import trueskill
from numpy.typing import NDArray

from arena.games.game import Variant
from arena.ratings.evidence import Evidence
from arena.ratings.forfeits import trust
from arena.ratings.stakes import typical_score

Floats = NDArray[np.float64]

NEW_MU: Final = 25.0
NEW_SIGMA: Final = 25.0 / 3
_BORROWED_DEALS: Final = 30
"""A version's luck is judged from its own deals, and as many as this of its table's."""
_LEAST_WILDNESS: Final = 0.9
"""A thrown match has no luck in it, and must not count for more than others."""
_LONGEST_STEP: Final = NEW_SIGMA
_CLOSE_ENOUGH: Final = NEW_SIGMA / 25
_MOST_STEPS: Final = 12
_ALMOST_ONE: Final = 1 - 1e-9
_LEAST_SLOPE: Final = 1e-4


class Scale(NamedTuple):
    """How a lead in mu turns into a game score: in proportion, but levelling off at the game's limit if it has one."""

    unit: float
    """The score that one point of mu is worth between equals."""
    limit: float

    def score(self, lead: Floats) -> Floats:
        return self.limit * np.tanh(lead * self.unit / self.limit) if isfinite(self.limit) else lead * self.unit

    def slope(self, lead: Floats) -> Floats:
        """Return what a further point is worth at this lead, as a share of `unit`."""
        return np.maximum(1 - (self.score(lead) / self.limit) ** 2, _LEAST_SLOPE)

    def deficit(self, loss: float) -> float:
        """Return how far behind a bot is that loses this much a game."""
        unbent = self.limit * atanh(min(loss / self.limit, 1 - _LEAST_SLOPE)) if isfinite(self.limit) else loss
        return unbent / self.unit


@cache
def scale_of(variant: Variant) -> Scale:
    """Return the scale on which a new bot's sigma is half of a game's stake."""
    # A bound beyond that of place scores may be one that no game comes near.
    stake = variant.score_limit if variant.score_limit <= 1 else round(typical_score(variant), 1)
    return Scale((stake or 1.0) / 2 / NEW_SIGMA, variant.score_limit)


class Skill(NamedTuple):
    """All that a ladder knows of a version's strength. It is stored as a list, so the order of the fields is fixed."""

    mu: float = NEW_MU
    sigma: float = NEW_SIGMA
    weight: float = 0.0
    """The matches that these rest on, in default matches. Those that it forfeited are not among them."""
    scatter: float = 0.0
    """The squared deviations of its deals' scores from their matches' means."""
    freedom: float = 0.0
    """The degrees of freedom of `scatter`."""
    matches: int = 0
    forfeits: int = 0
    forfeited_weight: float = 0.0
    forfeited_loss: float = 0.0
    """What those matches cost it, each times its weight."""

    def fall(self, scale: Scale) -> float:
        """Return what its forfeits take off its mu: their cost, spread over all its matches."""
        return scale.deficit(self.forfeited_loss / (self.weight + self.forfeited_weight)) if self.forfeits else 0.0


def update(skills: Mapping[int, Skill], evidence: Evidence, scale: Scale) -> dict[int, Skill]:
    """Return the skill after the match of each id that played. One missing from `skills` is new."""
    before = {player: skills.get(player, Skill()) for player in evidence.players}
    after = dict(before)
    weight, forfeiters = len(evidence.scores) / evidence.standard_deals, evidence.forfeiters()
    if len(after) - len(forfeiters) > 1:
        rated = _rate_finishers(before, evidence.without_forfeiters(), len(evidence.players), scale)
        after |= {player: own._replace(weight=own.weight + weight) for player, own in rated.items()}
    for player in forfeiters:
        own, loss = before[player], _cost_of_forfeit(player, before, evidence, scale)
        after[player] = own._replace(
            forfeits=own.forfeits + 1,
            forfeited_weight=own.forfeited_weight + weight,
            forfeited_loss=own.forfeited_loss + weight * loss,
        )
    return {player: own._replace(matches=own.matches + 1) for player, own in after.items()}


def _cost_of_forfeit(player: int, skills: Mapping[int, Skill], evidence: Evidence, scale: Scale) -> float:
    """Return the penalty plus any lead that the player could have expected, as a loss to its equals."""
    leads = np.array([skills[player].mu - skills[other].mu for other in evidence.players if other != player] or [0.0])
    penalty = max(evidence.par - fmean(evidence.by_player()[player]), 0.0)
    return float((penalty + max(scale.score(leads).mean(), 0.0)) / max(scale.slope(leads).mean(), 0.5))


def _rate_finishers(skills: Mapping[int, Skill], evidence: Evidence, seats: int, scale: Scale) -> dict[int, Skill]:
    """Rate a match. Where scores level off, the curve is taken as straight near a guess, which is then improved."""
    ids, seated, held = np.unique(evidence.players, return_inverse=True, return_counts=True)
    before = [skills[player] for player in ids.tolist()]
    mus, sigmas = np.array([(each.mu, each.sigma) for each in before]).T
    trusted = np.array([trust(each.forfeits, each.matches) for each in before])
    scores = np.array(evidence.scores)
    scores -= scores.mean(axis=1, keepdims=True)
    deals, guess = len(scores), mus
    deviations = scores - scores.mean(axis=0) if deals > 1 else scores  # All of a single deal counts as luck.
    scatter = np.bincount(seated, (deviations**2).sum(axis=0)) / held
    for _ in range(_MOST_STEPS):
        expected, slopes = _expectations(guess[seated], seats, scale)
        surprise = scores.mean(axis=0) - expected
        slope, surprise = (np.bincount(seated, by_seat) / held for by_seat in (slopes, surprise))
        freedom = max(deals - 1, 1) * slope
        luck = _luck(before, scatter, freedom, scale)
        # A seat's gain is its opponents' loss, so scores differ by seats / (seats − 1) times the skills.
        performances = guess + surprise * (seats - 1) / seats / (slope * scale.unit)
        share = ((seats - 1) / seats) ** 2 * len(seated) / (len(seated) - 1)
        noise = luck * share / (deals * slope * held * trusted * scale.unit**2)
        new_mus, new_sigmas = _observe(mus, sigmas, performances, noise)
        step = new_mus - guess
        if not isfinite(scale.limit) or abs(step).max() < _CLOSE_ENOUGH:
            break
        guess = guess + step * min(_LONGEST_STEP / abs(step).max(), 1)
    rows = np.column_stack([new_mus, new_sigmas, scatter, freedom]).tolist()
    return {
        player: own._replace(mu=mu, sigma=sigma, scatter=own.scatter + squares, freedom=own.freedom + degrees)
        for player, own, (mu, sigma, squares, degrees) in zip(ids.tolist(), before, rows, strict=True)
    }


def _expectations(mus: Floats, seats: int, scale: Scale) -> tuple[Floats, Floats]:
    """Return each finisher's expected score less their mean, and its slope. A stand-in counts as average."""
    leads = np.subtract.outer(mus, np.append(mus, [mus.mean()] * (seats - len(mus))))
    expected = scale.score(leads).sum(axis=1) / (seats - 1)
    return expected - expected.mean(), (scale.slope(leads).sum(axis=1) - 1) / (seats - 1)


def _luck(skills: Sequence[Skill], scatter: Floats, freedom: Floats, scale: Scale) -> Floats:
    """Return the variance of each player's score on one deal of this match, as it would be among equals."""
    past_scatter, past_freedom = np.array([(each.scatter, each.freedom) for each in skills]).T
    all_scatter, all_freedom = past_scatter + scatter, past_freedom + freedom
    # Scores are discrete, so a few deals often agree exactly. One imagined deal keeps that from looking certain.
    table = (all_scatter.sum() + (scale.unit * NEW_SIGMA / 2) ** 2) / all_freedom.sum()
    usual = (all_scatter + _BORROWED_DEALS * table) / (all_freedom + _BORROWED_DEALS)
    # Some matches have more luck in them than others, such as those with fresh cards in every rotation.
    wildness = ((scatter / usual).mean() + _BORROWED_DEALS) / (freedom.mean() + _BORROWED_DEALS)
    luck: Floats = usual * max(wildness, _LEAST_WILDNESS)
    return luck


def _observe(mus: Floats, sigmas: Floats, performances: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Return the mus and sigmas after performances whose gaps are known, and whose luck has these variances."""
    # The library has one beta for all, so a player's further luck goes in with its sigma, and is taken out after.
    spreads = sigmas**2 + noise - noise.min()
    teams = [(trueskill.Rating(*each),) for each in zip(mus - performances, np.sqrt(spreads), strict=True)]
    rated = _ExactTie(beta=sqrt(noise.min()), tau=0).rate(teams, ranks=[0] * len(teams))
    new_mus, new_sigmas = np.array([(rating.mu, rating.sigma) for (rating,) in rated]).T
    own_share = sigmas**2 / spreads
    return (
        mus + own_share * (new_mus + performances - mus),
        np.sqrt(sigmas**2 - own_share**2 * (spreads - new_sigmas**2)),
    )


class _ExactTie(trueskill.TrueSkill):  # type: ignore[misc]
    """TrueSkill whose draw has no width."""

    def v_draw(self, diff: float, draw_margin: float) -> float:
        return -diff

    def w_draw(self, diff: float, draw_margin: float) -> float:
        return _ALMOST_ONE
