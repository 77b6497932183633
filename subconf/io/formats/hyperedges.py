"""Convert between the hypergraphs of files, and configurations and graphs.

A hyperedge is a copy of a clique. A directed one has an arc from each of its tails to each of its
heads. An *incidence* is the membership of one vertex in one hyperedge.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.project import edge_repeats
from subconf._core.runtime import require_memory, thread_count
from subconf._core.sorting import sorting
from subconf.errors import counted
from subconf.io.records import Records
from subconf.structure.arrays import encode, frozen, starts, value_array
from subconf.structure.atom import Atom, Label
from subconf.structure.atom_table import atom_table
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.hyperedge import Hyperedge, Shape
from subconf.structure.outline import MAX_ORDER

TAIL, HEAD = 1, 2


@dataclass
class Hyperedges:
    """Hyperedges as a file lists them. Incidence i puts `vertices[i]` into `edges[i]`."""

    names: NDArray[Any]
    vertices: NDArray[np.int32]
    edges: NDArray[np.integer]
    roles: NDArray[np.integer] | None = None  # If directed, TAIL or HEAD for each incidence.
    layers: dict[int, Label] = field(default_factory=dict)  # Of the hyperedges that have one.
    vertex_attributes: dict[str, dict[str, Any]] = field(default_factory=dict)  # By name.
    notes: list[str] = field(default_factory=list)
    weights: NDArray[np.float64] | None = None  # One for each hyperedge.
    loops: list[int] = field(default_factory=list)  # The hyperedges that stand for a graph's loops.

    @property
    def directed(self) -> bool:
        return self.roles is not None

    def configuration(self) -> Configuration:
        """The hyperedges as copies of atoms."""
        config = self._configuration([])[0]
        if config._weights is not None:
            self.notes.append("the hyperedges' 'weight' is kept only for writing HIF")
        return config

    def _configuration(self, left_out: list[int]) -> tuple[Configuration, NDArray[np.intp]]:
        """The configuration, and the number of the hyperedge that each of its copies is."""
        vertices, sizes = self._members()
        layers = [None, *dict.fromkeys(self.layers.values())]
        orders = sizes.sum(axis=0)
        first, kinds = starts(orders), self._kinds(sizes, orders, layers)
        kinds[left_out] = 0
        distinct, codes = encode(kinds)
        by_kind = sorting(codes)
        cuts = starts(count_per_vertex(codes, len(distinct))).tolist()
        parts: dict[Atom, list[NDArray[np.intp]]] = defaultdict(list)
        for kind, start, end in zip(distinct.tolist(), cuts, cuts[1:], strict=False):
            if kind >= len(layers):  # Others have no vertex, or are left out.
                tails, both, heads = sizes[:, by_kind[start]].tolist()
                shape = Shape(tails, both, heads, layers[kind % len(layers)])
                parts[Hyperedge(shape, self.directed)].append(by_kind[start:end])
        copies = {atom: np.concatenate(alike) for atom, alike in parts.items()}
        slots = [
            vertices[first[alike, None] + np.arange(atom.order)].ravel()
            for atom, alike in copies.items()
        ]
        config = Configuration._trusted(
            atom_table(copies),
            np.array(list(map(len, copies.values())), np.int64),
            np.concatenate([np.empty(0, np.int32), *slots], dtype=np.int32),
            len(self.names),
            frozen(self.names),
        )
        config.vertex_attributes = {
            key: value_array(map(values.get, self.names.tolist()))
            for key, values in self.vertex_attributes.items()
        }
        numbers = np.concatenate([np.empty(0, np.intp), *copies.values()])
        if self.weights is not None and (self.weights != 1).any():
            config._weights = self.weights[numbers]
        return config, numbers

    def _kinds(
        self, sizes: NDArray[Any], orders: NDArray[Any], layers: list[Label]
    ) -> NDArray[Any]:
        """A number for the shape of each hyperedge, which grows with its order."""
        kinds = orders.astype(np.int64)
        for counts in (sizes[2], sizes[1]) if self.directed else ():
            kinds = kinds * (MAX_ORDER + 1) + counts
        if self.layers:
            code_of = {layer: code for code, layer in enumerate(layers)}
            kinds *= len(layers)
            kinds[list(self.layers)] += list(map(code_of.__getitem__, self.layers.values()))
        return kinds

    def _members(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The distinct vertices of each hyperedge in turn, and the three counts of its `Shape`.

        The counts have a row for each role, and a column for each hyperedge.
        """
        edges, vertices, roles = self.edges, self.vertices, self.roles
        n_edges = max(int(edges.max(initial=-1)), max(self.layers, default=-1)) + 1
        pairs = np.column_stack([edges, vertices]).astype(np.int32, copy=False)
        later, first = edge_repeats(pairs, None, True, thread_count(None, len(pairs))).T
        if repeats := len(later):
            keep = np.ones(len(edges), bool)
            keep[later] = False
            edges, vertices = edges[keep], vertices[keep]
            if roles is not None:
                roles = roles.copy()
                np.bitwise_or.at(roles, first, roles[later])
                roles = roles[keep]
                repeats -= int(np.count_nonzero(roles == TAIL | HEAD))
        if repeats:
            self.notes.append(f"merged {counted(repeats, 'repeat')} of a vertex within a hyperedge")
        sizes = np.zeros((3, n_edges), np.int32)
        if roles is None:
            groups, sizes[1] = edges, count_per_vertex(edges, n_edges)
        else:
            groups = 3 * edges.astype(np.int64) + np.array([0, 0, 2, 1], np.int8)[roles]
            sizes[:] = count_per_vertex(groups, 3 * n_edges).reshape(-1, 3).T
        if (groups[1:] < groups[:-1]).any():
            vertices = vertices.take(sorting(groups))
        return vertices, sizes

    def graph(self, directed: bool | None, min_weight: float | None = None) -> Graph:
        """The graph that joins the vertices of each hyperedge.

        The weight of an edge is the sum of the weights of the hyperedges that hold it.
        """
        config, numbers = self._configuration(self.loops)
        assert config.names is not None
        total, orders = int(config.counts.sum()), config.atoms.orders
        whole = graph = config.project() if (orders <= 2).all() else _projection(config, None)
        if projected := graph.n_edges != total or (orders != 2).any():
            self.notes.append(f"took the projection of {counted(total, 'hyperedge')}")
        attributes = dict(config.vertex_attributes)
        # Files of hypergraphs often spell out the default weight, which says nothing.
        weights = (
            None if projected and np.all(self.weights == 1) and min_weight is None else self.weights
        )
        if weights is not None and projected:
            graph = _projection(config, weights[numbers])
        records = Records(
            graph.edges, config.names, self.directed, graph.layers, attributes, self.notes
        )
        records.weights = graph.weights if projected or weights is None else weights[numbers]
        if self.loops:
            self._add_loops(records, weights)
        graph = records.graph(directed, min_weight)
        is_whole = (graph.directed, graph.n_edges) == (self.directed, whole.n_edges)
        graph.hyperedges = config if projected and is_whole else None
        return graph

    def _add_loops(self, records: Records, weights: NDArray[np.float64] | None) -> None:
        at = np.flatnonzero(np.isin(self.edges, self.loops))
        at = at[np.unique(self.edges[at], return_index=True)[1]]
        records.edges = np.concatenate([records.edges, self.vertices[at, None].repeat(2, axis=1)])
        if weights is not None and records.weights is not None:
            records.weights = np.concatenate([records.weights, weights[self.edges[at]]])
        if records.layers is not None:  # The layer of a loop is not kept, so any will do.
            records.layers = np.resize(records.layers, len(records.edges))


