"""The null of a matrix of probabilities, and its test if the matrix was fitted to the degrees."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, draw_seed, thread_count
from subconf.ensembles.base import Model
from subconf.errors import SubconfError, counted
from subconf.models.reciprocal import poisson_hits
from subconf.significance.own_nulls import numbers_among
from subconf.structure.atom_table import AtomTable, atom_table
from subconf.structure.configuration import Configuration
from subconf.structure.distinct import are_among, distinct
from subconf.structure.graph import Graph
from subconf.structure.grouping import groups
from subconf.structure.matrices import adjacency_records, biadjacency_records
from subconf.structure.merging import with_loops_listed
from subconf.structure.names import describe_vertex
from subconf.structure.pairs import edge_keys, unpack_pair
from subconf.structure.sides import declared_sides
from subconf.structure.slices import by_slices, slices

# A matrix counts as fitted if a sample's degrees would be as near to their means only this rarely.
_FITTED = 1e-4
_SWAP_ROUNDS = 48  # Each edge is then offered about 30 exchanges.


class Probabilities(Model):
    """Independent edges on a graph's vertices, each with the probability that a matrix gives it.

    The matrix may also be a graph whose weights are the probabilities. Its diagonal is ignored.
    """

    def __init__(self, matrix: Any, graph: Graph) -> None:
        self._n, self._names, self._directed = graph.n_vertices, graph.names, graph.directed
        pairs, chances = _entries(matrix, graph)
        if (outside := ~((chances >= 0) & (chances <= 1 + 1e-9))).any():
            u, v = (describe_vertex(end, graph.names) for end in pairs[outside.argmax()].tolist())
            raise SubconfError(
                f"a matrix that is the null must hold probabilities, and it has "
                f"{chances[outside.argmax()]:g} for {u} and {v}"
            )
        keys = by_slices(partial(edge_keys, directed=graph.directed), pairs)
        self._keys, chances = _once_each(keys, chances)
        self._chances = chances.clip(max=1)
        # An unlikely pair is joined if a Poisson number is not 0, so that a sample takes a time
        # that follows its edges. The likely pairs are drawn one by one.
        self._likely = np.flatnonzero(self._chances > 0.5)
        self._rates = np.cumsum(-np.log1p(-np.where(self._chances > 0.5, 0, self._chances)))
        self._atoms = atom_table(["arc" if graph.directed else "edge"])

    @property
    def atoms(self) -> AtomTable:
        """The one atom that samples hold: the edge or the arc."""
        return self._atoms

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return self._n

    @property
    def names(self) -> NDArray[Any] | None:
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return self._names

    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration:
        """Draw one configuration exactly."""
        thread_count(threads, 0)
        random = np.random.default_rng(draw_seed(rng))
        rare = distinct(poisson_hits(self._rates, random))
        likely = self._likely[random.random(len(self._likely)) < self._chances[self._likely]]
        ends = np.column_stack(unpack_pair(self._keys[np.append(rare, likely)])).astype(np.int32)
        config = Configuration._trusted(
            self.atoms,
            np.array([len(ends)]),
            ends.ravel(),
            self._n,
            self.names,
            distinct_edges=True,
        )
        config.method = "exact"
        return config

    def scaled(self, factor: float) -> Self:
        """This model if `factor` is 1. Any other is refused."""
        if factor != 1:
            raise SubconfError("a matrix of probabilities cannot be scaled")
        return self

    def _contradictions(self, graph: Graph) -> int:
        """The graph's edges of probability 0, and the pairs of probability 1 that it lacks."""
        own = distinct(edge_keys(graph.edges, self._directed))
        certain = self._keys[self._chances == 1]
        return int(np.sum(~are_among(own, self._keys)) + np.sum(~are_among(certain, own)))

    def _was_fitted_to(self, graph: Graph) -> bool:
        """Whether the graph's degrees are nearer to their means than chance would leave them."""
        from scipy.special import chdtr

        degrees = graph.degrees().T.ravel()
        mean, variance = np.zeros((2, len(degrees)))
        for part in slices(len(self._keys)):
            (tails, heads), p = unpack_pair(self._keys[part]), self._chances[part]
            for ends in (tails, heads + self._n * self._directed):
                np.add.at(mean, ends, p)
                np.add.at(variance, ends, p * (1 - p))
        free = variance > 0
        distance = ((degrees - mean)[free] ** 2 / variance[free]).sum()
        return bool(free.any() and chdtr(free.sum(), distance) < _FITTED)

    def _swapped(self, edges: NDArray[np.int32], seed: int) -> NDArray[np.int32]:
        """Run a reversible chain whose law is this model's, given the degrees of these edges.

        In each round, some of the edges are paired at random, and each two may exchange their
        ends. They take part only if no other edge or exchange involves one of their four pairs of
        vertices. No exchange alters that condition, so all can be decided at once, by their odds.
        """
        random, edges = np.random.default_rng(seed), edges.copy()
        for _ in range(_SWAP_ROUNDS):
            edges = edges[random.permutation(len(edges))]
            if not self._directed:
                edges = np.where(random.random((len(edges), 1)) < 0.5, edges, edges[:, ::-1])
            half = len(edges) // random.choice([2, 2, 4, 8])  # Dense parts need the thin rounds.
            old = edges[: 2 * half]
            new = np.column_stack([old[:, 0], np.roll(old[:, 1], half)])
            equal = groups(keys := edge_keys(np.concatenate([new, edges]), self._directed))
            met, index, times = keys[equal.first], equal.numbers(), equal.sizes
            at = self._keys.searchsorted(met).clip(max=len(self._keys) - 1)
            p = np.where(self._keys[at] == met, self._chances[at], 0).clip(1e-300, 1 - 1e-16)
            four = index[: 4 * half].reshape(4, half)
            gain = np.array([1, 1, -1, -1]) @ (np.log(p) - np.log1p(-p))[four]
            no_loop = np.not_equal(*new.T).reshape(2, half).all(axis=0)
            free = (times[four] == 1).all(axis=0) & no_loop
            made = np.tile(free & (random.logistic(size=half) < gain), 2)
            old[made] = new[made]
        return edges

    def __repr__(self) -> str:
        return f"<Probabilities: {counted(self._n, 'vertex', 'vertices')}>"


