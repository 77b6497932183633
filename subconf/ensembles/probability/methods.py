"""The method by which an ensemble gives the probability of a graph.

Every ensemble has it, so it imports its work only when it is called, which keeps start-up quick.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator, thread_count
from subconf.ensembles.constraints.align import AmbiguousCover
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.protocol import ExactModel
from subconf.errors import SubconfError
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_topology, matrix_as_arcs
from subconf.structure.graph import Graph

if TYPE_CHECKING:
    from subconf.ensembles.probability.sweeps import Sum

__all__ = ["GraphProbabilities", "LogProbability"]


@dataclass(frozen=True)
class LogProbability:
    """The natural logarithm of a probability. ``float(result)`` is its value.

    Attributes
    ----------
    value : float
        The logarithm, which is minus infinity if the model cannot draw the graph.
    error : float
        The standard error of `value`, which is 0 if that is exact.
    """

    value: float
    error: float

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{self.value:.3f} " + (f"± {self.error:.2g}" if self.error else "(exact)")


class GraphProbabilities(ABC):
    """The distribution over graphs that an ensemble's configurations project to."""

    constraints: Constraints

    @abstractmethod
    def log_probability(self, config: Any) -> float:
        """Compute the logarithm of the chance of drawing a configuration."""

    @shows_progress("Summing over the covers")
    def graph_log_probability(
        self, graph: GraphLike, rng: Seed = None, threads: int | None = None
    ) -> LogProbability:
        """Compute the logarithm of the chance that a sample projects to a graph.

        The chance is a sum over all the covers of the graph. It is exact wherever the copies that
        lie in the graph overlap little, and is otherwise estimated.

        Parameters
        ----------
        graph : graph
            The observed network. Its loops count only if one of the model's atoms has a loop. If
            the atoms have layers and the graph has none, the samples' layers are merged.
        rng : int, numpy.random.Generator or None, optional
            The source of randomness for an estimate. A seed gives the same result for any number of
            threads.
        threads : int, optional
            The number of threads; by default all usable cores.

        Returns
        -------
        LogProbability
            Its `value` is the natural logarithm, which is minus infinity if the model cannot draw
            the graph. Its `error` is the standard error, or 0 if the value is exact. For a
            microcanonical model, the error includes that of the entropy.

        Raises
        ------
        SubconfError
            If the graph holds too many copies of the atoms, or if they overlap so much that no
            error can be vouched for.

        References
        ----------
        .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of
           networks", Phys. Rev. E 103, 042311 (2021), Eq. 6.

        Examples
        --------
        One edge and one triangle can lie on four vertices in 24 ways. In three of those, the edge
        lies on the triangle of the vertices 0, 1 and 2.

        >>> import math
        >>> from subconf import Graph, Microcanonical
        >>> model = Microcanonical(counts={"edge": 1, "triangle": 1}, n_vertices=4)
        >>> result = model.graph_log_probability(Graph([(0, 1), (1, 2), (0, 2)], 4))
        >>> round(24 * math.exp(result.value), 9), result.error
        (3.0, 0.0)
        """
        from subconf.ensembles.entropy.error import log_total_error
        from subconf.ensembles.probability.sweeps import Sum
        from subconf.ensembles.probability.weights import on_model_vertices

        if isinstance(graph, Configuration):
            raise SubconfError(
                "graph_log_probability takes a graph: pass config.project(), or use "
                "log_probability for the chance of the configuration itself"
            )
        c, random, n_threads = self.constraints, generator(rng), thread_count(threads)
        graph = on_model_vertices(as_topology(matrix_as_arcs(graph, c.atoms.directed)), c)
        total = None
        with suppress(AmbiguousCover):
            total = Sum(self.log_probability(graph))
        total = total or self._sum_over_covers(graph, random, n_threads)
        if total.log == -math.inf:
            return LogProbability(-math.inf, 0.0)
        of_entropy = log_total_error(cast(ExactModel, self)) if c.whole else 0.0
        error = math.sqrt(total.variance + of_entropy**2)
        return LogProbability(min(float(total.log), 0.0), error)

    def _sum_over_covers(self, graph: Graph, rng: Seed, threads: int) -> Sum:
        """The log-probability, if the constraints are exact. `Canonical` has its own."""
        from subconf.ensembles.probability.weights import exact_covers

        model = cast(ExactModel, self)
        covers = exact_covers(graph, self.constraints, model.multi, model.disjoint, rng, threads)
        if covers.log == -math.inf:
            return covers
        return covers._replace(log=covers.log - model._weight("auto").log_total)
