"""The observed network of a comparison, in the form that its null and its measure need."""

from __future__ import annotations

import copy
import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.motifs.colours import Network
from subconf.motifs.hypergraphs import SIZES, small_hyperedges
from subconf.structure.catalogue import clique
from subconf.structure.configuration import Configuration
from subconf.structure.distinct import distinct, encode_rows
from subconf.structure.graph import Graph
from subconf.structure.pairs import edge_keys
from subconf.structure.sides import declared_sides


def graph_of(network: Network) -> Graph:
    """A graph as it is, or the projection of a hypergraph, which carries the hyperedges."""
    if isinstance(network, Graph):
        return network
    graph = network.project()
    graph.hyperedges = network
    return graph


def distinct_hyperedges(config: Configuration) -> Configuration:
    """The hypergraph that motifs see: it has each hyperedge once, and no layers.

    A null that kept the repeats would scatter them, and so have more distinct hyperedges.
    """
    small = small_hyperedges(config)  # It refuses atoms that are no hyperedges.
    of_size = defaultdict(list)
    for shape, atoms in config.atoms.spans():
        if shape.order > 1:
            of_size[shape.order].append(config._rows(atoms, shape.order))
    copies = {
        clique(k): small.of_size(k) if k <= max(SIZES) else encode_rows(np.sort(np.vstack(rows)))[0]
        for k, rows in sorted(of_size.items())
    }
    distinct = Configuration(copies, config.n_vertices, config.names)
    distinct.vertex_attributes = config.vertex_attributes
    return distinct


def with_sides(graph: Graph, sides: NDArray[Any]) -> Graph:
    """The graph with these sides declared, so that every named null keeps them."""
    if declared_sides(graph) is not None:
        return graph
    graph = copy.copy(graph)
    graph.vertex_attributes = graph.vertex_attributes | {"bipartite": sides}
    return graph


def bare_vertices(graph: Graph) -> Graph:
    """The graph's vertices, with their names and attributes, and no edges."""
    return Graph._trusted(
        graph.edges[:0],
        graph.n_vertices,
        graph.directed,
        graph.names,
        vertex_attributes=graph.vertex_attributes,
    )


def is_tournament(graph: Graph) -> bool:
    """Whether each two vertices have exactly one arc between them."""
    n_pairs = math.comb(graph.n_vertices, 2)
    if not (graph.directed and graph.n_edges == n_pairs):
        return False
    return len(distinct(edge_keys(graph.edges, False))) == n_pairs
