"""A network, with all that its null model is asked to keep."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike, NDArray

from subconf._core.runtime import Seed
from subconf.models.kept import Groups, Kept, Unit, has_several_layers, keeping
from subconf.structure.configuration import merge_layers
from subconf.structure.graph import Graph
from subconf.structure.sides import declared_sides


@dataclass(frozen=True)
class Request:
    """A network, and what its null model is wanted for.

    Attributes
    ----------
    blocks : ndarray or None
        Each vertex's block.
    projected : bool
        Only the projections of the samples are looked at, so a hypergraph counts as a graph.
    layers_merged : bool
        What is measured does not tell the layers apart.
    canonical : bool
        Degrees and counts are to hold on average.
    connected, forbidden, positions, ranges, loops, effort
        Further conditions, as the caller of `null_model` gave them.
    labels : ndarray or None
        The labels of the vertices in the motifs that are tested, which "auto" takes into account.
    sweeps : float or None
        The length of the chain, if the user gave one.
    """

    graph: Graph
    blocks: NDArray[Any] | None = None
    projected: bool = False
    layers_merged: bool = False
    canonical: bool = False
    rng: Seed = None
    threads: int | None = None
    connected: bool = False
    forbidden: Any = None
    positions: Any = None
    ranges: ArrayLike | None = None
    loops: str = "stay"
    effort: float = 1
    labels: NDArray[Any] | None = None
    sweeps: float | None = None

    @property
    def groups(self) -> Groups:
        return Groups(self.blocks, declared_sides(self.graph))

    @property
    def of_hyperedges(self) -> bool:
        return self.graph.hyperedges is not None and not self.projected

    @property
    def layers_exclude(self) -> bool:
        """Whether there are several layers and no edge is in two, as with signs."""
        return (
            has_several_layers(self.graph)
            and merge_layers(self.graph).n_edges == self.graph.n_edges
        )

    @property
    def unit(self) -> Unit:
        """What must move as one piece, if samples are to be networks of this one's kind."""
        if self.of_hyperedges:
            return "hyperedges"
        if self.canonical or not has_several_layers(self.graph):
            return "edges"
        return "pairs" if self.layers_merged or self.layers_exclude else "edges"

    def keeping(self, unit: Unit, constrain: str, groups: Groups | None = None) -> Kept:
        """The model that moves these units of the graph, by default within its own groups."""
        groups = self.groups if groups is None else groups
        return keeping(self.graph, unit, constrain, groups, self.canonical, self.loops == "move")
