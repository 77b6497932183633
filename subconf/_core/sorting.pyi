"""Sorting integers by their digits, and sorting within rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

def sorting(keys: NDArray[Any]) -> NDArray[np.int64]:
    """A stable `argsort` of non-negative integers, in linear time."""

def sort_pairs(
    firsts: NDArray[Any], seconds: NDArray[Any], with_order: bool
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64] | None, bool]:
    """Sort pairs of vertices by the first, and by the second among equals, in linear time.

    The results are the two sorted arrays, the old index of each pair, and whether all pairs differ.
    The indices take longer, and are None unless asked for `with_order`. They are also None for
    pairs that already ascend, whose arrays are not copied.
    """

def rank_in_rows(
    rows: NDArray[np.int32], code: NDArray[np.int32], classes: ArrayLike
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Order the vertices of each row by their `code`, and rank the codes within the row.

    `classes` has a number for each column, and vertices move only among the columns of one class.
    The results are the ordered rows and, for each of their vertices, how many distinct codes of its
    row are less than its own.
    """
