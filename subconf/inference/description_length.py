"""The description length of a cover.

A cover is described in two parts. The first states a model: its atoms, their counts and its degree
sequences, with the codes in priors.py. The second says which of that model's configurations the
cover is, and its length is the model's entropy.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.ensembles.constraints.from_data import POOLINGS, observed_constraints
from subconf.ensembles.constraints.overlaps import find_clash
from subconf.ensembles.entropy.methods import quick_entropy
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.inference import priors
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.convert import GraphLike, as_topology

__all__ = ["description_length"]


@shows_progress("Computing the description length")
def description_length(
    cover: Configuration | GraphLike,
    constrain: str = "orbit",
    blocks: Iterable[Any] | str | None = None,
) -> float:
    """Compute the number of nats needed to state a cover, given the number of vertices.

    The description first states a model, by its atoms, their counts and its degree sequences. It
    then says which of the model's configurations the cover is, which costs the model's entropy.
    Of two covers of one graph, the one with the shorter description explains it better.

    Parameters
    ----------
    cover : Configuration or graph
        Distinct copies of connected atoms that have no vertex labels. A graph stands for the cover
        by its single edges.
    constrain : {"orbit", "atom", "total", "directed", "counts"}, default "orbit"
        Which degree sequences the model keeps. "orbit" keeps one for each orbit of each atom,
        "atom" one for each atom, and "total" one for the whole cover. "directed" keeps three: for
        the positions that only send arcs, that only receive them, and that do both. "counts" keeps
        none.
    blocks : sequence, mapping or str, optional
        Each vertex's block, or the name of the vertex attribute that holds it. The model then keeps
        the counts for each combination of blocks, and the description states the blocks too.

    Returns
    -------
    float
        The length in nats. Over all covers, ``exp(-length)`` sums to at most 1, up to the error of
        an entropy that has to be estimated.

    Notes
    -----
    This follows [1]_, with three changes. It uses the model's entropy in place of a formula for
    the sparse limit. It pays for the total number of edges, and for the choice of a code for the
    degrees. It prices an atom by its number of vertices, and not by its place in a catalogue.

    References
    ----------
    .. [1] A. E. Wegner and S. C. Olhede, "Nonparametric inference of higher order interaction
       patterns in networks", Communications Physics 7, 258 (2024). arXiv:2403.15635.

    Examples
    --------
    >>> import subconf as sc
    >>> cover = sc.Configuration({"triangle": [(i, i + 1, i + 2) for i in range(0, 30, 3)]}, 30)
    >>> round(sc.description_length(cover)), round(sc.description_length(cover.project()))
    (66, 101)
    """
    if not isinstance(constrain, str) or constrain not in POOLINGS:
        raise SubconfError(f"constrain must be one of {', '.join(POOLINGS)}, not {constrain!r}")
    cover = cover if isinstance(cover, Configuration) else as_topology(cover)
    labels = None if blocks is None else vertex_blocks(blocks, cover)
    cover = as_configuration(cover)
    for atom in cover.atoms.shapes:
        check_atom(atom)
    if clash := find_clash(cover, False):
        name = cover.atoms[clash[0][0]].name
        raise SubconfError(f"the copies of a cover are distinct, and one {name!r} is there twice")
    return cover_length(cover, constrain, labels)


def check_atom(atom: Atom) -> None:
    """Refuse an atom for which the prior has no code."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if atom.vertex_labels is not None:
        raise SubconfError(f"the atoms of a cover have no vertex labels, and {atom.name!r} has")
    if atom.loops:
        raise SubconfError(f"the atoms of a cover have no loops, and {atom.name!r} has")
    ends = np.array([edge[:2] for edge in atom.edges], np.int32).reshape(-1, 2)
    links = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(atom.order, atom.order))
    if not atom.edges or connected_components(links, directed=False)[0] > 1:
        raise SubconfError(f"the atoms of a cover are connected by edges, and {atom.name!r} is not")


def cover_length(cover: Configuration, constrain: str, blocks: NDArray[Any] | None = None) -> float:
    """Return `description_length` without checking the cover."""
    held, start = observed_constraints(cover, constrain, blocks)
    length = atoms_length(cover) + configuration_length(held, start)
    if blocks is not None:
        sizes = np.bincount(code := encode(blocks)[1])
        length += priors.partition_length(sizes)
        length += priors.labels_length(held, partial(priors.log_labellings, n_labels=len(sizes)))
    if constrain == "counts":
        return length
    members = (
        cover.n_vertices if blocks is None else sizes[code[held.vertices[held.pool_start[:-1]]]]
    )
    return length + priors.degrees_length(held, members)


def mixing_length(cover: Configuration, constrain: str, blocks: NDArray[Any]) -> float:
    """Return the nats that state a cover once its atoms, blocks and degrees are known."""
    (held, start), n_blocks = observed_constraints(cover, constrain, blocks), len(encode(blocks)[0])
    return configuration_length(held, start) + priors.labels_length(
        held, partial(priors.log_labellings, n_labels=n_blocks)
    )


def configuration_length(constraints: Constraints, config: Configuration) -> float:
    """Return the nats that single out one configuration among all that meet the constraints."""
    return quick_entropy(Microcanonical._trusted(constraints, config))


def atoms_length(cover: Configuration) -> float:
    """Return the nats that state a cover's atoms and their counts."""
    present = np.flatnonzero(cover.counts)
    sizes, counts = cover.atoms.edge_counts[present], cover.counts[present]
    n_layers = len(cover.atoms.layers)
    prices = sum(priors.atom_price(cover.atoms[i], n_layers) for i in present.tolist())
    total = float(priors.number_length((sizes * counts).sum()))
    return priors.ATOM_SET_NORMALISER + prices + total + priors.counts_length(sizes, counts)
