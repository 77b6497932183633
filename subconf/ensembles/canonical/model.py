"""The maximum-entropy ensemble whose constraints hold on average."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed, require_memory, thread_count
from subconf.ensembles.canonical.adjacency import AdjacencyMoments
from subconf.ensembles.canonical.classes import Floats
from subconf.ensembles.canonical.criteria import InformationCriteria
from subconf.ensembles.canonical.sampler import Source
from subconf.ensembles.canonical.solution import Solution, solve
from subconf.ensembles.constraints.align import only_cover
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.fractions import at_fraction
from subconf.ensembles.constraints.from_data import observed_constraints, observed_data
from subconf.ensembles.constraints.overlaps import refuse_clashes
from subconf.ensembles.constraints.scaling import checked_factor, scaled_constraints
from subconf.ensembles.entropy.analytic import analytic_entropy
from subconf.errors import SubconfError
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike
from subconf.structure.graph import Graph

if TYPE_CHECKING:
    from subconf.ensembles.probability.sweeps import Sum

__all__ = ["Canonical"]


class Canonical(AdjacencyMoments, InformationCriteria):
    """The maximum-entropy ensemble in which the counts and degrees hold on average.

    Each possible copy of each atom is present independently of all others. The probabilities are
    fitted when the model is first used. The fit is exact, and does not assume a sparse network.
    Degrees and counts may be any real numbers from 0 up.

    Parameters
    ----------
    degrees : mapping or array_like, optional
        From an atom to its expected degrees. An array of shape (N, n_orbits) gives each vertex's
        degree in each orbit, and one of shape (N,) gives its total over the atom's orbits. Together
        with `counts`, a single array gives each vertex's total over all atoms.
    counts : mapping, optional
        From an atom to its expected number of copies.
    pools : sequence of Pool, optional
        Any partition of the orbits of the atoms in `counts`, in place of `degrees`.
    n_vertices : int, optional
        The number of vertices, N. It is needed only if no degrees or names tell it.
    multi : bool, default False
        Allow parallel copies. Each copy then occurs a Poisson number of times.
    names : sequence, optional
        The name of each vertex.
    constraints : Constraints, optional
        The constraints as arrays, in place of `degrees`, `counts`, `pools`, `n_vertices` and
        `names`.

    Attributes
    ----------
    constraints : Constraints
        What the ensemble holds fixed on average.
    multi : bool
        As given.

    References
    ----------
    .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of networks",
       Phys. Rev. E 103, 042311 (2021), Eq. 15 to 17 and 26.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.Canonical(degrees={"triangle": [2.5, 2, 1.5, 1, 1, 1]})
    >>> model.expected_degrees("triangle").ravel().round(9).tolist()
    [2.5, 2.0, 1.5, 1.0, 1.0, 1.0]
    """

    _exact = False

    @classmethod
    def from_configuration(
        cls,
        config: Configuration | GraphLike,
        constrain: str = "orbit",
        blocks: Iterable[Any] | str | None = None,
        *,
        multi: bool = False,
    ) -> Self:
        """Build the ensemble that keeps a configuration's counts and degrees on average.

        Parameters
        ----------
        config : Configuration or graph
            The observed copies. A graph counts as one copy for each edge.
        constrain : str, default "orbit"
            Which degrees each vertex keeps: "orbit", "atom", "total", "directed", "counts",
            "labels", "inside" or "by-block". `Microcanonical.from_configuration` explains each.
        blocks : sequence, mapping or str, optional
            Each vertex's block, or the name of a vertex attribute of the graph. Atoms are then
            labelled by the blocks of their vertices, and each labelled atom keeps its count.
        multi : bool, default False
            Allow parallel copies, and keep the parallel edges of a graph.

        Returns
        -------
        Canonical
            The ensemble, which is fitted when it is first used.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> model = sc.Canonical.from_configuration(nx.path_graph(5))
        >>> model.expected_degrees("edge").ravel().round(9).tolist()
        [1.0, 2.0, 2.0, 2.0, 1.0]
        """
        data = observed_data(config, multi)
        constraints, observed = observed_constraints(data, constrain, blocks, multi)
        if isinstance(config, Configuration):
            refuse_clashes(observed, multi, False)
        return cls(constraints=constraints, multi=multi)._inheriting(data.vertex_attributes)

    def scaled(self, factor: float) -> Self:
        """Build the same model with `factor` times as many vertices and expected copies.

        Parameters
        ----------
        factor : float
            The number of replicas of each vertex. Those of vertex v are v, v + N, v + 2N and so on,
            and all have its expected degrees and its block. A fraction replicates an even selection
            of the vertices, and corrects their degrees so that they add up to the counts.

        Returns
        -------
        Canonical
            The larger model, which is fitted anew.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Canonical({"edge": [1.5] * 4}).scaled(10)
        <Canonical: 40 vertices, 1 atom, 30 copies, 1 pool>
        """
        if checked_factor(factor) % 1:

            def fitted(held: Constraints) -> Canonical:
                model = type(self)(constraints=held, multi=self.multi)
                _ = model.solution  # Only the fit tells whether the hubs have partners enough.
                return model

            model, attributes = at_fraction(self.constraints, self._attributes, factor, fitted)
            return cast(Self, model._with_attributes(attributes))
        constraints = scaled_constraints(self.constraints, factor)
        larger = type(self)(constraints=constraints, multi=self.multi)
        return larger._with_attributes(self._attributes)

    @cached_property
    def solution(self) -> Solution:
        """The fitted parameters and the moments of the constraints, by class of vertices.

        Its own docstring describes its arrays. Reading it fits the model, if that is still to do.
        """
        return solve(self.constraints, self.multi, thread_count(None))

    @cached_property
    def _source(self) -> Source:
        """The fitted model in the form from which copies are drawn."""
        return Source.of(self.solution)

    @shows_progress("Sampling")
    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration:
        """Draw one configuration, exactly, in a time that is linear in its number of copies.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.

        Returns
        -------
        Configuration
            The copies. Its ``project()`` is the graph.

        Examples
        --------
        >>> import subconf as sc
        >>> 900 < sc.Canonical({"edge": [2] * 1000}).sample(rng=0).project().n_edges < 1100
        True
        """
        n_stubs = float(self.constraints.pool_stubs.sum())
        seed, n_threads = draw_seed(rng), thread_count(threads, n_stubs)
        require_memory(9 * n_stubs, f"a sample with {n_stubs:,.0f} stubs")
        if "solution" not in vars(self):
            self.solution = solve(self.constraints, self.multi, n_threads)
        sampler = self._source.sampler
        counts, slots = sampler.draw(seed, 0, sampler.n_chunks, n_threads)
        config = Configuration._trusted(
            self.atoms,
            counts,
            slots,
            self.n_vertices,
            self.names,
            distinct_edges=not self.multi and self.constraints._copies_are_edges,
        )
        config.method, config._attributes = "exact", self._attributes
        return config

    @shows_progress("Computing the entropy")
    def entropy(self, method: str = "auto") -> float:
        """Compute the Shannon entropy of the configurations.

        Parameters
        ----------
        method : {"auto", "exact", "analytic"}, default "auto"
            "auto" and "exact" both give the exact value. "analytic" is the sparse-limit series,
            which is far off with hubs and is refused where it diverges.

        Returns
        -------
        float
            The entropy in nats.

        References
        ----------
        .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of
           networks", Phys. Rev. E 103, 042311 (2021). The exact value is Eq. 12 and 18, and the
           series is Eq. 24.

        Examples
        --------
        Each of six edges has the probability 1/2, which makes six bits.

        >>> import math
        >>> import subconf as sc
        >>> round(sc.Canonical({"edge": [1.5] * 4}).entropy() / math.log(2), 9)
        6.0
        """
        if method not in ("auto", "exact", "analytic"):
            raise SubconfError(
                f"a canonical model's method must be 'auto', 'exact' or 'analytic', not {method!r}"
            )
        if method == "analytic" and self.multi:
            raise SubconfError("the analytic formula has no parallel copies; use method='auto'")
        exact = self.solution.entropy  # Also refuses constraints that cannot be met.
        return analytic_entropy(self.constraints) if method == "analytic" else exact

    @shows_progress("Computing the probability")
    def log_probability(self, config: Configuration | GraphLike) -> float:
        """Compute the logarithm of the chance of drawing a configuration.

        Parameters
        ----------
        config : Configuration or graph
            Copies without labels take the labels of their vertices' blocks. A graph is accepted if
            only one configuration of the model's atoms can project to it.

        Returns
        -------
        float
            The exact natural logarithm, which is minus infinity if the model cannot draw these
            copies.

        References
        ----------
        .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of
           networks", Phys. Rev. E 103, 042311 (2021), Eq. 15.

        Examples
        --------
        >>> import math
        >>> import networkx as nx
        >>> import subconf as sc
        >>> round(1 / math.exp(sc.Canonical({"edge": [1.5] * 4}).log_probability(nx.path_graph(4))))
        64
        """
        from subconf.ensembles.canonical import likelihood

        config = only_cover(config, self.constraints, self.multi, False)
        return likelihood.log_probability(self.constraints, self.solution, config)

    def _sum_over_covers(self, graph: Graph, rng: Seed, threads: int) -> Sum:
        from subconf.ensembles.canonical import likelihood

        return likelihood.graph_log_probability(
            self.constraints, self.solution, graph, rng, threads
        )

    @shows_progress("Computing the expected degrees")
    def expected_degrees(self, atom: AtomLike) -> Floats:
        """Compute how often each vertex lies in each orbit of an atom, on average.

        The values come from the fitted parameters. They are therefore also known for orbits that
        share a pool, whose separate degrees were never stated.

        Parameters
        ----------
        atom : Atom or str
            The atom, or its name. An unlabelled atom that the model does not list stands for all of
            its labelled versions.

        Returns
        -------
        ndarray, shape (N, n_orbits)
            The expected degree of each vertex in each orbit.

        References
        ----------
        .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of
           networks", Phys. Rev. E 103, 042311 (2021), Eq. 19.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.Canonical(counts={"triangle": 2}, n_vertices=4)
        >>> model.expected_degrees("triangle").round(9).T
        array([[1.5, 1.5, 1.5, 1.5]])
        """
        atom = self.atoms.resolve(atom)
        if (index := self.atoms.find(atom)) is not None:
            versions = [(self.atoms[index], slice(index, index + 1))]
        else:
            same_order = (pair for pair in self.atoms.spans() if pair[0].order == atom.order)
            plain = ((shape.labelled(None), span) for shape, span in same_order)
            versions = [(shape, span) for shape, span in plain if shape == atom]
        atoms = [np.arange(span.start, span.stop) for _, span in versions]
        if not sum(map(len, atoms)):
            raise SubconfError(f"the model has no atom {atom.name!r}")
        orbits = [np.take(atom.orbit_of, shape.positions_in(atom)) for shape, _ in versions]
        rows = np.repeat(orbits, list(map(len, atoms)), axis=0)
        return self.solution._orbit_degrees(np.concatenate(atoms), rows)
