"""When to count along tree decompositions, in place of a walk or a search that would be slow."""

from __future__ import annotations

from functools import lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.walk import canonical
from subconf.motifs.codes import Codebook, Keys, cells_of_codes, cells_of_keys, codes_of_cells
from subconf.motifs.decomposition import (
    SECONDS_PER_STEP,
    count_by_decomposition,
    decomposition_seconds,
    waiting_seconds,
)
from subconf.motifs.host import Host
from subconf.motifs.jobs import QUICK_SECONDS, Job
from subconf.structure.atom import Atom, Label
from subconf.structure.graph import Graph

# A census with more possible motifs or labels is left to the walk, whose time they hardly affect.
_MOST_MOTIFS = 400
_MOST_LABELS = 8


def decomposition_job(
    host: Host,
    atoms: list[Atom],
    induced: bool,
    per_vertex: bool,
    labels: NDArray[Any] | None,
    to_beat: float,
) -> Job[NDArray[Any]] | None:
    """The job that counts these atoms, unless it takes longer than `to_beat` seconds."""
    if to_beat < QUICK_SECONDS or not atoms:
        return None
    working = decomposition_seconds(host, atoms, induced, per_vertex, labels, to_beat)
    if working >= to_beat:
        return None
    seconds = working + waiting_seconds(host, atoms, induced, per_vertex, labels)
    if seconds >= to_beat:
        return None
    run = partial(count_by_decomposition, host, atoms, induced, per_vertex, labels)
    return Job(run, seconds, working / SECONDS_PER_STEP)


def possible_motifs(
    graph: Graph, book: Codebook, colours: NDArray[np.int32] | None
) -> tuple[Keys, list[Atom]] | None:
    """The undirected motifs whose edges join only labels that some edge of the graph joins.

    The result has their sorted keys and their atoms. It is None if there are too many.
    """
    if len(book.labels) > _MOST_LABELS:
        return None
    joined = np.ones((1, 1), bool)
    if colours is not None:
        joined = np.zeros((len(book.labels),) * 2, bool)
        u, v = colours[graph.edges].T
        joined[u, v] = joined[v, u] = True
    return _possible(book.format.order, tuple(book.labels), tuple(map(tuple, joined.tolist())))


@lru_cache(32)
def _possible(
    size: int, labels: tuple[Label, ...], joined: tuple[tuple[bool, ...], ...]
) -> tuple[Keys, list[Atom]] | None:
    """Every connected graph is a smaller connected graph with one vertex joined to it."""
    codes = list(range(len(joined)))
    for order in range(2, size + 1):
        book, grown = Codebook(order, False, labels), []
        form = book.format
        for code in codes:
            own, _ = form._replace(order=order - 1).unpack(code)
            for colour, row in enumerate(joined):
                start = (code << form.colour_bits | colour) << order - 1
                bits = [1 << order - 2 - v for v in range(order - 1) if row[own[v]]]
                grown += [start | sum(x) for k in range(1, order) for x in combinations(bits, k)]
        keys = np.unique(form.keys(canonical(form, cells_of_codes(grown))[0]))
        if len(keys) > _MOST_MOTIFS:
            return None
        codes = codes_of_cells(cells_of_keys(keys))
    return keys, book.atoms_of(keys)
