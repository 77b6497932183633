"""Arguments that hold a value for each vertex, put into the order of the vertices.

A sequence is in that order already. A mapping, a pandas Series or DataFrame, and NetworkX's
``G.degree`` and ``G.nodes(data=...)`` have keys, which are matched to the vertices' names, or to
their numbers if they have no names. The key 7 also finds the name "7", as files give names as text.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.structure.arrays import frozen, numbers, value_array
from subconf.structure.names import describe_vertex, vertex_names, wrong_length

Names: TypeAlias = NDArray[Any] | None


class HasVertices(Protocol):
    """A graph, a configuration or a model."""

    @property
    def n_vertices(self) -> int: ...
    @property
    def names(self) -> Names: ...


def vertex_values(values: Any, graph: HasVertices, what: str) -> NDArray[Any]:
    """One value for each vertex of a graph, in the order of its vertices.

    Parameters
    ----------
    values : sequence, mapping, Series or str
        A string is the name of a vertex attribute. Keys must be exactly the vertices.
    graph : Graph, Configuration or model
    what : str
        The argument's name for messages, as a plural such as ``"labels"``.

    Returns
    -------
    ndarray, shape (n_vertices,)
        Text, integers and other objects stay as they are. NaN is refused, and None is kept.

    Examples
    --------
    >>> from subconf import Graph
    >>> vertex_values({"b": 5, "a": 7}, Graph([(0, 1)], names="ab"), "labels").tolist()
    [7, 5]
    """
    array = flat_values(_of_graph(values, graph, what), graph.n_vertices, what)
    _refuse_nan(array, graph.names, what)
    return array


def vertex_numbers(values: Any, graph: HasVertices, what: str) -> NDArray[Any]:
    """Like `vertex_values`, for a number or a row of numbers at each vertex."""
    ordered = _of_graph(values, graph, what)
    if isinstance(ordered, np.ndarray) and ordered.dtype.kind in "OT":
        ordered = ordered.tolist()
    array = numbers(ordered, f"the {what}")
    _require_length(len(array) if array.ndim else 1, graph.n_vertices, what)
    _refuse_nan(array, graph.names, what)
    return array


def in_one_order(
    columns: Iterable[Any],
    names: Any,
    what: str | list[str] = "degrees",
    *,
    by_number: bool = False,
) -> tuple[list[Any], Names]:
    """Put the arguments that define a model's vertices into one order, and name those vertices.

    The order is that of `names`. Without names, the keys of the first column that has keys give
    both the order and the names. With `by_number`, keys that are the numbers from 0, in any order,
    are the vertices' numbers and not their names. A column that is None stays None. `what` is the
    noun for all the columns in messages, or a list with one for each.
    """
    given, known = list(columns), None if names is None else vertex_names(names, None)
    if not any(map(has_keys, given)):
        return given, known
    nouns = [what] * len(given) if isinstance(what, str) else what
    if known is not None:
        return _beside_names(given, names, known, nouns), known
    split = list(map(_split, given, nouns))
    listed = [keys for _, keys in split if keys is not None]
    first = next((keys for keys in listed if not _counts_rows(keys)), listed[0])
    sequences = any(keys is None and values is not None for values, keys in split)
    if sequences and _are_numbers(first) and not _counts_rows(first):
        raise SubconfError(
            "one argument has the vertices' numbers as keys, but not in order, so a sequence "
            "beside it may follow the numbers or the keys; give both keys, or give names="
        )
    nameless = isinstance(first, range) or (by_number and _are_numbers(first))
    known = None if nameless else frozen(value_array(first))
    if not isinstance(first, range) and _are_numbers(first):
        # Another column has these numbers as keys, so pandas' default index is read as keys too.
        split = [(values, None if keys is None else list(keys)) for values, keys in split]
    pairs = zip(split, nouns, strict=True)
    return [_matched(*column, len(first), known, noun) for column, noun in pairs], known


def in_vertex_order(values: Any, n_vertices: int, names: Names, what: str) -> Any:
    """Values with keys, in the order of these vertices. Any others are returned as they are."""
    return _matched(*_split(values, what), n_vertices, names, what)


def names_by_number(names: Any, n_vertices: int | None) -> Names:
    """Check the names of vertices that edges or copies refer to by number.

    A Series whose index holds the numbers in another order than its rows is ambiguous, and is
    refused.
    """
    if _is_pandas(names) and _are_numbers(keys := names.index.tolist()) and not _counts_rows(keys):
        raise SubconfError(
            "the index of the names holds the vertices' numbers, but not in order; pass "
            "names.sort_index() to go by the index, or names.tolist() to go by the rows"
        )
    return vertex_names(names, n_vertices)


def has_keys(values: Any) -> bool:
    """Whether the values come with keys, as opposed to a plain sequence."""
    if values is None or type(values) in (list, np.ndarray):
        return False
    return isinstance(values, Mapping) or _is_pandas(values) or _is_networkx_view(values)


def flat_values(values: Any, n_vertices: int | None, what: str) -> NDArray[Any]:
    """Values that are in order already, as a new flat array of the right length."""
    if isinstance(values, Set) and not isinstance(values, type({}.keys())):
        raise SubconfError(f"the {what} are a set, which has no order")
    if not isinstance(values, Iterable):
        raise SubconfError(f"the {what} must hold a value for each vertex, and {values!r} does not")
    if _is_pandas(values) and values.ndim != 1:  # type: ignore[attr-defined]
        raise SubconfError(f"the {what} are a DataFrame; give one of its columns")
    array = value_array(values)
    _require_length(len(array), len(array) if n_vertices is None else n_vertices, what)
    return array


def _refuse_nan(array: NDArray[Any], names: Names, what: str) -> None:
    """Refuse NaN and pandas' NA, which a join of two tables leaves where a vertex has no value."""
    if array.dtype.kind == "f":
        gaps = np.isnan(array).any(axis=tuple(range(1, array.ndim)))
    elif array.dtype.kind == "O":
        absent = getattr(sys.modules.get("pandas"), "NA", np.nan)
        gaps = np.array([x is absent or (isinstance(x, float) and x != x) for x in array], bool)
    else:
        return
    if gaps.any():
        raise SubconfError(
            f"{describe_vertex(int(gaps.argmax()), names)} has no {_one(what)}, but NaN; "
            "fill in such values, or leave those vertices out"
        )


