"""The names of vertices: check them, extend them to replicas, match two lists, and show one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.structure.arrays import encode, frozen, value_array

_SLICE = 1 << 20  # Names are made in slices of this many, so that Ctrl-C can act between them.


def vertex_names(names: Iterable[Any] | None, n_vertices: int | None) -> NDArray[Any] | None:
    """Distinct names, one for each vertex, as a read-only array."""
    if names is None:
        return None
    array = value_array(names)
    if n_vertices is not None and len(array) != n_vertices:
        raise SubconfError(wrong_length("names", len(array), n_vertices))
    if array.dtype.kind == "T" and len(set(array.tolist())) == len(array):
        return frozen(array)  # That is quicker than `encode`, which sorts.
    distinct, codes = encode(array)
    if len(distinct) < len(array):
        repeated = distinct.tolist()[np.bincount(codes).argmax()]
        raise SubconfError(f"two vertices have the name {repeated!r}")
    return frozen(array)


def replica_names(names: NDArray[Any], factor: int) -> NDArray[Any]:
    """The names of a scaled model, in which each vertex has `factor` replicas.

    The original names come first, then those of each vertex's second replica, and so on. If every
    name is a plain integer, each further replica adds the next power of ten: among names below
    1000, 42 is followed by 1042 and 2042. Other names gain the suffixes ~1, ~2 and so on. If the
    names are the vertices' own numbers, so are the new ones.
    """
    if factor == 1 or not len(names):
        return names
    if are_own_numbers(names):
        return np.arange(factor * len(names))
    texts = [str(name) for name in names.tolist()]
    text, replicas = np.dtypes.StringDType(), np.arange(factor)[:, None]
    if len(set(texts)) < len(texts):  # Suffixes would confuse 7 with "7", so tuples are used.
        return value_array((n, t) if t else n for t in range(factor) for n in names.tolist())
    width = max(map(len, texts))
    kind: np.dtype[Any] = text if names.dtype == text else np.dtype(object)
    if 10**width * factor < 2**63 and all(re.fullmatch("0|[1-9][0-9]*", name) for name in texts):
        if names.dtype.kind in "iu":
            return (names.astype(np.int64) + replicas * 10**width).ravel()
        heads, tails = replicas[1:].astype(text), np.strings.zfill(np.array(texts, text), width)
        names, kind = np.array(texts, text), text
    else:
        mark = "~"
        while any(mark in name for name in texts):
            mark += "~"
        heads, tails = np.array(texts, text), np.strings.add(mark, replicas[1:].astype(text))
    result = np.empty((factor, len(names)), kind)
    result[0] = names
    heads, tails = np.broadcast_arrays(heads, tails)
    step = 1 + _SLICE // len(names)
    for first in range(0, factor - 1, step):
        rows = slice(first, first + step)
        np.add(heads[rows], tails[rows], out=result[1:][rows])
    return result.ravel()


def are_own_numbers(names: NDArray[Any]) -> bool:
    """Whether the name of each vertex v is the integer v."""
    return names.dtype.kind in "iu" and np.array_equal(names, np.arange(len(names)))


def match_names(
    names: NDArray[Any] | None, among: NDArray[Any] | None, fault: str
) -> NDArray[np.int32] | None:
    """The index of each name in `among`, a list of the same length.

    The result is None if there is nothing to reorder: a list is missing, or they are in the same
    order. `fault` is the message for a name that is not found, with ``{}`` in place of that name.
    """
    if names is None or among is None or names is among:
        return None
    wanted, known = names.tolist(), among.tolist()
    if wanted == known:
        return None
    if set(wanted) != set(known):  # Names that went through a file have become text.
        wanted, known = list(map(str, wanted)), list(map(str, known))
    number = {name: i for i, name in enumerate(known)}
    try:
        return np.array([number.pop(name) for name in wanted], np.int32)
    except KeyError as error:
        if _only_count(names, among) or _only_count(among, names):
            return None
        raise SubconfError(fault.format(error.args[0])) from None


def _only_count(numbers: NDArray[Any], names: NDArray[Any]) -> bool:
    """Whether `numbers` merely counts from 0 the vertices that `names` names.

    That is so if the two lists have no name in common, or if `names` counts from 1. If they share
    only some names, they are taken for different vertices.
    """
    if not are_own_numbers(numbers):
        return False
    texts, counted = list(map(str, names.tolist())), list(map(str, range(len(numbers) + 1)))
    return texts == counted[1:] or set(texts).isdisjoint(counted[:-1])


def describe_vertex(vertex: int, names: NDArray[Any] | None) -> str:
    """How messages refer to a vertex."""
    name = vertex if names is None else names.item(vertex)
    return f"vertex {vertex}" + ("" if name == vertex else f" ({name!r})")


def wrong_length(argument: str, length: int, n_vertices: int) -> str:
    """The message for an argument that should have one value for each vertex."""
    vertices = counted(n_vertices, "vertex", "vertices")
    if argument.endswith(" values"):  # Such as "'club' values", which names an attribute.
        argument = f"the list of {argument}"
    return f"{argument} has {counted(length, 'value')}, and the graph has {vertices}"
