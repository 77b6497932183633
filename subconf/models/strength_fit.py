"""Fit the rates of exponential weights, so that each vertex has a given strength on average.

An *end* is a vertex, or in a directed network its side that sends or its side that receives. The
weight of an edge between the ends u and v has the mean 1 / (rate[u] + rate[v]). With p[u, v] edges
between them on average, the rates minimise the convex function

    sum of strength[u] rate[u]  -  sum over pairs of p[u, v] ln(rate[u] + rate[v]).

Newton's method finds them. If p depends only on the ends' classes, a step takes no sum over pairs:
1 / x is the integral of exp(-x t) over t, and each exp(-(rate[u] + rate[v]) t) is a product.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory
from subconf.errors import SubconfError
from subconf.structure.graph import Graph
from subconf.structure.sides import separates, two_colouring

Floats: TypeAlias = NDArray[np.float64]

TOLERANCE = 1e-6  # The largest relative error of a mean strength.
_MOST_STEPS, _MOST_HALVINGS, _MOST_PRODUCTS, _SCALING_STEPS = 500, 50, 200, 6
# The integral is a sum over ln t. Its step and its two limits each leave an error near 1e-8.
_STEP, _LOWEST, _HIGHEST = 0.48, 1e-8, 20.0
_ENDS_AT_ONCE = 1 << 12  # Their table over the values of t then stays in the cache.
_SUMMED_APART = 4  # So many of the smallest rates, which may be far below the rest or negative.


class Pairs(NamedTuple):
    """Pairs of ends, each listed once, and the mean number of edges of each."""

    first: NDArray[Any]
    second: NDArray[Any]
    edges: Floats


@dataclass(frozen=True)
class Classes:
    """Ends in classes, with the mean number of edges between two ends of any two classes.

    No end is joined to its `twin`, which is the end at the same vertex, or else itself. In a
    directed network the `n_senders` first classes are joined only to the others.
    """

    of_end: NDArray[Any]
    edges: Floats
    twin: NDArray[Any]
    n_senders: int = 0

    def times(self, values: Floats) -> Floats:
        """The product of `edges` with a row of values for each class."""
        if not (k := self.n_senders):
            return self.edges @ values
        return np.vstack([self.edges[:k, k:] @ values[k:], self.edges[k:, :k] @ values[:k]])


class _Terms:
    """The mean strengths at some rates, and the products with the function's second derivatives.

    They are sums over listed pairs, and if `classes` are given, over all other pairs too.
    """

    def __init__(self, rates: Floats, pairs: Pairs, classes: Classes | None, apart: Any) -> None:
        self.n, self.pairs, self.classes = len(rates), pairs, classes
        sums = rates[pairs.first] + rates[pairs.second]
        self.curvature = pairs.edges / sums**2
        self.strengths, self.diagonal = map(self._at_ends, (pairs.edges / sums, self.curvature))
        self.pieces: list[tuple[slice, Floats]] = []
        if classes is None or apart.all():
            return
        low, high = np.log([_LOWEST / rates.max() / 2, _HIGHEST / rates[~apart].min() / 2])
        self.t = np.exp(np.arange(low, high + _STEP, _STEP))
        require_memory(20 * self.n * len(self.t), f"fitting {self.n:,} strengths")
        for first in range(0, self.n, _ENDS_AT_ONCE):
            ends = slice(first, first + _ENDS_AT_ONCE)
            # The cut keeps exp from the very small numbers, on which processors are slow.
            decay = np.outer(-np.abs(rates[ends]), self.t)
            np.exp(np.maximum(decay, -80, out=decay), out=decay)
            decay[apart[ends]] = 0
            self.pieces.append((ends, decay))
        own = self._over_partners(np.ones(self.n), self.t, self.t**2)
        self.strengths, self.diagonal = self.strengths + own[0], self.diagonal + own[1]

    def _at_ends(self, values: Floats, at_second: Floats | None = None) -> Floats:
        second = values if at_second is None else at_second
        first = np.bincount(self.pairs.first, values, self.n)
        return np.asarray(first + np.bincount(self.pairs.second, second, self.n), np.float64)

    def _over_partners(self, x: Floats, *factors: Floats) -> Floats:
        """For each factor and end u, the integral over ln t of a sum over all other ends v.

        The sum is that of ``factor(t) p[u, v] x[v] exp(-(rate[u] + rate[v]) t)``.
        """
        from scipy.sparse import csc_array

        assert self.classes is not None
        of_end, n_classes = self.classes.of_end, len(self.classes.edges)
        sums = np.zeros((n_classes, len(self.t)))
        for ends, decay in self.pieces:
            columns = x[ends], of_end[ends], np.arange(len(decay) + 1)
            sums += csc_array(columns, (n_classes, len(decay))) @ decay
        partners, weights = self.classes.times(sums), _STEP * np.transpose(factors)
        parts = [(decay * partners[of_end[ends]]) @ weights for ends, decay in self.pieces]
        return np.concatenate(parts).T

    def times(self, x: Floats) -> Floats:
        first, second, _ = self.pairs
        product = self.diagonal * x
        product += self._at_ends(self.curvature * x[second], self.curvature * x[first])
        if self.pieces:
            product += self._over_partners(x, self.t**2)[0]
        return product


def _terms(rates: Floats, support: Pairs | Classes) -> _Terms | None:
    """The terms at these rates, or None if the rates of a possible edge have no positive sum."""
    if isinstance(support, Pairs):
        feasible = (rates[support.first] + rates[support.second] > 0).all()
        return _Terms(rates, support, None, None) if feasible else None
    of_end, twin = support.of_end, support.twin
    apart = rates <= 0
    # This sees most steps that go too far, without a pair for each negative rate.
    negative = np.bincount(of_end[apart], minlength=len(support.edges))
    if support.edges[np.ix_(negative > 2, negative > 0)].any():
        return None
    apart[np.argpartition(rates, min(_SUMMED_APART, len(rates)) - 1)[:_SUMMED_APART]] = True
    ends = np.flatnonzero(apart)
    require_memory(64 * len(ends) * len(rates), f"fitting {len(rates):,} strengths")
    edges = support.edges[of_end[ends]][:, of_end]
    edges[np.arange(len(ends)), twin[ends]] = 0
    edges[:, ends] = np.triu(edges[:, ends])
    rows, partners = np.nonzero(edges)
    if (rates[ends[rows]] + rates[partners] <= 0).any():
        return None
    # The sums over classes include each end's twin, which these pairs take out again.
    own = np.flatnonzero(~apart & ~apart[twin])
    excess = support.edges[of_end[own], of_end[twin[own]]] / 2
    parts = (ends[rows], own), (partners, twin[own]), (edges[rows, partners], -excess)
    listed: list[NDArray[Any]] = [np.concatenate(part) for part in parts]
    return _Terms(rates, Pairs(*listed), support, apart)


def fitted_rates(strengths: Floats, degrees: Floats, support: Pairs | Classes) -> Floats:
    """The rate of each end. All `strengths` and mean `degrees` must be positive."""
    if not len(strengths):
        return strengths
    scale = float(np.exp(np.log(strengths / degrees).mean()))
    strengths, sides = strengths / scale, _sides(support)
    rates = degrees / strengths / 2
    for _ in range(_SCALING_STEPS):  # These steps are safe far from the solution, but slow near it.
        terms = _terms(rates, support)
        assert terms is not None
        rates = rates * terms.strengths / strengths
    terms = _terms(rates, support)
    for _ in range(_MOST_STEPS):
        assert terms is not None
        excess = terms.strengths - strengths
        if (error := np.abs(excess / strengths).max()) < TOLERANCE:
            return rates / scale
        step = _newton_step(terms, excess, min(0.1, np.sqrt(error)))
        for _ in range(_MOST_HALVINGS):
            # The function is convex, so its slope tells whether the step went too far.
            trial = _balanced(rates + step, sides)
            terms = _terms(trial, support)
            if terms is not None and (strengths - terms.strengths) @ step <= 0.5 * excess @ step:
                break
            step /= 2
        else:
            break
        if np.abs(rates := trial).max() > 1e15 * (degrees / strengths).max():
            break
    raise SubconfError(
        "no weights on this model's edges were found that give the strengths; a vertex may have "
        "more strength than all its possible neighbours together"
    )


def mean_strengths(rates: Floats, support: Pairs | Classes) -> Floats:
    """The mean strength of each end, on a part of the support that the rates were fitted to."""
    terms = _terms(rates, support)
    assert terms is not None
    return terms.strengths


def _newton_step(terms: _Terms, excess: Floats, accuracy: float) -> Floats:
    """Solve for the step by conjugate gradients, with each end scaled by its own curvature."""
    from scipy.sparse.linalg import LinearOperator, cg

    unit = terms.diagonal**-0.5
    # With two sides, one side's rates may rise as the other's fall. The small term fixes that.
    matrix = LinearOperator(
        (terms.n, terms.n), lambda x: unit * terms.times(unit * x) + 1e-7 * x, dtype=np.float64
    )
    return np.asarray(unit * cg(matrix, unit * excess, rtol=accuracy, maxiter=_MOST_PRODUCTS)[0])


def _sides(support: Pairs | Classes) -> NDArray[np.bool_] | None:
    """Each end's side, if the ends are in classes and every possible edge joins two sides."""
    if isinstance(support, Pairs):
        return None
    if support.n_senders:
        return np.asarray(support.of_end >= support.n_senders)
    joined = Graph._trusted(np.argwhere(support.edges).astype(np.int32), len(support.edges), True)
    sides = two_colouring(joined)
    return sides[support.of_end] == 1 if separates(sides, joined) else None


def _balanced(rates: Floats, sides: NDArray[np.bool_] | None) -> Floats:
    """Rates with the same sums, of which as few as possible are negative."""
    if sides is None:
        return rates
    shift = (rates[sides].min() - rates[~sides].min()) / 2
    return rates + np.where(sides, -shift, shift)
