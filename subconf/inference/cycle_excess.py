"""Two quick tests for more short cycles than a graph's degrees explain.

They are applied to the edges that the short search left single. An excess suggests that atoms were
missed, and starts the full search. A false alarm costs only time. The constants are judgement.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.inference.covers import Rows, edges_among
from subconf.inference.crowding import crowding
from subconf.structure.arrays import starts
from subconf.structure.graph import count_per_vertex
from subconf.structure.grouping import groups, sorting
from subconf.structure.pairs import edge_keys, pack_pair

# The test of the core multiplies dense matrices. These bound its vertices, and their pairs for each
# edge of the graph, so that it stays cheap.
_LARGEST_CORE, _CORE_PAIRS_PER_EDGE = 1000, 20
# A core with a smaller share of the vertices is only the few largest hubs. The expected counts are
# too rough there, and whatever it holds is no reason to search the whole graph for minutes.
_LEAST_CORE_SHARE = 0.01
# The standard deviations by which a count in the core must exceed its expectation.
_CORE_DEVIATIONS = 4
# The test by walks looks for cycles up to this length, among vertices up to this degree. Walks
# through hubs would be too many.
_LONGEST, _HIGHEST_DEGREE = 9, 32
# It starts from this many edges, and stops before it would hold more than this many walks.
_PROBED_EDGES, _MOST_WALKS = 5000, 1 << 21
# With this many edges, an excess must be seen in two such samples.
_CONFIRMED_EDGES = 20_000
# Its expected count is only approximate, so the count must exceed this multiple of it, by this many
# standard deviations.
_WALK_FACTOR, _WALK_DEVIATIONS = 1.1, 3


def has_excess_in_core(edges: Rows, n_vertices: int, directed: bool) -> bool:
    """Test for an excess of triangles or 4-cycles in the core: the vertices of highest degree.

    Each pair gets a weight, which is its number of edges less the number that the degrees predict.
    In a random graph, the products of these weights around cycles sum to nearly zero, with a known
    variance.
    """
    from scipy.special import expit

    n = min(n_vertices, _LARGEST_CORE, math.isqrt(_CORE_PAIRS_PER_EDGE * len(edges)))
    all_degrees = count_per_vertex(edges.ravel(), n_vertices)
    if _LEAST_CORE_SHARE * np.count_nonzero(all_degrees) > n:
        return False
    place, core = np.full(n_vertices, -1), np.argsort(-all_degrees, kind="stable")[:n]
    place[core] = np.arange(n)
    ends = place[edges_among(edges, place >= 0)]
    if not len(ends):
        return False
    joined = np.zeros((n, n), np.int64)
    joined[tuple(ends.T)] = 1
    joined |= joined.T * (not directed)
    degrees = np.column_stack([joined.sum(axis=1), joined.sum(axis=0)])
    with np.errstate(divide="ignore"):
        odds = np.log(degrees / math.sqrt(joined.sum()))
    odds += crowding(degrees, len(ends), directed, not directed).slopes
    chance = expit(odds[:, :1] + odds[:, 1]) * (1 - np.eye(n))
    weights, variances = joined - chance, chance * (1 - chance)
    if directed:
        weights, variances = weights + weights.T, variances + variances.T
    sums = zip(_cycle_sums(weights), _cycle_sums(variances), strict=True)
    return any(total > _CORE_DEVIATIONS * math.sqrt(variance + 1) for total, variance in sums)


def _cycle_sums(weights: NDArray[np.float64]) -> tuple[float, float]:
    """Sum the product of the weights around a cycle, over all triangles and over all 4-cycles."""
    paths = weights @ weights
    retraced = 2 * (paths.diagonal() ** 2).sum() - ((weights * weights) ** 2).sum()
    return float((paths * weights).sum()) / 6, float((paths**2).sum() - retraced) / 8


def has_excess_cycles(edges: Rows, n_vertices: int, rng: np.random.Generator) -> bool:
    """Test for an excess of cycles of any one length, among the vertices of low degree.

    Non-backtracking walks start from both ends of some edges, and two that meet close a cycle. The
    number of meetings is compared with its expectation in the configuration model.
    """
    edges = edges_among(edges, count_per_vertex(edges.ravel(), n_vertices) <= _HIGHEST_DEGREE)
    edges = edges.take(groups(edge_keys(edges, False)).first, axis=0)  # A mutual pair is one edge.
    if not len(edges):
        return False
    # A stub is an index into `ends`. A walk is stored as its probed edge and the stub that it has
    # arrived at. `meeting` is the probability that two unrelated walks are at the same vertex.
    ends = edges.ravel()
    degrees, stubs = count_per_vertex(ends, n_vertices), sorting(ends)
    first, meeting = starts(degrees), float((degrees**2).sum()) / len(ends) ** 2

    def advanced(origin: NDArray[Any], stub: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        ways = degrees[ends[stub]]
        onward = stubs[np.arange(ways.sum()) + (first[ends[stub]] - starts(ways)[:-1]).repeat(ways)]
        ahead = onward != stub.repeat(ways)
        return origin.repeat(ways)[ahead], onward[ahead] ^ 1

    def probe() -> bool:
        probed = rng.choice(len(edges), min(len(edges), _PROBED_EDGES), replace=False)
        origins = np.arange(len(probed))
        sides = [advanced(origins, 2 * probed), (origins, 2 * probed + 1)]
        for length in range(3, _LONGEST + 1):
            if degrees[ends[sides[1][1]]].sum() > _MOST_WALKS:
                break
            sides = [advanced(*sides[1]), sides[0]]
            here, there = (np.sort(pack_pair(origin, ends[stub])) for origin, stub in sides)
            met = int((here.searchsorted(there, "right") - here.searchsorted(there)).sum())
            walks = [np.bincount(origin, minlength=len(probed)) for origin, _ in sides]
            expected = meeting * int(walks[0] @ walks[1])
            # One cycle is found from each of its edges that is probed, which raises the variance.
            repeats = 1 + (length - 1) * len(probed) / len(edges)
            deviation = math.sqrt(repeats * (expected + length))
            if met > _WALK_FACTOR * expected + _WALK_DEVIATIONS * deviation:
                return True
            if expected > len(probed):  # Chance puts one on every edge, so it is no atom.
                break
        return False

    # A few cycles that many walks share can raise a false alarm. In a large graph that would cost
    # minutes, so other edges must confirm it.
    return probe() and (len(edges) < _CONFIRMED_EDGES or probe())
