"""Any model's edges, with random weights that keep each vertex's strength on average."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.conditioned import Conditioned
from subconf.ensembles.constraints.align import refuse_two_orders
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError, counted
from subconf.models.strength_fit import Floats
from subconf.models.strength_pilot import Pilot, fit_to_pilot, misfit_in_words
from subconf.structure.atom_table import AtomTable
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_graph, matrix_as_arcs
from subconf.structure.graph import Graph
from subconf.structure.names import match_names

__all__ = ["Weighted"]


class Weighted(Model):
    """A model's edges, with the weights of maximum entropy that keep a network's mean strengths.

    A vertex's *strength* is the sum of its edges' weights; in a directed network it has one out and
    one in. Each sample takes its edges from `model`, and so keeps whatever that keeps. The weight
    of the edge from u to v is then exponential, with a rate that is the sum of a term for u and one
    for v. This is the conditional reconstruction method, CReM A [1]_.

    Parameters
    ----------
    model : Model
        The model of the edges, such as ``null_model(graph)``, on the vertices of `graph`.
    graph : Graph, NetworkX or igraph graph, or adjacency matrix
        The network whose strengths are kept. Its weights must be positive. Strengths add up all
        layers, and leave loops out.
    threads : int, optional
        By default all usable cores. It does not change the fit.
    sweeps : float, optional
        The length of the chain of `model`, in the fit and by default in samples. It takes a chain
        that is not known to mix.

    Attributes
    ----------
    topology : Model
        The model of the edges.
    strengths : ndarray, shape (n_vertices,) or (n_vertices, 2)
        The strengths that are kept: out and then in, if the network is directed.

    Notes
    -----
    The fit needs the probability of each edge. A canonical model of edges gives it exactly. For any
    other it is measured in a pilot of 32 to 2,000 samples, the more the smaller the network is,
    and is pooled over the vertices that the model cannot tell apart. If that leaves a mean strength
    uncertain by over 20%, `sample` refuses.

    References
    ----------
    .. [1] Parisi, Squartini and Garlaschelli, "A faster horse on a safer trail: generalized
       inference for the efficient reconstruction of weighted networks", New J. Phys. 22, 053053
       (2020).

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> graph = sc.as_graph(nx.karate_club_graph())
    >>> model = sc.Weighted(sc.models.ubcm(graph), graph)
    >>> totals = [config.project().weights.sum() for config in model.samples(200, rng=1)]
    >>> bool(abs(sum(totals) / 200 / graph.weights.sum() - 1) < 0.05)
    True
    """

    @shows_progress("Fitting the strengths")
    def __init__(
        self,
        model: Model,
        graph: GraphLike,
        *,
        threads: int | None = None,
        sweeps: float | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise SubconfError(
                f"weights need a model of the edges, such as null_model(graph), not {model!r}"
            )
        self.topology: Model = model.topology if isinstance(model, Weighted) else model
        graph = require_positive_weights(as_graph(matrix_as_arcs(graph, model.directed)))
        if (graph.n_vertices, graph.directed) != (model.n_vertices, model.directed):
            raise SubconfError(f"the model must have the vertices and the direction of {graph!r}")
        fault = "the model is on other vertices than the graph, which has no {!r}"
        if isinstance(self.topology, Ensemble):
            refuse_two_orders(graph.names, self.topology.constraints, graph.edges)
        numbers = match_names(model.names, graph.names, fault)
        own = strengths_of(graph).reshape(1 + graph.directed, -1)
        own = own if numbers is None else own[:, numbers]
        self.strengths = own.T if graph.directed else own[0]
        pilot = Pilot(self.topology, chain_options(self.topology, sweeps), threads)
        fit = fit_to_pilot(self.topology, own.ravel(), pilot)
        self._weigh, self._sweeps = _Weigher(fit.rates, own.ravel(), graph), sweeps
        self._misfit = misfit_in_words(fit.errors, model)

    @property
    def atoms(self) -> AtomTable:
        """The atoms that samples hold, as a sequence of `Atom`."""
        return self.topology.atoms

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return self.topology.n_vertices

    @property
    def names(self) -> NDArray[Any] | None:
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return self.topology.names

    def sample(
        self, rng: Seed = None, threads: int | None = None, *, sweeps: float | None = None
    ) -> Configuration:
        """Draw one configuration, whose projection has weights.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.
        sweeps : float, optional
            The length of the chain, if the model of the edges has one.

        Returns
        -------
        Configuration
            The copies. Its ``project()`` is the weighted graph.

        Examples
        --------
        >>> import subconf as sc
        >>> graph = sc.Graph([(0, 1), (1, 2), (0, 2)], weights=[1, 2, 3])
        >>> sc.Weighted(sc.models.ubcm(graph), graph).sample(rng=1).project().weights.shape
        (3,)
        """
        if self._misfit:
            raise SubconfError(
                f"{self._misfit}; put the weights on a model whose probabilities are known, such "
                "as the null 'ubcm', 'dbcm' or 'bicm'"
            )
        seed, topology = draw_seed(rng), self.topology
        options = chain_options(topology, self._sweeps if sweeps is None else sweeps)
        config = _WeightedCopies.__new__(_WeightedCopies)
        vars(config).update(vars(topology.sample(seed, threads, **options)))
        config.weigh, config.seed = self._weigh, seed
        return config

    def scaled(self, factor: float) -> Self:
        """Refuse any factor but 1, as the strengths are those of the network's own vertices.

        Parameters
        ----------
        factor : float
            The factor on the number of vertices.

        Returns
        -------
        Weighted
            This model.

        Examples
        --------
        >>> import subconf as sc
        >>> graph = sc.Graph([(0, 1), (1, 2), (0, 2)], weights=[1, 2, 3])
        >>> sc.Weighted(sc.models.ubcm(graph), graph).scaled(1)
        <Weighted: 3 vertices>
        """
        if factor != 1:
            raise SubconfError("a model with strengths cannot be scaled; its topology can")
        return self

    def _on(self, topology: Model) -> Self:
        """The same weights on the edges of a test's sampler, which takes the fit as it is."""
        model = copy.copy(self)
        model.topology, model._sweeps, model._misfit = topology, None, ""
        return model

    @property
    def _sample_size(self) -> float:
        return self.topology._sample_size

    def __repr__(self) -> str:
        return f"<Weighted: {counted(self.n_vertices, 'vertex', 'vertices')}>"


