"""Put a null model under the further conditions that its row or the request asks for."""

from __future__ import annotations

from dataclasses import replace
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.conditioned import Conditioned, Conditions
from subconf.ensembles.conditioned.conditions import coordinates, forbidden_arcs, length_cuts
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError, counted
from subconf.models.bipartite_input import sides_of
from subconf.models.kept import Kept, has_several_layers
from subconf.significance.request import Request
from subconf.structure.graph import Graph
from subconf.structure.sides import declared_sides, separates

Own = Literal["triads", "distance", "out-degrees"]  # The conditions that come with a null's name.


def check_conditions(request: Request, own: Own | None) -> None:
    """Refuse conditions that are malformed or do not go together, before any model is built."""
    if not isinstance(request.connected, bool | np.bool_):
        raise SubconfError(f"connected must be True or False, not {request.connected!r}")
    if not isinstance(request.loops, str) or request.loops not in ("stay", "move"):
        raise SubconfError(f"loops must be 'stay' or 'move', not {request.loops!r}")
    if not isinstance(request.effort, Real) or not 0 < request.effort < 1e6:
        raise SubconfError(f"effort must be a positive number, not {request.effort!r}")
    if request.positions is None and (own == "distance" or request.ranges is not None):
        what = "the null 'distance' needs" if own == "distance" else "ranges of length need"
        raise SubconfError(f"{what} the vertices' coordinates; give positions")
    asked = asked_conditions(request)
    if request.canonical and (own or asked):
        raise SubconfError(f"{own or asked[0]} holds exactly, so it cannot be canonical")
    if request.loops == "move" and own == "triads":
        raise SubconfError("the census of triads leaves loops out, so with it they cannot move")
    if request.loops == "move" and has_several_layers(request.graph):
        raise SubconfError(
            "a loop has no layer or sign, so it cannot move among edges that have; read the "
            "network without its layers"
        )


def asked_conditions(request: Request) -> list[str]:
    """The names of the options that the request sets."""
    given = {
        "connected": request.connected,
        "forbidden": request.forbidden is not None,
        "positions": request.positions is not None,
        "loops='move'": request.loops == "move",
    }
    return [option for option, is_set in given.items() if is_set]


def under_conditions(kept: Kept, request: Request, name: str, own: Own | None) -> Kept:
    """The null of this name with all conditions added, or as it is if they ask nothing of it."""
    base, graph, text = kept.model, request.graph, kept.sentence
    if own == "triads":
        text += " It also keeps the count of every 3-vertex subgraph."
        # The degrees fix the numbers of pairs of edges at a vertex, so only triangles can vary.
        sides = declared_sides(graph)
        own = None if sides is not None and sides.max() == 1 and separates(sides, graph) else own
    asked = asked_conditions(request)
    if not (own or asked):
        return Kept(base, text)
    if not isinstance(base, Microcanonical) or name in ("atoms", "motifs"):
        raise SubconfError(
            f"{asked[0]} needs a null that keeps edges exactly, which {name!r} does not; use 'auto'"
        )
    if request.graph.hyperedges is not None and (base.multi or (base.atoms.orders != 2).any()):
        raise SubconfError(f"{asked[0]} is for edges, and this null moves hyperedges")
    conditions = Conditions(
        "pairs" if base.disjoint else "arcs" if request.layers_exclude else "edges",
        loops=request.loops == "move",
        free=_far_ends(base.constraints, graph) if own == "out-degrees" else None,
        connected=bool(request.connected),
        triangles=None if own != "triads" else "merged" if request.layers_merged else "layered",
    )
    if request.forbidden is not None:
        arcs = forbidden_arcs(request.forbidden, graph, conditions.loops)
        conditions = replace(conditions, forbidden=arcs)
    if request.positions is not None:
        positions = coordinates(request.positions, graph)
        cuts = length_cuts(request.ranges, positions)
        conditions = replace(
            conditions, positions=positions, cuts=cuts, fits_lengths=request.ranges is None
        )
    assert base._start is not None
    model = Conditioned(base.constraints, base._start, conditions, request.effort)
    model._attributes = base._attributes
    return Kept(model, text + _in_words(conditions, graph))


def _far_ends(held: Constraints, graph: Graph) -> NDArray[np.bool_]:
    """The pools of the heads of arcs, or else those of the second side."""
    if not graph.directed:
        return np.asarray(sides_of(graph)[held.vertices[held.pool_start[:-1]]] == 1)
    free = np.zeros(held.n_pools, bool)
    for shape, atoms in held.atoms.spans():
        pools = held.atoms.by_position(held.position_pool, atoms).reshape(-1, 2)
        free[pools[:, shape.edges[0][1]]] = True
    return free


def _in_words(conditions: Conditions, graph: Graph) -> str:
    text = ""
    edges = "joined pairs" if conditions.distinct == "pairs" else "edges"
    if conditions.fits_lengths:
        text += f" On average, the samples keep the lengths of the {edges} of each kind."
    elif conditions.n_ranges:
        text += (
            f" It keeps the number of {edges} in each of {conditions.n_ranges:,} ranges of length."
        )
    if conditions.connected:
        text += " No sample has more components than the network."
    if conditions.forbidden is not None:
        tails, heads = conditions.forbidden.T
        count = len(tails) if graph.directed else int(np.sum(tails <= heads))
        noun = "forbidden arc" if graph.directed else "forbidden pair"
        text += f" Samples avoid the {counted(count, noun)}."
    return text + " Loops count as edges, and move with them." * conditions.loops
