"""Turn the caller's values into checked arrays, and index the runs of an array.

A *run* is a stretch of consecutive items that belong together, such as the copies of one atom.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.arrays import first_invalid, small_codes
from subconf._core.arrays import starts as starts
from subconf._core.runtime import whole_number
from subconf.errors import SubconfError

MAX_VERTICES = 2**31 - 1
# Integers are numbered by a table if that is at most so much longer than their list.
_SPARE_CODES = 1024

Scalar = TypeVar("Scalar", bound=np.generic)


def frozen(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """The same array, made read-only, so that objects can share it."""
    array.setflags(False)  # type: ignore[call-arg]  # The keyword `write` would double its time.
    return array


def run_numbers(start: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each item, the number of the run that it lies in, from the runs' `starts`."""
    return np.arange(len(start) - 1).repeat(start[1:] - start[:-1])


def apportioned(total: int, weights: NDArray[Any], offset: float = 0.5) -> NDArray[np.int64]:
    """Split a total into whole numbers, each of which is its share by weight, rounded up or down.

    The running sum is rounded down after `offset` is added. If that is drawn evenly from 0 to 1,
    each number equals its share on average.
    """
    if not total:
        return np.zeros(len(weights), np.int64)
    running = np.cumsum(weights, dtype=float)
    rounded = (running * (total / running[-1]) + offset).astype(np.int64)
    return np.diff(np.where(running < running[-1], rounded.clip(max=total), total), prepend=0)


def vertex_count(value: object) -> int:
    """`value` as a number of vertices, within the limit."""
    count = whole_number(value, "the number of vertices")
    if count > MAX_VERTICES:
        raise SubconfError(f"{count:,} vertices are past the limit of 2^31 - 1 = {MAX_VERTICES:,}")
    return count


def numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    """`values` as an array of integers or 64-bit floats, which may be the caller's own."""
    if type(values) is np.ndarray and values.dtype.kind in "iu":
        return values
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and values.mask.any():
        raise SubconfError(f"{what} must have no masked entries; fill them in")
    try:
        given: Any = values
        unlisted = type(given) is not list and isinstance(given, (Iterator, ValuesView))
        array = np.asarray(list(given) if unlisted else given)
        if array.dtype.kind in "Of":  # Sums of 32-bit floats would be rounded.
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.dtype.kind not in "biuf":
        raise SubconfError(f"{what} must be an array of numbers, with rows of equal length")
    return array.astype(np.int8) if array.dtype.kind == "b" else array


def check_amounts(
    values: NDArray[Any], describe: Callable[[int], str], *, whole: bool, limit: float
) -> None:
    """Refuse a value that is outside 0..limit or, if `whole`, is not an integer.

    `describe` takes the flat index of the value, and returns what the message should call it.
    """
    if (index := first_invalid(values, whole, limit)) < 0:
        return
    value = values.flat[index].item()
    if value != value:
        cause = "it must be a number, not NaN"
    elif value < 0:
        cause = "it cannot be negative"
    elif value > limit:
        cause = f"it cannot be above {limit:,}"
    else:
        cause = "it must be a whole number (an integer), not a fraction"
    raise SubconfError(f"{describe(index)} is {value}; {cause}")


def vertex_rows(values: Any, width: int, n_vertices: int, what: str) -> NDArray[np.int32]:
    """A new (rows, width) array of vertices below `n_vertices`; `what` names one row."""
    if isinstance(values, Iterable) and not hasattr(values, "__array__"):
        values = list(values)
    rows = numbers(values, f"the vertices of each {what}")
    if not len(rows.shape) or (len(rows) and rows.shape[1:] != (width,)):
        raise SubconfError(f"each {what} must have {width} vertices; the shape is {rows.shape}")
    check_amounts(
        rows, lambda i: f"a vertex of {what} {i // width}", whole=True, limit=n_vertices - 1
    )
    return np.array(rows, np.int32, order="C").reshape(-1, width)


def refuse_mapping(values: object, what: str) -> None:
    """Refuse a mapping where a sequence is asked for, as its keys would be taken for the values."""
    if isinstance(values, Mapping):
        raise SubconfError(f"expected a sequence of {what}, not a mapping; list them in order")


def value_array(values: Iterable[Any]) -> NDArray[Any]:
    """A new flat array that keeps each value as it is: text, an integer or any other object."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind != "O":
        return values.astype(np.dtypes.StringDType() if values.dtype.kind == "U" else values.dtype)
    refuse_mapping(values, "values")
    if not isinstance(values, Iterable):
        raise SubconfError(f"expected a sequence of values, not {values!r}")
    items = list(values)
    kinds = set(map(type, items))
    if any(issubclass(kind, np.generic) for kind in kinds):
        items = [item.item() if isinstance(item, np.generic) else item for item in items]
        kinds = set(map(type, items))
    if kinds == {str}:
        try:
            return np.array(items, np.dtypes.StringDType())
        except UnicodeError as error:
            raise SubconfError(f"a name or label is not valid Unicode: {error}") from None
    if kinds == {float} or (kinds <= {int} and max(map(abs, items), default=0) < 2**63):
        return np.array(items, np.float64 if kinds == {float} else np.int64)
    return np.fromiter(items, object, len(items))


def encode(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct values (sorted, unless they are objects), and each value's index among them."""
    if values.dtype.kind in "iu" and (found := small_codes(values, len(values) + _SPARE_CODES)):
        return found[0].astype(values.dtype, copy=False), found[1].reshape(values.shape)
    if values.dtype.kind in "biuf":
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct, codes.astype(np.int32)
    items = values.tolist()
    try:
        seen = list(dict.fromkeys(items))
    except TypeError:
        raise SubconfError("names, layers and blocks must be hashable values") from None
    if values.dtype != object:
        seen.sort()
    index = {value: i for i, value in enumerate(seen)}
    return value_array(seen), np.fromiter(map(index.__getitem__, items), np.int32, len(items))
