"""The mean and the spread of the adjacency matrix, and of metrics and motif counts on it."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from subconf._core.progress import shows_progress
from subconf._core.runtime import require_memory
from subconf.ensembles.base import Ensemble
from subconf.ensembles.canonical import delta_method, pairs
from subconf.ensembles.canonical.classes import Floats
from subconf.ensembles.canonical.finite_differences import EdgeFunction, Metric
from subconf.ensembles.canonical.solution import Solution
from subconf.ensembles.constraints.align import renumbered
from subconf.errors import SubconfError
from subconf.structure.configuration import as_configuration
from subconf.structure.convert import GraphLike, matrix_as_arcs
from subconf.structure.slices import by_slices

__all__ = ["AdjacencyMoments"]


class AdjacencyMoments(Ensemble):
    """The methods of `Canonical` that follow from the probability of each edge."""

    @property
    @abstractmethod
    def solution(self) -> Solution:
        """The fitted parameters."""

    def expected_adjacency(self, layer: Any = None) -> Floats:
        """Compute the probability of each edge of the projection.

        Parameters
        ----------
        layer : hashable, optional
            The layer to look at. By default an edge in any layer counts.

        Returns
        -------
        ndarray, shape (N, N)
            Entry (u, v) is the probability of an edge from u to v. The diagonal is 0.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Canonical({"edge": [1.5] * 4}).expected_adjacency()[0].round(9).tolist()
        [0.0, 0.5, 0.5, 0.5]
        """
        return self._matrices(layer, 1)[0]

    def adjacency_sd(self, layer: Any = None) -> Floats:
        """Compute the standard deviation of each entry of the adjacency matrix.

        Parameters
        ----------
        layer : hashable, optional
            The layer to look at. By default an edge in any layer counts.

        Returns
        -------
        ndarray, shape (N, N)
            The square root of p(1 - p), for each probability p of `expected_adjacency`.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Canonical({"edge": [1] * 6}).adjacency_sd()[0, :3].round(9).tolist()
        [0.0, 0.4, 0.4]
        """
        variance = self._matrices(layer, 2)[1]
        return np.sqrt(variance, out=variance)

    @shows_progress("Measuring the metric")
    def metric_sd(self, f: Metric, *, method: delta_method.Method = "auto") -> float:
        """Compute the standard deviation of a metric, by the delta method where that holds.

        The delta method replaces the metric by its first-order expansion around the expected
        adjacency matrix. It needs independent edges, so no atom may have several.

        Parameters
        ----------
        f : callable
            A plain NumPy function from the adjacency matrix to one number. The two entries of an
            undirected edge count as one variable, so it may read the whole matrix or one triangle.
        method : {"auto", "delta"}, default "auto"
            "auto" checks the expansion on samples. If their standard deviation differs from the
            expansion's by over 20%, theirs is returned. "delta" gives the expansion's value with no
            check, however far off it is.

        Returns
        -------
        float
            The standard deviation, which is the same at every call.

        Raises
        ------
        SubconfError
            If the metric has no gradient; or, with "auto", if the samples contradict both the
            expansion's standard deviation and its mean, ``f(expected_adjacency())``.

        References
        ----------
        .. [1] T. Squartini and D. Garlaschelli, "Analytical maximum-likelihood method to detect
           patterns in real networks", New J. Phys. 13, 083001 (2011).

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.Canonical({"edge": [1.5] * 4})
        >>> round(model.metric_sd(lambda a: a.sum() / 2) ** 2, 9)
        1.5
        """
        return delta_method.standard_deviation(self._edge_function(f), method)

    @shows_progress("Measuring the metric")
    def z_score(
        self, f: Metric, graph: GraphLike, *, method: delta_method.Method = "auto"
    ) -> float:
        """Compute how many standard deviations a graph's metric lies above the model's mean.

        Parameters
        ----------
        f : callable
            A plain NumPy function from the adjacency matrix to one number, as for `metric_sd`.
        graph : graph
            The observed network.
        method : {"auto", "delta"}, default "auto"
            As for `metric_sd`. With "auto", the metric is also refused if its mean over samples is
            not ``f(expected_adjacency())``.

        Returns
        -------
        float
            ``(f(graph) - f(expected_adjacency())) / metric_sd(f)``, or NaN if the metric cannot
            vary.

        References
        ----------
        .. [1] T. Squartini and D. Garlaschelli, "Analytical maximum-likelihood method to detect
           patterns in real networks", New J. Phys. 13, 083001 (2011).

        Examples
        --------
        >>> import numpy as np
        >>> import subconf as sc
        >>> model = sc.Canonical({"edge": [2] * 5})
        >>> round(model.z_score(lambda a: a[0].sum(), np.ones((5, 5)) - np.eye(5)), 9)
        2.0
        """
        config = as_configuration(matrix_as_arcs(graph, self.directed))
        observed = renumbered(config, self.constraints).project(layers=False)
        return delta_method.z_score(self._edge_function(f), observed.to_numpy(), method)

    @shows_progress("Computing the expected motifs")
    def expected_motifs(self, induced: bool = True) -> dict[str, float]:
        """Compute the exact mean count of each connected motif on three vertices.

        This needs independent edges. The work depends on the number of distinct degrees, and not on
        the number of vertices.

        Parameters
        ----------
        induced : bool, default True
            Count only the occurrences whose vertices have no other edge among them.

        Returns
        -------
        dict
            From each motif's name to its mean count.

        Examples
        --------
        >>> import subconf as sc
        >>> round(sc.Canonical({"edge": [1.5] * 4}).expected_motifs()["triangle"], 9)
        0.5
        """
        triads = pairs.expected_triads(*self._dyads("a motif's mean"), self.directed, induced)
        return {atom.name: mean for atom, mean in triads.items()}

    @shows_progress("Computing the spread of the triangles")
    def triangle_sd(self) -> float:
        """Compute the exact standard deviation of the number of triangles in a sample.

        The model must be undirected, and have independent edges.

        Returns
        -------
        float
            The standard deviation, including the terms that the delta method leaves out.

        Examples
        --------
        >>> import subconf as sc
        >>> round(sc.Canonical({"edge": [1.5] * 4}).triangle_sd() ** 2, 9)
        0.625
        """
        if self.directed:
            raise SubconfError("triangle_sd is for undirected models")
        return math.sqrt(pairs.triangle_variance(*self._dyads("the triangles' exact spread")))

    @shows_progress("Computing the probabilities of the edges")
    def _matrices(self, layer: Any, count: int, spare: int = 0) -> list[Floats]:
        """The mean of each adjacency entry and, if `count` is 2, its variance too.

        The check of memory leaves room for `spare` more matrices of this size.
        """
        n = self.n_vertices
        require_memory(8 * (count + spare) * n**2, f"a dense matrix of {n:,} by {n:,} entries")
        people, label = pairs.population(self.solution)
        present, absent = pairs.edge_probabilities(self.solution, people, layer)
        matrices = [
            by_slices(partial(table.take(label, axis=1).take, axis=0), label, width=n)
            for table in (present, present * absent)[:count]
        ]
        for matrix in matrices:
            np.fill_diagonal(matrix, 0)
        return matrices

    def _edge_function(self, f: Metric) -> EdgeFunction:
        self._require_independent_edges("the delta method")
        mean, variance = self._matrices(None, 2, spare=8)
        return EdgeFunction(f, mean, variance, self.directed)

    def _dyads(self, purpose: str) -> tuple[Floats, Floats, Floats]:
        """The chances of an edge and of none between two classes, and the classes' sizes."""
        self._require_independent_edges(purpose)
        people = pairs.condensed(pairs.population(self.solution)[0])
        return *pairs.edge_probabilities(self.solution, people), people.sizes

    def _require_independent_edges(self, purpose: str) -> None:
        for shape, span in self.atoms.spans():
            links = {edge[:2] if self.directed else frozenset(edge[:2]) for edge in shape._links}
            if (len(links) > 1 or (links and shape.order > 2)) and self.constraints.counts[
                span
            ].any():
                raise SubconfError(
                    f"{purpose} needs independent edges, and a copy of "
                    f"{self.atoms[span.start].name!r} brings several at once; use samples, "
                    "or compare()"
                )
