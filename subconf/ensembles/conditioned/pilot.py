"""The pilot run, which chooses a chain's penalties and has its length measured.

It has seeds of its own, and it is run once for each model. It starts at the observed graph, so the
penalties depend a little on that graph. They never change which graphs are equally likely.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.conditioned import FIRST_RANGE
from subconf.ensembles.conditioned.chain import Chain
from subconf.ensembles.conditioned.ladder import Counts, Ladder, Plan
from subconf.ensembles.conditioned.lengths import fit_length_costs
from subconf.structure.mixing import Mixing

# Tuning the penalties. None of these figures changes the law of the samples, only their cost.
_ROUNDS = 32
_ROUND_SWEEPS, _LEAST_ROUND, _LONGEST_ROUND = 16, 1 << 11, 1 << 16  # The last two are in steps.
_RULE_ODDS = 0.25  # Of the time that there is a defect, a forbidden edge or a component too many.
_COUNT_ODDS = 2.0  # Of the time that a count is off to one side, if few counts are kept.
_VALID_SHARE = 1 / 20  # Many counts are held closer, so that all are right this often.
# Up to this many stubs, swaps often fail to connect the valid graphs, and tuning is cheap.
_FEW_STUBS = 256

# The budget of a ladder. Its stubs and steps are summed over its replicas.
_STRICT_STUBS, _TUNED_STUBS, _MOST_REPLICAS = 1 << 13, 1 << 15, 32
_LEAST_STEPS, _MOST_STEPS = 1 << 18, 1 << 25
_MOST_STEPS_WITH_COSTS = 1 << 30  # Under costs of length, a chain needs hundreds of sweeps.
_STRICT_SWEEPS = 32  # Any ladder may go this far. One with strict penalties goes no further.
_MOST_SWEEPS = 1 << 11
# A ladder's replicas show the bias of a count only down to half a standard deviation, so a slow
# count that starts near its mean can escape them. If the budget allows, a second ladder has this
# many times the replicas.
_FINER = 4


def planned(chain: Chain, counts: Counts, names: NDArray[Any] | None, effort: float) -> Plan:
    """Run the pilot. `counts` gives a graph's counts of subgraphs, and `effort` scales the budget.

    Strict penalties make excursions so rare that they cost little. That is best for a large graph
    whose conditions most swaps meet. Otherwise the penalties are lowered until they are common.
    """
    strict = np.full((chain.n_tallies, 2), math.ceil(math.log(chain.longest_excursion)) + 2.0)
    if not chain.n_stubs:
        return Plan(strict, 0, Mixing("exact"))
    wanted = chain.conditions
    seeds, watched = count(), counts if wanted.triangles or wanted.cuts is not None else None
    if wanted.fits_lengths:
        fit_length_costs(chain, strict, seeds)
    if watched is None and chain.n_stubs > _FEW_STUBS:
        n_replicas = max(_STRICT_STUBS // chain.n_stubs, 2)
        plan = Ladder(chain, n_replicas, strict, 1, seeds, None).climb(0, _STRICT_SWEEPS, names)
        if plan.mixing.shown:
            return plan
    n_replicas = min(max(_TUNED_STUBS // chain.n_stubs, 4), _MOST_REPLICAS)
    penalties, valid_share = _tuned(chain, strict, seeds)
    budget = _MOST_STEPS_WITH_COSTS if wanted.fits_lengths else _MOST_STEPS
    least, most = (steps / n_replicas / chain.n_stubs for steps in (_LEAST_STEPS, budget))
    most = effort * min(max(most, _STRICT_SWEEPS), _MOST_SWEEPS)
    ladder = Ladder(chain, n_replicas, penalties, valid_share, seeds, watched)
    plan = ladder.climb(least, most, names)
    if watched and plan.mixing.shown and _FINER * ladder.steps <= _MOST_STEPS / 2:
        finer = Ladder(chain, _FINER * n_replicas, penalties, valid_share, seeds, watched)
        second = finer.climb(0, most, names)
        if second.mixing.shown and second.mixing.sweeps > plan.mixing.sweeps:
            return second
    return plan


def _tuned(
    chain: Chain, strict: NDArray[np.float64], seeds: Iterator[int]
) -> tuple[NDArray[np.float64], float]:
    """Penalties under which each tally is off for a set share of the time, and the valid share.

    Each round raises the penalty of a tally that was off too often, and lowers the others. A defect
    lasts until the sweep comes round to it, so it can be tuned only by rounds of many sweeps.
    """
    steps = min(max(_ROUND_SWEEPS * chain.n_stubs, _LEAST_ROUND), _LONGEST_ROUND)
    first = 0 if steps >= _ROUND_SWEEPS * chain.n_stubs else FIRST_RANGE
    stubs, penalties, visits = chain.start.copy(), strict.copy(), []
    ranges = slice(FIRST_RANGE, FIRST_RANGE + chain.conditions.n_ranges)
    ever_off = np.zeros(chain.n_tallies, bool)
    wanted = np.full((chain.n_tallies, 1), _RULE_ODDS)
    for done in range(_ROUNDS):
        walked = chain.run(stubs, next(seeds), penalties, most_steps=steps)
        visits.append(walked.visits)
        ever_off |= walked.steps_off.any(axis=1)
        n_counts = max(1, int(ever_off[FIRST_RANGE:].sum()))
        wanted[FIRST_RANGE:] = min(_COUNT_ODDS, (_VALID_SHARE ** (-1 / n_counts) - 1) / 2)
        on = steps - walked.steps_off.sum(axis=1, keepdims=True)
        error = np.log((walked.steps_off + 1) / (on + 1) / wanted).clip(-1.5, 1.5)
        gain = min(1, 2 ** (4 * (1 / 3 - done / _ROUNDS)))
        moved = penalties + gain * error
        # A range that edges leave easily and enter rarely needs a reward for entering it. That may
        # at most match the penalty for leaving, so that a count never gains by being far off.
        least = np.zeros_like(moved)
        least[ranges] = -moved[ranges].max(axis=1, keepdims=True).clip(0)
        # Rounding keeps the last bits of the logarithm, which may differ between processors, out.
        penalties[first:] = np.round(64 * np.maximum(moved, least))[first:] / 64
    return penalties, float(np.mean(visits[-_ROUNDS // 4 :])) / steps
