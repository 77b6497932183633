"""The hyperedges that bear on a hypergraph's motifs, and the list of a motif's copies.

A motif of a hypergraph is a set of three or four vertices with the hyperedges that lie wholly
within it, if they connect it (Lotito, Musciotto, Montresor and Battiston, "Higher-order motif
analysis in hypergraphs", Commun. Phys. 5, 79, 2022).
"""

from __future__ import annotations

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.grouping import row_groups
from subconf.structure.hypergraph_motif import HypergraphMotif, hyperedges_of

SIZES = (3, 4)


class Hypergraph(NamedTuple):
    """The distinct hyperedges of two, three and four vertices, as sorted rows in sorted order."""

    pairs: Graph
    triples: NDArray[np.int32]
    quadruples: NDArray[np.int32]

    def of_size(self, size: int) -> NDArray[np.int32]:
        return (self.pairs.edges, self.triples, self.quadruples)[size - 2]

    def steps(self) -> float:
        """The sum, over the triples, of the pairs and triples at their vertices."""
        n = self.pairs.n_vertices
        in_triples = count_per_vertex(self.triples.ravel(), n).astype(np.float64)
        in_pairs = count_per_vertex(self.pairs.edges.ravel(), n)
        return float((in_triples * (in_triples + in_pairs)).sum())


def small_hyperedges(config: Configuration) -> Hypergraph:
    """Read a configuration as a hypergraph. Its layers and its atoms' labels are ignored."""
    found = {size: [np.empty((0, size), np.int32)] for size in (2, *SIZES)}
    for shape, atoms in config.atoms.spans():
        is_clique = shape._n_edges == shape.order * (shape.order - 1) // 2 and len(shape.layers) < 2
        if shape.directed or not is_clique or isinstance(shape, HypergraphMotif):
            raise SubconfError(
                "a configuration's motifs are those of an undirected hypergraph, and its atom "
                f"{shape.name!r} is not such a hyperedge; count the motifs of its project()"
            )
        if shape.order in found:
            found[shape.order].append(config._rows(atoms, shape.order))
    pairs, triples, quadruples = (_distinct(np.concatenate(rows)) for rows in found.values())
    return Hypergraph(Graph._trusted(pairs, config.n_vertices, False), triples, quadruples)


def _distinct(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    rows = np.sort(rows, axis=1)
    return rows.take(row_groups(rows).first, axis=0) if len(rows) > 1 else rows


def by_size(hypergraph: Hypergraph, motif: Atom) -> tuple[Graph, Atom]:
    """The hypergraph and a motif as graphs, with a layer for each size of the motif's hyperedges.

    Each copy of the motif gives one copy of this atom, which `copies_among` recognises.
    """
    hyperedges = hyperedges_of(motif)
    edges = {(*pair, len(row)) for row in hyperedges for pair in combinations(sorted(row), 2)}
    atom = Atom(sorted(edges), vertex_labels=motif.vertex_labels)
    parts = [
        _distinct(hypergraph.of_size(size)[:, list(combinations(range(size), 2))].reshape(-1, 2))
        for size in map(len, {len(row): row for row in hyperedges}.values())
    ]
    layers = np.repeat(list(dict.fromkeys(map(len, hyperedges))), list(map(len, parts)))
    n_vertices = hypergraph.pairs.n_vertices
    return Graph._trusted(np.concatenate(parts), n_vertices, False, None, layers), atom


def copies_among(
    rows: NDArray[np.int32], hypergraph: Hypergraph, motif: Atom, atom: Atom, induced: bool
) -> NDArray[np.int32]:
    """The copies of a motif, given all copies of the atom that `by_size` made of it."""
    positions, labels = range(motif.order), motif.vertex_labels or [None] * motif.order
    subsets = [subset for k in range(2, motif.order + 1) for subset in combinations(positions, k)]
    held = {s: _holds(hypergraph.of_size(len(s)), np.sort(rows[:, s], axis=1)) for s in subsets}
    edges = {(frozenset(edge[:2]), edge[2]) for edge in atom.edges}
    ways = {}  # The ways to lay the motif on the atom, by the hyperedges that they need.
    for at in permutations(positions):
        moved = {(frozenset((at[u], at[v])), size) for u, v, size in atom.edges}
        if moved == edges and all(labels[at[i]] == labels[i] for i in positions):
            needed = frozenset(tuple(sorted(at[i] for i in row)) for row in hyperedges_of(motif))
            ways[needed] = at
    found = []
    for needed, at in ways.items():
        tests = [held[s] == (s in needed) for s in subsets if induced or s in needed]
        found.append(rows[np.logical_and.reduce(tests)][:, at])
    return np.concatenate(found)


def _holds(hyperedges: NDArray[np.int32], rows: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Whether each sorted row is a hyperedge."""
    if not len(hyperedges):
        return np.zeros(len(rows), bool)
    # As big-endian bytes, rows compare in the same order as they do number by number.
    known, asked = (
        x.astype(">i4", order="C").view(f"S{4 * rows.shape[1]}").ravel() for x in (hyperedges, rows)
    )
    return known.take(np.searchsorted(known, asked), mode="clip") == asked
