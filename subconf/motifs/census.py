"""The census: the counts of all connected motifs of one size, by formulas.

The kernels in csrc/motifs/census return *terms*: sums that are cheap to compute, such as that of
d(u) d(v) over the edges. Each term is a fixed linear combination of the counts of the connected
motifs up to that size, and there are as many terms as motifs. The coefficients are not written down
anywhere. We run the kernel on each motif itself, whose counts are known. That gives a square
matrix, whose inverse turns the terms of any graph into its counts. Counts per vertex work in the
same way, with a term for each orbit.

The *code* of a small graph is its adjacency matrix packed into an integer. Each pair of positions
has one bit, or two if the graph is directed.
"""

from __future__ import annotations

from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.counters import Adjacency
from subconf._core.motifs import Census
from subconf._core.runtime import require_memory
from subconf.motifs.host import Host
from subconf.motifs.jobs import QUICK_SECONDS, Job
from subconf.motifs.matching import search_size
from subconf.motifs.motif_list import orbits_in
from subconf.structure.atom import Atom
from subconf.structure.catalogue import clique, connected
from subconf.structure.graph import Graph

MAX_SIZE = {False: 5, True: 4}  # The largest motifs, keyed by whether the graph is directed.
_DENOMINATOR = 720  # A common denominator of the entries of all the inverse matrices.
# The formulas' seconds for each step that a search for cliques would take, keyed by the motifs'
# size and by whether the graph is directed. They were measured on dense random graphs.
_CLIQUE_STEP = {
    (3, False): 0.3e-9,
    (3, True): 1e-9,
    (4, False): 0.06e-9,
    (4, True): 0.2e-9,
    (5, False): 0.3e-9,
}
# Their seconds for each neighbour of each edge's end of lower degree. The sizes that are left out
# take about as long as reading the graph.
_NEIGHBOUR_STEP = {(4, False): 0.5e-9, (5, False): 15e-9}
_WORTH_ESTIMATING = 600  # Seconds.


def formula_job(host: Host, size: int, induced: bool, per_vertex: bool) -> Job[NDArray[Any]]:
    """The job that counts the motifs of `connected(size, graph.directed)`, a column for each.

    There is one row. With `per_vertex`, there is a row for each vertex and a column for each orbit.
    """
    graph = host.graph
    kernel, n_terms = _census(size, graph.directed, induced, per_vertex)
    # In bytes: the adjacency lists, and per vertex 8 for each term and 8 for each result.
    need = (16 * n_terms * per_vertex + 40) * graph.n_vertices + 16 * len(graph.edges)
    require_memory(need, "counting these motifs")
    lists = host.triangle_adjacency if size <= 3 else host.adjacency
    seconds = _seconds(host, size, _WORTH_ESTIMATING)

    def omitted() -> float:
        step = _NEIGHBOUR_STEP.get((size, graph.directed))
        cliques = 0.0 if seconds else _seconds(host, size, QUICK_SECONDS)
        return cliques + (step * host.slowdown * host.shorter_lists() if step else 0.0)

    return Job(lambda threads, _: kernel(lists(), threads), seconds, omitted=(omitted,))


def count_by_formulas(
    graph: Graph, size: int, induced: bool, per_vertex: bool, threads: int
) -> NDArray[Any]:
    """Run `formula_job`, however long it takes."""
    return formula_job(Host(graph), size, induced, per_vertex).run(threads, None)


def has_formula(atom: Atom, directed: bool) -> bool:
    """Whether the formulas count this atom in a graph that is directed or not."""
    if atom.vertex_labels is not None or not 2 <= atom.order <= MAX_SIZE[directed]:
        return False
    return atom in _indices(atom.order, directed)


def formula_columns(atom: Atom, per_vertex: bool) -> list[int]:
    """The columns of an atom that the formulas count, in the order of its own orbits."""
    indices = _indices(atom.order, atom.directed)
    if not per_vertex:
        return [indices[atom]]
    *before, listed = list(indices)[: indices[atom] + 1]
    first = sum(len(motif.orbits) for motif in before)
    return [first + orbit for orbit in orbits_in(atom, listed)]


@cache
def _indices(size: int, directed: bool) -> dict[Atom, int]:
    return {motif: i for i, motif in enumerate(connected(size, directed))}


def formula_seconds(graph: Graph, size: int, worth: float = _WORTH_ESTIMATING) -> float:
    """Estimate the time of `formula_job`, or return 0 if it cannot be `worth` seconds.

    Only a large, dense core makes it that long, and the time then follows the number of cliques.
    """
    return _seconds(Host(graph), size, worth)


def _seconds(host: Host, size: int, worth: float) -> float:
    graph = host.graph
    step = _CLIQUE_STEP.get((size, graph.directed))
    if step is None or not host.may_have_cliques(size, worth / step):
        return 0.0
    plain = Host(Graph._trusted(graph.edges, graph.n_vertices, False)) if graph.directed else host
    return step * search_size(plain, clique(size), False, None)[0]


