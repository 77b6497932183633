"""A network as its pairs of joined vertices, which is the form in which the fit handles all graphs.

A pair's *kind* says how its two vertices are joined: in which directions and in which layers, as
seen from the first of them. The fit moves pairs whole, so it counts triangles over all layers, and
each vertex keeps its number of pairs of each kind.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.rewire import MOST_COLOURS, MOST_TRIANGLE_TYPES, count_shared_pairs
from subconf.structure.arrays import encode, starts, value_array
from subconf.structure.catalogue import as_atom
from subconf.structure.configuration import single_edges
from subconf.structure.dyads import join_dyads
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.grouping import groups, sorting
from subconf.structure.outline import Edges
from subconf.structure.pairs import edge_keys

Rows: TypeAlias = NDArray[np.int32]

# The directed motifs of three vertices in which every two are joined.
CLOSED_TRIADS = ("030T", "030C", "120D", "120U", "120C", "210", "300")


class TriangleTypes(NamedTuple):
    """The types of triangles that the fit tells apart, as csrc/look_alike/patch.h describes them.

    They are the `triads`, followed by the triangles that lie wholly in each of the `layers`.
    """

    triads: tuple[str, ...]
    layers: tuple[Any, ...]
    colour: NDArray[np.uint8]
    table: NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Kinds:
    """The kinds of pairs in one network. Each is given by its edges between the ends 0 and 1."""

    edges: list[Edges]
    reverse: NDArray[np.int32]  # The kind that the second end sees.
    directed: bool

    def __len__(self) -> int:
        return len(self.edges)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The number of edges in a pair of each kind."""
        return np.array([len(edges) for edges in self.edges], np.int64)

    @property
    def overlap(self) -> bool:
        """Whether some edge lies in two layers."""
        return any(len({edge[:2] for edge in edges}) < len(edges) for edges in self.edges)

    @cached_property
    def direction(self) -> NDArray[np.int8]:
        """1 if all arcs of a kind leave the first end, -1 if all enter it, and else 0."""
        tails = [{edge[0] for edge in edges} for edges in self.edges]
        return np.array([((0 in t) - (1 in t)) * self.directed for t in tails], np.int8)

    @cached_property
    def triangle_types(self) -> TriangleTypes:
        triads = CLOSED_TRIADS if self.directed else ()
        layers_of = [{edge[2] for edge in edges if len(edge) > 2} for edges in self.edges]
        layers = tuple(dict.fromkeys(e[2] for edges in self.edges for e in edges if len(e) > 2))
        colour: NDArray[np.integer] = np.arange(len(self))
        direction = self.direction
        if len(self) > MOST_COLOURS or len(triads + layers) > MOST_TRIANGLE_TYPES:
            colour, direction, layers = direction + 1, np.array([-1, 0, 1], np.int8), ()
        n = len(direction)
        table = np.zeros((MOST_COLOURS,) * 3, np.uint16)
        if triads:
            table[:n, :n, :n] = _triad_bits()[np.ix_(*[direction + 1] * 3)]
        for bit, layer in enumerate(layers, len(triads)):
            table[np.ix_(*[[layer in own for own in layers_of]] * 3)] |= 1 << bit
        return TriangleTypes(triads, layers, colour.astype(np.uint8), table)

    def expanded(self, pairs: Rows, kind: NDArray[np.int32]) -> tuple[Rows, NDArray[Any] | None]:
        """Return the edges that some pairs stand for, and their layers if they have any."""
        listed = [edge for edges in self.edges for edge in edges]
        if listed == [(0, 1)]:
            return pairs.copy(), None
        first, counts = starts(self.sizes)[kind], self.sizes[kind]
        index = np.arange(counts.sum()) + (first - starts(counts)[:-1]).repeat(counts)
        rows = pairs.repeat(counts, axis=0)
        backward = np.array([edge[0] for edge in listed], bool)[index]
        rows[backward] = rows[backward, ::-1]
        layered = bool(listed) and len(listed[0]) > 2
        return rows, value_array([edge[2] for edge in listed])[index] if layered else None


def _triad_bits() -> NDArray[np.uint16]:
    """The bit of each triangle u, v, x, by 1 + the directions of u-v, u-x and v-x."""
    bits = np.zeros((3, 3, 3), np.uint16)
    for (bit, name), order in product(enumerate(CLOSED_TRIADS), permutations(range(3))):
        arcs = {(order[edge[0]], order[edge[1]]) for edge in as_atom(name).edges}
        directions = (((u, v) in arcs) - ((v, u) in arcs) for u, v in ((0, 1), (0, 2), (1, 2)))
        bits[tuple(1 + direction for direction in directions)] = 1 << bit
    return bits


