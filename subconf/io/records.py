"""What a reader is given (`Options`), what it returns (`Records`), and how that becomes a graph."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import counted
from subconf.io.tables.text import COMMENTS
from subconf.structure.arrays import encode
from subconf.structure.graph import Graph
from subconf.structure.merging import merge

# The comments in subconf's own lists. The first goes on with the direction and the size.
DECLARATION = "# subconf:"
ISOLATED = "# isolated:"


class Options(NamedTuple):
    """The options of `read` that describe a table."""

    columns: Sequence[int | str] | None = None
    layer: int | str | None = None
    header: bool | None = None
    delimiter: str | None = None
    comments: str = COMMENTS
    bipartite: bool | None = None
    weight: int | str | None = None  # A column or an edge attribute's name; False for no weights.
    ignore_case: bool | None = None
    missing: Sequence[str] | None = None
    directed: bool | None = None


@dataclass
class Records:
    """Edges as a file lists them, loops and repeats included."""

    edges: NDArray[np.int32]
    names: NDArray[Any]
    directed: bool | None = None  # None if the file does not say.
    layers: NDArray[Any] | None = None
    vertex_attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # They are joined into one warning.
    weights: NDArray[np.float64] | None = None  # One for each row of `edges`.

    def with_separate_sides(self) -> Records:
        """The same records, with the names of the two columns taken as separate vertices."""
        (tops, sources), (bottoms, targets) = map(encode, self.edges.T)
        n_sides = np.bincount(np.concatenate([tops, bottoms]), minlength=len(self.names))
        tops = np.concatenate([tops, np.flatnonzero(n_sides == 0)])  # The isolated vertices.
        self.edges = np.column_stack([sources, targets + np.int32(len(tops))])
        self.set_sides(self.names[tops], self.names[bottoms], marked=bool((n_sides > 1).any()))
        return self

    def set_sides(self, left: NDArray[Any], right: NDArray[Any], *, marked: bool) -> None:
        """Name the vertices of a bipartite graph. If `marked`, they gain L or R in front."""
        sides = [np.strings.add("L", left), np.strings.add("R", right)] if marked else [left, right]
        self.names = np.concatenate(sides)
        self.vertex_attributes["bipartite"] = np.repeat([0, 1], [len(left), len(right)])

    def set_arcs(self, arcs: NDArray[np.bool_]) -> None:
        """Say which edges are arcs. If any is, the others become pairs of opposite arcs."""
        self.directed = bool(arcs.any())
        if self.directed and not arcs.all():
            both = ~arcs & (self.edges[:, 0] != self.edges[:, 1])
            self.edges = np.concatenate([self.edges, self.edges[both, ::-1]])
            if self.layers is not None:
                self.layers = np.concatenate([self.layers, self.layers[both]])
            if self.weights is not None:
                self.weights = np.concatenate([self.weights, self.weights[both]])

    def graph(self, directed: bool | None, min_weight: float | None = None) -> Graph:
        """The simple graph, as `merge` makes it. The notes count the repeats that were merged."""
        directed = bool(self.directed if directed is None else directed)
        doubled = directed and self.directed is False
        listed = Graph._trusted(
            self.edges,
            len(self.names),
            directed and not doubled,
            self.names,
            self.layers,
            self.vertex_attributes,
        )
        listed.weights = self.weights
        graph, repeats, opposites = merge(listed, min_weight)
        if doubled:
            graph, opposites = _as_opposite_arcs(graph), 0
            self.notes.append("it declares undirected edges, so each became two opposite arcs")
        if repeats:
            self.notes.append(f"merged {counted(repeats, 'repeated edge')}")
        if opposites:
            advice = " (read it as directed to keep them)" if self.directed is None else ""
            if opposites == graph.n_edges > 2:  # Files of undirected networks often do this.
                advice = " (every edge is listed both ways)"
            self.notes.append(f"merged {counted(opposites, 'opposite arc')}{advice}")
        return graph


def _as_opposite_arcs(graph: Graph) -> Graph:
    edges = np.concatenate([graph.edges, graph.edges[:, ::-1]])
    layers, weights = (x if x is None else np.tile(x, 2) for x in (graph.layers, graph.weights))
    arcs = Graph._trusted(
        edges, graph.n_vertices, True, graph.names, layers, graph.vertex_attributes
    )
    return arcs._carrying(weights, graph.loops, graph.loop_weights)


def dropped_attributes(keys: Collection[str]) -> list[str]:
    """A list with the note that these edge attributes were dropped, or an empty list."""
    return [f"dropped the edges' {', '.join(map(repr, sorted(keys)))}"] if keys else []
