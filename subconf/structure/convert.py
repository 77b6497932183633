"""Turn the graphs and matrices of other libraries into a `Graph`.

None of those libraries is imported to recognise its objects: if it is not loaded yet, the argument
cannot be one of them.
"""

from __future__ import annotations

import sys
import warnings
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter, methodcaller
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.edges import incident_edges, loop_rows, neighbour_edges
from subconf._core.progress import shows_progress
from subconf.errors import SubconfError, SubconfWarning, counted
from subconf.structure.arrays import encode, value_array, vertex_count
from subconf.structure.graph import Graph
from subconf.structure.matrices import (
    adjacency_records,
    biadjacency_records,
    is_adjacency_frame,
    is_biadjacency,
)
from subconf.structure.merging import merge, with_loops_listed

__all__ = ["GraphLike", "as_graph", "is_graph"]

GraphLike: TypeAlias = Any
"""A Graph, a NetworkX, igraph or NetworKit graph, or a matrix: SciPy's, NumPy's or pandas'."""

_VALUES = methodcaller("values")


def is_graph(value: object) -> bool:
    """Whether it is a graph, an adjacency matrix or a sparse matrix, and so no table of degrees."""
    return isinstance(value, Graph) or _library(value) is not None


def as_graph(
    graph: GraphLike,
    directed: bool | None = None,
    *,
    weight: str | None = "weight",
    min_weight: float | None = None,
    bipartite: bool = False,
) -> Graph:
    """Convert a graph or a matrix of another library to a `Graph`.

    Names, vertex attributes, weights, loops and the edge attribute ``layer`` are kept. Repeated
    edges are merged with a warning, and their weights add up.

    Parameters
    ----------
    graph : Graph, NetworkX, igraph or NetworKit graph, or matrix
        A matrix is a SciPy sparse matrix, a NumPy array or a DataFrame. It has an edge at each
        entry that is not 0 or masked, and these are its weights unless all are 1. A square array of
        at least three rows is an adjacency matrix, as is a DataFrame with the same labels on its
        rows and columns. An array that is not square, or a DataFrame whose rows and columns have
        different names, joins its rows to its columns in a bipartite graph.
    directed : bool, optional
        Whether the entries of a matrix are arcs. By default they are if an adjacency matrix has an
        edge only one way round.
    weight : str or None, default "weight"
        The edge attribute that holds the weights. None leaves all weights out.
    min_weight : float, optional
        Keep only the edges and loops that weigh at least this much.
    bipartite : bool, default False
        Take a matrix as joining its rows to its columns, even if it is square or could be a list of
        edges.

    Returns
    -------
    Graph
        The same network. A `Graph` is returned as it is, unless the options change it.

    Examples
    --------
    >>> import subconf as sc
    >>> import networkx as nx
    >>> sc.as_graph(nx.karate_club_graph())
    <Graph: 34 vertices, 78 edges, undirected>
    >>> sc.as_graph(nx.karate_club_graph(), min_weight=6).weights.tolist()
    [6.0, 7.0]
    """
    raw = biadjacency_records(graph, directed) if bipartite else _records(graph, directed, weight)
    if directed is not None and raw.directed != directed:
        kind = "directed" if raw.directed else "undirected"
        raise SubconfError(f"the graph is {kind}; only a matrix can be taken either way")
    if weight not in ("weight", None) and raw.n_edges and (raw is graph or raw.weights is None):
        raise SubconfError(f"the edges have no attribute {weight!r} to take weights from")
    if raw is graph:
        if min_weight is None and (weight is not None or raw.weights is None):
            return raw
        raw = with_loops_listed(raw)
    raw.weights = None if weight is None else _usable_weights(raw.weights)
    result = _merged(raw, min_weight)
    if isinstance(graph, Graph) and min_weight is None:
        result.hyperedges = graph.hyperedges
    return result


def as_topology(graph: GraphLike) -> Graph:
    """Like `as_graph`, for callers that use no weights: those of another library are not read."""
    if isinstance(graph, Graph):
        return graph
    raw = _records(graph, None, None)
    raw.weights = None
    return _merged(raw, None)


