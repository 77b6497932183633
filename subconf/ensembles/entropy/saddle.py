"""The saddle point: a microcanonical entropy from the exactly fitted canonical ensemble.

ln Ω equals the canonical entropy plus ln of the probability that a canonical sample meets every
constraint exactly. That probability is approximated by a product with a factor for each degree and
each count. One factor for each pool is divided out, because the sum of a pool's degrees already
follows from the counts. The constraints are not quite independent, and `_coupling` corrects for
that by its value in the sparse limit. `fluctuations` adds what nearly forced degrees change.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import thread_count
from subconf.ensembles.canonical.solution import Infeasible, Solution, solve
from subconf.ensembles.constraints.arrays import Constraints, on_average, pool_sums
from subconf.ensembles.entropy.bethe import bethe_fit
from subconf.ensembles.entropy.fluctuations import FROZEN, Fit, log_gain
from subconf.ensembles.entropy.logs import Floats, log_poisson_peak
from subconf.ensembles.entropy.pools import incidence
from subconf.ensembles.entropy.term_pairs import has_too_many_terms, with_fewer_terms
from subconf.errors import SubconfError


def saddle_entropy(constraints: Constraints, multi: bool, refined: bool = True) -> float:
    """Estimate ln Ω, or with `multi` ln of the total weight. All atoms need degrees and copies.

    Unless `refined` is true, the canonical fit is rough, and neither belief propagation nor the
    search for tight directions is tried.
    """
    c = constraints
    solution = cache(lambda: _solve(c, multi, rough=not refined))
    try:
        if not multi and _has_no_choice(c, solution):
            return 0.0
        fit = (bethe_fit(c) if refined and not multi else None) or _canonical_fit(c, solution())
    except Infeasible:
        return -np.inf
    # Belief propagation is then run on similar degrees, and its correction is carried over.
    missed = refinement(c) if refined and not multi and has_too_many_terms(c) else 0.0
    return _entropy_of(fit, c, multi) + missed + (log_gain(fit) if refined else 0.0)


def refinement(constraints: Constraints) -> float:
    """What belief propagation adds to the plain saddle point, for atoms with two positions."""
    c = with_fewer_terms(constraints) if has_too_many_terms(constraints) else constraints
    if c is None:
        return 0.0
    solution = _solve(c, False)
    if _has_no_choice(c, lambda: solution) or (fit := bethe_fit(c)) is None:
        return 0.0
    better, plain = (
        _entropy_of(own, c, False) + log_gain(own) for own in (fit, _canonical_fit(c, solution))
    )
    return better - plain


def _solve(c: Constraints, multi: bool, rough: bool = False) -> Solution:
    return solve(on_average(c), multi, thread_count(None), rough)


def _entropy_of(fit: Fit, c: Constraints, multi: bool) -> float:
    counts = log_peak(c.counts[fit.atoms], fit.atom_variance)
    sum_rules = log_peak(c.pool_stubs, fit.pool_variance)
    coupling = _coupling(c, multi)[fit.atoms][fit.atom_variance > FROZEN]
    return float(fit.log_weight + counts.sum() - sum_rules.sum() + coupling.sum())


def _has_no_choice(c: Constraints, solution: Callable[[], Solution]) -> bool:
    """Whether there is at most one configuration, because the canonical entropy is below ln 2.

    The canonical entropy is an upper bound on ln Ω. It can be so low only if some vertex is joined
    to most of its pool, so sparse models skip the fit.
    """
    if 2 * c.degrees.max() < np.diff(c.pool_start).max():
        return False
    try:
        return solution().entropy < np.log(2) - 0.01
    except Infeasible:
        raise
    except SubconfError:
        return False


def _canonical_fit(c: Constraints, fit: Solution) -> Fit:
    terms = fit.classes.terms
    variance = fit.variances[: fit.n_terms]
    held = terms["size"] * log_peak(terms["degree"], variance / terms["size"])
    return Fit(
        float(fit.part_entropy.sum() + held.sum()),
        terms["pool"],
        fit.atoms,
        fit.variances,
        fit.covariance_times,
    )


def log_peak(mean: NDArray[Any], variance: Floats) -> Floats:
    """Approximate the log-probability that a sum of independent copies equals its mean."""
    variance = np.maximum(variance, 1e-30)
    # If most copies are present, it is the number of absent ones that is nearly a Poisson variable.
    fewer = mean * variance / np.maximum(mean - variance, variance)
    return np.minimum(log_poisson_peak(fewer) + np.log(fewer / variance) / 2, 0)


def _coupling(c: Constraints, multi: bool) -> Floats:
    """For each atom, the term that makes the product of factors exact in the sparse limit."""
    uses, stubs = incidence(c), c.pool_stubs.astype(np.float64)
    same_stub = uses.copy()
    same_stub.data *= (uses.data - 1) / 2
    missing = c.counts * (same_stub @ (1 / stubs))
    if multi:
        return missing
    squares = pool_sums(c, c.degrees**2.0) / stubs
    log_pairs = c.atoms.log_automorphisms + np.log(c.counts**2.0 / 2)
    # The expected pairs of parallel copies: as the canonical ensemble implies them, and in a
    # matching.
    canonical = np.exp(log_pairs + uses @ np.log(squares / stubs))
    matched = np.exp(log_pairs + uses @ np.log(np.maximum(squares - 1, 1e-300) / stubs))
    own_count = 1 / c.counts - uses @ (1 / stubs)
    return missing + (canonical - matched) * (1 - own_count) - canonical * (uses @ (1 / squares))
