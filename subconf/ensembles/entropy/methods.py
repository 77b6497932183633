"""The entropy of a microcanonical model, by the method that was asked for or that suits it.

Each configuration has a *weight*: 1, or with `multi` the product over its distinct copies of 1 /
multiplicity!. Its probability is its weight divided by the total weight. That total is a product
over the model's parts, so small parts are counted and only the others are estimated.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.analytic import analytic_entropy
from subconf.ensembles.entropy.combinatorial import (
    combinatorial_entropy,
    log_matchings,
    pool_defects,
)
from subconf.ensembles.entropy.estimates import anneal, best_estimate
from subconf.ensembles.entropy.exact import MAX_STUBS, Budget, Count, TooLarge, count_disjoint
from subconf.ensembles.entropy.free import free_draws, free_entropy
from subconf.ensembles.entropy.logs import sum_log_factorials
from subconf.ensembles.entropy.multiplicities import log_multiplicities
from subconf.ensembles.entropy.parts import find_parts, restricted
from subconf.ensembles.entropy.pools import pool_sizes
from subconf.ensembles.entropy.protocol import ExactModel
from subconf.ensembles.entropy.saddle import saddle_entropy
from subconf.errors import SubconfError

METHODS = ("auto", "exact", "saddle", "annealed", "analytic", "combinatorial")

# The budgets for exact counting, in steps: by method, and for `quick_entropy`.
_STEPS = {"auto": 300_000, "exact": 30_000_000}
_QUICK_STEPS = 10_000
# The other methods count only in order to see whether the ensemble is empty.
_OTHER_STEPS = 20_000
# A smaller entropy than this is a rounding error of 0.
_ROUNDING = 1e-12
# The mean of the repeats is taken over samples with so many stubs in all, within these limits.
_SAMPLED_STUBS, _LEAST_SAMPLES, _MOST_SAMPLES = 20_000_000, 4, 2000


class Weight(NamedTuple):
    """ln of the total weight of all configurations, which without `multi` is their number.

    `repeats` is the mean over samples of the sum of ln(multiplicity!), or None if it is not known.
    The entropy is ``log_total + repeats``. `counted` says that `log_total` is exact.
    """

    log_total: float
    repeats: float | None = 0.0
    counted: bool = False

    def plus(self, other: Weight) -> Weight:
        known = (
            None if self.repeats is None or other.repeats is None else self.repeats + other.repeats
        )
        return Weight(self.log_total + other.log_total, known)


def entropy(model: ExactModel, weight: Weight) -> float:
    """The Shannon entropy, given the total weight. Unknown repeats are measured on samples."""
    if weight.log_total == -math.inf or weight.repeats is not None:
        total = weight.log_total + (weight.repeats or 0.0)
        return 0.0 if abs(total) < _ROUNDING else total
    n = np.clip(_SAMPLED_STUBS // model.constraints.pool_stubs.sum(), _LEAST_SAMPLES, _MOST_SAMPLES)
    return weight.log_total + float(np.mean([*map(log_multiplicities, model.samples(n, rng=0))]))


def quick_entropy(model: ExactModel) -> float:
    """The entropy as "auto" finds it, but with less counting and annealing, and never refused.

    The model must have a starting configuration, and neither `multi` nor `disjoint`.
    """
    return entropy(model, total_weight(model, "auto", quick=True))


def total_weight(model: ExactModel, method: str, quick: bool = False) -> Weight:
    """The total weight by one of `METHODS`. It is 0 if the ensemble is found to be empty."""
    present = model.constraints.counts > 0
    c, held = restricted(model.constraints, present), present & ~model.constraints.free_atoms
    steps = _QUICK_STEPS if quick else _STEPS.get(method, _OTHER_STEPS)
    budget = Budget(steps, stops_early=method != "exact")
    try:
        if model._forbids_sharing:
            return _disjoint(model, c, method, budget)
        free = Weight(*free_draws(c)) if model.multi else Weight(free_entropy(c))
        counted, left = _count_parts(model.constraints, held, model.multi, budget)
        counted = counted.plus(free)
        if counted.log_total == -math.inf or (not left.any() and method in ("auto", "exact")):
            return counted._replace(counted=True)
        if method == "exact":
            raise TooLarge
    except TooLarge:
        raise SubconfError(
            f"this ensemble is too large to count exactly (the limits are {MAX_STUBS} stubs in a "
            f"part, and {_STEPS['exact']:,} steps); method='auto' estimates it"
        ) from None
    if method in ("analytic", "combinatorial"):
        if model.multi:
            raise SubconfError(f"the {method} formula has no parallel copies; use method='auto'")
        formula = (analytic_entropy if method == "analytic" else combinatorial_entropy)(c)
        _refuse_if_empty(model, left)
        return Weight(formula)
    if method != "auto":
        counted, left = free, held
    if not left.any():
        return counted
    if method == "auto":
        estimate = best_estimate(model, left, quick)
    elif method == "saddle":
        estimate = saddle_entropy(restricted(model.constraints, left), model.multi)
    else:
        own = model._submodel(left)
        estimate = log_matchings(own.constraints) - anneal(own).settled()
    if estimate > -math.inf:
        _refuse_if_empty(model, left)
    if model.multi or estimate == -math.inf:
        return counted.plus(Weight(estimate, None))
    return counted.plus(Weight(max(estimate, 0.0)))


def _refuse_if_empty(model: ExactModel, atoms: NDArray[np.bool_]) -> None:
    """Raise if these atoms may have no configuration, and the sampler finds none."""
    if atoms.any() and model._start is None and _may_be_empty(model.constraints, atoms):
        model._submodel(atoms).sample(rng=0, sweeps=0)


def _may_be_empty(constraints: Constraints, atoms: NDArray[np.bool_]) -> bool:
    """Whether it takes a configuration to show that these atoms have one. No estimate can tell.

    One atom of two positions passed a complete test when its model was built. In a sparse model,
    any defect of a matching can be swapped away, as only few stubs lie within two copies of it.
    """
    c = restricted(constraints, atoms)
    if c.atoms.orders.tolist() == [2] and c.n_pools == len(c.atoms.shapes[0].orbits):
        return False
    near = float(np.bincount(c.vertices, c.degrees).max()) * c.atoms.orders.max()
    return bool(2 * near**2 >= c.pool_stubs.min())


def _count_parts(
    constraints: Constraints, atoms: NDArray[np.bool_], multi: bool, budget: Budget
) -> tuple[Weight, NDArray[np.bool_]]:
    """Count as many parts of these atoms as the budget allows, the smallest first.

    Returns their exact weight, and which atoms are still left.
    """
    left = atoms.copy()
    if not left.any():
        return Weight(0.0), left
    c = restricted(constraints, atoms)
    part, pool_part = find_parts(c)
    # A part in which no matching can have a defect needs no count: all of its matchings are valid.
    flawed = np.bincount(pool_part, np.add(*pool_defects(c, printed=False))) > 0
    total = Weight(0.0 if flawed.all() else log_matchings(restricted(c, ~flawed[part])))
    stubs = np.bincount(part, c.counts * c.atoms.orders)
    with suppress(TooLarge):
        for number in np.flatnonzero(flawed)[np.argsort(stubs[flawed], kind="stable")].tolist():
            budget.spend(1000 + (len(c.vertices) + len(part)) // 30)
            count = Count(restricted(c, part == number), multi, budget)
            if not count.total:
                return Weight(-math.inf), left
            log_total = math.log(count.total.numerator) - math.log(count.total.denominator)
            total = total.plus(Weight(log_total, count.mean_log_multiplicities() if multi else 0.0))
            flawed[number] = False
    left[atoms] = flawed[part]
    return total, left


def _disjoint(model: ExactModel, c: Constraints, method: str, budget: Budget) -> Weight:
    """The number of configurations whose copies may not share edges, by counting or annealing."""
    if method not in ("auto", "exact", "annealed"):
        raise SubconfError(
            f"method={method!r} has no formula for copies that may not share edges; "
            "use method='auto'"
        )
    try:
        count = count_disjoint(c, model.disjoint == "dyads", budget)
        if method != "annealed" or not count:
            return Weight(math.log(count) if count else -math.inf, counted=True)
    except TooLarge:
        if method == "exact":
            raise
    return Weight(max(log_with_defects(model) - anneal(model).settled(), 0.0))


def log_with_defects(model: ExactModel) -> float:
    """ln of the total weight that the model would have if annealing found no defects."""
    c = restricted(model.constraints, model.constraints.counts > 0)
    if not model._forbids_sharing:
        return log_matchings(c) + (free_draws(c)[0] if model.multi else free_entropy(c))
    # Annealing then compares with matchings in which a free atom's positions take any vertices of
    # their pools, so count those placings too.
    free = restricted(c, c.free_atoms)
    placings = (free.pool_stubs * np.log(pool_sizes(free))).sum() - sum_log_factorials(free.counts)
    placings -= (free.counts * free.atoms.log_automorphisms).sum()
    return log_matchings(c) + float(placings)
