import numpy as np
from numpy.typing import NDArray

class NameTable:
    """Numbers UTF-8 names in the order in which they first appear."""

    def add(
        self, data: bytes, starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> NDArray[np.int32]:
        """The number of each name ``data[start:end]``."""

    def texts(self, first: int, last: int) -> list[str]:
        """The names that have these numbers."""

    def __len__(self) -> int: ...
