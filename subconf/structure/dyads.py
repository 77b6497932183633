"""Dyads: all the edges between one pair of vertices, in every layer and direction, as one copy."""

from __future__ import annotations

import numpy as np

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
    backward = (edges[:, 0] > edges[:, 1]) & directed
    kind = 2 * np.repeat(np.arange(len(config.atoms)), config.counts) + backward
    dyads = row_groups(pairs := np.sort(edges, axis=1))
    # A row for each dyad lists its kinds of edge. They count from 1, and 0 pads the short rows.
    held = np.zeros((len(dyads.sizes), dyads.sizes.max(initial=0)), np.int32)
    held[np.arange(held.shape[1]) < dyads.sizes[:, None]] = kind[dyads.order] + 1
    held.sort(axis=1)
    alike = row_groups(held)
    patterns = (tuple(kinds[k - 1] for k in row if k) for row in held[alike.first].tolist())
    atoms = (shared_atom(pattern, directed) for pattern in patterns)
    copies = merge_copies(zip(atoms, alike.split(pairs[dyads.first]), strict=True))
    return Configuration(copies, config.n_vertices, config.names)
