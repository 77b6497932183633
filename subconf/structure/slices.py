"""Work on large arrays a few rows at a time, so that Ctrl-C can act in between.

Even a plain copy needs this. The system may take a second to supply 400 MB of fresh memory, and
does so in whichever step first writes to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ITEMS = 1 << 20
_CACHED_ROWS = 1 << 16  # The temporary arrays for so many edges stay in the cache.


def slices(length: int, width: int = 1) -> Iterator[slice]:
    """Consecutive slices that cover so many rows, each of which has `width` items."""
    step = max(_ITEMS // max(width, 1), 1)
    return (slice(first, min(first + step, length)) for first in range(0, length, step))


def pieces(array: NDArray[Any], n_rows: int = _CACHED_ROWS) -> Iterator[NDArray[Any]]:
    """Consecutive views of an array, each of so many rows or fewer."""
    return (array[first : first + n_rows] for first in range(0, len(array), n_rows))


def by_slices(function: Callable[..., Any], *arrays: NDArray[Any], width: int = 0) -> NDArray[Any]:
    """``function(*arrays)``, if each row of the result depends only on that row of the arrays.

    `width` is the number of items in a row of the result. By default it is the first array's.
    """
    length, width = len(arrays[0]), width or math.prod(arrays[0].shape[1:])
    if length * width <= _ITEMS:
        return np.asarray(function(*arrays))
    result = np.empty(0)
    for rows in slices(length, width):
        part = function(*(array[rows] for array in arrays))
        if not rows.start:
            result = np.empty((length, *part.shape[1:]), part.dtype)
        result[rows] = part
    return result


def zero_matrix(n_rows: int, n_columns: int) -> NDArray[np.float64]:
    """A matrix of zeros that has its memory already, so that scattered writes are quick."""
    matrix = np.empty((n_rows, n_columns))
    for rows in slices(n_rows, n_columns):
        matrix[rows] = 0
    return matrix
