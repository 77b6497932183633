"""Find the atoms that a graph is made of."""

from __future__ import annotations

from collections.abc import Iterable

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator
from subconf.inference.block_fits import block_fits
from subconf.inference.cover_fits import cover_fits
from subconf.inference.fit import Fit, by_length
from subconf.inference.options import (
    check_find_blocks,
    check_time_for_blocks,
    checked_options,
    is_only_cliques,
)
from subconf.structure.catalogue import AtomLike
from subconf.structure.convert import GraphLike, as_topology

__all__ = ["Fit", "decompose"]


@shows_progress("Finding atoms")
def decompose(
    graph: GraphLike,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    max_order: int | None = None,
    constrain: str | None = None,
    rng: Seed = None,
    *,
    find_blocks: bool | None = None,
    effort: float = 1.0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Fit:
    """Find the atoms that describe a graph most briefly, and cover the graph with their copies.

    The search minimises `description_length` by simulated annealing. Copies may share edges.

    Parameters
    ----------
    graph : graph
        A `Graph`, or anything that `as_graph` takes. If it has layers, an atom may have edges in
        several of them.
    atoms : Atom, str, sequence of them, or "cliques", optional
        The atoms that may be used besides the single edge. By default, any connected atom may.
        One without layers may lie in any one layer.
        With "cliques" there is no search: cliques that share no edge are taken greedily, starting
        from the largest.
    max_order : int, optional
        The most vertices that an atom may have.
    constrain : {"orbit", "atom", "total", "directed", "counts"}, optional
        Which degree sequences the model keeps, as in `description_length`. The default is
        whichever gives the shortest description, or "orbit" if `atoms` is "cliques".
    rng : int, numpy.random.Generator or None, optional
        The source of randomness. A seed gives the same cover on every run.
    find_blocks : bool, optional
        Whether to search for blocks too, and to use them if they shorten the description. By
        default, that is done only if the cover has a large irregular atom that occurs once, since
        such an atom may really be a block, and if the graph has at most 250,000 edges.
    effort : float, default 1.0
        A factor on the length of the search, which otherwise follows the size of the graph. Past
        about 150,000 edges each edge gets less, so a higher effort may then shorten the result.
    threads : int, optional
        By default all usable cores. It does not change the result.
    progress : bool, optional
        Whether a long search shows its progress. By default it does, if standard error is a
        terminal.

    Returns
    -------
    Fit
        The shortest cover found, which need not be the shortest there is. Unless `atoms` is
        "cliques", its description is never longer than that by single edges alone.

    Notes
    -----
    The method follows [1]_, with the changes that `description_length` lists.

    References
    ----------
    .. [1] A. E. Wegner and S. C. Olhede, "Nonparametric inference of higher order interaction
       patterns in networks", Communications Physics 7, 258 (2024). arXiv:2403.15635.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.Microcanonical(counts={"edge": 100, "clique-4": 30}, n_vertices=300)
    >>> sc.decompose(model.sample(rng=1).project(), rng=1, effort=0.1).cover
    <Configuration on 300 vertices: 100 edge, 30 clique-4>
    """
    graph = as_topology(graph)
    if constrain is None and is_only_cliques(atoms):
        constrain = "orbit"
    options = checked_options(graph, atoms, max_order, constrain, effort, threads, progress)
    rng = generator(rng)
    check_find_blocks(find_blocks)
    if find_blocks:
        check_time_for_blocks(2 * graph.n_edges, options)
    fit = cover_fits(graph, options, rng, every=False)[0]
    fit = by_length([fit, *block_fits(graph, fit, options, rng, find_blocks)])[0]
    fit.cover.vertex_attributes = dict(graph.vertex_attributes)
    return fit
