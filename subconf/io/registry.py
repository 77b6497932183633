"""Read and write networks, in the format that is named or that the suffix implies."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from subconf._core.progress import shows_progress
from subconf._core.runtime import thread_count
from subconf.errors import SubconfError
from subconf.io.records import DECLARATION, Options, Records
from subconf.io.streams import PathLike, as_path, is_own_file, reading, report, suffix, writing
from subconf.io.suffixes import NOT_READ, names_another_format
from subconf.io.tables.text import COMMENTS
from subconf.io.tables.vertices import check_vertex_file, has_ground_truth, write_vertices
from subconf.io.text_blocks import recoded
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["FORMATS", "read", "read_hypergraph", "write"]


class Format(NamedTuple):
    """A file format: its suffixes, and the functions in `formats` that read and write it.

    The functions are given by name, so that a program imports only the formats that it uses.
    """

    suffixes: tuple[str, ...]
    read: str  # It takes a stream and `Options`, and returns `Records` or `Hyperedges`.
    # It takes a network, a stream and a number of threads, and may return what it left out.
    write: str | None = None
    tabular: bool = False  # Whether it has columns to choose.
    hyperedges: bool = False  # Whether it is written from a configuration.
    attributes: bool = False  # Whether it holds vertex attributes.


_TABLE = "edge_list.read_edge_list"
FORMATS = {
    "edgelist": Format((), _TABLE, "edge_list_writer.write_edge_list", tabular=True),
    "csv": Format((".csv",), _TABLE, "edge_list_writer.write_csv", tabular=True),
    "tsv": Format((".tsv",), _TABLE, "edge_list_writer.write_tsv", tabular=True),
    "bare": Format((), _TABLE, "edge_list_writer.write_bare", tabular=True),
    "graphalytics": Format((".e", ".v"), _TABLE, "graphalytics.write_graphalytics", tabular=True),
    "xlsx": Format((".xlsx", ".xlsm"), _TABLE, tabular=True),
    "layers": Format((), _TABLE, tabular=True),
    "parquet": Format(
        (".parquet", ".pq"), "parquet.read_parquet", "parquet.write_parquet", tabular=True
    ),
    "gml": Format((".gml",), "gml.read_gml"),
    "graphml": Format(
        (".graphml", ".xml"), "graphml.read_graphml", "graphml.write_graphml", attributes=True
    ),
    "pajek": Format((".net", ".paj", ".pajek"), "pajek.read_pajek"),
    "mtx": Format(
        (".mtx", ".mm"), "matrix_market.read_matrix_market", "matrix_market.write_matrix_market"
    ),
    "npz": Format((".npz",), "npz.read_npz", "npz.write_npz"),
    "metis": Format((".graph", ".metis"), "metis.read_metis", "metis.write_metis"),
    "sif": Format((".sif",), "sif.read_sif"),
    "gexf": Format((".gexf",), "gexf.read_gexf"),
    "adjacency": Format((), "adjacency.read_adjacency"),
    "hyperedges": Format(
        (".hyperedges",),
        "hyperedge_list.read_hyperedge_list",
        "hyperedge_list.write_hyperedge_list",
        hyperedges=True,
    ),
    "hif": Format(
        (".hif", ".json"), "hif.read_hif", "hif_writer.write_hif", hyperedges=True, attributes=True
    ),
}
_BY_SUFFIX = {ending: name for name, known in FORMATS.items() for ending in known.suffixes}
# Suffixes that do not decide the format if the file starts as subconf's edge lists do.
_OVERRULED = {*NOT_READ, *FORMATS["metis"].suffixes, *FORMATS["graphalytics"].suffixes}


@cache
def _function(name: str) -> Callable[..., Any]:
    module, function = name.split(".")
    found: Callable[..., Any] = getattr(import_module(f"subconf.io.formats.{module}"), function)
    return found


def format_name(path: str, format: str | None, *, output: bool = False) -> str:
    """The format that is named, else that of the suffix, else an edge list."""
    ending = suffix(path)
    if format is None and ending == ".subconf":
        raise SubconfError(f"{path}: the suffix .subconf is for a saved model, not for a network")
    if format is None and not output and ending in _OVERRULED and _declares_edge_list(path):
        return "edgelist"
    if format is None and ending in _BY_SUFFIX:
        return _BY_SUFFIX[ending]
    if format is None and (names_another_format(ending) if output else ending in NOT_READ):
        known = f" ({NOT_READ[ending]})" if ending in NOT_READ else ""
        raise SubconfError(
            f"{path}: subconf has no format {ending}{known}; use .csv or .graphml, or name a format"
        )
    if format is None:
        return "edgelist"
    if not isinstance(format, str) or format.lower() not in FORMATS:
        raise SubconfError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    return format.lower()


def _declares_edge_list(path: str) -> bool:
    if not os.path.isfile(path):  # A pipe can be read only once.
        return False
    with reading(path) as stream:
        return stream.read(len(DECLARATION)) == DECLARATION.encode()


@shows_progress("Reading")
def read(
    path: PathLike | DataFrame,
    directed: bool | None = None,
    *,
    format: str | None = None,
    columns: Sequence[int | str] | None = None,
    layer: int | str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str = COMMENTS,
    bipartite: bool | None = None,
    sheet: int | str | None = None,
    weight: int | str | None = None,
    min_weight: float | None = None,
    ignore_case: bool | None = None,
    missing: Sequence[str] | None = None,
    encoding: str = "utf-8",
    vertices: PathLike | DataFrame | None = None,
) -> Graph:
    r"""Read a network from a file, or from a DataFrame that has a row for each edge.

    The graph is simple, and its names are text. One warning says what was merged or dropped.
    A table whose header or columns are not evident is refused, with the option that settles it.

    Parameters
    ----------
    path : str, path or pandas.DataFrame
        ``-`` is standard input. Files that end in .gz, .bz2 or .xz are decompressed. A folder that
        `write_shards` made is read as one network.
    directed : bool, optional
        Whether the edges are arcs. By default they are if the file declares it.
    format : str, optional
        One of "edgelist", "csv", "tsv", "layers", "parquet", "gml", "graphml", "pajek", "mtx",
        "xlsx", "npz", "metis", "sif", "gexf", "adjacency", "bare", "graphalytics", "hyperedges" and
        "hif". By default the suffix decides, and an unknown suffix means an edge list.
    columns : pair of int or str, optional
        The columns of the sources and the targets in a table, by heading or counting from 0.
    layer : int or str, optional
        The column of each edge's layer.
    header : bool, optional
        Whether a table has a header. By default that is inferred from the first rows.
    delimiter : str, optional
        The character between the cells; a space stands for any white space. By default it is
        inferred from the first rows.
    comments : str, default "#%"
        The characters that start a comment line.
    bipartite : bool, optional
        Whether the two columns name separate sets of vertices.
    sheet : int or str, optional
        The sheet of an .xlsx workbook, by name or counting from 0. It is needed if several sheets
        hold tables.
    weight : int, str or False, optional
        The column or edge attribute that holds the weights, or False for none. By default it is the
        one that is headed like a weight, or else a third column of numbers.
    min_weight : float, optional
        Edges that weigh less are dropped, after the weights of repeats have been added up.
    ignore_case : bool, optional
        Whether names in a table that differ only in case are one vertex. By default they are not,
        but the table is refused if that concerns over 1% of the names. It also decides whether
        ``2`` and ``2.0`` are one vertex, in a table whose names are all whole numbers.
    missing : list of str, optional
        The names that stand for a missing vertex in a table. Their edges are dropped. By default a
        table with a name such as ``NA`` is refused; an empty list keeps all names. In a matrix
        they are the entries, such as ``-``, that mean no edge.
    encoding : str, default "utf-8"
        The encoding of a text file.
    vertices : str, path or pandas.DataFrame, optional
        A table with a row for each vertex. Its columns become vertex attributes, and a vertex that
        only it lists is isolated.

    Returns
    -------
    Graph
        The network. For the file of a hypergraph, it joins the vertices of each hyperedge.

    Examples
    --------
    >>> import subconf as sc
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "genes.csv")
    ...     _ = path.write_text("source,target\ncrp,lacZ\ncrp,araB\n")
    ...     graph = sc.read(path, directed=True)
    >>> graph, graph.names.tolist()
    (<Graph: 3 vertices, 2 edges, directed>, ['crp', 'lacZ', 'araB'])
    """
    if columns is not None and np.array(columns, object).shape != (2,):
        raise SubconfError(f"columns must be a pair, the source's and the target's: {columns!r}")
    frame = path if hasattr(path, "iloc") and hasattr(path, "columns") else None
    path = as_path(path) if frame is None else "the DataFrame"
    name = format_name(path, format)
    layer = 0 if name == "layers" and layer is None else layer
    missing = None if missing is None else list(map(str, np.array(missing, object).ravel()))
    options = Options(
        columns,
        layer,
        header,
        delimiter,
        comments or "",
        bipartite,
        weight,
        ignore_case,
        missing,
        directed,
    )
    found = _from_elsewhere(path, frame, name, options, sheet)
    if found is not None:
        graph = found.graph(directed, min_weight)
    else:
        graph, found = _from_file(path, name, options, sheet, encoding, min_weight)
    if vertices is not None:
        from subconf.io.tables.attach import attach_vertices

        found.notes += attach_vertices(graph, vertices, options, encoding)
    report(path, found.notes)
    return graph


def _in_workbook(path: str, name: str) -> bool:
    of_cells = name in ("adjacency", "layers", "hyperedges")
    return name == "xlsx" or (of_cells and suffix(path) in FORMATS["xlsx"].suffixes)


def _from_elsewhere(
    path: str, frame: Any, name: str, options: Options, sheet: int | str | None
) -> Records | None:
    """The edges in a DataFrame, a folder of shards or a pair of files. None for a single file."""
    if sheet is not None and not _in_workbook(path, name):
        raise SubconfError(f"only an .xlsx workbook has sheets, and {path} is none")
    if frame is not None and not FORMATS[name].tabular:
        raise SubconfError(
            f"a DataFrame is read as a table of edges, not as {name!r}; if it is a matrix, give "
            "its to_numpy() as the graph"
        )
    records: Records | None = None
    if frame is not None:
        records = _function("data_frame.read_frame")(frame, options)
    elif os.path.isdir(path) and _function("parquet_shards.holds_parts")(path):
        records = _function("parquet_shards.read_parts")(path, options)
    elif name == "graphalytics":
        records = _function("graphalytics.read_graphalytics")(path, options)
    return records


def _from_file(
    path: str,
    name: str,
    options: Options,
    sheet: int | str | None,
    encoding: str,
    min_weight: float | None,
) -> tuple[Graph, Records]:
    """The graph in a file, and the records that it was made from, which have the notes."""
    in_workbook, no_weights = _in_workbook(path, name), options.weight is False
    if encoding != "utf-8" and (in_workbook or name in ("parquet", "graphml", "gexf", "npz")):
        raise SubconfError(f"a file in the format {name!r} states its own encoding")
    if not FORMATS[name].tabular:
        options = _for_other_format(name, options)
    with reading(path) as stream:
        if in_workbook:
            stream = _function("workbook.sheet_as_csv")(stream, sheet, options.columns is not None)
            options = options._replace(delimiter=",")
        found = _function(FORMATS[name].read)(recoded(stream, encoding), options)
        if no_weights:
            found.weights = None
        return found.graph(options.directed, min_weight), found


def _for_other_format(name: str, options: Options) -> Options:
    """Refuse the options that only a table of edges has."""
    in_full = name == "adjacency"
    chosen = options.columns is not None or options.layer is not None
    if chosen or (options.bipartite and not in_full):
        raise SubconfError(f"columns, layer and bipartite describe a table of edges, not {name!r}")
    if options.ignore_case or (options.missing and not in_full):
        raise SubconfError(f"ignore_case and missing describe a table of edges, not {name!r}")
    if options.weight is False:
        # The direction of a matrix depends on its weights. Others are read, and then dropped.
        return options if in_full or name in ("mtx", "npz") else options._replace(weight=None)
    if options.weight is not None and name in ("npz", "metis", "sif", "hyperedges"):
        raise SubconfError(f"the format {name!r} has no columns or attributes to choose as weights")
    return options


@shows_progress("Reading")
def read_hypergraph(
    path: PathLike,
    *,
    format: str | None = None,
    columns: Sequence[int | str] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str = COMMENTS,
    encoding: str = "utf-8",
) -> Configuration:
    r"""Read a hypergraph from HIF or from a list with one hyperedge on each line.

    Parameters
    ----------
    path : str or path
        The file, which may be compressed. ``-`` is standard input.
    format : {"hyperedges", "hif"}, optional
        By default .hif and .json are HIF, the Hypergraph Interchange Format.
    columns : pair of int or str, optional
        For a table with a row for each member of each hyperedge, the columns of the hyperedges and
        of the vertices, by heading or counting from 0.
    header : bool, optional
        Whether to skip the first row. By default a list that may have a header is refused.
    delimiter : str, optional
        The character between the cells; a space stands for any white space. By default it is
        inferred from the first rows.
    comments : str, default "#%"
        The characters that start a comment line.
    encoding : str, default "utf-8"
        The encoding of the file.

    Returns
    -------
    Configuration
        A hyperedge of k vertices is a copy of ``clique(k)``, and repeats are kept. A directed
        hyperedge is a copy of the atom with an arc from each vertex of its tail to each of its
        head.

    Examples
    --------
    >>> import subconf as sc
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "groups.txt")
    ...     _ = path.write_text("a b c\nc d\n")
    ...     sc.read_hypergraph(path)
    <Configuration on 4 vertices: 1 edge, 1 triangle>
    """
    path = as_path(path)
    name = format_name(path, format)
    if format is None and name in ("edgelist", "csv", "tsv"):
        name = "hyperedges"
    if not FORMATS[name].hyperedges:
        raise SubconfError(f"a hypergraph's format is 'hyperedges' or 'hif', not {name!r}")
    if columns is not None and (name != "hyperedges" or np.array(columns, object).shape != (2,)):
        raise SubconfError("columns must be a table's pair, the hyperedges' and the vertices'")
    options = Options(columns, header=header, delimiter=delimiter, comments=comments or "")
    with reading(path) as stream:
        found = _function(FORMATS[name].read)(recoded(stream, encoding), options)
        config: Configuration = found.configuration()
    report(path, found.notes)
    return config


@shows_progress("Writing")
def write(
    graph: GraphLike | Configuration,
    path: PathLike,
    *,
    format: str | None = None,
    threads: int | None = None,
    vertices: PathLike | Literal[False] | None = None,
) -> None:
    """Write a network to a file, with all of it that the format can hold.

    A warning says if names, weights, loops or isolated vertices are left out. If writing fails,
    any old file of that name is left as it was.

    Parameters
    ----------
    graph : graph or Configuration
        A configuration is written as its projection, except that HIF and hyperedge lists keep its
        hyperedges.
    path : str or path
        ``-`` is standard output. The suffixes .gz, .bz2 and .xz compress the file.
    format : str, optional
        One of "edgelist", "csv", "tsv", "parquet", "graphml", "mtx", "npz", "metis", "bare",
        "graphalytics", "hyperedges" and "hif". By default the suffix decides. An unknown suffix
        means an edge list, but that of another program's format is refused.
    threads : int, optional
        By default all usable cores. It does not change the file.
    vertices : str, path or False, optional
        A second file, for a table with the name and the attributes of each vertex. Its suffix is
        .csv, .tsv or .parquet. By default there is one only if the vertices have the attribute
        ``community`` or ``block`` and the format cannot hold it. Its name is then that of the first
        with .vertices.csv added, or .vertices.parquet for Parquet. False writes none.

    Examples
    --------
    >>> import subconf as sc
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "path.csv")
    ...     sc.write(sc.Graph([(0, 1), (1, 2)], names=["a", "b", "c"]), path)
    ...     print(path.read_text(), end="")
    source,target
    a,b
    b,c
    """
    path = as_path(path)
    chosen = writable_format(path, format)
    if not isinstance(graph, Configuration):
        graph = as_graph(graph)
    elif not chosen.hyperedges:
        graph = graph.project(threads=threads)
    assert chosen.write is not None
    size = len(graph.slots) if isinstance(graph, Configuration) else graph.n_edges
    is_pair = chosen is FORMATS["graphalytics"]
    paths = _function("graphalytics.graphalytics_paths")(path) if is_pair else [path]
    if vertices is None or vertices is False:
        vertices = vertex_file(graph, path, format) if vertices is None else None
    with ExitStack() as stack:
        stream, *others = [stack.enter_context(writing(each)) for each in paths]
        if vertices is not None:
            for each in paths:
                table = check_vertex_file(vertices, each)
            write_vertices(graph, table, stack.enter_context(writing(table)))
        left_out = _function(chosen.write)(graph, stream, thread_count(threads, size), *others)
    # A table of vertices holds their attributes and the isolated ones.
    in_table = [part for part in left_out or () if "isolated" in part or "attributes" in part]
    if lost := [part for part in left_out or () if vertices is None or part not in in_table]:
        notes = [f"left out {', '.join(lost)}, which this format cannot hold and .graphml can"]
        if in_table and vertices is None:
            notes.append("vertices= (--write-vertices) writes the vertices to a second file")
        report("standard output" if path == "-" else path, notes)


def vertex_file(graph: Graph | Configuration, path: str, format: str | None) -> str | None:
    """The file beside `path` for communities and blocks, if they need one and there can be one."""
    if not has_ground_truth(graph) or writable_format(path, format).attributes:
        return None
    is_parquet = format_name(path, format, output=True) == "parquet"
    return f"{path}.vertices.{'parquet' if is_parquet else 'csv'}" if is_own_file(path) else None


def writable_format(path: str, format: str | None) -> Format:
    """The format that `write` would use, or the error that it would raise."""
    name = format_name(path, format, output=True)
    if FORMATS[name].write is None:
        written = ", ".join(other for other, known in FORMATS.items() if known.write)
        raise SubconfError(f"the format {name!r} is only read; write one of {written}")
    return FORMATS[name]
