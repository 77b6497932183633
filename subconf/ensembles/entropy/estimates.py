"""Choose and run an estimate for each part of a model that is too large to count.

A part with hardly any defects gets the closed form, and most others get the saddle point. The
saddle point is poor where large atoms are *crowded*, that is, where their copies often repeat a
vertex or are few for their size. Those parts get annealing: a Markov chain that gradually lifts the
ban on defects, and so measures the share of matchings without any.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.combinatorial import log_matchings, pool_defects
from subconf.ensembles.entropy.parts import find_parts, restricted
from subconf.ensembles.entropy.pools import incidence
from subconf.ensembles.entropy.protocol import ExactModel
from subconf.ensembles.entropy.saddle import saddle_entropy, tolerance
from subconf.ensembles.entropy.sets import are_sets, as_sets
from subconf.errors import SubconfError

# With fewer expected defects than this, the closed form is as good as any estimate.
_FEW_DEFECTS = 0.05
# Up to this many stubs, annealing is precise to about 0.1 nat.
_FEW_STUBS = 2000
# Annealing aims at so many swaps in all, within these limits on the swaps for each stub.
_SWAPS, _LEAST_SWEEPS, _MOST_SWEEPS = 10_000_000, 32, 20_000
# A swap takes about the same time in all atoms of up to this many vertices.
_CHEAP_ORDER = 10
# A quick estimate makes this share of the swaps, but still the least number of sweeps.
_QUICK_SHARE = 0.02
# With more atoms than this, as in a model of many blocks, a quick estimate does without belief
# propagation, which would take seconds to change it by about one part in ten thousand.
_QUICK_REFINED_ATOMS = 100


class Annealing(NamedTuple):
    """Two estimates of minus ln of the share of stub matchings that have no defect.

    `out` is measured on the way from a valid configuration to free stub matching, and `back` on the
    return. A chain that mixes too slowly makes `out` too small and `back` too large.
    """

    out: float
    back: float

    def settled(self, most: float = math.inf) -> float:
        """The mean of the two estimates, refused if they are far apart, or more than `most`."""
        if abs(self.back - self.out) > min(2 + 0.25 * self.out, most):
            raise SubconfError(
                "there is no formula for this entropy, and annealing cannot settle it, as the "
                "copies move too slowly: the constraints cost between "
                f"{self.out:,.0f} and {self.back:,.0f} nats"
            )
        return (self.out + self.back) / 2


def anneal(model: ExactModel, quick: bool = False) -> Annealing:
    """Anneal for a number of swaps that depends on the model alone."""
    return Annealing(*model._anneal(annealing_sweeps(model, _QUICK_SHARE if quick else 1)))


def annealing_sweeps(model: ExactModel, share: float) -> float:
    """The swaps for each stub that make up this share of a full run, within the limits."""
    c = model.constraints
    # A swap reads a whole copy, and with `disjoint` all of its edges, so large atoms get fewer.
    orders = c.atoms.orders
    each = 2 * c.atoms.edge_counts if model._forbids_sharing else orders * (orders / _CHEAP_ORDER)
    work = c.counts * np.maximum(orders, each)
    sweeps = min(_SWAPS / work.sum(), _MOST_SWEEPS) * share
    return max(float(sweeps), _LEAST_SWEEPS)


def best_estimate(model: ExactModel, atoms: NDArray[np.bool_], quick: bool) -> float:
    """Estimate ln of the total weight of these atoms, by the method that suits each part.

    The atoms must have degrees and copies, and must make up whole parts.
    """
    c = restricted(model.constraints, atoms)
    part, pool_part = find_parts(c)
    contractions, parallels = (np.bincount(pool_part, x) for x in pool_defects(c, printed=False))
    faults = contractions + (0 if model.multi else parallels)
    larger = np.bincount(part, c.atoms.orders > 2) > 0
    # Copies that each take much of their pool correlate the degrees more than the saddle point
    # allows.
    small = np.bincount(pool_part, c.pool_stubs) <= _FEW_STUBS
    crowded = contractions > np.bincount(part, c.counts) / np.where(small, 3, 1)
    sets = are_sets(c) & ~small[part] & (not model.multi)
    crowded &= np.bincount(part, sets) == 0
    crowded = larger & (crowded | (np.bincount(part, _coarseness(c) * ~sets) > 1))

    def among(parts: NDArray[np.bool_]) -> NDArray[np.bool_]:
        chosen = atoms.copy()
        chosen[atoms] = parts[part]
        return chosen

    total, left = 0.0, faults >= _FEW_DEFECTS
    if not left.all():
        total = log_matchings(restricted(c, ~left[part])) - float(faults[~left].sum())
    # Small parts are annealed apart from large ones, so that they get many sweeps. Parts of
    # two-vertex atoms are kept apart from others, as they need no canonical fit.
    for group in (crowded & small, crowded & ~small):
        if (group := group & left).any():
            total += _by_annealing(model._submodel(among(group)), quick)
    for group in (larger & ~crowded, ~larger):
        if (group := group & left).any():
            total += _by_saddle(model._submodel(among(group)), quick)
    return total


def _coarseness(c: Constraints) -> NDArray[np.float64]:
    """For each atom, about twice the error of the saddle point, in nats.

    For an atom with a pool of its own, this is its order divided by its number of copies.
    """
    uses = incidence(c)
    uses.data **= 3
    return np.asarray(c.counts * (uses @ np.maximum(c.pool_stubs, 1) ** -2.0))


def _by_annealing(model: ExactModel, quick: bool) -> float:
    """The estimate by annealing, unless the saddle point is the more precise.

    The saddle point is then used. If it lies outside the two estimates of the annealing by over
    their noise, the nearer of those is used. The variance of each is about the gap between them.
    """
    bound = log_matchings(c := model.constraints)
    try:
        annealing = anneal(model, quick)
    except SubconfError:  # No configuration was found to start from.
        return _saddle(model)
    if (gap := abs(annealing.back - annealing.out)) > 1 + _coarseness(c) @ ~are_sets(c):
        with suppress(SubconfError):
            saddle = _saddle(model)
            nearest = float(np.clip(saddle, bound - max(annealing), bound - min(annealing)))
            return saddle if (saddle - nearest) ** 2 <= gap else nearest
    return _annealed(bound, annealing, quick)


def _by_saddle(model: ExactModel, quick: bool) -> float:
    """The saddle point, or the estimate by annealing if no saddle point is found."""
    with suppress(SubconfError):
        return _saddle(model, not quick or len(model.constraints.atoms) <= _QUICK_REFINED_ATOMS)
    return _annealed(log_matchings(model.constraints), anneal(model, quick), quick)


def _annealed(bound: float, annealing: Annealing, quick: bool) -> float:
    """The `bound` on the entropy, less the nats that the ban on defects costs.

    A quick estimate is never refused. If its two values disagree it takes the lower, and so errs
    towards too high an entropy.
    """
    try:
        return bound - annealing.settled(2 * tolerance(bound - annealing.out))
    except SubconfError:
        if not quick:
            raise
        return bound - min(annealing)


def _saddle(model: ExactModel, refined: bool = True) -> float:
    c = restricted(model.constraints, model.constraints.counts > 0)
    simpler = c if model.multi else as_sets(c)
    estimate = saddle_entropy(simpler, model.multi, refined)
    estimate += log_matchings(c) - log_matchings(simpler)
    if not math.isfinite(estimate):
        if model._start is not None:
            raise SubconfError("the saddle point of this model was not found")
        return estimate
    return min(estimate, log_matchings(c))