class _Weigher:
    """Draws the weights of a graph's edges, from the rates of their ends."""

    def __init__(self, rates: Floats, strengths: Floats, source: Graph) -> None:
        self.rates, self.strengths = rates, strengths
        own = source.loop_weights
        self.of_loops = own if own is not None and len(own) else np.ones(1)

    def __call__(self, graph: Graph, seed: int) -> None:
        random, ends = np.random.default_rng([seed, 1]), ends_of(graph)
        rates = self.rates[ends].sum(axis=0)
        # An edge that is too rare for the pilot to have seen may have no positive rate.
        unseen = rates <= 0
        rates[unseen] = 1 / self.strengths[ends[:, unseen]].min(axis=0)
        weights = random.standard_exponential(len(rates)) / rates
        graph._carrying(weights, None, random.choice(self.of_loops, len(graph.loops)))


class _WeightedCopies(Configuration):
    weigh: _Weigher
    seed: int

    def project(
        self, *, multiplicity: Any = False, layers: bool = True, threads: int | None = None
    ) -> Any:
        """The projection, with the same weights each time. Without its layers it has none."""
        found = super().project(multiplicity=multiplicity, layers=layers, threads=threads)
        if layers or not self.atoms.layered:
            self.weigh(found[0] if multiplicity else found, self.seed)
        return found


def require_positive_weights(graph: Graph) -> Graph:
    if graph.weights is None:
        raise SubconfError(
            "strengths are sums of weights, and the network has none; name their column when you "
            "read it, with weight= (--weight on the command line)"
        )
    if (graph.weights <= 0).any():
        raise SubconfError(
            f"keeping strengths needs positive weights, and one is {graph.weights.min():g}; "
            "min_weight= (--min-weight) drops such edges"
        )
    return graph


def ends_of(graph: Graph) -> NDArray[np.int64]:
    """The two ends of the edges, as two rows. The heads of arcs are numbered after all tails."""
    return graph.edges.T + np.array([[0], [graph.n_vertices * graph.directed]])


def strengths_of(graph: Graph) -> Floats:
    """The strength of each end."""
    weights = np.tile(np.ones(graph.n_edges) if graph.weights is None else graph.weights, 2)
    n_ends = graph.n_vertices * (1 + graph.directed)
    return np.bincount(ends_of(graph).ravel(), weights, n_ends).astype(np.float64)


def chain_options(model: Model, sweeps: float | None) -> dict[str, Any]:
    """The keyword that sets the length of the model's chain, if a length is given."""
    if sweeps is None:
        return {}
    if not isinstance(model, Microcanonical | Conditioned | Weighted):
        raise SubconfError("sweeps set the length of a chain, and this model takes none")
    return {"sweeps": sweeps}
