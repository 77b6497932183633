"""What the fit of a look-alike aims at, and the one number by which it compares candidates.

Each *aim* has a tolerance and a weight. A candidate's *gap* is the logarithm of its count per
vertex over the real one, or else the difference between the two figures. Its *loss* is

    the sum over the aims of  weight * max(0, ln(|gap| / tolerance)).

The loss is 0 if every aim is met. It grows only logarithmically, so that an aim which cannot be met
does not decide the fit.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.rewire import MOST_COUNTS
from subconf.look_alikes.pairs import Network, Rows, shared_share
from subconf.measures.connectivity import (
    component_sizes,
    distance_shares,
    mean_distance,
    outbreak,
    outbreak_probability,
)
from subconf.measures.mixing import degree_products
from subconf.measures.subgraphs import COUNTED_DEGREE, clustering_weights, vertex_triangles
from subconf.motifs.counts import count_motifs
from subconf.structure.configuration import merge_layers
from subconf.structure.graph import Graph, lesser_degree
from subconf.structure.grouping import sorting


class Aim(NamedTuple):
    tolerance: float
    weight: float


# Each tolerance is about 70% of what docs/look-alikes.md promises, which leaves room for the
# scatter between samples. The weights say which aim gives way when two conflict.
AIMS = {
    "triangles": Aim(0.07, 3),
    "clustering": Aim(0.07, 3),
    "assortativity": Aim(0.035, 1.5),
    "4-cycles": Aim(0.3, 1),
    "4-cliques": Aim(0.45, 0.3),
    "diamonds": Aim(0.3, 0.5),
    "bi-fans": Aim(0.3, 1),
    "triangles of one type": Aim(0.4, 0.3),
    "outbreak": Aim(0.12, 2),
    "largest component": Aim(0.02, 5),
    "mean distance": Aim(0.2, 1),  # It counts only at the network's own size.
    "mixing": Aim(0.01, 3),  # It counts only if the user has asked for a mixing.
    # These four are for hyperedges, and are explained in csrc/look_alike/hyperedges.h.
    "pairs": Aim(0.05, 3),
    "overlaps": Aim(0.3, 1),
    "distinct": Aim(0.05, 3),
    "nesting": Aim(0.1, 2),
    # These three are limits. The gap is the excess over the value in LIMITS, less the tolerance.
    "copied": Aim(0.1, 6),
    "shared": Aim(0.1, 2),  # It counts only at the network's own size.
    "largest community": Aim(0.2, 4),
}
# The greatest share of the pairs that may be real, that two samples may share, and that may lie in
# one community. Without the last limit, each replica of a scaled network could be one community.
LIMITS = {"copied": 0.48, "shared": 0.55, "largest community": 0.7}
# The share of the pairs that swaps try to replace, which leaves room under the limit.
REWIRED = 0.55

# The counts are an array in the order of csrc/look_alike/patch.h.
TRIANGLES, CLUSTERING, DEGREE_PRODUCTS, CYCLES, CLIQUES, DIAMONDS, BI_FANS, FIRST_TYPE = range(8)
_COUNTED = [*AIMS][:FIRST_TYPE] + ["triangles of one type"] * (MOST_COUNTS - FIRST_TYPE)
COUNT_TOLERANCES, COUNT_WEIGHTS = np.array([AIMS[name] for name in _COUNTED]).T
# A count is compared with the real one after this many have been added to both, so that the fit
# does not chase counts near zero.
_NEGLIGIBLE = 1
_RARE = 0.02  # A subgraph is rare if there are fewer than this many for each vertex.
_MOST_OUTBREAKS = 16  # The most estimates of an outbreak that are averaged.
_STEADY_EDGES = 100_000  # From here on, one sample shows the largest component of all.
_EFFORT = 0.15  # That of each such estimate.


def count(network: Network, threads: int) -> NDArray[np.float64]:
    """Count in a whole network what the kernel counts in a patch."""
    degrees = network.degrees
    n_colours = math.ceil(lesser_degree(network.pairs, degrees) / COUNTED_DEGREE)
    if n_colours > 1:  # As in measures/subgraphs.py, but each colour has its share of every degree.
        colour = np.empty(network.n_vertices, np.int64)
        colour[sorting(degrees)] = np.arange(len(colour)) % n_colours
        kept = np.equal(*colour[network.pairs].T)
        counts = _count_cycles(
            replace(network, pairs=network.pairs[kept], kind=network.kind[kept]), degrees, threads
        )
        counts *= n_colours**2
        counts[CYCLES:FIRST_TYPE] *= n_colours
    else:
        counts = _count_cycles(network, degrees, threads)
    counts[DEGREE_PRODUCTS] = degree_products(network.pairs, degrees)
    return counts


def _count_cycles(
    network: Network, degrees: NDArray[np.int64], threads: int
) -> NDArray[np.float64]:
    plain, types, counts = network.plain(), network.kinds.triangle_types, np.zeros(MOST_COUNTS)
    triangles, motifs = vertex_triangles(plain, 1, threads), count_motifs(plain, 4, threads=threads)
    counts[TRIANGLES] = triangles.sum() / 3
    counts[CLUSTERING] = (triangles * clustering_weights(degrees)).sum()
    counts[[CYCLES, CLIQUES, DIAMONDS]] = motifs["cycle-4"], motifs["clique-4"], motifs["diamond"]
    if not (types.triads or types.layers):
        return counts
    graph, by_type = network.graph(), list[float]()
    if types.triads:
        merged = merge_layers(graph)
        counts[BI_FANS] = count_motifs(merged, atoms="bi-fan", threads=threads)["bi-fan"]
        by_type += map(count_motifs(merged, 3, threads=threads).__getitem__, types.triads)
    for layer in types.layers:
        holds = np.array([any(e[2] == layer for e in edges) for edges in network.kinds.edges])
        own = Graph._trusted(network.pairs[holds[network.kind]], network.n_vertices, False)
        by_type.append(count_motifs(own, 3, threads=threads)["triangle"])
    counts[FIRST_TYPE : FIRST_TYPE + len(by_type)] = by_type
    return counts


class Figures(NamedTuple):
    """What is the same for a look-alike of any size."""

    assortativity: float
    probability: float  # That with which an outbreak crosses an edge.
    outbreak: float  # This and the next are shares of the vertices.
    largest_component: float


@dataclass(frozen=True, eq=False)
class Target:
    """The figures that a look-alike of `network` should have, and the gaps from them."""

    network: Network
    real: Rows  # The pairs of its vertices whose originals are joined in the real network.
    counts: NDArray[np.float64]
    figures: Figures

    @classmethod
    def of(cls, real: Network, rng: np.random.Generator, threads: int) -> Target:
        plain, counts = real.plain(), count(real, threads)
        largest = component_sizes(plain)[0] / real.n_vertices
        probability = outbreak_probability(plain, rng)
        reached = outbreak(plain, probability, rng)
        neutral, spread = _product_range(real)
        assortativity = (counts[DEGREE_PRODUCTS] - neutral) / spread
        figures = Figures(*map(float, (assortativity, probability, reached, largest)))
        return cls(real, real.pairs, counts, figures)

    def moved_to(self, network: Network, origin: NDArray[np.int64]) -> Target:
        """Return the same aims for each vertex of another network. `origin` is as in `Base`."""
        n, real = self.network.n_vertices, self.real
        if len(origin) != n or origin[-1] >= n:
            number = np.full(2 * n, -1, np.int32)
            number[origin] = np.arange(len(origin))
            ends = [number.reshape(2, n).take(end, axis=1) for end in real.T]
            joined = [np.column_stack(pair) for pair in product(*ends)]
            real = np.concatenate([own[np.minimum(*own.T) >= 0] for own in joined])
        counts, types = self.counts * (network.n_vertices / n), network.kinds.triangle_types
        if network.kinds is not self.network.kinds:  # Its layers may then have other numbers.
            layered = FIRST_TYPE + len(types.triads)
            counts[layered:] = count(network, 1)[layered:] if types.layers else 0
        neutral, spread = _product_range(network)
        counts[DEGREE_PRODUCTS] = neutral + self.figures.assortativity * spread
        return replace(self, network=network, real=real, counts=counts)

    @property
    def is_real(self) -> bool:
        """Whether `network` is the real one."""
        return self.real is self.network.pairs

    @cached_property
    def scale(self) -> NDArray[np.float64]:
        """The change in each count that makes a gap of 1, to first order."""
        scale = self.counts + _NEGLIGIBLE
        scale[CLUSTERING] = self.counts[CLUSTERING] + _NEGLIGIBLE / 2
        scale[DEGREE_PRODUCTS] = _product_range(self.network)[1]
        return scale

    def stiffness(self, n_pairs: float) -> NDArray[np.float64]:
        """Return the cost of each count's squared gap, measured in pairs.

        A gap of one tolerance, at a weight of 1, costs as much as copying a tenth of `n_pairs`.
        """
        return np.asarray(n_pairs / 10 * COUNT_WEIGHTS / (COUNT_TOLERANCES * self.scale) ** 2)

    @cached_property
    def _mean_distance(self) -> float:
        return mean_distance(distance_shares(self.network.plain(), 0))

    def distance_gap(self, graph: Graph, rng: np.random.Generator) -> dict[str, float]:
        found = mean_distance(distance_shares(graph, rng))
        return {"mean distance": math.log((found or 1) / (self._mean_distance or 1))}

    def community_gap(self, community: NDArray[np.int64]) -> dict[str, float]:
        stubs = np.bincount(community, self.network.degrees)
        return over_limit("largest community", float(stubs.max() / stubs.sum()))

    def copied(self, pairs: Rows) -> float:
        return shared_share(pairs, self.real)

    def count_gaps(self, counts: NDArray[np.float64], by_chance: bool) -> NDArray[np.float64]:
        """Return the gaps in the counts. Rare subgraphs that arise `by_chance` may scatter."""
        excess, is_rare = counts - self.counts, self.counts < _RARE * self.network.n_vertices
        scatter = 2 * np.sqrt(np.abs(counts) + np.abs(self.counts)) * (is_rare & by_chance)
        relative = (excess - excess.clip(-scatter, scatter)) / self.scale
        gaps = np.log1p(np.maximum(relative, -0.999))
        gaps[DEGREE_PRODUCTS] = relative[DEGREE_PRODUCTS]
        return gaps

    def spread_gaps(self, graphs: Iterator[Graph], rng: np.random.Generator) -> dict[str, float]:
        """The gaps in the mean outbreak and the mean largest component of endless samples."""
        largest, real = list[float](), self.figures

        def reach(graph: Graph) -> float:
            if not largest or graph.n_edges < _STEADY_EDGES:
                largest.append(component_sizes(graph)[0] / graph.n_vertices)
            return outbreak(graph, real.probability, rng, _EFFORT)

        reached = _mean(map(reach, graphs), real.outbreak)
        return {
            "outbreak": math.log(reached / real.outbreak),
            "largest component": float(np.mean(largest) - real.largest_component),
        }


def _mean(draws: Iterator[float], aim: float) -> float:
    """Average outbreaks until their error is small beside the tolerance, or beside their gap.

    Near the threshold of an epidemic they scatter widely, and the search would pick a lucky one.
    """
    seen = [next(draws)]
    for value in islice(draws, _MOST_OUTBREAKS - 1):
        seen.append(value)
        mean = sum(seen) / len(seen)
        error = math.sqrt(sum((x - mean) ** 2 for x in seen)) / (len(seen) - 1) / mean
        if error < max(AIMS["outbreak"].tolerance, abs(math.log(mean / aim))) / 4:
            break
    return mean


def _product_range(network: Network) -> tuple[float, float]:
    """The sum of the degree products at an assortativity of 0, and its rise up to 1."""
    degrees = network.degrees.astype(float)
    mean = np.average(degrees, weights=degrees)
    return len(network.pairs) * mean**2, (degrees * (degrees - mean) ** 2).sum() / 2 + 1e-9


def over_limit(name: str, share: float) -> dict[str, float]:
    return {name: max(share - LIMITS[name] + AIMS[name].tolerance, 0)}


def loss(gaps: dict[str, float], count_gaps: NDArray[np.float64] | None = None) -> float:
    """Return the loss of a candidate, from its gaps in the counts and in the other aims."""
    total = sum(
        AIMS[name].weight * math.log(max(abs(gap) / AIMS[name].tolerance, 1))
        for name, gap in gaps.items()
    )
    if count_gaps is not None:
        missed = np.flatnonzero(np.abs(count_gaps) > COUNT_TOLERANCES).tolist()
        total += sum(loss({_COUNTED[i]: float(count_gaps[i])}) for i in missed)
    return total
