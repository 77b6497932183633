"""The look-alike of a real network, which docs/look-alikes.md describes.

The network is read as pairs (pairs.py) and cut into patches (patches.py). A search (search.py) runs
trials (trial.py) to lower one loss (objective.py). The best patches become atoms and pools
(pools.py). Each size has a search of its own, which runs when the model is first used.
"""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed, generator, thread_count
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.ensembles.constraints.scaling import checked_factor
from subconf.ensembles.entropy.methods import Weight
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError, counted
from subconf.io.streams import PathLike
from subconf.look_alikes import refresh
from subconf.look_alikes.file_format import write_look_alike
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.look_alikes.hypergraph_source import HypergraphSource
from subconf.look_alikes.objective import Target
from subconf.look_alikes.own_size import Placement
from subconf.look_alikes.pairs import shared_share
from subconf.look_alikes.pools import Lift
from subconf.look_alikes.recipe import (
    Fit,
    Recipe,
    is_whole,
    names_of_replicas,
    replicas,
    reported_replicas,
)
from subconf.look_alikes.report import Descent, Resemblance, report_on, resemblance
from subconf.look_alikes.resize import Base
from subconf.look_alikes.shards import LiftShards, OneShard
from subconf.structure.arrays import encode, frozen, vertex_count
from subconf.structure.attributes import Attributes
from subconf.structure.configuration import Configuration, single_edges
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.mixing import Mixing, check_sweeps

__all__ = ["LookAlike", "look_alike"]

_SWEEPS = 10  # The most sweeps that the chain of a sample at the network's own size has by default.