def _entries(matrix: Any, graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The pairs of different vertices that have a probability, and those probabilities."""
    n, sides = graph.n_vertices, declared_sides(graph)
    if isinstance(matrix, list | tuple):
        if len({len(row) for row in matrix}) > 1:
            raise SubconfError("the rows of the matrix of probabilities differ in length")
        matrix = np.array(matrix)
    of_sides = None if sides is None else tuple(np.bincount(sides).tolist())
    if isinstance(matrix, Graph):
        listed = with_loops_listed(matrix)
    elif matrix.shape == (n, n):
        listed = adjacency_records(matrix, True, True)
    elif matrix.shape == of_sides:
        listed = biadjacency_records(matrix, True)
    else:
        raise SubconfError(
            f"the matrix of probabilities has the shape {matrix.shape}, and the graph needs "
            f"{(n, n)}" + f", or {of_sides} for its sides" * (sides is not None)
        )
    if all(type(axis).__name__ == "RangeIndex" for axis in getattr(matrix, "axes", [None])):
        listed.names = None
    try:
        numbers = numbers_among(listed, graph)
    except SubconfError as error:
        raise SubconfError(f"the matrix of probabilities is on other vertices: {error}") from None
    if listed.names is None and sides is not None and "bipartite" in listed.vertex_attributes:
        numbers = np.argsort(sides, kind="stable").astype(np.int32)
    pairs = listed.edges if numbers is None else by_slices(numbers.take, listed.edges)
    chances = np.ones(len(pairs)) if listed.weights is None else listed.weights.astype(np.float64)
    kept = (pairs[:, 0] != pairs[:, 1]) & (chances != 0)
    return (pairs, chances) if kept.all() else (pairs.compress(kept, axis=0), chances[kept])


def _once_each(
    keys: NDArray[np.int64], chances: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each pair once, in order. The matrix must list all pairs both ways, or all one way."""
    equal = groups(keys)
    first, last = equal.first, equal.order[equal.start[1:] - 1]
    once = by_slices(chances.take, first)
    both_ways = 2 * len(first) == len(keys) and all(
        np.allclose(chances.take(last[part]), once[part], 1e-6, 0) for part in slices(len(last))
    )
    if len(first) < len(keys) and not both_ways:
        raise SubconfError(
            "the matrix of probabilities is not symmetric, and the graph is undirected"
        )
    return by_slices(keys.take, first), once
