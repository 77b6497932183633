"""What the samples of a large, sparse ensemble look like, computed without sampling.

In that limit copies meet in a tree-like way, and each stub of a pool takes one of the pool's
positions at random. Degrees that hold exactly are used as they are; all others are Poisson.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints import Constraints
from subconf.ensembles.predictions import degrees, percolation, subgraphs
from subconf.ensembles.predictions.stubs import Stubs
from subconf.structure.atoms import AtomLike

__all__ = ["Predictions"]


class Predictions:
    """The sparse-limit properties of an ensemble's projection."""

    constraints: Constraints
    disjoint: bool | Literal["dyads"] = False

    def degree_distribution(self) -> NDArray[np.float64]:
        """The share of vertices with degree 0, 1, 2...: shape (K,), or (K, 2) for out and in."""
        return degrees.degree_distribution(Stubs(self.constraints))

    def mean_clustering(self) -> float:
        """The mean local clustering, which is 0 for degrees below 2.

        Directions and layers are ignored, and so are triangles that close by chance.
        """
        return degrees.mean_clustering(Stubs(self.constraints))

    def transitivity(self) -> float:
        """The share of two-edge paths that close, ignoring directions and layers."""
        paths = self.subgraph_count("path-3", induced=False)
        return 3 * self.subgraph_count("triangle", induced=False) / paths if paths else 0.0

    def subgraph_count(self, motif: AtomLike, induced: bool = True) -> float:
        """The expected count of a connected subgraph, placed or formed by chance.

        A `motif` without directions, or without layers, is counted with the model's ignored.
        """
        return subgraphs.subgraph_count(Stubs(self.constraints), motif, induced, self.disjoint)

    def giant_component(
        self, bond: float = 1.0, site: float = 1.0, component: str = "weak"
    ) -> float:
        """The share of all vertices in the largest component, or 0 if that is not extensive.

        Parameters
        ----------
        bond, site : float
            The probability that an edge is kept, and that a vertex is.
        component : {"weak", "in", "out"}
            With arcs: ignore their directions, or count the vertices that reach the giant strong
            component, or those that it reaches.
        """
        return percolation.giant_component(Stubs(self.constraints), bond, site, component)

    def percolation_threshold(self, kind: str = "bond", component: str = "weak") -> float:
        """The "bond" or "site" probability above which there is a giant component.

        It is infinite if the whole graph has none.
        """
        return percolation.percolation_threshold(Stubs(self.constraints), kind, component)
