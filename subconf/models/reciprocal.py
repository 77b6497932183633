"""The reciprocal binary configuration model (RBCM), in which mutual pairs too hold on average.

A pair of vertices is in exactly one of four states: unjoined, an arc either way, or mutual. The
copies of a `Canonical` model are independent and cannot exclude each other in this way, so the RBCM
has a fit and a sampler of its own. Both work on *classes*: the vertices of one side that have the
same three degrees, and therefore the same parameters.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed, require_memory, thread_count
from subconf.ensembles.base import Model
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError, counted
from subconf.models.kept import Groups, has_several_layers, keeping
from subconf.structure.arrays import starts
from subconf.structure.atom_table import AtomTable, atom_table
from subconf.structure.attributes import for_samples
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_topology, matrix_as_arcs
from subconf.structure.distinct import distinct, encode_rows
from subconf.structure.graph import Graph
from subconf.structure.pairs import edge_keys, unpack_pair
from subconf.structure.sides import declared_sides

__all__ = ["Reciprocal", "rbcm"]

Floats = NDArray[np.float64]

_TOLERANCE = 1e-9  # Of an expected degree, relative to the degree or to 1.
_MOST_STEPS = 200
_LONGEST_STEP = 4.0  # In the logarithm of a parameter.
_BYTES_PER_PAIR_OF_CLASSES = 96


@shows_progress("Fitting the RBCM")
def rbcm(graph: GraphLike) -> Reciprocal:
    """Fit the reciprocal binary configuration model, whose mutual pairs too hold on average.

    Each pair of vertices i and j is independently unjoined, joined by the arc from i to j alone, by
    that from j to i alone, or by both. The odds are ``1 : x[i] y[j] : x[j] y[i] : z[i] z[j]``. The
    parameters are fitted so that each vertex has, on average, its observed numbers of single arcs
    out, single arcs in and mutual pairs. The sides that a bipartite graph declares are kept.

    Parameters
    ----------
    graph : graph
        A directed graph.

    Returns
    -------
    Model
        The fitted model. ``expected_adjacency()`` gives the probability of each arc, and
        ``expected_adjacency(mutual=True)`` that of each mutual pair.

    References
    ----------
    .. [1] Squartini and Garlaschelli, "Analytical maximum-likelihood method to detect patterns in
       real networks", New Journal of Physics 13, 083001 (2011).

    Examples
    --------
    >>> import subconf as sc
    >>> graph = sc.Graph([(0, 1), (1, 0), (2, 3), (3, 2)], directed=True)
    >>> sc.models.rbcm(graph).expected_adjacency(mutual=True)[0].round(6).tolist()
    [0.0, 0.333333, 0.333333, 0.333333]
    """
    graph = as_topology(matrix_as_arcs(graph, True))
    if not graph.directed:
        raise SubconfError("the graph is undirected, which rbcm is not; use ubcm")
    if has_several_layers(graph):
        raise SubconfError("rbcm has no layers, and the graph has")
    return Reciprocal(graph)


class Reciprocal(Model):
    """The RBCM of a directed graph, as `rbcm` describes it."""

    def __init__(self, graph: Graph) -> None:
        self._names, self._degrees = graph.names, _three_degrees(graph)
        self._sides = declared_sides(graph)
        self._attributes = for_samples(graph.vertex_attributes, None, self._sides)
        side = np.zeros(graph.n_vertices, np.int64) if self._sides is None else self._sides
        classes, self._class = encode_rows(np.column_stack([self._degrees, side]))
        self._sizes = np.bincount(self._class)
        self._members = np.argsort(self._class, kind="stable").astype(np.int32)
        require_memory(
            _BYTES_PER_PAIR_OF_CLASSES * len(classes) ** 2, f"an RBCM of {len(classes):,} classes"
        )
        joined = np.zeros((side.max(initial=0) + 1,) * 2, bool)
        joined[tuple(side[graph.edges].T)] = True
        allowed = (joined | joined.T)[np.ix_(classes[:, 3], classes[:, 3])]
        fit = _Likelihood(classes[:, :3].T.astype(np.float64), self._sizes, allowed)
        self._single, self._mutual, log_total = fit.states(fit.maximum())
        # A pair is joined with the chance that a Poisson number of mean `log_total` is not 0.
        self._rates = np.cumsum(log_total * np.outer(self._sizes, self._sizes) / 2)

    @property
    def atoms(self) -> AtomTable:
        """The atoms that samples hold: single arcs and mutual pairs."""
        return atom_table(["arc", "mutual"])

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return len(self._class)

    @property
    def names(self) -> NDArray[Any] | None:
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return self._names

    def expected_adjacency(self, *, mutual: bool = False) -> Floats:
        """The probability of the arc from each vertex to each other, or of the `mutual` pair."""
        n = self.n_vertices
        require_memory(8 * n**2, f"a dense matrix of {n:,} by {n:,} entries")
        chances = self._mutual if mutual else self._mutual + self._single
        matrix: Floats = chances[np.ix_(self._class, self._class)]
        np.fill_diagonal(matrix, 0)
        return matrix

    @shows_progress("Sampling")
    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration:
        """Draw one configuration exactly, in a time that follows the number of its arcs."""
        thread_count(threads, 0)
        random = np.random.default_rng(draw_seed(rng))
        cells = poisson_hits(self._rates, random)
        classes = np.array(np.divmod(cells, max(len(self._sizes), 1)))
        ends = self._members[starts(self._sizes)[classes] + random.integers(self._sizes[classes])]
        keys = distinct(edge_keys(ends.T, False)[ends[0] != ends[1]])
        pairs = np.column_stack(unpack_pair(keys)).astype(np.int32)
        a, b = self._class[pairs].T
        forward = self._single[a, b]
        single = forward + self._single[b, a]
        draws = random.random(len(pairs)) * (single + self._mutual[a, b])
        backward = (draws >= forward) & (draws < single)
        rows = pairs[draws < forward], pairs[backward, ::-1], pairs[draws >= single]
        counts = np.array([len(pairs) - len(rows[2]), len(rows[2])])
        slots = np.concatenate(rows).ravel()
        config = Configuration._trusted(
            self.atoms, counts, slots, self.n_vertices, self.names, distinct_edges=True
        )
        config.method, config._attributes = "exact", self._attributes
        return config

    def scaled(self, factor: float) -> Self:
        """This model if `factor` is 1. Any other is refused."""
        if factor != 1:
            raise SubconfError("an RBCM cannot be scaled; the null 'reciprocal' can")
        return self

    def _exactly(self, graph: Graph) -> Microcanonical | None:
        """The model that keeps exactly what this one does on average, if the graph has that."""
        if not np.array_equal(_three_degrees(graph), self._degrees):
            return None
        model = keeping(graph, "pairs", "orbit", Groups(sides=self._sides), False).model
        assert isinstance(model, Microcanonical)
        return model

    def __repr__(self) -> str:
        return f"<RBCM: {counted(self.n_vertices, 'vertex', 'vertices')}>"


def poisson_hits(ends: Floats, random: np.random.Generator) -> NDArray[np.intp]:
    """Indices in ascending order, each a Poisson number of times. `ends` sums up their means."""
    total = ends[-1:].sum()
    # The sums of exponential gaps, scaled by their total, are sorted uniform numbers.
    points = random.standard_exponential(random.poisson(total) + 1).cumsum()
    return ends.searchsorted(points[:-1] * (total / points[-1])).clip(max=len(ends) - 1)


def _three_degrees(graph: Graph) -> NDArray[np.int64]:
    """Each vertex's numbers of single arcs out, single arcs in, and mutual pairs."""
    tails, heads = graph.edges.T
    pairs = np.sort(edge_keys(graph.edges, False))
    ends = tails, heads, np.concatenate(unpack_pair(pairs[1:][pairs[1:] == pairs[:-1]]))
    sent, received, mutual = (np.bincount(own, minlength=graph.n_vertices) for own in ends)
    return np.column_stack([sent - mutual, received - mutual, mutual])


