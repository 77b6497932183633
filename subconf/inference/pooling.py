"""A model from an edge-disjoint cover whose stubs have each been put in a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints import Constraints
from subconf.ensembles.observed import observed_constraints
from subconf.inference.covers import Rows, gather
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph


class Pooled(NamedTuple):
    """Copies of an atom, with a class for each stub. Pools of classes from 0 up are local."""

    atom: Atom
    rows: Rows
    classes: NDArray[np.int64]
    whole: bool = False  # Whether it is a community, kept as it is.


def pooled_constraints(graph: Graph, parts: Sequence[Pooled]) -> tuple[Constraints, Configuration]:
    """Constraints on the graph's vertices, and the cover with its atoms labelled by their pools.

    Stubs share a pool if they have one class and bring their vertex the same edges, whatever
    their atoms. So every sample has the cover's degrees.
    """
    n, roles, keys = graph.n_vertices, dict[tuple[object, ...], int](), [np.empty(0, np.int64)]
    for atom, _, classes, _ in parts:
        role = [roles.setdefault(edges, len(roles)) for edges in _edges_by_position(atom)]
        keys.append((classes << 24 | role).ravel())
    pool_keys, pools = np.unique(np.concatenate(keys), return_inverse=True)

    # A vertex has a stand-in for each of its pools, so the pools are blocks of stand-ins.
    vertices = np.concatenate([keys[0], *(part.rows.ravel() for part in parts)])
    members, stand_ins = np.unique(pools * n + vertices, return_inverse=True)
    pool, vertex = np.divmod(members, max(n, 1))
    split = np.split(stand_ins.astype(np.int32), np.cumsum([p.rows.size for p in parts], dtype=int))
    copies = [(p.atom, s.reshape(p.rows.shape)) for p, s in zip(parts, split, strict=False)]
    stand_in_graph = Graph.trusted(graph.edges[:0], len(members), graph.directed)
    held, start = observed_constraints(gather(copies, stand_in_graph), "total", pool)

    vertex = vertex.astype(np.int32)
    held = replace(
        held,
        vertices=vertex[held.vertices],
        n_vertices=n,
        names=graph.names,
        blocks=None,
        local_pools=pool_keys >= 0,
    )
    return held, Configuration.trusted(held.atoms, held.counts, vertex[start.slots], n, graph.names)


def _edges_by_position(atom: Atom) -> list[tuple[object, ...]]:
    """For each position of an atom in one layer: that layer, and its edges out, in and mutual."""
    u, v = np.array([edge[:2] for edge in atom.edges]).T
    mutual = np.isin(u * atom.order + v, v * atom.order + u)
    ends = (u, v, u[mutual]) if atom.directed else (np.concatenate([u, v]),)
    counts = np.column_stack([np.bincount(end, minlength=atom.order) for end in ends])
    return [(atom.edges[0][2:], *row) for row in counts.tolist()]