def _projection(config: Configuration, weights: NDArray[np.float64] | None) -> Graph:
    """The projection of hyperedges, with the sums of their weights if those are given.

    It is the product of the incidence matrices of the tails and of the heads. That needs memory
    only for the distinct edges, which can be far fewer than those of all copies. Each layer has its
    own rows in the matrix of tails.
    """
    from scipy.sparse import csr_array

    atoms, n, first = config.atoms, config.n_vertices, starts(config.counts)
    code_of = {layer: code for code, layer in enumerate(atoms.layers.tolist())}
    tails, heads = [np.empty((2, 0), np.int64)], [np.empty((2, 0), np.int64)]
    for i, (atom, rows) in enumerate(config.items()):
        assert isinstance(atom, Hyperedge)
        copies, shape = np.arange(first[i], first[i + 1]), atom.shape
        own = rows[:, : shape.tails + shape.both] + np.int64(n * code_of.get(shape.layer, 0))
        for side, ends in (tails, own), (heads, rows[:, shape.tails :]):
            side.append(np.stack([ends.ravel(), copies.repeat(ends.shape[1])]))
    (sources, sending), (targets, receiving) = np.hstack(tails), np.hstack(heads)
    keys, sources = np.unique(sources, return_inverse=True)
    most = min(len(keys) * n, int(config.counts @ atoms.edge_counts))
    require_memory(48 * most, f"a graph of up to {most:,} edges")
    values = np.ones(len(sending), bool) if weights is None else weights[sending]
    left = csr_array((values, (sources, sending)), (len(keys), first[-1]))
    right = csr_array((np.ones(len(targets), bool), (receiving, targets)), (first[-1], n))
    pairs = (left @ right).sorted_indices().tocoo()
    codes, ends = np.divmod(keys[pairs.row], n)
    kept = ends != pairs.col if atoms.directed else ends < pairs.col
    edges = np.column_stack([ends[kept], pairs.col[kept]]).astype(np.int32)
    layers = atoms.layers[codes[kept]] if atoms.layered else None
    graph = Graph._trusted(edges, n, atoms.directed, config.names, layers)
    return graph._carrying(None if weights is None else pairs.data[kept], None)


