"""The loops that build the pools of a model. ensembles/constraints/arrays.py defines the terms.

They trust that the numbers of pools and vertices are in range.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def gather(
    members: Sequence[tuple[int, NDArray[Any] | None, NDArray[Any] | None, NDArray[Any] | None]],
    n_pools: int,
    whole: bool,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[Any], bool]:
    """Sort `Members` by pool, keeping their order within a pool and leaving out those of degree 0.

    The results are `pool_start`, `vertices` and `degrees`, and whether the vertices of each pool
    strictly ascend.
    """

def count_stubs(
    slots: NDArray[np.int32],
    counts: NDArray[np.int64],
    orders: NDArray[np.int64],
    position_pool: NDArray[np.integer],
    n_pools: int,
    n_vertices: int,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """Count each vertex's stubs in each pool, as `pool_start`, `vertices` and `degrees`."""

def count_by_pool(
    counts: NDArray[Any], orders: NDArray[np.int64], position_pool: NDArray[np.int32], n_pools: int
) -> NDArray[Any]:
    """The number of stubs that these counts of copies take from each pool."""

def find_asymmetry(
    rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], n: int, tolerance: float
) -> tuple[int, int, float, float] | None:
    """A row and a column of an n by n matrix, the entry there, and its different mirror image.

    The matrix is given by its positive entries, row by row. `tolerance` is relative.
    """
