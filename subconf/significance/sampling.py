"""Draw networks on the observed vertices and measure them, on threads or an executor."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import progress_bar
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.constraints.align import refuse_two_orders
from subconf.ensembles.executors import map_seeds
from subconf.motifs.colours import Network
from subconf.significance.chains import started
from subconf.significance.columns import Columns, Measured
from subconf.significance.weights import WeightsAndLoops
from subconf.structure.arrays import frozen
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph
from subconf.structure.mixing import Mixing
from subconf.structure.names import match_names

if TYPE_CHECKING:
    from concurrent.futures import Executor

Measure: TypeAlias = Callable[[Any, int], Measured]  # It takes a network and the threads.
Draw: TypeAlias = Callable[[int, int], list[Graph]]  # From a seed and the number of threads.
Source: TypeAlias = Callable[[int, int], list[Any]]  # The same, or it gives configurations.


class Chains(NamedTuple):
    """The mixing of a set of samples, and whether their p-values are valid even without it.

    `unmeasured` marks chains that keep no record of their mixing.
    """

    mixing: Mixing | None = None
    exchangeable: bool = False
    unmeasured: bool = False

    @property
    def mixed(self) -> bool:
        return not self.unmeasured if self.mixing is None else self.mixing.shown


@dataclass(frozen=True)
class Dressing:
    """What turns a sample into a network like the observed one.

    Attributes
    ----------
    vertices : Graph
        A graph with the observed vertices and no edges.
    hypergraph : bool
        The configuration itself is measured, and not its projection.
    with_hyperedges : bool
        The projection carries the configuration as its `hyperedges`.
    carried : WeightsAndLoops or None
        What the projection is given of the observed graph.
    """

    vertices: Graph
    hypergraph: bool = False
    with_hyperedges: bool = False
    carried: WeightsAndLoops | None = None

    def __call__(
        self, sample: Network, renumbered: NDArray[np.int32] | None, seed: int, threads: int
    ) -> Network:
        like, graph = self.vertices, sample
        if isinstance(sample, Configuration) and not self.hypergraph:
            graph = sample.project(threads=threads)
        if isinstance(sample, Configuration) and (self.hypergraph or self.with_hyperedges):
            if renumbered is not None:
                sample.slots = frozen(renumbered[sample.slots])
            sample.names, sample.vertex_attributes = like.names, dict(like.vertex_attributes)
            if isinstance(graph, Graph):
                graph.hyperedges = sample
        if isinstance(graph, Configuration):
            return graph
        if renumbered is not None:
            renumber(graph, renumbered)
        graph.directed, graph.names = like.directed, like.names
        graph.vertex_attributes = dict(like.vertex_attributes)
        if self.carried is not None:
            self.carried.give_to(graph, seed)
        return graph


def renumber(graph: Graph, numbers: NDArray[np.int32]) -> None:
    """Give the vertices of a graph that was just made these new numbers."""
    graph.edges = frozen(numbers[graph.edges])
    order = np.argsort(numbers[graph.loops])
    weights = None if graph.loop_weights is None else graph.loop_weights[order]
    graph._carrying(graph.weights, numbers[graph.loops][order], weights)


@dataclass(frozen=True)
class Sampling:
    """What one comparison measures, and where it does the work.

    If `in_caller`, other threads only draw the networks, and the calling thread measures them.
    `sees_vertices` says whether the measure tells one vertex from another, as by their labels.
    `chains` gains an entry for each set of samples that is drawn from a model.
    """

    graph: Graph
    observed: Measured
    measure: Measure
    dressing: Dressing
    in_caller: bool
    threads: int | None
    executor: Executor | None
    progress: bool | None
    sweeps: float | None
    sees_vertices: bool
    columns: Columns = field(default_factory=Columns)
    chains: list[Chains] = field(default_factory=list)

    def values(self, model: Model, seeds: range) -> NDArray[Any]:
        """The observed values in the first row, and then a row for the sample of each seed."""
        begun = started(model, self.graph, self.sweeps, seeds.stop)
        source = partial(_sample, begun.model, begun.sweeps)
        rows, mixing = self._run(source, self._renumbered(model), seeds, "samples")
        if mixing is not None and begun.sweeps is not None and mixing.basis == "given":
            mixing = replace(mixing, shown=False)
        self.chains.append(Chains(mixing, begun.exchangeable))
        return self.columns.table([self.observed, *(row for (row,) in rows)])

    def values_from(self, source: Source, seeds: range) -> NDArray[Any]:
        """Like `values`, for a source of networks that are numbered as the observed one is."""
        rows, _ = self._run(source, None, seeds, "samples")
        return self.columns.table([self.observed, *(row for (row,) in rows)])

    def draw(self, model: Model) -> Draw:
        """What gives one sample of the model, with the graph's numbering of the vertices."""
        return partial(_projected, model, self._renumbered(model))

    def rows(self, draw: Draw, seeds: range, label: str) -> list[list[NDArray[Any]]]:
        """For each seed, the values of each graph that `draw` gives, in the present columns."""
        rows, _ = self._run(draw, None, seeds, label)
        return [list(map(self.columns.row, own)) for own in rows]

    def _renumbered(self, model: Model) -> NDArray[np.int32] | None:
        fault = "the null model is on other vertices than the graph, which has no {!r}"
        if isinstance(model, Ensemble) and self.sees_vertices:
            refuse_two_orders(self.graph.names, model.constraints, self.graph.edges)
        return match_names(model.names, self.graph.names, fault)

    def _run(
        self, source: Source, renumbered: NDArray[np.int32] | None, seeds: range, label: str
    ) -> tuple[list[list[Measured]], Mixing | None]:
        """What is measured for each seed, and the record of the least trusted or longest chain."""
        job = _Job(source, renumbered, self.dressing, None if self.in_caller else self.measure)
        size = self.graph.n_edges + self.graph.n_vertices
        rows, records = [], {}
        with (
            progress_bar(label, len(seeds), self.progress) as done,
            closing(map_seeds(job, seeds, size, self.threads, self.executor)) as run,
        ):
            for found, mixing in run:
                rows.append([self.measure(x, 1) for x in found] if self.in_caller else found)
                if mixing is not None:
                    records[not mixing.shown, mixing.sweeps, mixing.basis] = mixing
                done[0] += 1
        return rows, records[max(records)] if records else None


def _sample(model: Any, sweeps: float | None, seed: int, threads: int) -> list[Configuration]:
    options = {} if sweeps is None else {"sweeps": sweeps}
    return [model.sample(seed, threads, **options)]


def _projected(
    model: Model, renumbered: NDArray[np.int32] | None, seed: int, threads: int
) -> list[Graph]:
    graph = model.sample(seed, threads).project(threads=threads)
    if renumbered is not None:
        renumber(graph, renumbered)
    return [graph]


@dataclass(frozen=True)
class _Job:
    """Draws the networks of one seed, gives them the observed vertices, and measures them."""

    source: Source
    renumbered: NDArray[np.int32] | None
    dressing: Dressing
    measure: Measure | None

    def __call__(self, seed: int, threads: int) -> tuple[list[Any], Mixing | None]:
        drawn = self.source(seed, threads)
        found: list[Any] = [self.dressing(x, self.renumbered, seed, threads) for x in drawn]
        if self.measure is not None:
            found = [self.measure(network, threads) for network in found]
        return found, drawn[0].mixing if isinstance(drawn[0], Configuration) else None
