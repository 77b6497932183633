"""Start a null model's Markov chains so that p-values are valid however slowly they mix."""

from __future__ import annotations

import copy
import math
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.base import Model
from subconf.ensembles.conditioned import Conditioned, Conditions
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.models.weighted import Weighted
from subconf.structure.configuration import Configuration
from subconf.structure.distinct import distinct
from subconf.structure.graph import Graph
from subconf.structure.mixing import Mixing
from subconf.structure.pairs import edge_keys


class Started(NamedTuple):
    """A model to draw from, and the `sweeps` to pass to its `sample`, if any.

    `exchangeable` says that the graph is one sample like any other if the null holds, even if the
    chains have not mixed.
    """

    model: Model
    sweeps: float | None = None
    exchangeable: bool = False


def checked_sweeps(sweeps: object) -> float | None:
    if sweeps is None:
        return None
    if not isinstance(sweeps, Real) or isinstance(sweeps, bool) or not 0 < float(sweeps) < math.inf:
        raise SubconfError(f"sweeps is the length of a chain, a positive number, not {sweeps!r}")
    return float(sweeps)


def started(model: Model, graph: Graph, sweeps: float | None, seed: int) -> Started:
    """What to draw a test's samples from.

    A chain that can start at the graph is run backwards from it once, and then forwards for each
    sample (Besag and Clifford, 1989). `Microcanonical` shows its own mixing, or refuses to sample.
    So it needs this only if `sweeps` overrides that check.
    """
    if isinstance(model, Weighted):
        begun = started(model.topology, graph, sweeps, seed)
        return begun._replace(model=model._on(begun.model))
    if isinstance(model, Microcanonical) and sweeps is not None:
        if not _moves_pairs_of(model, graph):
            return Started(model, sweeps)
        assert model._start is not None
        distinct = Conditions("pairs" if model.disjoint else "edges")
        model = Conditioned(model.constraints, model._start, distinct)
    if not isinstance(model, Conditioned):
        return Started(model)
    at_graph = starts_at(model, graph)
    if sweeps is not None:
        model = _of_length(model, sweeps)
    elif not (at_graph or model.mixing.shown):
        raise SubconfError(
            f"the model's chain starts at another network, and is not known to mix. {model.mixing} "
            "Build the null from this network, or give sweeps= to take the samples as they are"
        )
    return Started(model.exchangeable(seed), None, at_graph)


def starts_at(model: Conditioned, graph: Graph) -> bool:
    """Whether the model's chain starts at this graph."""
    return _projects_to(model.sample(0, sweeps=0), graph)


def _of_length(model: Conditioned, sweeps: float) -> Conditioned:
    """The model with chains of this length. They have mixed if the pilot asked for no more."""
    pilot, model = model.mixing, copy.copy(model)
    enough = pilot.shown and sweeps >= pilot.sweeps
    mixing = replace(pilot, sweeps=sweeps) if enough else Mixing("given", sweeps, shown=False)
    model._plan = model._plan._replace(mixing=mixing)
    return model


def _moves_pairs_of(model: Microcanonical, graph: Graph) -> bool:
    """Whether the model was made from the graph, and a conditioned chain has the same law."""
    of_pairs = (model.atoms.orders == 2).all() and not model.atoms.has_loops
    simple = not model.multi and model.disjoint in (False, "dyads")
    if not (of_pairs and simple) or model._start is None:
        return False
    return _projects_to(model._start, graph)


def _projects_to(config: Configuration, graph: Graph) -> bool:
    return np.array_equal(_joined(config.project(layers=False)), _joined(graph))


def _joined(graph: Graph) -> NDArray[Any]:
    return distinct(edge_keys(graph.edges, graph.directed))
