"""Write the rows of any text format, a slice at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import partial
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import ordered_map
from subconf._core.text import Cells, join_rows
from subconf.io.tables.labels import name_cells
from subconf.io.tables.text import as_cell

SLICE = 1 << 16  # The number of values that are turned into text at a time.

Table: TypeAlias = "Cells | NDArray[np.integer] | None"
"""What to write for each index in a column: a text, an integer or, if None, the index itself."""

_PLAIN_CELL = bytes(set(range(33, 128)) - set(b",;|\"#%{'=+@"))  # ASCII that needs no quotes.
_PLAIN_JSON = bytes(set(range(32, 127)) - set(b'"\\'))
# Names that need escaping though their bytes are plain: empty, or like a formula, header or fence.
_DOUBTFUL = re.compile(b"\n(?:\n|-|source\n|```|~~~)")


def write_rows(
    stream: IO[bytes], line: str, rows: NDArray[np.integer], tables: list[Table], threads: int = 1
) -> None:
    """Write `line` once for each row of indices.

    The i-th ``%s`` is replaced by what `tables[i]` has for the row's i-th index.
    """
    pieces, step = line.encode().split(b"%s"), SLICE // len(tables) + 1
    texts = [table if isinstance(table, Cells) else None for table in tables]

    def joined(first: int) -> bytes:
        values = rows[first : first + step].astype(np.int64, order="C")
        for i, table in enumerate(tables):
            if isinstance(table, np.ndarray):
                values[:, i] = table.take(values[:, i])
        return join_rows(values, pieces, texts)

    firsts = range(0, len(rows), step)
    for data in ordered_map(joined, firsts, threads) if len(firsts) > 4 else map(joined, firsts):
        stream.write(data)


def name_table(names: NDArray[Any] | None, plain: bytes, escape: Callable[[str], str]) -> Table:
    """The names as they must be written. `escape` is skipped if all have only `plain` bytes."""
    if names is None or names.dtype.kind == "i":
        return names
    cells = name_cells(names)
    if len(cells) > SLICE and (numbers := cells.integers()) is not None:  # Quicker to look up.
        return numbers
    only_plain = len(cells.data.translate(None, plain)) == len(cells)  # Only line feeds remain.
    if only_plain and not _DOUBTFUL.search(b"\n" + cells.data):
        return cells
    return Cells.of(list(map(escape, cells.texts())))


def cell_table(names: NDArray[Any] | None, delimiter: str) -> Table:
    """Names as they must be written between these delimiters."""
    return name_table(names, _PLAIN_CELL, partial(as_cell, delimiter=delimiter))


def number_table(values: NDArray[np.float64]) -> Table:
    """Numbers with as many digits as it takes to read them back. Whole ones are integers."""
    if (np.rint(values) == values).all() and (abs(values) < 2**53).all():
        return values.astype(np.int64)
    return Cells.of_reals(values)


def json_table(names: NDArray[Any] | None) -> Table:
    """Names as they must be written between JSON's quotes."""
    return name_table(names, _PLAIN_JSON, lambda text: json.dumps(text)[1:-1])
