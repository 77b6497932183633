"""How atoms draw on pools, and how pools overlap, as sparse matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import EVERYONE, Constraints


def incidence(constraints: Constraints) -> Any:
    """The (atoms, pools) CSR array of how many positions each atom has in each pool."""
    from scipy.sparse import csr_array

    c = constraints
    matrix = csr_array(
        (np.ones(len(c.position_pool)), c.position_pool, c.atoms.position_start),
        shape=(len(c.atoms), c.n_pools),
        copy=True,
    )
    matrix.sum_duplicates()
    return matrix


def pool_copies(constraints: Constraints) -> NDArray[np.float64]:
    """The number of copies that draw on each pool."""
    return np.asarray(constraints.counts @ incidence(constraints).sign())


def pool_sizes(constraints: Constraints) -> NDArray[np.int64]:
    """The number of vertices that may take each pool's positions."""
    c = constraints
    return np.where(c.pool_kind == EVERYONE, c.n_vertices, np.diff(c.pool_start))


def overlaps(
    constraints: Constraints, first: NDArray[Any], second: NDArray[Any]
) -> NDArray[np.float64]:
    """For each pair of different pools, the sum over vertices of the product of their two degrees.

    For free pools, that is the number of vertices that they share.
    """
    from scipy.sparse import csr_array

    c, sizes = constraints, pool_sizes(constraints)
    everyone = c.pool_kind == EVERYONE
    open_pair = everyone[first] | everyone[second]
    shared = np.where(open_pair, np.minimum(sizes[first], sizes[second]), 0.0)
    if not len(first) or (memberships := np.bincount(c.vertices)).max(initial=0) < 2:
        return shared
    degrees = csr_array(
        (c.degrees.astype(np.float64), c.vertices, c.pool_start), shape=(c.n_pools, c.n_vertices)
    )
    if (memberships**2).sum() < (sizes[first] + sizes[second]).sum():
        products = degrees @ degrees.T
        products.sort_indices()
        return shared + products[first, second]
    return shared + degrees[first].multiply(degrees[second]).sum(axis=1)
