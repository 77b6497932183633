"""Read Cytoscape's simple interaction format, SIF.

A line has a source, a type of interaction and one or more targets, or only an isolated vertex.
Tabs divide the cells if the file has any, and otherwise spaces do.
"""

from __future__ import annotations

import re
from typing import IO

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.records import Options, Records
from subconf.io.tables.numbering import Names, Numbering
from subconf.io.tables.text import SPACE, excerpt
from subconf.io.text_blocks import Block, blocks_of, from_line, lines

_PATHWAY_COMMONS_HEADER = "PARTICIPANT_A\t"
_INNER_TAB = re.compile(rb"\S *+\t[ \t]*+\S")
_HEADER = re.compile(r"(?i)(?:source|from|node_?[1a])\s+(?:interaction|relation|type|edge).*")


def read_sif(stream: IO[bytes], options: Options) -> Records:
    """If there are several types of interaction, each is a layer."""
    blocks = list(blocks_of(stream))
    top = next(((n, line) for block in blocks for n, line in lines(block) if line.strip()), (0, ""))
    if top[1].startswith(_PATHWAY_COMMONS_HEADER):
        raise SubconfError(
            "it is extended SIF, which is a table: name the format 'tsv', and choose the columns"
        )
    tabbed = any(b"\t" in data and _INNER_TAB.search(data) for _, data in blocks)
    delimiter = options.delimiter or ("\t" if tabbed else SPACE)
    headed = _HEADER.fullmatch(top[1].strip()) if options.header is None else options.header
    ends, kinds, alone = Numbering(), Numbering(), list[str]()
    for block in from_line(blocks, top[0] + bool(headed)):
        pairs, types = _split_at_once(block, delimiter) or _split_by_line(block, delimiter, alone)
        ends.add(pairs)
        kinds.add(types)
    type_names, layers = kinds.finish()
    if not len(layers):
        raise SubconfError("it holds no edges")
    known = set(type_names.tolist())
    if not options.delimiter and (
        doubtful := [name for name in alone if known.intersection(name.split()[1:-1])]
    ):
        raise SubconfError(
            f"{excerpt(doubtful[0])} may be a vertex or an edge, as other lines have tabs; divide "
            "all lines alike, or name the delimiter ' '"
        )
    ends.add(alone)
    names, vertices = ends.finish()
    edges = vertices[: 2 * len(layers)].reshape(-1, 2)
    return Records(edges, names, None, type_names[layers] if len(known) > 1 else None)


def _split_at_once(block: Block, delimiter: str) -> tuple[Names, Names] | None:
    """The ends and the types, if each line has one target. Quotes are a part of a name in SIF."""
    plain = block.data.isascii() and b'"' not in block.data and delimiter in (SPACE, "\t")
    cells = Cells.split(block.data, ord(delimiter), b"", 3, 3) if plain else None
    return None if cells is None else (cells.columns([0, 2], 3), cells.columns([1], 3))


def _split_by_line(block: Block, delimiter: str, alone: list[str]) -> tuple[Names, Names]:
    """The ends and the types. The vertices that have a line to themselves are added to `alone`."""
    ends: list[str] = []
    kinds: list[str] = []
    for number, line in lines(block):
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.strip().split(delimiter.strip(" ") or None)]
        if len(cells) == 2 or not all(cells[:2]):
            raise SubconfError(
                f"line {number} is not SIF, which has a source, a type of interaction and targets: "
                f"{excerpt(line)}"
            )
        if len(cells) == 1:
            alone += cells
        for target in filter(None, cells[2:]):
            ends += cells[0], target
            kinds.append(cells[1])
    return ends, kinds