@dataclass(frozen=True, eq=False)
class Network:
    """The pairs of a graph, their kinds, and a number for each vertex's block.

    The fit keeps the number of pairs between any two blocks. The sides of a bipartite graph count
    as blocks.
    """

    pairs: Rows
    kind: NDArray[np.int32]
    kinds: Kinds
    block: NDArray[np.int32]

    @classmethod
    def of(cls, graph: Graph, block: NDArray[Any]) -> Network:
        block = block.astype(np.int32)
        if not graph.directed and graph.layers is None:
            plain = Kinds([((0, 1),)], np.zeros(1, np.int32), False)
            return cls(graph.edges, np.zeros(graph.n_edges, np.int32), plain, block)
        dyads = join_dyads(single_edges(graph, distinct=True))
        edges: list[Edges] = []
        forward, reverse = [], []
        for atom in dyads.atoms:
            forward.append(first := len(edges))
            edges.append(atom.edges)
            if len(atom.orbits) == 1:
                reverse.append(first)
            else:
                edges.append(tuple((v, u, *layer) for u, v, *layer in atom.edges))
                reverse += [first + 1, first]
        kinds = Kinds(edges, np.array(reverse, np.int32), graph.directed)
        kind = np.array(forward, np.int32).repeat(dyads.counts)
        return cls(dyads.slots.reshape(-1, 2), kind, kinds, block)

    @property
    def n_vertices(self) -> int:
        return len(self.block)

    @property
    def n_edges(self) -> int:
        return int(self.kinds.sizes[self.kind].sum())

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        """The number of pairs at each vertex."""
        return count_per_vertex(self.pairs.ravel(), self.n_vertices)

    @property
    def stub_kinds(self) -> NDArray[np.int32]:
        """The kind of each pair as each of its two ends sees it."""
        return np.column_stack([self.kind, self.kinds.reverse[self.kind]])

    def equal_degrees(self) -> NDArray[np.int32]:
        """Number the vertices so that two can take each other's place if they share a number.

        They then have the same block, and as many pairs of each kind. If layers overlap, they need
        only have the same degrees in each layer.
        """
        ends, stub_kinds = self.pairs, self.stub_kinds
        if self.kinds.overlap:
            ends, layers = self.kinds.expanded(self.pairs, self.kind)
            assert layers is not None
            stub_kinds = 2 * encode(layers)[1][:, None] + np.array(
                [0, self.kinds.directed], np.int32
            )
        return classes(self.block, roles(ends, stub_kinds, self.n_vertices))

    def plain(self) -> Graph:
        """Return the graph without directions and layers."""
        return Graph._trusted(self.pairs.view(), self.n_vertices, False)

    def graph(self) -> Graph:
        edges, layers = self.kinds.expanded(self.pairs, self.kind)
        return Graph._trusted(edges, self.n_vertices, self.kinds.directed, None, layers)


def roles(ends: NDArray[np.int32], stub_kinds: NDArray[np.int32], n: int) -> NDArray[np.int32]:
    """Number `n` vertices so that two share a number if they have as many pairs of each kind."""
    if not stub_kinds.any():
        return classes(count_per_vertex(ends.ravel(), n))
    role = np.zeros(n, np.int32)
    for alike in groups(stub_kinds.ravel()).split(ends.ravel()):
        role = classes(role, count_per_vertex(alike, n))
    return role


def classes(*columns: NDArray[Any]) -> NDArray[np.int32]:
    """Number the items so that two share a number if they agree in every column.

    The columns hold non-negative integers.
    """
    keys, bound = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        base = int(column.max(initial=0)) + 1
        if bound * base >= 2**62:
            keys, bound = groups(keys).numbers().astype(np.int64), len(keys)
        keys *= base
        keys += column
        bound *= base
    return encode(keys)[1] if bound <= len(keys) else groups(keys).numbers()


def ranking(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return the order of some non-negative numbers, to single precision. Their bits rank alike."""
    return sorting(values.astype(np.float32).view(np.int32))


def sorted_keys(pairs: Rows) -> NDArray[np.int64]:
    keys = edge_keys(pairs, False)
    keys.sort()
    return keys


def with_keys(ascending: NDArray[np.int64], pairs: Rows) -> NDArray[np.int64]:
    """Insert the keys of some pairs among those that are sorted already."""
    keys = sorted_keys(pairs)
    return np.insert(ascending, ascending.searchsorted(keys), keys)


def shared_share(pairs: Rows, others: Rows) -> float:
    """Return the share of some pairs that are among the others."""
    if not len(pairs) or not len(others):
        return 0.0
    return count_shared_pairs(np.ascontiguousarray(pairs), np.ascontiguousarray(others)) / len(
        pairs
    )


def renaming(
    alike: NDArray[Any], hidden: NDArray[Any], rng: np.random.Generator
) -> NDArray[np.int32]:
    """Return for each vertex another that has the same number in `alike`, or itself if none has.

    The choice also depends on the edges that it is to hide, so a saved seed cannot undo it.
    """
    digest = hashlib.sha256(np.ascontiguousarray(hidden, "<i4").data).digest()
    shuffled = np.random.default_rng([rng.integers(1 << 62), *digest]).permutation(len(alike))
    found = groups(alike[shuffled])
    following = np.arange(1, len(alike) + 1)
    following[found.start[1:] - 1] = found.start[:-1]
    name = np.empty(len(alike), np.int32)
    name[shuffled[found.order]] = shuffled[found.order[following]]
    return name


def shuffling(alike: NDArray[Any], rng: np.random.Generator) -> NDArray[np.int32]:
    """Return for each vertex a random one that has the same number in `alike`, each once."""
    shuffled, name = rng.permutation(len(alike)), np.empty(len(alike), np.int32)
    name[sorting(alike)] = shuffled[sorting(alike[shuffled])]
    return name
