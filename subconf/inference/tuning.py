"""The numbers that steer the search for a short cover. The kernel's are in csrc/cover/tuning.h.

None of them changes the description length of a given cover. They decide which cover is found, and
how long that takes. Unless a comment says otherwise, the values are judgement: bench/recovery.py
and the tests check that they find planted models, but nothing singles out one value.

*Work* is the kernel's own estimate of its running time, in units of a nanosecond or two. It is
used in place of the clock, so that a seed gives the same result on any machine.
"""

from __future__ import annotations

import math
from typing import NamedTuple

# The budget

# The usual work for each edge. A small graph is cheap, so it gets SMALL_GRAPH_FACTOR times as much,
# until its total reaches SMALL_GRAPH_WORK. A large one would take hours, so it gets no more than
# LARGE_GRAPH_WORK plus LARGE_GRAPH_WORK_PER_EDGE for each edge.
WORK_PER_EDGE = 4e4
SMALL_GRAPH_FACTOR, SMALL_GRAPH_WORK = 12, 2.5e9
LARGE_GRAPH_WORK, LARGE_GRAPH_WORK_PER_EDGE = 5.5e9, 4500
# A search among few shapes needs less work. Let x be the logarithm of the number of shapes, plus
# GIVEN_LOG_SHAPES if the user lists them, and held between FEWEST_LOG_SHAPES and MANY_LOG_SHAPES.
# The work is multiplied by (x / MANY_LOG_SHAPES) ** SHAPES_EXPONENT.
FEWEST_LOG_SHAPES = 1.8
MANY_LOG_SHAPES = 9
SHAPES_EXPONENT = 2.5
GIVEN_LOG_SHAPES = 5

# The short search, which is all that an easy graph needs

# Its share of the budget, and the least work with which it can find anything: in all, and for
# each edge.
SHORT_SHARE = 0.06
LEAST_SHORT_WORK, LEAST_SHORT_WORK_PER_EDGE = 4e6, 300
# It is skipped unless the budget is this many times its work, since it would save too little.
LEAST_BUDGET_OVER_SHORT = 4
# It has converged if its reheats added no more than this share to the nats saved.
CONVERGED_SHARE = 0.002
# Nats. A smaller difference between two covers counts as none.
NEGLIGIBLE_NATS = 0.5

# The runs of annealing in one search


class Schedule(NamedTuple):
    """How one run of annealing starts. All but `reach` are explained in csrc/cover/annealing.h."""

    temperature: float
    extra_copies: float = 0
    extra_edges: float = 0
    discount: float = 0
    decay: float = 1
    margin: float = 0
    reach: float = math.inf  # Atoms may grow to this multiple of the modest order below.


def modest_order(directed: bool) -> int:
    """Return the most vertices with which there are about ten thousand connected shapes.

    Past that order, the shapes are too many for a run to meet the same one often.
    """
    return 5 if directed else 8


# The run from a greedy cover of the dense core is cool, so that its large copies survive.
DENSE_RUN = Schedule(0.7, extra_copies=0.002, discount=0.7)
# A cool run without bias adapts a cover to another variant of the model.
POLISH = Schedule(0.7)
# This makes no moves, and only drops each atom that saves less than its margin. The kernel's
# estimate for one atom may be off by about that many nats, so those atoms are checked exactly.
AUDIT = Schedule(0, margin=4)


class Plan(NamedTuple):
    """The runs of one search. Each number but the last is a share of the search's work."""

    openings: tuple[Schedule, ...]  # The runs from the greedy cliques.
    opening: float  # For each of them.
    dense_cover: float  # For each greedy cover of the dense core.
    dense_run: float  # For each run from such a cover.
    polish: float  # For each variant, before the reheats.
    reheats: tuple[Schedule, ...]  # The runs from the best cover so far.
    reheat: float  # For each of them.
    last_polish: float  # For each variant, at the end.
    least_core: float  # The share of the edges that the dense core needs, to be tried as a start.


