"""GML and GraphML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.edgewriter import Column, write_rows
from subconf.io.labels import text_names, vertex_texts
from subconf.io.numbering import TEXT
from subconf.io.records import Options, Records, dropped_attributes
from subconf.io.text import decode
from subconf.structure.arrays import encode
from subconf.structure.convert import networkx_records
from subconf.structure.graph import Graph

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_GML_GRAPH = re.compile(r'"[^"]*"|#.*|\bgraph\s*\[')
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = str.maketrans({character: f"&#{ord(character)};" for character in '&<>"\t\n\r'})
_TYPES = {bool: "boolean", int: "long", float: "double"}


def read_gml(stream: IO[bytes], options: Options) -> Records:
    """The names are the labels, where every vertex has one of its own, else the ids."""
    import networkx as nx

    text = decode(stream.read())
    opening = next((m for m in _GML_GRAPH.finditer(text) if m[0].startswith("graph")), None)
    if opening:  # Real files repeat edges without declaring it.
        text = f"{text[: opening.end()]} multigraph 1 {text[opening.end() :]}"
    with _malformed("GML"):
        return _records(nx.parse_gml(text, label=None), ("label", "name"))


def read_graphml(stream: IO[bytes], options: Options) -> Records:
    """The names are the ids, unless those are igraph's n0, n1... beside an attribute ``name``."""
    from networkx.readwrite.graphml import GraphMLReader

    data = re.sub(rb"<graphml\s*>", f'<graphml xmlns="{_NAMESPACE}">'.encode(), stream.read())
    with _malformed("GraphML"):
        graphs = list(GraphMLReader(_identifier, force_multigraph=True)(string=data.lstrip()))
        if len(graphs) != 1:
            raise SubconfError(f"it must hold one GraphML graph, not {len(graphs)}")
        for key, value in graphs[0].graph["node_default"].items():
            for _, attributes in graphs[0].nodes(data=True):
                attributes.setdefault(key, value)
        numbered = all(node == f"n{i}" for i, node in enumerate(graphs[0]))
        return _records(graphs[0], ("name",) if numbered else ())


def _identifier(value: str | None) -> str:
    if value is None:
        raise SubconfError("a node has no id, or an edge has no source or target")
    return value


@contextmanager
def _malformed(format: str) -> Iterator[None]:
    try:
        yield
    except (SubconfError, MemoryError):
        raise
    except Exception as error:  # NetworkX lets nearly any kind through.
        raise SubconfError(f"it is not valid {format}: {error}") from None


def _records(graph: Any, name_keys: tuple[str, ...]) -> Records:
    found = networkx_records(graph)
    attributes, names = found.vertex_attributes, vertex_texts(found)
    for key in filter(attributes.__contains__, name_keys):
        labels = attributes[key].tolist()
        if None not in labels and len(set(texts := list(map(str, labels)))) == len(labels):
            names = texts
            del attributes[key]
            break
    keys = {key for *_, data in graph.edges(data=True) for key in data} - {"id", "layer"}
    return Records(
        found.edges,
        np.array(names, TEXT),
        found.directed,
        found.layers,
        attributes,
        dropped_attributes(keys),
    )


def write_graphml(graph: Graph, stream: IO[bytes], threads: int) -> None:
    ids = list(map(_escaped, vertex_texts(graph)))
    head = ['<?xml version="1.0" encoding="UTF-8"?>', f'<graphml xmlns="{_NAMESPACE}">']
    nodes = [f'<node id="{name}">' for name in ids]
    for i, (name, values) in enumerate(graph.vertex_attributes.items()):
        key, cells = _attribute(f"v{i}", "node", name, values)
        head.append(key)
        nodes = list(map(str.__add__, nodes, cells))
    closing = "/>" if graph.layers is None else ">"
    columns: list[Column] = [
        ([f'<edge source="{name}"' for name in ids], graph.edges[:, 0]),
        ([f'target="{name}"{closing}' for name in ids], graph.edges[:, 1]),
    ]
    if graph.layers is not None:
        layers, codes = encode(graph.layers)
        text_names(layers)
        key, cells = _attribute("layer", "edge", "layer", layers)
        head.append(key)
        columns.append(([f"{cell}</edge>" for cell in cells], codes))
    head.append(f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">')
    stream.write("\n".join([*head, *(f"{node}</node>" for node in nodes), ""]).encode())
    write_rows(stream, columns, " ", threads)
    stream.write(b"</graph>\n</graphml>\n")


def _attribute(key: str, owner: str, name: Any, values: NDArray[Any]) -> tuple[str, list[str]]:
    """An attribute's declaration, and the element that holds each value."""
    items = values.tolist()
    kinds = {_TYPES.get(type(item), "string") for item in items if item is not None}
    kind = "double" if kinds == {"long", "double"} else kinds.pop() if len(kinds) == 1 else "string"
    texts = (str(item).lower() if kind == "boolean" else _escaped(str(item)) for item in items)
    return (
        f'<key id="{key}" for="{owner}" attr.name="{_escaped(str(name))}" attr.type="{kind}"/>',
        [
            "" if item is None else f'<data key="{key}">{text}</data>'
            for item, text in zip(items, texts, strict=True)
        ],
    )


def _escaped(text: str) -> str:
    if _NOT_XML.search(text):
        raise SubconfError(f"{text!r} holds a control character, which XML cannot; write .parquet")
    return text.translate(_ESCAPES)
