"""Read and write GraphML."""

from __future__ import annotations

import re
from collections.abc import Callable
from types import NoneType
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.formats.edge_list_writer import EdgeRows
from subconf.io.formats.markup import EdgeAttributes, Elements, Values
from subconf.io.formats.runs import Run
from subconf.io.formats.xml_stream import CHILD, XmlReader, record_pattern
from subconf.io.records import Options, Records
from subconf.io.tables.labels import text_names
from subconf.io.tables.rows import name_table, number_table, write_rows
from subconf.structure.graph import Graph

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PLAIN = bytes(set(range(32, 128)) - set(b'&<>"'))
_ESCAPES = str.maketrans({character: f"&#{ord(character)};" for character in '&<>"\t\n\r'})
_TYPES = {bool: "boolean", int: "long", float: "double"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def _float(text: str) -> float:
    return float.fromhex(text) if "x" in text else float(text)  # graph-tool writes hexadecimal.


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["int", "integer", "long"], int),
    **dict.fromkeys(["float", "double"], _float),
    "boolean": lambda text: _TRUTH[text.strip().lower()],
}


def read_graphml(stream: IO[bytes], options: Options) -> Records:
    """Read one graph. The names are the ids, or the attribute ``name`` in igraph's files."""
    reader = _Reader(options)
    reader.parse(stream)
    return reader.records()


class _Key(NamedTuple):
    name: str
    owner: str
    type: str

    def parse(self, text: str) -> Any:
        if self.type not in _PARSERS:
            return text
        try:
            return _PARSERS[self.type](text) if text.strip() else None
        except (KeyError, ValueError):
            raise SubconfError(f"{self.name!r} is a {self.type}, and {text!r} is not") from None

    def parse_all(self, cells: Cells) -> list[Any] | NDArray[Any]:
        """The values of a run. They are an array if they are plainly numbers."""
        parser = _PARSERS.get(self.type)
        numbers = cells.integers() if parser is int else cells.reals() if parser is _float else None
        if numbers is not None:
            return numbers
        return list(map(self.parse, cells.texts())) if parser else cells.texts()


class _Reader(XmlReader):
    """The state of reading one file, with the handlers that Expat calls."""

    record = record_pattern(r'<data key="[\w.-]++">[^<]*+</data>')
    varying = frozenset(["id", "source", "target", "label"])

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.found = Elements(EdgeAttributes(options.weight))
        self.keys: dict[str, _Key] = {}
        self.defaults: dict[_Key, Any] = {}
        self.arcs = bytearray()  # Whether each edge is directed.
        self.graphs: list[bool] = []  # Whether each graph that is not nested is directed.
        # For each open element: its tag, its place among the nodes or the edges, and whether the
        # edges inside it are directed by default.
        self.open: list[tuple[str, int, bool]] = []
        self.text: list[str] = []  # Of the value that is being read.
        self.target: tuple[_Key, dict[Any, Any] | None, Any]  # That value's key, and its place.
        self.depth, self.marked_up = 0, False  # Of the elements within that value.
        self.parser.StartElementHandler = self._start_root

    def add_run(self, tag: str, run: Run) -> bool:
        found, is_edge = self.found, tag == "edge"
        ids = ("source", "target") if is_edge else ("id",)
        if self.prefix or not set(ids).issubset(run.names):
            return False
        columns: dict[str, Any] = {}
        for name in filter(lambda name: name.startswith(CHILD), run.names):
            key = self.keys[name.removeprefix(CHILD)]
            if not is_edge or key.name in found.edge_attributes.kept:
                try:
                    columns[key.name] = key.parse_all(run.values(name))
                except SubconfError:
                    return False
        (found.add_edges if is_edge else found.add_nodes)(run.values(*ids), columns)
        self.arcs += self.arcs[-1:] * (run.size * is_edge)
        return True

    def end_chunk(self) -> None:
        self.found.pack()

    def _start_root(self, root: str, _: dict[str, str]) -> None:
        if root.rpartition(":")[2] != "graphml":
            raise SubconfError(f"it is not GraphML, as it starts with <{root}>")
        self.prefix = root.removesuffix("graphml")
        self.edge_tag, self.data_tag = f"{self.prefix}edge", f"{self.prefix}data"
        self.open.append(("graphml", 0, False))
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, place, directed = self.open[-1]
        if tag == self.edge_tag:
            self.started = self.parser.CurrentByteIndex
            self.found.ends += attributes["source"], attributes["target"]
            if "directed" in attributes:
                directed = bool(_Key("directed", tag, "boolean").parse(attributes["directed"]))
            self.open.append(("edge", len(self.arcs), directed))
            self.arcs.append(directed)
        elif tag == self.data_tag:
            if (key := self.keys.get(attributes["key"])) is None:
                raise SubconfError(f"the key {attributes['key']!r} is not declared")
            self._start_value(key, self._values(key, parent), place)
        elif (tag := tag.removeprefix(self.prefix)) == "default" and parent == "key":
            key = next(reversed(self.keys.values()))
            self._start_value(key, self.defaults, key)
        else:
            self._start_other(tag, attributes, directed)

    def _end(self, _: str) -> None:
        self.open.pop()

    def _start_other(self, tag: str, attributes: dict[str, str], directed: bool) -> None:
        if tag == "node":
            self.started = self.parser.CurrentByteIndex
            self.found.ids.append(attributes["id"])
        elif tag == "key":
            name = attributes.get("attr.name") or attributes.get("yfiles.type") or attributes["id"]
            self.keys[attributes["id"]] = _Key(
                "label" if name == "nodegraphics" else name,
                attributes.get("for", "all"),
                attributes.get("attr.type", "string"),
            )
        elif tag == "graph":
            if "edgedefault" in attributes:
                directed = attributes["edgedefault"] == "directed"
            if self.open[-1][0] not in ("node", "edge"):
                self.graphs.append(directed)
        elif tag == "hyperedge":
            raise SubconfError("GraphML's hyperedges are not read; give them as HIF or a list")
        self.open.append((tag, self.found.n_nodes - 1, directed))

    def _values(self, key: _Key, owner: str) -> Values | None:
        """Where this attribute of this kind of element is stored, or None if it is not kept."""
        if owner == "edge":
            attributes = self.found.edge_attributes
            attributes.keys.add(key.name)
            return attributes.values[key.name] if key.name in attributes.kept else None
        return self.found.node_values[key.name] if owner == "node" else None

    def _start_value(self, key: _Key, values: dict[Any, Any] | None, at: Any) -> None:
        """Store the text of the element that has just started as `values[at]`.

        If it has nested elements, as yEd's labels do, their text is joined and stripped.
        """
        parser, self.target, self.marked_up = self.parser, (key, values, at), False
        parser.StartElementHandler, parser.EndElementHandler = self._start_within, self._end_within
        parser.CharacterDataHandler = self.text.append

    def _start_within(self, *_: Any) -> None:
        self.depth, self.marked_up = self.depth + 1, True

    def _end_within(self, _: str) -> None:
        if self.depth:
            self.depth -= 1
            return
        parser, (key, values, at), text = self.parser, self.target, "".join(self.text)
        if values is not None:
            values[at] = key.parse(text.strip() if self.marked_up else text)
        self.text.clear()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = None

    def records(self) -> Records:
        found = self.found
        if len(self.graphs) != 1:
            raise SubconfError(f"it must hold one GraphML graph, not {len(self.graphs)}")
        for key, value in self.defaults.items():
            for owner, count in ("node", found.n_nodes), ("edge", found.n_edges):
                if key.owner in (owner, "all") and (values := self._values(key, owner)) is not None:
                    values.update(dict.fromkeys(range(count), value) | values)
        numbered = found.numbered()
        nodes = numbered.ids[: found.n_nodes]
        by_igraph = "name" in found.node_values and all(x == f"n{i}" for i, x in enumerate(nodes))
        records = found.records(numbered, self.graphs[0], ("name",) if by_igraph else ())
        if self.arcs:
            records.set_arcs(np.frombuffer(self.arcs, bool))
        return records


