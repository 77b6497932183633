"""Read and write the two files of LDBC Graphalytics.

The file ``.v`` has the integer of a vertex on each line, and the file ``.e`` has an edge on each
line, perhaps with its weight. Neither says whether the graph is directed.
"""

from __future__ import annotations

import os
import re
from typing import IO

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sort_pairs
from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.formats.edge_list import read_edge_list
from subconf.io.formats.edge_list_writer import loops_left_out, refuse_layers
from subconf.io.records import Options, Records
from subconf.io.streams import STANDARD_STREAM, reading
from subconf.io.tables.labels import name_cells
from subconf.io.tables.numbering import Names, Numbering
from subconf.io.tables.rows import number_table, write_rows
from subconf.io.tables.text import SPACE
from subconf.io.text_blocks import Block, blocks_of, decode
from subconf.structure.graph import Graph


def graphalytics_paths(path: str) -> tuple[str, str]:
    """The files of the edges and of the vertices, given either of them or their common stem."""
    if path == STANDARD_STREAM:
        raise SubconfError("Graphalytics' format has two files, so it needs a name such as out.e")
    parts = re.fullmatch(r"(?is)(.*?)(?:\.[ev])?(\.gz|\.bz2|\.xz)?", path)
    assert parts is not None
    return f"{parts[1]}.e{parts[2] or ''}", f"{parts[1]}.v{parts[2] or ''}"


def read_graphalytics(path: str, options: Options) -> Records | None:
    """The graph in the pair of files that `path` names, or None if there is no file of vertices."""
    if path == STANDARD_STREAM:
        return None
    edge_path, vertex_path = graphalytics_paths(path)
    if not os.path.isfile(vertex_path):
        return None
    numbering = Numbering()
    with reading(vertex_path) as stream:
        n_listed = sum(_add_integers(numbering, block) for block in blocks_of(stream))
    with reading(edge_path) as stream:
        width = len(stream.readline().split())
    if not width and not os.path.getsize(edge_path):
        return Records(np.empty((0, 2), np.int32), numbering.finish()[0])
    if options.columns is None and options.layer is None:
        weight = 2 if options.weight is None and width == 3 else options.weight
        options = options._replace(columns=(0, 1), weight=weight, bipartite=False)
    with reading(edge_path) as stream:
        records = read_edge_list(stream, options._replace(header=bool(options.header)))
        numbering.add(name_cells(records.names))
        records.names, vertices = numbering.finish()
        if records.vertex_attributes or not _are_all(vertices[:n_listed], len(records.names)):
            raise SubconfError(
                f"it has vertices that {vertex_path} lacks; to ignore that file, name the format "
                "'edgelist'"
            )
    records.edges = vertices[n_listed:].take(records.edges)
    return records


def _add_integers(numbering: Numbering, block: Block) -> int:
    """Add the vertices in a part of their file, and return how many there are."""
    cells = Cells.split(block.data, ord(SPACE), b"", 1, 1)
    names: Names | None = None if cells is None else cells.integers()
    if names is None:
        names = decode(block.data, block.number).split()
        if not all(map(str.isdecimal, names)):
            raise SubconfError(
                "it is not a list of integers; to ignore it, name the format 'edgelist'"
            )
    numbering.add(names)
    return len(names)


def _are_all(vertices: NDArray[np.int32], n_vertices: int) -> bool:
    return bool(np.bincount(vertices, minlength=n_vertices).all())


def write_graphalytics(
    graph: Graph, edge_file: IO[bytes], threads: int, vertex_file: IO[bytes]
) -> list[str]:
    """Write the two files of LDBC Graphalytics, each in ascending order.

    A vertex is identified by its name if all names are plain integers, and else by its number.
    """
    refuse_layers(graph, "Graphalytics' format")
    named = None if graph.names is None else name_cells(graph.names).integers()
    ids, ends = None, graph.edges
    if named is not None:
        ids, ends = np.sort(named), named.argsort().argsort().astype(np.int32).take(ends)
    write_rows(vertex_file, "%s\n", np.arange(graph.n_vertices)[:, None], [ids], threads)
    tails, heads = ends.T if graph.directed else (np.minimum(*ends.T), np.maximum(*ends.T))
    tails, heads, order, _ = sort_pairs(tails, heads, graph.weights is not None)
    if graph.weights is None:
        write_rows(edge_file, "%s %s\n", np.column_stack([tails, heads]), [ids, ids], threads)
    else:
        rows = np.column_stack([tails, heads, np.arange(len(tails)) if order is None else order])
        write_rows(edge_file, "%s %s %s\n", rows, [ids, ids, number_table(graph.weights)], threads)
    return ["the names"] * (graph.names is not None and named is None) + loops_left_out(graph)
