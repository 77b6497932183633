"""The probability of an observed configuration or graph."""

from __future__ import annotations

import math

import numpy as np

from subconf._core.runtime import Seed
from subconf.ensembles.canonical.classes import Floats
from subconf.ensembles.canonical.solution import Solution
from subconf.ensembles.constraints.align import aligned
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.from_data import pool_degrees
from subconf.ensembles.constraints.overlaps import find_clash
from subconf.ensembles.entropy.multiplicities import log_multiplicities
from subconf.ensembles.probability.copies import copies_in
from subconf.ensembles.probability.covers import covers_of
from subconf.ensembles.probability.sweeps import Sum
from subconf.ensembles.probability.weights import weight_of_covers
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

# Data that has a forbidden copy, or lacks a forced one, moves the counts and degrees by -1 or
# further along `Solution.recession`. Other data moves them by 0, but for rounding.
_IMPOSSIBLE = -0.05


def log_probability(c: Constraints, fit: Solution, data: Configuration) -> float:
    """The log-probability of a configuration, from how far its degrees lie from the targets."""
    config = aligned(data, c)
    if config is None or config.counts[c.counts == 0].any():
        return -math.inf
    stubs = fit.classes.stubs_by_term(*pool_degrees(config, c.position_pool))
    if stubs is None:
        return -math.inf
    excess = np.concatenate([stubs, config.counts[fit.atoms]]) - fit.targets
    parallel = find_clash(config, False) is not None
    if (parallel and not fit.multi) or (fit.recession * excess).sum() < _IMPOSSIBLE:
        return -math.inf
    total = float((fit.parameters * excess).sum() - fit.part_entropy.sum())
    return min(total - (log_multiplicities(config) if parallel else 0), 0.0)


def graph_log_probability(
    c: Constraints, fit: Solution, graph: Graph, rng: Seed, threads: int
) -> Sum:
    """The log-probability of a graph on the model's vertices.

    That is the total weight of its covers, divided by the total weight of all configurations.
    """
    from scipy.special import exprel

    families = copies_in(graph, c, threads)

    def by_copy(vector: Floats) -> Floats:
        """For each copy, the sum of the coordinates of its atom and of its vertices' terms."""
        of_atom = fit._by_atom(vector, 0)
        sums = (
            of_atom[own.atom] + vector[fit.classes.terms_at(own.pools, own.rows)].sum(axis=1)
            for own in families
        )
        return np.concatenate([np.empty(0), *sums])

    log_weight, recession = by_copy(fit.parameters), by_copy(fit.recession)
    forced, allowed = recession > -_IMPOSSIBLE, recession > _IMPOSSIBLE
    if recession[forced].sum() - fit.recession @ fit.targets < _IMPOSSIBLE:
        return Sum(-math.inf)  # Some forced copy lies outside the graph.
    if fit.multi:  # All multiplicities from 1 up have the weight exp(w) - 1 together.
        log_weight += np.exp(log_weight) + np.log(exprel(-np.exp(log_weight)))
    covers = weight_of_covers(
        covers_of(graph, c, families, False),
        forced.astype(np.int64),
        allowed.astype(np.int64),
        lambda copies, taken: log_weight[copies] * taken,
        rng,
        threads,
    )
    log_total = fit.part_entropy.sum() + fit.parameters @ fit.targets
    return Sum(covers.log - float(log_total), covers.variance)
