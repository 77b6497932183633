"""The table of null models, from which `compare`, ``--null`` and ``--keep`` take their names.

A new null is one row of `NULLS`. Its function in `builders` takes a `Request`, and gives the model
with a sentence that says what the samples keep. `conditions` adds what else the request asks for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.conditioned import Conditioned
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.models.kept import Kept
from subconf.models.weighted import Weighted, require_positive_weights
from subconf.significance import builders
from subconf.significance.conditions import Own, check_conditions, under_conditions
from subconf.significance.request import Request
from subconf.structure.attributes import for_samples
from subconf.structure.convert import GraphLike, as_graph, as_topology, matrix_as_arcs

__all__ = ["null_model"]

KINDS = ("undirected", "directed")


class Null(NamedTuple):
    """A row of the table.

    Attributes
    ----------
    keeps : str
        What its samples keep, for the command line's help.
    directed : bool or None
        Whether it is for directed graphs only, for undirected ones only, or for both.
    instead : str
        The null to use for a graph of the other kind.
    tests : bool
        Whether `compare` takes it, as well as ``generate``.
    condition : str or None
        The condition that is added to the builder's model, and is this null's own.
    weighted : bool
        Whether the samples get weights that keep the strengths.
    """

    build: Callable[[Request], Kept]
    keeps: str
    directed: bool | None = None
    instead: str = ""
    takes_layers: bool = True
    takes_blocks: bool = True
    tests: bool = True
    condition: Own | None = None
    weighted: bool = False


NULLS = {
    "auto": Null(builders.auto, "degrees, mutual pairs and patterns of layers"),
    "edges": Null(partial(builders.degrees, "counts"), "the number of edges"),
    "degrees": Null(partial(builders.degrees, "orbit"), "each vertex's degree"),
    "reciprocal": Null(builders.patterns, "also its mutual pairs", True, "degrees"),
    "patterns": Null(builders.patterns, "also its patterns of layers and directions"),
    "total": Null(builders.total, "its degree over all layers, or over hyperedges of all sizes"),
    "hyperedges": Null(builders.hyperedges, "its number of hyperedges of each size"),
    "inside": Null(partial(builders.degrees, "inside"), "its degrees inside and outside its block"),
    "by-block": Null(partial(builders.degrees, "by-block"), "its degree towards each block"),
    "joint-degrees": Null(
        partial(builders.of_pairs, builders.joint_degrees),
        "also the edges between each two degrees",
    ),
    "out-degrees": Null(
        partial(builders.of_pairs, builders.out_degrees),
        "out-degrees, or the degrees on the first side",
        condition="out-degrees",
    ),
    "triads": Null(
        partial(builders.of_pairs, builders.auto),
        "as auto, and all 3-vertex counts",
        condition="triads",
    ),
    "distance": Null(
        partial(builders.of_pairs, builders.distance),
        "degrees, and how the chance of an edge falls with its length",
        condition="distance",
    ),
    "strengths": Null(
        partial(builders.of_pairs, builders.auto), "as auto, and mean strengths", weighted=True
    ),
    "ubcm": Null(
        builders.expected_degrees, "degrees on average", False, "dbcm", takes_layers=False
    ),
    "dbcm": Null(builders.expected_degrees, "the same, directed", True, "ubcm", takes_layers=False),
    "bicm": Null(builders.bicm, "the same, bipartite", False, "dbcm", takes_layers=False),
    "rbcm": Null(
        builders.rbcm,
        "as dbcm, and mutual pairs on average",
        True,
        "ubcm",
        takes_layers=False,
        takes_blocks=False,
    ),
    "atoms": Null(builders.atoms, "the atoms that fit finds", takes_blocks=False),
    "motifs": Null(builders.motifs, "degrees, and about the motif counts", tests=False),
}


def named_null(name: object, request: Request) -> Kept:
    """Build the null of this name, once it is seen to suit the graph."""
    if not isinstance(name, str) or name not in NULLS:
        names = ", ".join(usable(request.projected))
        raise SubconfError(f"the null must be a model or one of {names}, not {name!r}")
    null, graph = NULLS[name], request.graph
    if request.projected and not null.tests:
        raise SubconfError(
            f"{name!r} is tuned to have the network's motif counts, so it cannot test them; "
            "use 'atoms'"
        )
    if graph.layers is not None and not null.takes_layers:
        raise SubconfError(f"the null {name!r} has no layers, and the graph has; use 'auto'")
    if null.directed is not None and null.directed != graph.directed:
        raise SubconfError(
            f"the null {name!r} is {KINDS[null.directed]}, and the graph is "
            f"{KINDS[graph.directed]}; use {null.instead!r}"
            f"{', or read the graph as directed' * null.directed}"
        )
    if request.blocks is not None and not null.takes_blocks:
        raise SubconfError(f"the null {name!r} takes no blocks")
    check_conditions(request, null.condition)
    if null.weighted:
        require_positive_weights(graph)
    kept = null.build(request)
    # `compare` gives its samples the graph's own vertices, and a look-alike has its own attributes.
    if not request.projected and null.tests and isinstance(kept.model, Ensemble):
        groups = kept.model.constraints.blocks  # These labels may mix blocks and sides.
        kept.model._with_attributes(for_samples(graph.vertex_attributes, request.blocks, groups))
    kept = under_conditions(kept, request, name, null.condition)
    return with_strengths(kept, request) if null.weighted else kept


def with_strengths(kept: Kept, request: Request) -> Kept:
    """The same null, with weights on its edges."""
    own = "out- and in-strength" if request.graph.directed else "strength"
    text = f" The weights are random, and keep each vertex's {own} on average."
    sweeps = request.sweeps if isinstance(kept.model, Microcanonical | Conditioned) else None
    model = Weighted(kept.model, request.graph, threads=request.threads, sweeps=sweeps)
    return Kept(model, kept.sentence + text)


@shows_progress("Building the null model")
def null_model(
    graph: GraphLike,
    null: str = "auto",
    *,
    blocks: str | Iterable[Any] | None = None,
    connected: bool = False,
    forbidden: Any = None,
    positions: Any = None,
    ranges: ArrayLike | None = None,
    loops: Literal["stay", "move"] = "stay",
    effort: float = 1,
    rng: Seed = None,
) -> Model:
    """Build the null model of a network that `compare` knows by this name, so as to sample it.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, or adjacency matrix
        The observed network.
    null : str, default "auto"
        What the samples keep, such as "degrees", "joint-degrees", "triads" or "distance".
    blocks : sequence, mapping, Series or str, optional
        Each vertex's block. The numbers of edges within and between the blocks are kept too.
    connected : bool, default False
        Samples have no more components than the network, with directions left aside.
    forbidden : pairs of vertices, or a mask, optional
        The pairs that are never joined. In a directed network, (u, v) forbids the arc from u to v.
        A mask has a row and a column for each vertex, or for the vertices of each side.
    positions : array_like, mapping, DataFrame, str or list of str, optional
        Each vertex's coordinates, or the names of the vertex attributes that hold them. The way in
        which the chance of an edge falls with its Euclidean length is fitted, and kept too.
    ranges : sequence of float, optional
        The lengths at which one range ends and the next starts. In place of that fit, every sample
        then has the network's number of edges in each range.
    loops : {"stay", "move"}, default "stay"
        With "move", a loop is an edge like any other: it counts towards the degrees, and samples
        have loops of their own. Otherwise the model leaves loops out.
    effort : float, default 1
        A factor on how long the pilot of a `Conditioned` model may run before it gives up.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness for the nulls that search for atoms.

    Returns
    -------
    Model
        With any of the conditions above, and for "triads" and "out-degrees", it is `Conditioned`.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> model = sc.null_model(nx.karate_club_graph(), "triads", connected=True)
    >>> sc.count_motifs(model.sample(rng=1).project(), 3)["triangle"]
    45
    """
    arcs = isinstance(null, str) and null in NULLS and bool(NULLS[null].directed)
    weighted = isinstance(null, str) and null in NULLS and NULLS[null].weighted
    graph = (as_graph if weighted else as_topology)(matrix_as_arcs(graph, arcs))
    request = Request(
        graph,
        None if blocks is None else vertex_blocks(blocks, graph),
        rng=rng,
        connected=connected,
        forbidden=forbidden,
        positions=positions,
        ranges=ranges,
        loops=loops,
        effort=effort,
    )
    return named_null(null, request).model


def usable(for_testing: bool) -> dict[str, Null]:
    """The rows that `compare` takes, or those that ``generate`` does."""
    return {name: null for name, null in NULLS.items() if null.tests or not for_testing}


def nulls_help(for_testing: bool) -> str:
    """Each name with what it keeps."""
    return ", ".join(f"{name} ({null.keeps})" for name, null in usable(for_testing).items())
