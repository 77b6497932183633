"""Read HIF, the Hypergraph Interchange Format.

It is JSON with lists of nodes, of edges, and of *incidences*, each of which puts one node into one
hyperedge. Entries that repeat one form are read as `runs`. The others are parsed a batch at a time,
because an entry takes ten times as much memory as a Python object as it does as text.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.io.formats.hyperedges import HEAD, TAIL, Hyperedges
from subconf.io.formats.markup import EdgeAttributes, listed_first
from subconf.io.formats.runs import Hole, Run, RunFinder, plain_bytes
from subconf.io.records import Options
from subconf.io.tables.labels import doubtful_names
from subconf.io.tables.numbering import Names, Numbering
from subconf.io.text_blocks import whole_text
from subconf.structure.graph import count_per_vertex

Entry = dict[str, Any]
Entries = list[Entry]

_BATCH = 1 << 16  # Characters.
_DECODE = json.JSONDecoder().raw_decode
_SPACE = re.compile(r"[ \t\r\n]*")
_COMMA = re.compile(r"[ \t\r\n]*,[ \t\r\n]*")
_BETWEEN_ENTRIES = re.compile(r"\}\s*,\s*\{")
_VALUE = re.compile(r'"(\w+)"\s*:\s*(?:"((?:[^"\\]|\\.)*+)"|([-\d][\w.+-]*))')
_QUOTED, _BARE = plain_bytes('"\\'), plain_bytes(' ",:[]{}')
_IDS = {"nodes": ["node"], "edges": ["edge"], "incidences": ["node", "edge"]}
_ROLES = {"tail": TAIL, "head": HEAD}
_NOT_HIF = "it is not HIF, which is a JSON object with a list of 'incidences'"


def read_hif(stream: IO[bytes], options: Options) -> Hyperedges:
    """Read a hypergraph. If it states no type, it is directed if its incidences have directions."""
    reader = _Reader(EdgeAttributes(options.weight))
    try:
        reader.read(_Document(whole_text(stream)))
    except SubconfError:
        raise
    except (ValueError, RecursionError) as error:
        raise SubconfError(f"it is truncated, or not valid JSON: {error}") from None
    return reader.hyperedges()


class _Document:
    """A JSON text and a place in it. The json module parses every value."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def skip(self, mark: str) -> bool:
        """Pass over white space, and over this mark if it comes next."""
        space = _SPACE.match(self.text, self.at)
        assert space is not None
        found = self.text.startswith(mark, space.end())
        self.at = space.end() + found * len(mark)
        return found

    def expect(self, mark: str) -> None:
        if not self.skip(mark):
            raise json.JSONDecodeError(f"Expecting {mark!r}", self.text, self.at)

    def value(self) -> Any:
        self.skip("")
        value, self.at = _DECODE(self.text, self.at)
        return value

    def keys(self) -> Iterator[Any]:
        """The keys of the object that the text is. The caller must read the value of each."""
        if not self.skip("{") or self.skip("}"):
            raise SubconfError(_NOT_HIF)
        while True:
            key = self.value()
            self.expect(":")
            yield key
            if not self.skip(","):
                break
        self.expect("}")
        if self.text[self.at :].strip():
            raise json.JSONDecodeError("Extra data", self.text, self.at)

    def batches(self, add_run: Callable[[Entry, Run], bool]) -> Iterator[list[Any]]:
        """The items of the list that has just been opened, some at a time.

        Those that repeat the form of the item before are left out if `add_run` takes them.
        """
        more, finder = not self.skip("]"), RunFinder()
        while more:
            self.skip("")
            if (start := self.at) < finder.due:
                yield self._batch()
            else:
                yield [item := self.value()]
                comma, record = _COMMA.match(self.text, self.at), self.text[start : self.at]
                run = comma and finder.find(self.text, self.at, comma[0], record, _holes(record))
                self.at = run.end if run and add_run(item, run) else self.at
            if not (more := self.skip(",")):
                self.expect("]")

    def _batch(self) -> list[Any]:
        start, goal = self.at, self.at + _BATCH
        cut = _BETWEEN_ENTRIES.search(self.text, goal, goal + _BATCH)
        try:  # A cut inside an item leaves a string or a bracket open, and so fails.
            items, length = _DECODE(f"[{self.text[start : cut.start() + 1 if cut else goal]}]")
        except ValueError:
            items = []
        if items and (cut or start + length - 2 < goal):
            self.at = start + length - 2
            return items
        items = [self.value()]
        while self.at < goal and self.skip(","):
            items.append(self.value())
        return items


