import numpy as np
from numpy.typing import NDArray

SENDS: int
RECEIVES: int
FIRST_RANGE: int
MOVED: int
HELD_BACK: int

class Walker:
    """The chain of csrc/conditioned/chain.h. `stubs` has a row (vertex, mate, role) for each stub.

    The four methods that add a condition may each be called once, in the order listed here.
    """

    def __init__(
        self,
        roles: NDArray[np.int32],
        first: NDArray[np.int32],
        order: NDArray[np.int32],
        pool_start: NDArray[np.int32],
        member_start: NDArray[np.int64],
        members: NDArray[np.int32],
        directed: bool,
        loops: bool,
    ) -> None: ...
    @property
    def n_tallies(self) -> int: ...
    @property
    def most_components(self) -> int: ...
    def limit_components(self, stubs: NDArray[np.int32], equal: bool) -> None:
        """Allow no more components than this graph has, and if `equal` no fewer."""

    def forbid(self, start: NDArray[np.int64], targets: NDArray[np.int32]) -> None:
        """Forbid the arcs from each vertex to its run of `targets`, which is in ascending order."""

    def keep_lengths(
        self, positions: NDArray[np.float64], range_start: NDArray[np.float64], tallied: bool
    ) -> None:
        """Set each range's least squared length. Unless `tallied`, runs need `length_costs`."""

    def keep_triangles(self, classes: NDArray[np.int32]) -> None:
        """Keep the number of triangles in each class, which is given for each triple of colours."""

    def run(
        self,
        stubs: NDArray[np.int32],
        seed: int,
        visits: int,
        longest_excursion: int,
        most_steps: int,
        penalties: NDArray[np.float64],
        flags: NDArray[np.uint8] | None,
        cursor: tuple[int, int],
        length_costs: NDArray[np.float64] | None,
    ) -> tuple[int, int, NDArray[np.int64], tuple[int, int]]:
        """Advance `stubs`. Return the steps, the visits, the steps off, and the sweep's cursor."""

    def total_lengths(self, stubs: NDArray[np.int32], n_kinds: int) -> NDArray[np.float64]:
        """For each kind of edge and range, the sums of the lengths to the powers 0, 1 and 2."""

    def kept(self, start: NDArray[np.int32], stubs: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each stub of `start`, whether `stubs` has its edge too."""

    def copies(self, stubs: NDArray[np.int32], slot_start: NDArray[np.int64]) -> NDArray[np.int32]:
        """The slots of the configuration that these stubs form."""

def find_cycles(
    own: NDArray[np.int32],
    other: NDArray[np.int32],
    edge: NDArray[np.int32],
    length: int,
    n_walks: int,
    seed: int,
) -> NDArray[np.int32]:
    """Cycles that share no edge, as rows of edges. The arrays are those of conditioned/cycles.h."""

def move_weights(weights: NDArray[np.float64], rounds: list[NDArray[np.int32]], seed: int) -> None:
    """Move a random amount of weight round each cycle of each round, in place."""
