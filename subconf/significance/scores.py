"""How far observed values lie from their null samples."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

ALTERNATIVES = ("two-sided", "greater", "less")
_ROUNDING = 1e-12  # Real values that agree this closely are ties.


def deviations(values: NDArray[Any]) -> NDArray[np.float64]:
    """Each later row minus the first. Integers are subtracted exactly, however large."""
    offsets = (values[1:] - values[0]).astype(np.float64)
    if values.dtype == object:
        real = np.array([any(isinstance(x, float) for x in column) for column in values.T])
        noise = _ROUNDING * real * np.abs(values).max(axis=0).astype(np.float64)
        offsets[np.abs(offsets) <= noise] = 0
        constant = np.ptp(offsets, axis=0) <= noise
        offsets[:, constant] = offsets[0, constant]
    return offsets


def scores(values: NDArray[Any], alternative: str) -> dict[str, NDArray[np.float64]]:
    """The scores of each column, whose first row is observed and whose others are samples."""
    offsets, n = deviations(values), len(values) - 1
    sd = (offsets - offsets[0]).std(axis=0, ddof=1)
    z = np.divide(0 - offsets.mean(axis=0), sd, out=np.full_like(sd, np.nan), where=sd > 0)
    greater = (1 + np.count_nonzero(offsets >= 0, axis=0)) / (n + 1)
    less = (1 + np.count_nonzero(offsets <= 0, axis=0)) / (n + 1)
    both = np.minimum(2 * np.minimum(greater, less), 1)
    p_value = {"two-sided": both, "greater": greater, "less": less}[alternative]
    q_value, tested = np.ones_like(p_value), offsets.any(axis=0)
    q_value[tested] = benjamini_hochberg(p_value[tested])
    return {
        "mean": values[1:].astype(np.float64).mean(axis=0),
        "sd": sd,
        "z": z,
        "p_value": p_value,
        "q_value": q_value,
        "profile": z / (np.sqrt(np.nansum(z**2)) or 1),
    }


def benjamini_hochberg(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each test, the least false-discovery rate at which it is rejected."""
    falling = np.argsort(-p_values)
    adjusted = np.empty_like(p_values)
    ranks = np.arange(len(p_values), 0, -1)
    adjusted[falling] = np.minimum.accumulate(p_values[falling] * (len(p_values) / ranks))
    return adjusted
