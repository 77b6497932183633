"""Count undirected atoms along tree decompositions, without listing their copies.

The number of copies of an atom is a weighted sum of the numbers of *homomorphisms* of a few small
graphs: maps into the network that keep the edges, and may use a vertex twice. Those numbers split
into products at every separator, so a hub's billions of stars cost one power of its degree. The
kernels in csrc/motifs/decomposition find the weights, plan the count and carry it out. Atoms that
are counted in one call share most of the work.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.decomposition import Program, expand
from subconf._core.progress import Steps
from subconf._core.runtime import memory_limit, require_memory
from subconf.errors import SubconfError
from subconf.motifs.host import Host
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.connectedness import is_connected
from subconf.structure.graph import Graph

MAX_ORDER = 8  # The same as SC_MAX_SHAPE in csrc/motifs/decomposition/shape.h.
_MAX_LABELS = 254  # A label is a byte. 0 means any label, and one more stands for all unused ones.
_MAX_SHAPES = 8000  # The most graphs whose homomorphisms one count may need.
_MAX_PLANNING_SECONDS = 0.75  # A hopeless count must be known as one within a second.
_PLANNING_SECONDS = 1e-4  # For a graph of 6 vertices. Each further one makes it 8 times as long.
SECONDS_PER_STEP = 1.5e-9  # As bench/decomposition.py measures it.
_MEMORY_SHARE = 0.5  # A count that needs more of the memory is left to the other methods.
_STEPS_PER_VALUE = 10  # The cost of storing a value for a vertex or an edge, and reading it out.
# The values of about so many vertices fit in the processor's cache. For any other, each formula
# waits so long at each edge.
_CACHED_VERTICES, _WAIT_SECONDS = 150_000, 30e-9


class _Plan:
    """The sums that `expand` found, and the program for them, which is made on first use."""

    def __init__(
        self,
        shapes: NDArray[np.uint8],
        summands: NDArray[np.int64],
        divisors: Sequence[int],
        rooted: bool,
    ) -> None:
        self._arguments = shapes, summands, np.array(divisors, np.int64), rooted
        self.width = len(divisors)
        orders = np.count_nonzero(shapes[:, 0], axis=1)
        self.planning_seconds = _PLANNING_SECONDS * float((8.0 ** (orders - 6)).sum())

    @cached_property
    def program(self) -> Program:
        return Program(*self._arguments)


class _Job(NamedTuple):
    """A count that is ready to run. It has no plan if no atom can occur."""

    plan: _Plan | None
    labels: NDArray[np.uint8]  # The number of each vertex's label.


def can_decompose(atom: Atom) -> bool:
    """Whether an atom is small enough, undirected, connected, and without layers and loops."""
    plain = not (atom.directed or atom.layered or atom.loops)
    return plain and 2 <= atom.order <= MAX_ORDER and is_connected(atom)


def count_by_decomposition(
    host: Host,
    atoms: Sequence[Atom],
    induced: bool,
    per_vertex: bool,
    labels: NDArray[Any] | None,
    threads: int,
    done: Steps | None = None,
) -> NDArray[Any]:
    """Return one row of counts, with a column for each atom.

    With `per_vertex`, there is a row for each vertex and a column for each orbit of each atom. The
    graph must be undirected, and `can_decompose` must accept every atom. `labels` has the label of
    each vertex, if an atom has labels. `done` counts the steps, of about `SECONDS_PER_STEP` each.
    """
    job = _job(host, atoms, induced, per_vertex, labels)
    if isinstance(job, str):
        raise SubconfError(f"these motifs cannot be counted together: {job}")
    width = sum(len(atom.orbits) for atom in atoms) if per_vertex else len(atoms)
    if job.plan is None:
        return np.zeros((host.graph.n_vertices if per_vertex else 1, width), np.int64)
    require_memory(_bytes(host.graph, job.plan, per_vertex, threads), "counting these motifs")
    return job.plan.program(host.adjacency(), threads, job.labels, done)


def decomposition_seconds(
    host: Host,
    atoms: Sequence[Atom],
    induced: bool,
    per_vertex: bool,
    labels: NDArray[Any] | None,
    to_beat: float = math.inf,
) -> float:
    """Estimate the time of `count_by_decomposition` on one thread, or infinity if it would refuse.

    The estimate counts steps in a sample of the work, and reads no clock. It leaves out the
    planning, which it does itself. If that alone would take `to_beat` seconds, it is infinite.
    """
    job = _job(host, atoms, induced, per_vertex, labels)
    if isinstance(job, str):
        return math.inf
    if job.plan is None:
        return 0.0
    if job.plan.planning_seconds >= to_beat:
        return math.inf
    graph, program = host.graph, job.plan.program
    if _bytes(graph, job.plan, per_vertex, 1) > _MEMORY_SHARE * memory_limit():
        return math.inf
    steps = program.steps(host.adjacency(), job.labels)
    return SECONDS_PER_STEP * (steps + _STEPS_PER_VALUE * _stored_values(graph, program))


def waiting_seconds(
    host: Host,
    atoms: Sequence[Atom],
    induced: bool,
    per_vertex: bool,
    labels: NDArray[Any] | None,
) -> float:
    """The waits on memory, which `decomposition_seconds` leaves out as they are no steps.

    In a large, sparse graph they take most of the time.
    """
    if not (share := host.uncached_share(_CACHED_VERTICES)):
        return 0.0
    job = _job(host, atoms, induced, per_vertex, labels)
    if isinstance(job, str) or job.plan is None:
        return 0.0
    return _WAIT_SECONDS * share * job.plan.program.sizes[0] * host.graph.n_edges


def _bytes(graph: Graph, plan: _Plan, per_vertex: bool, threads: int) -> int:
    """The stored values, the lists of neighbours and their bit sets, the results, and each thread's
    workspace with an index for about one formula in ten."""
    n_formulas, n_shapes, _, _ = plan.program.sizes
    need = 16 * _stored_values(graph, plan.program) + 80 * len(graph.edges)
    need += 8 * (n_shapes + plan.width) * (graph.n_vertices if per_vertex else 1)
    return need + (200 + n_formulas // 2) * graph.n_vertices * threads


def _stored_values(graph: Graph, program: Program) -> int:
    _, _, per_vertex, per_end = program.sizes
    return per_vertex * graph.n_vertices + 2 * per_end * len(graph.edges)


def _job(
    host: Host,
    atoms: Sequence[Atom],
    induced: bool,
    per_vertex: bool,
    labels: NDArray[Any] | None,
) -> _Job | str:
    """Plan a count, or return the reason why it cannot be done."""
    used = dict.fromkeys(label for atom in atoms for label in atom.vertex_labels or ())
    numbers: dict[Hashable, int] = {label: i for i, label in enumerate(used, 1)}
    if len(numbers) > _MAX_LABELS:
        return f"they have more than {_MAX_LABELS} labels"
    graph = host.graph
    codes = np.zeros(graph.n_vertices, np.uint8)
    if not len(graph.edges):
        return _Job(None, codes)
    if host.most_trees(max(atom.order for atom in atoms)) >= 2.0**127:
        return "their counts could pass 2^127"
    joined = np.ones((len(numbers) + 2,) * 2, np.uint8)
    if numbers and labels is not None:
        distinct, index = encode(labels)
        codes = np.array([numbers.get(x, len(numbers) + 1) for x in distinct.tolist()], np.uint8)
        codes = codes[index]
        u, v = codes[graph.edges].T
        joined[1:, 1:] = 0
        joined[u, v] = joined[v, u] = 1
    motifs = []
    for atom in atoms:
        own = tuple([numbers[label] for label in atom.vertex_labels or ()])
        for orbit in atom.orbits if per_vertex else atom.orbits[:1]:
            symmetries = atom.automorphisms // (len(orbit) if per_vertex else 1)
            motifs.append((_packed(atom.edges, own, atom.order, orbit[0]), symmetries))
    plan = _plan(tuple(motifs), induced, per_vertex, joined.tobytes())
    return plan if isinstance(plan, str) else _Job(plan, codes)


@lru_cache(4096)
def _packed(edges: tuple[Any, ...], labels: tuple[int, ...], order: int, root: int) -> bytes:
    """Return an atom as the kernel takes it, with the positions 0 and `root` exchanged."""
    moved = list(range(order))
    moved[0], moved[root] = root, 0
    packed = bytearray(2 * MAX_ORDER)
    for u, v in edges:
        packed[moved[u]] |= 1 << moved[v]
        packed[moved[v]] |= 1 << moved[u]
    for position, label in enumerate(labels):
        packed[MAX_ORDER + moved[position]] = label
    return bytes(packed)


@lru_cache(64)
def _plan(
    motifs: tuple[tuple[bytes, int], ...], induced: bool, rooted: bool, joined: bytes
) -> _Plan | str | None:
    """Plan for packed atoms, each with the number of its symmetries (that fix the root, if any).

    `joined` is the square matrix that says which labels an edge can join. The result is None if no
    atom can occur, and a reason if there is no plan.
    """
    packed, symmetries = zip(*motifs, strict=True)
    shapes = np.frombuffer(b"".join(packed), np.uint8).reshape(-1, 2, MAX_ORDER)
    matrix = np.frombuffer(joined, np.uint8).reshape(math.isqrt(len(joined)), -1)
    expansion = expand(shapes, induced, rooted, matrix, _MAX_SHAPES)
    if expansion is not None and not len(expansion[1]):
        return None
    plan = None if expansion is None else _Plan(*expansion, symmetries, rooted)
    if plan is None or plan.planning_seconds > _MAX_PLANNING_SECONDS:
        return "that needs the counts of too many other graphs"
    return plan
