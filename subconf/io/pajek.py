"""Pajek networks.

NetworkX's reader merges vertices that share a label and skips the lines that it cannot use, so
these files are read as rows of cells.
"""

from __future__ import annotations

from typing import IO

import numpy as np

from subconf.errors import SubconfError
from subconf.io.numbering import TEXT, numbered_names
from subconf.io.records import Options, Records, dropped_attributes
from subconf.io.text import NUMBER, SPACE, Row, Text, excerpt

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read_pajek(stream: IO[bytes], options: Options) -> Records:
    """A file with any arc is directed, and its edges are then pairs of opposite arcs."""
    section, weighted, matrix_row = "", False, 0
    sizes: list[int] = []  # All vertices, then those of the first mode if there are two.
    labels: dict[int, str] = {}
    arcs: list[tuple[int, int]] = []
    edges: list[tuple[int, int]] = []
    for row in Text(stream, SPACE, "%").rows():
        word = row.cells[0].lower()
        if word == "*vertices" and not sizes:
            section, sizes = (
                word,
                [_number(row, i, 0, 2**31 - 1) for i in range(1, max(len(row.cells), 2))],
            )
        elif word in _LINK_SECTIONS and sizes:
            section, matrix_row = word, 0
        elif word == "*network" and not sizes:
            continue
        elif not sizes or word.startswith("*"):
            expected = "a section of one network" if sizes else "*Vertices, as Pajek files start"
            raise SubconfError(f"line {row.number} is not {expected}: {excerpt(row.line)}")
        elif section == "*vertices":
            labels[_number(row, 0, 1, sizes[0]) - 1] = row.cells[min(1, len(row.cells) - 1)]
        elif section == "*matrix":
            matrix_row += 1
            heads = _matrix_row(row, matrix_row, sizes)
            (edges if sizes[1:] else arcs).extend((matrix_row, head) for head in heads)
            weighted |= not {"0", "1"}.issuperset(row.cells)
        else:
            listed = section.endswith("list")
            tail, *heads = (
                _number(row, i, 1, sizes[0]) for i in range(len(row.cells) if listed else 2)
            )
            (arcs if section.startswith("*arcs") else edges).extend((tail, head) for head in heads)
            weighted |= not listed and len(row.cells) > 2
    if not sizes:
        raise SubconfError("it has no *Vertices line, as Pajek files do")

    pairs = arcs + edges + [edge[::-1] for edge in edges if arcs and edge[0] != edge[1]]
    names = numbered_names(1, sizes[0])
    records = Records(np.array(pairs, np.int32).reshape(-1, 2) - np.int32(1), names, bool(arcs))
    records.notes += dropped_attributes(["weight"] * weighted)
    if labels:
        labelled = names.copy()
        labelled[list(labels)] = np.array(list(labels.values()), TEXT)
        if len(set(labelled.tolist())) == len(names):
            records.names = labelled
        else:
            records.vertex_attributes["label"] = labelled
    if sizes[1:]:
        records.vertex_attributes["bipartite"] = (np.arange(sizes[0]) >= sizes[1]).astype(int)
    return records


def _number(row: Row, column: int, least: int, most: int) -> int:
    cell = "".join(row.cells[column : column + 1])
    if not (cell.isdecimal() and len(cell) < 12 and least <= int(cell) <= most):
        raise SubconfError(
            f"line {row.number} needs a number from {least} to {most:,} in column {column + 1}: "
            f"{excerpt(row.line)}"
        )
    return int(cell)


def _matrix_row(row: Row, tail: int, sizes: list[int]) -> list[int]:
    """The neighbours in a row of the matrix. With two modes, the columns are the second."""
    skipped = sizes[1] if sizes[1:] else 0
    fits = tail <= (skipped or sizes[0]) and len(row.cells) == sizes[0] - skipped
    if not fits or not all(map(NUMBER.fullmatch, row.cells)):
        raise SubconfError(f"line {row.number} is not a row of this network's matrix")
    return [i for i, cell in enumerate(row.cells, skipped + 1) if float(cell.replace(",", "."))]
