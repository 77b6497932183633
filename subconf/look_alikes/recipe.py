"""What a look-alike is made from, and its fit at one size."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.runtime import thread_count
from subconf.errors import SubconfError
from subconf.look_alikes.cuts import require_sparse
from subconf.look_alikes.hyperedges import with_rewired_layers
from subconf.look_alikes.objective import Figures, Target
from subconf.look_alikes.pairs import Network, classes
from subconf.look_alikes.patches import Patches
from subconf.look_alikes.resize import Base, resized
from subconf.look_alikes.search import best_candidate
from subconf.look_alikes.trial import Trials
from subconf.measures.connectivity import is_bipartite
from subconf.measures.survey import Survey
from subconf.structure.arrays import encode
from subconf.structure.attributes import Attributes, as_labels, for_samples
from subconf.structure.configuration import merge_layers, single_edges
from subconf.structure.distinct import find_keys
from subconf.structure.graph import Graph
from subconf.structure.names import replica_names
from subconf.structure.pairs import edge_keys
from subconf.structure.sides import declared_sides, separates, two_colouring

_NEARLY_WHOLE = 0.005  # A size that is within this share of a whole number is rounded to it.
_MIXING_ERROR = 0.03  # A mixing that the fit misses by more is refused.
# The report of a large model is measured on fewer replicas: enough for so many edges, or ten.
_REPORTED_EDGES, _FEWEST_REPORTED = 500_000, 10


class Fit(NamedTuple):
    """The outcome of the search. A community has the group number of its patch, if it has one."""

    patches: Patches
    community: NDArray[np.int64]
    local: bool  # As in `Parameters`.
    kept_whole: float

    @classmethod
    def of(
        cls,
        graph: Graph,
        group: NDArray[np.int64],
        block: NDArray[np.int32],
        community: NDArray[np.int64],
        local: bool,
        kept_whole: float,
    ) -> Fit:
        """Make a fit from its `fitted_edges`. A new one and a saved one both come this way."""
        network = Network.of(graph, block)
        if network.pairs is not graph.edges:
            group = group[find_keys(edge_keys(network.pairs, False), edge_keys(graph.edges, False))]
        return cls(Patches.of(network, group), community, local, kept_whole)


class Summary(NamedTuple):
    """What a saved model knows of the real network."""

    counts: NDArray[np.float64]
    figures: Figures
    survey: Survey


@dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `look_alike`. With a size, they decide the model.

    A saved model has only a `summary` of the real network, and a fitted `graph` stands in for it.
    """

    graph: Graph
    blocks: NDArray[Any] | None
    mixing: float | None
    seed: int
    threads: int | None = None
    summary: Summary | None = None

    @property
    def real(self) -> Graph | Survey:
        """What samples are compared with."""
        return self.graph if self.summary is None else self.summary.survey

    @cached_property
    def block(self) -> NDArray[np.int32]:
        """A number for each vertex's block and side."""
        side = sides(self.graph).astype(np.int32)
        return side if self.blocks is None else classes(encode(self.blocks)[1], side)

    @cached_property
    def real_target(self) -> Target:
        network = Network.of(self.graph, self.block)
        if self.summary is None:
            return Target.of(network, self.random(), thread_count(self.threads))
        # The stand-in has few real pairs as it is, so there are none to avoid.
        return Target(network, network.pairs[:0], self.summary.counts, self.summary.figures)

    @cached_property
    def target(self) -> Target:
        """The aims for the network that every size starts from.

        That is the real one, unless its layers share edges. These are first rewired one by one.
        """
        graph, target = self.graph, self.real_target
        if self.summary is not None:
            return target.moved_to(Network.of(graph, self.block), np.arange(graph.n_vertices))
        if merge_layers(graph).n_edges == graph.n_edges:
            return target
        rewired = with_rewired_layers(single_edges(graph, True), self.block, self.random(0, 0, 1))
        return target.moved_to(Network.of(rewired, self.block), np.arange(graph.n_vertices))

    @cached_property
    def attributes(self) -> Attributes:
        return inherited(self.graph.vertex_attributes, self.blocks, self.block)

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(purpose), *purpose])

    def base(self, size: float) -> Base:
        """Return the network of which `replicas(size)` replicas have this size."""
        share = size / replicas(size)
        if replicas(size) > 1:  # A lift needs patches, so it is refused before any other work.
            require_sparse(self.graph.edges, self.graph.n_vertices)
        if is_whole(size):
            return Base(self.target.network, np.arange(self.graph.n_vertices))
        return resized(self.target.network, share, self.random(round(share * self.graph.n_edges)))

    def fit(self, base: Base, factor: int) -> Fit:
        """Search for the model of `factor` replicas of the base."""
        target = self.target
        if base.network is not target.network:
            target = target.moved_to(base.network, base.origin)
        rng = self.random(factor, len(base.network.pairs))
        trials = Trials(target, factor, self.mixing, rng, thread_count(self.threads))
        best = best_candidate(trials, len(base.network.pairs), factor, self.mixing is not None)
        if self.mixing is not None and abs(gap := best.gaps["mixing"]) > _MIXING_ERROR:
            kept = "degrees" if self.blocks is None else "degrees and blocks"
            raise SubconfError(
                f"mixing={self.mixing:g} cannot be reached with this network's {kept}; "
                f"the nearest that was found is {self.mixing + gap:.2f}"
            )
        graph, group = fitted_edges(best.patches)
        return Fit.of(
            graph, group, base.network.block, best.community, best.parameters.local, best.kept_whole
        )


