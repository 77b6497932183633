"""Dissolve atoms: remove their copies from a cover, and make single edges of what they leave."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from subconf.inference.covers import Copies, Rows, cover_of, edges_of, layer_codes
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration, merge_copies
from subconf.structure.distinct import are_among
from subconf.structure.graph import Graph
from subconf.structure.grouping import groups
from subconf.structure.pairs import edge_keys


def is_uncovered(graph: Graph, copies: Sequence[Copies]) -> NDArray[np.bool_]:
    """Return whether each edge of a graph lies in none of the copies."""
    (layers, codes), free = layer_codes(graph), np.ones(graph.n_edges, bool)
    for code, layer in enumerate(layers):
        if len(held := np.sort(edge_keys(edges_of(copies, layer), graph.directed))):
            keys = edge_keys(graph.edges[codes == code], graph.directed)
            free[codes == code] = ~are_among(keys, held)
    return free


def dissolved(cover: Configuration, atoms: Collection[Atom], graph: Graph) -> Configuration:
    """Return the cover with these atoms dissolved."""
    if not atoms:
        return cover
    dropped, single, kept = set(atoms), dict[Atom, Rows](), dict[Atom, Rows]()
    for atom, rows in cover.items():
        if atom not in dropped:
            (kept if len(atom.edges) > 1 else single)[atom] = rows
    gone = [(atom, rows) for atom, rows in cover.items() if atom in dropped]
    for layer in dict.fromkeys(edge[2:] for atom, _ in gone for edge in atom.edges):
        freed = edges_of(gone, layer)
        freed = freed[groups(edge_keys(freed, graph.directed)).first]
        keys = edge_keys(freed, graph.directed)
        held = edge_keys(edges_of(kept.items(), layer), graph.directed)
        held.sort()
        edge = Atom([(0, 1, *layer)], graph.directed)
        single = merge_copies([*single.items(), (edge, freed[~are_among(keys, held)])])
    # `gather` is not needed, since the atoms are distinct and in order, and it would be slow.
    return cover_of({atom: rows for atom, rows in (single | kept).items() if len(rows)}, graph)
