"""Distinct integers and rows, by sorting. `numpy.unique` and `numpy.isin` are far slower."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.structure.grouping import row_groups, sorting


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The distinct integers, in ascending order."""
    values = np.sort(values, axis=None)
    return np.append(values[:1], values[1:][values[1:] != values[:-1]])


def encode_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct rows of non-negative integers in ascending order, and each row's index there."""
    equal = row_groups(rows)
    return rows[equal.first], equal.numbers()


def are_among(values: NDArray[Any], ascending: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value occurs in a sorted array."""
    if not len(ascending):
        return np.zeros(len(values), bool)
    return np.asarray(ascending.take(ascending.searchsorted(values), mode="clip") == values)


def find_keys(wanted: NDArray[np.int64], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """The index of each wanted key among the keys, or some other index if it is absent.

    Both are sorted first, since a search in a random order would wait for memory at every step.
    """
    order, turn, found = sorting(keys), sorting(wanted), np.empty(len(wanted), np.int64)
    found[turn] = order.take(keys.take(order).searchsorted(wanted.take(turn)), mode="clip")
    return found
