"""The saddle point: a microcanonical entropy from the exactly fitted canonical ensemble.

ln Ω equals the canonical entropy plus ln of the probability that a canonical sample meets every
constraint exactly. That probability is approximated by a product with a factor for each degree and
each count. One factor for each pool is divided out, because the sum of a pool's degrees already
follows from the counts. The constraints are not quite independent, and `_coupling` corrects for
that by its value in the sparse limit. `fluctuations` adds what nearly forced degrees change.

That is the *plain* saddle point. Its factor for a degree is poor if some of the vertex's copies are
likely, as those with hubs are. Belief propagation (`bethe`) then takes its place, or corrects it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import thread_count
from subconf.ensembles.canonical.solution import Infeasible, Solution, solve
from subconf.ensembles.constraints.arrays import Constraints, on_average, pool_sums
from subconf.ensembles.entropy.bethe import NotConverged, bethe_fit
from subconf.ensembles.entropy.fluctuations import FROZEN, Fit, crowding_gain, log_gain
from subconf.ensembles.entropy.groups import MAX_ENDS, affordable, copy_groups, n_ends
from subconf.ensembles.entropy.logs import Floats, log_peak
from subconf.ensembles.entropy.parts import find_parts, restricted
from subconf.ensembles.entropy.pools import incidence
from subconf.ensembles.entropy.terms import hub_entries, terms_of
from subconf.ensembles.entropy.unlikely import UnlikelyCopies, cubed_weights, log_weights
from subconf.errors import SubconfError

# An error of so many nats is not worth the work of removing it.
_NEGLIGIBLE = 0.01
# A likely error of over so many nats, and over this share of the entropy, is refused.
_LARGEST_ERROR, _LARGEST_SHARE = 1.0, 1e-3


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
        if not refined:
            return _entropy_of(_canonical_fit(c, solution()), c, multi)
        if not multi and c.atoms.orders.max() <= 2 and (fit := _all_listed(c)):
            return _with_gain(fit, c, multi)
        plain = _with_gain(_canonical_fit(c, solution()), c, multi) + crowding_gain(c)
    except Infeasible:
        return -np.inf
    if multi:  # The degrees are then Poisson variables, for which the plain factors are exact.
        return plain
    added, doubted = 0.0, np.ones(len(c.atoms), bool)
    with suppress(NotConverged, Infeasible):  # Evened degrees may be infeasible.
        added, unlisted = refinement(c, solution())
        doubted = unlisted & (c.atoms.orders > 2)
    if (error := _plain_errors(solution(), doubted).sum()) > tolerance(plain):
        raise SubconfError(
            f"the saddle point may be off by {error:,.0f} nats, as hubs lie in most copies and "
            "belief propagation cannot correct for them; use method='auto'"
        )
    return plain + added


def tolerance(entropy: float) -> float:
    """The largest likely error, in nats, with which an estimate of this entropy is accepted."""
    return max(_LARGEST_ERROR, _LARGEST_SHARE * entropy)


def _all_listed(c: Constraints) -> Fit | None:
    """Belief propagation from the sparse limit, unless the copies fall into too many groups."""
    terms, every = terms_of(c), np.ones(len(c.atoms), bool)
    if n_ends(c, terms).sum() > MAX_ENDS:
        return None
    by_term = np.log(terms.degree / c.pool_stubs[terms.pool])
    start = np.append(by_term, np.log(c.counts) + c.atoms.log_automorphisms)
    listed, unlikely = copy_groups(c, terms, every), UnlikelyCopies(None, terms, ~every)
    return bethe_fit(c, terms, listed, unlikely, start)


def refinement(
    constraints: Constraints, solution: Solution | None = None
) -> tuple[float, NDArray[np.bool_]]:
    """What belief propagation adds to the plain saddle point, and the atoms that it did not list.

    It is run only on the parts that need it, and lists only the atoms that have likely copies. If
    those fall into too many groups, it is run on similar degrees, and what it adds is carried over.
    """
    solution = solution or _solve(constraints, False)
    unlisted, (part, pool_part) = np.ones(len(constraints.atoms), bool), find_parts(constraints)
    errors = np.bincount(
        pool_part[solution.classes.terms["pool"]], _plain_errors(solution, unlisted)
    )
    if not (atoms := (errors > _NEGLIGIBLE)[part]).any():
        return 0.0, unlisted
    likely = cubed_weights(solution, atoms)[1][atoms] > _NEGLIGIBLE
    c, listed = affordable(restricted(constraints, atoms), likely)
    if not listed.any():
        return 0.0, unlisted
    unlisted[atoms] = ~listed
    solution = solution if c is constraints else _solve(c, False)
    if _has_no_choice(c, lambda: solution):
        return 0.0, unlisted
    terms = terms_of(c)
    copies = copy_groups(c, terms, listed), UnlikelyCopies(solution, terms, ~listed)
    # A likely copy that is taken as a Poisson variable needs a far lower weight than it had.
    start = log_weights(_solve(c, True) if (likely & ~listed).any() else solution, terms)
    better, plain = (
        _with_gain(bethe_fit(c, terms, *copies, start, plain), c, False) for plain in (False, True)
    )
    return better - plain, unlisted


def _plain_errors(solution: Solution, atoms: NDArray[np.bool_]) -> Floats:
    """For each term, about how many nats the copies of these atoms put the plain saddle point off.

    The factor for a degree d takes account of the mean and the variance. It misses the skewness, by
    up to the sum of the cubed chances of the vertex's copies, divided by 3 d². That sum is at most
    the sum of their cubed weights, and at most a power of the sum of their squared chances.
    """
    terms, n = solution.classes.terms, solution.n_terms
    squares = np.maximum(solution.means[:n] - solution.variances[:n], 0) / terms["size"]
    cubes = np.minimum(cubed_weights(solution, atoms)[0], terms["size"] * squares**1.5)
    return np.asarray(cubes / (3 * terms["degree"] ** 2))


def _with_gain(fit: Fit, c: Constraints, multi: bool) -> float:
    return _entropy_of(fit, c, multi) + log_gain(fit)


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
    """The canonical ensemble as a `Fit`, in which hubs of one class are told apart."""
    terms = fit.classes.terms
    each = fit.variances[: fit.n_terms] / terms["size"]
    log_weight = fit.part_entropy.sum() + terms["size"] @ log_peak(terms["degree"], each)
    classes, source = fit.classes, np.arange(fit.n_terms)
    if len(hubs := hub_entries(c)):
        marked = classes.entry_term.astype(np.float64) + 1
        marked[hubs] += np.linspace(0.25, 0.75, len(hubs))
        classes, marks = classes.regrouped(marked)
        source = marks.astype(np.intp) - 1
    parameters = np.append(fit.parameters[source], fit.parameters[fit.n_terms :])
    copies = classes.copies(fit.multi)
    return Fit(
        float(log_weight),
        classes.terms["pool"],
        fit.atoms,
        np.append(each[source] * classes.terms["size"], fit.variances[fit.n_terms :]),
        lambda vector: copies.moments(fit.atoms, parameters, vector[None])[0, :, 1],
        classes.entry_term[hubs],
    )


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
