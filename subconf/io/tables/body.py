"""Read the rows below a header into a list of text for each column."""

from __future__ import annotations

from typing import NamedTuple

from subconf._core.text import count_lines
from subconf.io.tables.text import Row, Text


class Body(NamedTuple):
    """The cells of a table, by column. A row that is too short has "" in the other columns."""

    columns: list[list[str]]
    lines: list[int]  # The number of each row's line.
    uneven: list[Row]  # The rows that have more or fewer cells than there are columns.


def read_body(text: Text, first_line: int, width: int) -> Body:
    body = Body([[] for _ in range(width)], [], [])
    for block in text.blocks(first_line):
        cells, n_lines = text.regular_cells(block, width, 1), count_lines(block.data)
        if cells is not None and len(cells) == n_lines * width:
            body.lines.extend(range(block.number, block.number + n_lines))
            for i, column in enumerate(body.columns):
                column += cells.columns([i], width).texts()
            continue
        for row in text.rows_of(block):
            body.lines.append(row.number)
            body.uneven.extend([row] * (len(row.cells) != width))
            for column, cell in zip(body.columns, row.cells + [""] * width, strict=False):
                column.append(cell)
    return body
