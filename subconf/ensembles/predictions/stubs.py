"""The constraints in the form that the sparse-limit formulas read.

Vertices with the same degree in every pool are merged into one class, and atoms without copies are
left out.
"""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf.ensembles.constraints.arrays import EVERYONE, FIXED, Constraints
from subconf.ensembles.entropy.pools import pool_sizes
from subconf.ensembles.predictions.merged_positions import MergedAtom
from subconf.structure.grouping import groups

# An atom is rare if it has fewer copies than this, and under this share of the commonest atom's.
_RARE_COUNT, _RARE_SHARE = 1000, 0.01


class Family(NamedTuple):
    """Atoms of one shape: the count of each, and its pool for each class of its positions."""

    merged: MergedAtom
    counts: NDArray[np.float64]
    pools: NDArray[np.int32]


class Stubs:
    """The stubs of an ensemble, by class of vertices and by pool.

    Attributes
    ----------
    families : list of Family
        The atoms that have copies.
    degrees : scipy.sparse.csr_array, shape (classes, pools)
        The degree of one vertex of each class in each pool, or its mean if it varies.
    sizes : ndarray
        The number of vertices in each class.
    fixed : ndarray of bool
        Whether each pool's degrees are exact. If not, they are Poisson variables.
    share : ndarray
        For each pool, one divided by its number of stubs.
    independent : bool
        Whether the atoms only tabulate one function, so that each may well have few copies.
    coarser : Stubs or None
        If these stubs only approximate a kernel model, a rougher approximation to compare with.
    unresolved : float
        The share of a kernel's mean square that such an approximation leaves out.
    """

    independent = False
    coarser: Stubs | None = None
    unresolved = 0.0

    def __init__(self, constraints: Constraints) -> None:
        from scipy.sparse import csc_array, csr_array

        c = constraints
        self.n_vertices, self.atoms = c.n_vertices, c.atoms
        self.fixed = (c.pool_kind == FIXED) & c.whole
        self.share = 1 / np.where(c.pool_stubs > 0, c.pool_stubs, np.inf)
        self.families = []
        for shape, atoms in c.atoms.spans():
            if (used := c.counts[atoms] > 0).any():
                merged, pools = MergedAtom(shape), c.atoms.by_position(c.position_pool, atoms)
                counts = c.counts[atoms][used].astype(np.float64)
                self.families.append(Family(merged, counts, pools[used][:, merged.first]))

        mean = np.where(c.pool_kind == FIXED, 1, c.pool_stubs / np.maximum(pool_sizes(c), 1))
        alike = groups(c.vertices)
        n_listed, row = len(alike.sizes), alike.numbers()
        values = c.degrees * np.repeat(mean, np.diff(c.pool_start))
        # The last row stands for the vertices that no pool lists.
        rows = csc_array((values, row, c.pool_start), shape=(n_listed + 1, c.n_pools)).tocsr()
        _, first, kind = np.unique(_row_hashes(rows), return_index=True, return_inverse=True)
        self.sizes = np.bincount(kind, np.append(np.ones(n_listed), c.n_vertices - n_listed))
        open_to_all = csr_array((mean * (c.pool_kind == EVERYONE))[None])
        self.degrees = rows[first] + open_to_all[np.zeros(len(first), np.intp)]

    @cached_property
    def common(self) -> Stubs:
        """These stubs without the copies of the rare atoms, whose stubs then lead nowhere."""
        most = max((family.counts.max() for family in self.families), default=0)
        least = min(_RARE_COUNT, _RARE_SHARE * most)
        if self.independent or all(family.counts.min() >= least for family in self.families):
            return self
        common = copy.copy(self)
        vars(common).pop("pool_edges", None)
        common.families = [
            Family(merged, counts[kept], pools[kept])
            for merged, counts, pools in self.families
            if (kept := counts >= least).any()
        ]
        return common

    @property
    def n_stubs(self) -> float:
        return float(sum(own.counts.sum() * own.merged.atom.order for own in self.families))

    @cached_property
    def pool_edges(self) -> Any:
        """The symmetric (pools, pools) array of the edges between their stubs, in all layers."""
        from scipy.sparse import csr_array

        entries = [(np.zeros(0), np.zeros(0, np.int32), np.zeros(0, np.int32))]
        for merged, counts, pools in self.families:
            arcs, sizes = merged.adjacency(), np.array(merged.sizes)
            arcs = arcs + arcs.T if self.atoms.directed else arcs
            a, b = arcs.nonzero()
            edges = np.outer(counts, arcs[a, b] * sizes[a] * (sizes[b] - (a == b)))
            entries.append((edges.ravel(), pools[:, a].ravel(), pools[:, b].ravel()))
        values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        return csr_array((values, (rows, columns)), (len(self.share),) * 2)


def _row_hashes(matrix: Any) -> NDArray[np.uint64]:
    words = matrix.data.view(np.uint64)
    for salt in (0, matrix.indices.astype(np.uint64), 0):
        words = (words ^ (words >> 31) ^ salt) * 0x9E3779B97F4A7C15
    return np.diff(np.cumulative_sum(words ^ (words >> 29), include_initial=True)[matrix.indptr])
