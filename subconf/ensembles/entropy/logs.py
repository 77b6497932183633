"""Logarithms of factorials and binomial coefficients that stay accurate for huge arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Product = Callable[[Floats], Floats]  # A matrix, as its product with a vector.

# From this argument up, Stirling's series is used.
_STIRLING_FROM = 100


def log_factorial(n: ArrayLike) -> Floats:
    from scipy.special import gammaln

    return gammaln(np.asarray(n, np.float64) + 1)


def sum_log_factorials(values: NDArray[Any]) -> float:
    """The sum of ``ln x!`` over whole numbers, of which most are usually repeats."""
    if values.max(initial=0) > len(values):
        return float(log_factorial(values).sum())
    histogram = np.bincount(values)
    return float((histogram * log_factorial(np.arange(len(histogram)))).sum())


def log_falling(x: ArrayLike, k: ArrayLike) -> Floats:
    """``ln x(x-1)...(x-k+1)`` for whole numbers; minus infinity where k is above x."""
    top, count = np.asarray(x, np.float64), np.asarray(k, np.float64)
    rest = np.maximum(top - count, 0)
    with np.errstate(all="ignore"):
        # Stirling's series for both factorials, with the large terms cancelled by hand.
        series = count * (np.log(top) - 1) - (rest + 0.5) * np.log1p(-count / top)
        series += (1 / top - 1 / rest) / 12 - (top**-3 - rest**-3) / 360
        direct = log_factorial(top) - log_factorial(rest)
    return np.where(count > top, -np.inf, np.where(rest < _STIRLING_FROM, direct, series))


def from_log(log_count: Floats) -> Floats:
    """Whole numbers from their logarithms, capped at e^230 so that they cannot overflow."""
    return np.rint(np.exp(np.minimum(log_count, 230)))


def log_binomial(log_total: Floats, chosen: NDArray[Any]) -> Floats:
    """``ln C(H, n)`` from ``ln H``; minus infinity where n is above H."""
    total = from_log(log_total)
    fewer = np.clip(total - chosen, 0, chosen)
    beyond_cap = np.maximum(log_total - 230, 0)
    value = log_falling(total, fewer) + fewer * beyond_cap - log_factorial(fewer)
    return np.where(chosen > total, -np.inf, value)


def log_poisson_peak(mean: ArrayLike) -> Floats:
    """The log-probability that a Poisson variable equals its mean, which is positive."""
    k = np.asarray(mean, np.float64)
    series = -np.log(2 * np.pi * k) / 2 - 1 / (12 * k) + k**-3 / 360
    return np.where(k < _STIRLING_FROM, k * (np.log(k) - 1) - log_factorial(k), series)


def log_peak(mean: NDArray[Any], variance: Floats) -> Floats:
    """Approximate the log-probability that a sum of independent copies equals its mean."""
    variance = np.maximum(variance, 1e-30)
    # If most copies are present, it is the number of absent ones that is nearly a Poisson variable.
    fewer = mean * variance / np.maximum(mean - variance, variance)
    return np.minimum(log_poisson_peak(fewer) + np.log(fewer / variance) / 2, 0)
