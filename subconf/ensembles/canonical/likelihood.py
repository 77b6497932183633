"""The probability of observed data, and the sizes that information criteria need."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from subconf.ensembles.aligned import aligned, renumbered
from subconf.ensembles.canonical.solution import Solution
from subconf.ensembles.constraints import FIXED, Constraints
from subconf.ensembles.observed import pool_degrees
from subconf.ensembles.start import find_clash
from subconf.errors import SubconfError
from subconf.structure.arrays import encode
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.graph import Graph
from subconf.structure.table import AtomTable

_OFF_THE_FACE = -0.05  # A forbidden or a missing copy moves the statistics by -1 or more.


def log_probability(c: Constraints, fit: Solution, data: Configuration) -> float:
    config = aligned(data, c)
    if config is None or config.counts[c.counts == 0].any():
        return -math.inf
    stubs = fit.classes.stubs_by_term(*pool_degrees(config, c.position_pool))
    if stubs is None:
        return -math.inf
    excess = np.concatenate([stubs, config.counts[fit.atoms]]) - fit.targets
    parallel = find_clash(config, False) is not None
    if (parallel and not fit.multi) or (fit.recession * excess).sum() < _OFF_THE_FACE:
        return -math.inf
    total = float((fit.parameters * excess).sum() - fit.part_entropy.sum())
    return min(total - (_log_multiplicities(config) if parallel else 0), 0.0)


def _log_multiplicities(config: Configuration) -> float:
    """The sum of ln k! over the copies that are there k times."""
    total = 0.0
    for shape, span in config.atoms.spans():
        rows = config.rows(span, shape.order).astype(np.int64)
        atom = np.repeat(np.arange(span.start, span.stop), config.counts[span])
        # A copy is its atom, the orbit of each of its vertices, and its edges in each layer.
        keys = [atom[:, None], np.sort(rows << 31 | np.array(shape.orbit_of), axis=1)]
        for layer in Counter(edge[2:] for edge in shape.edges):
            ends = rows[:, np.array([edge[:2] for edge in shape.edges if edge[2:] == layer])]
            ends = ends if shape.directed else np.sort(ends, axis=2)
            keys.append(np.sort(ends[:, :, 0] << 31 | ends[:, :, 1], axis=1))
        repeats = np.unique(np.hstack(keys), axis=0, return_counts=True)[1]
        total += sum(math.lgamma(k + 1) for k in repeats[repeats > 1].tolist())
    return total


def only_cover(c: Constraints, fit: Solution, graph: Graph) -> Configuration:
    """The one configuration of the model's atoms that can project to the graph."""
    config = renumbered(as_configuration(graph), c)
    shapes = [shape for shape, span in c.atoms.spans() if c.counts[span].any()]
    plain = all(shape.order == 2 and len(shape.edges) == 1 for shape in shapes)
    plain = (
        plain and not fit.multi and (c.atoms.layered == config.atoms.layered or not graph.n_edges)
    )
    if plain and (c.blocks is not None or all(shape.vertex_labels is None for shape in shapes)):
        return config
    if plain and len(fit.atoms) == len(config.atoms) == 1:
        atom, pools = c.atoms[fit.atoms[0]], c.pools_of(fit.atoms[0])
        rows, tail = config.slots.reshape(-1, 2), atom.edges[0][0]
        if atom.directed or len(atom.orbits) == 1:
            rows = rows[:, [tail, 1 - tail]]
        elif not fit.classes.pool_terms[pools[0], 2] and pools[0] != pools[1]:
            first = fit.classes.spread(pools[0], np.ones(fit.n_terms, bool))
            rows = np.where(first[rows[:, :1]], rows, rows[:, ::-1])
        else:
            plain = False
        if plain and atom.labelled(None) == config.atoms[0]:
            return Configuration.trusted(
                AtomTable([atom]), config.counts, rows.ravel(), c.n_vertices
            )
    raise SubconfError(
        "the cover of a graph is ambiguous in this model: its likelihood is a sum over all "
        "configurations that project to it (Eq. 6); pass one as a Configuration"
    )


def n_parameters(c: Constraints, fit: Solution) -> int:
    """One for each degree that is stated, zero or not, and each count that they do not imply."""
    classes = fit.classes
    used = (c.pool_kind == FIXED) & (classes.pool_part >= 0)
    pool_part, overlapping = classes.pool_part[used], classes.pool_terms[used, 2] > 0
    n_parts = len(fit.part_entropy)
    extra_counts = np.diff(fit.atom_start) - np.bincount(pool_part, minlength=n_parts)
    if c.blocks is None:  # The pools of a part that do not overlap share out the vertices.
        degrees = c.n_vertices * (overlapping.sum() + len(np.unique(pool_part[~overlapping])))
    else:
        code = encode(c.blocks)[1]
        pool = np.repeat(np.arange(c.n_pools), np.diff(c.pool_start))
        met = np.unique((pool << 31 | code[c.vertices])[used[pool]])
        degrees = np.bincount(code)[met & (2**31 - 1)].sum()
    return int(degrees + np.maximum(extra_counts, 0).sum() + (c.counts == 0).sum())


def n_observations(c: Constraints) -> int:
    """The pairs of vertices in each layer: ordered if directed, across the sides if bipartite."""
    if c.blocks is not None and len(c.atoms) == 1 and c.atoms.orders[0] == 2:
        sides = np.bincount(encode(c.blocks)[1]).tolist()
        if len(sides) == len(set(c.atoms[0].vertex_labels or ())) == 2:
            return math.prod(sides)
    pairs = c.n_vertices * (c.n_vertices - 1) // (1 if c.atoms.directed else 2)
    return pairs * max(len(c.atoms.layers), 1)
