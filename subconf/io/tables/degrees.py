"""Tables of degrees, with a row for each vertex."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.streams import PathLike, as_path, reading, report
from subconf.io.tables.header import trimmed, with_row_names
from subconf.io.tables.headings import BLOCK_HEADINGS, NAME_HEADINGS
from subconf.io.tables.numbering import TEXT
from subconf.io.tables.text import NUMBER, Row, Text, excerpt, keyword
from subconf.io.text_blocks import Block
from subconf.structure.atom import Atom
from subconf.structure.catalogue import as_atom
from subconf.structure.names import vertex_names

__all__ = ["DegreeTable", "read_degrees"]

_ALIASES = {"degree": "edge", "k": "edge"} | {
    f"{end}{word}": f"arc:{orbit}"
    for orbit, end in enumerate(["out", "in"])
    for word in ("", "degree")
}
_AMOUNT = r"\+?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_ORBIT = re.compile(r"(.+?)(?:\s*[:._\[]\s*([0-9]{1,9})\]?)?", re.DOTALL)
_LABELLED = re.compile(r"@|\[(?![0-9]+\]$)")  # One number in brackets is an orbit.


class DegreeTable(NamedTuple):
    """The columns of a table of degrees, as `read_degrees` returns them.

    Attributes
    ----------
    degrees : dict
        From each atom to its degrees, of shape (N,), or (N, n_orbits) if each orbit has a column.
    names, blocks : ndarray of str or None
        The name and the block of each vertex, if the table has those columns.
    """

    degrees: dict[Atom, NDArray[Any]]
    names: NDArray[Any] | None
    blocks: NDArray[Any] | None


@shows_progress("Reading")
def read_degrees(path: PathLike, *, delimiter: str | None = None) -> DegreeTable:
    r"""Read a table with a row for each vertex, and a column for each atom or orbit.

    A heading is an atom's name, such as ``triangle``, or a name and an orbit, such as ``path-3:0``.
    The heading ``degree`` stands for edges, and ``out`` and ``in`` for arcs. The columns ``name``
    and ``block`` are optional. A single column of numbers needs no header, and gives the degrees of
    edges.

    Parameters
    ----------
    path : str or path
        The file, which may be compressed. ``-`` is standard input.
    delimiter : str, optional
        The character between the cells; a space stands for any white space. By default it is
        inferred from the first rows.

    Returns
    -------
    DegreeTable
        A named tuple of `degrees`, a dict from each atom to its degrees, and of `names` and
        `blocks`, which are arrays of text or None.

    Examples
    --------
    >>> import subconf as sc
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "degrees.csv")
    ...     _ = path.write_text("name,edge,triangle\na,1,1\nb,0,1\nc,0,1\nd,1,0\n")
    ...     table = sc.read_degrees(path)
    >>> sc.Microcanonical(table.degrees, names=table.names).sample(rng=0)
    <Configuration on 4 vertices: 1 edge, 1 triangle>
    """
    path = as_path(path)
    with reading(path) as stream:
        text = Text(stream, delimiter)
        head = text.head()
        header = _degree_header(head)
        if header.number:
            header = with_row_names(header, [row for row in head if row.number > header.number])
        below = [row.cells for row in head if row.number > header.number]
        layout = _layout(header.cells, below)
        parts = [_columns(text, block, layout) for block in text.blocks(header.number + 1)]
        text.check_comments(
            lambda number, cells: number > header.number and len(cells) == len(header.cells) > 1,
            "quote the name, or put a space after the mark of a comment",
        )
        if not below or not layout.orbits:
            raise SubconfError("it holds no degrees")
        columns = {i: np.concatenate([part[i] for part in parts]) for i in layout.used}
        names = None if layout.name is None else vertex_names(columns[layout.name], None)
        if names is not None and keyword(names[-1]) in ("total", "totals", "sum", "grandtotal"):
            raise SubconfError(
                f"its last row, {names[-1]!r}, looks like a sum; remove or rename it"
            )
        degrees = _by_atom([(*orbit, columns[i]) for i, orbit in layout.orbits.items()])
    dropped = [heading for i, heading in enumerate(header.cells) if i not in layout.used]
    report(path, [f"dropped column {heading!r}" for heading in dropped if heading])
    return DegreeTable(degrees, names, None if layout.block is None else columns[layout.block])


class _Layout(NamedTuple):
    headings: list[str]
    orbits: dict[int, tuple[Atom, int | None]]  # By column.
    name: int | None
    block: int | None

    @property
    def used(self) -> list[int]:
        return [i for i in (*self.orbits, self.name, self.block) if i is not None]


def _layout(headings: list[str], rows: list[list[str]]) -> _Layout:
    """Decide what each column holds.

    A column of words whose heading is not an atom holds the names if it is the first column.
    Otherwise it is dropped.
    """
    words = list(map(keyword, headings))
    named = [i for i, word in enumerate(words) if NAME_HEADINGS.fullmatch(word)]
    name = next((i for i in named if words[i]), named[0] if named else None)
    block = next((i for i, word in enumerate(words) if word in BLOCK_HEADINGS), None)
    orbits = {}
    for i, heading in enumerate(headings):
        if i in (name, block) or (i == 0 and not heading):
            continue
        if _is_atom(heading) or all(NUMBER.fullmatch("".join(row[i : i + 1])) for row in rows):
            orbits[i] = _orbit(heading)
        elif name is None and i == 0:
            name = i
    return _Layout(headings, orbits, name, block)


def _degree_header(head: list[Row]) -> Row:
    """The last row of words above the first with a number. Empty columns at its end are cut."""
    top = next((i for i, row in enumerate(head) if any(map(NUMBER.fullmatch, row.cells))), 0)
    if not head or (
        not top and len(trimmed(head[0].cells)) == 1 and head[0].cells[0][:1].isdecimal()
    ):
        return Row(0, ["edge"], "")
    if not top and any(map(NUMBER.fullmatch, head[0].cells)):
        raise SubconfError(
            f"line {head[0].number} must be a header that names each column's atom, such as "
            "'name,edge,triangle'"
        )
    named = (row for row in head[:top] if any(map(_is_atom, row.cells)))
    row = next(
        (row for row in named if len(trimmed(row.cells)) >= len(trimmed(head[top].cells))), None
    )
    row = row or head[max(top - 1, 0)]
    return row._replace(cells=trimmed(row.cells))


def _is_atom(heading: str) -> bool:
    try:
        _orbit(heading)
    except SubconfError:
        return False
    return True


def _orbit(heading: str) -> tuple[Atom, int | None]:
    """The atom that a heading names, and its orbit if it names one."""
    if _LABELLED.search(heading):  # Labels and layers keep their case, spaces and numbers.
        name, colon, orbit = heading.rpartition(":")
        numbered = colon and re.fullmatch(" *[0-9]{1,9}", orbit)
        return (as_atom(name), int(orbit)) if numbered else (as_atom(heading), None)
    parts = _ORBIT.fullmatch(_ALIASES.get(keyword(heading).removesuffix("s"), heading))
    if parts is None:
        raise SubconfError("a column of degrees has no heading")
    name = re.sub("[ _]", "-", parts[1].lower()).removesuffix("s")
    try:
        atom = as_atom(name.upper() if re.fullmatch(r"\d{3}[a-z]", name) else name)
    except SubconfError as error:
        raise SubconfError(f"the heading {heading!r} is not 'name', and {error}") from None
    return atom, int(parts[2]) if parts[2] else None


def _by_atom(columns: list[tuple[Atom, int | None, NDArray[Any]]]) -> dict[Atom, NDArray[Any]]:
    """Each atom's one column, or its columns in the order of its orbits."""
    grouped: dict[Atom, list[tuple[int | None, NDArray[Any]]]] = defaultdict(list)
    for atom, orbit, values in columns:
        if any(atom == other and atom.name != other.name for other in grouped):
            raise SubconfError(
                f"two headings name {atom.name!r} in different ways, which number its orbits "
                "differently; use one name"
            )
        grouped[atom].append((orbit, values))
    degrees = {}
    for atom, found in grouped.items():
        by_orbit = {i if orbit is None else orbit: v for i, (orbit, v) in enumerate(found)}
        if len(found) == 1 and found[0][0] is None:
            degrees[atom] = found[0][1]
        elif len(found) == len(atom.orbits) and set(by_orbit) == set(range(len(found))):
            degrees[atom] = np.column_stack([by_orbit[orbit] for orbit in range(len(found))])
        else:
            raise SubconfError(
                f"{atom.name!r} needs one column, or one for each of its orbits, "
                f"{atom.name}:0 to {atom.name}:{len(atom.orbits) - 1}"
            )
    return degrees


