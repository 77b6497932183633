"""Collect the weights in a column of text, or in the edge data of NetworkX's edge lists."""

from __future__ import annotations

import re
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.records import Options
from subconf.io.tables.marks import Marks
from subconf.io.tables.text import NUMBER

_TELLING_CELLS = 8  # So many mostly show that points mark decimals, and the rest need no look.


def numbers(cells: Cells | list[str], marks: Marks) -> NDArray[np.float64]:
    """The cells as numbers, with NaN for any that is none.

    Points and commas are taken as decimal marks. `marks` collects the evidence against that.
    """
    if isinstance(cells, Cells):
        if (integers := cells.integers()) is not None:
            marks.has_integers |= bool(integers.any())
            return integers.astype(np.float64)
        marks.add(cells.texts(_TELLING_CELLS))
        if marks.point_is_decimal and (reals := cells.reals()) is not None:
            return reals
        cells = cells.texts()
    marks.add(cells)
    with suppress(ValueError):
        return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.array([float(x.replace(",", ".")) if NUMBER.fullmatch(x) else np.nan for x in cells])


def attribute(data: list[str], key: str) -> NDArray[np.float64] | None:
    """The value of `key` in each printed dict, or 1 where it is absent. None if none has it."""
    pattern = re.compile(rf"'{re.escape(key)}': (?:np\.\w+\()?([^,)}}]*)")
    values = {text: found[1] for text in set(data) if (found := pattern.search(text))}
    return numbers([values.get(text, "1") for text in data], Marks()) if values else None


def checked(
    weights: NDArray[np.float64], options: Options, notes: list[str], marks: Marks
) -> NDArray[np.float64] | None:
    """The weights if all are numbers. Otherwise they are dropped, unless the caller needs them."""
    if not (finite := np.isfinite(weights)).all():
        edge = int(finite.argmin()) + 1
        fault = f"the weight of edge {edge:,} is missing or not evidently a number"
    elif doubt := marks.doubt():
        fault = f"a weight is not evidently a number ({doubt}; write one of those)"
    else:
        return weights
    if options.weight is not None or (weights == 0).any():
        raise SubconfError(f"{fault}; mend it, or give weight=False (--no-weight)")
    notes.append(f"dropped the weights, as {fault}")
    return None
