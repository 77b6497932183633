"""Number the vertices that a file refers to by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.edges import mark
from subconf._core.runtime import require_memory
from subconf._core.text import Cells, NameTable, decimals
from subconf.structure.arrays import vertex_count

TEXT = np.dtypes.StringDType()

Names: TypeAlias = "list[str] | Cells | NDArray[np.integer]"
Lookup: TypeAlias = Callable[[NDArray[np.integer]], NDArray[np.int32]]

_SLICE = 1 << 20


def numbered_names(first: int, n_vertices: int) -> NDArray[Any]:
    """The names, as text, of vertices that a file only numbers from `first` on."""
    require_memory(48 * vertex_count(n_vertices), f"a graph of {n_vertices:,} vertices")
    return _ascending_texts(np.arange(first, first + n_vertices))


class Numbering:
    """Collects the names in a file, and gives each distinct name a number.

    If all names are plain integers, they are numbered in ascending order. Otherwise they are
    numbered in the order in which they first appear.

    Attributes
    ----------
    texts : list of str
        After `finish`, the distinct names, unless all are plain integers.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._parts: list[NDArray[np.integer]] = []  # The integers, or indices into `_table`.
        self._table: NameTable | None = None

    def add(self, names: Names) -> None:
        if not len(names):
            return
        if isinstance(names, list):
            names = Cells.of(names)
        if self._table is None:
            values = names.integers() if isinstance(names, Cells) else names.ravel()
            if values is not None:
                self._parts.append(values)
                return
            self._table, earlier, self._parts = NameTable(), self._parts, []
            for part in earlier:
                self.add(part)
        if not isinstance(names, Cells):
            names = Cells.of(list(map(str, names.ravel().tolist())))
        self._parts.append(self._table.add(names))

    def finish(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The distinct names as text, and the vertex of each name that was added."""
        distinct, vertices = self._numbered()
        names = _ascending_texts(distinct) if self._table is None else self._named(self._table)
        return names, vertices

    def vertices(self) -> NDArray[np.int32]:
        """Like `finish`, for a caller that does not need the names."""
        return self._numbered()[1]

    def _numbered(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        parts, self._parts = self._parts[::-1], []
        vertices = np.empty(sum(map(len, parts)), np.int32)
        distinct, lookup = _ranks(parts if self._table is None else [], len(vertices))
        done = 0
        while parts:  # Each part is freed as soon as it is copied.
            part = parts.pop()
            vertices[done : done + len(part)] = part if lookup is None else lookup(part)
            done += len(part)
        return distinct, vertices

    def _named(self, table: NameTable) -> NDArray[Any]:
        names = np.empty(len(table), TEXT)
        for first in range(0, len(table), _SLICE):  # Ctrl-C can act between slices.
            self.texts += table.texts(first, first + _SLICE)
            names[first : first + _SLICE] = self.texts[first:]
        return names


class NameIndex:
    """Finds the vertices that have given names. For many names it is quicker than a dict."""

    def __init__(self, names: list[str]) -> None:
        self.names, self._table = names, NameTable()
        numbers = self._numbers(names)
        self._vertices = np.full(len(self._table) + 1, -1, np.int32)
        self._vertices[numbers] = np.arange(len(names))

    def find(self, names: list[str]) -> NDArray[np.int32]:
        """The vertex of each name, or -1."""
        return self._vertices.take(self._numbers(names), mode="clip")

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.find([name])[0] >= 0

    def _numbers(self, names: list[str]) -> NDArray[np.int32]:
        starts = range(0, len(names) + 1, _SLICE)
        return np.concatenate([self._table.add(Cells.of(names[i : i + _SLICE])) for i in starts])


def _ascending_texts(values: NDArray[np.integer]) -> NDArray[Any]:
    texts = np.empty(len(values), TEXT)
    for first in range(0, len(values), _SLICE):
        part = values[first : first + _SLICE].astype(np.int64, copy=False)
        texts[first : first + _SLICE] = decimals(part, len(str(part.item(-1))))
    return texts


def _ranks(parts: list[NDArray[np.integer]], total: int) -> tuple[NDArray[Any], Lookup | None]:
    """The sorted distinct values, and a function from values to their indices among those.

    The function is None if the values are 0, 1, 2 and so on, and so are their own indices.
    """
    top = max([part.item(part.argmax()) for part in parts], default=-1)
    if top < min(4 * total + (1 << 16), 2**31 - 1):
        present = np.zeros(top + 1, np.uint8)
        for part in parts:
            mark(part.astype(np.int32, copy=False), present)
        distinct: NDArray[Any] = present.nonzero()[0]
        if len(distinct) == len(present):
            return distinct, None
        rank = np.empty(top + 1, np.int32)
        rank[distinct] = np.arange(len(distinct), dtype=np.int32)
        return distinct, rank.take
    distinct = _distinct(np.concatenate([_distinct(part) for part in parts]))
    vertex_count(len(distinct))

    def ranked(part: NDArray[np.integer]) -> NDArray[np.int32]:
        order, ranks = part.argsort(), np.empty(len(part), np.int32)
        ranks[order] = distinct.searchsorted(part[order])  # Sorted searches use the cache well.
        return ranks

    return distinct, ranked


def _distinct(values: NDArray[np.integer]) -> NDArray[np.integer]:
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=-1) > 0]
