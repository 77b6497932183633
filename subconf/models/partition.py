"""A block model's parameters, checked: each vertex's block, and the counts between blocks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.arrays import first_invalid
from subconf._core.pools import find_asymmetry
from subconf.ensembles.constraints.arrays import MAX_COUNT
from subconf.ensembles.constraints.block_labels import checked_blocks
from subconf.errors import SubconfError
from subconf.structure.arrays import check_amounts, encode, numbers
from subconf.structure.names import describe_vertex
from subconf.structure.vertex_values import flat_values, in_one_order


class Entries(NamedTuple):
    """The entries of a matrix that are not zero."""

    rows: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[Any]
    shape: tuple[int, ...]


def entries(matrix: Any, what: str) -> Entries:
    """The entries of a dense or sparse matrix that are not zero, row by row."""
    if hasattr(matrix, "tocsr") and matrix.ndim == 2:
        sparse = matrix.tocsr(copy=True)
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
        rows = np.repeat(np.arange(sparse.shape[0], dtype=np.int32), np.diff(sparse.indptr))
        return Entries(rows, sparse.indices, numbers(sparse.data, what), sparse.shape)
    dense = numbers(matrix, what)
    if dense.ndim != 2:
        raise SubconfError(f"{what} must be a matrix, not of shape {dense.shape}")
    held = dense != 0
    rows = np.arange(len(dense), dtype=np.int32).repeat(np.add.reduce(held, axis=1))
    (places,) = held.ravel().nonzero()
    columns = (places - rows * np.int64(dense.shape[1])).astype(np.int32)
    return Entries(rows, columns, dense.take(places), dense.shape)


class Partition:
    """The block of each vertex.

    `blocks` holds the blocks as they were given, and `code` their numbers. Integers are their own
    numbers. Other labels are numbered in sorted order, and listed in `labels`. `columns` are the
    model's other arguments that have a value for each vertex, put into the same order of vertices.
    """

    def __init__(self, blocks: Iterable[Any], names: Iterable[Any] | None, *columns: Any) -> None:
        if isinstance(blocks, str):
            raise SubconfError(f"blocks must give each vertex's block, and {blocks!r} does not")
        what = ["blocks", *["degrees"] * len(columns)]
        ordered, self.names = in_one_order([blocks, *columns], names, what, by_number=True)
        labels = flat_values(ordered[0], None if self.names is None else len(self.names), "blocks")
        self.blocks, self.columns = checked_blocks(labels, self.names), ordered[1:]
        self.labels: NDArray[Any] | None = None
        self.code = self.blocks
        if self.blocks.dtype.kind not in "iu":
            self.labels, self.code = encode(self.blocks)

    def by_block(self, table: Any) -> Any:
        """Put a DataFrame's columns in the order of the blocks, if its headings name any."""
        if not hasattr(table, "columns"):
            return table
        named = set(map(str, table.columns)) & set(map(str, encode(self.blocks)[0].tolist()))
        return self._along(table, 1, "the degrees") if named else table

    def _along(self, table: Any, axis: int, what: str) -> Any:
        """Put the rows or columns of a DataFrame in the order of the blocks, by their headings.

        The heading "7" also finds the block 7. A block without vertices need not have a heading.
        """
        present, side = encode(self.blocks)[0].tolist(), ("row", "column")[axis]
        known = list(range(max(present, default=-1) + 1)) if self.labels is None else present
        own = list(table.axes[axis])
        if not set(present) <= set(own):
            known, own, present = (list(map(str, some)) for some in (known, own, present))
        if len(set(own)) < len(own):
            raise SubconfError(f"{what} name a block twice")
        if missing := set(present) - set(own):
            raise SubconfError(f"{what} need a {side} for block {min(missing, key=repr)!r}")
        table = table.set_axis(own, axis=axis)
        for stray in sorted(set(own) - set(known), key=repr):
            if table.take([own.index(stray)], axis=axis).to_numpy().any():
                raise SubconfError(
                    f"{what} have a {side} for {stray!r}, which is no vertex's block"
                )
        return table.reindex(known, axis=axis, fill_value=0)

    def labels_for(self, n_blocks: int, what: str) -> NDArray[Any]:
        """The label of each of the `n_blocks` blocks that `what` has."""
        if self.labels is not None:
            if len(self.labels) != n_blocks:
                raise SubconfError(f"there are {len(self.labels)} blocks, and {n_blocks} in {what}")
            return self.labels
        if (outside := first_invalid(self.code, True, n_blocks - 1)) >= 0:
            raise SubconfError(
                f"{describe_vertex(outside, self.names)} is in block {self.code[outside]}, "
                f"but {what} have only the blocks 0 to {n_blocks - 1}"
            )
        return np.arange(n_blocks, dtype=np.int32)

    def pairs(self, edge_counts: Any, directed: bool, whole: bool, where: str = "") -> BlockPairs:
        """Check a matrix of edge counts. A DataFrame is matched to the blocks by its labels."""
        what = f"the edge counts{where}"
        if hasattr(edge_counts, "columns"):
            edge_counts = self._along(self._along(edge_counts, 0, what), 1, what)
        found = entries(edge_counts, what)
        return block_pairs(found, self.labels_for(found.shape[0], what), directed, whole, where)


