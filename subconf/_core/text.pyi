"""The fast paths for reading and writing tables of text. The kernels are in csrc/text."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

class Cells:
    """A sequence of strings, stored as ranges of one buffer of UTF-8, which is `data`.

    This avoids a Python object for each cell of a large table. A table is stored row by row.
    """

    @property
    def data(self) -> bytes: ...
    @staticmethod
    def of(texts: Collection[str]) -> Cells:
        """Copy strings into a new buffer, in which a line feed follows each."""

    @staticmethod
    def between(data: bytes, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Cells:
        """Return the cells ``data[starts[i]:ends[i]]``."""

    @staticmethod
    def split(data: bytes, delimiter: int, marks: bytes, width: int, filled: int) -> Cells | None:
        """Split whole lines into `width` cells each, or return None if any line is irregular.

        ``sc_split`` in csrc/text/tokenize.h explains the arguments, and which lines are irregular.
        """

    @staticmethod
    def split_ragged(
        data: bytes, delimiter: int, marks: bytes
    ) -> tuple[Cells, NDArray[np.int64]] | None:
        """Like `split`, for lines of any width. Also return the number of cells on each line."""

    @staticmethod
    def matching(
        data: bytes, at: int, pieces: list[bytes], allowed: list[bytes]
    ) -> tuple[Cells, int]:
        """Return the holes of the records that follow each other from `at` on, and their end.

        ``pieces[c]`` comes before hole c, and the last piece ends a record. ``allowed[c]`` has a
        flag for each of the 256 bytes. csrc/text/match.h has the details.
        """

    @staticmethod
    def of_reals(values: NDArray[np.float64]) -> Cells:
        """Write numbers as `repr` does."""

    def columns(self, chosen: list[int], width: int) -> Cells:
        """Return the chosen columns of a table that has `width` columns."""

    def integers(self) -> NDArray[np.integer] | None:
        """Parse the cells, or return None unless each is an integer below 10^18.

        A sign or a leading zero also gives None. The dtype is int32 if that holds the values.
        """

    def reals(self) -> NDArray[np.float64] | None:
        """Parse the cells as `float` does, or return None if any is not plainly a number."""

    def texts(self, most: int = ...) -> list[str]:
        """Return the cells, or only the first `most` of them."""

    def __len__(self) -> int: ...

def count_lines(data: bytes) -> int:
    """Return the number of line feeds."""

def join_texts(parts: list[str]) -> str:
    """Like ``"".join(parts)``, but Ctrl-C can stop it, and each part is freed once it is copied."""

def decimals(values: NDArray[np.int64], width: int) -> NDArray[np.bytes_]:
    """Write integers in decimal. Assumes that none needs more than `width` characters."""

def join_rows(rows: NDArray[np.int64], pieces: list[bytes], tables: list[Cells | None]) -> bytes:
    """Write rows of integers as text.

    ``pieces[c]`` comes before the value in column c, and the last piece ends each row. A value is
    written as that cell of ``tables[c]``, or in decimal if the table is None.
    """

class NameTable:
    """Gives each distinct name a number, in the order in which the names first appear."""

    def add(self, cells: Cells) -> NDArray[np.int32]:
        """Return the number of each name, and add those that are new."""

    def texts(self, first: int, last: int) -> list[str]:
        """Return the names whose numbers are in ``range(first, last)``."""

    def __len__(self) -> int: ...
