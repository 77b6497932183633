import numpy as np
from numpy.typing import NDArray

LARGEST_SHAPE: int

def search_cover(
    edges: NDArray[np.int32],
    directed: bool,
    start: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    records: NDArray[np.int64],
    holders: NDArray[np.int32],
    *,
    constrain: str,
    prices: NDArray[np.float64],
    log_partitions: NDArray[np.float64],
    max_order: int,
    only_given: bool,
    schedule: dict[str, float],
    seed: int,
) -> tuple[NDArray[np.int64], float]:
    """The records and length of a cover annealed from `records`. See csrc/cover.h."""
