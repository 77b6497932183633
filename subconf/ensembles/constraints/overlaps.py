"""Find two copies that share more than the model allows, which is called a *clash*.

Without `multi`, no copy may occur twice. With ``disjoint=True``, no two copies may hold the same
edge, and with ``disjoint="dyads"`` no two may join the same pair of vertices. Under both rules, no
two copies may have a loop on the same vertex.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from subconf._core.sampler import first_clash
from subconf.ensembles.constraints.loops import anchored_copies
from subconf.errors import SubconfError
from subconf.structure.configuration import Configuration

Disjoint: TypeAlias = bool | Literal["dyads"]

# The rules, from the weakest to the strongest, numbered as in csrc/microcanonical/plan.h.
MULTI, DISTINCT_COPIES, DISTINCT_EDGES, DISTINCT_DYADS = range(4)
_RULES = {False: DISTINCT_COPIES, True: DISTINCT_EDGES, "dyads": DISTINCT_DYADS}


def find_clash(config: Configuration, disjoint: Disjoint) -> list[tuple[int, int]] | None:
    """Two copies, each as (atom index, row), that are the same or break the `disjoint` rule."""
    if disjoint and config.atoms.has_loops:
        config = anchored_copies(config)
    layout = config.atoms.layout(config.counts, config._slot_start)
    return first_clash(layout, config.slots, _RULES[disjoint])


def refuse_clashes(config: Configuration, multi: bool, disjoint: Disjoint) -> None:
    """Refuse an observed configuration that has a clash, and name the two copies."""
    known = multi or (config._distinct_edges and disjoint != "dyads")
    clash = None if known else find_clash(config, disjoint)
    if clash is None:
        return
    copies = []
    for index, row in clash:
        atom = config.atoms[index]
        vertices = config._rows(slice(index, index + 1), atom.order)[row]
        shown = (vertices if config.names is None else config.names[vertices])[:8].tolist()
        copies.append(f"the {atom.name!r} on {shown}")
    if not disjoint:
        raise SubconfError(f"{copies[0]} is there twice; multi=True allows parallel copies")
    shared = "join the same two vertices" if disjoint == "dyads" else "share an edge"
    raise SubconfError(f"{copies[0]} and {copies[1]} {shared}, which disjoint={disjoint!r} forbids")


def checked_disjoint(disjoint: object, multi: bool) -> Disjoint:
    if disjoint is False:
        return False
    if not isinstance(disjoint, bool | np.bool_ | str) or disjoint not in (False, True, "dyads"):
        raise SubconfError(f"disjoint must be False, True or 'dyads', not {disjoint!r}")
    if multi and disjoint:
        raise SubconfError("multi allows parallel copies, which disjoint forbids; choose one")
    return "dyads" if disjoint == "dyads" else bool(disjoint)
