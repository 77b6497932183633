"""Read and write networks, in the format that is named or that the suffix implies."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, NamedTuple

from subconf._core.runtime import thread_count
from subconf.errors import SubconfError, SubconfWarning
from subconf.io.edgelist import read_edge_list
from subconf.io.edgewriter import write_edge_list
from subconf.io.records import Options, Records
from subconf.io.streams import PathLike, as_path, describe, reading, suffix, writing
from subconf.io.text import COMMENTS
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph

__all__ = ["FORMATS", "read", "write"]


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[IO[bytes], Options], Records]
    write: Callable[[Graph, IO[bytes], int], None] | None = None


def _read_layers(stream: IO[bytes], options: Options) -> Records:
    return read_edge_list(stream, replace(options, layer=options.layer or 0))


FORMATS = {
    "edgelist": Format((), read_edge_list, write_edge_list),
    "csv": Format((".csv",), read_edge_list, partial(write_edge_list, delimiter=",")),
    "tsv": Format((".tsv",), read_edge_list, partial(write_edge_list, delimiter="\t")),
    "layers": Format((), _read_layers),
}
_BY_SUFFIX = {ending: name for name, known in FORMATS.items() for ending in known.suffixes}


def format_name(path: str, format: str | None) -> str:
    """The format that is named, else that of the suffix, else an edge list."""
    if format is None:
        return _BY_SUFFIX.get(suffix(path), "edgelist")
    if not isinstance(format, str) or format.lower() not in FORMATS:
        raise SubconfError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    return format.lower()


def read(
    path: PathLike,
    directed: bool | None = None,
    *,
    format: str | None = None,
    columns: Sequence[int | str] | None = None,
    layer: int | str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str = COMMENTS,
    bipartite: bool | None = None,
) -> Graph:
    """Read a network. Its names are text, and a warning says what was merged or dropped.

    Parameters
    ----------
    path : str or path
        ``-`` is standard input. The suffixes .gz, .bz2 and .xz are decompressed.
    directed : bool, optional
        By default what the file declares, else undirected.
    format : str, optional
        By default that of the suffix, else an edge list.
    columns : pair of int or str, optional
        The source's and the target's column in a table, by heading or counting from 0.
    layer : int or str, optional
        The column of each edge's layer.
    header : bool, optional
        Whether a table has a header. By default it is told from the first rows.
    delimiter : str, optional
        One character; a space stands for any white space. By default told from the first rows.
    comments : str
        The characters that start a comment line.
    bipartite : bool, optional
        Whether the two columns name separate sets of vertices.
    """
    path = as_path(path)
    if columns is not None and (isinstance(columns, str | int) or len(columns) != 2):
        raise SubconfError(f"columns must be a pair, the source's and the target's: {columns!r}")
    options = Options(columns, layer, header, delimiter, comments or "", bipartite)
    reader = FORMATS[format_name(path, format)].read
    with reading(path) as stream:
        records = reader(stream, options)
        graph = records.graph(directed)
    if records.notes:
        warnings.warn(f"{describe(path)}: {'; '.join(records.notes)}", SubconfWarning, stacklevel=2)
    return graph


def write(
    graph: GraphLike | Configuration,
    path: PathLike,
    *,
    format: str | None = None,
    threads: int | None = None,
) -> None:
    """Write a network with its names and isolated vertices. A failure leaves the old file whole.

    Parameters
    ----------
    graph : graph or Configuration
        A configuration is written as its projection.
    path : str or path
        ``-`` is standard output. The suffixes .gz, .bz2 and .xz compress.
    format : str, optional
        By default that of the suffix, else an edge list.
    """
    path = as_path(path)
    writer = writer_for(path, format)
    graph = graph.project(threads=threads) if isinstance(graph, Configuration) else as_graph(graph)
    with writing(path) as stream:
        writer(graph, stream, thread_count(threads))


def writer_for(path: str, format: str | None) -> Callable[[Graph, IO[bytes], int], None]:
    name = format_name(path, format)
    if (writer := FORMATS[name].write) is None:
        written = ", ".join(other for other, known in FORMATS.items() if known.write)
        raise SubconfError(f"the format {name!r} is only read; write one of {written}")
    return writer