def _merged(raw: Graph, min_weight: float | None) -> Graph:
    result, repeats, opposites = merge(raw, min_weight, keep_zeros=True)
    if repeats + opposites:
        message = f"merged {counted(repeats + opposites, 'repeated edge')} of the graph"
        warnings.warn(message, SubconfWarning, stacklevel=4)
    return result


def matrix_as_arcs(data: Any, wanted: bool) -> Any:
    """If arcs are `wanted`, read a matrix as a directed graph, even if it is symmetric.

    Any other argument is returned as it is.
    """
    return as_graph(data, True) if wanted and _library(data) == "matrix" else data


def with_parallel_edges(graph: GraphLike) -> Graph:
    """Like `as_graph`, but repeated edges stay, so the result need not be a valid `Graph`."""
    if _library(graph) is None:
        return as_graph(graph)
    raw = _records(graph, None, None)
    keep = raw.edges[:, 0] != raw.edges[:, 1]
    if loops := raw.n_edges - np.count_nonzero(keep):
        warnings.warn(f"dropped {loops} loops of the graph", SubconfWarning, stacklevel=4)
    layers = None if raw.layers is None else raw.layers[keep]
    return Graph._trusted(
        raw.edges[keep], raw.n_vertices, raw.directed, raw.names, layers, raw.vertex_attributes
    )


def _library(value: object) -> str | None:
    """The library whose graph this is, "matrix" for a sparse or adjacency matrix, or None."""
    if type(value) is list:
        return None
    if isinstance(value, np.ndarray):
        # A 2 by 2 array could also be two edges, or out- and in-degrees.
        return "matrix" if value.ndim == 2 and value.shape[0] == value.shape[1] > 2 else None
    for name in ("networkx", "igraph", "networkit"):
        if name in sys.modules and isinstance(value, sys.modules[name].Graph):
            return name
    sparse = sys.modules.get("scipy.sparse")
    return "matrix" if is_adjacency_frame(value) or (sparse and sparse.issparse(value)) else None


@shows_progress("Converting")
def _records(
    graph: GraphLike, directed: bool | None = None, weight: str | None = "weight"
) -> Graph:
    """The edges as the object lists them, in a `Graph` that may still have loops and repeats."""
    if isinstance(graph, Graph):
        return graph
    library = _library(graph)
    if library == "networkx":
        return _networkx_records(graph, weight)
    if library == "igraph":
        return _igraph_records(graph, weight)
    if library == "networkit":
        return _networkit_records(graph)
    if (library is None or graph.shape[0] != graph.shape[-1]) and is_biadjacency(graph):
        return biadjacency_records(graph, directed)
    if library is None:
        raise SubconfError(
            "expected a subconf, NetworkX, igraph or NetworKit graph or a square matrix, not "
            f"{type(graph).__name__}; subconf.read takes a file or a DataFrame, subconf.Graph "
            "takes pairs of vertex numbers, subconf.as_graph(matrix, bipartite=True) joins rows to "
            "columns, and a configuration's project() is its graph"
        )
    return adjacency_records(graph, directed, weight is not None)


def _layers_beside_loops(values: list[Any], edges: NDArray[np.int32]) -> NDArray[Any] | None:
    """Like `edge_layers`, but a loop needs no layer, as a `Graph` keeps none for it."""
    if values.count(None) == len(values):
        return None
    if len(loops := loop_rows(edges)):
        any_layer = next((value for value in values if value is not None), None)
        for i in loops.tolist():
            values[i] = any_layer if values[i] is None else values[i]
    return edge_layers(values)


def edge_layers(values: list[Any]) -> NDArray[Any] | None:
    """The layer of each edge, from an attribute that all edges or none must have."""
    missing = values.count(None)
    if 0 < missing < len(values):
        raise SubconfError(f"{missing} of {len(values)} edges lack the attribute 'layer'")
    return value_array(values) if missing < len(values) else None


