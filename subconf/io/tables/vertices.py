"""Write a table with a row for each vertex, and a column for each of its attributes."""

from __future__ import annotations

import os
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.streams import PathLike, as_path, check_writable, suffix
from subconf.io.tables.rows import Table, cell_table, write_rows
from subconf.io.tables.text import as_cell
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", "": ","}
_ROWS_AT_ONCE = 1 << 16


def check_vertex_file(path: PathLike, beside: str) -> str:
    """The path of a table of vertices, once it is seen to be writable `beside` the network's."""
    check_writable(path := as_path(path))
    if os.path.realpath(path) == os.path.realpath(beside):
        raise SubconfError("the edges and the vertices need a file each")
    if suffix(path) not in (*_DELIMITERS, ".parquet"):
        raise SubconfError(f"a table of vertices is a .csv, .tsv or .parquet file, not {path}")
    return path


def has_ground_truth(network: Graph | Configuration) -> bool:
    """Whether the vertices have the attributes in which samples carry communities and blocks."""
    return not {"community", "block", "model_block"}.isdisjoint(network.vertex_attributes)


def write_vertices(network: Graph | Configuration, path: str, stream: IO[bytes]) -> None:
    """Write a row for each vertex, with its name under ``vertex`` and then its attributes."""
    attributes = {str(key): values for key, values in network.vertex_attributes.items()}
    heading = next(
        word for word in ("vertex", "vertex_name", "node_name") if word not in attributes
    )
    names = np.arange(network.n_vertices) if network.names is None else network.names
    columns = {heading: names} | attributes
    if suffix(path) == ".parquet":
        _write_parquet(columns, stream)
    else:
        _write_text(columns, _DELIMITERS[suffix(path)], stream)


def _write_text(columns: dict[str, NDArray[Any]], delimiter: str, stream: IO[bytes]) -> None:
    def table(values: NDArray[Any]) -> Table:
        if values.dtype.kind in "iT":
            return cell_table(values, delimiter)
        if values.dtype.kind in "buf":
            return Cells.of(list(map(str, values.tolist())))
        texts = [None if value is None else str(value) for value in values.tolist()]
        escaped = {text: "" if text is None else as_cell(text, delimiter) for text in set(texts)}
        return Cells.of(list(map(escaped.__getitem__, texts)))

    stream.write(f"{delimiter.join(as_cell(key, delimiter) for key in columns)}\n".encode())
    line = delimiter.join(["%s"] * len(columns)) + "\n"
    for first in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        parts = [values[first : first + _ROWS_AT_ONCE] for values in columns.values()]
        rows = np.arange(len(parts[0]))[:, None].repeat(len(parts), axis=1)
        write_rows(stream, line, rows, list(map(table, parts)))


def _write_parquet(columns: dict[str, NDArray[Any]], stream: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def array(values: NDArray[Any]) -> Any:
        try:
            return pa.array(values if values.dtype.kind in "biuf" else values.tolist())
        except (pa.ArrowException, OverflowError):  # A Parquet column has one type.
            return pa.array([None if value is None else str(value) for value in values.tolist()])

    pq.write_table(pa.table({key: array(values) for key, values in columns.items()}), stream)
