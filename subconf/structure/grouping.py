"""Group the items of an array by equal keys.

Unlike `numpy.unique` on rows, the work is done in steps that are short enough for Ctrl-C to act.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sorting as sorting
from subconf.structure.slices import by_slices


class Groups(NamedTuple):
    """Group ``g`` has the items ``order[start[g]:start[g + 1]]``. Groups ascend by their keys."""

    order: NDArray[np.int64]
    start: NDArray[np.int64]

    @property
    def first(self) -> NDArray[np.int64]:
        """The first item of each group."""
        return self.order[self.start[:-1]]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.start[1:] - self.start[:-1]

    def split(self, items: NDArray[Any]) -> list[NDArray[Any]]:
        """The items, or rows, of each group."""
        ordered = items.take(self.order, axis=0)
        return [ordered[first:last] for first, last in pairwise(self.start.tolist())]

    def numbers(self) -> NDArray[np.int32]:
        """The group of each item."""
        numbers = np.empty(len(self.order), np.int32)
        numbers[self.order] = np.arange(len(self.start) - 1, dtype=np.int32).repeat(self.sizes)
        return numbers


def groups(keys: NDArray[Any]) -> Groups:
    """The groups of equal keys, which are non-negative integers."""
    order = sorting(keys)
    ordered, begins = by_slices(keys.take, order), np.empty(len(keys) + 1, bool)
    begins[0] = begins[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:-1])
    return Groups(order, begins.nonzero()[0])


def row_groups(rows: NDArray[Any]) -> Groups:
    """The groups of equal rows of non-negative integers, in lexicographic order."""
    keys, bound, base = np.zeros(len(rows), np.int64), 1, int(rows.max(initial=0)) + 1
    for column in rows.T:
        if bound * base >= 2**62:
            keys, bound = groups(keys).numbers().astype(np.int64), len(rows)
        keys, bound = keys * base + column, bound * base
    return groups(keys)
