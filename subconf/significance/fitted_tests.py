"""The samples behind the p-values, for every kind of null that may be fitted to the graph.

`calibration` explains why such a null's own samples will not do, and covers the ensembles. This
module adds the matrices of probabilities and the models with strengths.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import sample_seeds
from subconf.ensembles.base import Model
from subconf.models.weighted import Weighted, strengths_of
from subconf.significance.calibration import Test, calibrated_values
from subconf.significance.columns import Measured
from subconf.significance.exact_strengths import Rounds, moved_weights, rounds_of_cycles
from subconf.significance.probabilities import Probabilities
from subconf.significance.sampling import Chains, Measure, Sampling
from subconf.structure.configuration import merge_layers
from subconf.structure.graph import Graph

_JITTER = 1e-7  # Weights that are all equal would leave some statistics undefined.


def own_test(
    model: Model, own: NDArray[Any], sampling: Sampling, rng: np.random.Generator
) -> Test | None:
    """What to rank the observed values among; None if the model's `own` samples will do."""
    if isinstance(model, Weighted):
        return _with_exact_strengths(model, len(own) - 1, sampling, rng)
    if isinstance(model, Probabilities):
        return _with_exact_degrees(model, len(own) - 1, sampling, rng)
    return calibrated_values(model, own, sampling, rng)


def _with_exact_degrees(
    model: Probabilities, n_samples: int, sampling: Sampling, rng: np.random.Generator
) -> Test | None:
    """If the matrix was fitted to the graph's degrees, test against its graphs that have them."""
    if not model._was_fitted_to(graph := merge_layers(sampling.graph)):
        return None
    seeds = sample_seeds(n_samples, rng)
    start = model._swapped(graph.edges, seeds.stop)  # It is its own reverse.
    values = sampling.values_from(partial(_swapped, model, start), seeds)
    sampling.chains.append(Chains(exchangeable=True, unmeasured=True))
    return Test(values, "further samples of the matrix's graphs that have the network's degrees")


def _swapped(model: Probabilities, start: NDArray[np.int32], seed: int, _: int) -> list[Graph]:
    return [Graph._trusted(model._swapped(start, seed), model.n_vertices, model.directed)]


def _with_exact_strengths(
    model: Weighted, n_samples: int, sampling: Sampling, rng: np.random.Generator
) -> Test | None:
    """If the model has the graph's strengths, add up two variations that need no fitted rates.

    One redraws the weights on the graph's own edges. The other redraws the edges, with all weights
    alike. If the null holds, the graph is one sample like any other in each of them.
    """
    graph = sampling.graph
    if graph.weights is None or not graph.n_edges or (graph.weights <= 0).any():
        return None
    if not np.allclose(np.sort(model.strengths, None), np.sort(strengths_of(graph)), 1e-9, 0):
        return None
    flat = partial(_measured_flat, sampling.measure, float(np.exp(np.log(graph.weights).mean())))
    of_edges = replace(sampling, measure=flat, observed=flat(graph, 1))
    edges = of_edges.values(model.topology, sample_seeds(n_samples, rng))
    if (exact := own_test(model.topology, edges, of_edges, rng)) is not None:
        edges = exact.values
    seeds, rounds = sample_seeds(n_samples, rng), rounds_of_cycles(graph, rng)
    start = moved_weights(graph.weights, rounds[::-1], seeds.stop)
    weights = sampling.values_from(partial(_reweighed, graph, start, rounds), seeds)
    return Test(
        weights + (edges - edges[0]),
        "further samples, which redraw the weights with exact strengths, and apart from that the "
        "edges",
    )


def _measured_flat(measure: Measure, weight: float, graph: Graph, threads: int) -> Measured:
    """What is measured if all edges have nearly the same weight."""
    seed = int((graph.edges.astype(np.int64).prod(axis=1) % 2**20).sum())
    jitter = _JITTER * np.random.default_rng(seed).standard_normal(graph.n_edges)
    return measure(_with_weights(graph, weight * (1 + jitter)), threads)


def _reweighed(
    graph: Graph, start: NDArray[np.float64], rounds: Rounds, seed: int, _: int
) -> list[Graph]:
    return [_with_weights(graph, moved_weights(start, rounds, seed))]


def _with_weights(graph: Graph, weights: NDArray[np.float64]) -> Graph:
    edges, attributes = graph.edges, graph.vertex_attributes
    own = Graph._trusted(
        edges, graph.n_vertices, graph.directed, graph.names, graph.layers, attributes
    )
    own.hyperedges = graph.hyperedges
    return own._carrying(weights, graph.loops, graph.loop_weights)
