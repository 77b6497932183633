"""Scale the model as --scale or --edges asks, and draw its sample."""

from __future__ import annotations

from argparse import Namespace
from typing import NamedTuple, TypeVar

import numpy as np

from subconf.cli.generate.sources import Source
from subconf.ensembles.base import Ensemble, Model
from subconf.errors import SubconfError
from subconf.look_alikes.fit import LookAlike
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.look_alikes.report import Descent
from subconf.models.weighted import chain_options
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph
from subconf.structure.mixing import Mixing

_TOLERANCE = 0.01  # Of the number of edges.
_MOST_DRAWS = 12


Scalable = TypeVar("Scalable", bound=Model)


class Drawn(NamedTuple):
    """A sample's projection, with what the summary says of it."""

    graph: Graph
    descent: Descent
    sample: Configuration | None = None  # It fills memory, so it is kept only where it is needed.
    method: str | None = None
    mixing: Mixing | None = None
    merged: int = 0  # The edges that lay in more than one copy.


def scaled(model: Scalable, scale: float) -> Scalable:
    return model if scale == 1 else model.scaled(scale)


def first_scale(model: Model, given: Namespace) -> float:
    """The scale that was given, or that at which the model's copies hold the edges asked for."""
    if not given.edges:
        return float(given.scale or 1)
    if isinstance(model, LookAlike):
        placed = float(model.n_edges)
    elif isinstance(model, HypergraphLookAlike):
        placed = model._source.config.project().n_edges * model._size
    else:
        assert isinstance(model, Ensemble)
        placed = float(model.constraints.counts @ model.atoms.edge_counts)
    if not placed:
        raise SubconfError("the model has no edges at any scale")
    scale = float(given.edges / placed)
    if _repeats_parts_whole(model):
        return max(round(scale), 1)
    # A whole number keeps every degree exactly.
    return round(scale) if abs(round(scale) - scale) <= _TOLERANCE / 2 * scale else scale


def _repeats_parts_whole(model: Model) -> bool:
    """Whether only whole scales are possible, as with the look-alikes of the first release."""
    if not isinstance(model, Ensemble) or (isinstance(model, LookAlike) and model._recipe):
        return False
    return model.constraints.local_pools is not None


def sample_of_size(source: Source, given: Namespace, seed: int, keeps_copies: bool) -> Drawn:
    """Draw the sample, and again at a corrected scale if merging or chance misses --edges."""
    scale, errors = first_scale(source.model, given), dict[float, float]()
    while len(errors) < _MOST_DRAWS and scale not in errors:
        drawn = draw(source, scale, seed, given, keeps_copies)
        ratio = drawn.graph.n_edges / given.edges if given.edges else 1
        if abs(ratio - 1) <= _TOLERANCE or not ratio or _repeats_parts_whole(source.model):
            return drawn
        del drawn  # Two samples might not fit in memory.
        errors[scale] = abs(ratio - 1)
        scale /= ratio
    return draw(source, min(errors, key=errors.__getitem__), seed, given, keeps_copies)


def draw(source: Source, scale: float, seed: int, given: Namespace, keeps_copies: bool) -> Drawn:
    """Draw one sample. Each step frees the one before it, as each may fill the memory."""
    model, threads = scaled(source.model, scale), given.threads
    sample = model.sample(seed, threads, **chain_options(model, given.sweeps))
    descent = descent_of(source, model, given.quiet, sample)
    del model
    graph = sample.project(threads=threads)
    if keeps_copies:  # They are written as they are, so no edges are merged.
        return Drawn(graph, descent, sample, sample.method, sample.mixing)
    merged = int(sample.counts @ sample.atoms.edge_counts) - graph.n_edges
    measured = sample if isinstance(source.model, HypergraphLookAlike) else None
    return Drawn(graph, descent, measured, sample.method, sample.mixing, merged)


def descent_of(
    source: Source, model: Model, quiet: bool, sample: Configuration | None = None
) -> Descent:
    """What is known of how the scaled model's vertices and edges stand for the real ones."""
    is_as_saved = model is source.model and source.network is None
    if is_as_saved and isinstance(model, LookAlike | HypergraphLookAlike):
        saved = model.report
        return Descent(None, saved.kept_whole, saved.shared, saved.copied)
    if isinstance(model, LookAlike) and model._recipe:
        shared = None if quiet else model._shared_with(sample)
        return Descent(model.originals, model._fit.kept_whole, shared)
    if isinstance(model, HypergraphLookAlike):
        return Descent(model.originals) if quiet else model._descent(sample)
    if source.network is None or not source.network.n_edges:
        return Descent()
    if model.n_vertices % (n := source.network.n_vertices):
        return Descent()
    return Descent(np.tile(np.arange(n, dtype=np.int32), model.n_vertices // n))