def _columns(text: Text, block: Block, layout: _Layout) -> dict[int, NDArray[Any]]:
    """The columns of a block, as numbers or as text."""
    width, numeric = len(layout.headings), layout.orbits
    cells = text.regular_cells(block, width)
    amounts = _amounts(text.delimiter)
    if cells is None or not all(
        _holds_amounts(cells.columns([i], width), amounts) for i in numeric
    ):
        rows = (_checked(row, layout, amounts) for row in text.rows_of(block))
        cells = Cells.of(list(chain.from_iterable(rows)))
    columns = {i: cells.columns([i], width) for i in layout.used}
    return {
        i: _numbers(c) if i in numeric else np.array(c.texts(), TEXT) for i, c in columns.items()
    }


def _holds_amounts(column: Cells, amounts: re.Pattern[str]) -> bool:
    return column.integers() is not None or bool(amounts.fullmatch("\n".join(column.texts())))


def _amounts(delimiter: str) -> re.Pattern[str]:
    """A pattern for valid degrees, one on each line.

    If the delimiter is a semicolon, 2,5 means 2.5. But 1.200 could then be 1200, and is refused.
    """
    amount = _AMOUNT
    if delimiter == ";":
        amount = r"(?![1-9][0-9]{0,2}[.,][0-9]{3}\b)" + amount.replace(r"\.?", "[.,]?")
    return re.compile(f"{amount}(?:\n{amount})*+")


def _checked(row: Row, layout: _Layout, amounts: re.Pattern[str]) -> list[str]:
    width = len(layout.headings)
    cells = row.cells + [""] * width
    if any(cells[width:]):
        raise SubconfError(f"line {row.number} has more cells than the header: {excerpt(row.line)}")
    for i in layout.used:
        if not cells[i]:
            raise SubconfError(f"line {row.number} has nothing under {layout.headings[i]!r}")
        if i in layout.orbits and not amounts.fullmatch(cells[i]):
            raise SubconfError(
                f"line {row.number} has {excerpt(cells[i])} under {layout.headings[i]!r}; a degree "
                "is a number such as 3 or 2.5, not negative, with no mark between thousands"
            )
    return cells[:width]


def _numbers(cells: Cells) -> NDArray[Any]:
    if (integers := cells.integers()) is not None:
        return integers.astype(np.int64)
    values = np.array([text.replace(",", ".") for text in cells.texts()], np.float64)
    return (
        values.astype(np.int64)
        if ((values < 2**53) & (values == np.floor(values))).all()
        else values
    )
