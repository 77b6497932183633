import numpy as np
from numpy.typing import NDArray

LARGEST_PATCH: int
FEWEST_REWIRED: int
MOST_COUNTS: int
MOST_COLOURS: int
MOST_TRIANGLE_TYPES: int

def link_communities(
    edges: NDArray[np.int32], community: NDArray[np.int32], weights: NDArray[np.float32]
) -> NDArray[np.int32]:
    """Return each edge's group. See csrc/look_alike/link_communities.h."""

def count_shared_pairs(pairs: NDArray[np.int32], others: NDArray[np.int32]) -> int:
    """Count the pairs that are among the others, in either order. Neither array may be empty."""

def list_members(
    pair_start: NDArray[np.int64], ends: NDArray[np.int32], n_vertices: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Replace the vertices in `ends` by members. Return the patches' starts, and each vertex."""

def exchange_members(
    member_start: NDArray[np.int64],
    pair_start: NDArray[np.int64],
    vertex: NDArray[np.int32],
    ends: NDArray[np.int32],
    pool: NDArray[np.int32],
    n_pools: int,
    sweeps: float,
    enough: float,
    seed: int,
) -> None:
    """Exchange the members' vertices in place. See csrc/look_alike/members.h."""

class PatchKernel:
    """The patches of a network. See csrc/look_alike/rewire.h and patch.h."""

    def __init__(
        self,
        member_start: NDArray[np.int64],
        pair_start: NDArray[np.int64],
        vertex: NDArray[np.int32],
        block: NDArray[np.int32],
        degree: NDArray[np.float64],
        weight: NDArray[np.float64],
        ends: NDArray[np.int32],
        kind: NDArray[np.int32],
        reverse: NDArray[np.int32],
        direction: NDArray[np.int8],
        colour: NDArray[np.uint8],
        types: NDArray[np.uint16],
        n_types: int,
    ) -> None: ...
    def count(self) -> NDArray[np.float64]:
        """Return a row of counts for each patch of at least `FEWEST_REWIRED` pairs."""

    def value_pairs(self, price: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the price of the counts that each pair holds."""

    def rewire(
        self,
        counts: NDArray[np.float64],
        target: NDArray[np.float64],
        stiffness: NDArray[np.float64],
        real: NDArray[np.int32],
        real_share: float,
        tries: float,
        seed: int,
    ) -> None:
        """Swap pairs, which changes `counts` and the patches' `ends` and `kind` in place."""
