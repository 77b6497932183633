"""Names and layers as text and as integers."""

from __future__ import annotations

import unicodedata
from collections import Counter
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.numbering import DIGITS, plain_integers

_SLICE = 1 << 16


def text_names(names: NDArray[Any]) -> list[str]:
    """Distinct values as distinct text."""
    if names.dtype.kind == "T":
        return names.tolist()
    texts = list(map(str, names.tolist()))
    if len(set(texts)) < len(texts):
        text = Counter(texts).most_common(1)[0][0]
        raise SubconfError(f"two different names are both written {text!r}; rename one of them")
    return texts


def doubtful_names(names: list[str]) -> list[str]:
    """A note on names that are kept apart, but may be slips of a hand or of a spreadsheet."""
    plain = sum(name[0] != "0" for name in filter(str.isdecimal, names))
    words = filterfalse(str.isdecimal, names) if 5 * plain >= 4 * len(names) else ()
    if stray := next((name for name in words if not name.removeprefix("-").isdecimal()), None):
        return [f"took {stray!r} as a vertex, though nearly all names are integers"]
    joined = "\n".join(names) + "\n"
    folded = unicodedata.normalize("NFKC", joined).casefold().replace(".0\n", "\n")
    keys = folded.split("\n")[:-1] if folded != joined else []
    if len(set(keys)) < len(keys):
        key = Counter(keys).most_common(1)[0][0]
        first, second, *_ = (name for name, own in zip(names, keys, strict=True) if own == key)
        return [f"took {first!r} and {second!r} as two vertices"]
    return []


def vertex_texts(network: Any) -> list[str]:
    """The name of each vertex of a graph, configuration or model, or else its number."""
    return text_names(np.arange(network.n_vertices) if network.names is None else network.names)


def integer_names(names: NDArray[Any]) -> NDArray[np.integer] | None:
    """The names as integers, if each is written as that integer is."""
    if names.dtype.kind != "T":
        return names if names.dtype.kind in "iu" else None
    numbers = np.empty(len(names), np.int64)
    for first in range(0, len(names), _SLICE):
        texts = names[first : first + _SLICE]
        lengths = np.strings.str_len(texts)
        try:
            padded = texts.astype(f"S{min(lengths.max() + 1, 20)}")
        except UnicodeError:
            return None
        padded.view(np.uint8)[padded.itemsize - 1 :: padded.itemsize] = ord(" ")
        data = padded.tobytes().translate(None, b"\0")
        whole = len(data) == lengths.sum() + len(texts)
        digits_only = whole and data.translate(None, DIGITS) == b" " * len(texts)
        if not digits_only or (values := plain_integers(data, len(texts))) is None:
            return None
        numbers[first : first + _SLICE] = values
    return numbers.astype(np.int32) if numbers.max(initial=0) < 2**31 else numbers


def arrow_array(values: NDArray[np.integer]) -> Any:
    """Integers for pyarrow, without the import of pandas that `pyarrow.array` makes."""
    import pyarrow as pa

    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])
