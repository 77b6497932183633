"""How far a model is from the sparse limit, in which the formulas are exact.

The *rate* of a pair of vertices is the expected number of edges between them if stubs are matched
at random. The sparse limit takes all rates to be small, and uses them as the chances of an edge. It
also lets every stub choose its copy independently. Each function here gives the size of a term that
one of these steps leaves out.

The *window* is the range of probabilities over which a giant component appears in a finite network,
as a share of the threshold.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.predictions.stubs import Stubs
from subconf.ensembles.predictions.tensors import Tensor, check_size, contract
from subconf.errors import SubconfError

Floats = NDArray[np.float64]


def highest_rate(stubs: Stubs) -> float:
    """An upper bound on the rate of every pair of vertices."""
    if not stubs.families:
        return 0.0
    shares = _stub_shares(stubs)
    return float((shares @ (stubs.pool_edges @ shares.max(axis=0).toarray())).max())


def scarcity(stubs: Stubs) -> float:
    """The highest chance that two stubs, which are taken as independent, lie in the same copy."""
    if stubs.independent:
        return 0.0
    chances = [
        1 / counts.min() if merged.atom.order > 2 else stubs.share[pools].max()
        for merged, counts, pools in stubs.families
    ]
    return float(max(chances, default=0))


def repeated_edges(stubs: Stubs) -> float:
    """The sum of the squared rates, which is about the number of edge ends on repeated edges."""
    if not stubs.pool_edges.nnz:
        return 0.0
    shares = _stub_shares(stubs)
    try:
        check_size((np.diff(shares.indptr) ** 2.0).sum())
        together = shares.T @ (shares * stubs.sizes[:, None])
        ring = [
            Tensor((i, (i + 1) % 4), np.column_stack(matrix.coords), matrix.data)
            for i, matrix in enumerate([stubs.pool_edges.tocoo(), together.tocoo()] * 2)
        ]
        return contract(ring)
    # There are too many pools for the exact sum, so use an upper bound on it.
    except SubconfError:
        return highest_rate(stubs) * float(stubs.pool_edges.sum())


def cubed_windows(stubs: Stubs, vertices: NDArray[Any]) -> Floats:
    """For each pool, the cube of its window.

    Among n vertices with degrees k, that cube is <k^3>^2 / (n <k^2>^3), which is about 1 / n
    without hubs. `vertices` says how many of each class take part, and each pool is weighted by the
    share of its stubs that they hold.
    """
    per_stub = stubs.pool_edges.sum(axis=1) * stubs.share
    degree = stubs.degrees @ per_stub
    # A vertex that is reached by a stub has that stub's edges, and about its mean number of others.
    count, first, second = (stubs.degrees.T @ (vertices * degree**power) for power in range(3))
    first, second = first + per_stub * count, second + per_stub * (2 * first + per_stub * count)
    present = first > 1e-9
    first = np.where(present, first, 1)
    return present * (second / first) ** 2 / first * count * stubs.share


def windows(stubs: Stubs) -> Floats:
    """The window of each pool, which is 0 if its stubs have no edges."""
    return cubed_windows(stubs, stubs.sizes) ** (1 / 3)


def _stub_shares(stubs: Stubs) -> Any:
    """(classes, pools): the share of the pool's stubs that one vertex of the class has."""
    return (stubs.degrees * (stubs.sizes > 0)[:, None] * stubs.share).tocsr()
