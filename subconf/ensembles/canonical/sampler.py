"""What drawing canonical samples needs, in a form small enough to send to other processes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.canonical import Sampler
from subconf.ensembles.canonical.classes import Classes, Floats
from subconf.ensembles.canonical.quadrature import MANY_TERMS
from subconf.ensembles.canonical.solution import Solution

# Rounding pays only if a term has fewer vertices than this on average. Undoing it takes a search
# among all vertices, which costs more than a diagram of the exact terms would.
_FEW_VERTICES = 32


@dataclass(frozen=True, eq=False)
class Source:
    """A fitted model's independent copies, in chunks that can be drawn in any order and anywhere.

    Sampling is quick if many vertices share a weight. Where nearly every vertex has its own, the
    log-weights are rounded up to multiples of 1 / `steps_per_unit`, and `classes` groups the
    vertices by those. The sampler then draws slightly too many copies, and rejects some by the true
    `log_weights`, so the samples are still exact. `steps_per_unit` is 0 if nothing is rounded.
    """

    classes: Classes
    multi: bool
    atoms: NDArray[np.int64]
    parameters: Floats
    steps_per_unit: float
    log_weights: Floats  # One for each of the classes' entries.

    @classmethod
    def of(cls, fit: Solution) -> Source:
        atoms, exact = np.sort(fit.atoms), fit.classes
        by_term, by_atom = fit.parameters[: fit.n_terms], fit._by_atom(fit.parameters, 0)[atoms]
        none = np.empty(0, np.int32)
        if fit.n_terms > max(MANY_TERMS, len(exact.entry_term) / _FEW_VERTICES):
            # If pools overlap, their numbers of rounded weights multiply, so the rounding is
            # coarser. It is finer for large atoms, whose positions' rounding errors add up.
            steps = 16 if exact.pool_terms[:, 2].any() else 256
            steps *= 1 << (max(int(exact.table.orders.max()) - 1, 4).bit_length() - 3)
            log_weights = by_term[exact.entry_term]
            classes, rounded = exact.regrouped(np.ceil(log_weights * steps) / steps)
            if 4 * len(classes.terms) < fit.n_terms:
                classes, parameters = replace(classes, entry_term=none), np.append(rounded, by_atom)
                return cls(classes, fit.multi, atoms, parameters, steps, log_weights)
        classes = replace(exact, vertices=none, entry_term=none)
        return cls(classes, fit.multi, atoms, np.append(by_term, by_atom), 0, np.empty(0))

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(
            self.classes.copies(self.multi),
            self.atoms,
            self.parameters,
            self.classes.members,
            self.steps_per_unit,
            self.classes.pool_start,
            self.classes.vertices,
            self.log_weights,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "sampler"}
