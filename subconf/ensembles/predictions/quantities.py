"""The means that are predicted. Each class says how a sample gives one, and how a formula does."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, require_memory, whole_number
from subconf.ensembles.predictions import (
    crowding,
    degrees,
    measures,
    percolation,
    small_components,
    subgraphs,
)
from subconf.ensembles.predictions.choice import FORMULA_LIMIT, Found, Mean
from subconf.ensembles.predictions.sampling import AFFORDABLE, Predictable
from subconf.motifs.census import MAX_SIZE
from subconf.motifs.counts import count_motifs
from subconf.structure.catalogue import AtomLike, as_atom, connected
from subconf.structure.graph import Graph

Floats = NDArray[np.float64]

# A motif search takes about so many steps in the time that drawing one edge takes.
_STEPS_AN_EDGE = 32
# A smaller share of vertices in components of one size is predicted to within 10% of this share.
_SMALL_SHARE = 0.01


class DegreeDistribution(Mean):
    name = key = "the degree distribution"

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        return measures.degree_shares(graph)

    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        directed = self.model.atoms.directed
        distributions = rows.reshape(len(rows), -1, 1 + directed)
        misplaced = distributions.std(axis=0, ddof=1).sum(axis=0).max() / 2
        means = distributions[:, :, 0] @ np.arange(distributions.shape[1])
        spread = max(misplaced, means.std(ddof=1) / (means.mean() or 1))
        distribution = distributions.mean(axis=0)[
            : np.flatnonzero(distributions.any(axis=(0, 2)))[-1] + 1
        ]
        return (
            distribution if directed else distribution[:, 0],
            spread,
            1 / self.model.n_vertices,
        )

    def scale(self, value: Any) -> float:
        return 1.0

    def distance(self, value: Any, other: Any) -> float:
        gap = np.zeros((max(len(value), len(other)), *value.shape[1:]))
        gap[: len(value)] += value
        gap[: len(other)] -= other
        return float(np.abs(gap).sum(axis=0).max() / 2)

    def by_formula(self) -> Found:
        distribution = degrees.degree_distribution(self.stubs)
        if self.model._shares_no_edges and degrees.are_certain(self.stubs):
            return self.judged(distribution, 0.0)
        # An edge that two copies share counts once, which lowers two degrees. The error is taken
        # relative to the vertices, or to the edge ends if those are fewer, so that it bounds the
        # mean degree too.
        least = min(self.model.n_vertices, self.stubs.pool_edges.sum()) or 1
        return self.judged(distribution, crowding.repeated_edges(self.stubs) / least)


class _OfSubgraphs(Mean):
    def crowded(self) -> bool:
        return subgraphs.error_per_edge(self.stubs.common) > FORMULA_LIMIT

    def _count(self, name: str) -> subgraphs.Count:
        return subgraphs.subgraph_count(self.stubs, as_atom(name), False, self.model.disjoint)


class Transitivity(_OfSubgraphs):
    name = key = "the transitivity"

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        return measures.transitivity(graph, threads)

    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        values, triangles = rows[:, 0], rows[:, 1].sum()
        step = values.sum() / triangles if triangles else 3 / self.model.n_vertices
        return values.mean(), values.std(ddof=1), step

    def by_formula(self) -> Found:
        paths, triangles = self._count("path-3"), self._count("triangle")
        if not paths.value:
            return self.judged(0.0, 0.0)
        value = 3 * triangles.value / paths.value
        return self.judged(value, (3 * triangles.error + value * paths.error) / paths.value)


class MeanClustering(Transitivity):
    name = key = "the mean clustering"

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        return measures.mean_clustering(graph, threads)

    def by_formula(self) -> Found:
        stubs, paths, triangles = self.stubs, self._count("path-3"), self._count("triangle")
        value, centres = degrees.placed_clustering(stubs)
        if not triangles.value:
            return self.judged(0.0, triangles.error)
        error = value * (triangles.error / triangles.value + paths.error / paths.value)
        if (by_chance := triangles.value - triangles.placed) > 0:
            # Every open path is taken to close with the same chance, which is true for one pool of
            # edges.
            added = (centres - value) * 3 * by_chance / (paths.value - 3 * triangles.placed)
            alike = len(stubs.share) == 1 and stubs.atoms.orders.max() == 2
            value += added
            error += added * triangles.error / triangles.value
            # Otherwise a path closes with at most the highest rate. A triangle that a rare atom
            # closes adds at most 1 to the clustering of each of its vertices.
            most = crowding.highest_rate(stubs.common) + 3 * by_chance / stubs.n_vertices
            error += 0 if alike else min(crowding.highest_rate(stubs), most)
        # Rare atoms may matter more to the clustering of their vertices than to the counts.
        rare = (stubs.n_stubs - stubs.common.n_stubs) / stubs.n_vertices
        error += rare and rare * min(crowding.highest_rate(stubs), 1)
        return self.judged(value, error)


class SubgraphCount(_OfSubgraphs):
    def __init__(
        self, model: Predictable, rng: Seed, threads: int | None, motif: AtomLike, induced: bool
    ) -> None:
        super().__init__(model, rng, threads)
        self.motif = motif = subgraphs.checked_motif(model.atoms, motif)
        self.induced, self.name = bool(induced), f"the count of {motif.name!r}"
        # The census counts all motifs of one size at once, so they share their samples.
        self.in_census = (
            not (motif.layered or motif.loops) and motif.order <= MAX_SIZE[motif.directed]
        )
        self.column = connected(motif.order, motif.directed).index(motif) if self.in_census else 0
        self.key = (motif.order, motif.directed) if self.in_census else motif, self.induced

    def work(self) -> float:
        if self.in_census and self.motif.order < 5:
            return self.samples.size
        sought, enough = None if self.in_census else self.motif, AFFORDABLE * _STEPS_AN_EDGE

        def steps(graph: Graph, seed: int, threads: int) -> Floats:
            return np.array([measures.counting_steps(graph, sought, enough, threads)])

        first = self.samples.rows(("steps", sought), steps, 1).item()
        return self.samples.size + first / _STEPS_AN_EDGE

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        motif = self.motif
        if not graph.n_edges and motif._n_edges:
            return np.zeros(self.column + 1)
        graph = measures.reduced(graph, motif.directed, motif.layered)
        if self.in_census:
            return measures.census(graph, motif.order, self.induced, seed, threads)
        if graph.layers is not None and not all((graph.layers == x).any() for x in motif.layers):
            return np.zeros(1)
        found = count_motifs(graph, induced=self.induced, atoms=[motif], threads=threads)
        return np.array([float(found[motif])])

    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        counts = rows[:, self.column] if self.column < rows.shape[1] else np.zeros(len(rows))
        return counts.mean(), counts.std(ddof=1), 1.0

    def sensitivity(self, value: Any) -> float:
        return float(math.comb(self.motif._n_edges + 1, 2) * value)

    def by_formula(self) -> Found:
        count = subgraphs.subgraph_count(self.stubs, self.motif, self.induced, self.model.disjoint)
        return self.judged(count.value, count.error)


class GiantComponent(Mean):
    name = "the giant component"
    # At the threshold, samples differ from each other by half of the value.
    negligible, absolute_tolerance = 0.001, 0.01

    def __init__(
        self,
        model: Predictable,
        rng: Seed,
        threads: int | None,
        bond: float,
        site: float,
        component: str,
    ) -> None:
        super().__init__(model, rng, threads)
        self.chances = percolation.checked_chances(bond, site)
        self.component = percolation.checked_component(component)
        self.key = self.chances, self.component

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        rng = np.random.default_rng(seed)
        return measures.components(graph, [self.chances], self.component, rng)[0]

    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        return rows.mean(), rows.std(ddof=1), 1 / self.model.n_vertices

    def sensitivity(self, value: Any) -> float:
        return super().sensitivity(1.0)  # Near the threshold, the change is large beside the value.

    def by_formula(self) -> Found:
        return self.judged(*percolation.giant_component(self.stubs, *self.chances, self.component))


class ComponentSizes(Mean):
    """The error is the worst of all sizes, as a share of the value or else of `_SMALL_SHARE`."""

    name = "the sizes of the components"
    aim = 0.05  # The rarest size sets the number of samples, and the others are far more precise.

    def __init__(self, model: Predictable, rng: Seed, threads: int | None, largest: int) -> None:
        super().__init__(model, rng, threads)
        self.length = whole_number(largest, "the largest size of a component", 1)
        require_memory(32 * self.length, f"the shares of {self.length:,} sizes")
        self.largest = min(self.length, model.n_vertices)
        self.key = "components", self.largest

    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        return measures.component_shares(graph, self.largest)

    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        shares = self._padded(rows.mean(axis=0))
        steps = np.arange(1, self.largest + 1) / self.model.n_vertices
        return shares, self._worst(rows.std(axis=0, ddof=1), shares), self._worst(steps, shares)

    def scale(self, value: Any) -> float:
        return 1.0

    def distance(self, value: Any, other: Any) -> float:
        return self._worst(np.abs(value - other), value)

    def sensitivity(self, value: Any) -> float:
        return 4 * super().sensitivity(value)

    def by_formula(self) -> Found:
        shares, errors = small_components.component_sizes(self.stubs, self.largest)
        return self.judged(self._padded(shares), self._worst(errors, shares))

    def _padded(self, shares: Floats) -> Floats:
        return np.pad(shares, (0, self.length - len(shares)))

    @staticmethod
    def _worst(errors: Floats, shares: Floats) -> float:
        return float((errors / np.maximum(shares[: len(errors)], _SMALL_SHARE)).max(initial=0))
