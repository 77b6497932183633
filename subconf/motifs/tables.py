"""Tables of motifs, for the terminal, the notebook and the spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from numpy.typing import NDArray

from subconf.io.streams import PathLike, writing
from subconf.io.tables.text import as_cell, printable
from subconf.motifs.drawing import colour_key, colour_of, svg
from subconf.structure.atom import Atom
from subconf.structure.hypergraph_motif import HypergraphMotif
from subconf.structure.spelling import spell_edges, spell_label

# A table with more motifs than this leaves out those that do not occur. There are 21 undirected
# motifs of five vertices, so every undirected census is shown in full.
ALWAYS_LISTED = 21
_CELLS_AT_ONCE = 100_000
_TRIAD_CODE = re.compile(r"[0-3]{3}[DUC]?(?:\[|$)")
_KEY_TO_TRIADS = (
    "The digits of a triad's code count its mutual, one-way and unjoined pairs; the feed-forward "
    "loop is 030T."
)


class Table(NamedTuple):
    """A table of text, in which each row has a name and then numbers.

    `atoms` has the atom that each row describes, or None. `notes` are printed with the table.
    `trailing` has more columns of text, by their headings, which follow the numbers.
    """

    headings: list[str]
    rows: list[list[str]]
    atoms: Sequence[Atom | None]
    notes: list[str]
    trailing: Mapping[str, Sequence[str]] | None = None

    def _lines(self) -> list[list[str]]:
        """The headings and then the rows, each with its trailing cells."""
        more = [[heading, *cells] for heading, cells in (self.trailing or {}).items()]
        lines = zip([self.headings, *self.rows], *more, strict=True)
        return [[*own, *cells] for own, *cells in lines]

    def _notes(self) -> list[str]:
        """The notes, and a key if any row is named by its code in the triad census."""
        coded = any(atom and atom.directed and _TRIAD_CODE.match(atom.name) for atom in self.atoms)
        return [*filter(None, self.notes), *[_KEY_TO_TRIADS] * coded]

    def text(self) -> str:
        """Return the table in aligned columns.

        A last column gives each atom's edges, unless its name already spells them out.
        """
        edges = [
            "" if atom is None or _spells_edges(atom) else spelled(atom) for atom in self.atoms
        ]
        rows = [[printable(name), *rest] for name, *rest in self._lines()]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths), printable(last)]).rstrip()
            for (name, *rest), last in zip(rows, ["edges" * any(edges), *edges], strict=True)
        ]
        return "\n".join([*lines, *self._notes()])

    def html(self) -> str:
        from html import escape

        def line(tag: str, picture: str, cells: list[str]) -> str:
            parts = "".join(f"<{tag}>{cell}</{tag}>" for cell in (picture, *map(escape, cells)))
            return f"<tr>{parts}</tr>"

        key = colour_key(atom for atom in self.atoms if atom)
        marks = [
            f'<span style="color:{colour_of(x, values)}">{mark}</span>&nbsp;{escape(str(x))}'
            for values, mark in zip(key, ("&#9679;", "&#9473;"), strict=True)
            for x in values
        ]
        caption = " ".join([*map(escape, self._notes()), *marks])
        headings, *rows = self._lines()
        body = "".join(
            line("td", svg(atom, *key) if atom else "", row)
            for atom, row in zip(self.atoms, rows, strict=True)
        )
        return (
            f"<table><caption>{caption}</caption>"
            f"<thead>{line('th', '', headings)}</thead><tbody>{body}</tbody></table>"
        )


def _spells_edges(atom: Atom) -> bool:
    return isinstance(atom, HypergraphMotif) or atom.name.startswith(spell_edges(atom))


def amount(value: float) -> str:
    """Format an integer in full, or a real number to at least three significant figures."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def listed_edges(atom: Atom) -> Sequence[tuple[Any, ...]]:
    """Return the atom's edges, or the hyperedges if it is a motif of a hypergraph."""
    return atom.hyperedges if isinstance(atom, HypergraphMotif) else atom.edges


def spelled(atom: Atom | None) -> str:
    """Return the atom's edges as text, such as ``0>1 0>2``."""
    if atom is None:
        return ""
    if isinstance(atom, HypergraphMotif):
        return " ".join("-".join(map(str, row)) for row in atom.hyperedges)
    sign = ">" if atom.directed else "-"
    return " ".join(
        f"{u}{sign}{v}" + "".join(f"@{spell_label(x)}" for x in layer)
        for u, v, *layer in atom.edges
    )


def write_csv(
    path: PathLike, headings: list[str], rows: Iterable[Sequence[str | float | None]]
) -> None:
    """Write rows as CSV. Numbers keep all their digits, and None is an empty cell.

    Text is quoted or escaped where needed, so that a spreadsheet does not take it for a formula.
    """
    with writing(path) as stream:
        for row in chain([headings], rows):
            cells = (
                as_cell(x, ",") if isinstance(x, str) else "" if x is None else repr(x) for x in row
            )
            stream.write(f"{','.join(cells)}\n".encode())


def write_counts(
    path: PathLike, headings: list[str], names: list[Any], counts: NDArray[Any]
) -> None:
    """Like `write_csv`, for a name and then a row of integers on each line, but much faster."""
    line, step = "%s" + ",%d" * counts.shape[1] + "\n", _CELLS_AT_ONCE // len(headings) + 1
    with writing(path) as stream:
        stream.write(f"{','.join(as_cell(x, ',') for x in headings)}\n".encode())
        for first in range(0, len(names), step):
            cells = (as_cell(str(name), ",") for name in names[first : first + step])
            rows = zip(cells, *counts[first : first + step].T.tolist(), strict=True)
            stream.write("".join(map(line.__mod__, rows)).encode())