def write_graphml(graph: Graph, stream: IO[bytes], threads: int) -> None:
    ids = name_table(graph.names, _PLAIN, _escaped)
    head = ['<?xml version="1.0" encoding="UTF-8"?>', f'<graphml xmlns="{_NAMESPACE}">']
    node_tables, edge_tables = [ids], [ids, ids]
    edges, layered, weights = EdgeRows.of(graph)
    for i, (name, values) in enumerate(graph.vertex_attributes.items()):
        key, cells = _attribute(f"v{i}", "node", name, values)
        head.append(key)
        node_tables.append(cells)
    if layered is not None:
        layers, codes = layered
        text_names(layers)
        key, cells = _attribute("layer", "edge", "layer", layers)
        head.append(key)
        edge_tables.append(cells)
        edges = np.column_stack([edges, codes])
    line = '<edge source="%s" target="%s">' + "%s" * (len(edge_tables) - 2)
    if weights is not None:
        head.append('<key id="weight" for="edge" attr.name="weight" attr.type="double"/>')
        edge_tables.append(number_table(weights))
        edges = np.column_stack([edges, np.arange(len(edges))])
        line += '<data key="weight">%s</data>'
    head.append(f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">\n')
    stream.write("\n".join(head).encode())
    nodes = np.broadcast_to(np.arange(graph.n_vertices), (len(node_tables), graph.n_vertices)).T
    for tag, start, rows, tables in (
        ("node", '<node id="%s">' + "%s" * (len(node_tables) - 1), nodes, node_tables),
        ("edge", line, edges, edge_tables),
    ):
        element = f"{start[:-1]}/>" if start.endswith('">') else f"{start}</{tag}>"
        write_rows(stream, element + "\n", rows, tables, threads)
    stream.write(b"</graph>\n</graphml>\n")


def _attribute(key: str, owner: str, name: Any, values: NDArray[Any]) -> tuple[str, Cells]:
    """An attribute's declaration, and the element that holds each value."""
    items = values.tolist()
    kinds = {_TYPES.get(kind, "string") for kind in set(map(type, items)) - {NoneType}}
    kind = "double" if kinds == {"long", "double"} else kinds.pop() if len(kinds) == 1 else "string"
    texts = [None if item is None else str(item) for item in items]
    spell = str.lower if kind == "boolean" else _escaped if kind == "string" else str
    element = {x: "" if x is None else f'<data key="{key}">{spell(x)}</data>' for x in set(texts)}
    elements = list(map(element.__getitem__, texts))
    declared = f'id="{key}" for="{owner}" attr.name="{_escaped(str(name))}" attr.type="{kind}"'
    return f"<key {declared}/>", Cells.of(elements)


def _escaped(text: str) -> str:
    if _NOT_XML.search(text):
        raise SubconfError(f"{text!r} holds a control character, which XML cannot; write .parquet")
    return text.translate(_ESCAPES)
