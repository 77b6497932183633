"""Two numbers in one integer, so that NumPy can sort, search and count pairs.

Both numbers must lie from 0 to 2**31 - 1, as those of vertices, pools and degrees do. The packed
integers then sort by the first number, and by the second among equals.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BITS = 31


def pack_pair(first: NDArray[Any], second: NDArray[Any] | int) -> NDArray[np.int64]:
    """One integer for each pair. `second` must broadcast to the shape of `first`."""
    packed: NDArray[np.int64] = np.left_shift(first, _BITS, dtype=np.int64)
    packed |= second
    return packed


def unpack_pair(packed: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and the second numbers of the pairs that `pack_pair` packed."""
    return packed >> _BITS, packed & ((1 << _BITS) - 1)


def edge_keys(edges: NDArray[Any], directed: bool) -> NDArray[np.int64]:
    """One integer for each edge, which is the same both ways round unless the edges are arcs."""
    tails, heads = edges.T
    if directed:
        return pack_pair(tails, heads)
    return pack_pair(np.minimum(tails, heads), np.maximum(tails, heads))
