"""The adjacency lists that all kernels of csrc/motifs read, and the base class of most of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

class Adjacency:
    """A graph's lists of neighbours; see csrc/graph/adjacency.h.

    `layers` numbers each edge's layer, below 16. ``oriented=True`` builds lists that are faster but
    serve only for triangles. The edges must then be undirected, and none may be listed twice.
    """

    directed: bool

    def __init__(
        self,
        edges: NDArray[np.int32],
        n_vertices: int,
        directed: bool,
        layers: NDArray[np.uint8] | None = None,
        oriented: bool = False,
    ) -> None: ...

class Counter:
    """A kernel that computes terms in any graph that it is called with, and combines them.

    Each row (term, result, weight) of `summands` adds a multiple of a term to a result. Result i is
    then divided by ``divisors[i]``.
    """

    def __init__(
        self,
        summands: NDArray[np.int64],
        n_terms: int,
        divisors: NDArray[np.int64],
        per_vertex: bool,
    ) -> None: ...
    def __call__(
        self,
        graph: Adjacency,
        threads: int,
        labels: NDArray[Any] | None = None,
        done: NDArray[np.int64] | None = None,
    ) -> Any:
        """Return one row of results, or a row for each vertex.

        The dtype is int64 if all counts fit, and otherwise they are Python integers. The result is
        None if a search finds 2^120 copies or more. `labels` numbers each vertex's label. The steps
        are added to ``done[0]`` as they are taken.
        """
