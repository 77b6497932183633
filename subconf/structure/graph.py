"""Simple graphs, held as one array of edges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.caching import cached_property
from subconf._core.edges import loop_rows, pair_array
from subconf._core.progress import shows_progress
from subconf._core.project import edge_repeats
from subconf._core.runtime import require_memory, thread_count
from subconf.errors import SubconfError, counted
from subconf.structure.arrays import (
    MAX_VERTICES,
    encode,
    frozen,
    numbers,
    value_array,
    vertex_count,
    vertex_rows,
)
from subconf.structure.attributes import Attributes, for_replicas
from subconf.structure.entries import summed
from subconf.structure.export import igraph_graph, networkx_graph
from subconf.structure.slices import slices, zero_matrix
from subconf.structure.vertex_values import (
    flat_values,
    has_keys,
    in_one_order,
    in_vertex_order,
    names_by_number,
)

if TYPE_CHECKING:
    from subconf.structure.configuration import Configuration

__all__ = ["Graph", "Simplified", "simplify"]


class Graph:
    """A simple graph on the vertices ``0..n_vertices-1``, perhaps directed or with layers.

    No edge lies twice in one layer. Loops are held apart from `edges`, so that degrees and motif
    counts leave them out. The arrays are read-only.

    Parameters
    ----------
    edges : array_like of int, shape (m, 2)
        The edges, which are kept in this order. An undirected edge is listed once, either way
        round.
    n_vertices : int, optional
        By default the number of names, or else one more than the largest vertex.
    directed : bool, default False
        Whether each edge is an arc from its first vertex to its second.
    names : sequence, optional
        A distinct name for each vertex.
    layers : sequence, optional
        The layer of each edge.
    vertex_attributes : mapping, optional
        From an attribute's name to one value for each vertex: a sequence, or a mapping or Series
        whose keys are the vertices.
    weights : sequence of float, optional
        The weight of each edge.
    loops : sequence of int, optional
        The numbers of the vertices that have a loop.

    Attributes
    ----------
    edges : ndarray of int32, shape (m, 2)
        The two vertices of each edge.
    names, layers : ndarray or None
        The name of each vertex, and the layer of each edge.
    weights : ndarray of float64 or None
        The weight of each edge.
    loops : ndarray of int32
        The vertices that have a loop, in ascending order.
    loop_weights : ndarray of float64 or None
        If the graph has weights, the weight of each loop: the one that was read, or else 1.
    hyperedges : Configuration or None
        If the graph was read from the file of a hypergraph, the hyperedges that it is the
        projection of.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.Graph([(0, 1), (1, 2)], n_vertices=4)
    <Graph: 4 vertices, 2 edges, undirected>
    >>> sc.Graph([(0, 1), (0, 1)], directed=True, layers=["work", "lunch"])
    <Graph: 2 vertices, 2 edges, directed, 2 layers>
    """

    edges: NDArray[np.int32]
    n_vertices: int
    directed: bool
    names: NDArray[Any] | None
    layers: NDArray[Any] | None
    # The attributes as they were given, or those of a scaled model, once for all replicas.
    _attributes: Attributes
    weights: NDArray[np.float64] | None = None
    loops: NDArray[np.int32] = frozen(np.empty(0, np.int32))
    loop_weights: NDArray[np.float64] | None = None
    hyperedges: Configuration | None = None

    def __init__(
        self,
        edges: ArrayLike,
        n_vertices: int | None = None,
        directed: bool = False,
        names: Iterable[Any] | None = None,
        layers: Iterable[Any] | None = None,
        *,
        vertex_attributes: Mapping[str, Iterable[Any]] | None = None,
        weights: ArrayLike | None = None,
        loops: ArrayLike | None = None,
    ) -> None:
        count = None if n_vertices is None else vertex_count(n_vertices)
        self.names = None if names is None else names_by_number(names, count)
        count = count if self.names is None else len(self.names)
        if isinstance(edges, list) and (pairs := pair_array(edges)) is not None:
            edges = pairs
        self.edges = frozen(vertex_rows(edges, 2, MAX_VERTICES if count is None else count, "edge"))
        self.n_vertices = int(self.edges.max(initial=-1)) + 1 if count is None else count
        if loops is not None:
            loops = _loop_vertices(loops, MAX_VERTICES if count is None else count)
            self.n_vertices = max(self.n_vertices, int(loops.max(initial=-1)) + 1)
        if weights is not None:
            weights = checked_weights(weights, self.n_edges).copy()
        self._carrying(weights, loops)
        self.directed = bool(directed)
        self.layers = None if layers is None else _edge_layers(layers, self.n_edges)
        self._attributes = {}
        if vertex_attributes is not None:
            # If the names are a Series, attributes from the same table are matched by its index.
            keys = names if has_keys(names) else self.names
            self._attributes = _by_vertex(vertex_attributes, self.n_vertices, keys)
        at_loops, repeats = loops_and_repeats(self.edges, self.layers, self.directed)
        if len(at_loops):
            raise SubconfError(
                f"edge {at_loops[0]} is a loop at vertex {self.edges[at_loops[0], 0]}; a Graph is "
                "simple, and takes the vertices that have a loop as `loops`"
            )
        if len(repeats):
            later, first = repeats[repeats[:, 0].argmin()]
            raise SubconfError(
                f"edge {later}, {tuple(self.edges[later].tolist())}, repeats edge {first}; "
                "a Graph is simple in each layer"
            )

    @classmethod
    def _trusted(
        cls,
        edges: NDArray[np.int32],
        n_vertices: int,
        directed: bool,
        names: NDArray[Any] | None = None,
        layers: NDArray[Any] | None = None,
        vertex_attributes: dict[str, NDArray[Any]] | None = None,
    ) -> Graph:
        """Wrap contiguous arrays that are known to be valid, with no check and no copy."""
        graph = cls.__new__(cls)
        graph.edges, graph.n_vertices, graph.directed = frozen(edges), n_vertices, directed
        graph.names = names if names is None else frozen(names)
        graph.layers = layers if layers is None else frozen(layers)
        graph._attributes = vertex_attributes or {}
        return graph

    @cached_property
    def vertex_attributes(self) -> Attributes:
        """A dict from each attribute's name to an array with a value for each vertex."""
        return for_replicas(self._attributes, self.n_vertices)

    def _carrying(
        self,
        weights: NDArray[np.float64] | None,
        loops: NDArray[np.int32] | None,
        loop_weights: NDArray[np.float64] | None = None,
    ) -> Graph:
        """Give valid weights and loops to a graph that was just made, and return it."""
        if loops is not None and len(loops):
            self.loops = frozen(loops)
        if weights is not None:
            self.weights = frozen(weights)
            self.loop_weights = frozen(
                np.ones(len(self.loops)) if loop_weights is None else loop_weights
            )
        return self

    @property
    def n_edges(self) -> int:
        """The number of edges. An edge that lies in several layers counts once for each."""
        return len(self.edges)

    def degrees(self) -> NDArray[np.int64]:
        """Count the edges at each vertex, over all layers.

        Returns
        -------
        ndarray of int64, shape (n_vertices,) or (n_vertices, 2)
            The degrees. A directed graph has two columns: out-degrees, then in-degrees.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Graph([(0, 1), (1, 2)], directed=True).degrees().tolist()
        [[1, 0], [1, 1], [0, 1]]
        """
        if self.directed:
            return np.column_stack(
                [count_per_vertex(ends, self.n_vertices) for ends in self.edges.T]
            )
        return count_per_vertex(self.edges.ravel(), self.n_vertices)

    @shows_progress("Converting")
    def to_networkx(self, *, weights: bool = True, loops: bool = True) -> Any:
        """Convert to a NetworkX graph.

        Parameters
        ----------
        weights : bool, default True
            Whether the edges get the attribute ``weight``, if the graph has weights.
        loops : bool, default True
            Whether the loops are among the edges.

        Returns
        -------
        networkx.Graph, DiGraph, MultiGraph or MultiDiGraph
            Its nodes are the names, or else the numbers, and have the vertex attributes. With
            layers it is a multigraph, and an edge's layer is both its key and its attribute
            ``layer``.

        Examples
        --------
        >>> import subconf as sc
        >>> list(sc.Graph([(0, 1)], names=["a", "b"]).to_networkx().edges)
        [('a', 'b')]
        """
        return networkx_graph(self, weights, loops)

    @shows_progress("Converting")
    def to_igraph(self, *, weights: bool = True, loops: bool = True) -> Any:
        """Convert to an igraph graph.

        Parameters
        ----------
        weights : bool, default True
            Whether the edges get the attribute ``weight``, if the graph has weights.
        loops : bool, default True
            Whether the loops are among the edges.

        Returns
        -------
        igraph.Graph
            It has the same vertices and edges in the same order, and the vertex attributes. Names
            become the vertex attribute ``name``, and layers the edge attribute ``layer``.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Graph([(0, 1), (1, 2)]).to_igraph().degree()
        [1, 2, 1]
        """
        return igraph_graph(self, weights, loops)

    @shows_progress("Converting")
    def to_scipy(self, *, weights: bool = False, loops: bool = False) -> Any:
        """Make the sparse adjacency matrix, by default without weights and loops.

        Parameters
        ----------
        weights : bool, default False
            Whether the entries are the edges' weights, if the graph has any.
        loops : bool, default False
            Whether the diagonal holds the loops.

        Returns
        -------
        scipy.sparse.csr_array, shape (n_vertices, n_vertices)
            Entry ``[u, v]`` is the number of layers that have an edge from u to v, so it is 0 or 1
            for a graph without layers. With weights it is a float, the sum of those edges' weights.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Graph([(0, 1), (1, 2)]).to_scipy().nnz
        4
        >>> sc.Graph([(0, 1)], weights=[2.5]).to_scipy(weights=True).toarray().tolist()
        [[0.0, 2.5], [2.5, 0.0]]
        """
        return summed(*self._entries(weights, loops)).to_scipy(self.n_vertices)

    def to_numpy(self, *, weights: bool = False, loops: bool = False) -> NDArray[np.float64]:
        """Make the dense adjacency matrix, by default without weights and loops.

        Parameters
        ----------
        weights : bool, default False
            Whether the entries are the edges' weights, if the graph has any.
        loops : bool, default False
            Whether the diagonal holds the loops.

        Returns
        -------
        ndarray of float64, shape (n_vertices, n_vertices)
            The same entries as those of `to_scipy`.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Graph([(0, 1)], directed=True).to_numpy().tolist()
        [[0.0, 1.0], [0.0, 0.0]]
        """
        n = self.n_vertices
        require_memory(8 * n**2, f"a dense matrix of {n:,} by {n:,} entries")
        matrix, (rows, columns, values) = zero_matrix(n, n), self._entries(weights, loops)
        for part in slices(len(rows)):
            cells = rows[part] * np.int64(n) + columns[part]
            np.add.at(matrix.ravel(), cells, 1.0 if values is None else values[part])
        return matrix

    def _entries(
        self, weights: bool, loops: bool
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64] | None]:
        """The rows, columns and any weights of the adjacency matrix. Equal positions add up."""
        tails, heads = self.edges.T
        ways, diagonal = 1 if self.directed else 2, [self.loops] if loops else []
        rows = np.concatenate([tails, heads][:ways] + diagonal)
        columns = np.concatenate([heads, tails][:ways] + diagonal)
        if not weights or self.weights is None or self.loop_weights is None:
            return rows, columns, None
        values = [self.weights] * ways + [self.loop_weights] * len(diagonal)
        return rows, columns, np.concatenate(values)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        if self.layers is not None:
            kind += f", {counted(len(encode(self.layers)[0]), 'layer')}"
        return f"<Graph: {self.n_vertices:,} vertices, {self.n_edges:,} edges, {kind}>"


