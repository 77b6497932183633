"""The walk over connected sets, and canonical codes. The kernels are in csrc/motifs/walk.

*Cells* are an array of shape (n, 3). A row has the high and the low half of a code, and a number.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from subconf._core.counters import Adjacency

class _Format(Protocol):
    """The format of the codes; see csrc/motifs/walk/code.h."""
    @property
    def order(self) -> int: ...
    @property
    def colour_bits(self) -> int: ...
    @property
    def link_bits(self) -> int: ...
    @property
    def directed(self) -> bool: ...
    @property
    def hypergraph(self) -> bool: ...

def canonical(
    form: _Format, cells: NDArray[np.uint64]
) -> tuple[NDArray[np.uint64], NDArray[np.int8], NDArray[np.int8]]:
    """Return cells with the canonical codes, or with 0 for a graph that is not connected.

    The second array has the vertex that gets each canonical number. The third has the index of each
    vertex's orbit, with the orbits sorted by their least canonical number.
    """

class Walk:
    """A graph, ready to be walked.

    For a hypergraph, `graph` has the hyperedges of two vertices. The larger ones are sorted,
    distinct rows in lexicographic order.
    """

    in_pages: bool  # `steps` sets it if totals are kept in arrays, and not in a slower hash table.

    def __init__(
        self,
        form: _Format,
        graph: Adjacency,
        colours: NDArray[np.int32] | None,
        triples: NDArray[np.int32] | None = None,
        quadruples: NDArray[np.int32] | None = None,
    ) -> None: ...
    def steps(self, per_vertex: bool, n_paths: int) -> float:
        """Estimate the steps of the walk over the edges, from this many random paths."""

    def __call__(
        self,
        threads: int,
        max_cells: int,
        done: NDArray[np.int64] | None,
        motifs: NDArray[np.uint64] | None = None,
        by_vertex: NDArray[np.int64] | None = None,
    ) -> NDArray[np.uint64] | None:
        """Return a cell with the count of each motif that occurs, or None if one could reach 2^63.

        Given `motifs`, which are cells with their first columns, it adds their counts per vertex to
        `by_vertex` instead. The steps are added to ``done[0]`` as they are taken.
        """
