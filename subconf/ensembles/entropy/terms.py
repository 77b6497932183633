"""Divide the vertices of each pool into terms, which belief propagation treats alike.

A *term* holds the vertices of one degree in one pool. If some atom has three positions or more, two
vertices can share most of their copies, and one vertex can enter most copies through several pools.
Each *hub*, which is a vertex that lies in a large share of the copies, is then a term of its own.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.pools import pool_copies
from subconf.structure.arrays import run_numbers, starts
from subconf.structure.grouping import groups, sorting

# A hub lies in more than this share of the copies that draw on a pool, and in over so many.
_HUB_SHARE, _HUB_DEGREE = 1 / 16, 8
_MOST_HUBS = 32  # Only so many of the largest count as hubs.


class Terms(NamedTuple):
    """The terms, in the order of their pools."""

    pool: NDArray[Any]
    degree: NDArray[Any]
    size: NDArray[Any]  # The number of vertices.
    is_hub: NDArray[np.bool_]
    of_entry: NDArray[Any]  # The term of each vertex of each pool, as `Constraints` lists them.


def terms_of(c: Constraints) -> Terms:
    pool, hubs, kind = run_numbers(c.pool_start), hub_entries(c), c.degrees.astype(np.int64)
    kind[hubs] = kind.max() + 1 + np.arange(len(hubs))
    alike = groups(pool * (kind.max() + 1) + kind)
    first = alike.first
    return Terms(
        pool[first],
        c.degrees[first] * 1.0,
        alike.sizes * 1.0,
        np.isin(first, hubs),
        alike.numbers(),
    )


def hub_entries(c: Constraints) -> NDArray[np.intp]:
    """The entries of the pools that belong to hubs."""
    if c.atoms.orders.max() < 3:
        return np.empty(0, np.intp)
    large = large_entries(c)
    largest = large[np.argsort(-c.degrees[large], kind="stable")[:_MOST_HUBS]]
    return np.flatnonzero(np.isin(c.vertices, c.vertices[largest]))


def large_entries(c: Constraints) -> NDArray[np.intp]:
    """The entries whose degree is that of a hub, however many they are."""
    least = np.maximum(_HUB_SHARE * pool_copies(c), _HUB_DEGREE)
    return np.flatnonzero(c.degrees > np.repeat(least, np.diff(c.pool_start)))


def bins(terms: Terms, ratio: float) -> NDArray[np.intp]:
    """Number the bins of the terms. A bin's highest degree is at most `ratio` times its lowest."""
    level = (np.log(terms.degree + 0.5) / np.log(ratio)).astype(np.int64)
    opens = (np.diff(terms.pool, prepend=-1) != 0) | (np.diff(level, prepend=-1) != 0)
    return np.cumsum(opens | terms.is_hub) - 1


def evened(c: Constraints, terms: Terms, bin_of_term: NDArray[np.intp]) -> Constraints:
    """Share the stubs of each bin evenly among its vertices, which leaves it at most two terms."""
    own = bin_of_term[terms.of_entry]
    sizes = np.bincount(own)
    each, extra = np.divmod(np.bincount(own, c.degrees).astype(np.int64), sizes)
    rank = np.empty_like(own)
    rank[sorting(own)] = np.arange(len(own))
    raised = rank - starts(sizes)[own] < extra[own]
    return replace(c, degrees=(each[own] + raised).astype(np.int32))
