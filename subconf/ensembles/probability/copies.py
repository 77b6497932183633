"""List the copies of a model's atoms that lie in a graph, on vertices that their pools allow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import memory_limit
from subconf.ensembles.constraints.arrays import EVERYONE, Constraints
from subconf.ensembles.probability.choices import spread_runs
from subconf.errors import SubconfError
from subconf.motifs.matching import list_copies
from subconf.structure.arrays import run_numbers, starts
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph

# The most vertices and edges that the copies of all atoms with over two vertices may have together.
MAX_SIZE = 10_000_000
# The smaller atoms cannot outgrow the graph. The sum takes so many bytes for each of theirs.
_BYTES = 100
# The most steps of the search for the ways to lay one atom on its own edges.
_MAX_STEPS = 200_000


class Copies(NamedTuple):
    """The copies of the atoms of one family."""

    shape: Atom
    pattern: Atom  # The shape as the graph shows it, with no labels or loops.
    atom: NDArray[np.int64]  # The atom of each copy.
    rows: NDArray[np.int32]
    pools: NDArray[np.int32]  # The pool of each vertex of `rows`.


def copies_in(graph: Graph, c: Constraints, threads: int) -> list[Copies]:
    """The copies of the atoms with a positive count. Too many are refused before they are listed.

    If the atoms have layers and the graph has none, their layers are merged.
    """
    found, room, memberships = {}, MAX_SIZE, _Memberships(c)
    looped = np.zeros(graph.n_vertices, bool)
    looped[graph.loops] = True
    # The largest atoms go first, so that a refusal does not wait for the single edges.
    for shape, span in sorted(c.atoms.spans(), key=lambda pair: -pair[0].order):
        if not len(atoms := span.start + np.flatnonzero(c.counts[span])):
            continue
        pools = c.atoms.by_position(c.position_pool, span)[atoms - span.start]
        pattern = _pattern(shape, graph.layers is not None)
        size = shape.order + len(shape.edges)
        most = (room if shape.order > 2 else memory_limit() // _BYTES) // size
        places = _places(graph, pattern, memberships.in_any(pools), most, threads)
        if places is None:
            raise _too_many(shape)
        if not len(places):
            continue
        ways = np.array(list(_arrangements(shape, pattern)))
        if len(places) * len(ways) > most:
            raise _too_many(shape)
        rows = places[:, ways].reshape(-1, shape.order)
        if shape.loops:
            rows = rows[looped[rows[:, list(shape.loops)]].all(axis=1)]
        if (matched := memberships.matches(rows, pools, most)) is None:
            raise _too_many(shape)
        row, member = matched
        found[span.start] = Copies(shape, pattern, atoms[member], rows[row], pools[member])
        room -= len(row) * size
    return [found[start] for start in sorted(found)]


def _too_many(shape: Atom) -> SubconfError:
    limit = f"the copies of the larger atoms may have {MAX_SIZE:,} vertices and edges together"
    return SubconfError(
        f"the graph has too many copies of {shape.labelled(None).name!r} to sum over its covers: "
        f"{limit if shape.order > 2 else 'they would not fit in memory'}; "
        "log_probability takes one cover as a Configuration"
    )


def _pattern(shape: Atom, layered: bool) -> Atom:
    ends: Any = tuple if shape.directed else sorted
    edges = shape._links if layered else dict.fromkeys((*ends(e[:2]),) for e in shape._links)
    return Atom._trusted(tuple(edges), shape.directed, shape.order, None)


def _places(
    graph: Graph, pattern: Atom, allowed: NDArray[np.bool_], most: int, threads: int
) -> NDArray[np.int32] | None:
    """The copies of the pattern on the allowed vertices, or None if there are more than `most`."""
    if pattern.order == 1:
        return np.flatnonzero(allowed).astype(np.int32)[:, None]
    if not allowed.all():
        kept = allowed[graph.edges].all(axis=1)
        layers = None if graph.layers is None else graph.layers[kept]
        graph = Graph._trusted(graph.edges[kept], graph.n_vertices, graph.directed, None, layers)
    if pattern.order == 2 and pattern.edges == ((0, 1),):
        return graph.edges
    return list_copies(graph, pattern, False, None, most, threads)


def _arrangements(shape: Atom, pattern: Atom) -> Iterator[tuple[int, ...]]:
    """The different copies of the shape that lie on one copy of its pattern, each as its positions.

    There are several if the labels, loops or layers take some of the pattern's symmetry away.
    """
    if shape.automorphisms == pattern.automorphisms:
        yield tuple(range(shape.order))
        return
    links: dict[tuple[int, int], set[Any]] = {}
    for u, v, *layer in pattern.edges:
        for pair in [(u, v)] if pattern.directed else [(u, v), (v, u)]:
            links.setdefault(pair, set()).add(tuple(layer))
    # Equivalent positions are filled in ascending order, which leaves few repeats to be dropped.
    earlier = {v: u for own in shape._equivalent_positions for u, v in pairwise(own)}
    ends: Any = tuple if shape.directed else frozenset
    partial, seen, steps = [tuple[int, ...]()], set(), 0
    while partial:
        if (steps := steps + 1) > _MAX_STEPS:
            raise _too_many(shape)
        row = partial.pop()
        if (at := len(row)) < shape.order:
            partial += (
                (*row, image)
                for image in range(row[earlier[at]] if at in earlier else 0, shape.order)
                if image not in row
                and all(
                    links.get((i, at)) == links.get((other, image))
                    and links.get((at, i)) == links.get((image, other))
                    for i, other in enumerate(row)
                )
            )
            continue
        edges = frozenset((ends((row[u], row[v])), *layer) for u, v, *layer in shape.edges)
        if (copy := (edges, frozenset(zip(row, shape.orbit_of, strict=True)))) not in seen:
            seen.add(copy)
            yield row


class _Memberships:
    """The pools that each vertex lies in."""

    def __init__(self, c: Constraints) -> None:
        self._c, self._entry_pool = c, run_numbers(c.pool_start)
        # All pools that are open to everyone are treated as one more pool, which lists everyone.
        self._alias = np.where(c.pool_kind == EVERYONE, c.n_pools, np.arange(c.n_pools))
        vertices = np.append(c.vertices, np.arange(c.n_vertices))
        pools = np.append(self._entry_pool, np.full(c.n_vertices, c.n_pools))
        self._start = starts(np.bincount(vertices, minlength=c.n_vertices))
        self._pools = pools[np.argsort(vertices, kind="stable")]

    def in_any(self, pools: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each vertex, whether it lies in one of these pools."""
        inside = np.full(self._c.n_vertices, (self._c.pool_kind[pools] == EVERYONE).any())
        inside[self._c.vertices[np.isin(self._entry_pool, pools)]] = True
        return inside

    def matches(
        self, rows: NDArray[np.int32], pools: NDArray[np.int32], most: int
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]] | None:
        """Each row of vertices, with each row of pools that hold them; None if over `most` match.

        The columns are matched one by one. A *prefix* numbers the distinct rows of pools so far.
        """
        row, prefix = np.arange(len(rows)), np.zeros(len(rows), np.int64)
        known, base = np.zeros(len(pools), np.int64), self._c.n_pools + 1
        for vertices, wanted in zip(rows.T, self._alias[pools].T, strict=True):
            keys, known = np.unique(known * base + wanted, return_inverse=True)
            if np.diff(self._start)[vertices[row]].sum() > 4 * max(most, MAX_SIZE):
                return None
            source, at = spread_runs(self._start, vertices[row])
            sought = prefix[source] * base + self._pools[at]
            place = np.minimum(keys.searchsorted(sought), len(keys) - 1)
            kept = keys[place] == sought
            row, prefix = row[source[kept]], place[kept]
        sizes = np.bincount(known)
        if sizes[prefix].sum() > most:
            return None
        source, at = spread_runs(starts(sizes), prefix)
        return row[source], np.argsort(known, kind="stable")[at]
