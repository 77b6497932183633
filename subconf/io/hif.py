"""The Hypergraph Interchange Format."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import IO, Any

from subconf.errors import SubconfError
from subconf.io.hypergraph import Hyperedges, Shape, as_hypergraph, hyperedges
from subconf.io.labels import text_names, vertex_texts
from subconf.io.records import Options, counted, dropped_attributes
from subconf.io.text import decode
from subconf.structure.arrays import value_array
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

_TAIL, _BOTH, _HEAD = 1, 3, 2


def read_hif(stream: IO[bytes], options: Options) -> Hyperedges:
    try:
        document = json.loads(decode(stream.read()))
    except (ValueError, RecursionError) as error:
        raise SubconfError(f"it is truncated, or not valid JSON: {error}") from None
    if not isinstance(document, dict) or "incidences" not in document:
        raise SubconfError("it is not HIF, which is a JSON object with a list of 'incidences'")
    incidences = _entries(document, "incidences", "edge", "node")
    nodes, edges = _entries(document, "nodes", "node"), _entries(document, "edges", "edge")
    found = Hyperedges(directed=document.get("network-type") == "directed")
    found.vertices = text_names(value_array({e["node"]: 0 for e in (*nodes, *incidences)}.keys()))
    for entry in nodes:
        for key, value in entry.get("attrs", {}).items():
            found.vertex_attributes.setdefault(key, {})[str(entry["node"])] = value

    roles: dict[Any, dict[str, int]] = defaultdict(dict)
    for i, entry in enumerate(incidences):
        if found.directed and entry.get("direction") not in ("tail", "head"):
            raise SubconfError(f"incidence {i} needs the 'direction' 'head' or 'tail'")
        role = _BOTH if not found.directed else _TAIL if entry["direction"] == "tail" else _HEAD
        members, name = roles[entry["edge"]], str(entry["node"])
        members[name] = members.get(name, 0) | role
    layers = {entry["edge"]: entry.get("attrs", {}).get("layer") for entry in edges}
    for edge, members in roles.items():
        tails, both, heads = (
            [n for n in members if members[n] == r] for r in (_TAIL, _BOTH, _HEAD)
        )
        layer = layers.get(edge)
        layer = layer if layer is None or type(layer) is int else str(layer)
        found.members[Shape(len(tails), len(both), len(heads), layer)] += tails + both + heads

    if empty := len(layers.keys() - roles.keys()):
        found.notes.append(f"dropped {counted(empty, 'empty hyperedge')}")
    weighted = any(entry.get("weight", 1) != 1 for entry in (*edges, *incidences))
    keys = {key for entry in edges for key in entry.get("attrs", {})} - {"layer"}
    found.notes += dropped_attributes(keys | {"weight"} if weighted else keys)
    return found


def _entries(document: dict[str, Any], section: str, *keys: str) -> list[dict[str, Any]]:
    entries = document.get(section, [])
    if not isinstance(entries, list):
        raise SubconfError(f"its {section!r} must be a list")
    for i, entry in enumerate(entries):
        if not (
            isinstance(entry, dict)
            and all(type(entry.get(key)) in (str, int) for key in keys)
            and isinstance(entry.get("attrs", {}), dict)
        ):
            raise SubconfError(
                f"entry {i} of {section!r} must be an object with text or an integer as its "
                f"{' and '.join(map(repr, keys))}, and with an object as any 'attrs'"
            )
    return entries


def write_hif(data: Graph | Configuration, stream: IO[bytes], threads: int) -> None:
    config = as_hypergraph(data)
    names = list(map(json.dumps, vertex_texts(config)))
    directed = data.directed if isinstance(data, Graph) else config.atoms.directed
    columns = data.vertex_attributes if isinstance(data, Graph) else {}
    attributes = {str(key): values.tolist() for key, values in columns.items()}

    def nodes() -> Iterator[str]:
        for vertex, name in enumerate(names):
            own = {key: v[vertex] for key, v in attributes.items() if _is_known(v[vertex])}
            yield f'{{"node": {name}{_attributes(own)}}}'

    def edges() -> Iterator[str]:
        numbers = count()
        for shape, rows in hyperedges(config):
            own = _attributes({} if shape.layer is None else {"layer": shape.layer})
            yield from (f'{{"edge": {number}{own}}}' for number in islice(numbers, len(rows)))

    def incidences() -> Iterator[str]:
        numbers = count()
        for shape, rows in hyperedges(config):
            ends = [
                (i, ', "direction": "tail"' * directed) for i in range(shape.tails + shape.both)
            ]
            ends += [
                (i, ', "direction": "head"') for i in range(shape.tails, shape.order)
            ] * directed
            for row, number in zip(rows, numbers, strict=False):
                for position, direction in ends:
                    yield f'{{"edge": {number}, "node": {names[row[position]]}{direction}}}'

    stream.write(f'{{"network-type": "{"directed" if directed else "undirected"}"'.encode())
    for section in (nodes, edges, incidences):
        _write_list(stream, section.__name__, section())
    stream.write(b"}\n")


def _is_known(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and not math.isfinite(value))


def _attributes(values: dict[str, Any]) -> str:
    return f', "attrs": {json.dumps(values, default=str)}' if values else ""


def _write_list(stream: IO[bytes], key: str, entries: Iterable[str]) -> None:
    stream.write(f',\n"{key}": ['.encode())
    separator = "\n"
    while batch := list(islice(entries, 1 << 14)):
        stream.write((separator + ",\n".join(batch)).encode())
        separator = ",\n"
    stream.write(b"]")
