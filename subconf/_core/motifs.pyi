from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.motifs.matching import Plan

class Counter:
    def __call__(
        self,
        edges: NDArray[np.int32],
        n_vertices: int,
        threads: int,
        layers: NDArray[np.uint8] | None = None,
        labels: NDArray[np.int32] | None = None,
    ) -> Any:
        """One row of totals or a row for each vertex: int64 if all fit, else Python integers.

        None if a matcher's count is past its limit.
        """

class Census(Counter):
    """Gives ``terms @ weights / divisors``. `columns` is the directed kernel's table, or None."""

    def __init__(
        self,
        order: int,
        columns: NDArray[np.int16] | None,
        weights: NDArray[np.int64],
        divisors: NDArray[np.int64],
        per_vertex: bool,
    ) -> None: ...

class Matcher(Counter):
    def __init__(self, plan: Plan, directed: bool, per_vertex: bool) -> None: ...