def _of_graph(values: Any, graph: HasVertices, what: str) -> Any:
    if not isinstance(values, str):
        return in_vertex_order(values, graph.n_vertices, graph.names, what)
    attributes = getattr(graph, "vertex_attributes", None)
    if attributes is None:
        raise SubconfError(f"only a graph has a vertex attribute {values!r} to take {what} from")
    if values not in attributes:
        known = ", ".join(map(repr, attributes)) or "none"
        raise SubconfError(f"the graph has no vertex attribute {values!r}; it has {known}")
    return attributes[values]


def _beside_names(
    columns: list[Any], given: Any, names: NDArray[Any], nouns: list[str]
) -> list[Any]:
    """Put columns into the order of the names that were given in the same call.

    `given` is the argument that the names came from. Columns of the same table are matched by row.
    """
    texts, ordered, rows = set(map(_text, names.tolist())), [], None
    for column, what in zip(columns, nouns, strict=True):
        values, keys = _split(column, what)
        same_table = _is_pandas(given) and _is_pandas(column) and given.index.equals(column.index)
        if keys is None or same_table or (isinstance(keys, range) and texts != set(map(str, keys))):
            ordered.append(values)
        elif all(type(key) is int and str(key) not in texts for key in keys):
            # These keys label the rows of a table, and the names take their place.
            if _is_pandas(given):
                rows = value_array(given.index)
            elif _are_numbers(keys) and not _counts_rows(keys):
                raise SubconfError(
                    f"the keys of the {what} are numbers that are not in order, and the names may "
                    "follow the numbers or the keys; use the names as keys, or give a list"
                )
            rows = value_array(keys) if rows is None else rows
            ordered.append(_matched(values, keys, len(rows), rows, what))
        else:
            ordered.append(_matched(values, keys, len(names), names, what))
    return ordered


