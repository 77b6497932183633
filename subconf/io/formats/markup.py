"""What the formats share in which nodes and edges have attributes: GML, GraphML, GEXF and HIF."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells, NameTable
from subconf.errors import SubconfError, counted
from subconf.io.records import Records, dropped_attributes
from subconf.io.tables.numbering import TEXT
from subconf.structure.arrays import value_array
from subconf.structure.convert import edge_layers

Values = dict[int, Any]  # An attribute, by the places in the file of the elements that have it.


@dataclass
class EdgeAttributes:
    """The edges' attributes. Values are stored only for the keys that the graph can keep."""

    weight: int | str | None  # The attribute that the user chose for the weights, or False.
    keys: set[str] = field(default_factory=set)
    values: dict[str, Values] = field(default_factory=lambda: defaultdict(dict))
    default_is_one: bool = False  # Whether the format says that an edge without a weight has 1.

    def __post_init__(self) -> None:
        # For each key of weights, the places and the values that came in runs.
        self._runs: dict[str, list[tuple[Any, NDArray[Any]]]] = defaultdict(list)
        self._weight_keys = ["weight", "Weight"] if self.weight is None else [str(self.weight)]
        self.kept = {"layer", *self._weight_keys}

    def add(self, place: int, attributes: dict[str, Any]) -> None:
        self.keys.update(attributes)
        for key in self.kept.intersection(attributes):
            self.values[key][place] = attributes[key]

    def add_run(self, first: int, key: str, values: list[Any] | NDArray[Any]) -> None:
        """Store an attribute of the edges from `first` on. An array must hold numbers."""
        self.keys.add(key)
        if isinstance(values, np.ndarray) and key in self._weight_keys and key != "layer":
            self._runs[key].append((slice(first, first + len(values)), values))
        elif key in self.kept:
            self.values[key].update(enumerate(_as_list(values), first))

    def renumber(self, numbers: NDArray[np.int32]) -> None:
        """Move what is stored for each place to `numbers[place]`."""
        for key, values in self.values.items():
            self.values[key] = _renumbered(values, numbers)
        for runs in self._runs.values():
            runs[:] = [(numbers[places], values) for places, values in runs]

    def layers(self, is_loop: NDArray[np.bool_]) -> NDArray[Any] | None:
        """The layer of each edge. A loop needs none, as a graph keeps only the loop's vertex."""
        if not (given := self.values["layer"]):
            return None
        layers = dict.fromkeys(np.flatnonzero(is_loop).tolist(), next(iter(given.values()))) | given
        return edge_layers(list(map(layers.get, range(len(is_loop)))))

    def weights(self, is_loop: NDArray[np.bool_], notes: list[str]) -> NDArray[np.float64] | None:
        """The weight of each edge, which is 1 where none is given. Notes what is not kept."""
        if self.weight is False or not (self.keys or self.weight):
            notes += dropped_attributes(self.keys - {"id", "key", "layer", "weight", "Weight"})
            return None
        key = next(filter(self.keys.__contains__, self._weight_keys), "")
        if self.weight is not None and not key:
            known = ", ".join(map(repr, sorted(self.keys))) or "none"
            raise SubconfError(f"the edges have no attribute {self.weight!r}; they have {known}")
        given = {place: value for place, value in self.values[key].items() if value is not None}
        numbers, weights, runs = finite_numbers(given.values()), None, self._runs[key]
        if not all(np.isfinite(values).all() for _, values in runs):
            numbers = None
        if numbers is None and self.weight is not None:
            raise SubconfError(f"the edges' {key!r} cannot be weights, as not all are numbers")
        if numbers is None:
            notes.append(f"dropped the edges' {key!r}, as not all are finite numbers")
        elif given or runs:
            weights = np.full(len(is_loop), np.nan)
            weights[list(given)] = numbers
            for places, values in runs:
                weights[places] = values
            lacking = int(np.count_nonzero(np.isnan(weights) & ~is_loop))
            if lacking and not self.default_is_one:
                notes.append(f"gave the weight 1 to {counted(lacking, 'edge')} without {key!r}")
            weights[np.isnan(weights)] = 1
        notes += dropped_attributes(self.keys - {"id", "key", "layer", key})
        return weights


def finite_numbers(values: Collection[Any]) -> NDArray[np.float64] | None:
    """The values as floats, or None if any is not a finite number."""
    with suppress(ValueError, TypeError, OverflowError):
        numbers = np.fromiter(map(float, values), np.float64, len(values))
        return numbers if np.isfinite(numbers).all() else None
    return None


def number_or_text(text: str) -> int | float | str:
    for number in int, float:
        with suppress(ValueError):
            return number(text)
    return text


