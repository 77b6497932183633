"""Write HIF, the Hypergraph Interchange Format."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.io.formats.hyperedges import hyperedges, is_hypergraph
from subconf.io.tables.rows import Table, json_table, number_table, write_rows
from subconf.structure.arrays import encode
from subconf.structure.atom import as_label
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph
from subconf.structure.hyperedge import Shape

Part = tuple[str, NDArray[Any], list[Table]]  # What `write_rows` takes.


def write_hif(data: Graph | Configuration, stream: IO[bytes], threads: int) -> None:
    """Write a hypergraph. A graph's loop is a hyperedge of one vertex, marked as a "loop"."""
    if isinstance(data, Configuration) and not is_hypergraph(data):
        data = data.project()
    names, vertices = json_table(data.names), np.arange(data.n_vertices)
    nodes: Part = '{"node": "%s"}', vertices[:, None], [names]
    if attributes := data.vertex_attributes:
        keys = list(map(str, attributes))
        values = zip(*(column.tolist() for column in attributes.values()), strict=True)
        own = Cells.of([_attributes(dict(zip(keys, row, strict=True))) for row in values])
        nodes = '{"node": "%s"%s}', np.column_stack([vertices, vertices]), [names, own]
    directed = data.directed if isinstance(data, Graph) else data.atoms.directed
    edges: list[Part] = []
    incidences: list[Part] = []
    done = 0
    for shape, rows, weights in _groups(data):
        numbers, done = np.arange(done, done + len(rows)), done + len(rows)
        is_loop = (isinstance(data, Graph) and shape.order == 1) or None
        rest = _attributes({"layer": shape.layer, "loop": is_loop}).replace("%", "\\u0025")
        if weights is None:
            edges.append((f'{{"edge": %s{rest}}}', numbers[:, None], [None]))
        else:  # HIF has a field for the weight, but XGI finds it only among the attributes.
            rest = f"{rest[:-1]}, " if rest else ', "attrs": {'
            cells, codes = number_table(weights), np.arange(len(weights))
            line = f'{{"edge": %s, "weight": %s{rest}"weight": %s}}}}'
            edges.append((line, np.column_stack([numbers, codes, codes]), [None, cells, cells]))
        ends = [(i, ', "direction": "tail"' * directed) for i in range(shape.tails + shape.both)]
        ends += [(i, ', "direction": "head"') for i in range(shape.tails, shape.order)] * directed
        line = ",\n".join(f'{{"edge": %s, "node": "%s"{direction}}}' for _, direction in ends)
        pairs = np.column_stack([column for i, _ in ends for column in (numbers, rows[:, i])])
        incidences.append((line, pairs, [None, names] * len(ends)))

    stream.write(f'{{"network-type": "{"directed" if directed else "undirected"}"'.encode())
    for key, parts in (("nodes", [nodes]), ("edges", edges), ("incidences", incidences)):
        stream.write(f',\n"{key}": ['.encode())
        for i, (line, entries, tables) in enumerate(part for part in parts if len(part[1])):
            write_rows(stream, f"{',' * (i > 0)}\n{line}", entries[:1], tables)
            write_rows(stream, f",\n{line}", entries[1:], tables, threads)
        stream.write(b"]")
    stream.write(b"}\n")


def _groups(
    data: Graph | Configuration,
) -> Iterator[tuple[Shape, NDArray[np.int32], NDArray[np.float64] | None]]:
    """The hyperedges of each shape, with their weights."""
    if isinstance(data, Configuration):
        done = 0
        for shape, rows in hyperedges(data):
            own, done = slice(done, done + len(rows)), done + len(rows)
            yield shape, rows, None if data._weights is None else data._weights[own]
        return
    edge = Shape(1, 0, 1) if data.directed else Shape(0, 2, 0)
    if data.layers is None:
        yield edge, data.edges, data.weights
    else:
        layers, codes = encode(data.layers)
        parts = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum())
        for layer, at in zip(layers.tolist(), parts, strict=False):
            weights = None if data.weights is None else data.weights[at]
            yield edge._replace(layer=as_label(layer)), data.edges[at], weights
    yield Shape(0, 1, 0), data.loops[:, None], data.loop_weights


def _attributes(values: dict[str, Any]) -> str:
    known = {
        key: value
        for key, value in values.items()
        if value is not None and not (isinstance(value, float) and not math.isfinite(value))
    }
    return f', "attrs": {json.dumps(known, default=str)}' if known else ""