def fitted_edges(patches: Patches) -> tuple[Graph, NDArray[np.int64]]:
    """Return the graph that some patches make up, and the group of each of its edges."""
    sizes = patches.source.kinds.sizes[patches.kind]
    return patches.network().graph(), patches.group[patches.pair_patch].repeat(sizes)


def replicas(size: float) -> int:
    """Return the whole number of replicas in a look-alike of this size."""
    return max(round(size), 1)


def is_whole(size: float) -> bool:
    """Whether a look-alike of this size has as many replicas of every vertex."""
    return abs(size / replicas(size) - 1) < _NEARLY_WHOLE


def reported_replicas(n_edges: int, factor: int) -> int:
    """Return how many of `factor` replicas, of so many edges each, a report is measured on."""
    return min(factor, max(_REPORTED_EDGES // n_edges, _FEWEST_REPORTED))


def names_of_replicas(
    names: NDArray[Any] | None, origin: NDArray[np.int64], factor: int
) -> NDArray[Any] | None:
    """Name `factor` replicas of some vertices, whose `origin` is as in `Base`."""
    if names is None:
        return None
    second, vertex = np.divmod(origin, len(names))
    if len(origin) == len(names) and not second.any():
        return replica_names(names, factor)
    replica = np.arange(factor)[:, None] + second * factor
    return replica_names(names, int(replica.max()) + 1)[(replica * len(names) + vertex).ravel()]


def inherited(
    attributes: Attributes, blocks: NDArray[Any] | None, groups: NDArray[Any]
) -> Attributes:
    """Return the attributes that samples take from the real vertices, beside their community."""
    kept = as_labels(for_samples(attributes, blocks, groups), groups)
    return {"source_community" if key == "community" else key: kept[key] for key in kept}


def sides(graph: Graph) -> NDArray[np.int64]:
    """Return each vertex's side if the graph is bipartite over all its layers, and else zeros.

    Declared sides come first, since the edges cannot tell which way round each component lies.
    """
    found = declared_sides(graph)
    if found is not None and found.max() <= 1 and separates(found, graph):
        return found.astype(np.int64)
    return two_colouring(graph) if is_bipartite(graph) else np.zeros(graph.n_vertices, np.int64)
