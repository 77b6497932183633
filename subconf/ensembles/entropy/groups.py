"""List the possible copies in groups, for belief propagation.

All copies of one atom on the same terms are alike, so the work grows with the combinations of
terms, and not with the vertices. A group has an *end* for each position of its atom.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.logs import Floats
from subconf.ensembles.entropy.pools import incidence
from subconf.ensembles.entropy.terms import Terms, bins, evened, terms_of
from subconf.structure.arrays import run_numbers, starts

# The most ends, over all atoms, that are listed.
MAX_ENDS = 300_000
# With more, the degrees are put into bins. Each bin's upper end is one of these ratios times its
# lower end: the first that leaves at most so many ends, or else the last.
_BIN_RATIOS, _BINNED_ENDS = (1.1, 1.2, 1.5, 2.0), 60_000


class CopyGroups(NamedTuple):
    """The first two arrays have an item for each group, and the others one for each end."""

    atom: NDArray[np.intp]
    copies: Floats  # The number of possible copies in the group.
    group: NDArray[np.intp]
    term: NDArray[np.intp]


def affordable(c: Constraints, wanted: NDArray[np.bool_]) -> tuple[Constraints, NDArray[np.bool_]]:
    """Similar constraints with few enough terms, and the `wanted` atoms that can then be listed.

    If even the widest bins leave too many ends, the atoms with the fewest are listed. An atom that
    is not listed still costs about one end for each term of its pools.
    """
    terms = terms_of(c)
    kept, own = terms, None
    for ratio in (*_BIN_RATIOS, None):
        ends = np.where(wanted, n_ends(c, kept), 0)
        least = (incidence(c) @ np.bincount(kept.pool))[~wanted].sum()
        if ratio is None or least + ends.sum() <= _BINNED_ENDS:
            break
        own = bins(terms, ratio)
        # Evening leaves a bin at most two terms, for which its first two can stand.
        stand_ins = np.flatnonzero(np.arange(len(own)) - own.searchsorted(own) < 2)
        kept = Terms._make(column[stand_ins] for column in terms)
    order, listed = np.argsort(ends, kind="stable"), wanted.copy()
    listed[order] &= least + ends[order].cumsum() <= MAX_ENDS
    return c if own is None or not listed.any() else evened(c, terms, own), listed


def n_ends(c: Constraints, terms: Terms) -> Floats:
    """For each atom, an upper bound on the ends of its groups. No copy holds a hub twice."""
    from scipy.special import comb

    uses = incidence(c)
    hubs = np.bincount(terms.pool, terms.is_hub)[uses.indices]
    others = np.maximum(np.bincount(terms.pool, ~terms.is_hub), 1)[uses.indices]
    with np.errstate(over="ignore", invalid="ignore"):
        choices = sum(
            comb(hubs, taken) * comb(others, uses.data - taken, repetition=True)
            for taken in range(int(hubs.max()) + 1)
        )
        return np.asarray(np.multiply.reduceat(choices, uses.indptr[:-1]) * c.atoms.orders)


def copy_groups(c: Constraints, terms: Terms, listed: NDArray[np.bool_]) -> CopyGroups:
    """The groups of the `listed` atoms."""
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(c.vertices)), (terms.of_entry, c.vertices)))
    shared = (members @ members.T).tocsr()
    none = np.empty(0, np.intp)
    found = [(none, np.empty(0), none)]
    for order in np.unique(c.atoms.orders[listed]).tolist():
        atom, copies, rows = _of_order(c, terms, shared, listed & (c.atoms.orders == order), order)
        found.append((atom, copies, rows.ravel()))
    atom, copies, term = map(np.concatenate, zip(*found, strict=True))
    return CopyGroups(atom, copies, run_numbers(starts(c.atoms.orders[atom])), term)


def _of_order(
    c: Constraints, terms: Terms, shared: Any, chosen: NDArray[np.bool_], order: int
) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
    """Each group's atom, its number of copies and its row of terms, for atoms of one order.

    `shared` has the number of vertices that any two terms have in common. The positions are taken
    pool by pool, and those of one pool get ascending terms.
    """
    first_term = terms.pool.searchsorted(np.arange(c.n_pools + 1))
    atom = np.flatnonzero(chosen)
    pools = np.sort(c.position_pool[c.atoms.position_start[atom, None] + np.arange(order)], axis=1)
    log_copies, rows = -c.atoms.log_automorphisms[atom], np.empty((len(atom), 0), np.intp)
    for position in range(order):
        pool = pools[:, position]
        lowest = np.maximum(first_term[pool], rows.max(axis=1, initial=0))
        bounds = starts(first_term[pool + 1] - lowest)
        parent = run_numbers(bounds)
        term, rows = np.arange(len(parent)) + (lowest - bounds[:-1])[parent], rows[parent]
        free = terms.size[term]
        if position:  # Each vertex that the copy holds already may be one of this term's.
            common = shared[rows.ravel(), term.repeat(position)].reshape(rows.shape)
            free = free - (common / terms.size[rows]).sum(axis=1)
        # The orders in which the positions of this pool can take their terms grow by this factor.
        orderings = 1 + (terms.pool[rows] == pool[parent, None]).sum(axis=1)
        orderings = orderings / (1 + (rows == term[:, None]).sum(axis=1))
        kept = np.flatnonzero(free > 1e-9)
        parent, rows = parent[kept], np.column_stack([rows, term])[kept]
        log_copies = log_copies[parent] + np.log((free * orderings)[kept])
        atom, pools = atom[parent], pools[parent]
    return atom, np.exp(log_copies), rows