def _networkx_records(graph: Any, weight: str | None) -> Graph:
    """The edges of a NetworkX graph."""
    nodes, adjacency = list(graph), dict(graph.adjacency())
    rows = list(map(adjacency.__getitem__, nodes))
    if not set(map(type, rows)) <= {dict}:
        # The filtered rows of a view may list neighbours to which no edge is left, and miscount.
        rows = [dict(graph.adj[tail].items()) for tail in graph]
    edges, data = neighbour_edges(nodes, rows, graph.is_directed())
    if graph.is_multigraph():
        parallel = list(map(list, map(_VALUES, data)))
        edges = edges.repeat(np.fromiter(map(len, parallel), np.intp), axis=0)
        data = list(chain.from_iterable(parallel))
        data = data if any(data) else []
    layers = [attributes.get("layer") for attributes in data]
    weights = [] if weight is None else [attributes.get(weight) for attributes in data]
    of_nodes = list(map(itemgetter(1), graph.nodes(data=True)))
    keys = dict.fromkeys(chain.from_iterable(filter(None, of_nodes)))
    listed = Graph._trusted(
        edges,
        len(nodes),
        graph.is_directed(),
        value_array(nodes),
        _layers_beside_loops(layers, edges),
        {key: value_array([attributes.get(key) for attributes in of_nodes]) for key in keys},
    )
    listed.weights = _edge_weights(weights)
    return listed


def _igraph_records(graph: Any, weight: str | None) -> Graph:
    """The edges of an igraph graph. If its names are not distinct, they stay an attribute."""
    attributes = {key: value_array(graph.vs[key]) for key in graph.vs.attributes()}
    names = attributes.get("name")
    distinct = names is not None and len(encode(names)[0]) == len(names)
    n_vertices = vertex_count(graph.vcount())
    # `get_edgelist` would take 150 bytes an edge, in one call that Ctrl-C cannot stop.
    edges = incident_edges(graph.incident, n_vertices, graph.ecount(), graph.is_directed())
    listed = Graph._trusted(
        edges,
        n_vertices,
        graph.is_directed(),
        attributes.pop("name") if distinct else None,
        _layers_beside_loops(graph.es["layer"], edges)
        if "layer" in graph.es.attributes()
        else None,
        attributes,
    )
    if weight in graph.es.attributes():
        listed.weights = _edge_weights(graph.es[weight])
    return listed


def _networkit_records(graph: Any) -> Graph:
    """The edges of a NetworKit graph. If vertices were removed, their ids become the names."""
    ids = np.fromiter(graph.iterNodes(), np.int64)
    pairs = graph.iterEdges()
    slices = iter(lambda: list(chain.from_iterable(islice(pairs, 1 << 16))), [])  # For Ctrl-C.
    ends = np.concatenate([np.array(part, np.int64) for part in chain([[]], slices)])
    has_gaps = len(ids) < graph.upperNodeIdBound()
    edges = (np.searchsorted(ids, ends) if has_gaps else ends).astype(np.int32).reshape(-1, 2)
    listed = Graph._trusted(
        edges, vertex_count(len(ids)), bool(graph.isDirected()), ids if has_gaps else None
    )
    if graph.isWeighted():
        listed.weights = np.fromiter(map(itemgetter(2), graph.iterEdgesWeights()), np.float64)
    return listed


def _edge_weights(values: list[Any]) -> NDArray[Any] | None:
    """The weight of each edge, or None if no edge has one. As in NetworkX, the default is 1."""
    kinds = set(map(type, values))
    if kinds <= {NoneType}:
        return None
    if NoneType in kinds:
        values = [1 if value is None else value for value in values]
    return np.fromiter(values, object, len(values))


def _usable_weights(values: NDArray[Any] | None) -> NDArray[np.float64] | None:
    """The weights as floats. If one is not a finite number, all are left out with a warning."""
    if values is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if values.dtype.kind != "c" and np.isfinite(weights := values.astype(np.float64)).all():
            return weights
    message = "left out the graph's weights, as not all of them are finite numbers"
    warnings.warn(message, SubconfWarning, stacklevel=4)
    return None
