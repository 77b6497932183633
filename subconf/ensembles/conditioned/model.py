"""The uniform ensemble of the graphs that keep an observed graph's degrees and meet conditions."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed, thread_count
from subconf.ensembles.base import Model
from subconf.ensembles.conditioned.chain import Chain, Stubs
from subconf.ensembles.conditioned.conditions import Conditions
from subconf.ensembles.conditioned.pilot import planned
from subconf.ensembles.constraints.arrays import Constraints
from subconf.errors import SubconfError, counted
from subconf.motifs.census import count_by_formulas
from subconf.structure.arrays import run_numbers
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable
from subconf.structure.attributes import Attributes
from subconf.structure.configuration import Configuration
from subconf.structure.mixing import Mixing, check_sweeps

__all__ = ["Conditioned"]


class Conditioned(Model):
    """The graphs that keep some degrees of a network and meet further conditions.

    All are equally likely, unless the dependence on distance is fitted.

    `null_model` builds it, for the nulls "triads", "distance" and "out-degrees" and for any null
    with `connected`, `forbidden`, `positions` or moving loops. Each sample comes from a Markov
    chain of its own, which starts at the network. A pilot run measures its length.

    Parameters
    ----------
    constraints : Constraints
        The counts and pools of atoms on two vertices.
    start : Configuration
        The network, as copies of those atoms.
    conditions : Conditions
        What the samples must meet besides.
    effort : float, default 1
        A factor on how long the pilot may run before it gives up.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> model = sc.null_model(nx.cycle_graph(30), connected=True)
    >>> nx.is_connected(model.sample(rng=1).project().to_networkx()), model.mixing.shown
    (True, True)
    """

    def __init__(
        self,
        constraints: Constraints,
        start: Configuration,
        conditions: Conditions,
        effort: float = 1,
    ) -> None:
        self._held, self._chain = constraints, Chain(constraints, start, conditions)
        self._from, self._effort = self._chain.start, effort
        self._attributes: Attributes = {}
        self._atoms = constraints.atoms
        if conditions.loops:
            self._atoms = AtomTable([*self._atoms.families, Atom([(0, 0)], self._atoms.directed)])
        self._plan = planned(self._chain, self._subgraph_counts, constraints.names, effort)

    @property
    def atoms(self) -> AtomTable:
        """The atoms that samples hold, as a sequence of `Atom`."""
        return self._atoms

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return self._held.n_vertices

    @property
    def names(self) -> NDArray[Any] | None:
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return self._held.names

    @property
    def mixing(self) -> Mixing:
        """The length of each sample's chain, and whether the pilot showed it to be enough."""
        return self._plan.mixing

    @property
    def moves_loops(self) -> bool:
        """Whether the samples have loops of their own."""
        return self._chain.conditions.loops

    @shows_progress("Sampling")
    def sample(
        self, rng: Seed = None, threads: int | None = None, *, sweeps: float | None = None
    ) -> Configuration:
        """Draw one configuration.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness.
        threads : int, optional
            It has no effect, as one chain runs on one thread.
        sweeps : float, optional
            Run the chain for about this many steps for each stub, instead of the measured length.
            The sample meets every condition, but may be closer to the network than a uniform one.

        Returns
        -------
        Configuration
            The copies. Its ``project()`` is the graph.

        Raises
        ------
        SubconfError
            If the pilot did not forget the network, and no `sweeps` are given.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.null_model(sc.Graph([(0, 1), (2, 3)]), forbidden=[(0, 2), (0, 3)])
        >>> sorted(map(sorted, model.sample(rng=1).project().edges.tolist()))
        [[0, 1], [2, 3]]
        """
        thread_count(threads, 0)
        mixing = self.mixing
        if sweeps is not None:
            check_sweeps(sweeps)
            mixing = Mixing("given", float(sweeps), shown=False)
        elif not mixing.shown and self._from is self._chain.start:
            raise SubconfError(
                f"no uniform sample can be promised: in a pilot run, {mixing.slowest} did not "
                "forget its start, as the conditions leave the chain very little room; relax them, "
                "let the pilot run longer with effort= (--effort), or give sweeps= (--sweeps) to "
                "take a chain of that length anyway"
            )
        config = self._configuration(self._chain.slots(self._advanced(rng, mixing.sweeps)))
        config.method, config.mixing, config._attributes = "chain", mixing, self._attributes
        return config

    @shows_progress("Sampling")
    def exchangeable(self, rng: Seed = None) -> Self:
        """Build a model among whose samples the network is one like any other, if the null holds.

        The chain is run backwards from the network, and the new model's chains all start where
        that run ends. The rank of the network among its samples then gives a valid p-value,
        however slowly the chain mixes, so this model never refuses to sample. Its samples are
        uniform only if ``mixing.shown``. `compare` draws its samples in this way.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness for the run backwards.

        Returns
        -------
        Conditioned
            The same model with another start.

        References
        ----------
        .. [1] Besag and Clifford, "Generalized Monte Carlo significance tests", Biometrika 76
           (1989).

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> model = sc.null_model(nx.karate_club_graph(), "triads").exchangeable(rng=1)
        >>> sc.count_motifs(model.sample(rng=2).project(), 3)["triangle"]
        45
        """
        model = copy.copy(self)
        model._from = self._advanced(rng, self.mixing.sweeps)  # The chain is its own reverse.
        return model

    def _with_equal_components(self) -> Conditioned | None:
        """The model of those graphs that have the start's very number of components.

        It is None if the components are not limited, or if no graph has fewer.
        """
        chain = self._chain
        if not chain.conditions.connected or chain.n_components <= chain.least_components:
            return None
        conditions = replace(chain.conditions, equal_components=True)
        return Conditioned(self._held, chain.observed, conditions, self._effort)

    def _advanced(self, rng: Seed, sweeps: float) -> Stubs:
        stubs = self._from.copy()
        self._chain.run(stubs, draw_seed(rng), self._plan.penalties, self._plan.visits(sweeps))
        return stubs

    def _subgraph_counts(self, stubs: Stubs) -> NDArray[np.float64]:
        graph = self._configuration(self._chain.slots(stubs)).project(layers=False, threads=1)
        return count_by_formulas(graph, 4, True, False, 1)[0].astype(np.float64)

    def _configuration(self, slots: NDArray[np.int32]) -> Configuration:
        """The copies in these slots. Those with one vertex at both ends become loops."""
        counts, slot_start = self._held.counts, self._chain.slot_start
        if not self.moves_loops:
            return Configuration._trusted(
                self.atoms,
                counts,
                slots,
                self.n_vertices,
                self.names,
                distinct_edges=True,
                slot_start=slot_start,
            )
        pairs = slots.reshape(-1, 2)
        is_loop = pairs[:, 0] == pairs[:, 1]
        atom = np.where(is_loop, len(counts), run_numbers(slot_start // 2))
        counts = np.bincount(atom, minlength=len(counts) + 1)
        slots = np.append(pairs[~is_loop], pairs[is_loop, 0])
        return Configuration._trusted(
            self.atoms, counts, slots, self.n_vertices, self.names, distinct_edges=True
        )

    def scaled(self, factor: float) -> Self:
        """Refuse any factor but 1, as the conditions are stated for the network's own vertices.

        Parameters
        ----------
        factor : float
            The number of replicas of each vertex.

        Returns
        -------
        Conditioned
            This model.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.null_model(sc.Graph([(0, 1), (1, 2)]), connected=True).scaled(1).n_vertices
        3
        """
        if factor != 1:
            raise SubconfError(
                "this null cannot be scaled, as its conditions are stated for the network's own "
                "vertices; look_alike makes larger networks"
            )
        return self

    @property
    def _sample_size(self) -> float:
        return self._chain.n_stubs * max(1, self.mixing.sweeps) + self.n_vertices

    def __repr__(self) -> str:
        copies = counted(self._chain.n_stubs // 2, "copy", "copies")
        return f"<Conditioned: {counted(self.n_vertices, 'vertex', 'vertices')}, {copies}>"
