"""The uniform ensemble of all configurations that meet their constraints exactly.

This is its public face. `routes` draws the samples, and `ensembles/entropy` counts configurations.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, sample_seeds
from subconf.ensembles.base import Ensemble
from subconf.ensembles.constraints.align import aligned, only_cover
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.fractions import at_fraction
from subconf.ensembles.constraints.from_arguments import Pool
from subconf.ensembles.constraints.from_data import observed_constraints, observed_data
from subconf.ensembles.constraints.membership import meets
from subconf.ensembles.constraints.overlaps import (
    Disjoint,
    checked_disjoint,
    find_clash,
    refuse_clashes,
)
from subconf.ensembles.constraints.scaling import checked_factor, scaled_constraints, scaled_start
from subconf.ensembles.entropy import methods
from subconf.ensembles.entropy.multiplicities import log_multiplicities
from subconf.ensembles.entropy.parts import restricted, restricted_copies
from subconf.ensembles.microcanonical.routes import REQUESTS, Routes
from subconf.errors import SubconfError
from subconf.structure.arrays import frozen, starts
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike
from subconf.structure.mixing import check_sweeps

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["Microcanonical"]


class Microcanonical(Routes):
    """The ensemble of all configurations with exactly these counts and degrees, equally likely.

    Parameters
    ----------
    degrees : mapping or array_like, optional
        From an atom to its degrees. An array of shape (N, n_orbits) gives each vertex's degree in
        each orbit, and one of shape (N,) gives its total over the atom's orbits. Together with
        `counts`, a single array gives each vertex's total over all atoms.
    counts : mapping, optional
        From an atom to its number of copies. An atom without degrees may lie on any vertices.
    pools : sequence of Pool, optional
        Any partition of the orbits of the atoms in `counts`, in place of `degrees`.
    n_vertices : int, optional
        The number of vertices, N. It is needed only if no degrees or names tell it.
    multi : bool, default False
        Allow parallel copies. Samples then follow stub matching and are not uniform: a copy that
        occurs k times gives its configuration the weight 1 / k!.
    disjoint : bool or "dyads", default False
        If True, no two copies may hold the same edge. With "dyads", no two may join the same two
        vertices, in any direction or layer.
    names : sequence, optional
        The name of each vertex.
    constraints : Constraints, optional
        The constraints as arrays, in place of `degrees`, `counts`, `pools`, `n_vertices` and
        `names`.

    Attributes
    ----------
    constraints : Constraints
        What the ensemble holds fixed.
    multi : bool
        As given.
    disjoint : bool or "dyads"
        As given.

    Raises
    ------
    SubconfError
        If the constraints are found to be impossible. For edges, arcs and distinguishable
        hyperedges, all impossible constraints are found.

    References
    ----------
    .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of networks",
       Phys. Rev. E 103, 042311 (2021), Sec. IV.

    Examples
    --------
    >>> import subconf as sc
    >>> degrees = {"edge": [0, 1, 1, 0, 0], "triangle": [2, 1, 1, 1, 1]}
    >>> model = sc.Microcanonical(degrees, disjoint=True)
    >>> model.sample(rng=1).project().degrees().tolist()
    [4, 3, 3, 2, 2]
    """

    _exact = True
    # If `_start` is a cover that `decompose` found, the `constrain` that it was found under.
    # `compare` needs it to repeat that search on samples.
    _inferred: str | None = None
    _make_start: Callable[[], Configuration] | None = None

    def __init__(
        self,
        degrees: Mapping[Any, ArrayLike] | ArrayLike | None = None,
        counts: Mapping[Any, float] | None = None,
        pools: Iterable[Pool] | None = None,
        n_vertices: int | None = None,
        *,
        multi: bool = False,
        disjoint: Disjoint = False,
        names: Iterable[Any] | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        self.disjoint = checked_disjoint(disjoint, multi)
        super().__init__(
            degrees, counts, pools, n_vertices, multi=multi, names=names, constraints=constraints
        )
        self._prepare()

    @classmethod
    @shows_progress("Building the model")
    def from_configuration(
        cls,
        config: Configuration | GraphLike,
        constrain: str = "orbit",
        blocks: Iterable[Any] | str | None = None,
        *,
        multi: bool = False,
        disjoint: Disjoint = False,
    ) -> Self:
        """Build the ensemble that keeps the counts and degrees of an observed configuration.

        Parameters
        ----------
        config : Configuration or graph
            The observed copies. A graph counts as one copy for each edge.
        constrain : str, default "orbit"
            Which degrees each vertex keeps. The count of each atom is always kept.

            - "orbit": its degree in each orbit of each atom.
            - "atom": its degree in each atom.
            - "total": its number of copies of all atoms together.
            - "directed": its numbers of positions that only send arcs, only receive them, or do
              both.
            - "counts": none.
            - "labels": its degree in each orbit of the unlabelled atoms, under each vertex label.
            - "inside": its degree in each orbit, separately for the copies that lie inside one
              block and for all others. This needs `blocks`.
            - "by-block": its degree in each orbit, separately for each combination of blocks that a
              copy can have. This needs `blocks`.
        blocks : sequence, mapping or str, optional
            Each vertex's block, or the name of a vertex attribute of the graph. Atoms are then
            labelled by the blocks of their vertices, and each labelled atom keeps its count.
        multi : bool, default False
            Allow parallel copies, and keep the parallel edges of a graph.
        disjoint : bool or "dyads", default False
            Forbid two copies to hold the same edge, or with "dyads" to join the same two vertices.

        Returns
        -------
        Microcanonical
            An ensemble that contains the observed configuration.

        Raises
        ------
        SubconfError
            If the observed copies themselves break the rule that `multi` and `disjoint` set.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> model = sc.Microcanonical.from_configuration(nx.path_graph(5))
        >>> model.sample(rng=0).project().degrees().tolist()
        [1, 2, 2, 2, 1]
        """
        data = observed_data(config, multi)
        constraints, start = observed_constraints(data, constrain, blocks, multi)
        refuse_clashes(start, multi, checked_disjoint(disjoint, multi))
        model = cls._trusted(constraints, start, multi=multi, disjoint=disjoint)
        return model._inheriting(data.vertex_attributes)

    @classmethod
    def _trusted(
        cls,
        constraints: Constraints,
        start: Configuration | Callable[[], Configuration],
        *,
        multi: bool = False,
        disjoint: Disjoint = False,
    ) -> Self:
        """Build an ensemble without a test of feasibility, as `start` is known to lie in it.

        A function makes the start when it is first needed, which for shards may be never.
        """
        model = cls.__new__(cls)
        model.disjoint = checked_disjoint(disjoint, multi)
        Ensemble.__init__(model, constraints=constraints, multi=multi)
        if isinstance(start, Configuration):
            model._start, model._slot_start = start, frozen(start._slot_start)
        else:
            model._make_start = start
            model._slot_start = frozen(starts(constraints.counts, constraints.atoms.orders))
        return model

    @staticmethod
    def _restated(
        constraints: Constraints, start: Configuration | None = None, disjoint: Disjoint = False
    ) -> Microcanonical:
        if start is None:
            return Microcanonical(constraints=constraints, disjoint=disjoint)
        return Microcanonical._trusted(constraints, start, disjoint=disjoint)

    @cached_property
    def _start(self) -> Configuration | None:  # type: ignore[override]
        """A configuration that is known to lie in the ensemble."""
        return None if self._make_start is None else self._make_start()

    @property
    def _has_start(self) -> bool:
        return self._make_start is not None or self._start is not None

    @shows_progress("Scaling the model")
    def scaled(self, factor: float) -> Self:
        """Build the same model with `factor` times as many vertices and copies.

        Parameters
        ----------
        factor : float
            The number of replicas of each vertex. Those of vertex v are v, v + N, v + 2N and so on,
            and all have its degrees and its block. A fraction replicates an even selection of the
            vertices, and corrects a few degrees so that they add up to the counts.

        Returns
        -------
        Microcanonical
            The larger model.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.Microcanonical({"edge": [1, 2, 1]})
        >>> model.scaled(2).sample(rng=0).project().degrees().tolist()
        [1, 2, 1, 1, 2, 1]
        """
        if checked_factor(factor) % 1:
            model, attributes = at_fraction(
                self.constraints,
                self._attributes,
                factor,
                lambda held: type(self)(constraints=held, multi=self.multi, disjoint=self.disjoint),
            )
            return model._with_attributes(attributes)
        constraints = scaled_constraints(self.constraints, factor)
        if self._start is None:
            model = type(self)(constraints=constraints, multi=self.multi, disjoint=self.disjoint)
        else:
            start = partial(scaled_start, self._start, self.constraints, constraints)
            model = self._trusted(constraints, start, multi=self.multi, disjoint=self.disjoint)
        return model._with_attributes(self._attributes)

    @shows_progress("Sampling")
    def sample(
        self,
        rng: Seed = None,
        threads: int | None = None,
        method: Literal["auto", "exact", "chain"] = "auto",
        *,
        sweeps: float | None = None,
    ) -> Configuration:
        """Draw one configuration.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.
        method : {"auto", "exact", "chain"}, default "auto"
            "exact" matches the stubs at random until a matching has no defect, such as a vertex
            twice in one copy or a repeated copy. It is refused if such matchings are too rare.
            "chain" repairs the defects of one matching, and then mixes it by a Markov chain. "auto"
            is exact where that is cheap. Otherwise it repairs a matching and mixes it for as long
            as the degrees call for, which may be not at all.
        sweeps : float, optional
            Run the chain for this many swaps for each stub, instead of the length that it would
            choose.

        Returns
        -------
        Configuration
            The copies. Its ``project()`` is the graph, and its ``method`` says how it was drawn:
            "exact", "repair" or "chain".

        Examples
        --------
        >>> import subconf as sc
        >>> config = sc.Microcanonical({"triangle": [1] * 6}).sample(rng=0)
        >>> len(config["triangle"]), config.method
        (2, 'exact')
        """
        if not isinstance(method, str) or method not in REQUESTS:
            raise SubconfError(f"method must be 'auto', 'exact' or 'chain', not {method!r}")
        if sweeps is not None:
            check_sweeps(sweeps)
            if method == "exact":
                raise SubconfError("sweeps is the length of a chain, and method='exact' has none")
            method = "chain"
        slots, account, moves = self._draw(rng, threads, method, sweeps)
        held = self.constraints
        config = Configuration._trusted(
            held.atoms,
            held.counts,
            slots,
            held.n_vertices,
            held.names,
            distinct_edges=bool(self.disjoint) or (not self.multi and held._copies_are_edges),
            slot_start=self._slot_start,
        )
        config.method, config._moves, config.mixing = account.method, moves, account.mixing
        config._attributes = self._attributes
        return config

    def samples(
        self,
        n: int,
        rng: Seed = None,
        threads: int | None = None,
        *,
        executor: Executor | None = None,
        method: Literal["auto", "exact", "chain"] = "auto",
        sweeps: float | None = None,
    ) -> Iterator[Configuration]:
        """Draw independent configurations, one at a time.

        Parameters
        ----------
        n : int
            The number of samples.
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.
        executor : concurrent.futures.Executor or dask.distributed.Client, optional
            Workers that draw the same samples ahead of their use, by default on one thread each.
        method : {"auto", "exact", "chain"}, default "auto"
            How each sample is drawn, as in `sample`.
        sweeps : float, optional
            The length of each sample's chain, as in `sample`.

        Returns
        -------
        iterator of Configuration
            The samples. Without an executor, each is drawn when it is asked for.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.Microcanonical({"edge": [2] * 20})
        >>> [config.method for config in model.samples(2, rng=0, method="chain")]
        ['chain', 'chain']
        """
        draw = partial(self.sample, method=method, sweeps=sweeps)
        return self._samples(draw, sample_seeds(n, rng), threads, executor)

    def entropy(self, method: str = "auto") -> float:
        """Compute the Shannon entropy of the configurations.

        Parameters
        ----------
        method : {"auto", "exact", "saddle", "annealed", "analytic", "combinatorial"}
            The default, "auto", counts exactly where that is cheap, and otherwise takes the
            estimate that suits the model. "exact" counts, and is refused for large models. "saddle"
            starts from the fitted canonical ensemble. "annealed" measures, by a Markov chain, the
            share of stub matchings that have no defect. "analytic" and "combinatorial" are the
            sparse-limit formulas of [1]_, Eq. 32 (corrected) and Eq. 39, which are far off with
            hubs.

        Returns
        -------
        float
            The entropy in nats. Without `multi`, it is the logarithm of the number of
            configurations. It is minus infinity if the ensemble is found to be empty.

        References
        ----------
        .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of
           networks", Phys. Rev. E 103, 042311 (2021), Eq. 30, 32 and 39.

        Examples
        --------
        There are 70 graphs on six vertices in which every vertex has degree 2.

        >>> import math
        >>> import subconf as sc
        >>> round(math.exp(sc.Microcanonical({"edge": [2] * 6}).entropy()))
        70
        """
        return methods.entropy(self, self._weight(method))

    def log_probability(self, config: Configuration | GraphLike, method: str = "auto") -> float:
        """Compute the logarithm of the chance of drawing a configuration.

        Parameters
        ----------
        config : Configuration or graph
            Copies without labels take the labels of their vertices' blocks. A graph is accepted if
            only one configuration of the model's atoms can project to it.
        method : str, default "auto"
            How the configurations are counted, as in `entropy`.

        Returns
        -------
        float
            The natural logarithm, which is minus infinity outside the ensemble. It is an estimate
            wherever `entropy` is one.

        Examples
        --------
        >>> import math
        >>> import networkx as nx
        >>> import subconf as sc
        >>> model = sc.Microcanonical({"edge": [2] * 6})
        >>> round(1 / math.exp(model.log_probability(nx.cycle_graph(6))))
        70
        """
        found = aligned(
            only_cover(config, self.constraints, self.multi, self.disjoint), self.constraints
        )
        if found is None or not meets(found, self.constraints):
            return -math.inf
        if not self.multi and find_clash(found, self.disjoint):
            return -math.inf
        repeats = log_multiplicities(found) if self.multi else 0.0
        return min(0.0 - repeats - self._weight(method).log_total, 0.0)

    def _anneal(self, sweeps: float, seed: int = 0) -> tuple[float, float]:
        """Minus ln of the chance that a matching has no defect, estimated from below and above."""
        return self._sampler.anneal(self.sample(rng=seed).slots.copy(), seed, sweeps)

    def _submodel(self, keep: NDArray[np.bool_]) -> Self:
        """The model of the atoms to `keep`, which must share no pool with the others."""
        if not self.constraints.counts[~keep].any():
            return self
        kept = restricted(self.constraints, keep)
        if self._start is None:
            return type(self)(constraints=kept, multi=self.multi)
        return self._trusted(kept, restricted_copies(self._start, keep, kept), multi=self.multi)

    def _settings(self) -> dict[str, Any]:
        own = {"disjoint": self.disjoint, "start": self._start is not None}
        inferred = {} if self._inferred is None else {"inferred": self._inferred}
        return super()._settings() | own | inferred

    @shows_progress("Computing the entropy")
    def _weight(self, method: str) -> methods.Weight:
        """The total weight of the configurations. It is computed once for each method."""
        if not isinstance(method, str) or method not in methods.METHODS:
            raise SubconfError(
                f"method must be one of {', '.join(methods.METHODS)}, not {method!r}"
            )
        if self._anchored:
            return self._anchored._weight(method)
        known = vars(self).setdefault("_weights", {})
        if method not in known:
            known[method] = self._weight_as_bipartite(method) or methods.total_weight(self, method)
        return known[method]

    def _weight_as_bipartite(self, method: str) -> methods.Weight | None:
        """The total weight of a hypergraph from its bipartite model, or None if there is none.

        The paper's two formulas are always applied to the atoms as they are stated.
        """
        if self._incidence is None or method in ("analytic", "combinatorial"):
            return None
        if self._incidence.distinguishable:
            return self._incidence.model._weight(method)
        return self._incidence.weight(self.multi) if method == "auto" else None
