"""Measure how far an estimated entropy may be off, by comparing it with an independent estimate.

The error of the saddle point is systematic, so repeating it would show nothing. Where stub matching
has few defects, it is compared with the closed form. For one atom of two positions, belief
propagation is compared with the plain saddle point, which is the rougher of the two. Any other
model is compared with independent runs of annealing, and the error is their distance from its
entropy plus their own uncertainty.
"""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from subconf.ensembles.entropy.combinatorial import defects
from subconf.ensembles.entropy.estimates import annealing_sweeps
from subconf.ensembles.entropy.methods import log_with_defects
from subconf.ensembles.entropy.parts import restricted
from subconf.ensembles.entropy.protocol import ExactModel
from subconf.ensembles.entropy.saddle import refinement
from subconf.errors import SubconfError

# An error below this many nats is not worth the time that annealing would take to narrow it.
_SMALL = 0.05
# Both forms of the saddle point miss up to this many nats, divided by the number of degrees.
_FOR_FEW_VERTICES = 3
# So many runs of annealing are made, each with this share of the swaps of a full run.
_RUNS, _SHARE = 8, 0.12
# Their mean is taken to be within so many of its standard errors of the truth.
_STANDARD_ERRORS = 2
# With more stubs than this, annealing is used only if there is no closed form.
_MOST_STUBS = 200_000


def log_total_error(model: ExactModel) -> float:
    """The error, in nats, of the total weight that the method "auto" gives. It is computed once."""
    if "_log_total_error" not in vars(model):
        vars(model)["_log_total_error"] = _measured(model._anchored or model)
    return float(vars(model)["_log_total_error"])


def _measured(model: ExactModel) -> float:
    weight = model._weight("auto")
    if weight.counted or weight.log_total == -math.inf:
        return 0.0
    cost, error = log_with_defects(model) - weight.log_total, math.inf
    if not model._forbids_sharing:
        c = restricted(model.constraints, model.constraints.counts > 0)
        contractions, parallels = defects(c, printed=False)
        expected = contractions + (0 if model.multi else parallels)
        # The closed form itself is off by about the chance that two defects share a copy.
        error = abs(cost - expected) + expected * (1 + expected) / c.counts[~c.free_atoms].sum()
        if error < _SMALL:
            return error
        with suppress(SubconfError):  # Belief propagation may not converge.
            if c.atoms.orders.tolist() == [2] and not model.multi:
                return min(error, abs(refinement(c)[0]) + _FOR_FEW_VERTICES / len(c.vertices))
        if c.pool_stubs.sum() > _MOST_STUBS:
            return error
    sweeps = annealing_sweeps(model, _SHARE)
    # The seed 0 is left out, since the entropy itself may come from it.
    out, back = np.transpose([model._anneal(sweeps, seed) for seed in range(1, _RUNS + 1)])
    costs, lag = (out + back) / 2, (back - out).mean() / 2
    # Noise can bring the runs near a wrong entropy, so it is added in full to their distance.
    noise = _STANDARD_ERRORS * costs.std(ddof=1) / math.sqrt(_RUNS)
    return min(error, math.hypot(abs(cost - costs.mean()) + noise, lag))
