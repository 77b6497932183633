"""Whether the points and commas in a column of numbers mark decimals or part thousands."""

from __future__ import annotations

import re
from collections.abc import Collection

from subconf.io.tables.text import NUMBER

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Marks:
    """The evidence of all the cells of one column or matrix, which may come in several parts.

    A cell such as 1,200 or 1.200 can be read in two ways. Another cell, such as 0.25, may show that
    its mark is the decimal one. Failing that, a comma is always in doubt. A point is in doubt
    beside decimal commas, between semicolons, or if it comes with a final zero though other numbers
    have no decimals, since a program pads all its numbers or none.
    """

    def __init__(self, delimiter: str = ",") -> None:
        self._semicolons = delimiter == ";"
        self._decimal: set[str] = set()
        self._grouped: dict[str, str] = {}  # For each mark, a cell that can be read in two ways.
        self.has_integers = False  # Other than 0.

    @property
    def point_is_decimal(self) -> bool:
        """If so, no cell without a comma can change the evidence."""
        return "." in self._decimal

    def add(self, cells: Collection[str]) -> None:
        joined = "".join(cells)
        for mark in ".,":
            if mark in self._decimal or mark not in joined:
                continue
            for cell in (cell for cell in cells if mark in cell and NUMBER.fullmatch(cell)):
                if not _GROUPED.fullmatch(cell):
                    self._decimal.add(mark)
                    break
                if not self._grouped.get(mark, "").endswith("0"):
                    self._grouped[mark] = cell
        if not self.has_integers and "." not in self._decimal:
            self.has_integers = any(cell.lstrip("+-0").isdecimal() for cell in cells)

    def doubt(self) -> str | None:
        """A clause that shows a cell whose value is not evident, if there is one."""
        for mark, cell in self._grouped.items():
            padded = self.has_integers and cell.endswith("0")
            commas = mark == "," or "," in self._decimal
            if mark not in self._decimal and (commas or padded or self._semicolons):
                fraction = cell.replace(",", ".")
                fraction = f"{float(fraction):g}" if cell.endswith("0") else f"{fraction}0"
                return f"{cell!r} could be {cell.replace(mark, '')} or {fraction}"
        return None
