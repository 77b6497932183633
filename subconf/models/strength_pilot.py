"""Find the probabilities of a model's edges, on which `strength_fit` fits the weights' rates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory, sample_seeds
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.canonical import pairs
from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.conditioned import Conditioned
from subconf.errors import SubconfError
from subconf.models.strength_fit import Classes, Floats, Pairs, fitted_rates, mean_strengths
from subconf.structure.arrays import encode
from subconf.structure.grouping import groups
from subconf.structure.names import describe_vertex
from subconf.structure.pairs import edge_keys, pack_pair, unpack_pair

# The samples that measure the edges' probabilities have about this many edges in all.
_PILOT_EDGES, _LEAST_PILOTS, _MOST_PILOTS = 1 << 23, 32, 2000
_MOST_CLASSES = 2000
_BYTES_PER_PILOT_EDGE = 100  # If there are no classes, and nearly every edge is a pair of its own.
_MOST_ERROR = 0.2  # Of a mean strength, relative to it.


class Fit(NamedTuple):
    """Each end's rate, which is infinite at the strength 0, and its strength's relative error."""

    rates: Floats
    errors: Floats


def fit_to_pilot(model: Model, strengths: Floats, pilot: Pilot) -> Fit:
    """Fit the rates to the whole pilot, and see what strengths they give on half of it.

    Half of a pilot differs from the whole about as much as the whole does from the truth.
    """
    active, n = strengths > 0, model.n_vertices
    number = np.cumsum(active) - 1
    supports: list[Pairs] | list[Classes]
    degrees: NDArray[Any]
    if (found := _classes(model, pilot)) is None:
        first, second, means = _pooled_pairs(model, pilot)
        kept = active[first] & active[second]
        supports = [Pairs(number[first[kept]], number[second[kept]], own[kept]) for own in means]
        *ends, edges = supports[0]
        degrees = np.bincount(np.append(*ends), np.tile(edges, 2), active.sum())
    else:
        of_end, means = found
        twin, n_senders = np.arange(len(strengths)), len(means[0]) * model.directed
        if model.directed:
            of_end, twin = np.append(of_end, of_end + n_senders), np.roll(twin, n)
            means = [np.block([[0 * own, own], [own.T, 0 * own]]) for own in means]
        twin = np.where(active[twin], number[twin], number)[active]
        used, of_end = encode(of_end[active])
        n_senders = int(np.sum(used < n_senders))
        supports = [Classes(of_end, own[np.ix_(used, used)], twin, n_senders) for own in means]
        edges = supports[0].edges
        degrees = (edges @ np.bincount(of_end, minlength=len(used)))[of_end]
        degrees -= edges[of_end, of_end[twin]]
    if (degrees <= 0).any():
        vertex = describe_vertex(int(np.flatnonzero(active)[degrees.argmin()] % n), model.names)
        raise SubconfError(f"{vertex} has a strength, and the model gives it no edge to carry that")
    rates, errors = np.full(len(strengths), np.inf), np.zeros(len(strengths))
    rates[active] = fitted_rates(strengths[active], degrees.astype(np.float64), supports[0])
    if len(supports) > 1 and active.any():
        errors[active] = np.abs(mean_strengths(rates[active], supports[1]) / strengths[active] - 1)
    return Fit(rates, errors)


def misfit_in_words(errors: Floats, model: Model) -> str:
    """Why the fit cannot be trusted, or nothing if it can."""
    if errors.max(initial=0) <= _MOST_ERROR:
        return ""
    vertex = describe_vertex(int(errors.argmax() % model.n_vertices), model.names)
    return (
        f"the mean strength of {vertex} may be off by {errors.max():.0%}, as it rests on edges "
        "that are too rare for their probability to be measured"
    )


def _classes(model: Model, pilot: Pilot) -> tuple[NDArray[Any], list[Floats]] | None:
    """The vertices that the model cannot tell apart, and the mean edges between two of them.

    Means that are measured are given for the whole pilot, and then for half of it. The result is
    None if the model does not show such classes, or has too many.
    """
    if isinstance(model, Ensemble):
        held = model.constraints
    elif isinstance(model, Conditioned) and model._chain.conditions.treat_vertices_alike:
        held = model._held
    else:
        return None
    n = model.n_vertices
    label, n_labels = np.zeros(n, np.int64), 1
    for first, last in zip(held.pool_start[:-1], held.pool_start[1:], strict=True):
        members = held.vertices[first:last]
        equal = groups(pack_pair(label[members], encode(held.degrees[first:last])[1]))
        label[members], n_labels = n_labels + equal.numbers(), n_labels + len(equal.sizes)
    label[:] = encode(label)[1]
    sizes = np.bincount(label)
    if len(sizes) > _MOST_CLASSES:
        return None
    if isinstance(model, Canonical) and (model.atoms.orders == 2).all() and not model.atoms.layered:
        people, label = pairs.population(model.solution)
        return label, [pairs.edge_probabilities(model.solution, people)[0]]
    halves = np.zeros((2, len(sizes), len(sizes)))
    for i, edges in enumerate(pilot):
        tails, heads = label.take(edges).T
        np.add.at(halves[i % 2].ravel(), tails * len(sizes) + heads, 2 / pilot.size)
    n_pairs = (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)
    means = halves.mean(axis=0), halves[0]
    return label, [(own if model.directed else own + own.T) / n_pairs for own in means]


def _pooled_pairs(model: Model, pilot: Pilot) -> tuple[NDArray[Any], NDArray[Any], list[Floats]]:
    """The pairs of ends that the pilot joined, and their mean edges in all and in half of it."""
    keys = []
    for edges in pilot:
        require_memory(_BYTES_PER_PILOT_EDGE * pilot.size * len(edges), "fitting these strengths")
        keys.append(edge_keys(edges, model.directed))
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    in_half = distinct.searchsorted(np.sort(np.concatenate(keys[::2])))
    half = np.bincount(in_half, minlength=len(distinct))
    first, second = unpack_pair(distinct)
    second = second + model.n_vertices * model.directed
    return first, second, [counts / pilot.size, 2 * half / pilot.size]


class Pilot:
    """The edges of an even number of samples. Their seed is fixed, and so therefore is the fit."""

    def __init__(self, model: Model, options: dict[str, Any], threads: int | None) -> None:
        if isinstance(model, Conditioned) and not options and not model.mixing.shown:
            model = model.exchangeable(0)  # A test needs no exact fit, and `sample` still refuses.
        self.model, self.options, self.threads = model, options, threads
        affordable = _PILOT_EDGES / (model._sample_size + 1)
        self.size = int(np.clip(affordable, _LEAST_PILOTS, _MOST_PILOTS)) // 2 * 2

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        for seed in sample_seeds(self.size, 0):
            config = self.model.sample(seed, self.threads, **self.options)
            yield config.project(threads=self.threads).edges
