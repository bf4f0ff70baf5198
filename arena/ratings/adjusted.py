"""Mean scores adjusted for the opponents met.

The model: a bot's expected score is its strength less the mean strength of its opponents. Weighted
least squares then has a graph Laplacian L for its normal matrix, and the strengths have the sandwich
covariance L⁺ N L⁺, where N is the covariance seen from deal to deal within matches.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.intervals import LEAST_SCATTER, NORMAL_95, student_95
from arena.ratings.pairs import HeadToHead, PairTally, Tallies, head_to_head, pair_tallies

__all__ = ["Estimate", "HeadToHead", "PairTally", "estimate", "head_to_head", "pair_tallies"]

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Estimate(NamedTuple):
    score: float
    low: float
    high: float
    best_rank: int
    worst_rank: int


class _Graph(NamedTuple):
    """The tallies as arrays, in the order of `ids`."""

    ids: NDArray[np.int64]
    links: Floats
    noise: Floats
    leads: Floats
    freedom: Floats

    def part(self, members: Indices) -> "_Graph":
        square = np.ix_(members, members)
        return _Graph(
            self.ids[members], self.links[square], self.noise[square], self.leads[members], self.freedom[members]
        )


class _Fit(NamedTuple):
    """The active versions of one connected part of the graph."""

    ids: list[int]
    scores: Floats
    radii: Floats
    surely_above: Indices
    surely_below: Indices


def estimate(tallies: Tallies, field: Sequence[int]) -> dict[int, Estimate]:
    """Return each version's mean game score against a table drawn from the rest of `field`.

    Versions outside the field still link those in it. One that has met no other version is left out.
    """
    graph = _graph(tallies)
    active = np.isin(graph.ids, field)
    fits = [_fit(graph.part(part), active[part]) for part in _parts(graph.links) if active[part].any()]
    ranked = sum(len(fit.ids) for fit in fits)
    reach = max((float((abs(fit.scores) + fit.radii).max()) for fit in fits), default=0.0)
    estimates = {}
    for fit in fits:
        # Nothing tells how parts that never met compare: allow them to differ by all the range in sight.
        unknown = 2 * reach * (ranked - len(fit.ids)) / max(ranked - 1, 1)
        for index, version in enumerate(fit.ids):
            score, radius = float(fit.scores[index]), float(fit.radii[index]) + unknown
            best, worst = 1 + int(fit.surely_above[index]), ranked - int(fit.surely_below[index])
            estimates[version] = Estimate(score, score - radius, score + radius, best, worst)
    return estimates


def _graph(tallies: Tallies) -> _Graph:
    keys = np.fromiter(chain.from_iterable(tallies), np.int64, 2 * len(tallies))
    ids, indices = np.unique(keys, return_inverse=True)
    fields = chain.from_iterable(map(attrgetter("link", "noise", "lead"), tallies.values()))
    links, noise, leads = upper_triangles = np.zeros((3, len(ids), len(ids)))
    upper_triangles[:, indices[::2], indices[1::2]] = np.fromiter(fields, float).reshape(-1, 3).T
    freedom = np.array([tallies.get((version, version), PairTally()).freedom for version in ids.tolist()])
    return _Graph(ids, links + links.T, noise + noise.T, (leads - leads.T).sum(axis=1), freedom)


def _parts(links: Floats) -> Iterator[Indices]:
    """Yield the connected parts of two or more versions."""
    unvisited = links.sum(axis=1) > 0
    while unvisited.any():
        part = [int(unvisited.argmax())]
        unvisited[part[0]] = False
        for member in part:
            met = np.flatnonzero(unvisited & (links[member] > 0))
            unvisited[met] = False
            part.extend(met.tolist())
        yield np.sort(part)


def _laplacian(weights: Floats) -> Floats:
    laplacian: Floats = np.diag(weights.sum(axis=1)) - weights
    return laplacian


def _fit(graph: _Graph, active: NDArray[np.bool_]) -> _Fit:
    # Strengths are fixed only up to a constant. Adding one to every entry makes the matrix invertible.
    inverse = np.linalg.inv(_laplacian(graph.links) + graph.links.mean())
    # A version that is alone in the field is measured against the retired ones.
    reference = active if active.sum() > 1 else np.ones_like(active)
    size = int(reference.sum())
    contrasts = (inverse[active] - inverse[reference].mean(axis=0)) * size / (size - 1)
    scores = contrasts @ graph.leads
    covariance = contrasts @ _laplacian(graph.noise) @ contrasts.T

    freedom = np.maximum(graph.freedom[active], 1)
    at_unit_noise = contrasts[:, active].diagonal() - contrasts[:, reference].mean(axis=1)
    floors = at_unit_noise * LEAST_SCATTER / freedom
    quantiles = np.array([student_95(degrees) for degrees in freedom.tolist()])
    beats = _surely_beats(scores, covariance, floors, quantiles)
    radii = quantiles * np.sqrt(np.maximum(covariance.diagonal(), floors))
    return _Fit(graph.ids[active].tolist(), scores, radii, beats.sum(axis=0), beats.sum(axis=1))


def _surely_beats(scores: Floats, covariance: Floats, floors: Floats, quantiles: Floats) -> NDArray[np.bool_]:
    """Say for each pair whether the row is the stronger. A version's comparisons share one 5% of error."""
    bonferroni = NormalDist().inv_cdf(1 - 0.025 / max(len(scores) - 1, 1)) / NORMAL_95
    variances = covariance.diagonal()
    errors = np.sqrt(np.maximum(np.add.outer(variances, variances) - 2 * covariance, np.add.outer(floors, floors)))
    needed = bonferroni * np.maximum.outer(quantiles, quantiles) * errors
    beats: NDArray[np.bool_] = np.subtract.outer(scores, scores) > needed
    return beats