class Simplified(NamedTuple):
    """Edges without their loops and repeats, and how many of each kind were dropped."""

    edges: NDArray[np.int32]
    layers: NDArray[Any] | None
    loops: int
    repeats: int
    opposites: int  # Undirected edges that were listed again with their ends exchanged.


def simplify(edges: NDArray[np.int32], layers: NDArray[Any] | None, directed: bool) -> Simplified:
    """Drop the loops of a contiguous (m, 2) array, and keep the first of equal edges."""
    loops, repeats = loops_and_repeats(edges, layers, directed)
    if not len(loops) and not len(repeats):
        return Simplified(edges, layers, 0, 0, 0)
    keep = np.ones(len(edges), bool)
    keep[loops] = keep[repeats[:, 0]] = False
    kept = np.compress(keep, edges, axis=0)
    opposites = int(np.count_nonzero(edges[repeats[:, 0], 0] != edges[repeats[:, 1], 0]))
    same = len(edges) - len(kept) - len(loops) - opposites
    return Simplified(kept, layers if layers is None else layers[keep], len(loops), same, opposites)


def count_per_vertex(vertices: NDArray[np.integer], n_vertices: int) -> NDArray[np.int64]:
    """How often each vertex occurs. Unlike `bincount`, it makes no 64-bit copy of them all."""
    step = max(1 << 22, n_vertices)
    counts = np.bincount(vertices[:step], minlength=n_vertices)
    for first in range(step, len(vertices), step):
        counts += np.bincount(vertices[first : first + step], minlength=n_vertices)
    return counts


