"""Count all motifs of one size by walking the connected sets of vertices.

This works for any colours of the vertices and edges, and for hypergraphs. The kernel is explained
in csrc/motifs/walk/connected_sets.h.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import Steps
from subconf._core.runtime import memory_limit, require_memory
from subconf._core.walk import Walk
from subconf.errors import SubconfError
from subconf.motifs.codes import Codebook, cells_of_keys, column_starts
from subconf.motifs.host import Host, renumbered
from subconf.motifs.hypergraphs import Hypergraph
from subconf.motifs.jobs import Job, estimated_steps
from subconf.motifs.spanning import Counts, all_copies
from subconf.structure.arrays import encode
from subconf.structure.atom import as_label
from subconf.structure.labels import require_known

MAX_SIZE = {False: 6, True: 5}  # The largest motifs, keyed by whether the graph is directed.

# The seconds that a step takes: in arrays, in a hash table, and more for counts per vertex.
_STEP, _HASHED_STEP, _PER_VERTEX_STEP = 1.4e-9, 7e-9, 15e-9
_STEPS_PER_FOURTH = 20  # The steps that a hyperedge with a fourth vertex takes as long as.
_CELL_BYTES = 24 * 4  # A thread has two tables, and each is copied when it grows.
_FEW_BITS = 22  # A table of codes this short cannot outgrow the memory.


def walk_job(
    network: Host | Hypergraph,
    book: Codebook,
    colours: NDArray[np.int32] | None,
    induced: bool,
    per_vertex: bool,
) -> Job[Counts]:
    """The job that returns the sorted keys of the motifs that occur, and their table of counts.

    `colours` comes from `vertex_colours`. The table has one row and a column for each motif, or a
    row for each vertex and a column for each orbit, in the order that the kernels give the orbits.
    """
    form = book.format
    host = network if isinstance(network, Host) else Host(network.pairs)
    graph, larger = host.graph, () if isinstance(network, Host) else network[1:]
    if book.layers and graph.n_edges:
        if graph.layers is None:
            raise SubconfError("the motifs have layers, and the graph has none")
        _require_known(host.layer_codes[0], book.layers, "layer")
    walk = Walk(form, host.adjacency(tuple(book.layers)), colours, *larger)

    def run(threads: int, done: Steps | None) -> Counts:
        max_cells = (
            2**62 if form.bits <= _FEW_BITS else memory_limit() // (_CELL_BYTES * (threads + 1))
        )
        cells = walk(threads, max_cells, None if per_vertex else done)
        if cells is None:
            raise SubconfError("the motifs have 2^63 copies or more, which is past the limit")
        keys = form.keys(cells)
        order = keys.argsort()
        keys, table = keys[order], cells[order, 2].astype(np.int64)[None]
        if per_vertex:
            first = column_starts(form, keys, True)
            what = f"counting {first[-1]:,} orbits at each of {graph.n_vertices:,} vertices"
            require_memory(16 * graph.n_vertices * int(first[-1]), what)
            table, cells = np.zeros((graph.n_vertices, first[-1]), np.int64), cells_of_keys(keys)
            cells[:, 2] = first[:-1]
            if len(keys):
                walk(threads, max_cells, done, cells, table)
        return (keys, table) if induced else all_copies(form, keys, table, per_vertex)

    def seconds(steps: float, more: float = 0) -> float:
        step = _HASHED_STEP if steps and not walk.in_pages else _STEP
        return (step * host.slowdown + _PER_VERTEX_STEP * per_vertex) * (steps + more)

    estimate = partial(estimated_steps, host, form.order, partial(walk.steps, per_vertex))
    steps = estimate()
    fourth = network.steps() if isinstance(network, Hypergraph) and form.order == 4 else 0
    omitted = () if steps else (lambda: seconds(estimate(even_if_quick=True)),)
    return Job(run, seconds(steps, _STEPS_PER_FOURTH * fourth), steps + fourth, omitted)


def vertex_colours(labels: NDArray[Any] | None, book: Codebook) -> NDArray[np.int32] | None:
    """The colour that each vertex has in codes."""
    if labels is None:
        return None
    distinct, codes = encode(labels)
    if distinct.tolist() != list(book.labels):
        _require_known(distinct, book.labels, "label")
        codes = renumbered(distinct, codes, book.labels)
    return codes << book.label_shift if book.label_shift else codes


def _require_known(values: NDArray[Any], known: Collection[Any], noun: str) -> None:
    require_known(map(as_label, values.tolist()), known, noun, "the observed graph")
