"""The entries of a matrix, as two arrays of indices and one of values, in the order of its rows.

SciPy can sort and transpose entries too. But it writes to memory at random, which is slow for
millions of vertices, and Ctrl-C cannot stop it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sort_pairs, sorting


class Entries(NamedTuple):
    """Distinct positions, sorted by row and then by column, and the value at each."""

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: NDArray[Any]

    def where(self, kept: NDArray[np.bool_]) -> Entries:
        return self if kept.all() else Entries(*(part.compress(kept, axis=0) for part in self))

    def edges(self) -> NDArray[np.int32]:
        """A new array with the row and the column of each entry."""
        edges = np.empty((len(self.rows), 2), np.int32)
        edges[:, 0], edges[:, 1] = self.rows, self.columns
        return edges

    def opposites(self) -> NDArray[np.int64] | None:
        """For each entry (u, v) the index of the entry (v, u), or None if any is missing."""
        # A stable sort by column lists the transpose. If its columns are those of this matrix, each
        # vertex occurs equally often as a row and as a column, so its rows are the same too.
        order = sorting(self.columns)
        return order if (self.rows.take(order) == self.columns).all() else None

    def equals_transpose(self) -> bool:
        order = self.opposites()
        return order is not None and bool((self.values.take(order) == self.values).all())

    def to_scipy(self, n_vertices: int) -> Any:
        """The square matrix in compressed rows."""
        from scipy.sparse import csr_array

        start = np.zeros(n_vertices + 1, np.int32 if len(self.rows) < 2**31 else np.int64)
        np.bincount(self.rows, minlength=n_vertices).cumsum(out=start[1:])
        return csr_array((self.values, self.columns, start), (n_vertices, n_vertices))


def summed(rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any] | None) -> Entries:
    """Sort entries, and add up the values at each position. Without values, each entry counts 1.

    The result may hold the arrays that were given.
    """
    rows, columns, order, distinct = sort_pairs(rows, columns, values is not None)
    if values is None:
        values = np.ones(len(rows), np.int64)
    elif order is not None:
        values = values.take(order, axis=0)
    if distinct:
        return Entries(rows, columns, values)
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])
    firsts = is_first.nonzero()[0]
    sums = np.add.reduceat(values, firsts, dtype=values.dtype)
    return Entries(rows.take(firsts), columns.take(firsts), sums)
