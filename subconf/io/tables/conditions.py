"""Tables that state a null's conditions: the vertices' positions, and pairs that are forbidden."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.io.records import Options
from subconf.io.registry import read
from subconf.io.streams import PathLike, as_path, reading, suffix
from subconf.io.tables.attach import attach_vertices
from subconf.io.tables.header import trimmed
from subconf.io.tables.labels import vertex_texts
from subconf.io.tables.marks import Marks
from subconf.io.tables.text import NUMBER, Row, Text, excerpt, keyword
from subconf.structure.graph import Graph

_AXES = ("x", "y", "z")
_ANGLES = ("lat", "latitude", "lon", "lng", "long", "longitude")


def read_positions(path: PathLike, network: Graph) -> NDArray[np.float64]:
    """Each vertex's coordinates, from a table of vertices or from bare rows in the vertices' order.

    A table of vertices may have other columns too, if the coordinates are headed x, y and z.
    """
    names = vertex_texts(network)
    if suffix(path := as_path(path)) != ".parquet":
        with reading(path) as stream:
            text = Text(stream)
            if (bare := _bare_coordinates(list(text.rows()), text.delimiter, network)) is not None:
                return bare
    table = Graph._trusted(network.edges[:0], network.n_vertices, False, network.names)
    attach_vertices(table, path, Options(), "utf-8")
    columns = {key: values[: len(names)] for key, values in table.vertex_attributes.items()}
    headings = _coordinate_headings(list(columns))
    for heading in headings:
        for name, value in zip(names, columns[heading].tolist(), strict=True):
            if not isinstance(value, int | float) and (
                value is None or not NUMBER.fullmatch(value)
            ):
                instead = "" if value is None else f", but {value!r}"
                raise SubconfError(
                    f"{path}: the vertex {name!r} has no number under {heading!r}{instead}"
                )
        if any(isinstance(value, str) for value in columns[heading].tolist()):
            raise SubconfError(f"{path}: write the numbers under {heading!r} with a decimal point")
    return np.column_stack([columns[heading] for heading in headings]).astype(np.float64)


def _coordinate_headings(headings: list[str]) -> list[str]:
    if axes := [heading for heading in headings if keyword(heading) in _AXES]:
        return sorted(axes, key=keyword)
    if any(keyword(heading) in _ANGLES for heading in headings):
        raise SubconfError(
            "lengths are Euclidean, and latitude and longitude are angles; project them to columns "
            "x and y, or to x, y and z on the sphere"
        )
    if not 1 <= len(headings) <= len(_AXES):
        raise SubconfError(
            f"cannot tell which of the columns {headings} are coordinates; head those x, y and z"
        )
    return headings


def _bare_coordinates(
    rows: list[Row], delimiter: str, network: Graph
) -> NDArray[np.float64] | None:
    """The coordinates if the table has nothing else, and None if its rows name their vertices."""
    cells, names = [trimmed(row.cells) for row in rows], vertex_texts(network)
    if headed := bool(cells) and all(keyword(cell) in _AXES for cell in cells[0]):
        rows, cells = rows[1:], cells[1:]
    if not cells or not all(map(NUMBER.fullmatch, cells[0])):
        return None
    first = {row[0] for row in cells}
    are_keys = len(first) == len(cells) and all(map(str.isdecimal, first))
    if not headed and len(cells[0]) > 1 and (are_keys or first >= set(names)):
        return None
    for row, own in zip(rows, cells, strict=True):
        if len(own) != len(cells[0]) or not all(map(NUMBER.fullmatch, own)):
            wanted = counted(len(cells[0]), "number")
            raise SubconfError(f"line {row.number} should have {wanted}: {excerpt(row.line)}")
    if len(cells) != len(names):
        raise SubconfError(
            f"it has {counted(len(cells), 'row')}, and the network has {len(names):,} vertices"
        )
    marks = Marks(delimiter)
    marks.add([cell for row in cells for cell in row])
    if doubt := marks.doubt():
        raise SubconfError(doubt)
    values = np.array([[float(cell.replace(",", ".")) for cell in row] for row in cells])
    return values[_row_of_each(names)]


def _row_of_each(names: list[str]) -> list[int]:
    """Unnamed rows can be matched only to vertices that are numbered from 0 or from 1."""
    for first in (0, 1):
        if set(names) == set(map(str, range(first, first + len(names)))):
            return [int(name) - first for name in names]
    raise SubconfError(
        f"its rows name no vertices, and the network's are not numbered, as {names[0]!r} shows; "
        "put each vertex's name before its coordinates"
    )


def read_pairs(path: PathLike, network: Graph) -> Graph:
    """The pairs that a network file lists, as arcs and loops on the vertices of `network`."""
    try:
        listed = read(path, network.directed, bipartite=False, weight=False)
    except SubconfError as doubt:
        # The first row of a sparse list may look like a header. A true header names no vertex.
        try:
            listed = read(path, network.directed, header=False, bipartite=False, weight=False)
        except SubconfError:
            raise doubt from None
    index = {name: i for i, name in enumerate(vertex_texts(network))}
    names = vertex_texts(listed)
    if strays := [name for name in names if name not in index]:
        raise SubconfError(f"{as_path(path)} names {strays[0]!r}, which is not a vertex")
    pairs = np.concatenate([listed.edges, np.column_stack([listed.loops] * 2)])
    numbers = np.array([index[name] for name in names], np.int32)
    return Graph._trusted(numbers[pairs], network.n_vertices, True)
