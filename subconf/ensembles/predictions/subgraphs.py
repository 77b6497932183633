"""Expected subgraph counts, as a sum over the ways in which copies can cover the subgraph.

A *piece* is the connected set of the subgraph's edges that one copy holds, and a *cover* is a set
of pieces that has all of its edges. If the pieces of a cover meet as a tree, its count is
proportional to the number of vertices, N. Each cycle of pieces must close by chance, which divides
the count by N. The sum keeps the covers with the fewest such cycles, and those with one more. The
covers with two more serve to estimate the error.

An induced count follows by inclusion and exclusion over the edges that the subgraph lacks.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from subconf.ensembles.predictions.crowding import highest_rate, scarcity
from subconf.ensembles.predictions.merged_positions import Edge
from subconf.ensembles.predictions.stubs import Stubs
from subconf.ensembles.predictions.tensors import Tensor, check_size, contract
from subconf.errors import SubconfError
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable
from subconf.structure.catalogue import AtomLike

Piece = frozenset[Edge]

MAX_ORDER, MAX_EDGES = 8, 12
_MAX_STEPS = 10**6


class Count(NamedTuple):
    """An expected count, the size of the terms left out, and the part that lies within one copy."""

    value: float
    error: float
    placed: float


def checked_motif(atoms: AtomTable, motif: AtomLike) -> Atom:
    """The motif, if it can be counted in a model with these atoms."""
    motif = atoms.resolve(motif)
    if motif.vertex_labels is not None or not _connected(motif.edges, motif.order):
        raise SubconfError(f"the subgraph {motif.name!r} must be connected and have no labels")
    for quality in ("directed", "layered"):
        if getattr(motif, quality) and not getattr(atoms, quality):
            raise SubconfError(f"the subgraph {motif.name!r} is {quality}, and the model is not")
    known = atoms.layers.tolist()
    for layer in motif.layers:
        if layer not in known:
            listed = ", ".join(map(repr, known))
            raise SubconfError(f"the model has no layer {layer!r}; it has {listed}")
    return motif


def error_per_edge(stubs: Stubs) -> float:
    """A bound on the relative error that each edge brings to a term with several copies."""
    return highest_rate(stubs) + scarcity(stubs)


def subgraph_count(stubs: Stubs, motif: Atom, induced: bool, disjoint: bool | str) -> Count:
    """The expected number of copies of a connected `motif` in the projection."""
    if motif.loops:
        raise SubconfError("the formula does not count subgraphs with loops")
    missing: list[Edge] = []
    if induced and motif.order <= MAX_ORDER:
        pairs = (permutations if motif.directed else combinations)(range(motif.order), 2)
        layers = [(layer,) for layer in stubs.atoms.layers.tolist()] if motif.layered else [()]
        held = {_oriented(edge, motif.directed) for edge in motif.edges}
        missing = [e for pair in pairs for layer in layers if (e := (*pair, *layer)) not in held]
    if motif.order > MAX_ORDER or len(motif.edges) + len(missing) > MAX_EDGES:
        raise SubconfError(
            f"the formula takes up to {MAX_ORDER} vertices and {MAX_EDGES} edges, those that an "
            f"induced subgraph lacks included, and {motif.name!r} has more"
        )
    signs: Counter[Atom] = Counter()
    for size in range(len(missing) + 1):
        for added in combinations(missing, size):
            signs[Atom(motif.edges + added, motif.directed)] += (-1) ** size
    own = _Covers(_Sums(stubs, motif.directed), motif, disjoint)
    leading = next((n for n in range(2 * MAX_EDGES) if any(own.covers([], n))), None)
    if leading is None:
        return Count(0.0, 0.0, 0.0)
    total, placed, joined = _terms(own, signs, leading + 1)
    # One rare atom can make the bound for an edge large. It then applies only to the terms that
    # involve rare atoms, which are those that the common atoms alone do not give.
    error, common = 0.0, stubs.common
    in_one, in_several = abs(placed), joined
    if common is not stubs:
        covers = _Covers(_Sums(common, motif.directed), motif, disjoint)
        _, one, several = _terms(covers, signs, leading + 1)
        error = highest_rate(common) * abs(one) + error_per_edge(common) * several
        in_one, in_several = abs(placed - one), abs(joined - several)
    error += highest_rate(stubs) * in_one + error_per_edge(stubs) * in_several
    error *= len(motif.edges)
    try:
        error += max(own.in_several_copies(leading + 2) - own.in_several_copies(leading + 1), 0)
        # In a dense model, the cover by single edges can matter however many cycles it has.
        if len(motif.edges) - motif.order + 1 > leading + 2:
            error += own.edge_by_edge()
    # The sums for the error are too large to compute, although those for the count were not.
    except SubconfError:
        error = math.inf
    return Count(*(x / motif.automorphisms for x in (max(total, 0.0), error, placed)))


def _terms(own: _Covers, signs: Counter[Atom], cycles: int) -> tuple[float, float, float]:
    """The sum over the signed subgraphs, its part within one copy, and the size of the rest.

    Terms of several copies may cancel in an induced count, while their errors do not. So the last
    number adds them up without their signs.
    """
    total = placed = joined = 0.0
    for atom, sign in signs.items():
        covers = own if atom == own.motif else _Covers(own.sums, atom, own.disjoint)
        in_one, in_several = covers.in_one_copy(), covers.in_several_copies(cycles)
        total += sign * (in_one + in_several)
        placed += sign * in_one
        joined += abs(sign) * in_several
    return total, placed, joined


class _Sums:
    """The tensors over pools that covers are made of, each computed once."""

    def __init__(self, stubs: Stubs, directed: bool) -> None:
        self.stubs, self.directed = stubs, directed
        self.most_edges = max((f.merged.atom._n_edges for f in stubs.families), default=0)
        self.placements = cache(self._placements)
        self.meetings = cache(self._meetings)

    def _placements(
        self, order: int, present: tuple[Edge, ...], absent: tuple[Edge, ...]
    ) -> Tensor | None:
        """How often the copies hold a pattern, by the pool of each of its vertices."""
        axes, parts, size = tuple(range(order)), [], 0
        for merged, counts, pools in self.stubs.families:
            classes, ways = merged.embeddings(order, present, absent, self.directed)
            if not len(ways):
                continue
            # Classes that share a pool in every atom of the family need only one entry.
            first: dict[bytes, int] = {}
            alike = np.array([first.setdefault(own.tobytes(), i) for i, own in enumerate(pools.T)])
            _, classes, ways = Tensor(axes, alike[classes], ways).merged()
            check_size(size := size + len(counts) * len(ways))
            parts.append((pools[:, classes].reshape(-1, order), np.outer(counts, ways).ravel()))
        if not parts:
            return None
        places, values = map(np.concatenate, zip(*parts, strict=True))
        return Tensor(axes, places, values).merged()

    def _meetings(self, n: int) -> Tensor:
        """The number of ways to pick `n` distinct stubs of one vertex, by their pools."""
        stubs = self.stubs
        check_size((np.diff(stubs.degrees.indptr) ** float(n)).sum())
        kind, values = np.arange(len(stubs.sizes)), stubs.sizes
        at = np.empty((len(kind), 0), np.int32)
        for _ in range(n):
            picks = stubs.degrees[kind].tocoo()
            kind, at, pool = kind[picks.row], at[picks.row], picks.col
            taken = stubs.fixed[pool] * (at == pool[:, None]).sum(axis=1)
            at, values = np.column_stack([at, pool]), values[picks.row] * (picks.data - taken)
        return Tensor(tuple(range(n)), at, values).merged()


class _Covers:
    """The covers of one subgraph by copies of the model's atoms."""

    def __init__(self, sums: _Sums, motif: Atom, disjoint: bool | str) -> None:
        self.sums, self.motif, self.disjoint, self.steps = sums, motif, disjoint, 0
        self.edges = [_oriented(edge, motif.directed) for edge in motif.edges]
        self.pieces: dict[Piece, Tensor] = {}
        for size in range(min(len(self.edges), sums.most_edges)):
            for piece in filter(_connected, combinations(self.edges, size + 1)):
                vertices = sorted(_vertices(piece))
                local = {
                    edge: (vertices.index(edge[0]), vertices.index(edge[1]), *edge[2:])
                    for edge in self.edges
                    if edge[0] in vertices and edge[1] in vertices
                }
                # A piece is all that its copy holds of the subgraph, so none is counted twice.
                present = tuple(local.pop(edge) for edge in piece)
                if tensor := sums.placements(len(vertices), present, tuple(local.values())):
                    self.pieces[frozenset(piece)] = tensor._replace(axes=tuple(vertices))

    def in_one_copy(self) -> float:
        """The expected one-to-one maps of the subgraph into a single copy."""
        whole = self.pieces.get(frozenset(self.edges))
        return 0.0 if whole is None else float(whole.values.sum())

    def edge_by_edge(self) -> float:
        """The expected maps in which every edge lies in a copy of its own."""
        pieces = [self.pieces.get(frozenset([edge])) for edge in self.edges]
        held = [piece for piece in pieces if piece is not None]
        return self._expected(held) if len(held) == len(pieces) else 0.0

    def in_several_copies(self, cycles: int) -> float:
        """The expected maps into two or more copies, whose pieces form at most so many cycles."""
        directed, everything = self.motif.directed, set(self.edges)
        images = (
            {e: _oriented((to[e[0]], to[e[1]], *e[2:]), directed) for e in self.edges}
            for to in permutations(range(self.motif.order))
        )
        symmetries = [image for image in images if set(image.values()) == everything]
        total, seen = 0.0, set()
        for cover in self.covers([], cycles):
            if len(cover) > 1 and frozenset(cover) not in seen:
                alike = {
                    frozenset(frozenset(map(image.__getitem__, piece)) for piece in cover)
                    for image in symmetries
                }
                seen |= alike
                total += len(alike) * self._expected([self.pieces[piece] for piece in cover])
        return total

    def covers(self, chosen: list[Piece], cycles: int) -> Iterator[list[Piece]]:
        """The covers that extend `chosen`, with at most so many more cycles of pieces."""
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise SubconfError(
                f"the atoms cover {self.motif.name!r} in too many ways for the formula"
            )
        holders = Counter(edge for piece in chosen for edge in piece)
        needed = all if self.disjoint else any  # No piece may be superfluous.
        if not all(needed(holders[edge] == 1 for edge in piece) for piece in chosen):
            return
        dyads = [dyad for piece in chosen for dyad in {frozenset(edge[:2]) for edge in piece}]
        if self.disjoint == "dyads" and len(set(dyads)) < len(dyads):
            return
        if len(holders) == len(self.edges):
            yield chosen
            return
        covered = _vertices(holders) or {0}
        bare = next(e for e in self.edges if e not in holders and covered.intersection(e[:2]))
        for piece, tensor in self.pieces.items():
            if bare in piece and (closed := len(covered.intersection(tensor.axes)) - 1) <= cycles:
                yield from self.covers([*chosen, piece], cycles - closed)

    def _expected(self, pieces: list[Tensor]) -> float:
        holders = Counter(vertex for piece in pieces for vertex in piece.axes)
        network = []
        for i, (vertices, at, values) in enumerate(pieces):
            shared = [column for column, vertex in enumerate(vertices) if holders[vertex] > 1]
            chance = self.sums.stubs.share[at[:, shared]].prod(axis=1)
            axes = tuple((i, vertices[column]) for column in shared)
            network.append(Tensor(axes, at[:, shared], values * chance))
        for vertex, n in holders.items():
            if n > 1:
                axes = tuple((i, vertex) for i, piece in enumerate(pieces) if vertex in piece.axes)
                network.append(self.sums.meetings(n)._replace(axes=axes))
        return contract(network)


def _vertices(edges: Iterable[Edge]) -> set[int]:
    return {end for edge in edges for end in edge[:2]}


def _oriented(edge: Edge, directed: bool) -> Edge:
    return edge if directed else (*sorted(edge[:2]), *edge[2:])


def _connected(edges: tuple[Edge, ...], order: int | None = None) -> bool:
    """Whether the edges are in one piece, which has `order` vertices if that is given."""
    reached, size = set(edges[0][:2] if edges else ()), 0
    while size < len(reached):
        size = len(reached)
        for u, v, *_ in edges:
            if u in reached or v in reached:
                reached |= {u, v}
    return size == (order or len(_vertices(edges)))
