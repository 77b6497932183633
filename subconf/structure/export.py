"""Turn a `Graph` into a graph of NetworkX or of igraph.

Both libraries take a Python object for each edge. Those are made a slice at a time, which saves
memory and gives Ctrl-C its turns.
"""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sorting
from subconf.structure.slices import pieces

if TYPE_CHECKING:
    from subconf.structure.graph import Graph

_SLICE = 1 << 12  # The objects of so many edges stay in the cache until they are used.
_NEVER = 2**31 - 1


def networkx_graph(graph: Graph, weights: bool, loops: bool) -> Any:
    """The work of `Graph.to_networkx`."""
    import networkx as nx

    kinds = (nx.Graph, nx.DiGraph) if graph.layers is None else (nx.MultiGraph, nx.MultiDiGraph)
    result = kinds[graph.directed]()
    # All edges of a vertex refer to one object, which saves memory and lets a dict find it at once.
    nodes = (np.arange(graph.n_vertices) if graph.names is None else graph.names).astype(object)
    with _without_full_collections():
        result.add_nodes_from(nodes)
        for key, values in graph.vertex_attributes.items():
            pairs = zip(nodes, values.tolist(), strict=True)
            nx.set_node_attributes(result, {n: x for n, x in pairs if x is not None}, key)
        for rows in pieces(sorting(graph.edges[:, 0]), _SLICE):  # Each tail's dict stays cached.
            result.add_edges_from(_networkx_edges(graph, rows, nodes, weights))
    for i, vertex in enumerate(graph.loops.tolist() if loops else ()):
        of_loops = graph.loop_weights if weights else None
        attributes = {} if of_loops is None else {"weight": float(of_loops[i])}
        result.add_edge(nodes[vertex], nodes[vertex], **attributes)
    return result


def _networkx_edges(
    graph: Graph, rows: NDArray[np.int64], nodes: NDArray[Any], weights: bool
) -> Iterator[tuple[Any, ...]]:
    """The ends of each edge in `rows`, then its key if it has a layer, and then its attributes."""
    columns: list[Iterable[Any]] = nodes.take(graph.edges.take(rows, 0).T).tolist()
    amounts = graph.weights[rows].tolist() if weights and graph.weights is not None else None
    if graph.layers is not None:
        layers = graph.layers[rows].tolist()
        data = [{"layer": layer} for layer in layers]
        for attributes, amount in zip(data, amounts or (), strict=False):
            attributes["weight"] = amount
        columns += layers, data
    elif amounts:
        columns.append([{"weight": amount} for amount in amounts])
    return zip(*columns, strict=True)


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """A block in which the garbage collector looks only at objects that were made recently.

    Millions of new dicts would set off many passes over all objects. Each would take seconds, free
    nothing, and keep Ctrl-C waiting. Turning the collector off would still leave one such pass for
    each of its generations.
    """
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, _NEVER)
    try:
        yield
    finally:
        if old != _NEVER:  # Otherwise the block of another thread restores it.
            gc.set_threshold(young, middle, old)


def igraph_graph(graph: Graph, weights: bool, loops: bool) -> Any:
    """The work of `Graph.to_igraph`.

    Most of the time goes to the index that igraph sorts once it has all the edges, and Ctrl-C must
    wait for that. Adding the edges in pieces would sort it anew for each piece. An array is no
    quicker, as igraph turns it into a list of lists.
    """
    import igraph

    ends = (piece.T.tolist() for piece in pieces(graph.edges, _SLICE))
    pairs = chain.from_iterable(zip(*both, strict=True) for both in ends)
    looped = graph.loops.tolist() if loops else []
    result = igraph.Graph(
        graph.n_vertices, chain(pairs, zip(looped, looped, strict=True)), graph.directed
    )
    for key, values in graph.vertex_attributes.items():
        result.vs[key] = values.tolist()
    if graph.names is not None:
        result.vs["name"] = graph.names.tolist()
    if graph.layers is not None:
        result.es["layer"] = graph.layers.tolist() + [None] * len(looped)
    if weights and graph.weights is not None and graph.loop_weights is not None:
        result.es["weight"] = graph.weights.tolist() + graph.loop_weights[: len(looped)].tolist()
    return result
