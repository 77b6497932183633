"""Estimate how much a count of stub matchings overstates the entropy of a cover's single edges.

A stub matching may join two vertices twice, or a vertex to itself. In a dense graph or among hubs
nearly all matchings do, so they far outnumber the simple graphs. *Crowding* is the logarithm of
that ratio. It is estimated from two canonical ensembles with the given expected degrees, one that
allows such edges and one that does not. Each is corrected by the probability that it meets the
degrees exactly, which is a saddle-point approximation and is quick enough for a search.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.entropy.logs import Floats, log_peak, log_poisson_peak

# Degrees within about 3% of each other share one parameter, which keeps the equations small.
_CLASSES_PER_LOG_DEGREE = 32
# Newton's method stops after this many rounds, or when a round gains fewer nats than the tolerance.
_ROUNDS, _TOLERANCE = 40, 0.02


class Crowding(NamedTuple):
    """The crowding of some single edges, and how it changes with one more edge."""

    excess: float  # In nats.
    slopes: Floats  # For each vertex, what an edge adds with its tail there, and with its head.


class _DegreeClasses(NamedTuple):
    """The vertices in classes of similar degree, either as tails or as heads."""

    classes: NDArray[np.intp]  # Each vertex's class. A vertex without stubs gets the lowest.
    sizes: Floats  # The number of vertices with stubs in each class.
    degrees: Floats  # Their mean degree.


def crowding(degrees: NDArray[np.int64], n_edges: int, directed: bool, pooled: bool) -> Crowding:
    """Estimate the crowding of `n_edges` single edges.

    `degrees` has one column for the pool of their tails and one for the pool of their heads. Both
    include the stubs that other atoms have in those pools. If `pooled`, the two are the same pool.
    """
    from scipy.special import expit

    if not n_edges:
        return Crowding(0.0, np.zeros(degrees.shape))
    arcs = n_edges * (1 if directed else 2)
    tails, heads = classes_of = _degree_classes(degrees[:, 0]), _degree_classes(degrees[:, 1])
    pairs, both = np.outer(tails.sizes, heads.sizes), degrees.all(axis=1)
    loops = tails.classes[both] * pairs.shape[1] + heads.classes[both]
    pairs -= np.bincount(loops, minlength=pairs.size).reshape(pairs.shape)
    scales = arcs / degrees.sum(axis=0)
    stubs = [own.sizes * own.degrees * scale for own, scale in zip(classes_of, scales, strict=True)]
    # Each class has a parameter, and an edge has log-odds x + y. `sparse` solves the ensemble that
    # allows repeated edges, and is the starting point for the one that does not.
    sparse = [np.log(stubs[end] / classes_of[end].sizes / np.sqrt(arcs)) for end in (0, 1)]
    x, y = logs = [start.copy() for start in sparse]
    variances = [np.empty(0)] * 2
    for _ in range(_ROUNDS):  # One Newton step for the tails, then one for the heads.
        gain = 0.0
        for end in (0, 1):
            chance = expit(x[:, None] + y)
            shortfall = stubs[end] - (pairs * chance).sum(axis=1 - end)
            variances[end] = (pairs * chance * (1 - chance)).sum(axis=1 - end)
            step = np.clip(shortfall / (variances[end] + 1e-9), -1, 1)
            logs[end] += step
            gain += float(step @ shortfall)
        if gain < _TOLERANCE:
            break
    simple = (pairs * np.logaddexp(0, x[:, None] + y)).sum() - stubs[0] @ x - stubs[1] @ y
    excess = arcs - stubs[0] @ sparse[0] - stubs[1] @ sparse[1] - max(simple, 0)
    excess, slopes = excess * n_edges / arcs, np.empty(degrees.shape)
    ends = 2 if pooled else 1  # The ends that an edge has in each pool.
    for end, own in enumerate(classes_of):
        # Without repeated edges a degree varies less, so it takes its exact value more often.
        narrowing = ends * n_edges / arcs * (stubs[end] - variances[end]) / own.sizes
        met = log_peak(own.degrees, own.degrees - narrowing) - log_poisson_peak(own.degrees)
        excess -= own.sizes @ met / ends
        # Single edges take only a share of a pool's stubs. That share of a new stub has the slope
        # of its own vertex, and the rest has the mean slope of the pool.
        share, slope = ends * n_edges / arcs * scales[end], logs[end] - sparse[end]
        slopes[:, end] = share * slope[own.classes] + (1 - share) * (stubs[end] @ slope) / arcs
    if pooled:
        slopes[:] = slopes.mean(axis=1, keepdims=True)
    return Crowding(float(excess), slopes)


def _degree_classes(degrees: NDArray[np.int64]) -> _DegreeClasses:
    histogram = np.bincount(degrees)
    values = np.flatnonzero(histogram[1:]) + 1
    index = np.unique(np.rint(_CLASSES_PER_LOG_DEGREE * np.log(values)), return_inverse=True)[1]
    class_of = np.zeros(len(histogram), np.intp)
    class_of[values] = index
    sizes = np.bincount(index, histogram[values]).astype(np.float64)
    return _DegreeClasses(
        class_of[degrees], sizes, np.bincount(index, histogram[values] * values) / sizes
    )