def lesser_degree(edges: NDArray[np.int32], degrees: NDArray[Any], n_read: int = 20_000) -> float:
    """The mean of the lesser degree at an edge's two ends, over about `n_read` of the edges."""
    return float(np.minimum(*degrees[edges[:: 1 + len(edges) // n_read]].T).mean())


def loops_and_repeats(
    edges: NDArray[np.int32], layers: NDArray[Any] | None, directed: bool
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The indices of the loops, and for each repeated edge its index and that of the first."""
    codes = None if layers is None else encode(layers)[1]
    repeats = edge_repeats(edges, codes, directed, thread_count(None, len(edges)))
    return loop_rows(edges), repeats


def checked_weights(weights: Any, n_edges: int) -> NDArray[np.float64]:
    """The weights as an array that has one finite number for each edge."""
    values = numbers(weights, "weights").astype(np.float64, copy=False)
    if values.shape != (n_edges,):
        raise SubconfError(
            f"weights has shape {values.shape}, and the graph has {counted(n_edges, 'edge')}"
        )
    if not (finite := np.isfinite(values)).all():
        first = finite.argmin()
        raise SubconfError(f"edge {first} has the weight {values[first]}; weights must be finite")
    return values


def _loop_vertices(loops: Any, n_vertices: int) -> NDArray[np.int32]:
    given = np.asarray(list(loops) if isinstance(loops, set | frozenset | Iterator) else loops)
    if given.ndim != 1 or given.dtype == bool:
        raise SubconfError("loops must list the numbers of the vertices that have a loop")
    return np.unique(vertex_rows(given[:, None], 1, n_vertices, "loop"))


def _edge_layers(layers: Iterable[Any], n_edges: int) -> NDArray[Any]:
    column = value_array(layers)
    if len(column) != n_edges:
        raise SubconfError(
            f"layers has {counted(len(column), 'value')}, "
            f"and the graph has {counted(n_edges, 'edge')}"
        )
    return frozen(column)


def _by_vertex(given: Any, n_vertices: int, names: Any) -> Attributes:
    if not isinstance(given, Mapping):
        raise SubconfError("vertex_attributes must map each attribute's name to its values")
    return {key: _attribute(key, values, n_vertices, names) for key, values in given.items()}


def _attribute(key: str, values: Any, n_vertices: int, names: Any) -> NDArray[Any]:
    """One attribute in the order of the vertices. Unlike labels and blocks, it may hold NaN."""
    what = f"{key!r} values"
    if names is None:
        values = in_vertex_order(values, n_vertices, None, what)
    elif has_keys(values):
        (values,), _ = in_one_order([values], names, what)
    return frozen(flat_values(values, n_vertices, what))
