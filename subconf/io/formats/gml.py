"""Read GML, in which a graph is a nested list of keys and values.

No library is used. NetworkX's reader takes ten times as long as igraph's, and igraph's turns
integers into floats and does not decode entities such as ``&#233;``. Here one regular expression
splits the file into items, and `runs` reads the nodes and edges that repeat one form.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.formats.markup import EdgeAttributes, Elements, number_or_text
from subconf.io.formats.runs import Hole, Run, RunFinder, plain_bytes
from subconf.io.records import Options, Records
from subconf.io.text_blocks import whole_text

Fields = dict[str, str]  # The values of a list, as they are written.

_ITEM = re.compile(
    r"""\s*+(?:
        (?P<key> [^\W\d][\w.-]*+ ) \s*+ (?P<value> \[ | "[^"]*+" | [^][\s"]++ )
      | \#.*
      | (?P<other> \S | \Z )
    )""",
    re.VERBOSE,
)
_SPACE = re.compile(r"\s*")
_QUOTED, _BARE = plain_bytes('"&'), plain_bytes('[] "')
_IDS = {"node": ("id",), "edge": ("source", "target")}
_NO_ID = "\0"  # With a number, it stands in for a missing id. No file holds this character.
_ENTITY = re.compile(r"&#?\w+;")


def read_gml(stream: IO[bytes], options: Options) -> Records:
    """Read one graph. The names are the labels if every vertex has its own, else the ids."""
    found, graphs = _parse(whole_text(stream), options)
    if len(graphs) != 1:
        raise SubconfError(f"it must hold one GML graph, not {len(graphs)}")
    numbered = found.numbered()
    ids, vertices, _ = numbered
    if len(vertices) > vertices.max(initial=-1) + 1:
        raise SubconfError(f"two nodes have the id {ids[np.bincount(vertices).argmax()]!r}")
    numbered.refuse_undefined_ends()
    if _NO_ID in "".join(ids):
        _name_nodes_without_id(ids, found.node_values.get("label", {}))
    directed = _text(graphs[0].get("directed", "0")).lower() not in ("0", "false")
    return found.records(numbered, directed, ("label", "name"))


def _name_nodes_without_id(ids: list[str], labels: dict[int, Any]) -> None:
    """No edge can refer to such a node, so any free name will do. Its label is the best."""
    taken = set(ids)
    for i, name in enumerate(ids):
        if name.startswith(_NO_ID):
            name = str(labels.get(i, f"node {i + 1}"))
            while name in taken:
                name += f" ({i + 1})"
            taken.add(name)
            ids[i] = name


def _parse(text: str, options: Options) -> tuple[Elements, list[Fields]]:
    """The nodes and edges, and each graph's own values. Lists within a node or edge are skipped."""
    found, graphs, finder, at = Elements(EdgeAttributes(options.weight)), [], RunFinder(), 0
    stack: list[tuple[str, int, Fields]] = [("", 0, {})]  # The key and the start of each list.
    while at < len(text) and (item := _ITEM.match(text, at)):
        (key, value, other), at = item.groups(), item.end()
        if value == "[":
            stack.append((key, item.start("key"), {}))
        elif key:
            stack[-1][2][key] = value
        elif other == "]" and len(stack) > 1:
            kind, start, fields = stack.pop()
            if len(stack) == 1 and kind == "graph":
                graphs.append(fields)
            elif len(stack) == 2 and kind in ("node", "edge"):
                if missing := [end for end in _IDS["edge"] if kind == "edge" and end not in fields]:
                    raise SubconfError(f"{_line(item)} ends an 'edge' that has no {missing[0]!r}")
                _add(found, kind, fields)
                if at >= finder.due and (gap := _SPACE.match(text, at)):
                    run = finder.find(text, at, gap[0], text[start:at], _holes(text[start:at]))
                    at = run.end if run and _add_run(found, kind, fields, run) else at
        elif other:
            raise SubconfError(f"{_line(item)} is not GML: a key and its value, not {other!r}")
    if len(stack) > 1:
        raise SubconfError(f"it is truncated, as a list {stack[-1][0]!r} is not closed")
    return found, graphs


def _line(item: re.Match[str]) -> str:
    number = item.string.count("\n", 0, item.end()) + 1
    return f"line {number}"


def _holes(record: str) -> Iterator[Hole]:
    """The values of a node or an edge. Those of its inner lists have no name."""
    depth = 0
    for item in _ITEM.finditer(record):
        key, value, other = item.groups()
        depth += (value == "[") - (other == "]")
        if key and value != "[":
            (start, end), quoted = item.span("value"), value[0] == '"'
            if quoted or item.end("key") < start:  # Else the value could run into its key.
                name = key if depth == 1 else ""
                yield Hole(name, (start + quoted, end - quoted), _QUOTED if quoted else _BARE)


def _add(found: Elements, kind: str, fields: Fields) -> None:
    others = [key for key in fields if key not in _IDS[kind]]
    if kind == "edge":
        found.ends += _text(fields["source"]), _text(fields["target"])
        found.edge_attributes.keys.update(others)
        for key in found.edge_attributes.kept.intersection(others):
            found.edge_attributes.values[key][found.n_edges - 1] = _value(fields[key])
    else:
        found.ids.append(_text(fields.get("id", f"{_NO_ID}{found.n_nodes}")))
        for key in others:
            found.node_values[key][found.n_nodes - 1] = _value(fields[key])


def _add_run(found: Elements, kind: str, fields: Fields, run: Run) -> bool:
    """Add the nodes or edges that have the form of the one with these fields, if possible."""
    ids = _IDS[kind]
    if sorted(filter(None, run.names)) != sorted({*ids, *fields}):
        return False
    columns = {
        key: run.values(key).texts() if value[0] == '"' else _values(run.values(key), kind, key)
        for key, value in fields.items()
        if key not in ids and (kind == "node" or key in found.edge_attributes.kept)
    }
    (found.add_edges if kind == "edge" else found.add_nodes)(run.values(*ids), columns)
    return True


def _values(cells: Cells, kind: str, key: str) -> list[Any] | NDArray[Any]:
    """Values without quotes. Only for weights may integers among them become floats."""
    numbers = cells.reals() if kind == "edge" and key != "layer" else cells.integers()
    return list(map(number_or_text, cells.texts())) if numbers is None else numbers


def _text(value: str) -> str:
    if value[0] != '"':
        return value
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value[1:-1])


def _value(value: str) -> Any:
    return _text(value) if value[0] == '"' else number_or_text(value)
