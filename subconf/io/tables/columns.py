"""Which columns of a table hold the edges.

There is one rule for text, DataFrames and Parquet. A table is read if the caller, its headings or
its first rows make the columns evident. Otherwise it is refused, with those rows and the option
that settles it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import NamedTuple

from subconf.errors import SubconfError
from subconf.io.records import Options
from subconf.io.tables.headings import (
    ROW_NUMBERS,
    hints_at_reversal,
    named_pairs,
    names_arcs,
    names_weight,
    rules_out_weight,
)
from subconf.io.tables.text import keyword, unclear
from subconf.io.tables.values import MATRIX, Column, is_multiplex, objection

EVIDENCE_ROWS = 1000
_CHOOSE = (
    "choose the source's and the target's by heading or by number, as in columns=(I, J), "
    "counted from 0, or --columns I,J, counted from 1"
)


class Columns(NamedTuple):
    """Where the edges lie in a table."""

    source: int
    target: int
    layer: int | None = None
    direction: int | None = None  # Gephi's "Type", which reads "directed" or "undirected".
    weight: int | None = None

    def implied_direction(self, headings: Sequence[str] | None, options: Options) -> bool | None:
        """True if the headings of the two ends show that the edges are arcs, and else None."""
        if not headings or max(self.source, self.target) >= len(headings) or options.bipartite:
            return None
        return names_arcs(headings[self.source], headings[self.target]) or None

    def dropped(self, width: int, headings: Sequence[str] | None) -> list[str]:
        """The note on the other columns, if there are any."""
        rest = [i for i in range(width) if i not in self and (not headings or headings[i])]
        if not rest:
            return []
        names = ", ".join(repr(headings[i]) if headings else str(i + 1) for i in rest[:6])
        return [f"dropped column{'s' * (len(rest) > 1)} {names}{'...' * (len(rest) > 6)}"]


def choose_columns(
    headings: Sequence[str] | None,
    width: int,
    sample: Callable[[], list[list[str]]],
    options: Options,
) -> Columns:
    """The columns that the caller chose, else those that the headings or the values make evident.

    `sample` gives the first rows. It is called only if there are more than two columns, or to show
    them in an error.
    """
    rows = sample() if width > 2 else []

    seen: dict[int, Column] = {}

    def column_at(i: int) -> Column:
        return seen[i] if i in seen else seen.setdefault(i, Column(rows, i))

    def refusal(reason: str, remedy: str = _CHOOSE) -> SubconfError:
        return unclear(reason, remedy, rows or sample(), headings)

    words = [keyword(heading) for heading in headings or ()]
    layer = next((i for i, word in enumerate(words) if word in ("layer", "layerid")), None)
    layer = layer if options.layer is None else column_index(options.layer, headings)
    weight = None
    if options.weight is not None and options.weight is not False:
        weight = column_index(options.weight, headings)
    free = [i for i in range(max(width, 2 + (layer is not None))) if i not in (layer, weight)]
    if headings and len(free) > 2 and ROW_NUMBERS.fullmatch(headings[0]):
        free = [i for i in free if i]
    beside_names = headings and rows and 0 not in (*free, layer, weight)
    if options.columns is None and beside_names and not named_pairs(headings or (), sure=True):
        numbered, *entries = (column_at(i).numeric for i in (0, *free))
        if not numbered and all(entries):
            raise refusal(f"the ends of the edges are not evident, as {MATRIX}")
    if options.columns is not None:
        source, target = (column_index(column, headings) for column in options.columns)
    elif headings and (pairs := named_pairs(headings)):
        if len(pairs) > 1:
            shown = "; ".join(f"{headings[i]!r} and {headings[j]!r}" for i, j in pairs[:6])
            raise refusal(f"several pairs of columns could be the ends of the edges ({shown})")
        source, target = pairs[0]
    else:
        if len(free) < 2 or (words and "weight" in words[free[0] : free[1] + 1]):
            raise refusal("it lacks a column for each end of the edges")
        free = [i for i in free if not words or words[i : i + 1] != ["weight"]]
        values = list(map(column_at, free)) if rows else []
        if not headings and layer is None and is_multiplex(values):
            layer, *free = free
        elif len(values) > 2 and (reason := objection(values)):
            raise refusal(f"the ends of the edges are not evident, as {reason}")
        source, target = free[:2]
        if headings and target < len(headings):
            ends = headings[source], headings[target]
            if len(free) > 2 and any(_names_no_vertex(end) for end in ends):
                raise refusal("the headings do not say which columns are the ends of the edges")
            if options.directed and hints_at_reversal(*ends):
                raise refusal("the arcs may run from the second column to the first")
    if len({source, target, layer}) < 3 or (weight is not None and weight in (source, target)):
        raise SubconfError("the two ends of the edges, their layer and weight need a column each")
    if options.weight is None and rows:
        rest = [i for i in range(width) if i not in (source, target, layer)]
        weight = _weight_column(headings, column_at, rest, max(source, target), refusal)
    return Columns(source, target, layer, None, weight)


def _names_no_vertex(heading: str) -> bool:
    return keyword(heading) in ("time", "timestamp", "date", "year", "start", "end", "type")


def _weight_column(
    headings: Sequence[str] | None,
    column_at: Callable[[int], Column],
    rest: list[int],
    last_end: int,
    refusal: Callable[[str, str], SubconfError],
) -> int | None:
    """The column that is headed like a weight, else the only other one, if it holds amounts."""
    if headings:
        rest = [i for i in rest if not ROW_NUMBERS.fullmatch(headings[i])]
        exact = [i for i in rest if keyword(headings[i]) == "weight"]
        named = exact or [i for i in rest if names_weight(headings[i])]
        if named := [i for i in named if column_at(i).numeric]:
            return named[0] if len(named) == 1 else None
    if len(rest) != 1 or rest[0] < last_end or (headings and rules_out_weight(headings[rest[0]])):
        return None
    column = column_at(rest[0])
    if not column.numeric or column.holds_times():
        return None
    if column.count_zeros() and (headings or column.numbers == sorted(column.numbers)):
        raise refusal(
            f"column {rest[0] + 1} may hold weights, and then its rows with 0 are no edges",
            f"give weight={rest[0]} (--weight {rest[0] + 1}) or weight=False (--no-weight)",
        )
    return rest[0]


def type_column(headings: Sequence[str] | None) -> int | None:
    """The column that may give each edge's `direction`."""
    words = [keyword(heading) for heading in headings or ()]
    return next((words.index(word) for word in ("direction", "type") if word in words), None)


def direction(word: str) -> bool | None:
    """Whether a word says that edges are directed; None if it says neither."""
    return {"directed": True, "undirected": False}.get(word.lower())


def column_index(column: int | str, headings: Sequence[str] | None) -> int:
    """The index of a column that is given by its heading or its index."""
    if isinstance(column, Integral) and not isinstance(column, bool) and int(column) >= 0:
        return int(column)
    if not isinstance(column, str):
        raise SubconfError(f"a column is a heading or an index from 0, not {column!r}")
    words = [keyword(heading) for heading in headings or ()]
    if headings and column in headings:
        return list(headings).index(column)
    if keyword(column) not in words:
        known = f"the headings are {', '.join(map(repr, headings))}" if headings else "no header"
        raise SubconfError(f"no column is named {column!r}; {known}")
    return words.index(keyword(column))
