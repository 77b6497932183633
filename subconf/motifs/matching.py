"""Count, list or weigh the copies of any one atom, by a backtracking search.

This module plans the search, and csrc/motifs/subgraph_search.h carries it out. The search fills one
position of the atom in each *step*. Two positions are *equivalent* if exchanging them, and moving
no other, is a symmetry of the atom, as for the leaves of a star.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.motifs import Matcher, clique_steps
from subconf._core.progress import Steps
from subconf.errors import SubconfError
from subconf.motifs.host import Host, renumbered
from subconf.motifs.jobs import QUICK_SECONDS, Job, estimated_steps
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.connectedness import is_connected
from subconf.structure.graph import Graph
from subconf.structure.symmetry import symmetry

MAX_MATCHED_ORDER = 100
# The kernel has room for 16 layers, and one stands for all those that the atom does not use.
MAX_MATCHED_LAYERS = 15
_STEP_SECONDS = 3e-9  # About the time of one step of the kernel's work.
_CLIQUE_STEP_SECONDS = 1e-9  # The same for the count of cliques.
_SURELY_MORE = 2  # Copies whose estimate is so many times a limit are taken to exceed it.
_CLIQUE_PATHS = 64  # Each path of its estimate reads all the edges among a vertex's neighbours.


class Plan(NamedTuple):
    """The steps of a search. `sc_pattern` in csrc/motifs/subgraph_search.h explains the fields."""

    positions: list[int]  # The atom's position that each step fills.
    n_bulk: int
    induced: bool
    links: NDArray[np.uint32]
    below: NDArray[np.uint8]
    n_equivalent: NDArray[np.int32]
    labels: NDArray[np.int32] | None
    spare_bits: int
    orbits: NDArray[np.int32]  # The orbit of the position that each step fills.


def plan(atom: Atom, induced: bool) -> Plan:
    """Order the atom's positions, and break its symmetries so that each copy is found once.

    Labels and layers are numbered in the order in which they first appear in the atom. If it has
    loops, they are the lowest bit of the labels.
    """
    layers = _numbered(atom.layers)
    if atom.order > MAX_MATCHED_ORDER or len(layers) > MAX_MATCHED_LAYERS:
        raise SubconfError(
            f"an atom to count may have {MAX_MATCHED_ORDER} positions and {MAX_MATCHED_LAYERS} "
            f"layers, and this one has {atom.order} and {len(layers)}"
        )
    # A link has two bits for each layer: 1 for an arc out, 2 for an arc in, and 3 for both.
    links = np.zeros((atom.order, atom.order), np.uint32)
    for u, v, *layer in atom._links:
        shift = 2 * layers[layer[0]] if layer else 0
        links[u, v] |= (1 if atom.directed else 3) << shift
        links[v, u] |= (2 if atom.directed else 3) << shift
    named = atom.vertex_labels or (None,) * atom.order
    labels = np.array([_numbered(named)[label] for label in named], np.int32)
    labels = _with_loops(labels, atom.loops) if atom.loops else labels

    class_of = {position: own[0] for own in atom._equivalent_positions for position in own}
    positions = _search_order(links, class_of)
    links, labels = np.ascontiguousarray(links[np.ix_(positions, positions)]), labels[positions]
    n_equivalent = np.zeros(atom.order, np.int32)
    for step in range(atom.order - 2, -1, -1):
        alike = class_of[positions[step]] == class_of[positions[step + 1]]
        n_equivalent[step] = (n_equivalent[step + 1] + 1) * alike
    # If the last positions are equivalent and not adjacent, any subset of their candidates
    # completes a copy, unless the copy must be induced. Those are counted by a binomial.
    n_bulk = 1
    while (
        not induced
        and n_bulk < atom.order - 1
        and n_equivalent[-n_bulk - 1]
        and not links[-n_bulk - 1, -1]
    ):
        n_bulk += 1
    return Plan(
        positions,
        n_bulk,
        induced,
        links,
        _conditions(atom, positions),
        n_equivalent,
        None if atom.vertex_labels is None and not atom.loops else labels,
        int(bool(atom.loops) and not induced),
        np.array(atom.orbit_of, np.int32)[positions],
    )


def search_job(
    host: Host, atom: Atom, induced: bool, per_vertex: bool, labels: NDArray[Any] | None
) -> Job[NDArray[Any]]:
    """The job that counts the copies, in an array of shape (1, 1) or (n_vertices, n_orbits)."""
    matcher = _matcher(atom, induced, per_vertex)

    def run(threads: int, done: Steps | None) -> NDArray[Any]:
        counts = matcher(host.adjacency(atom.layers), threads, _labels(host, atom, labels), done)
        if counts is None:
            raise SubconfError(f"{atom.name!r} has 2^120 copies or more, which is past the limit")
        return counts

    if host.graph.directed or not is_plain_clique(atom):
        steps, _ = search_size(host, atom, induced, labels)
        step = _STEP_SECONDS * host.slowdown
        omitted = (
            () if steps else (lambda: step * search_size(host, atom, induced, labels, True)[0],)
        )
        return Job(run, step * steps, steps, omitted)
    # Cliques are counted by pivoting, whose steps are at most the subsets of a vertex's higher
    # neighbours. There are at most sqrt(2m) of those.
    n_edges = len(host.graph.edges)
    if (2 * n_edges) ** (min(atom.order - 1, 20) / 2) * _CLIQUE_STEP_SECONDS < QUICK_SECONDS:
        return Job(run)
    steps = clique_steps(host.adjacency(), atom.order, _CLIQUE_PATHS)
    return Job(run, _CLIQUE_STEP_SECONDS * steps, steps)


def listing_job(
    host: Host, atom: Atom, induced: bool, labels: NDArray[Any] | None, most: int
) -> Job[NDArray[np.int32] | None]:
    """The job that lists a row of vertices for each copy, or None if there are more than `most`."""
    matcher, is_triangle = _matcher(atom, induced, False), atom.order == 3 and is_plain_clique(atom)

    def run(threads: int, done: Steps | None) -> NDArray[np.int32] | None:
        lists = host.triangle_adjacency() if is_triangle else host.adjacency(atom.layers)
        return matcher.copies(lists, threads, _labels(host, atom, labels), most, done)

    if is_triangle and not host.may_have_cliques(3, _SURELY_MORE * most):
        return Job(run)
    steps, copies = search_size(host, atom, induced, labels)
    if copies > _SURELY_MORE * most:
        return Job(lambda threads, done: None)
    return Job(run, 2 * _STEP_SECONDS * steps, 2 * steps)  # It searches twice.


def weighing_job(host: Host, atom: Atom, induced: bool, labels: NDArray[Any] | None) -> Job[float]:
    """The job that sums the geometric mean of the absolute weights of each copy's edges."""
    matcher = _matcher(atom, induced, False)

    def run(threads: int, done: Steps | None) -> float:
        lists, roots = (
            host.adjacency(atom.layers),
            host.roots_of_weights(atom.layers, atom._n_edges),
        )
        return matcher.weigh(lists, threads, _labels(host, atom, labels), roots, done)

    steps, _ = search_size(host, atom, induced, labels)
    return Job(run, 2 * _STEP_SECONDS * steps, steps)


