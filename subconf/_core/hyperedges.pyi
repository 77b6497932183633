import numpy as np
from numpy.typing import NDArray

MOST_LAYERS: int
N_COUNTS: int

def rewire_hyperedges(
    member_start: NDArray[np.int64],
    hyperedge_start: NDArray[np.int64],
    vertex: NDArray[np.int32],
    block: NDArray[np.int32],
    score: NDArray[np.float64],
    slot_start: NDArray[np.int64],
    layer: NDArray[np.int32],
    n_layers: int,
    role: NDArray[np.int32],
    member: NDArray[np.int32],
    target: NDArray[np.float64],
    stiffness: NDArray[np.float64],
    real_share: float,
    real_price: float,
    repeats: bool,
    tries: float,
    seed: int,
    also_real: NDArray[np.int32],
    n_whole: int,
) -> tuple[NDArray[np.float64], float]:
    """Change `member` in place, and return the counts and the share of real hyperedges.

    See csrc/look_alike/hyperedges.h.
    """
