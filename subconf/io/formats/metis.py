"""Read and write the graph files of METIS, which KaHIP, NetworKit and the DIMACS challenges share.

The header gives the numbers of vertices and edges. Then each vertex has a line that lists its
neighbours, counting from 1. The format has no place for names, so they go in comments.
"""

from __future__ import annotations

import re
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sorting
from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.formats.edge_list_writer import is_numbered, loops_left_out, refuse_layers
from subconf.io.formats.name_comments import FROM_ZERO, listed_names, write_names
from subconf.io.records import Options, Records
from subconf.io.tables.numbering import numbered_names
from subconf.io.tables.rows import write_rows
from subconf.io.text_blocks import blocks_of, decode
from subconf.structure.arrays import encode
from subconf.structure.entries import summed
from subconf.structure.graph import Graph
from subconf.structure.pairs import pack_pair

_COMMENT = re.compile(rb"(?m)^%.*\n")
# The three flags say whether vertices have sizes, vertices have weights, and edges have weights.
_HEADER = re.compile(rb"\s*(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,3}))?)?\s*")


def read_metis(stream: IO[bytes], options: Options) -> Records:
    comments: list[str] = []
    try:
        records = _records(*_numbers(stream, comments))
    except ValueError as error:
        raise SubconfError(
            f"it is not valid METIS: {error}. If it has an edge on each line, name the format "
            "'edgelist'"
        ) from None
    if (names := listed_names(comments, len(records.names))) is not None:
        records.names = names
    elif FROM_ZERO in comments:
        records.names = numbered_names(0, len(records.names))
    return records


def _numbers(
    stream: IO[bytes], comments: list[str]
) -> tuple[re.Match[bytes], NDArray[Any], NDArray[np.int64]]:
    """The header, the numbers below it, and how many each line has. `comments` is filled in."""
    header, values, lengths = None, [], []
    for _, data in blocks_of(stream):
        if b"%" in data:
            comments += (decode(line).strip() for line in _COMMENT.findall(data))
            data = _COMMENT.sub(b"", data)
        if header is None:
            line, _, data = data.lstrip().partition(b"\n")
            if line and not (header := _HEADER.fullmatch(line)):
                break
        found = Cells.split_ragged(data, ord(" "), b"")
        numbers: NDArray[Any] | None = found and found[0].integers()
        numbers = found[0].reals() if found and numbers is None else numbers
        if found is None or numbers is None or not np.isfinite(numbers).all():
            raise ValueError("it holds something other than numbers")
        values.append(numbers)
        lengths.append(found[1])
    if header is None:
        raise ValueError("it does not start with the numbers of vertices and edges")
    return header, np.concatenate(values), np.concatenate(lengths)


def _records(header: re.Match[bytes], values: NDArray[Any], lengths: NDArray[np.int64]) -> Records:
    """The graph in the lines below the header. A blank line is an isolated vertex."""
    n_vertices, n_edges = int(header[1]), int(header[2])
    if len(lengths) + 1 < n_vertices or lengths[n_vertices:].any():
        raise ValueError(f"it declares {n_vertices:,} vertices, but has {len(lengths):,} lines")
    lengths = np.append(lengths, 0)[:n_vertices]  # Editors remove a final blank line.
    sized, heavy, weighted = (flag == ord("1") for flag in (header[3] or b"").zfill(3))
    n_weights = heavy * max(int(header[4] or 1), 1)
    keys = ["size"] * sized + [f"weight{i + 1 if n_weights > 1 else ''}" for i in range(n_weights)]

    degrees, odd = np.divmod(lengths - len(keys), 1 + weighted)
    if (bad := (degrees < 0) | (odd > 0)).any():
        raise ValueError(f"vertex {bad.argmax() + 1} lacks a weight")
    own = (lengths.cumsum() - lengths)[:, None] + np.arange(len(keys))
    entries = (np.delete(values, own.ravel()) if keys else values).reshape(-1, 1 + weighted)
    tails, heads = np.arange(n_vertices, dtype=np.int32).repeat(degrees), entries[:, 0] - 1
    bad = (heads < 0) | (heads >= n_vertices) | (heads.dtype.kind == "f" and heads % 1 != 0)
    if bad.any():
        raise ValueError(
            f"vertex {tails[bad.argmax()] + 1} has the neighbour {heads[bad.argmax()] + 1:.15g}, "
            f"but the vertices count from 1 to {n_vertices:,}"
        )
    heads = heads.astype(np.int32, copy=False)
    weights = entries[:, 1].astype(np.float64) if weighted else None
    up, down = (tails <= heads).nonzero()[0], (tails >= heads).nonzero()[0]
    edges = np.column_stack([tails[up], heads[up]])
    there, back = pack_pair(*edges.T), pack_pair(heads[down], tails[down])
    one, other = sorting(there), sorting(back)
    if not np.array_equal(there[one], back[other]):
        raise ValueError("some edge is not listed at both of its ends")
    if weights is not None and not np.array_equal(weights[up[one]], weights[down[other]]):
        # The repeats of an edge may stand in another order at its other end.
        one, other = np.lexsort((weights[up], there)), np.lexsort((weights[down], back))
        if not np.array_equal(weights[up[one]], weights[down[other]]):
            raise ValueError("some edge has different weights at its two ends")
    if n_edges not in (len(up), len(tails) // 2):  # Programs differ in how they count loops.
        raise ValueError(f"it declares {n_edges:,} edges, but has {len(up):,}")
    records = Records(edges, numbered_names(1, n_vertices), False)
    records.weights = None if weights is None else weights[up]
    for key, column in zip(keys, values[own].T, strict=True):
        records.vertex_attributes[key] = column if (column % 1).any() else column.astype(np.int64)
    return records


def write_metis(graph: Graph, stream: IO[bytes], threads: int) -> list[str]:
    """METIS allows no loops, and only positive integers as weights."""
    refuse_layers(graph, "METIS")
    if graph.directed:
        raise SubconfError("METIS cannot hold arcs; make the graph undirected, or write .mtx")
    weights, n_vertices = graph.weights, graph.n_vertices
    left_out = loops_left_out(graph)
    if weights is not None and not ((weights >= 1) & (weights < 2**53) & (weights % 1 == 0)).all():
        weights, left_out = None, ["the weights, which are not all positive integers", *left_out]
    if not is_numbered(graph, 1):
        write_names(graph, stream)
    stream.write(f"{n_vertices} {graph.n_edges}{' 1' * (weights is not None)}\n".encode())

    # Each row is a neighbour, and the text that follows it: a space, or else the line feeds that
    # lead to the next vertex with a neighbour.
    tails, heads, _ = graph._entries(weights=False, loops=False)
    arcs = summed(tails, heads, None if weights is None else np.tile(weights, 2))
    kind = np.int32 if weights is None else np.int64
    rows = np.zeros((len(tails), 2 + (weights is not None)), kind)
    rows[:, 0] = arcs.columns + 1
    if weights is not None:
        rows[:, 1] = arcs.values
    degrees = np.bincount(arcs.rows, minlength=n_vertices)
    linked = degrees.nonzero()[0]
    stream.write(b"\n" * int(linked[0] if len(linked) else n_vertices))
    gaps, after = encode(np.append(linked[1:], n_vertices)[: len(linked)] - linked)
    rows[degrees.cumsum()[linked] - 1, -1] = after + 1
    endings = Cells.of([" ", *("\n" * gap for gap in gaps.tolist())])
    line = " ".join(["%s"] * (rows.shape[1] - 1)) + "%s"
    write_rows(stream, line, rows, [*[None] * (rows.shape[1] - 1), endings], threads)
    return left_out