def list_copies(
    graph: Graph, atom: Atom, induced: bool, labels: NDArray[Any] | None, most: int, threads: int
) -> NDArray[np.int32] | None:
    """Run `listing_job`, however long it takes."""
    return listing_job(Host(graph), atom, induced, labels, most).run(threads, None)


def is_plain_clique(atom: Atom) -> bool:
    """Whether the atom is a triangle or a larger clique, undirected and with nothing added."""
    plain = not (atom.directed or atom.layered or atom.loops or atom.vertex_labels)
    return plain and atom.order > 2 and atom._n_edges == atom.order * (atom.order - 1) // 2


def search_size(
    host: Host, atom: Atom, induced: bool, labels: NDArray[Any] | None, even_if_quick: bool = False
) -> tuple[float, float]:
    """Estimate a search's steps and the copies that it finds, as `estimated_steps` says."""
    copies = 0.0

    def from_paths(n_paths: int) -> float:
        nonlocal copies
        lists, codes = host.adjacency(atom.layers), _labels(host, atom, labels)
        steps, copies = _matcher(atom, induced, False).estimate(lists, codes, n_paths)
        return steps

    return estimated_steps(host, atom.order, from_paths, _is_connected(atom), even_if_quick), copies


_is_connected = lru_cache(1024)(is_connected)