@cache
def _census(size: int, directed: bool, induced: bool, per_vertex: bool) -> tuple[Census, int]:
    """Return a kernel that has the inverse matrix built in, and its number of terms."""
    motifs = _motifs_up_to(size, directed)
    columns = _columns(size, directed, per_vertex)
    table = columns if directed else None
    width = sum(len(motif.orbits) for motif in motifs)
    identity = np.eye(width, dtype=np.int64)
    # With the identity as its weights, a kernel returns the terms themselves.
    raw = Census(size, table, identity, np.ones(width, np.int64), per_vertex)

    # The linear system has an equation for each motif, or for one vertex of each of its orbits.
    # `terms` holds what the kernel gives there, and `counts` what the answer must be.
    rows = [
        (motif, [orbit[0] for orbit in motif.orbits] if per_vertex else [0]) for motif in motifs
    ]
    terms = np.vstack([raw(Adjacency(_edges(x), x.order, directed), 1)[roots] for x, roots in rows])
    n_smaller = sum(len(roots) for motif, roots in rows if motif.order < size)
    counts = np.eye(len(terms))
    if not induced:
        spanning = (_spanning(motif, columns)[:, roots].T for motif, roots in rows)
        counts[:] = [np.bincount(row, minlength=len(terms)) for part in spanning for row in part]

    # For totals the kernel fills only one term of each motif, and leaves the others at zero.
    used = terms.any(axis=0)
    weights = np.zeros((width, len(terms) - n_smaller), np.int64)
    weights[used] = _solve(terms[:, used], _DENOMINATOR * counts[:, n_smaller:])
    common = np.gcd(np.gcd.reduce(weights), _DENOMINATOR)
    return Census(size, table, weights // common, _DENOMINATOR // common, per_vertex), width


def _motifs_up_to(size: int, directed: bool) -> list[Atom]:
    return [motif for order in range(2, size + 1) for motif in connected(order, directed)]


def _edges(motif: Atom) -> NDArray[np.int32]:
    return np.array(motif.edges, np.int32)


def _solve(matrix: NDArray[np.int64], targets: NDArray[np.float64]) -> NDArray[np.float64]:
    """Solve a sparse linear system whose solution is in integers, by Gauss-Jordan elimination.

    `numpy.linalg.solve` would start the threads of the BLAS library, which then busy-wait for
    longer than most counts take.
    """
    n, system = len(matrix), np.hstack([matrix, targets])
    for column in range(n - 1, -1, -1):  # The terms of large motifs are the sparsest.
        pivot = np.abs(system[: column + 1, column]).argmax()
        system[[column, pivot]] = system[[pivot, column]]
        row = system[column] / system[column, column]
        touched = np.flatnonzero(system[:, column])
        system[touched] -= system[touched, column, None] * row
        system[column] = row
    solution = np.rint(system[:, n:])
    if not np.abs(solution - system[:, n:]).max() < 1e-3:
        raise ArithmeticError("the terms of the motif census have no exact inverse")
    return solution


@cache
def _bits(order: int, directed: bool) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return every permutation of the positions, and the bits that edges have in a code.

    Entry [p, u, v] of the second array is the bit of the edge (u, v) after permutation p.
    """
    moved = np.array(list(permutations(range(order))))
    u, v = moved[:, :, None], moved[:, None, :]
    dyad = np.maximum(u, v) * (np.maximum(u, v) - 1) // 2 + np.minimum(u, v)
    return moved, 1 << (2 * dyad + (u > v) if directed else dyad)


def _codes(motif: Atom) -> NDArray[np.int64]:
    """Return the motif's code under each permutation of its positions, the identity first."""
    tails, heads = _edges(motif).T
    return _bits(motif.order, motif.directed)[1][:, tails, heads].sum(axis=1)


def _columns(size: int, directed: bool, per_vertex: bool) -> NDArray[np.int16]:
    """Return a table, indexed by code and position, of the column that counts that position.

    The column is that of the position's orbit, or that of the motif for totals. The entry is -1 if
    the code is not that of a connected motif.
    """
    order = MAX_SIZE[directed]
    table = np.full((1 << order * (order - 1) // (1 if directed else 2), order), -1, np.int16)
    first = 0
    for motif in _motifs_up_to(size, directed):
        moved = _bits(motif.order, directed)[0]
        table[_codes(motif)[:, None], moved] = first + np.array(motif.orbit_of) * per_vertex
        first += len(motif.orbits) if per_vertex else 1
    return table


def _spanning(motif: Atom, columns: NDArray[np.int16]) -> NDArray[Any]:
    """Return the rows of `columns` for the connected spanning subgraphs of a motif."""
    inside = columns[np.arange(len(columns)) & ~_codes(motif)[0] == 0]
    return inside[inside[:, motif.order - 1] >= 0]
