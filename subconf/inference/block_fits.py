"""Find blocks, alone and together with atoms.

Atoms and blocks can each imitate the other. Without blocks, a cover fills every dense block with
atoms that arose by chance. Without atoms, a block model draws small blocks around triangles and
cliques. So the two searches take turns, and every result is judged by its true length.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import progress_bar
from subconf._core.runtime import draw_seed, ordered_map
from subconf.errors import SubconfWarning
from subconf.inference import priors, tuning
from subconf.inference.block_search import Partition, find_partition
from subconf.inference.cover_fits import cover_fits, edge_variants, safe_margin
from subconf.inference.description_length import mixing_length
from subconf.inference.dissolve import dissolved
from subconf.inference.fit import Fit, by_length, has_atoms
from subconf.inference.options import Options
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.graph import Graph


def block_fits(
    graph: Graph, best: Fit, options: Options, rng: np.random.Generator, wanted: bool | None
) -> list[Fit]:
    """Return the fits with blocks, given the best one without. At most one of them has atoms.

    If `wanted` is None, blocks are sought only if `best` has patches, and are returned only if they
    give a shorter description than it does. In a large graph they are then not sought at all.
    """
    patches = _patches(best.cover) if options.given is None else []
    if not graph.n_edges or not (patches if wanted is None else wanted):
        return []
    if not wanted and graph.n_edges > tuning.MOST_EDGES_FOR_UNASKED_BLOCKS:
        _warn_of_patches(patches, graph)
        return []
    single, cover = as_configuration(graph), dissolved(best.cover, patches, graph)
    bound = math.inf if wanted else best.description_length
    variants = edge_variants(graph, options.variants)
    alone = with_found_blocks(single, variants, options, rng, bound=bound)
    if not has_atoms(best.cover):
        return alone
    both = list[Fit]()
    if has_atoms(cover):
        start = by_length(alone)[0].blocks if alone else None
        both = with_found_blocks(cover, _contenders(best, options), options, rng, start, bound)
    if not alone + both or (guide := by_length(alone + both)[0]).description_length >= bound:
        return []
    assert guide.blocks is not None
    if not options.only_cliques and guide.blocks.max() < tuning.MOST_GUIDING_BLOCKS:
        if not wanted:
            options = options._replace(effort=options.effort * tuning.UNASKED_SEARCH_SHARE)
        guided = cover_fits(graph, options, rng, guide.blocks, every=False)[0]
        if has_atoms(guided.cover):
            variants = _contenders(guided, options)
            both += [guided, *with_found_blocks(guided.cover, variants, options, rng, guide.blocks)]
    return alone + by_length(both)[:1]


def with_found_blocks(
    cover: Configuration,
    variants: Collection[str],
    options: Options,
    rng: np.random.Generator,
    start: NDArray[Any] | None = None,
    bound: float = math.inf,
) -> list[Fit]:
    """Search for the blocks of one cover under each variant. Those that find none are left out.

    With a `bound`, the question is only whether any fit is shorter than that. Then one search is
    made, and its result is left out if it is clearly longer.
    """
    searched = list(variants)[: None if bound == math.inf else 1]
    seeds = {variant: draw_seed(rng) for variant in searched}

    def search(variant: str) -> Partition:
        return find_partition(cover, variant, options.effort, seeds[variant], start)

    first = [variant for variant in searched if variant != "counts"]
    with progress_bar("finding blocks", 0, options.progress):
        results = ordered_map(search, first, max(min(options.threads, len(first)), 1))
        found = {v: own for v, own in zip(first, results, strict=True) if own.blocks.any()}
        fits = [
            _coarsened(Fit(cover, variant, blocks), options.effort, seeds[variant])
            for variant, (blocks, saving) in found.items()
            if bound == math.inf or _least(cover, variant, saving) < bound
        ]
        if "counts" not in variants:
            return fits
        # The length without degrees is quick to compute, so that variant tries all the results.
        partitions = [fit.blocks for fit in fits] + [own.blocks for own in found.values()]
        plain = by_length([Fit(cover, "counts", blocks) for blocks in partitions])
        if "counts" not in searched:
            return fits + plain[:1]
        # If it is far behind on those, it is only a runner-up, and is not worth a search afresh.
        margin = safe_margin(len(cover.slots))
        behind = any(plain[0].description_length > fit.description_length + margin for fit in fits)
        start = plain[0].blocks if behind else start
        seed = seeds["counts"]
        own = find_partition(cover, "counts", options.effort, seed, start, afresh=not behind)
    if own.blocks.any():
        plain = by_length([*plain, Fit(cover, "counts", own.blocks)])
        if searched[0] != "counts":
            rival = (fits or [Fit(cover, first[0], np.zeros(cover.n_vertices, np.int64))])[0]
            plain = [fit for fit in plain if not _only_sorts_degrees(fit, rival)]
    return fits + plain[:1]


def _coarsened(fit: Fit, effort: float, seed: int) -> Fit:
    """Take one block fewer for as long as that lowers the true length, but keep at least two.

    Hubs that stub matching would join more than once seem to the kernel to avoid each other, so it
    may give them a block. Without such hubs, the fit is returned as it is.
    """
    assert fit.blocks is not None
    slots, most = fit.cover.slots, int(fit.blocks.max())
    if np.bincount(slots).max() ** 2 <= len(slots) or not 2 <= most < tuning.MOST_BLOCKS_TO_COARSEN:
        return fit
    blocks = find_partition(fit.cover, fit.constrain, effort, seed, most_blocks=most).blocks
    fewer = Fit(fit.cover, fit.constrain, blocks)
    if not blocks.any() or fewer.description_length >= fit.description_length:
        return fit
    return _coarsened(fewer, effort, seed)


def _only_sorts_degrees(fit: Fit, rival: Fit) -> bool:
    """Return whether a fit without degrees beats one with them only by having blocks for degrees.

    The kernel merges most such blocks. It misses them among the hubs of a dense graph, whose edges
    are not in proportion to their degrees, so this test uses the true entropy.
    """
    assert fit.blocks is not None and rival.blocks is not None
    if fit.blocks.max() <= rival.blocks.max() or fit.description_length > rival.description_length:
        return False
    own, other = (mixing_length(fit.cover, rival.constrain, b) for b in (fit.blocks, rival.blocks))
    return own > other


def _least(cover: Configuration, variant: str, saving: float) -> float:
    """Return a length below that of any blocks whose saving was estimated as `saving`."""
    margin = tuning.BLOCK_SAVING_ERROR * abs(saving) + safe_margin(len(cover.slots))
    return Fit(cover, variant).description_length - saving - margin


def _patches(cover: Configuration) -> list[Atom]:
    """Return the large atoms that occur once and have no regular shape.

    Such an atom is no recurring pattern. It shortens the description only by marking a set of
    vertices as dense, which is what a block does.
    """
    return [
        atom
        for atom, rows in cover.items()
        if len(rows) == 1
        and atom.order > tuning.modest_order(atom.directed)
        and priors.kind_of(atom) == priors.ANY
    ]


def _warn_of_patches(patches: list[Atom], graph: Graph) -> None:
    share = sum(len(atom.edges) for atom in patches) / graph.n_edges
    if share >= tuning.LEAST_PATCHED_SHARE:
        message = (
            f"{share:.0%} of the edges lie in large atoms that occur once, and may really be "
            "blocks; in a graph this large, blocks are sought only with find_blocks=True, or "
            "you can give rank_models blocks of your own"
        )
        warnings.warn(message, SubconfWarning, stacklevel=5)


def _contenders(best: Fit, options: Options) -> list[str]:
    """Return the variant of a fit, and the one without degrees, whose place blocks may take."""
    return [v for v in options.variants if v in (best.constrain, "counts")]
