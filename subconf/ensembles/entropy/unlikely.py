"""The copies that belief propagation need not list, because each one is so unlikely.

The number of such a copy is nearly a Poisson variable, and its mean is a product with a factor for
each of its vertices. The canonical ensemble with parallel copies has the same form, so its kernel
sums over them, for atoms of any order. These copies may thus repeat, which cancels when the plain
saddle point of the same copies is subtracted. Vectors have an item for each term and then one for
each atom, as in a `Fit`.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.canonical.solution import Solution
from subconf.ensembles.entropy.logs import Floats, Product
from subconf.ensembles.entropy.terms import Terms


def cubed_weights(solution: Solution, chosen: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The sum of the cubed weights of the `chosen` atoms' copies, by canonical term and by atom."""
    by_term, by_atom = np.zeros(solution.n_terms), np.zeros(len(chosen))
    if len(atoms := np.flatnonzero(chosen)):
        own = solution._by_atom(solution.parameters, 0)[atoms]
        tripled = 3 * np.append(solution.parameters[: solution.n_terms], own)
        sums = solution.classes.copies(True).moments(atoms, tripled, 0 * tripled[None])[0, :, 0]
        by_term, by_atom[atoms] = np.split(
            np.abs(np.nan_to_num(sums, nan=np.inf)), [solution.n_terms]
        )
    return by_term, by_atom


def log_weights(solution: Solution, terms: Terms) -> Floats:
    """The parameters of a canonical fit, as means over the vertices of each term."""
    by_term = np.bincount(terms.of_entry, solution.parameters[solution.classes.entry_term])
    return np.append(by_term / terms.size, solution._by_atom(solution.parameters, 0))


class UnlikelyCopies:
    """The copies of the `chosen` atoms. It takes a `solution` only if there are any."""

    def __init__(self, solution: Solution | None, terms: Terms, chosen: NDArray[np.bool_]) -> None:
        self._atoms = np.flatnonzero(chosen)
        if solution is not None and chosen.any():
            # The kernel divides a term whose vertices differ in other pools.
            classes, term = solution.classes.regrouped(terms.of_entry + 1.0)
            self._place = np.append(term.astype(np.intp) - 1, len(terms.size) + self._atoms)
            self._kernel = classes.copies(True)

    def means(self, weights: Floats) -> Floats:
        """The stubs of each term and the copies of each atom, given their log-weights."""
        return self._sums(weights, 0 * weights, 0)

    def covariance(self, weights: Floats) -> Product:
        return lambda vector: self._sums(weights, vector, 1)

    def _sums(self, weights: Floats, direction: Floats, which: int) -> Floats:
        if not len(self._atoms):
            return np.zeros(len(weights))
        both = self._kernel.moments(self._atoms, weights[self._place], direction[None, self._place])
        return np.asarray(np.bincount(self._place, both[0, :, which], len(weights)), np.float64)
