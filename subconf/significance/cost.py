"""How long it takes to draw a null's samples, estimated from the network and the model alone.

As for the counts of motifs, the times are those of one core of a current computer.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from subconf.ensembles.base import Model
from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.conditioned import Conditioned
from subconf.models.reciprocal import Reciprocal
from subconf.models.weighted import Weighted
from subconf.motifs.census import formula_seconds
from subconf.motifs.jobs import QUICK_SECONDS, Job
from subconf.significance.conditions import Own, asked_conditions
from subconf.significance.request import Request
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.sides import declared_sides

# About the least time that drawing and reading a sample takes: in all, and for each stub.
_SAMPLE_SECONDS, STUB_SECONDS = 5e-5, 4e-8
_QUICK_COUNT_SECONDS = 3e-8  # So much of a stub's time allows for a quick count.
# A step of a chain with conditions, and what it adds to follow the components or the triangles.
_STEP_SECONDS, _COMPONENT_SECONDS, _TRIANGLE_SECONDS = 1.2e-7, 1.5e-7, 2e-7
_NEIGHBOUR_SECONDS = 2.4e-9  # For triangles, a step also reads the neighbours of four edges.
_ROW_CELLS_PER_STUB = 16  # As in csrc/conditioned/stubs.c.
_EDGES_READ = 1 << 16  # So many edges tell the mean length of those lists.
# About the fewest sweeps that a sample takes, and that each kind of pilot run takes.
_SAMPLE_SWEEPS, _PILOT_SWEEPS, _WATCHING_SWEEPS, _FIT_SWEEPS = 1, 4, 12, 192
_WATCHED_COUNTS = 21  # A pilot run for triads or lengths counts the 4-vertex motifs so often.


def drawing_seconds(stubs: float) -> float:
    """The least time of one sample, in any null."""
    return _SAMPLE_SECONDS + STUB_SECONDS * stubs


def counting_seconds(job: Job[Any], graph: Graph) -> float:
    """The time of one count, beyond what `drawing_seconds` allows for it."""
    allowed = _QUICK_COUNT_SECONDS * (2 * graph.n_edges + graph.n_vertices)
    return job.seconds + max(job.omitted_seconds() - allowed, 0)


def least_chain_seconds(request: Request, own: Own | None, samples: int) -> float:
    """The least time of a sample under conditions, with its share of the pilot run; else 0."""
    if not (own or asked_conditions(request)):
        return 0.0
    graph = request.graph
    n_stubs, triangles = 2 * graph.n_edges, own == "triads" and declared_sides(graph) is None
    sweep = n_stubs * _step_seconds(graph, request.connected, triangles)
    pilot = _PILOT_SWEEPS * sweep
    if triangles or request.positions is not None:
        count = drawing_seconds(n_stubs) + formula_seconds(graph, 4, QUICK_SECONDS)
        fitted = request.positions is not None and request.ranges is None
        pilot = (_WATCHING_SWEEPS + _FIT_SWEEPS * fitted) * sweep + _WATCHED_COUNTS * count
    return (request.sweeps or _SAMPLE_SWEEPS) * sweep + pilot / samples


def sample_seconds(model: Model, graph: Graph, sweeps: float | None) -> float:
    """The time of one sample of a model that is built, and so has measured its chain."""
    if isinstance(model, Weighted):
        return sample_seconds(model.topology, graph, sweeps)
    if not isinstance(model, Conditioned):
        return drawing_seconds(model._sample_size * (sweeps or 1))
    n_stubs, wanted = model._chain.n_stubs, model._chain.conditions
    step = _step_seconds(graph, wanted.connected, wanted.triangles is not None)
    return drawing_seconds(n_stubs) + n_stubs * step * (sweeps or model.mixing.sweeps)


def sets_of_samples(model: Model) -> int:
    """A null that is fitted to the network needs further samples for its p-values."""
    if isinstance(model, Weighted):
        return 2 + sets_of_samples(model.topology)
    return 1 + isinstance(model, Canonical | Reciprocal)


def _step_seconds(graph: Graph, connected: bool, triangles: bool) -> float:
    step = _STEP_SECONDS + _COMPONENT_SECONDS * connected
    if not (triangles and graph.n_edges):
        return step
    degrees = count_per_vertex(graph.edges.ravel(), graph.n_vertices)
    low, high = np.sort(degrees[graph.edges[:: 1 + graph.n_edges // _EDGES_READ]]).T
    # The longer list is read too, unless its vertex is among the few that have a row of a matrix.
    n_rows = min(_ROW_CELLS_PER_STUB * 2 * graph.n_edges // len(degrees) + 1, len(degrees))
    read = low + high * (high < np.partition(degrees, -n_rows)[-n_rows])
    return step + _TRIANGLE_SECONDS + _NEIGHBOUR_SECONDS * float(read.mean())
