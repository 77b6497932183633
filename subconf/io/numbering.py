"""Give each name in a file its vertex."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory
from subconf.structure.arrays import vertex_count

TEXT = np.dtypes.StringDType()
DIGITS = b"0123456789"

Names: TypeAlias = "list[str] | NDArray[np.integer]"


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


def numbered_names(first: int, n_vertices: int) -> NDArray[Any]:
    """The names of vertices that a file only counts."""
    require_memory(48 * vertex_count(n_vertices), f"a graph of {n_vertices:,} vertices")
    return np.arange(first, first + n_vertices).astype(TEXT)


def interleaved(sources: Names, targets: Names) -> Names:
    """Each source followed by its target."""
    if not isinstance(sources, list) and not isinstance(targets, list):
        return np.column_stack([sources, targets]).ravel()
    names = [""] * (2 * len(sources))
    names[::2], names[1::2] = _texts(sources), _texts(targets)
    return names


def _texts(names: Names) -> list[str]:
    return names if isinstance(names, list) else list(map(str, names.tolist()))


class Numbering:
    """Collects names. Plain integers are numbered in ascending order, others as they appear."""

    def __init__(self) -> None:
        self._parts: list[NDArray[np.integer]] = []
        self._index: dict[str, int] | None = None

    @property
    def texts(self) -> list[str]:
        """The distinct names, unless all are plain integers."""
        return list(self._index or ())

    def add(self, names: Names) -> None:
        if not len(names):
            return
        if self._index is None:
            values = _as_integers(names) if isinstance(names, list) else names
            if values is not None:
                self._parts.append(values)
                return
            self._index = defaultdict(count().__next__)
            earlier, self._parts = self._parts, []
            for part in earlier:
                self.add(part)
        vertices = map(self._index.__getitem__, _texts(names))
        self._parts.append(np.fromiter(vertices, np.int32, len(names)))

    def finish(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The distinct names as text, and the vertex of each name that was added."""
        parts, self._parts = self._parts[::-1], []
        vertices = np.empty(sum(map(len, parts)), np.int32)
        if self._index is None:
            distinct, lookup = _ranks(parts, len(vertices))
            names = distinct.astype(TEXT)
        else:
            names, lookup = np.array(self.texts, TEXT), None
        vertex_count(len(names))
        done = 0
        while parts:  # Each part is freed as soon as it is copied.
            part = parts.pop()
            vertices[done : done + len(part)] = part if lookup is None else lookup(part)
            done += len(part)
        return names, vertices


def _as_integers(names: list[str]) -> NDArray[np.integer] | None:
    data = (" ".join(names) + " ").encode(errors="replace")
    if data.translate(None, DIGITS) != b" " * len(names) or not all(names):
        return None
    return plain_integers(data, len(names))


def _ranks(parts: list[NDArray[np.integer]], total: int) -> tuple[NDArray[Any], Any]:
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
