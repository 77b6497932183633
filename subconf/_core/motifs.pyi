"""Motif counts, by formulas and by search. The kernels are in csrc/motifs."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from subconf._core.counters import Adjacency, Counter

class _Plan(Protocol):
    """The steps of a search, as `subconf.motifs.matching.plan` returns them."""
    @property
    def positions(self) -> list[int]: ...
    @property
    def n_bulk(self) -> int: ...
    @property
    def induced(self) -> bool: ...
    @property
    def links(self) -> NDArray[np.uint32]: ...
    @property
    def below(self) -> NDArray[np.uint8]: ...
    @property
    def n_equivalent(self) -> NDArray[np.int32]: ...
    @property
    def labels(self) -> NDArray[np.int32] | None: ...
    @property
    def spare_bits(self) -> int: ...
    @property
    def orbits(self) -> NDArray[np.int32]: ...

def clique_steps(graph: Adjacency, order: int, n_paths: int) -> float:
    """Estimate the steps of counting cliques by pivoting, from this many random paths."""

def weights_by_entry(
    graph: Adjacency, weights: NDArray[np.float64], n_layers: int
) -> NDArray[np.float64]:
    """Arrange the weights of the graph's edges as `sc_weights` in csrc/motifs/weighing.h says."""

class Census(Counter):
    """Computes the terms of the motifs up to `order`, and returns ``terms @ weights / divisors``.

    csrc/motifs/census/terms.h explains the terms. `columns` is None for undirected graphs, and
    otherwise the table that csrc/motifs/census/directed.h describes.
    """

    def __init__(
        self,
        order: int,
        columns: NDArray[np.int16] | None,
        weights: NDArray[np.int64],
        divisors: NDArray[np.int64],
        per_vertex: bool,
    ) -> None: ...

class Matcher(Counter):
    """Counts, lists or weighs the copies of one atom, by the search that `plan` describes."""
    def __init__(self, plan: _Plan, per_vertex: bool) -> None: ...
    def estimate(
        self, graph: Adjacency, labels: NDArray[np.int32] | None, n_paths: int
    ) -> tuple[float, float]:
        """Estimate the steps of one search and its copies, from this many random paths."""

    def copies(
        self,
        graph: Adjacency,
        threads: int,
        labels: NDArray[np.int32] | None,
        most: int,
        done: NDArray[np.int64] | None,
    ) -> NDArray[np.int32] | None:
        """Return a row of vertices for each copy, or None if there are more than `most` copies.

        The graph may be oriented if the atom is the triangle without labels or layers.
        """

    def weigh(
        self,
        graph: Adjacency,
        threads: int,
        labels: NDArray[np.int32] | None,
        table: NDArray[np.float64],
        done: NDArray[np.int64] | None,
    ) -> float:
        """Sum the product of each copy's weights. `table` is like that of `weights_by_entry`."""
