"""Names and layers as text, and notes on names that look like typing errors."""

from __future__ import annotations

import unicodedata
from collections import Counter
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError


def text_names(names: NDArray[Any]) -> list[str]:
    """Distinct values as text. Two that would be written alike, such as 7 and "7", are refused."""
    if names.dtype.kind == "T":
        return names.tolist()
    texts = list(map(str, names.tolist()))
    if names.dtype.kind not in "iu" and len(set(texts)) < len(texts):
        text = Counter(texts).most_common(1)[0][0]
        raise SubconfError(f"two different names are both written {text!r}; rename one of them")
    return texts


def doubtful_names(names: list[str], noun: str = "vertex", plural: str = "vertices") -> list[str]:
    """A note on a name that is probably a mistake, or an empty list.

    That is a word among names that are nearly all integers, or two names that differ only as
    `folded` describes. They are still read as separate names.
    """
    plain = sum(name[0] != "0" for name in filter(str.isdecimal, names))
    words = filterfalse(str.isdecimal, names) if 5 * plain >= 4 * len(names) else ()
    if stray := next((name for name in words if not name.removeprefix("-").isdecimal()), None):
        return [f"took {stray!r} as a {noun}, though nearly all names are integers"]
    keys = folded(names)
    if keys != names and len(set(keys)) < len(keys):
        key = Counter(keys).most_common(1)[0][0]
        first, second, *_ = (name for name, own in zip(names, keys, strict=True) if own == key)
        return [f"took {apart(first, second)} as two {plural}"]
    return []


def folded(names: list[str]) -> list[str]:
    """The names without the differences that typing or a spreadsheet may cause.

    Those are case, Unicode form, a space at either end, and a final "." or ".0".
    """
    text = unicodedata.normalize("NFKC", "\0".join(["", *names, ""])).casefold()
    for slip in (" \0", "\0 ", ".0\0", ".\0"):
        text = text.replace(slip, "\0")
    keys = text.split("\0")[1:-1]
    return keys if len(keys) == len(names) else names


def apart(first: str, second: str) -> str:
    """Two names for a message, with escapes if they would otherwise look the same."""
    alike = unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)
    return f"{first!a} and {second!a}" if alike else f"{first!r} and {second!r}"


def vertex_texts(network: Any) -> list[str]:
    """The name of each vertex of a graph, configuration or model, or else its number."""
    return text_names(np.arange(network.n_vertices) if network.names is None else network.names)


def name_cells(names: NDArray[Any]) -> Cells:
    """The same as `text_names`, but in one buffer, in which a line feed follows each name."""
    return Cells.of(text_names(names))
