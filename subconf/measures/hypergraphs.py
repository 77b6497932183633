"""What a hypergraph has beyond its projection: nested hyperedges, and motifs of its own."""

from __future__ import annotations

import math

import numpy as np

from subconf.motifs.counts import count_motifs
from subconf.structure.arrays import starts
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration

# Motifs that have only pairs are named by them too, which tells them from the projection's.
_OF_PAIRS = {"path-3": "0-1,0-2", "triangle": "0-1,0-2,1-2"}
NOTE = "a name such as 0-1-2,0-1 lists a motif's hyperedges; the other motifs are the projection's"


def is_hyperedge(atom: Atom) -> bool:
    """Whether every two vertices are joined, or with directions every tail to every head."""
    if atom.vertex_labels or len(atom.layers) > 1:
        return False
    if not atom.directed:
        return atom._n_edges == math.comb(atom.order, 2)
    tails, heads = (set(ends.tolist()) for ends in atom._ends().T)
    return atom._n_edges == len(tails) * len(heads) - len(tails & heads)


def nested_share(config: Configuration) -> float:
    """The share of the hyperedges' subsets, of two or more with one vertex fewer, that are such."""
    sizes = config.atoms.orders.repeat(config.counts)
    # A set is known by the sum of a random number for each of its vertices.
    numbers = np.random.default_rng(0).integers(1 << 62, size=config.n_vertices)[config.slots]
    keys = np.add.reduceat(numbers, starts(sizes)[:-1])
    subsets = np.sort((keys.repeat(sizes) - numbers)[sizes.repeat(sizes) > 2])
    keys.sort()
    is_nested = keys.take(keys.searchsorted(subsets), mode="clip") == subsets
    return float(is_nested.mean()) if len(subsets) else 0.0


def motifs_per_vertex(config: Configuration, threads: int | None) -> dict[str, float]:
    """The motifs of three vertices, unless the hyperedges have directions or layers."""
    if config.atoms.directed or config.atoms.layered:
        return {}
    counts = count_motifs(config, 3, threads=threads).to_dict()
    return {_OF_PAIRS.get(name, name): count / config.n_vertices for name, count in counts.items()}