def is_hypergraph(config: Configuration) -> bool:
    return all(map(shape_of, config.atoms.shapes))


def as_hypergraph(data: Graph | Configuration) -> Configuration:
    """The data itself if all its atoms are hyperedges, and otherwise its projection's edges."""
    if isinstance(data, Configuration) and not is_hypergraph(data):
        data = data.project()
    return as_configuration(data)


def shape_of(atom: Atom) -> tuple[Shape, list[int]] | None:
    """The shape of an atom that is a hyperedge, with its positions sorted by role, or None."""
    if isinstance(atom, Hyperedge) and (
        atom.shape.both > 1 or atom.shape.both == 0 < atom._n_edges
    ):
        return atom.shape, list(range(atom.order))
    if atom.loops:
        return None
    positions = set(range(atom.order))
    tails, heads = (
        {edge[end] for edge in atom.edges} if atom.directed else positions for end in (0, 1)
    )
    layers = {edge[2] for edge in atom.edges if atom.layered}
    pairs = (len(tails) * len(heads) - len(tails & heads)) // (1 if atom.directed else 2)
    if len(atom.edges) != pairs or len(layers) > 1 or tails | heads != positions:
        return None
    groups = [sorted(group) for group in (tails - heads, tails & heads, heads - tails)]
    shape = Shape(len(groups[0]), len(groups[1]), len(groups[2]), *layers)
    return shape, [position for group in groups for position in group]


def hyperedges(config: Configuration) -> Iterator[tuple[Shape, NDArray[np.int32]]]:
    """Each shape with its copies, for a configuration that `as_hypergraph` gave."""
    for atom, members in config.atoms.spans():
        if found := shape_of(atom):
            yield found[0], config._rows(members, atom.order)[:, found[1]]
