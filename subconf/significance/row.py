"""The scores and the verdict of one motif in a comparison."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.structure.atom import Atom

LEVEL = 0.05  # The rows with a q-value up to this get a verdict.


@dataclass(frozen=True, eq=False)
class Row:
    """One motif, or one entry of a statistic, beside its values in the samples.

    Attributes
    ----------
    name : str
        The name of the motif or entry.
    atom : Atom or None
        The motif; None for a statistic.
    observed : int or float
        The value in the network.
    mean, sd : float
        The mean and the standard deviation over the samples.
    z : float
        ``(observed - mean) / sd``; NaN where the samples do not vary, or their chain is not known
        to have mixed.
    p_value : float
        (1 + the test's samples that are as extreme) / (1 + their number), doubled if two-sided.
    q_value : float
        The p-value adjusted for the number of rows, by the method of Westfall and Young.
    profile : float
        The z-score divided by the length of the vector of all z-scores that are defined.
    samples : ndarray
        The value in each sample.
    test_mean, test_sd, test_z, test_samples
        The same for the samples behind the p-value. They differ from the null's own only if it was
        fitted to the network: for degrees or strengths on average, and for the null "atoms".
    """

    name: str
    atom: Atom | None = field(repr=False)
    observed: int | float
    mean: float
    sd: float
    z: float
    p_value: float
    q_value: float
    profile: float
    samples: NDArray[Any] = field(repr=False)
    test_mean: float = field(repr=False)
    test_sd: float = field(repr=False)
    test_z: float = field(repr=False)
    test_samples: NDArray[Any] = field(repr=False)

    @property
    def verdict(self) -> str:
        """Whether there is "more" or "less" than in the null, at a q-value of 0.05; else ""."""
        if self.q_value > LEVEL:
            return ""
        return "more" if self.observed > np.median(self.test_samples) else "less"


def z_text(z: float) -> str:
    """A z-score as tables and figures show it."""
    return "undefined" if math.isnan(z) else f"{z:+z,.1f}"


def finite_z(row: Row) -> float:
    """The test's z, in which samples that never vary count as if one had differed by 1."""
    if row.test_sd or row.p_value < 1:
        return (row.observed - row.test_mean) / (row.test_sd or 1 / math.sqrt(len(row.samples)))
    return 0.0
