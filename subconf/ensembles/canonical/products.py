"""Products of adjacency matrices that are quicker than NumPy's, and that Ctrl-C can stop.

A metric takes a NumPy array, and most of its time usually goes into products such as ``a @ a @ a``.
A sample of a sparse model is nearly all zeros, so SciPy's sparse product gives the same result many
times faster. A dense sample still holds only small whole numbers, for which single precision is
exact and twice as fast. A power of a symmetric matrix is symmetric, so half of it is enough.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from subconf.structure.slices import by_slices, zero_matrix

# The costs of a sparse product, in multiplications of a dense one: to set it up, for each entry of
# its factors, for each that is not 0, and for each pair of those that it multiplies.
_SETUP, _AN_ENTRY, _A_NONZERO, _A_PAIR = 5_000_000, 50, 500, 100
_FULL = 0.1  # A factor with this share of entries that are not 0 is not worth converting.
# A dense product of more multiplications than this is cut into blocks of about so many.
_BLOCK = 1 << 32
_ROUNDING = 1e-13  # A smaller share of a product is a rounding error.


class QuickProducts(np.ndarray[Any, np.dtype[np.float64]]):
    """An ordinary array in all but the speed of its products. Its results are plain arrays."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        inputs = tuple(map(_plain, inputs))
        if ufunc is np.matmul and method == "__call__" and not options:
            return product(*inputs)
        options = {key: _plain(value) for key, value in options.items()}
        return getattr(ufunc, method)(*inputs, **options)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return np.asarray(value) if isinstance(value, QuickProducts) else value


def product(left: Any, right: Any) -> Any:
    """``left @ right``. The factors are examined anew, since a metric may have changed them."""
    if not all(type(x) is np.ndarray and x.ndim == 2 and x.dtype == float for x in (left, right)):
        return left @ right
    work = left.size * right.shape[1]
    saving = work - _SETUP - _AN_ENTRY * (left.size + right.size)
    if saving <= 0 or left.shape[1] != len(right):
        return left @ right
    masks = left != 0, right != 0
    first, second = (float(np.count_nonzero(mask)) for mask in masks)
    cost = _A_NONZERO * (first + second) + _A_PAIR * first * second / len(right)
    # A dense product gives NaN for 0 times infinity, which a sparse one would skip.
    if cost < saving and np.isfinite(left).all() and np.isfinite(right).all():
        a = _sparse(left, masks[0]) if first < _FULL * left.size else left
        b = _sparse(right, masks[1]) if second < _FULL * right.size else right
        if a is not left and b is right:  # SciPy would make this copy for each slice.
            b = right if right.flags.c_contiguous else by_slices(np.ascontiguousarray, right)
        return by_slices(partial(_rows_of_product, a, b), np.arange(len(left)), width=len(right.T))
    return left @ right if work <= _BLOCK else _in_blocks(left, right)


def _rows_of_product(left: Any, right: Any, rows: Any) -> Any:
    result = (left if len(rows) == left.shape[0] else left[rows[0] : rows[-1] + 1]) @ right
    return result if isinstance(result, np.ndarray) else result.toarray()


def _sparse(matrix: Any, mask: Any) -> Any:
    from scipy.sparse import csr_array

    rows, columns = np.divmod(np.flatnonzero(mask), matrix.shape[1])
    starts = rows.searchsorted(np.arange(len(matrix) + 1))
    return csr_array((matrix[rows, columns], columns, starts), matrix.shape)


def _in_blocks(left: Any, right: Any) -> Any:
    result, side = zero_matrix(len(left), right.shape[1]), int((_BLOCK / len(right)) ** 0.5) + 1
    symmetric = _is_symmetric(left, right)
    if _fit_single_precision(left, right):
        left, right = (by_slices(np.float32, matrix) for matrix in (left, right))
    for top in range(0, len(result), side):
        for first in range(top * symmetric, result.shape[1], side):
            rows, columns = slice(top, top + side), slice(first, first + side)
            result[rows, columns] = left[rows] @ right[:, columns]
            if symmetric and first > top:
                result[columns, rows] = result[rows, columns].T
    return result


def _is_symmetric(left: Any, right: Any) -> bool:
    """Whether the product and its transpose take a random vector to the same, but for rounding."""
    if len(left) != right.shape[1]:
        return False
    vector = np.random.default_rng(0).normal(size=len(left))
    with np.errstate(all="ignore"):
        image, mirrored = left @ (right @ vector), (vector @ left) @ right
        return bool(np.abs(image - mirrored).max() < _ROUNDING * np.abs(image).max())


def _fit_single_precision(left: Any, right: Any) -> bool:
    """Whether the factors hold whole numbers, and no sum in their product can reach 2^24."""
    if not all((row == np.rint(row)).all() for matrix in (left, right) for row in matrix):
        return False
    return bool(max(np.abs(row).sum() for row in left) * max(right.max(), -right.min()) < 2**24)
