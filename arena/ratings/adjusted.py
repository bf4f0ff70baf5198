"""Mean scores adjusted for the opponents met.

The model: a bot's expected score is its strength less the mean strength of its opponents. Weighted
least squares then has a graph Laplacian L for its normal matrix, and the strengths have the sandwich
covariance L⁺ N L⁺, where N is the covariance seen from deal to deal within matches.
"""

from collections.abc import Iterator, Mapping, Sequence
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
    """Both are 0 for a version outside the field."""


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
    """One connected part of the graph."""

    ids: list[int]
    active: NDArray[np.bool_]
    scores: Floats
    radii: Floats
    surely_above: Indices
    surely_below: Indices
    """How many active versions are surely stronger, and surely weaker."""


def estimate(
    tallies: Tallies, field: Sequence[int], successors: Mapping[int, int] | None = None
) -> dict[int, Estimate]:
    """Return each version's mean game score against a table drawn from the rest of `field`.

    A version outside the field is scored as if it took the place of its successor there, so that one bot's versions
    share a scale. One that has met no other version is left out.
    """
    graph = _graph(tallies)
    active = np.isin(graph.ids, field)
    fits = [_fit(graph.part(part), active[part], successors or {}) for part in _parts(graph.links)]
    ranked = sum(int(fit.active.sum()) for fit in fits)
    reach = max((float((abs(fit.scores) + fit.radii)[fit.active].max(initial=0)) for fit in fits), default=0.0)
    estimates = {}
    for fit in fits:
        # Nothing tells how parts that never met compare: allow them to differ by all the range in sight.
        unknown = 2 * reach * (ranked - int(fit.active.sum())) / max(ranked - 1, 1)
        for index, version in enumerate(fit.ids):
            score, radius = float(fit.scores[index]), float(fit.radii[index]) + unknown
            ranks = 1 + int(fit.surely_above[index]), ranked - int(fit.surely_below[index])
            estimates[version] = Estimate(
                score, score - radius, score + radius, *(ranks if fit.active[index] else (0, 0))
            )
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


def _opponents(ids: Sequence[int], active: NDArray[np.bool_], successors: Mapping[int, int]) -> NDArray[np.bool_]:
    """Say for each version, by row, whom it is measured against: the rest of the field, or else everyone."""
    place = {version: index for index, version in enumerate(ids)}
    others = ~np.eye(len(ids), dtype=np.bool_)
    opponents = others & active
    for version, successor in successors.items():
        if version in place and successor in place:
            opponents[place[version], place[successor]] = False
    return np.where(opponents.any(axis=1, keepdims=True), opponents, others)


def _fit(graph: _Graph, active: NDArray[np.bool_], successors: Mapping[int, int]) -> _Fit:
    ids = graph.ids.tolist()
    opponents = _opponents(ids, active, successors)
    counts = opponents.sum(axis=1)
    weights = np.eye(len(ids)) - opponents / counts[:, np.newaxis]
    # Strengths are fixed only up to a constant. Adding one to every entry makes the matrix invertible.
    contrasts = np.linalg.solve(_laplacian(graph.links) + graph.links.mean(), weights.T).T
    scores = contrasts @ graph.leads
    covariance = contrasts @ _laplacian(graph.noise) @ contrasts.T

    freedom = np.maximum(graph.freedom, 1)
    at_unit_noise = (contrasts * weights).sum(axis=1) * counts / (counts + 1)
    floors = at_unit_noise * LEAST_SCATTER / freedom
    quantiles = np.array([student_95(degrees) for degrees in freedom.tolist()])
    radii = quantiles * np.sqrt(np.maximum(covariance.diagonal(), floors))

    beats, among = np.zeros_like(opponents), np.ix_(active, active)
    beats[among] = _surely_beats(scores[active], covariance[among], floors[active], quantiles[active])
    return _Fit(ids, active, scores, radii, beats.sum(axis=0), beats.sum(axis=1))


def _surely_beats(scores: Floats, covariance: Floats, floors: Floats, quantiles: Floats) -> NDArray[np.bool_]:
    """Say for each pair whether the row is the stronger. The chance that any one of a row's verdicts is wrong is 5%."""
    bonferroni = NormalDist().inv_cdf(1 - 0.025 / max(len(scores) - 1, 1)) / NORMAL_95
    variances = covariance.diagonal()
    errors = np.sqrt(np.maximum(np.add.outer(variances, variances) - 2 * covariance, np.add.outer(floors, floors)))
    needed = bonferroni * np.maximum.outer(quantiles, quantiles) * errors
    beats: NDArray[np.bool_] = np.subtract.outer(scores, scores) > needed
    return beats
