"""Give each name in a file its vertex."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.names import NameTable
from subconf._core.runtime import require_memory
from subconf.errors import SubconfError
from subconf.structure.arrays import vertex_count

TEXT = np.dtypes.StringDType()
DIGITS = b"0123456789"

_SLICE = 1 << 20


class Spans(NamedTuple):
    """Cells of text, as ranges of one string of UTF-8."""

    data: bytes
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, texts: list[str]) -> Spans:
        try:
            encoded = list(map(str.encode, texts))
        except UnicodeError as error:
            raise SubconfError(f"a name is not valid Unicode: {error}") from None
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = lengths.cumsum()
        return cls(b"".join(encoded), ends - lengths, ends)

    def texts(self) -> list[str]:
        bounds = map(slice, self.starts.ravel().tolist(), self.ends.ravel().tolist())
        return list(map(bytes.decode, map(self.data.__getitem__, bounds)))


Cells: TypeAlias = "Spans | NDArray[np.integer]"
Names: TypeAlias = "list[str] | Cells"


def take_columns(cells: Cells, columns: list[int]) -> Cells:
    """These columns of a table of cells."""
    if isinstance(cells, Spans):
        return Spans(cells.data, *(take_columns(bound, columns) for bound in cells[1:]))  # type: ignore[arg-type]
    return cells if columns == list(range(cells.shape[1])) else cells.take(columns, axis=1)


def as_texts(names: Names) -> list[str]:
    if isinstance(names, np.ndarray):
        return list(map(str, names.ravel().tolist()))
    return names if isinstance(names, list) else names.texts()


def plain_integers(data: bytes, expected: int) -> NDArray[np.integer] | None:
    """The integers in digits and white space, if each is plain and is followed by one space.

    So ``007`` gives None, as does a number too long for 64 bits: those are names of their own.
    """
    values = np.fromstring(data, np.int64, sep=" ")  # type: ignore[call-overload]
    if len(values) != expected or (top := int(values.max())) >= 10**18:
        return None
    if top < 2**31:
        values = values.astype(np.int32)
    digits = expected + sum(np.count_nonzero(values >= 10**k) for k in range(1, len(str(top))))
    return values if digits + expected == len(data) else None


def integer_texts(values: NDArray[np.integer]) -> NDArray[Any]:
    texts = np.empty(len(values), TEXT)
    for first in range(0, len(values), _SLICE):  # Ctrl-C gets a turn between slices.
        texts[first : first + _SLICE] = values[first : first + _SLICE]
    return texts


def numbered_names(first: int, n_vertices: int) -> NDArray[Any]:
    """The names of vertices that a file only counts."""
    require_memory(48 * vertex_count(n_vertices), f"a graph of {n_vertices:,} vertices")
    return integer_texts(np.arange(first, first + n_vertices))


class Numbering:
    """Collects names. Plain integers are numbered in ascending order, others as they appear.

    Attributes
    ----------
    texts : list of str
        After `finish`, the distinct names, unless all are plain integers.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._parts: list[NDArray[np.integer]] = []  # Integers, or numbers in the table.
        self._table: NameTable | None = None

    def add(self, names: Names) -> None:
        if not len(names):
            return
        if self._table is None:
            values = _as_integers(names) if isinstance(names, list) else names
            if isinstance(values, np.ndarray):
                self._parts.append(values.ravel())
                return
            self._table, earlier, self._parts = NameTable(), self._parts, []
            for part in earlier:
                self.add(part)
        data, starts, ends = names if isinstance(names, Spans) else Spans.of(as_texts(names))
        self._parts.append(self._table.add(data, starts.ravel(), ends.ravel()))

    def finish(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The distinct names as text, and the vertex of each name that was added."""
        parts, self._parts = self._parts[::-1], []
        vertices = np.empty(sum(map(len, parts)), np.int32)
        if self._table is None:
            distinct, lookup = _ranks(parts, len(vertices))
            names = integer_texts(distinct)
        else:
            names, lookup = self._named(self._table)
        vertex_count(len(names))
        done = 0
        while parts:  # Each part is freed as soon as it is copied.
            part = parts.pop()
            vertices[done : done + len(part)] = part if lookup is None else lookup(part)
            done += len(part)
        return names, vertices

    def _named(self, table: NameTable) -> tuple[NDArray[Any], Lookup | None]:
        names = np.empty(len(table), TEXT)
        for first in range(0, len(table), _SLICE):
            self.texts += table.texts(first, first + _SLICE)
            names[first : first + _SLICE] = self.texts[first:]
        if not self.texts or (values := _as_integers(self.texts)) is None:
            return names, None
        self.texts, order, rank = [], values.argsort(), np.empty(len(values), np.int32)
        rank[order] = np.arange(len(values))
        return integer_texts(values[order]), rank.take


Lookup: TypeAlias = Callable[[NDArray[np.integer]], NDArray[np.int32]]


def _as_integers(names: list[str]) -> NDArray[np.integer] | None:
    if not all(map(str.isdecimal, names)) or not (text := " ".join(names) + " ").isascii():
        return None
    return plain_integers(text.encode(), len(names))


def _ranks(parts: list[NDArray[np.integer]], total: int) -> tuple[NDArray[Any], Lookup | None]:
    """The distinct values, and a function that ranks values; None if each is its own rank."""
    top = max((int(part.max()) for part in parts), default=-1)
    if top < 4 * total + (1 << 16):
        present = np.zeros(top + 1, bool)
        for part in parts:
            present[part.astype(np.intp)] = True
        distinct: NDArray[Any] = present.nonzero()[0]
        if len(distinct) == len(present):
            return distinct, None
        rank = np.empty(top + 1, np.int32)
        rank[distinct] = np.arange(len(distinct), dtype=np.int32)
        return distinct, rank.take
    distinct = _distinct(np.concatenate([_distinct(part) for part in parts]))

    def ranked(part: NDArray[np.integer]) -> NDArray[np.int32]:
        order, ranks = part.argsort(), np.empty(len(part), np.int32)
        ranks[order] = distinct.searchsorted(part[order])  # Searches in order stay in the cache.
        return ranks

    return distinct, ranked


def _distinct(values: NDArray[np.integer]) -> NDArray[np.integer]:
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=-1) > 0]