def _with_loops(labels: NDArray[np.int32], loops: Iterable[int]) -> NDArray[np.int32]:
    labels = 2 * labels
    labels[np.fromiter(loops, np.intp)] += 1
    return labels


def _labels(host: Host, atom: Atom, labels: NDArray[Any] | None) -> NDArray[np.int32] | None:
    """Number the labels of the vertices as `plan` does, if the atom has labels or loops."""
    codes = None
    if atom.vertex_labels is not None and labels is not None:
        codes = renumbered(*encode(labels), atom.vertex_labels)
    if not atom.loops:
        return codes
    blank = np.zeros(host.graph.n_vertices, np.int32)
    return _with_loops(blank if codes is None else codes, host.graph.loops)


def _matcher(atom: Atom, induced: bool, per_vertex: bool) -> Matcher:
    return _cached_matcher(atom, atom.edges, atom.vertex_labels, induced, per_vertex)


@lru_cache(1024)
def _cached_matcher(
    atom: Atom, edges: object, labels: object, induced: bool, per_vertex: bool
) -> Matcher:
    """Isomorphic atoms compare equal even if they number their positions differently, and their
    kernels must differ. `edges` and `labels` are there only to tell them apart in the cache's key.
    """
    return Matcher(plan(atom, induced), per_vertex)


def _numbered(values: Iterable[Hashable]) -> dict[Hashable, int]:
    return {value: i for i, value in enumerate(dict.fromkeys(values))}


def _search_order(links: NDArray[np.uint32], class_of: dict[int, int]) -> list[int]:
    """Choose the order in which the search fills the positions.

    It starts at a position of the highest degree. The next is always the one with the most
    neighbours among those already filled, since it has the fewest candidates. Ties go to the higher
    degree, which leaves the leaves for last, and then to a position that is equivalent to the last
    one. `class_of` gives equivalent positions the same number.
    """
    joined = links != 0
    order = [int(joined.sum(axis=1).argmax())]

    def priority(v: int) -> tuple[int, int, bool]:
        return (joined[v, order].sum(), joined[v].sum(), class_of[v] == class_of[order[-1]])

    while len(order) < len(links):
        order.append(max((v for v in range(len(links)) if v not in order), key=priority))
    return order


def _conditions(atom: Atom, positions: list[int]) -> NDArray[np.uint8]:
    """Return the symmetry-breaking conditions of Grochow and Kellis (RECOMB 2007).

    Entry [i, j] is 1 if step i must take a lower vertex than step j. Each step must take the lowest
    vertex in its orbit under the symmetries that fix the positions of the earlier steps. Exactly
    one of the ways to map the atom onto a copy meets all of these conditions.
    """
    below = np.zeros((atom.order, atom.order), np.uint8)
    marks = [(label, -1) for label in atom.vertex_labels or (None,) * atom.order]
    for step, position in enumerate(positions):
        orbits = symmetry(atom.order, atom.edges, atom.directed, marks).orbits
        if len(orbits) == atom.order:
            break
        orbit = next(orbit for orbit in orbits if position in orbit)
        below[step, [positions.index(other) for other in orbit if other != position]] = 1
        marks[position] = (None, step)
    return below
