"""The likelihood of a fitted model, and the information criteria that follow from it."""

from __future__ import annotations

import math
from abc import abstractmethod

import numpy as np

from subconf.ensembles.canonical.solution import Solution
from subconf.ensembles.constraints.arrays import FIXED, Constraints
from subconf.ensembles.probability.methods import GraphProbabilities
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, run_numbers
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike
from subconf.structure.pairs import pack_pair, unpack_pair

__all__ = ["InformationCriteria"]


class InformationCriteria(GraphProbabilities):
    """The methods of `Canonical` that compare models of the same data."""

    @property
    @abstractmethod
    def solution(self) -> Solution:
        """The fitted parameters."""

    def log_likelihood(self, data: Configuration | GraphLike) -> float:
        """Compute the log-likelihood ln L of the fitted parameters.

        Parameters
        ----------
        data : Configuration or graph
            The observed data. A configuration gets its `log_probability`. A graph gets the value of
            ``graph_log_probability(data, rng=0)``, which also gives the error if it is an estimate.

        Returns
        -------
        float
            The natural logarithm of the probability of the data.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> karate = nx.karate_club_graph()
        >>> model = sc.Canonical.from_configuration(karate)
        >>> round(model.log_likelihood(karate), 3)
        -168.683
        """
        if isinstance(data, Configuration):
            return self.log_probability(data)
        return self.graph_log_probability(data, rng=0).value

    @property
    def n_parameters(self) -> int:
        """The k of the information criteria: N for the UBCM and the BiCM, and 2N for the DBCM."""
        return _n_parameters(self.constraints, self.solution)

    @property
    def n_observations(self) -> int:
        """The n of the information criteria: the number of edges that a graph can have."""
        return _n_observations(self.constraints)

    def aic(self, data: Configuration | GraphLike) -> float:
        """Compute Akaike's information criterion, by which a lower value marks a better model.

        Parameters
        ----------
        data : Configuration or graph
            The observed data, as for `log_likelihood`.

        Returns
        -------
        float
            2k - 2 ln L, where k is `n_parameters` and ln L is `log_likelihood`.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> karate = nx.karate_club_graph()
        >>> model = sc.Canonical.from_configuration(karate)
        >>> round(model.aic(karate), 3)
        405.367
        """
        return 2 * self.n_parameters - 2 * self.log_likelihood(data)

    def aicc(self, data: Configuration | GraphLike) -> float:
        """Compute Akaike's information criterion with its correction for few observations.

        Parameters
        ----------
        data : Configuration or graph
            The observed data, as for `log_likelihood`.

        Returns
        -------
        float
            `aic` plus 2k(k + 1) / (n - k - 1), where k is `n_parameters` and n is `n_observations`.

        Raises
        ------
        SubconfError
            If n is not above k + 1.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> karate = nx.karate_club_graph()
        >>> model = sc.Canonical.from_configuration(karate)
        >>> round(model.aicc(karate), 3)
        409.891
        """
        k, n = self.n_parameters, self.n_observations
        if n <= k + 1:
            raise SubconfError(
                f"AICc needs more than k + 1 observations; there are {n} for k = {k} parameters"
            )
        return self.aic(data) + 2 * k * (k + 1) / (n - k - 1)

    def bic(self, data: Configuration | GraphLike) -> float:
        """Compute the Bayesian information criterion, by which a lower value marks a better model.

        Parameters
        ----------
        data : Configuration or graph
            The observed data, as for `log_likelihood`.

        Returns
        -------
        float
            k ln n - 2 ln L, where k is `n_parameters`, n is `n_observations` and ln L is
            `log_likelihood`.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> karate = nx.karate_club_graph()
        >>> model = sc.Canonical.from_configuration(karate)
        >>> round(model.bic(karate), 3)
        552.577
        """
        penalty = self.n_parameters * math.log(max(self.n_observations, 1))
        return penalty - 2 * self.log_likelihood(data)


def _n_parameters(c: Constraints, fit: Solution) -> int:
    """Count one parameter for each stated degree, even 0, and each count that they do not imply."""
    classes = fit.classes
    used = (c.pool_kind == FIXED) & (classes.pool_part >= 0)
    pool_part, overlapping = classes.pool_part[used], classes.pool_terms[used, 2] > 0
    n_parts = len(fit.part_entropy)
    extra_counts = np.diff(fit.atom_start) - np.bincount(pool_part, minlength=n_parts)
    # Pools of one part that share no vertex together state only one degree for each vertex.
    if c.blocks is None:
        degrees = c.n_vertices * (overlapping.sum() + len(np.unique(pool_part[~overlapping])))
    else:
        code = encode(c.blocks)[1]
        pool = run_numbers(c.pool_start)
        met = np.unique(pack_pair(pool, code[c.vertices])[used[pool]])
        degrees = np.bincount(code)[unpack_pair(met)[1]].sum()
    return int(degrees + np.maximum(extra_counts, 0).sum() + (c.counts == 0).sum())


def _n_observations(c: Constraints) -> int:
    """Count the pairs of vertices in all layers: ordered if directed, across sides if bipartite."""
    if c.blocks is not None and len(c.atoms) == 1 and c.atoms.orders[0] == 2:
        sides = np.bincount(encode(c.blocks)[1]).tolist()
        if len(sides) == len(set(c.atoms[0].vertex_labels or ())) == 2:
            return math.prod(sides)
    pairs = c.n_vertices * (c.n_vertices - 1) // (1 if c.atoms.directed else 2)
    return pairs * max(len(c.atoms.layers), 1)