class LookAlike(Microcanonical):
    """A model whose samples resemble a real network, as `look_alike` returns it.

    It is sampled, scaled and saved like any `Microcanonical` model.

    Examples
    --------
    >>> import networkx as nx, subconf as sc
    >>> model = sc.look_alike(nx.les_miserables_graph(), rng=1)
    >>> model.report.copied < 0.5
    True
    """

    # A model that an inherited constructor made has no recipe, and nor has that of a graph without
    # edges. Such a model is given its constraints, and behaves as an ordinary one.
    _recipe: Recipe | None = None
    _size: float = 1
    multi = False

    @classmethod
    def _of(cls, recipe: Recipe, size: float, **known: Any) -> Self:
        """The model of a size. `known` has the cached properties that need not be computed."""
        model = cls.__new__(cls)
        vars(model).update(known, _recipe=recipe, _size=size)
        vertex_count(model.n_vertices)
        return model

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        if not self._recipe:
            return super().n_vertices
        one = self._recipe.graph.n_vertices if is_whole(self._size) else len(self._base.origin)
        return one * self._factor

    @property
    def n_edges(self) -> int:
        """The number of edges in every sample."""
        if not self._recipe:
            return int(self.constraints.counts @ self.atoms.edge_counts)
        return self._base.network.n_edges * self._factor

    @property
    def originals(self) -> NDArray[np.int32]:
        """For each vertex, the real vertex whose degrees and attributes it has."""
        origin = self._base.origin % self._source.graph.n_vertices
        return np.tile(origin.astype(np.int32), self._factor)

    @cached_property
    @shows_progress("Measuring")
    def report(self) -> Resemblance:
        """A comparison of a sample with the real network. Printing it gives a table.

        A model of more than ten times the size may be measured on a sample with fewer replicas.
        """
        recipe, model = self._source, self
        factor = reported_replicas(self._base.network.n_edges, self._factor)
        if factor < self._factor:
            model = self._of(recipe, self._size, _factor=factor, _base=self._base, _fit=self._fit)
        rng = recipe.random(0, 0, 0)
        sample = model.sample(rng, recipe.threads)
        descent = Descent(model.originals, self._fit.kept_whole, self._shared_with(sample))
        graph = sample.project(threads=recipe.threads)
        return report_on(graph, recipe.real, descent, rng, recipe.threads)

    def scaled(self, factor: float) -> Self:
        """Return the model of a network that is `factor` times as large.

        Parameters
        ----------
        factor : float
            Any positive number. At a whole multiple of the real network's N vertices, vertex v has
            the replicas v, v + N, v + 2N and so on, all with its degrees. At other sizes the number
            of edges is met within 1%, and `originals` says which vertices have replicas.

        Returns
        -------
        LookAlike
            The model of that size, which is fitted when it is first used.

        Examples
        --------
        >>> import networkx as nx, subconf as sc
        >>> model = sc.look_alike(nx.les_miserables_graph(), rng=1)
        >>> model.n_edges, model.scaled(3).n_edges, model.scaled(2.5).n_edges
        (254, 762, 636)
        """
        if not self._recipe:
            model = super().scaled(factor)
            vars(model).update({key: x for key, x in vars(self).items() if key == "report"})
            return model
        factor = checked_factor(factor)
        return self if factor == 1 else self._of(self._recipe, self._size * float(factor))

    @shows_progress("Drawing a look-alike")
    def sample(
        self,
        rng: Seed = None,
        threads: int | None = None,
        method: Literal["auto", "exact", "chain"] = "auto",
        *,
        sweeps: float | None = None,
    ) -> Configuration:
        """Draw one network, whose vertex attribute ``community`` has the planted communities.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.
        method : {"auto", "exact", "chain"}, default "auto"
            How the patches are placed, as in `Microcanonical.sample`.
        sweeps : float, optional
            The length of the chain that places them. At the network's own size it is up to 10 by
            default.

        Returns
        -------
        Configuration
            The copies of the patches, or at the network's own size its single edges. Its
            ``project()`` is the graph.

        Examples
        --------
        >>> import networkx as nx, subconf as sc
        >>> model = sc.look_alike(nx.les_miserables_graph(), rng=1).scaled(2)
        >>> graph = model.sample(rng=1).project()
        >>> len(graph.vertex_attributes["community"])
        154
        """
        if not self._recipe:
            return super().sample(rng, threads, method, sweeps=sweeps)
        if self._factor > 1:
            sample = super().sample(rng, threads, method, sweeps=sweeps)
            community = self._lift.communities(sample)
        else:
            _check_chain(method, sweeps)
            sample, community = self._own_size_sample(generator(rng), sweeps)
        sample._distinct_edges = True
        sample._attributes = self._attributes | {"community": frozen(community)}
        return sample

    def log_probability(self, config: Configuration | GraphLike, method: str = "auto") -> float:
        """Compute the logarithm of the chance of drawing a configuration from a scaled model.

        Parameters
        ----------
        config : Configuration or graph
            The copies of the patches.
        method : str, default "auto"
            How the configurations are counted, as in `entropy`.

        Returns
        -------
        float
            The natural logarithm, which is minus infinity outside the ensemble.

        Raises
        ------
        SubconfError
            Below 1.5 times the network's size, where each sample is renamed and rewired.

        Examples
        --------
        >>> import networkx as nx, subconf as sc
        >>> model = sc.look_alike(nx.karate_club_graph(), rng=1).scaled(2)
        >>> model.log_probability(model.sample(rng=1)) < 0
        True
        """
        self._require_uniform()
        return super().log_probability(config, method)

    @shows_progress("Saving")
    def save(self, path: PathLike) -> None:
        """Write the model and its report to a file that `subconf.load` reads.

        Parameters
        ----------
        path : str or path-like
            The file to write.

        Notes
        -----
        The file shows no more of the real network than samples and the report do: names,
        attributes, degrees, summary figures, and the edges that are copied. Once loaded, the model
        fits other sizes from its own fitted network, to the real figures. For a given seed, its
        samples are those of this model at the saved size if that is 1.5 or more, and may otherwise
        differ. Saving a model of a part of the network first fits the whole network.

        Examples
        --------
        >>> import tempfile, networkx as nx, subconf as sc
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sc.look_alike(nx.les_miserables_graph(), rng=1).scaled(2).save(f"{folder}/model")
        ...     sc.load(f"{folder}/model")
        <LookAlike: 154 vertices, 508 edges>
        """
        if not self._recipe:
            super().save(path)
            return
        whole = self
        if not is_whole(self._size):
            whole = self._of(self._recipe, self._factor)
        stand_in = whole._fit.patches.network().graph()
        write_look_alike(
            self._recipe, stand_in, self._size, self._base, self._fit, self.report, path
        )

    def _weight(self, method: str) -> Weight:
        self._require_uniform()
        return super()._weight(method)

    def _require_uniform(self) -> None:
        if self._recipe and self._factor == 1:
            raise SubconfError(
                "a look-alike of about the network's own size renames and rewires each sample, so "
                "its entropy and probabilities are not known; decompose(graph).model() has them"
            )

    def _settings(self) -> dict[str, Any]:
        own = {"report": asdict(self.report)} if "report" in vars(self) else {}
        return super()._settings() | own

    def _own_shards(self, rng: np.random.Generator, size: int) -> LiftShards | OneShard | None:
        if not self._recipe:
            return None
        if self._factor == 1:
            return OneShard(self.sample(rng, self._recipe.threads))
        return LiftShards(self._lift, self._attributes, rng, size)

    def __repr__(self) -> str:
        sizes = counted(self.n_vertices, "vertex", "vertices"), counted(self.n_edges, "edge")
        return f"<LookAlike: {', '.join(sizes)}>"

    @property
    def _source(self) -> Recipe:
        if not self._recipe:
            raise SubconfError("this model was not fitted to a network")
        return self._recipe

    @cached_property
    def _factor(self) -> int:
        return replicas(self._size)

    @cached_property
    @shows_progress("Fitting a look-alike")
    def _base(self) -> Base:
        return self._source.base(self._size)

    @cached_property
    @shows_progress("Fitting a look-alike")
    def _fit(self) -> Fit:
        return self._source.fit(self._base, self._factor)

    @cached_property
    def _lift(self) -> Lift:
        return Lift.of(self._fit.patches, self._fit.community, self._factor)

    @cached_property
    def _placement(self) -> Placement:
        """The fit at the network's own size. A vertex without edges is a community by itself."""
        patches, planted, local, _ = self._fit
        alone = planted.max() + 1 + np.arange(len(planted))
        return Placement.of(patches, np.where(patches.source.degrees, planted, alone), local)

    @cached_property
    def _alike(self) -> NDArray[np.int32]:
        return self._fit.patches.source.equal_degrees()

    @cached_property
    def _target(self) -> Target:
        """The real network's figures, as the fitted one should have them."""
        return self._source.real_target.moved_to(self._fit.patches.network(), self._base.origin)

    def _shared_with(self, sample: Configuration | None) -> float:
        """The share of its pairs that a sample, or else a new one, has in common with another."""
        if self._factor > 1:  # A vertex is joined to any replica of a neighbour with equal chance.
            return 1 / self._factor
        draw = partial(self.sample, self._source.random(0, 0, 2), self._source.threads)
        first = draw() if sample is None else sample
        return shared_share(first.slots.reshape(-1, 2), draw().slots.reshape(-1, 2))

    def _own_size_sample(
        self, rng: np.random.Generator, sweeps: float | None
    ) -> tuple[Configuration, NDArray[np.int32]]:
        """Exchange the members, rename the vertices, and rewire the result if that is needed."""
        start = self._placement
        placed = start.exchanged(_SWEEPS if sweeps is None else sweeps, rng, sweeps is not None)
        network, community = refresh.renamed(
            placed.patches.network(), encode(placed.community)[1], self._alike, rng
        )
        if refresh.needs_rewiring(network, start.patches.source):
            network = refresh.rewired(network, community, self._target, rng)
        sample = single_edges(network.graph(), True)
        sample.names, sample.method = self._replica_names(), "chain"
        sample.mixing = None if sweeps is None else Mixing("given", sweeps, shown=False)
        return sample, community

    def _replica_names(self) -> NDArray[Any] | None:
        return names_of_replicas(self._source.graph.names, self._base.origin, self._factor)

    @cached_property
    def _attributes(self) -> Attributes:
        if not self._recipe:
            return super()._attributes
        origin = self._base.origin % self._recipe.graph.n_vertices
        return {key: frozen(values[origin]) for key, values in self._recipe.attributes.items()}

    @cached_property
    def _engine(self) -> Microcanonical:
        """The ordinary model that this one is, and whose attributes it takes on."""
        if self._factor == 1:
            return self._placement.model(self._replica_names())
        return Microcanonical(constraints=self._lift.constraints(self._replica_names()))

    @cached_property
    def _start(self) -> Configuration | None:  # type: ignore[override]
        return self._engine._start if self._recipe else None

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if self._recipe and name in ("constraints", "disjoint", "_slot_start"):
                own = {"_attributes": self._attributes}
                vars(self).update(vars(self._engine) | own)
                return vars(self)[name]
            raise AttributeError(f"'LookAlike' object has no attribute {name!r}")