def _holes(record: str) -> Iterator[Hole]:
    """The texts and numbers in an entry. A key that has occurred already gains a star."""
    seen = set()
    for found in _VALUE.finditer(record):
        name, quoted = found[1] + "*" * (found[1] in seen), found[2] is not None
        seen.add(name)
        yield Hole(name, found.span(2 if quoted else 3), _QUOTED if quoted else _BARE)


class _Ids:
    """The ids of nodes or of edges, in their own list and in the incidences."""

    def __init__(self, key: str) -> None:
        self.key, self.numbering = key, Numbering()
        self.counts = {False: 0, True: 0}  # In the incidences, and in their own list.
        self._parts: list[tuple[int, bool, Any]] = []  # A length, is it listed, and is each text.

    def add_entries(self, entries: Entries, section: str) -> None:
        ids, listed = [entry.get(self.key) for entry in entries], section != "incidences"
        if not (kinds := set(map(type, ids))) <= {str, int}:
            i = self.counts[listed] + [type(value) in (str, int) for value in ids].index(False)
            raise SubconfError(
                f"entry {i} of {section!r} needs text or an integer as its {self.key!r}"
            )
        is_text = str in kinds if len(kinds) == 1 else [type(value) is str for value in ids]
        self.add(list(map(str, ids)), listed, is_text)

    def add(self, ids: Names, listed: bool, is_text: bool | list[bool]) -> None:
        self.numbering.add(ids)
        self.counts[listed] += len(ids)
        self._parts.append((len(ids), listed, is_text))

    def split(self, numbers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Of a value for each id that was added, those of the own list and of the incidences."""
        lengths, listed = ([part[i] for part in self._parts] for i in (0, 1))
        is_listed = np.array(listed, bool).repeat(lengths)
        return numbers[is_listed], numbers[~is_listed]

    def are_text(self) -> NDArray[np.bool_] | None:
        """Whether each id that was added is text, or None if all are of one type."""
        if all(part[2] is self._parts[0][2] and type(part[2]) is bool for part in self._parts):
            return None
        return np.concatenate([np.broadcast_to(text, length) for length, _, text in self._parts])


class _Reader:
    def __init__(self, edge_attributes: EdgeAttributes) -> None:
        self.nodes, self.edges, self.edge_attributes = _Ids("node"), _Ids("edge"), edge_attributes
        self.vertex_attributes: dict[str, dict[str, Any]] = defaultdict(dict)
        self.roles = bytearray()  # 0 where an incidence has no direction.
        self.loops: list[int] = []
        self.network_type: Any = None
        self.incidence_keys: set[str] = set()

    def read(self, document: _Document) -> None:
        keys = []
        for key in document.keys():  # noqa: SIM118
            keys.append(key)
            if key == "network-type":
                self.network_type = document.value()
            elif key not in tuple(_IDS):
                document.value()
            elif not document.skip("["):
                raise SubconfError(f"its {key!r} must be a list of objects")
            else:
                for entries in document.batches(partial(self._add_run, key)):
                    if not set(map(type, entries)) <= {dict}:
                        raise SubconfError(f"its {key!r} must be a list of objects")
                    self._add(key, entries)
        if "incidences" not in keys:
            raise SubconfError(_NOT_HIF)

    def _add(self, section: str, entries: Entries) -> None:
        first = self.edges.counts[True]
        for key in _IDS[section]:
            (self.nodes if key == "node" else self.edges).add_entries(entries, section)
        if section == "incidences":
            if max(map(len, entries)) == 2:
                self.roles += bytes(len(entries))
                return
            self.roles.extend([_ROLES.get(str(entry.get("direction")), 0) for entry in entries])
            for _, own in _with_attributes(entries, 2):
                self.incidence_keys.update(key for key in own if (key, own[key]) != ("weight", 1))
        elif section == "nodes":
            for i, own in _with_attributes(entries):
                for key, value in own.items():
                    self.vertex_attributes[key][str(entries[i]["node"])] = value
        else:
            for i, own in _with_attributes(entries):
                if own.get("loop") is True:
                    self.loops.append(first + i)
                    del own["loop"]
                self.edge_attributes.add(first + i, own)

    def _add_run(self, section: str, entry: Entry, run: Run) -> bool:
        """Add entries of the same form as `entry`, if they have only ids, weights or directions."""
        outer, inner = entry.keys() - {"attrs"}, entry.get("attrs", {}).keys()
        others = {"edges": {"weight"}, "incidences": {"direction"}}.get(section, set())
        if not outer <= {*_IDS[section], *others} or not inner <= others & {"weight"}:
            return False
        keys = [*outer, *inner]
        if sorted(name.rstrip("*") for name in run.names) != sorted(keys):
            return False
        texts = {key: type(entry[key]) is str for key in _IDS[section]}
        ids = [run.values(key) if texts[key] else run.values(key).integers() for key in texts]
        weights: list[Any] = [
            run.values(name).reals() for name in run.names if name.startswith("weight")
        ]
        if any(column is None for column in (*ids, *weights)):
            return False
        if weights:
            if not all(np.array_equal(weights[0], other) for other in weights[1:]):
                return False
            self.edge_attributes.add_run(self.edges.counts[True], "weight", weights[0])
        for key, column in zip(texts, ids, strict=True):
            assert column is not None
            (self.nodes if key == "node" else self.edges).add(
                column, section != "incidences", texts[key]
            )
        if "direction" in keys:
            self.roles.extend(map(_ROLES.get, run.values("direction").texts(), repeat(0)))
        elif section == "incidences":
            self.roles += bytes(run.size)
        return True

    def _vertices(self) -> tuple[NDArray[Any], NDArray[np.int32], bool]:
        """The names, the vertex of each incidence, and whether the list of nodes has them all."""
        names, numbers = self.nodes.numbering.finish()
        if (is_text := self.nodes.are_text()) is not None:
            for vertex in np.intersect1d(numbers[is_text], numbers[~is_text])[:1]:
                raise SubconfError(
                    f"two different names are both written {names[vertex]!r}; rename one of them"
                )
        listed, used = self.nodes.split(numbers)
        if self.nodes.numbering.texts and (ranks := listed_first(listed, len(names))) is not None:
            names, used = names[ranks.argsort()], ranks[used]
        return names, used, len(listed) >= len(names)

    def _edges(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The hyperedge of each entry of their list, and that of each incidence."""
        numbers = self.edges.numbering.vertices()
        if (is_text := self.edges.are_text()) is not None:  # The ids 7 and "7" differ.
            numbers = 2 * numbers + is_text
        listed, used = self.edges.split(numbers)
        count = int(numbers.max(initial=-1)) + 1
        complete = np.array_equal(listed, np.arange(count))
        ranks = None if complete else listed_first(np.concatenate([listed, used]), count)
        return (listed, used) if ranks is None else (ranks[listed], ranks[used])

    def hyperedges(self) -> Hyperedges:
        (names, vertices, all_listed), (listed, edges) = self._vertices(), self._edges()
        n_edges = int(max(listed.max(initial=-1), edges.max(initial=-1))) + 1
        found = Hyperedges(names, vertices, edges)
        found.vertex_attributes = self.vertex_attributes
        if all(weight == 1 for weight in self.vertex_attributes["weight"].values()):
            del self.vertex_attributes["weight"]  # That is the default, and says nothing.
        roles = np.frombuffer(self.roles, np.int8)
        if self.network_type == "directed" or (self.network_type is None and roles.any()):
            if not roles.all():
                raise SubconfError(
                    f"incidence {roles.argmin()} needs the 'direction' 'head' or 'tail'"
                )
            found.roles = roles
        elif roles.any():
            found.notes.append(f"dropped the directions, as its type is {self.network_type!r}")
        if not all_listed:
            found.notes += doubtful_names(self.nodes.numbering.texts)
        self.edge_attributes.renumber(listed)
        for edge, layer in self.edge_attributes.values["layer"].items():
            if layer is not None:
                found.layers[edge] = layer if type(layer) is int else str(layer)
        if empty := n_edges - int(np.count_nonzero(count_per_vertex(edges, n_edges))):
            found.notes.append(f"dropped {counted(empty, 'empty hyperedge')}")
        if self.loops:
            least, most = np.full(n_edges, len(names), np.int32), np.full(n_edges, -1, np.int32)
            np.minimum.at(least, edges, vertices)
            np.maximum.at(most, edges, vertices)
            marked = listed[self.loops]
            found.loops = marked[least[marked] == most[marked]].tolist()
        found.weights = self.edge_attributes.weights(np.zeros(n_edges, bool), found.notes)
        if self.incidence_keys:
            keys = ", ".join(map(repr, sorted(self.incidence_keys)))
            found.notes.append(f"dropped the incidences' {keys}")
        return found


def _with_attributes(entries: Entries, n_ids: int = 1) -> Iterator[tuple[int, Entry]]:
    """The index of each entry that has attributes or a weight, with those in one mapping."""
    for i, entry in enumerate(entries):
        if len(entry) > n_ids:
            if not isinstance(own := entry.get("attrs", {}), dict):
                raise SubconfError("the 'attrs' of an entry must be an object")
            own = own.copy()  # The entry may yet serve as the form of a run.
            if "weight" in entry and (entry["weight"] != 1 or "weight" not in own):
                own["weight"] = entry["weight"]
            if own:
                yield i, own