class BlockPairs(NamedTuple):
    """The pairs of blocks that have edges. In an undirected model, each pair is listed once.

    `first` and `second` index `labels`. `where` names the layer, if there is one, in messages.
    """

    first: NDArray[Any]
    second: NDArray[Any]
    counts: NDArray[Any]
    labels: NDArray[Any]
    directed: bool
    where: str

    def describe(self, i: int) -> str:
        r, s = self.labels[[self.first[i], self.second[i]]].tolist()
        if r == s:
            return f"inside block {r!r}{self.where}"
        if self.directed:
            return f"from block {r!r} to block {s!r}{self.where}"
        return f"between block {r!r} and block {s!r}{self.where}"

    def refuse_crowding(self, code: NDArray[Any], multi: bool) -> None:
        """Refuse more edges between two blocks than they have pairs of vertices."""
        sizes = np.bincount(code, minlength=len(self.labels))
        least = min(sizes.tolist(), default=0)
        if first_invalid(self.counts, False, least * (least - 1) // 2) < 0:
            return
        inside = self.first == self.second
        room = sizes[self.first] * (sizes[self.second] - inside) >> (inside & (not self.directed))
        if len(over := np.flatnonzero(room == 0 if multi else self.counts > room)):
            raise SubconfError(
                f"{self.counts[over[0]]:.12g} edges {self.describe(over[0])} are impossible: "
                f"there is room for only {room[over[0]]}"
            )


def block_pairs(
    found: Entries, labels: NDArray[Any], directed: bool, whole: bool, where: str = ""
) -> BlockPairs:
    """Check a matrix of edge counts, which must be symmetric unless `directed`."""
    first, second, counts, (n, width) = found
    if n != width:
        raise SubconfError(f"the edge counts{where} must be a square matrix, not {n} by {width}")
    pairs = BlockPairs(first, second, counts, labels, directed, where)
    check_amounts(counts, lambda i: f"the count {pairs.describe(i)}", whole=whole, limit=MAX_COUNT)
    if directed:
        return pairs
    if found_pair := find_asymmetry(first, second, counts, n, 1e-12):
        r, s, one, other = found_pair
        raise SubconfError(
            f"an undirected model's edge counts{where} must be symmetric, but block "
            f"{labels.item(r)!r} has {one:.12g} with block {labels.item(s)!r}, "
            f"which has {other:.12g} with it"
        )
    upper = first <= second
    return BlockPairs(first[upper], second[upper], counts[upper], labels, directed, where)
