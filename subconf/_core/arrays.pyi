"""Loops over flat arrays of any type of number. A *run* is a stretch of consecutive items."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

def starts(sizes: ArrayLike, factors: ArrayLike | None = None) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and then their total length.

    The length of a run is its size, times its factor if there are factors.
    """

def dot(values: ArrayLike, weights: ArrayLike) -> float:
    """The sum of products, in floats. Unlike NumPy's, it wakes no threads of BLAS."""

def run_sums(values: ArrayLike, start: ArrayLike) -> NDArray[Any]:
    """The sum of each run, from the runs' `starts`, as 64-bit integers or floats."""

def first_invalid(values: ArrayLike, whole: bool, limit: float) -> int:
    """The flat index of the first value outside 0..limit or, if `whole`, not an integer; or -1."""

def small_codes(
    values: ArrayLike, limit: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]] | None:
    """The distinct values in ascending order, and each value's index among them.

    They are found by a table, so the result is None unless all are integers from 0 to `limit`.
    """

def freeze(values: Iterable[object]) -> None:
    """Make those values that are arrays read-only."""
