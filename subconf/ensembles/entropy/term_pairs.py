"""Group the possible copies of atoms with two positions, for belief propagation.

Vertices of equal degree in one pool form a *term*. All copies of one atom between the same two
terms are alike, so the work grows with the pairs of terms, and not with the vertices.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.structure.arrays import run_numbers, starts
from subconf.structure.pairs import pack_pair, unpack_pair

Floats = NDArray[Any]

# The most pairs of terms, over all atoms, that are listed.
MAX_PAIRS = 150_000
# With more, the degrees are put into bins. Each bin's upper end is one of these ratios times its
# lower end: the first that leaves at most so many pairs, or else the last.
_BIN_RATIOS, _BINNED_PAIRS = (1.1, 1.2, 1.5, 2.0), 30_000


class TermPairs(NamedTuple):
    """The possible copies, grouped by their atom and by the terms at their two ends."""

    atom: NDArray[np.intp]
    ends: NDArray[np.intp]  # (2, pairs)
    copies: Floats  # The number of possible copies in each group.
    # The pool, the degree and the number of vertices of each term.
    pool: NDArray[Any]
    degree: Floats
    size: Floats


def with_fewer_terms(c: Constraints) -> Constraints | None:
    """Similar constraints with few enough pairs of terms, or None if none are found.

    The degrees of each pool are divided into bins whose widths grow geometrically. The stubs of
    each bin are then shared evenly among its vertices, which leaves it at most two degrees.
    """
    pool = run_numbers(c.pool_start)
    keys, term = np.unique(pack_pair(pool, c.degrees), return_inverse=True)
    term_pool, degree = unpack_pair(keys)
    for ratio in _BIN_RATIOS:
        level = (np.log(degree + 0.5) / np.log(ratio)).astype(np.int64)
        bins, own, terms = np.unique(
            pack_pair(term_pool, level), return_inverse=True, return_counts=True
        )
        widths = np.bincount(unpack_pair(bins)[0], np.minimum(terms, 2), c.n_pools)
        if _n_pairs(c, widths) <= (MAX_PAIRS if ratio == _BIN_RATIOS[-1] else _BINNED_PAIRS):
            group = own[term]
            sizes = np.bincount(group)
            each, extra = np.divmod(np.bincount(group, c.degrees).astype(np.int64), sizes)
            rank = np.empty_like(group)
            rank[np.argsort(group, kind="stable")] = np.arange(len(group))
            raised = rank - starts(sizes)[group] < extra[group]
            return replace(c, degrees=(each[group] + raised).astype(np.int32))
    return None


def has_too_many_terms(c: Constraints) -> bool:
    """Whether the atoms all have two positions, and `term_pairs` would find too many pairs."""
    if (c.atoms.orders != 2).any():
        return False
    pool = unpack_pair(np.unique(pack_pair(run_numbers(c.pool_start), c.degrees)))[0]
    return _n_pairs(c, np.bincount(pool)) > MAX_PAIRS


def _n_pairs(c: Constraints, widths: Floats) -> float:
    """The pairs of terms over all atoms, if each pool has so many terms."""
    cells = widths[c.position_pool.reshape(-1, 2)].prod(axis=1)
    return float((cells / (1 + (c.atoms.log_automorphisms > 0))).sum())


def term_pairs(c: Constraints) -> TermPairs | None:
    """The pairs of terms, or None if there are more than `MAX_PAIRS`."""
    from scipy.sparse import csr_array

    packed = pack_pair(run_numbers(c.pool_start), c.degrees)
    keys, term, size = np.unique(packed, return_inverse=True, return_counts=True)
    pool, degree = unpack_pair(keys)
    widths, pools = np.bincount(pool), c.position_pool.reshape(-1, 2).T
    cells, symmetric = widths[pools].prod(axis=0), c.atoms.log_automorphisms > 0
    if _n_pairs(c, widths) > MAX_PAIRS:
        return None
    atom = np.repeat(np.arange(len(cells)), cells)
    cell = np.arange(len(atom)) - starts(cells)[atom]
    ends = np.array(np.divmod(cell, widths[pools[1, atom]])) + starts(widths)[pools[:, atom]]
    members = csr_array((np.ones(len(term)), (term, c.vertices)))
    copies = size[ends].prod(axis=0) - (members @ members.T).tocsr()[ends[0], ends[1]]
    copies *= np.where(symmetric[atom], (1 + np.sign(ends[1] - ends[0])) / 2, 1)
    kept = copies > 0
    return TermPairs(atom[kept], ends[:, kept], copies[kept], pool, degree * 1.0, size * 1.0)