def _split(values: Any, what: str) -> tuple[Any, list[Any] | range | None]:
    """The values, and their keys if they have any."""
    if _is_networkx_view(values):
        values = dict(iter(values))
    if isinstance(values, Mapping):
        return list(values.values()), value_array(values.keys()).tolist()
    if not _is_pandas(values):
        return values, None
    if values.ndim == 2 and "degrees" in what and _directions(values.columns) == ["in", "out"]:
        values = values.iloc[:, ::-1]  # Directed degrees are listed as out, then in.
    index = values.index
    if not index.is_unique:
        repeated = index[index.duplicated()].tolist()[0]
        raise SubconfError(
            f"the index of the {what} has {repeated!r} twice; give each vertex one row, or pass "
            ".to_numpy() if the rows are in the order of the vertices"
        )
    counts_rows = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return values, range(len(index)) if counts_rows else index.tolist()


def _directions(headings: Iterable[Any]) -> list[str]:
    """What is left of headings such as "in_degree" and "k out" without the word for degree."""
    return [re.sub(r"degrees?|deg|[^a-z]|^k|k$", "", str(x).lower()) for x in headings]


def _matched(
    values: Any, keys: list[Any] | range | None, n_vertices: int, names: Names, what: str
) -> Any:
    """The values in the order of the vertices, found by their keys.

    `keys` is a range for pandas' default index, which may count the rows and not name the vertices.
    """
    if keys is None or (isinstance(keys, range) and names is None):
        return values
    vertices = list(range(n_vertices)) if names is None else names.tolist()
    if vertices == list(keys):
        return values
    place: dict[Any, int] = {key: i for i, key in enumerate(keys)}
    if place.keys() != set(vertices):
        texts, by_text = list(map(_text, vertices)), {_text(key): i for key, i in place.items()}
        if len(by_text) == len(place) and len(set(texts)) == len(texts):
            vertices, place = texts, by_text
    order = [place.pop(vertex, -1) for vertex in vertices]
    fits = not place and -1 not in order
    if isinstance(keys, range) and not (fits and _same_rows(values, order)):
        raise SubconfError(
            f"the index of the {what} runs from 0, so it may count the vertices or name them, and "
            "they have other names or another order; make their names the index and pass "
            ".to_dict(), or pass .to_numpy() if the rows are in the order of the vertices"
        )
    if not fits:
        raise SubconfError(_mismatch(order, [keys[i] for i in place.values()], names, what))
    return values.iloc[order] if _is_pandas(values) else [values[i] for i in order]


def _mismatch(order: list[int], strays: list[Any], names: Names, what: str) -> str:
    """The message for vertices that have no key, and for keys that are no vertex."""
    faults = []
    if missing := [vertex for vertex, place in enumerate(order) if place < 0]:
        others = f" (nor have {counted(len(missing) - 1, 'other')})" * (len(missing) > 1)
        faults.append(f"{describe_vertex(missing[0], names)} has no {_one(what)}{others}")
    if strays:
        others = f" (nor for {counted(len(strays) - 1, 'other key')})" * (len(strays) > 1)
        faults.append(f"{strays[0]!r} has a {_one(what)}, but there is no such vertex{others}")
    keys = "numbers" if names is None else "names"
    return f"{'; '.join(faults)}. The keys must be exactly the vertices' {keys}"


def _same_rows(table: Any, order: list[int]) -> bool:
    return bool(table.iloc[order].set_axis(table.index).equals(table))


def _require_length(length: int, n_vertices: int, what: str) -> None:
    if length != n_vertices:
        raise SubconfError(wrong_length(what, length, n_vertices))


def _is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def _is_networkx_view(values: Any) -> bool:
    views = sys.modules.get("networkx.classes.reportviews")
    return views is not None and isinstance(values, views.DiDegreeView | views.NodeDataView)


def _counts_rows(keys: list[Any] | range) -> bool:
    """Whether the keys are 0, 1, 2 and so on, in that order."""
    return isinstance(keys, range) or keys == list(range(len(keys)))


def _are_numbers(keys: list[Any] | range) -> bool:
    """Whether the keys are 0, 1, 2 and so on, in any order."""
    return isinstance(keys, range) or set(keys) == set(range(len(keys)))


def _text(name: Any) -> str:
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)


def _one(what: str) -> str:
    return what.removesuffix("s")
