"""Translate a graph and its copies to and from the arrays of the kernel that searches for covers.

The kernel numbers the vertices by rising degree, and the layers from 0. It takes and returns a
cover as *records*, an array that csrc/cover/annealing.h describes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import list_neighbours
from subconf.inference.covers import Copies, Layer, Rows, inverse, layer_codes
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.grouping import sorting


class Record(NamedTuple):
    """The copies of one atom."""

    layers: int  # The atom's layers, as a bit set.
    heads: NDArray[np.int64]  # For each of those layers and each position, its out-neighbours.
    rows: NDArray[np.integer]

    @property
    def key(self) -> tuple[int, bytes]:
        """A value that is the same for all records of this atom."""
        return self.layers, self.heads.tobytes()

    @property
    def order(self) -> int:
        return int(self.rows.shape[1])

    def has_cut_vertex(self) -> bool:
        """Return whether removing some position would leave the atom in pieces."""
        joined = np.bitwise_or.reduce(self.heads)[:, None] >> np.arange(self.order) & 1
        others = 1 - np.eye(self.order)
        # Matrix k says which positions reach each other without passing position k.
        reach = (joined + joined.T + np.eye(self.order)) * others[:, None] * others[..., None]
        for _ in range(self.order.bit_length()):
            reach = np.minimum(reach @ reach, 1)
        return bool(reach.sum() < self.order * (self.order - 1) ** 2)


def split(records: NDArray[np.int64]) -> Iterator[Record]:
    """Yield the record of each atom."""
    while len(records):
        order, count, layers = records[:3].tolist()
        middle = 3 + order * layers.bit_count()
        end = middle + order * count
        heads, rows = records[3:middle], records[middle:end]
        yield Record(layers, heads.reshape(-1, order), rows.reshape(count, order))
        records = records[end:]


def packed(records: Iterable[Record]) -> NDArray[np.int64]:
    """Undo `split`."""
    parts: list[NDArray[np.integer]] = [np.empty(0, np.int64)]
    for layers, heads, rows in records:
        parts += [np.array([*rows.shape[::-1], layers]), heads.ravel(), rows.ravel()]
    return np.concatenate(parts)


class KernelGraph:
    """A graph with at most `MOST_LAYERS` layers, in the arrays of `sc_cover_task`."""

    def __init__(self, graph: Graph) -> None:
        self.directed = graph.directed
        self.layers, codes = layer_codes(graph)
        self.layer_of = codes.astype(np.uint8)
        self.degrees = count_per_vertex(graph.edges.ravel(), graph.n_vertices)
        self.by_degree = sorting(self.degrees).astype(np.int32)
        self._rank = inverse(self.by_degree)
        self.ends = self._rank.take(graph.edges)
        self._atoms: dict[tuple[int, bytes], Atom] = {}  # So that symmetries are found only once.
        self.start, self.neighbours = list_neighbours(
            self.ends, self.layer_of, len(self.layers), graph.directed, graph.n_vertices
        )

    def records(self, copies: Iterable[Copies]) -> NDArray[np.int64]:
        """Return the records of copies whose atoms lie in this graph's layers."""
        records = []
        for atom, rows in copies:
            used = sorted({self.layers.index(edge[2:]) for edge in atom.edges})
            heads = {self.layers[code]: [0] * atom.order for code in used}
            for edge in atom.edges:
                (u, v), own = edge[:2], heads[edge[2:]]
                own[u] |= 1 << v
                own[v] |= (not atom.directed) << u
            layers = sum(1 << code for code in used)
            records.append(Record(layers, np.array([*heads.values()]), self._rank.take(rows)))
        return packed(records)

    def copies(self, record: Record) -> Copies:
        """Return the atom of a record, and its copies on the graph's own vertices."""
        if record.key not in self._atoms:
            matrices = record.heads[..., None] >> np.arange(record.heads.shape[1]) & 1
            used: list[Layer] = [x for i, x in enumerate(self.layers) if record.layers >> i & 1]
            edges = np.argwhere(matrices if self.directed else np.triu(matrices)).tolist()
            listed = tuple([(u, v, *used[i]) for i, u, v in edges])
            self._atoms[record.key] = Atom._trusted(listed, self.directed, len(matrices[0]), None)
        rows: Rows = self.by_degree[record.rows]
        return self._atoms[record.key], rows
