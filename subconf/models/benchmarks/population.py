"""A benchmark's vertices: their degrees and their communities, which both follow power laws."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.benchmark import place_vertices
from subconf._core.runtime import draw_seed
from subconf.errors import SubconfError
from subconf.models.benchmarks.parameters import Parameters
from subconf.structure.arrays import apportioned, run_numbers, starts

# A vertex goes to a community that is _ROOM times as large as its degree inside it, and _HUB_ROOM
# times as large as that degree's excess over the mean. A hub that is joined to most of its
# community would make many triangles. The share _LARGE of the largest size is enough for any hub.
_ROOM, _HUB_ROOM, _LARGE = 1.5, 5, 0.6


class Population(NamedTuple):
    """The vertices, numbered by community. Sizes descend, and so do a community's degrees."""

    start: NDArray[np.int64]  # The first vertex of each community, and then the number of all.
    degrees: NDArray[np.int32]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.start)

    def communities(self) -> NDArray[np.int32]:
        """Return the community of each vertex."""
        return run_numbers(self.start).astype(np.int32, copy=False)

    def every(self, step: int) -> Population:
        """Return one in `step` of the communities, which therefore have all sizes."""
        kept = np.arange(len(self.sizes)) % step == step // 2
        return Population(starts(self.sizes[kept]), self.degrees[kept.repeat(self.sizes)])


def draw_population(given: Parameters, rng: np.random.Generator) -> Population:
    """Draw the communities' sizes, and deal the degrees out to them."""
    sizes = _community_sizes(given, rng)
    n, mean, largest = given.n_vertices, given.mean_degree, given.max_degree
    if largest is None:
        # Above the root of the number of stubs, two hubs would expect more than one common edge.
        largest = math.ceil(min(max(min(math.sqrt(n * mean), sizes[0] / 5), 2.5 * mean), n - 1))
        # A flat law has too high a mean unless it ends earlier.
        while largest - 1 >= mean and _mean(_degree_counts(n, given.exponent, 1, largest)) > mean:
            largest = max(math.floor(0.9 * largest), math.ceil(mean))
    counts = _counts_with_mean(n, mean, given.exponent, largest)
    degrees = np.flatnonzero(counts)[::-1]
    inside = (1 - given.mixing) * degrees
    least_size = np.maximum(_ROOM * inside, _HUB_ROOM * (inside - mean)).clip(max=_LARGE * sizes[0])
    classes = np.column_stack([degrees, counts[degrees], least_size.astype(np.int64)])
    return Population(starts(sizes), place_vertices(classes, starts(sizes), draw_seed(rng)))


def _degree_counts(n: int, exponent: float, least: float, largest: int) -> NDArray[np.int64]:
    """The number of vertices of each degree, from 0 up: the quantiles of a power law.

    If `least` is not a whole number, the law is a mixture of those that start on either side of it.
    """
    degrees, weights = np.arange(largest + 1), np.zeros(largest + 1)
    for first, share in ((math.floor(least), 1 - least % 1), (math.ceil(least), least % 1)):
        law = (degrees[first:] / first) ** -exponent
        weights[first:] += share / law.sum() * law
    return apportioned(n, weights)


def _mean(counts: NDArray[np.int64]) -> float:
    return float(counts @ np.arange(len(counts)) / counts.sum())


def _counts_with_mean(n: int, mean: float, exponent: float, largest: int) -> NDArray[np.int64]:
    """The `_degree_counts` whose least degree gives this mean."""
    low, high = 1.0, float(min(math.ceil(mean), largest))
    counts = _degree_counts(n, exponent, low, largest)
    if (lowest := _mean(counts)) > 1.01 * mean:
        raise SubconfError(
            f"with the exponent {exponent:g} and degrees up to {largest:,}, the mean degree can be "
            f"from {lowest:.3g} to {largest:,}, not {mean:g}; lower the largest degree"
        )
    while abs(_mean(counts) - mean) > 0.5 / n and high - low > 1e-7:
        counts = _degree_counts(n, exponent, middle := (low + high) / 2, largest)
        low, high = (middle, high) if _mean(counts) < mean else (low, middle)
    return counts


def _community_sizes(given: Parameters, rng: np.random.Generator) -> NDArray[np.int64]:
    """Sizes in descending order, which lie in the range asked for and sum to the vertices."""
    n, (smallest, largest) = given.n_vertices, given.community_sizes
    fewest, most = math.ceil(n / largest), n // smallest
    if fewest > most:
        raise SubconfError(
            f"{n:,} vertices cannot be divided into communities of {smallest:,} to {largest:,}"
        )
    # Where the range allows it there are at least four communities, so that edges can leave each.
    fewest = max(fewest, min(most, 4))
    largest = min(largest, math.ceil(n / min(most, 4)))
    values = np.arange(smallest, largest + 1)
    weights = (values / smallest) ** -given.community_exponent
    count = min(max(round(n / np.average(values, weights=weights)), fewest), most)
    shares: NDArray[Any] = weights.cumsum() / weights.sum()
    quantiles = (np.arange(count) + rng.random(count)) / count
    sizes = values[shares.searchsorted(quantiles).clip(max=len(values) - 1)]
    if (missing := n - int(sizes.sum())) > 0:
        sizes += apportioned(missing, largest - sizes)
    elif missing:
        sizes -= apportioned(-missing, sizes - smallest)
    return np.sort(sizes)[::-1]
