import numpy as np
from numpy.typing import NDArray

def pack_cliques(
    start: NDArray[np.int64], later: NDArray[np.int32], max_order: int
) -> tuple[dict[int, NDArray[np.int32]], NDArray[np.bool_]]:
    """The cliques of each order from 3, one a row, and whether they hold each edge."""
