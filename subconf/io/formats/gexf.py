"""Read GEXF, the XML format of Gephi, in any of its versions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from subconf.errors import SubconfError
from subconf.io.formats.markup import EdgeAttributes, Elements
from subconf.io.formats.runs import Run
from subconf.io.formats.xml_stream import CHILD, XmlReader, record_pattern
from subconf.io.records import Options, Records

_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: text.lower() in ("true", "1"),
}
_IS_ARC = {"directed": True, "undirected": False, "mutual": False}
_IDS = {"node": ("id",), "edge": ("source", "target")}
_BUILT_IN = {"node": ("label",), "edge": ("weight", "kind")}
_DRAWING = ("x", "y", "z", "r", "g", "b", "a", "value")  # These attributes are not kept.


def read_gexf(stream: IO[bytes], options: Options) -> Records:
    """Nested nodes are flattened, and a dynamic graph has every edge that it ever has."""
    reader = _Reader(options)
    try:
        reader.parse(stream)
        numbered = reader.found.numbered()
        numbered.refuse_undefined_ends()
        if reader.n_graphs != 1 or reader.root != "gexf":
            raise SubconfError("it must have one <graph> inside <gexf>")
    except SubconfError as error:
        raise SubconfError(f"it is not valid GEXF: {error}") from None
    attributes = reader.found.edge_attributes
    attributes.keys.discard("networkx_key")
    if "kind" in attributes.keys and "layer" not in attributes.keys:
        attributes.values["layer"] = attributes.values["kind"]
        attributes.keys -= {"kind"} - {options.weight}
    records = reader.found.records(numbered, reader.directed, ("label",))
    records.notes += ["merged all times of a dynamic graph"] * reader.dynamic
    if reader.arcs:
        records.set_arcs(np.frombuffer(reader.arcs, bool))
    return records


@dataclass
class _Attribute:
    title: str
    parse: Callable[[str], Any]
    default: str = ""


class _Reader(XmlReader):
    """The state of reading one file, with the handlers that Expat calls."""

    record = record_pattern(
        r'</?attvalues>|<attvalue for="[\w.-]++" value="[^"<]*+"\s*+(?:/>|></attvalue>)'
        rf'|</?viz:\w++(?: (?:{"|".join(_DRAWING)})="[^"<]*+")*+\s*+/?>'
    )
    varying = frozenset(["id", "source", "target", "label", "weight", "kind", *_DRAWING])

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.found = Elements(EdgeAttributes(options.weight, default_is_one=True))
        self.found.edge_attributes.kept.add("kind")
        self.root, self.n_graphs, self.directed, self.dynamic = "", 0, False, False
        self.arcs = bytearray()  # Whether each edge is directed.
        self.declared: dict[str, dict[str, _Attribute]] = {"node": {}, "edge": {}}
        self.declaring: dict[str, _Attribute] = {}  # Those of the last <attributes>.
        # For each open node or edge: its place, its own attributes, and its <attvalue> by key.
        self.open: list[tuple[int, dict[str, str], dict[str, str]]] = []
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end

    def _start(self, tag: str, own: dict[str, str]) -> None:
        found, tag = self.found, tag.rpartition(":")[2]
        self.root = self.root or tag
        if tag == "edge":
            self.started = self.parser.CurrentByteIndex
            self.open.append((found.n_edges, own, {}))
            found.ends += own["source"], own["target"]
            self.arcs.append(_is_arc(own["type"]) if own.get("type") else self.directed)
        elif tag == "node":
            self.started = self.parser.CurrentByteIndex
            self.open.append((found.n_nodes, own, {}))
            found.ids.append(own["id"])
        elif tag == "attvalue" and self.open:
            self.open[-1][2][own.get("for", own.get("id", ""))] = own["value"]
        elif tag == "attributes":
            self.declaring = self.declared.setdefault(own.get("class", "node"), {})
        elif tag == "attribute":
            parse = _TYPES.get(own.get("type", ""), str)
            self.declaring[own["id"]] = _Attribute(own.get("title", own["id"]), parse)
        elif tag == "default" and self.declaring:
            self.parser.CharacterDataHandler = self._add_to_default
        elif tag == "graph":
            self.n_graphs += 1
            self.directed = _is_arc(own.get("defaultedgetype", "undirected"))
            self.dynamic = own.get("mode") == "dynamic"

    def _add_to_default(self, text: str) -> None:
        for attribute in list(self.declaring.values())[-1:]:
            attribute.default += text

    def _end(self, tag: str) -> None:
        if (tag := tag.rpartition(":")[2]) == "default":
            self.parser.CharacterDataHandler = None
        if tag not in _IDS:
            return
        place, own, given = self.open.pop()
        values: dict[str, Any] = {key: own[key] for key in _BUILT_IN[tag] if own.get(key)}
        if "weight" in given and tag == "edge":  # Gephi need not declare this one.
            values["weight"] = given["weight"]
        for key, attribute in self.declared[tag].items():
            if text := given.get(key, attribute.default):
                values[attribute.title] = _parsed(attribute, [text])[0]
        if tag == "edge":
            self.found.edge_attributes.add(place, values)
        else:
            for key, value in values.items():
                self.found.node_values[key][place] = value

    def add_run(self, tag: str, run: Run) -> bool:
        if not set(_IDS[tag]).issubset(run.names):
            return False
        names = {key: key for key in _BUILT_IN[tag] if key in run.names}
        if f"{CHILD}weight" in run.names and tag == "edge":
            names["weight"] = f"{CHILD}weight"
        columns: dict[str, Any] = {}
        for key, name in names.items():
            numbers = run.values(name).reals() if key == "weight" else None
            columns[key] = run.values(name).texts() if numbers is None else numbers
        for key, attribute in self.declared[tag].items():
            given = CHILD + key in run.names
            if given or attribute.default:
                texts = run.values(CHILD + key).texts() if given else [attribute.default] * run.size
                try:
                    columns[attribute.title] = _parsed(attribute, texts)
                except SubconfError:
                    return False
        add = self.found.add_edges if tag == "edge" else self.found.add_nodes
        add(run.values(*_IDS[tag]), columns)
        self.arcs += self.arcs[-1:] * (run.size * (tag == "edge"))
        return True

    def end_chunk(self) -> None:
        self.found.pack()


def _is_arc(kind: str) -> bool:
    if kind not in _IS_ARC:
        raise SubconfError(f"{kind!r} is no type of edge")
    return _IS_ARC[kind]


def _parsed(attribute: _Attribute, texts: list[str]) -> list[Any]:
    try:
        return list(map(attribute.parse, texts))
    except ValueError as error:
        raise SubconfError(f"a value of {attribute.title!r} is not of its type: {error}") from None
