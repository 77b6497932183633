"""From the counts of induced copies to those of all copies, for motifs that are given by keys.

A copy that need not be induced is an induced copy with some of its edges left out. So the copies
with j + 1 edges left out come from those with j by leaving out one more, and each arises in j + 1
ways. This visits only the motifs that occur, where a full table could have billions of rows.
"""

from __future__ import annotations

from itertools import combinations, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory
from subconf._core.walk import canonical
from subconf.errors import SubconfError
from subconf.motifs.codes import (
    OPPOSITE,
    WHOLE,
    Cells,
    Format,
    Keys,
    cells_of_codes,
    cells_of_keys,
    column_starts,
    columns_at,
)

# A motif with this many edges has about a million subgraphs, and each more edge doubles that.
MAX_EDGES = 20

Counts = tuple[Keys, NDArray[Any]]


def all_copies(form: Format, keys: Keys, table: NDArray[Any], per_vertex: bool) -> Counts:
    """Take sorted keys and their table of induced counts, and return the same for all copies."""
    masks = _edge_masks(form)
    held = sum(_has(cells_of_keys(keys), mask).astype(np.int64) for mask in masks)
    most_edges = int(np.max(held, initial=0))
    if most_edges > MAX_EDGES:
        raise SubconfError(
            f"some {form.order} vertices have {most_edges} edges among them, which hold millions "
            "of different motifs that are not induced; count induced motifs, or single atoms"
        )
    # A copy gives fewer than 2^most_edges others, and each arises in at most most_edges ways.
    fits = table.sum(axis=1, dtype=float).max(initial=0) * most_edges * 2.0**most_edges < 2.0**62
    levels = [(keys, table.T.astype(np.int64 if fits else object, order="C"))]
    for left_out in count(1):
        keys, ways = _without_one_edge(form, masks, *levels[-1], per_vertex)
        if not len(keys):
            break
        levels.append((keys, ways // left_out))
    keys = np.unique(np.concatenate([own for own, _ in levels]))
    first = column_starts(form, keys, per_vertex)
    total = _zeros(int(first[-1]), levels[0][1])
    for own, rows in levels:
        total[columns_at(first, np.searchsorted(keys, own))] += rows
    return keys, total.T


def _without_one_edge(
    form: Format, masks: Cells, keys: Keys, rows: NDArray[Any], per_vertex: bool
) -> Counts:
    """Leave out each edge in turn. There is a row of counts for each motif, or for each orbit."""
    cells = cells_of_keys(keys)
    require_memory(100 * len(keys) * MAX_EDGES, "counting the copies that are not induced")
    source, edge = np.nonzero(np.column_stack([_has(cells, mask) for mask in masks]))
    smaller, _, new_orbits = canonical(form, cells[source] ^ masks[edge])
    connected = (smaller[:, 0] | smaller[:, 1]) > 0
    source, new_orbits = source[connected], new_orbits[connected]
    new_keys, target = np.unique(form.keys(smaller[connected]), return_inverse=True)
    first = column_starts(form, new_keys, per_vertex)
    result = _zeros(int(first[-1]), rows)
    if not per_vertex:
        np.add.at(result[:, 0], target, rows[source, 0])
        return new_keys, result
    # A vertex of an orbit stands at any one of its positions. Take the first, for all edges alike.
    orbits, old_first = canonical(form, cells)[2], column_starts(form, keys, True)
    for position in range(form.order):
        leads = (orbits[:, :position] != orbits[:, position, None]).all(axis=1)[source]
        old = (old_first[source] + orbits[source, position])[leads]
        new = (first[target] + new_orbits[:, position])[leads]
        for i, j in zip(old.tolist(), new.tolist(), strict=True):
            result[j] += rows[i]
    return new_keys, result


def _edge_masks(form: Format) -> Cells:
    """The bits of each edge, arc or hyperedge that a motif can have."""
    masks, blank = [], [0] * form.order
    for u, v in combinations(range(form.order), 2):
        for bit in range(form.link_bits):
            links = form.no_links()
            links[u][v] = 1 << bit
            masks.append(form.pack(blank, links))
    if form.hypergraph:
        marks = [[OPPOSITE * (u == v) for u in range(form.order)] for v in range(form.order)]
        masks += [form.pack(own, form.no_links()) for own in (*marks, [WHOLE] * form.order)]
    return cells_of_codes(masks)


def _has(cells: Cells, mask: Cells) -> NDArray[np.bool_]:
    return (cells[:, 0] & mask[0] | cells[:, 1] & mask[1]) > 0


def _zeros(n_rows: int, like: NDArray[Any]) -> NDArray[Any]:
    # The levels are all held until they are summed, and several are about as large as this one.
    require_memory(64 * n_rows * like.shape[1], "counting the copies that are not induced")
    return np.zeros((n_rows, like.shape[1]), like.dtype)