def _check_chain(method: str, sweeps: float | None) -> None:
    if method not in ("auto", "chain"):
        raise SubconfError(
            f"a look-alike of about the network's own size is drawn by a chain, so method must be "
            f"'auto' or 'chain', not {method!r}"
        )
    check_sweeps(sweeps)


@overload
def look_alike(  # type: ignore[overload-overlap]
    graph: Configuration, rng: Seed = ..., threads: int | None = ..., *, blocks: Any = ...
) -> HypergraphLookAlike: ...
@overload
def look_alike(
    graph: GraphLike,
    rng: Seed = ...,
    threads: int | None = ...,
    *,
    blocks: Any = ...,
    mixing: float | None = ...,
) -> LookAlike: ...
@shows_progress("Fitting a look-alike")
def look_alike(
    graph: GraphLike | Configuration,
    rng: Seed = None,
    threads: int | None = None,
    *,
    blocks: Any = None,
    mixing: float | None = None,
) -> LookAlike | HypergraphLookAlike:
    """Make a model of networks that have this one's degrees and about its structure, at any size.

    Every vertex keeps its degree exactly: in and out if the network is directed, and in each layer.
    The model aims at the network's triangles, clustering, 4-cycles, assortativity, components and
    outbreaks, with less than half of its edges. Its `report` says how close it comes.

    Parameters
    ----------
    graph : graph or Configuration
        The real network, as a `Graph` or anything that `as_graph` takes, or the hyperedges of a
        hypergraph.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness. A seed gives the same model for any number of threads.
    threads : int, optional
        The number of threads that draw and measure trial samples. By default, all usable cores.
    blocks : sequence, mapping or str, optional
        Each vertex's block, or the name of a vertex attribute. Samples keep the number of edges
        within each block and between any two, and have the blocks as their attribute ``block``.
    mixing : float, optional
        The share of the edges that join different planted communities, between 0 and 1. By default
        it follows from the network. A high one leaves fewer triangles.

    Returns
    -------
    LookAlike or HypergraphLookAlike
        The model at the network's own size. Its `scaled` gives those of other sizes.

    Notes
    -----
    The edges are divided into communities, starting from those of the Leiden method [1]_. These are
    rewired and become the atoms. A scaled model has several copies of each, and every copy takes a
    random replica of each of its vertices.

    References
    ----------
    .. [1] V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing
       well-connected communities", Scientific Reports 9, 5233 (2019).

    Examples
    --------
    >>> import networkx as nx, subconf as sc
    >>> model = sc.look_alike(nx.les_miserables_graph(), rng=1)
    >>> model.scaled(10).sample(rng=1).project()
    <Graph: 770 vertices, 2,540 edges, undirected>
    """
    seed = draw_seed(rng)
    thread_count(threads)  # This only checks it.
    if isinstance(graph, Configuration):
        if mixing is not None:
            raise SubconfError("mixing can be set for a graph, but not for a hypergraph")
        blocks = None if blocks is None else vertex_blocks(blocks, graph)
        return HypergraphLookAlike._of(HypergraphSource.of(graph, blocks, seed))
    graph = as_topology(graph)
    if mixing is not None and not (isinstance(mixing, Real) and 0 < mixing < 1):
        raise SubconfError(f"mixing must be a share between 0 and 1, not {mixing!r}")
    blocks = None if blocks is None else vertex_blocks(blocks, graph)
    if not graph.n_edges:
        model = LookAlike.from_configuration(graph, blocks=blocks, disjoint=True)
        model.report = resemblance(
            graph, graph, seed, threads, originals=np.arange(graph.n_vertices)
        )
        return model
    recipe = Recipe(graph, blocks, None if mixing is None else float(mixing), seed, threads)
    return LookAlike._of(recipe, 1)