class _Likelihood:
    """The fit, by Newton's method. Its unknowns are ln x, ln y and ln z, for each class."""

    def __init__(
        self, degrees: Floats, sizes: NDArray[np.intp], allowed: NDArray[np.bool_]
    ) -> None:
        self.degrees, self.sizes, self.active = degrees, sizes, degrees > 0
        self.pairs = (np.outer(sizes, sizes) - np.diag(sizes)) * allowed.astype(np.float64)

    def states(self, logs: Floats) -> tuple[Floats, Floats, Floats]:
        """For each two classes: the chances of an arc and a mutual pair, and ln(1 + odds)."""
        x, y, z = np.where(self.active, logs, -np.inf)
        single, mutual = np.where(self.pairs > 0, [x[:, None] + y, z[:, None] + z], -np.inf)
        log_total = np.logaddexp(np.logaddexp(single, single.T), np.logaddexp(mutual, 0))
        return np.exp(single - log_total), np.exp(mutual - log_total), log_total

    def _sums(self, single: Floats, mutual: Floats) -> Floats:
        """Values for the pairs of classes, summed into the three degrees of each class."""
        single = self.pairs * single
        return np.array([single.sum(axis=1), single.sum(axis=0), (self.pairs * mutual).sum(axis=1)])

    def _loss(self, logs: Floats, log_total: Floats) -> float:
        return float((self.pairs * log_total).sum() / 2 - (self.degrees * self.sizes * logs).sum())

    def maximum(self) -> Floats:
        """The parameters. Those of a forced arc have no bound, and grow until it is sure enough."""
        wanted = self.degrees * self.sizes
        logs = np.log(np.maximum(self.degrees, 1) / np.sqrt(wanted.sum(axis=1, keepdims=True) + 1))
        single, mutual, log_total = self.states(logs)
        for _ in range(_MOST_STEPS):
            gradient = self._sums(single, mutual) - wanted
            error = np.abs(gradient / np.maximum(wanted, self.sizes)).max(initial=0)
            if error < _TOLERANCE:
                return np.asarray(logs)
            step = self._newton_step(single, mutual, gradient, error)
            step *= min(1, _LONGEST_STEP / np.abs(step).max())
            loss = self._loss(logs, log_total)
            enough = loss + 1e-13 * (abs(loss) + wanted.sum())  # Smaller changes are rounding.
            for _ in range(40):
                single, mutual, log_total = self.states(logs + step)
                if self._loss(logs + step, log_total) <= enough:
                    break
                step /= 2
            logs = logs + step
        raise SubconfError(f"the RBCM's fit did not converge: a degree is off by {error:.1e}")

    def _newton_step(
        self, single: Floats, mutual: Floats, gradient: Floats, error: float
    ) -> Floats:
        """Solve for the step by conjugate gradients, which need no matrix of second derivatives."""
        from scipy.sparse.linalg import LinearOperator, cg

        # The damping makes the system regular: only the products x[i] y[j] are determined.
        damping = np.where(self.active, 1e-3 * min(error, 1) * self.sizes, 1).ravel()
        diagonal = self._sums(single * (1 - single), mutual * (1 - mutual)).ravel() + damping

        def curvature(direction: Floats) -> Floats:
            x, y, z = direction.reshape(3, -1)
            of_single, of_mutual = single * (x[:, None] + y), mutual * (z[:, None] + z)
            mean = of_single + of_single.T + of_mutual
            change = self._sums(of_single - single * mean, of_mutual - mutual * mean)
            return np.asarray(change.ravel() + damping * direction)

        shape = (gradient.size,) * 2
        step = cg(
            LinearOperator(shape, curvature, dtype=float),
            -gradient.ravel(),
            rtol=1e-3,
            maxiter=200,
            M=LinearOperator(shape, lambda residual: residual / diagonal, dtype=float),
        )[0]
        return np.asarray(step.reshape(3, -1))
