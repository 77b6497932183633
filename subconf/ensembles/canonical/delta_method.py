"""The delta method: a metric's mean and standard deviation to first order, checked on samples.

The *first order* is the linear expansion of the metric around the expected adjacency matrix. Its
mean is the metric of that matrix, and its variance is the sum over edges of the squared slope times
the edge's variance. Samples show whether the metric is close enough to it. They are the same at
every call, and their number depends only on the model and the metric.

In this module, "sd" is short for standard deviation.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from subconf.ensembles.canonical.classes import Floats
from subconf.ensembles.canonical.finite_differences import (
    ROUNDING,
    EdgeFunction,
    NoGradient,
    checked_slopes,
    measured,
)
from subconf.errors import SubconfError
from subconf.structure.slices import by_slices, slices

Method: TypeAlias = Literal["auto", "delta"]

# The first order is kept if the samples' sd is within this share of its own.
_SD_TOLERANCE = 0.2
# The samples' mean may lie so many sd from the first order's, or this share of a large z-score.
_MEAN_TOLERANCE, _Z_TOLERANCE = 0.25, 0.1
# If the first order predicts each of the first few samples to within so many sd, no more are drawn.
_NEARLY_LINEAR = 1 / 3
# The relative standard error of a sampled sd that is aimed at, and the largest that is accepted.
_AIM, _ROUGHEST = 0.04, 0.15
_UNDEFINED = 0.1  # The share of samples on which a metric may have no value.
# The number of samples at the first check and at the last: at least, at most, and between those
# limits as many as have this number of matrix entries in all.
_FIRST_LOOK, _LAST_LOOK = (8, 32, 10**6), (64, 4096, 10**8)
_ADVICE = (
    "use compare(graph, model, statistic=lambda g: metric(g.to_numpy())), which gives the mean, "
    "the sd and z from samples"
)


def standard_deviation(f: EdgeFunction, method: Method) -> float:
    """The metric's standard deviation, as `Canonical.metric_sd` describes it."""
    estimate = _estimate(f, method)
    if estimate.sampled:
        estimate.require_mean(_MEAN_TOLERANCE)
    return estimate.sd


def z_score(f: EdgeFunction, adjacency: Floats, method: Method) -> float:
    """The z-score of an observed matrix, as `Canonical.z_score` describes it."""
    observed, estimate = measured(f.metric, adjacency), _estimate(f, method)
    if estimate.sd <= 100 * ROUNDING * abs(f.value):
        return math.nan
    z = (observed - f.value) / estimate.sd
    estimate.require_mean(max(_MEAN_TOLERANCE, _Z_TOLERANCE * abs(z)))
    return z


class _Estimate(NamedTuple):
    """A metric's sd in two ways, and what the samples say about its mean."""

    first_order: float  # The sd to first order.
    found: float  # The sd of the samples.
    shift: float = 0  # A lower bound on the distance of the true mean from the first order's.
    evidence: str = ""  # Both results in words, for an error message.

    @property
    def gap(self) -> float:
        """How far the two standard deviations differ, as a share of the lesser."""
        lesser, greater = sorted((self.first_order, self.found))
        return greater / lesser - 1 if lesser else math.inf if greater else 0

    @property
    def sampled(self) -> bool:
        """Whether the first order is too far off to be used."""
        return self.gap > _SD_TOLERANCE

    @property
    def sd(self) -> float:
        return self.found if self.sampled else self.first_order

    def require_mean(self, tolerance: float) -> None:
        if self.shift > tolerance * self.sd:
            raise SubconfError(
                f"the metric is far from linear in the edges: {self.evidence}; {_ADVICE}"
            )


def _estimate(f: EdgeFunction, method: Method) -> _Estimate:
    if not isinstance(method, str) or method not in ("auto", "delta"):
        raise SubconfError(f"method must be 'auto' or 'delta', not {method!r}")
    try:
        slopes = checked_slopes(f)
    except NoGradient as cause:
        raise SubconfError(f"{cause}; {_ADVICE}") from None
    sd = math.sqrt(
        sum((f.variance[part] * slopes[part] ** 2).sum() for part in slices(len(slopes)))
    )
    if method == "delta":
        return _Estimate(sd, sd)

    first, last = (
        min(max(entries // max(f.mean.size, 1), least), most)
        for least, most, entries in (_FIRST_LOOK, _LAST_LOOK)
    )
    samples = _samples(f, slopes)
    drawn = list(islice(samples, first))
    true, linear = np.transpose(drawn)
    # The samples say nothing about edges that none of them has. If the first order varies less on
    # them than it should, the tolerance therefore shrinks with it.
    allowed = _NEARLY_LINEAR * min(sd, linear.std()) + 1e-6 * sd + ROUNDING * abs(f.value)
    if math.sqrt(np.mean((true - linear) ** 2)) <= allowed:
        return _Estimate(sd, sd)
    while True:
        drawn += islice(samples, min(len(drawn), last - len(drawn)))
        estimate, error = _from_samples(np.array(drawn), f.value, sd)
        surely_close = estimate.gap + 2 * error < _SD_TOLERANCE
        if surely_close or error <= _AIM or (len(drawn) == last and error <= _ROUGHEST):
            return estimate
        if len(drawn) == last:
            raise SubconfError(
                "the metric is far from linear in the edges, and the samples that fit in the "
                f"budget do not settle its spread: {estimate.evidence}; {_ADVICE}"
            )


def _samples(f: EdgeFunction, slopes: Floats) -> Iterator[tuple[float, float]]:
    """For each sample, how far the metric and its first order lie from the first order's mean."""
    random = np.random.default_rng(0)
    expected = sum((slopes[part] * f.p[part]).sum() for part in slices(len(slopes)))
    while True:
        edges = np.flatnonzero(by_slices(lambda p: random.random(len(p)) < p, f.p))
        yield f(1, edges) - f.value, slopes[edges].sum() - expected


def _from_samples(drawn: Floats, value: float, sd: float) -> tuple[_Estimate, float]:
    """Return the estimate, and the relative standard error of the samples' sd.

    The first order serves as a control variate: its mean and variance are known, so only what it
    leaves out has to be estimated.
    """
    true, linear = drawn[np.isfinite(drawn[:, 0])].T
    if (undefined := len(drawn) - len(true)) > _UNDEFINED * len(drawn):
        raise SubconfError(
            f"the metric has no finite value on {undefined} of {len(drawn)} samples, so it has no "
            "spread; a sample may have vertices with no edge, so guard each division"
        )
    n, rest = len(true), true - linear
    squares = (true - rest.mean()) ** 2
    # If the first order says little about the metric, subtracting it would only add noise.
    variances = min(squares - linear**2 + sd**2, (true - true.mean()) ** 2, key=np.std)
    found = math.sqrt(max(variances.mean(), 0))
    varies = found > 0 and np.ptp(true) > 0
    error = variances.std(ddof=1) / math.sqrt(n) / (2 * found**2) if varies else math.inf
    shifts = min(rest, true, key=np.std)
    evidence = (
        f"to first order it is {value:.3g} ± {sd:.2g}, but in {n:,} samples it is "
        f"{value + shifts.mean():.3g} ± {found:.2g}"
    )
    shift = abs(shifts.mean()) - 2 * shifts.std(ddof=1) / math.sqrt(n)
    return _Estimate(sd, found, shift, evidence), error
