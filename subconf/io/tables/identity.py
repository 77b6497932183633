"""Which of the names in a table of edges are one vertex, and which are no vertex at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.io.records import Options, Records
from subconf.io.tables.labels import apart
from subconf.io.tables.numbering import Numbering
from subconf.io.tables.values import MISSING

# Case can matter: Drosophila has the genes dl and Dl. More than this share is no such accident.
MAX_CASE_VARIANTS = 0.01
_WHOLE = re.compile(r"0|[1-9]\d{0,17}|(?:0|[1-9]\d{0,17})\.0+|[1-9](?:\.\d+)?[eE]\+[01]\d")
_PLACEHOLDER = re.compile(r"n/?a|nan|none|null|unknown|missing|total|sum|\.", re.IGNORECASE)

Refusal = Callable[[str, str], SubconfError]


def settle_names(
    records: Records,
    texts: list[str],
    options: Options,
    refusal: Refusal | None,
    case_matters: bool = False,
) -> None:
    """Drop missing names and merge the spellings of one name, or refuse if that is not evident.

    `texts` has the names, unless all are plain integers. `refusal` makes the error from a reason
    and a remedy. It is None for a file that subconf wrote, whose names need no check. If
    `case_matters`, names that differ in case stay apart unless the caller asks to merge them.
    """
    if options.missing is not None:
        texts = _drop(records, set(options.missing)) if options.missing else texts
    elif refusal and (marker := _marker(texts)) is not None:
        raise refusal(
            f"{marker!r} may be a name, or may stand for a missing one",
            f"give missing=[{marker!r}] (--missing {marker!r}) to drop those edges, or missing=[] "
            "(--no-missing) to keep them",
        )
    if not texts:
        if refusal and options.bipartite is None and not (options.directed or records.directed):
            _check_one_set(records, refusal)
        return
    if refusal and all(map(_WHOLE.fullmatch, texts)):  # A column that held NaN has 2.0 for 2.
        if options.ignore_case is not False:
            _merge_numbers(records, texts, None if options.ignore_case else refusal)
    elif options.ignore_case:
        if keys := _caseless(texts):
            firsts = dict(zip(reversed(keys), reversed(texts), strict=True))
            _rename(records, [firsts[key] for key in keys])
    elif refusal and options.ignore_case is None and not case_matters:
        _check_case(records, texts, bool(options.bipartite), refusal)


def _caseless(texts: list[str]) -> list[str] | None:
    """The names without their case and the encoding of accents, if that makes any two equal."""
    joined = "\0".join(texts)
    folded = unicodedata.normalize("NFC", joined).casefold()
    if folded == joined:
        return None
    keys = folded.split("\0")
    return keys if len(set(keys)) < len(keys) == len(texts) else None


def _check_case(records: Records, texts: list[str], two_sides: bool, refusal: Refusal) -> None:
    """Refuse many names that differ only in case. On different sides, they are different anyway."""
    if not (keys := _caseless(texts)):
        return
    variants = []
    for ends in records.edges.T if two_sides else [records.edges.ravel()]:
        firsts: dict[str, int] = {}
        for vertex in np.bincount(ends).nonzero()[0].tolist():
            if (first := firsts.setdefault(keys[vertex], vertex)) != vertex:
                variants.append((texts[first], texts[vertex]))
    if len(variants) > MAX_CASE_VARIANTS * len(texts):
        raise refusal(
            f"{len(variants):,} of its {len(texts):,} names differ from another only in case or in "
            f"the encoding of an accent, such as {apart(*variants[0])}",
            "give ignore_case=True (--ignore-case) to merge them, or ignore_case=False "
            "(--keep-case)",
        )


def _merge_numbers(records: Records, texts: list[str], refusal: Refusal | None) -> None:
    """Merge the spellings of a whole number, such as 2 and 2.0.

    A program writes a whole column in one way. If a column mixes the ways, they may be different
    names, and the table is refused. Without a `refusal`, the caller has asked to merge them.
    """
    from decimal import Decimal

    values = list(map(Decimal, texts))
    if len(set(values)) == len(values) or any(value != int(value) for value in values):
        return
    if refusal:
        last = dict(zip(values, texts, strict=True))
        pair = next(apart(a, last[x]) for a, x in zip(texts, values, strict=True) if a != last[x])
        for ends in records.edges.T:
            used = np.bincount(ends).nonzero()[0].tolist()
            styles = {texts[i].rstrip("0").endswith(".") for i in used}
            if len(styles) > 1 or len({values[i] for i in used}) < len(used):
                raise refusal(
                    f"{pair} may be one vertex or two",
                    "give ignore_case=False (--keep-case) to keep such names apart, or "
                    "ignore_case=True (--ignore-case) to merge them",
                )
        records.notes.append(
            f"took names such as {pair} as one vertex (ignore_case=False keeps them apart)"
        )
    _rename(records, [str(int(value)) for value in values])


def _marker(texts: list[str]) -> str | None:
    """A name that programs write for a missing value, in any case if among integers."""
    if found := MISSING.intersection(texts):
        return min(found)
    words = filterfalse(str.isdecimal, texts)
    word = next(words, None)
    lone = word and next(words, None) is None
    return word if lone and _PLACEHOLDER.fullmatch(word or "") else None


def _drop(records: Records, missing: set[str]) -> list[str]:
    """Drop the edges with a missing end, but keep their other ends. Return the names left."""
    texts: list[str] = records.names.tolist()
    gone = np.array([text in missing for text in texts], bool)
    keep = ~gone[records.edges].any(axis=1)
    if gone.any():
        records.notes.append(f"dropped {counted(int((~keep).sum()), 'row')} with a missing name")
        records.edges = (np.cumsum(~gone) - 1).astype(np.int32)[records.edges[keep]]
        records.layers = None if records.layers is None else records.layers[keep]
        records.weights = None if records.weights is None else records.weights[keep]
    return _rename(records, [text for text in texts if text not in missing])


def _rename(records: Records, names: list[str]) -> list[str]:
    """Give each vertex a new name, and merge those that get the same one."""
    numbering = Numbering()
    numbering.add(names)
    records.names, vertices = numbering.finish()
    records.edges = vertices[records.edges]
    return numbering.texts


def _check_one_set(records: Records, refusal: Refusal) -> None:
    """Refuse two columns that each count their own vertices, and clash only if they are merged."""
    edges, names = records.edges, records.names
    if len(edges) < 3 or names[0] not in ("0", "1"):
        return
    left, right = edges.T
    if int(names[-1]) - int(names[0]) != len(names) - 1 or left.max() == right.max():
        return
    if not (_counts_from_first(right) and _counts_from_first(left)):
        return
    loops = np.count_nonzero(left == right)
    both_ways = opposite_arcs(edges[left != right])  # Most are, if one set is listed both ways.
    if (loops or both_ways.any()) and 2 * both_ways.sum() <= len(edges):
        raise refusal(
            f"its columns count separately to {names[left.max()]} and to {names[right.max()]}, and "
            f"give {'loops' if loops else 'repeats'} only if they name one set of vertices",
            "give bipartite=True (--bipartite) for two sets, or else bipartite=False "
            "(--no-bipartite) or directed=True (--directed)",
        )


def _counts_from_first(ends: NDArray[np.int32]) -> bool:
    return bool(ends.min() == 0 and np.bincount(ends).all())


def opposite_arcs(edges: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Whether each arc, in sorted order, is also listed the other way."""
    arcs, opposite = (np.sort(edges @ np.array(key)) for key in ([1 << 31, 1], [1, 1 << 31]))
    found: NDArray[np.bool_] = opposite.take(opposite.searchsorted(arcs), mode="clip") == arcs
    return found
