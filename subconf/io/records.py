"""What a reader is told, what it finds, and how that becomes a simple graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.io.text import COMMENTS
from subconf.structure.graph import Graph, simplify


@dataclass(frozen=True)
class Options:
    """The options of `read` that describe a table."""

    columns: Sequence[int | str] | None = None
    layer: int | str | None = None
    header: bool | None = None
    delimiter: str | None = None
    comments: str = COMMENTS
    bipartite: bool | None = None


@dataclass
class Records:
    """Edges as a file lists them, loops and repeats included."""

    edges: NDArray[np.int32]
    names: NDArray[Any]
    directed: bool | None = None  # What the file declares.
    layers: NDArray[Any] | None = None
    vertex_attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # What the user should know.

    def graph(self, directed: bool | None) -> Graph:
        """The simple graph. What had to go is added to the notes."""
        directed = bool(self.directed if directed is None else directed)
        edges, layers, loops, repeats, opposites = simplify(self.edges, self.layers, directed)
        if directed and self.directed is False:
            edges, layers = simplify(edges, layers, False)[:2]
            edges = np.concatenate([edges, edges[:, ::-1]])
            layers = layers if layers is None else np.tile(layers, 2)
            self.notes.append("it declares undirected edges, so each became two opposite arcs")
        if loops:
            self.notes.append(f"dropped {counted(loops, 'loop')}")
        if repeats:
            self.notes.append(f"merged {counted(repeats, 'repeated edge')}")
        if opposites:
            advice = " (read it as directed to keep them)" if self.directed is None else ""
            self.notes.append(f"merged {counted(opposites, 'opposite arc')}{advice}")
        return Graph.trusted(
            edges, len(self.names), directed, self.names, layers, self.vertex_attributes
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
