"""From a network, its blocks and what to keep of it, to a model: for generate and compare."""

from __future__ import annotations

import os
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from subconf._core.runtime import generator
from subconf.cli.output import say
from subconf.ensembles.canonical import Canonical
from subconf.ensembles.ensemble import Ensemble
from subconf.ensembles.microcanonical import Microcanonical
from subconf.ensembles.start import find_clash
from subconf.errors import SubconfError
from subconf.inference.cliques import clique_cover
from subconf.inference.look_alike import look_alike
from subconf.io.tables import read_blocks
from subconf.models.layers import dyads
from subconf.significance.nulls import NULLS
from subconf.structure.graph import Graph

# What a model keeps of a network, and the pools that do it.
KEPT = {
    "edges": "counts",
    "degrees": "orbit",
    "total": "total",
    "inside": "inside",
    "by-block": "by-block",
    "patterns": "orbit",
}
CLIQUES = "cliques"

Blocks = Annotated[
    str | None,
    typer.Option(
        "--blocks",
        metavar="ATTRIBUTE|FILE",
        help="Also keep the counts between blocks, from a vertex attribute or a table.",
    ),
]
Keep = Annotated[
    str | None,
    typer.Option(
        "--keep", metavar="NAME", help=f"With --like, one of {', '.join([CLIQUES, *KEPT])}."
    ),
]


def model_like(
    network: Graph,
    keep: str | None,
    blocks: str | None,
    canonical: bool,
    seed: int,
    threads: int | None,
) -> Ensemble:
    """The model for `generate --like`. A bipartite network's sides are its default blocks."""
    keep = keep or ("degrees" if canonical or network.hyperedges is not None else CLIQUES)
    sides = network.vertex_attributes.get("bipartite")
    if blocks is None and sides is not None and np.not_equal(*sides[network.edges].T).all():
        blocks = "bipartite"
    if keep in KEPT:
        return _keeping(network, keep, blocks, canonical)
    if keep != CLIQUES:
        raise SubconfError(f"--keep must be one of {', '.join([CLIQUES, *KEPT])}, not {keep!r}")
    if canonical:
        raise SubconfError("--keep cliques keeps every degree exactly, so it cannot be --canonical")
    if blocks is None:
        return look_alike(network, seed, threads)
    labels = block_labels(network, blocks)
    cover = clique_cover(network, generator(seed))
    return Microcanonical.from_configuration(cover, blocks=labels, disjoint=True)


def null_for(network: Graph, null: str, blocks: str | None) -> Ensemble | str:
    """The model for `compare --null`, or the name of one that `compare` makes itself."""
    if null not in NULLS and null not in KEPT:
        known = ", ".join({**NULLS, **KEPT})
        raise SubconfError(f"--null must be a model's file or one of {known}, not {null!r}")
    plain = blocks is None and (network.hyperedges is None or null not in KEPT)
    if plain and null in NULLS:
        return null
    if null in ("ubcm", "dbcm"):
        return _keeping(network, "degrees", blocks, canonical=True)
    if null not in (*KEPT, "reciprocal"):
        raise SubconfError(f"--null {null} takes no --blocks")
    return _keeping(network, null if null in KEPT else "patterns", blocks, canonical=False)


def _keeping(network: Graph, keep: str, blocks: str | None, canonical: bool) -> Ensemble:
    constrain = "directed" if keep == "total" and network.directed else KEPT[keep]
    if blocks is None and keep in ("inside", "by-block"):
        raise SubconfError(f"{keep!r} splits degrees by block, so it needs --blocks")
    data: Any = network
    options: dict[str, Any] = {}
    if keep == "patterns":
        if canonical:
            raise SubconfError("patterns are kept exactly, so they cannot be --canonical")
        data, options = dyads(network), {"disjoint": "dyads"}
    elif network.hyperedges is not None:
        data = network.hyperedges
        if find_clash(data, False):
            say("some hyperedges are repeated, so samples may repeat hyperedges too")
            options = {"multi": True}
    labels = None if blocks is None else block_labels(network, blocks)
    ensemble = Canonical if canonical else Microcanonical
    return ensemble.from_configuration(data, constrain, labels, **options)


def block_labels(network: Graph, source: str) -> NDArray[Any]:
    """The blocks that `--blocks` names."""
    if source in network.vertex_attributes:
        return network.vertex_attributes[source]
    if not os.path.exists(source):
        known = ", ".join(map(repr, network.vertex_attributes)) or "none"
        raise SubconfError(
            f"--blocks {source!r} is neither a file nor a vertex attribute; the network has {known}"
        )
    return read_blocks(source, network)
