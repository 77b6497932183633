"""What the first rows of a table say about its columns, where the headings say nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations, filterfalse

from subconf._core.caching import cached_property
from subconf.io.tables.text import NUMBER

MISSING = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "-"])
MISSING |= {"?", r"\N", ""}
# The least width at which a table of numbers could be a matrix. A narrower one is more likely a
# list of edges with their weights and times.
MIN_MATRIX_WIDTH = 5
MATRIX = "it may be a matrix (if so, name the format 'adjacency')"

_WHOLE = re.compile(r"\d+(?:\.0*)?")
_TIME = re.compile(r"\d{1,4}[-/]\d\d?[-/]\d{1,4}(?:[ T].*)?|\d\d?:\d\d(?::[\d.]+)?")
_ZERO = re.compile(r"\n([-+]?[0.,]++(?:[eE][-+]?\d+)?)(?=\n)")
_SHARED = 0.2  # Two columns that share this part of their values draw them from one set.


class Column:
    """The first cells of a column.

    Attributes
    ----------
    kind : {"integer", "real", "time", "word", "mark"}
        What the cells are, missing ones aside. Marks, such as + and ->, have no letter or digit.
    """

    def __init__(self, rows: Sequence[Sequence[str]], index: int) -> None:
        self.cells = [row[index] if index < len(row) else "" for row in rows]
        self._filled = set(self.cells) - MISSING
        joined = "".join(self._filled)
        self._is_plain = joined.isdecimal()
        if self._is_plain:
            self.kind = "integer"
        elif not any(map(str.isalnum, joined)):
            self.kind = "mark"
        elif all(map(NUMBER.fullmatch, self._filled)):
            whole = all(float(cell.replace(",", ".")).is_integer() for cell in self._filled)
            self.kind = "integer" if whole else "real"
        else:
            timed = all(map(_TIME.fullmatch, self._filled))
            self.kind = "time" if timed else "word"

    @cached_property
    def distinct(self) -> set[str]:
        """The values, without their case, and with 2 for 2.0."""
        if self._is_plain:
            return self._filled
        folded = set(map(str.casefold, self._filled))
        spelled = set(filter(_WHOLE.fullmatch, folded)) if self.numeric else set()
        return folded - spelled | {cell.split(".")[0] for cell in spelled}

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "real")

    @property
    def could_name(self) -> bool:
        return self.kind in ("integer", "word")

    @cached_property
    def numbers(self) -> list[float]:
        cells = filterfalse(MISSING.__contains__, self.cells)
        return list(map(float, "\n".join(cells).replace(",", ".").split()))

    def count_zeros(self) -> int:
        spellings = _ZERO.findall("\n".join(["", *self._filled, ""]))
        return sum(map(self.cells.count, spellings))

    def overlap(self, other: Column) -> float:
        """The share of the values of either column that both have."""
        shared = len(self.distinct & other.distinct)
        return shared / max(len(self.distinct) + len(other.distinct) - shared, 1)

    def counts_rows(self) -> bool:
        return self.kind == "integer" and _consecutive(self.numbers)

    def counts_groups(self) -> bool:
        """Whether the cells run 1, 1, 2, 2, 2, 3 and so on, as the layers of a multiplex do."""
        if self.kind != "integer" or (numbers := self.numbers) != sorted(numbers):
            return False
        return numbers[0] <= 1 and _consecutive(sorted(set(numbers))) and not _consecutive(numbers)

    def holds_times(self) -> bool:
        """Whether the numbers are all years, or all seconds since 1970."""
        if self.kind != "integer":
            return False
        low, high = min(self.numbers), max(self.numbers)
        return low >= 10**8 or 1800 <= low <= high <= 2100


def _consecutive(numbers: list[float]) -> bool:
    return all(number == numbers[0] + i for i, number in enumerate(numbers))


def is_multiplex(columns: list[Column]) -> bool:
    """Whether four columns of numbers are layer, source, target and weight."""
    if len(columns) != 4 or not all(column.numeric for column in columns):
        return False
    layer, source, target, weight = columns
    return (
        layer.counts_groups()
        and not weight.holds_times()
        and source.overlap(target) >= _SHARED
        and _needs_third(layer, source, target)
    )


def _needs_third(first: Column, second: Column, third: Column) -> bool:
    """Whether many rows are loops or repeats as edges of two columns, but few as edges of the
    second and third within groups that the first gives.
    """
    rows = list(zip(first.cells, second.cells, third.cells, strict=True))
    faults = len(rows) - len({(a, b) for a, b, _ in rows if a != b})
    remaining = len(rows) - len({row for row in rows if row[1] != row[2]})
    return 4 * faults >= len(rows) and 4 * remaining < faults


def _apart(first: Column, second: Column, third: Column) -> bool:
    """Whether the first column holds times, or lies outside a range that the others share."""
    (a, b), (c, d), (e, f) = ((min(x.numbers), max(x.numbers)) for x in (first, second, third))
    return first.holds_times() or (c <= f and e <= d and (a > max(d, f) or b < min(c, e)))


def objection(columns: list[Column]) -> str | None:
    """Why the first two of three or more columns may not be the ends of the edges, if anything."""
    first, second, third = columns[:3]
    if not (first.could_name and second.could_name):
        return "one of the first two columns holds marks, times or fractions, and not names"
    if all(column.numeric for column in columns):
        binary = len(first.cells) > 2 and all(c.distinct <= {"0", "1"} for c in (first, second))
        zeros = [column.count_zeros() for column in columns]
        sparse = zeros[1] and any(zeros[2:]) and 4 * sum(zeros) >= len(columns) * len(first.cells)
        if binary or sparse or len(columns) >= MIN_MATRIX_WIDTH:
            return MATRIX
    own = first.overlap(second)
    # A column with far fewer values than the second holds weights or classes.
    varied = [c for c in columns if c.could_name and 4 * len(c.distinct) >= len(second.distinct)]
    for one, two in combinations(varied, 2):
        if one is first and two.kind == "integer":  # Small weights are often vertices' numbers too.
            continue
        shared = one.overlap(two)
        if shared > 1.5 * own and (shared >= _SHARED or not own):
            return "other columns have more names in common than the first two"
    if third in varied and third.kind == second.kind and len(third.distinct) > 1:
        if own < _SHARED and len(first.cells) > 3 and first.counts_rows():
            return "the first column may number the rows"
        if first.kind != second.kind or (
            first.numeric and not own and _apart(first, second, third)
        ):
            return "the second column is more like the third than like the first"
        if second.overlap(third) > own / 2 and _needs_third(first, second, third):
            return "the first column may hold layers or times"
    fewest = max(min(len(first.distinct), len(second.distinct)), 2)
    if not own and any(
        c.kind == "word" and len(c.distinct) >= fewest for c in varied if c not in (first, second)
    ):
        return "more than two columns hold names"
    pairs = set() if own else set(zip(first.cells, second.cells, strict=True))
    if 1 < len(pairs) == len(first.distinct) == len(second.distinct) < len(first.cells):
        return "the first two columns may be two names for one vertex"
    return None
