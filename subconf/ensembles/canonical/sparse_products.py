"""A dense matrix whose products skip its zeros.

A metric takes a NumPy array, and most of its time on a sample usually goes into products such as
``a @ a @ a``. A sample of a sparse model is nearly all zeros, so SciPy's sparse product gives the
same result many times faster.
"""

from __future__ import annotations

from typing import Any

import numpy as np

# The costs of a sparse product, in multiplications of a dense one: to set it up, for each entry of
# its factors, for each that is not 0, and for each pair of those that it multiplies.
_SETUP, _AN_ENTRY, _A_NONZERO, _A_PAIR = 5_000_000, 50, 500, 100


class MostlyZeros(np.ndarray[Any, np.dtype[np.float64]]):
    """An ordinary array in all but the speed of its products. Its results are plain arrays."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        inputs = tuple(map(_plain, inputs))
        if ufunc is np.matmul and method == "__call__" and not options:
            return _product(*inputs)
        options = {key: _plain(value) for key, value in options.items()}
        return getattr(ufunc, method)(*inputs, **options)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return np.asarray(value) if isinstance(value, MostlyZeros) else value


def _product(left: Any, right: Any) -> Any:
    """``left @ right``. The zeros are found anew, since a metric may have changed its matrix."""
    if not all(type(x) is np.ndarray and x.ndim == 2 and x.dtype == float for x in (left, right)):
        return left @ right
    saving = left.size * right.shape[1] - _SETUP - _AN_ENTRY * (left.size + right.size)
    if saving > 0 and left.shape[1] == len(right):
        masks = left != 0, right != 0
        first, second = (float(np.count_nonzero(mask)) for mask in masks)
        if _A_NONZERO * (first + second) + _A_PAIR * first * second / len(right) < saving:
            a, b = map(_sparse, (left, right), masks)
            # A dense product gives NaN for 0 times infinity, which a sparse one would skip.
            if np.isfinite(a.data).all() and np.isfinite(b.data).all():
                return (a @ b).toarray()
    return left @ right


def _sparse(matrix: Any, mask: Any) -> Any:
    from scipy.sparse import csr_array

    rows, columns = np.divmod(np.flatnonzero(mask), matrix.shape[1])
    starts = rows.searchsorted(np.arange(len(matrix) + 1))
    return csr_array((matrix[rows, columns], columns, starts), matrix.shape)
