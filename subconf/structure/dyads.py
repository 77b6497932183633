"""Dyads: all the edges between one pair of vertices, in every layer and direction, as one copy."""

from __future__ import annotations

import numpy as np

from subconf._core.sorting import rank_in_rows
from subconf.structure.atom import shared_atom
from subconf.structure.configuration import Configuration, merge_copies
from subconf.structure.grouping import row_groups


def join_dyads(config: Configuration) -> Configuration:
    """Turn a configuration of single edges into one with a copy for each dyad.

    Each pattern of layers and directions that occurs becomes an atom on two positions.
    """
    if not len(config.slots):  # Its one atom is kept, as it says whether the graph is directed.
        return config
    directed, edges = config.atoms.directed, config.slots.reshape(-1, 2)
    kinds = [(*ends, *atom.edges[0][2:]) for atom in config.atoms for ends in ((0, 1), (1, 0))]
    tails, heads = edges.T
    kind = (2 * np.arange(len(config.atoms), dtype=np.int32)).repeat(config.counts)
    kind += (tails > heads) & directed
    pairs = np.column_stack([np.minimum(tails, heads), np.maximum(tails, heads)])
    dyads = row_groups(pairs)
    # A row for each dyad lists its kinds of edge. They count from 1, and 0 pads the short rows.
    sizes = dyads.sizes
    held = np.zeros((len(sizes), sizes.max()), np.int32)
    held[np.arange(held.shape[1]) < sizes[:, None]] = kind.take(dyads.order) + 1
    held = rank_in_rows(held, np.arange(len(kinds) + 1, dtype=np.int32), [0] * held.shape[1])[0]
    alike = row_groups(held)
    patterns = (tuple(kinds[k - 1] for k in row if k) for row in held[alike.first].tolist())
    atoms = (shared_atom(pattern, directed) for pattern in patterns)
    copies = merge_copies(zip(atoms, alike.split(pairs.take(dyads.first, axis=0)), strict=True))
    return Configuration(copies, config.n_vertices, config.names)
