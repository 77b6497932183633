"""Counting motifs along tree decompositions. The headers in csrc/motifs/decomposition say how."""

import numpy as np
from numpy.typing import NDArray

from subconf._core.counters import Adjacency, Counter

def expand(
    motifs: NDArray[np.uint8],
    induced: bool,
    rooted: bool,
    joined: NDArray[np.uint8],
    max_shapes: int,
) -> tuple[NDArray[np.uint8], NDArray[np.int64]] | None:
    """Write the embeddings of each motif as a weighted sum of the homomorphisms of shapes.

    A motif or a shape is an array of 2 x 8 bytes: each position's set of neighbours, and then its
    label. Returns the shapes, and a row (shape, motif, weight) for each summand. Returns None if
    that needs more than `max_shapes` shapes. `sc_request` in expansion.h explains the arguments.
    """

class Program(Counter):
    """The plan for computing the sums that `expand` returned, of which there must be some.

    The sum for motif i is divided by ``divisors[i]``. The graph must have an edge, and
    `labels` a byte for each vertex. A rooted program counts per vertex.
    """

    def __init__(
        self,
        shapes: NDArray[np.uint8],
        summands: NDArray[np.int64],
        divisors: NDArray[np.int64],
        rooted: bool,
    ) -> None: ...
    @property
    def sizes(self) -> tuple[int, int, int, int]:
        """The numbers of formulas, of shapes, and of values stored for each vertex and edge end."""

    def steps(self, graph: Adjacency, labels: NDArray[np.uint8]) -> float:
        """Estimate the elementary steps that a call takes."""
