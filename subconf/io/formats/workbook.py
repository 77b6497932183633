"""Turn a sheet of an Excel workbook into CSV, to be read by the rules of any other table."""

from __future__ import annotations

import csv
import io
import warnings
from datetime import datetime
from typing import IO, Any

from subconf.errors import SubconfError
from subconf.io.archive import ZIP_DAMAGE


def sheet_as_csv(stream: IO[bytes], sheet: int | str | None, keep_margin: bool) -> IO[bytes]:
    """The cells of a sheet, with a line for each row. A formula gives its last saved value.

    Empty columns to the left of the table are dropped, unless `keep_margin`.
    """
    from openpyxl import load_workbook

    data = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles.
            book = load_workbook(data, read_only=True, data_only=True)
            for each in book.worksheets:
                each.reset_dimensions()  # Some programs state them wrongly.
            rows = [list(map(_text, row)) for row in _chosen(book.worksheets, sheet).values]
    except SubconfError:
        raise
    except (*ZIP_DAMAGE, AttributeError, LookupError, SyntaxError, TypeError) as error:
        raise SubconfError(f"it is damaged, or not an .xlsx workbook: {error}") from None
    filled = {i for row in rows for i, cell in enumerate(row) if cell}
    first, last = 0 if keep_margin else min(filled, default=0), max(filled, default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        (row + [""] * (last + 1))[first : last + 1] if any(row) else [] for row in rows
    )
    return io.BytesIO(text.getvalue().encode())


def _chosen(sheets: list[Any], sheet: int | str | None) -> Any:
    """The sheet with this name or index, or else the only one that could hold edges."""
    if sheet is None:
        sheets = [each for each in sheets if any(map(_has_two_cells, each.values))]
        if not sheets:
            raise SubconfError("no sheet has two columns, so it holds no edges")
        if len(sheets) == 1:
            return sheets[0]
    for index, each in enumerate(sheets):
        if sheet in (index, each.title):
            return each
    fault = "it has several sheets" if sheet is None else f"it has no sheet {sheet!r}"
    titles = ", ".join(repr(each.title) for each in sheets)
    raise SubconfError(f"{fault}; choose one of {titles} with sheet= or --sheet")


def _has_two_cells(row: tuple[Any, ...]) -> bool:
    return sum(map(bool, map(_text, row))) > 1


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)