# Covers with many single edges and covers with few are separate local minima. The openings have
# different biases, so that one of them may reach the better minimum. Most work goes to the reheats,
# each of which is cooler and less biased than the last.
THOROUGH = Plan(
    openings=(
        Schedule(1, extra_copies=1, extra_edges=0.1, discount=0.85, decay=0.8, margin=10, reach=1),
        Schedule(2, extra_copies=0.1, extra_edges=0.2, discount=0.7, decay=2, margin=10, reach=1),
        Schedule(2, extra_copies=0.1, extra_edges=0.1, discount=0.7, decay=2, margin=10),
        Schedule(2, extra_copies=0.01, extra_edges=0.1, discount=0.5, margin=10, reach=1.25),
    ),
    opening=0.056,
    dense_cover=0.024,
    dense_run=0.016,
    polish=0.024,
    reheats=(
        Schedule(2.2, extra_copies=0.002, discount=0.5, margin=15, reach=1.25),
        Schedule(1.8, discount=0.4, margin=8, reach=2),
        Schedule(1.5, discount=0.3, margin=4),
    ),
    reheat=0.213,
    last_polish=0.008,
    least_core=0,
)
# With little work for each edge, no run comes near a minimum. So none is thrown away, and they are
# cool, since there is no time to repair what heat would break.
BRIEF = Plan(
    openings=(Schedule(0.7, extra_copies=0.1, discount=0.7, margin=10),),
    opening=0.5,
    dense_cover=0.1,
    dense_run=0.05,
    polish=0,
    reheats=(Schedule(0.6, discount=0.3, margin=4),),
    reheat=0.5,
    last_polish=0,
    least_core=0.25,
)
LEAST_THOROUGH_WORK_PER_EDGE = 1.2e4


def plan(work: float, n_edges: int) -> Plan:
    """Return the plan that makes the best use of this much work."""
    return THOROUGH if work >= LEAST_THOROUGH_WORK_PER_EDGE * n_edges else BRIEF


# Threads

# Threads are started only for runs with this much work, which includes the work of loading a cover.
LEAST_THREADED_WORK = 1e6
SETUP_WORK_PER_EDGE = 100
# A graph that is too small for regions makes each reheat this many times, and keeps the best.
SMALL_GRAPH_REHEATS = 2
# A run has more than two regions only if it has this much work for each edge and region.
WORK_PER_EDGE_AND_REGION = 2000


def regions(n_vertices: int, n_edges: int, work: float) -> int:
    """Return the number of regions that a run with this much work anneals side by side.

    More regions use more cores, but cut through more copies. So their number doubles only when the
    edges grow fourfold, and each has room for a window of 64 vertices. A short run can divide the
    vertices anew only a few times, so it has few regions. The result is a power of two.
    """
    most = min(math.isqrt(n_edges // 4000), n_vertices // 64, 64)
    most = min(most, max(int(work / n_edges / WORK_PER_EDGE_AND_REGION), 2))
    return 1 << max(most.bit_length() - 1, 0)


# The final choice, by true description lengths

# Nats, and nats for each edge. Their sum is meant to be far above the error of the kernel's
# estimates. Covers whose estimates differ by more are not compared by their true lengths.
SAFE_MARGIN = 30
SAFE_MARGIN_PER_EDGE = 0.02
# Each attempt to dissolve a doubtful atom costs one entropy, and gains a few nats at most. At the
# usual effort, the attempts times the edges are at most the first number. The second limits the
# attempts.
DISSOLVED_EDGES, MOST_DISSOLVE_TRIALS = 200_000, 32
# The entropy of a model with this many blocks takes twice as long, and it grows with their square.
DISSOLVE_BLOCKS = 10

# Blocks

# Past this many edges, the search for blocks takes longer than that for atoms, so it is made only
# on request. There is then a warning if the atoms that may be blocks have this share of the edges.
MOST_EDGES_FOR_UNASKED_BLOCKS, LEAST_PATCHED_SHARE = 250_000, 0.01
# The searches for blocks that `find_blocks=True` makes, and about what each takes in a large graph.
# It is refused if they would take more hours than the last number.
BLOCK_SEARCHES_ALONE, BLOCK_SEARCHES_WITH_ATOMS = 2, 6
BLOCK_SECONDS_PER_STUB, MOST_BLOCK_HOURS = 6e-5, 1.5
# A search for atoms that knows the blocks needs a number for each pair of them. It is left out if
# there are more blocks than this.
MOST_GUIDING_BLOCKS = 2000
# The share by which the search for blocks may underestimate what they save.
BLOCK_SAVING_ERROR = 0.25
# With hubs, fewer blocks are tried by their true lengths, unless there are more than this many.
MOST_BLOCKS_TO_COARSEN = 10
# If blocks win although nobody asked for them, the second search for atoms gets this share of the
# usual work.
UNASKED_SEARCH_SHARE = 0.2