def listed_first(listed: NDArray[np.integer], count: int) -> NDArray[np.int32] | None:
    """New numbers for `count` ids, which put the `listed` ones first, in that order.

    The others keep their order. The result is None if all keep their numbers.
    """
    places = np.arange(len(listed))
    if (listed == places).all():
        return None
    firsts = np.arange(count) + len(listed)
    np.minimum.at(firsts, listed, places)
    is_first = np.zeros(count + len(listed), bool)
    is_first[firsts] = True
    return is_first.cumsum(dtype=np.int32)[firsts] - np.int32(1)


def _as_list(values: list[Any] | NDArray[Any]) -> list[Any]:
    return values if isinstance(values, list) else values.tolist()


def _renumbered(values: Values, numbers: NDArray[np.int32]) -> Values:
    return dict(zip(numbers[list(values)].tolist(), values.values(), strict=True))


def vertex_column(values: Values, vertices: NDArray[np.int32], n_vertices: int) -> NDArray[Any]:
    """An attribute with a value or None for each vertex, given the vertex of each listed node."""
    if (vertices != np.arange(len(vertices))).any():
        values = _renumbered(values, vertices)
    return value_array(list(map(values.get, range(n_vertices))))


class Numbered(NamedTuple):
    """Nodes and edges in terms of vertices. An id that occurs only in edges comes last."""

    ids: list[str]  # Of each vertex.
    vertices: NDArray[np.int32]  # Of each node.
    edges: NDArray[np.int32]

    def refuse_undefined_ends(self) -> None:
        if len(self.ids) > (n_defined := self.vertices.max(initial=-1) + 1):
            edge, end = divmod(int((self.edges >= n_defined).argmax()), 2)
            raise SubconfError(
                f"edge number {edge + 1} has the undefined {('source', 'target')[end]} "
                f"{self.ids[self.edges[edge, end]]!r}"
            )


class Elements:
    """The nodes found so far, and the edges, which refer to them by id.

    A reader appends to `ids` and `ends`, or gives whole runs to `add_nodes` and `add_edges`.
    """

    def __init__(self, edge_attributes: EdgeAttributes) -> None:
        self.edge_attributes = edge_attributes
        self.node_values: dict[str, Values] = defaultdict(dict)
        self.ids: list[str] = []  # These two hold what was found since the last `pack`.
        self.ends: list[str] = []
        self._table = NameTable()
        self._nodes, self._ends = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        self._n_nodes = self._n_ends = 0

    @property
    def n_nodes(self) -> int:
        return self._n_nodes + len(self.ids)

    @property
    def n_edges(self) -> int:
        return (self._n_ends + len(self.ends)) // 2

    def pack(self) -> None:
        """Turn `ids` and `ends` into numbers, which take less memory."""
        self._n_nodes, self._n_ends = self.n_nodes, 2 * self.n_edges
        for texts, parts in (self.ids, self._nodes), (self.ends, self._ends):
            if texts:
                parts.append(self._table.add(Cells.of(texts)))
                texts.clear()

    def add_nodes(self, ids: Cells, attributes: dict[str, Any]) -> None:
        self.pack()
        for key, values in attributes.items():
            self.node_values[key].update(enumerate(_as_list(values), self._n_nodes))
        self._nodes.append(self._table.add(ids))
        self._n_nodes += len(ids)

    def add_edges(self, ends: Cells, attributes: dict[str, Any]) -> None:
        self.pack()
        for key, values in attributes.items():
            self.edge_attributes.add_run(self.n_edges, key, values)
        self._ends.append(self._table.add(ends))
        self._n_ends += len(ends)

    def numbered(self) -> Numbered:
        self.pack()
        ids = self._table.texts(0, len(self._table))
        vertices, ends = np.concatenate(self._nodes), np.concatenate(self._ends)
        if (numbers := listed_first(vertices, len(ids))) is not None:
            ids = list(map(ids.__getitem__, numbers.argsort().tolist()))
            vertices, ends = numbers[vertices], numbers[ends]
        return Numbered(ids, vertices, ends.reshape(-1, 2))

    def records(self, numbered: Numbered, directed: bool, name_keys: tuple[str, ...]) -> Records:
        """The records, named by the first of `name_keys` that is distinct for all, else by id."""
        names, vertices, edges = numbered
        attributes = {
            key: vertex_column(values, vertices, len(names))
            for key, values in self.node_values.items()
        }
        for key in filter(attributes.__contains__, name_keys):
            labels = attributes[key].tolist()
            if None not in labels and len(set(texts := list(map(str, labels)))) == len(labels):
                names = texts
                del attributes[key]
                break
        is_loop = edges[:, 0] == edges[:, 1]
        layers = self.edge_attributes.layers(is_loop)
        records = Records(edges, np.array(names, TEXT), directed, layers, attributes)
        records.weights = self.edge_attributes.weights(is_loop, records.notes)
        return records
