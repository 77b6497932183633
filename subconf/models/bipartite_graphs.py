"""Bipartite graphs, and their one-mode projection."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from subconf._core.arrays import run_sums
from subconf._core.pools import gather
from subconf._core.progress import shows_progress
from subconf._core.runtime import whole_number
from subconf._core.sorting import sort_pairs
from subconf.ensembles.constraints.arrays import (
    FIXED,
    MAX_DEGREE,
    Constraints,
    checked_counts,
    checked_sums,
)
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.errors import SubconfError
from subconf.models.bipartite_input import side_by_side
from subconf.models.cliques import cliques_of_sizes, distinguishable_hyperedges
from subconf.models.common import Either, ensemble
from subconf.structure.arrays import check_amounts, frozen, starts, vertex_count
from subconf.structure.atom import shared_atom
from subconf.structure.atom_table import AtomFamily, AtomTable, atom_table
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.grouping import sorting
from subconf.structure.names import describe_vertex
from subconf.structure.vertex_values import vertex_values

__all__ = ["bipartite", "one_mode"]

# The one atom joins block 0 to block 1, and each end draws on the pool of its block.
_SIDES, _BOTH_FIXED = np.array([0, 1], np.int32), np.array([FIXED, FIXED], np.int8)
_ACROSS = AtomTable([AtomFamily(shared_atom(((0, 1),), False, (0, 1)), _SIDES[None])])


def bipartite(
    top_degrees: ArrayLike,
    bottom_degrees: ArrayLike,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random bipartite graphs with a given degree for every vertex.

    Parameters
    ----------
    top_degrees, bottom_degrees : array_like, shapes (n_top,) and (n_bottom,)
        The degrees on each side, with equal sums. The top side is the vertices 0 to n_top - 1, and
        is block 0 of the model.
    canonical : bool, default False
        If True, the degrees hold only on average (the BiCM), and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        Forbid copies to share an edge, which single edges never do, so it has no effect here. It
        cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex, the top ones first.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec. V.3
       and Eq. 48.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.bipartite([2, 1], [1, 1, 1]).sample(rng=0).project().degrees().tolist()
    [2, 1, 1, 1, 1]
    """
    degrees, blocks, names = side_by_side(top_degrees, bottom_degrees, names)
    n_vertices, whole = vertex_count(len(degrees)), not canonical
    check_amounts(
        degrees,
        lambda v: f"the degree of {describe_vertex(v, names)}",
        whole=whole,
        limit=MAX_DEGREE,
    )
    pool_start, vertices, amounts, _ = gather([(0, blocks, None, degrees)], 2, whole)
    constraints = Constraints(
        _ACROSS,
        checked_counts(_ACROSS, run_sums(amounts, pool_start[:2]), whole),
        _SIDES,
        _BOTH_FIXED,
        pool_start,
        vertices,
        amounts,
        n_vertices,
        names,
        blocks,
    )
    return ensemble(canonical, multi, disjoint, constraints=checked_sums(constraints))


@shows_progress("Listing the hyperedges")
def one_mode(
    graph: GraphLike | Configuration, keep: int | ArrayLike, *, distinguishable: bool = False
) -> Configuration:
    """Turn a bipartite graph into a hypergraph on one of its sides.

    Each vertex of the other side becomes a clique on its neighbours. For example, each paper
    becomes a clique of its authors.

    Parameters
    ----------
    graph : graph or Configuration
        The bipartite graph.
    keep : int or array_like of bool
        The side to keep: a mask of its vertices, or their number if they come first.
    distinguishable : bool, default False
        If True, the clique of the other side's i-th vertex gets the label i, as in `hypergraph`.
        Only then does ``from_configuration(..., "total")`` give the same ensemble as `bipartite`.

    Returns
    -------
    Configuration
        The cliques, with repeats kept. Its ``project()`` is the one-mode projection.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       V.3.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.one_mode(sc.Graph([(0, 3), (1, 3), (2, 3), (2, 4)]), keep=3)
    <Configuration on 3 vertices: 1 clique-1, 1 triangle>
    """
    graph = graph.project() if isinstance(graph, Configuration) else as_topology(graph)
    if isinstance(keep, Iterable):
        kept = np.array(vertex_values(keep, graph, "truth values").tolist())
    else:
        kept = np.arange(graph.n_vertices) < whole_number(keep, "the number of vertices to keep")
    if kept.dtype != bool or kept.shape != (graph.n_vertices,):
        raise SubconfError(f"keep must be a number, or {graph.n_vertices} truth values")
    first, second = graph.edges.T
    first_kept = kept.take(first)
    if len(inside := (first_kept == kept.take(second)).nonzero()[0]):
        ends = (describe_vertex(end, graph.names) for end in graph.edges[inside[0]].tolist())
        raise SubconfError(f"{' and '.join(ends)} are joined, but lie on the same side")
    # Each side is numbered from 0. Arcs and layers may join the same pair more than once.
    n_kept, before = int(np.count_nonzero(kept)), starts(kept).astype(np.int32)
    member, group = np.where(first_kept, first, second), np.where(first_kept, second, first)
    group, member, _, distinct = sort_pairs(group - before.take(group), before.take(member), False)
    if not distinct:
        new = (np.diff(group, prepend=-1) != 0) | (np.diff(member, prepend=-1) != 0)
        group, member = group[new], member[new]
    sizes = np.bincount(group)
    slots = member.take(sorting(sizes.take(group)))
    if distinguishable:
        atoms = distinguishable_hyperedges(sizes)
        counts = np.ones(len(atoms), np.int64)
    else:
        copies = cliques_of_sizes(sizes)
        atoms, counts = atom_table(copies), np.array(list(copies.values()), np.int64)
    names = None if graph.names is None else frozen(graph.names[kept])
    return Configuration._trusted(atoms, counts, slots, n_kept, names)
