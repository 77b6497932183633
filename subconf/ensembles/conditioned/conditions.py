"""What a conditioned model asks of a graph besides its degrees, and the checks of that input."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from subconf._core.arrays import first_invalid
from subconf.ensembles.conditioned.space import default_cuts
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, numbers, vertex_rows
from subconf.structure.distinct import are_among, distinct
from subconf.structure.graph import Graph
from subconf.structure.names import describe_vertex
from subconf.structure.pairs import pack_pair, unpack_pair
from subconf.structure.sides import declared_sides
from subconf.structure.vertex_values import vertex_numbers


@dataclass(frozen=True, eq=False)
class Conditions:
    """Checked conditions, all of which the observed graph meets.

    Attributes
    ----------
    distinct : {"edges", "arcs", "pairs"}
        What no two copies may share: an edge in one layer, an edge in any layers, or a pair of
        vertices in any layers and directions.
    loops : bool
        A copy may have one vertex at both ends.
    free : ndarray of bool or None
        The pools that give up their degrees. Any vertex of the same block may take their positions.
    connected : bool
        There are no more components than at the start.
    equal_components : bool
        With `connected`, there are no fewer either.
    forbidden : ndarray, shape (k, 2), or None
        The arcs that may not occur, in ascending order. An undirected pair is listed both ways.
    positions, cuts : ndarray or None
        Each vertex's coordinates, and the lengths at which one range ends and the next starts.
    fits_lengths : bool
        The number of edges in each range holds only on average, by the costs that `lengths` fits.
    triangles : {"merged", "layered"} or None
        The number of triangles of each class is kept. "layered" tells classes apart by layer too.
    """

    distinct: Literal["edges", "arcs", "pairs"] = "edges"
    loops: bool = False
    free: NDArray[np.bool_] | None = None
    connected: bool = False
    equal_components: bool = False
    forbidden: NDArray[np.int32] | None = None
    positions: NDArray[np.float64] | None = None
    cuts: NDArray[np.float64] | None = None
    fits_lengths: bool = False
    triangles: Literal["merged", "layered"] | None = None

    @property
    def n_ranges(self) -> int:
        """The ranges of length whose numbers of edges are kept exactly."""
        return 0 if self.cuts is None or self.fits_lengths else len(self.cuts) + 1

    @property
    def treat_vertices_alike(self) -> bool:
        """Whether vertices with the same degree in each pool can stand in for each other."""
        return self.free is None and self.forbidden is None and self.positions is None


def forbidden_arcs(given: Any, graph: Graph, loops: bool) -> NDArray[np.int32]:
    """The arcs that pairs of vertices or a mask forbid. A loop counts only if `loops` move."""
    arcs = _masked(given, graph)
    arcs = _listed(given, graph) if arcs is None else arcs
    own = graph.edges
    if loops:
        own = np.concatenate([own, np.column_stack([graph.loops, graph.loops])])
    else:
        arcs = arcs[arcs[:, 0] != arcs[:, 1]]
    if not graph.directed:
        arcs = np.concatenate([arcs, arcs[:, ::-1]])
    keys, own_keys = distinct(pack_pair(*arcs.T.astype(np.int32))), pack_pair(*own.T)
    if are_among(np.sort(own_keys), keys).any():  # A search in order is much the quicker.
        clash = are_among(own_keys, keys)
        u, v = (describe_vertex(end, graph.names) for end in own[clash.argmax()].tolist())
        raise SubconfError(
            f"the network itself joins {u} to {v}, which is forbidden ({clash.sum():,} of its "
            "edges are); a mask must be True where there can be no edge"
        )
    return np.column_stack(unpack_pair(keys)).astype(np.int32)


def _masked(given: Any, graph: Graph) -> NDArray[Any] | None:
    """The pairs that a mask marks, or None if this is no mask."""
    if hasattr(given, "tocoo"):
        entries = given.tocoo()
        values, places = entries.data, np.column_stack([entries.row, entries.col])
    else:
        try:
            values = np.asarray(given)
        except ValueError:
            return None
        if values.ndim != 2 or values.dtype.kind not in "biuf":
            return None
        if values.shape[1] == 2 and values.dtype != bool:
            return None
        values, places = values[values != 0], np.argwhere(values)
    if not np.isin(values, (0, 1)).all():
        raise SubconfError("forbidden must be pairs of vertices, or a mask of True and False")
    places = places[values != 0]
    rows, columns = _mask_axes(given, graph)
    return np.column_stack([rows[places[:, 0]], columns[places[:, 1]]])


def _mask_axes(mask: Any, graph: Graph) -> list[NDArray[Any]]:
    """The vertices that the rows and the columns of a mask stand for."""
    shape, n, sides = np.shape(mask), graph.n_vertices, declared_sides(graph)
    if hasattr(mask, "iloc") and any(type(axis).__name__ != "RangeIndex" for axis in mask.axes):
        return [_vertex_numbers(axis.tolist(), graph) for axis in mask.axes]
    if shape == (n, n):
        return [np.arange(n)] * 2
    if sides is not None and shape == tuple(np.bincount(sides).tolist()):
        return [np.flatnonzero(sides == side) for side in (0, 1)]
    of_sides = "" if sides is None else f", or {tuple(np.bincount(sides).tolist())} for its sides"
    raise SubconfError(
        f"the mask of forbidden pairs has the shape {shape}, and the graph needs {(n, n)}{of_sides}"
    )


def _listed(given: Any, graph: Graph) -> NDArray[Any]:
    if isinstance(given, Graph):
        named = given.names is not None and graph.names is not None
        given = given.names[given.edges] if named and given.names is not None else given.edges
        if not named:
            return vertex_rows(given, 2, graph.n_vertices, "forbidden pair")
    if isinstance(given, str | Mapping) and not hasattr(given, "data"):
        raise SubconfError(f"forbidden must be pairs of vertices or a mask, not {given!r:.60}")
    if not isinstance(given, Iterable):
        raise SubconfError(f"forbidden must be pairs of vertices or a mask, not {given!r}")
    if isinstance(given, np.ndarray) and given.shape[1:] == (2,) and given.dtype.kind in "iu":
        if graph.names is None and first_invalid(given, True, graph.n_vertices - 1) < 0:
            return given
        keys, codes = encode(given.ravel())
        return _vertex_numbers(keys.tolist(), graph)[codes].reshape(-1, 2)
    rows = np.asarray(given).tolist() if hasattr(given, "__array__") else list(given)
    for row in rows:
        if isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 2:
            raise SubconfError(f"each forbidden pair must have two vertices, and {row!r} has not")
    return _vertex_numbers([end for row in rows for end in row], graph).reshape(-1, 2)


def _vertex_numbers(keys: list[Any], graph: Graph) -> NDArray[np.int64]:
    """Vertices are found by name, and by number only if no name could be taken for a number."""
    names = [] if graph.names is None else graph.names.tolist()
    index: dict[Any, int] = {str(name): i for i, name in enumerate(names)}
    by_number = not any(text.isdecimal() for text in index)
    index |= {name: i for i, name in enumerate(names)}

    def number(key: Any) -> int:
        key = int(key) if isinstance(key, float) and key.is_integer() else key
        if by_number and isinstance(key, int | np.integer) and 0 <= int(key) < graph.n_vertices:
            return int(key)
        found = index.get(tuple(key) if isinstance(key, list) else key, index.get(str(key)))
        if found is None:
            raise SubconfError(f"a forbidden pair has {key!r}, which is not a vertex of the graph")
        return found

    return np.fromiter(map(number, keys), np.int64, len(keys))


def coordinates(given: Any, graph: Graph) -> NDArray[np.float64]:
    """A row for each vertex, from values for the vertices or from the names of their attributes."""
    keys = given if isinstance(given, list | tuple) else ()
    if keys and all(isinstance(key, str) for key in keys):
        rows = np.column_stack([vertex_numbers(key, graph, "positions") for key in keys])
    else:
        rows = vertex_numbers(given, graph, "positions")
    if rows.ndim > 2 or rows.shape[1:] == (0,):
        raise SubconfError(
            f"positions needs a row of coordinates for each vertex, not {rows.shape}"
        )
    rows = np.array(rows[:, None] if rows.ndim == 1 else rows, np.float64, order="C")
    if (too_far := ~(np.abs(rows) < 1e150).all(axis=1)).any():  # Squares must stay finite.
        vertex = describe_vertex(int(too_far.argmax()), graph.names)
        raise SubconfError(f"{vertex} has the position {rows[too_far.argmax()].tolist()}")
    return rows


def length_cuts(given: Any, positions: NDArray[np.float64]) -> NDArray[np.float64]:
    """The lengths at which the ranges are cut: those given, or else the default ones."""
    if given is None:
        return default_cuts(positions)
    cuts = numbers(given, "ranges").astype(np.float64)
    if cuts.ndim != 1 or not len(cuts) or not (np.diff(cuts, prepend=-1e-300) > 0).all():
        raise SubconfError(
            f"ranges must list the lengths at which to cut, in rising order, not {given!r}"
        )
    return cuts
