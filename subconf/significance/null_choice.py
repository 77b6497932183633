"""From the argument `null` of `compare` to a model, with its title and what it keeps."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.base import Ensemble, Model
from subconf.errors import SubconfError, counted
from subconf.models.kept import Groups, Kept
from subconf.models.weighted import Weighted
from subconf.significance.conditions import check_conditions
from subconf.significance.cost import least_chain_seconds
from subconf.significance.nulls import KINDS, NULLS, named_null, with_strengths
from subconf.significance.own_nulls import is_matrix
from subconf.significance.probabilities import Probabilities
from subconf.significance.report import NullDescription
from subconf.significance.request import Request
from subconf.structure.graph import Graph

_OF_HYPERGRAPHS = ("auto", "edges", "degrees", "total", "hyperedges", "inside", "by-block")


def needs_arcs(null: Any) -> bool:
    """Whether the null is one for directed graphs only."""
    if isinstance(null, Model):
        return null.directed
    return isinstance(null, str) and null in NULLS and bool(NULLS[null].directed)


def keeps_strengths(null: Any, strengths: object) -> bool:
    """Whether the samples are drawn with weights."""
    if not isinstance(strengths, bool | np.bool_):
        raise SubconfError(f"strengths must be True or False, not {strengths!r}")
    named = isinstance(null, str) and null in NULLS and NULLS[null].weighted
    return bool(strengths) or named or isinstance(null, Weighted)


def least_seconds(null: Any, request: Request, samples: int) -> float:
    """What each sample of a named null with conditions takes at least; else 0."""
    if not isinstance(null, str) or null not in NULLS:
        return 0.0
    check_conditions(request, NULLS[null].condition)
    return least_chain_seconds(request, NULLS[null].condition, samples)


def described_null(null: Any, request: Request, strengths: bool) -> NullDescription:
    """The null that the argument means. A function or a list of graphs has no model."""
    graph, sweeps = request.graph, request.sweeps
    if strengths and not request.projected:
        raise SubconfError("strengths are kept for graphs, and not for hypergraphs")
    if isinstance(null, str):
        if not request.projected and null not in _OF_HYPERGRAPHS:
            raise SubconfError(
                f"a hypergraph's null must be one of {', '.join(_OF_HYPERGRAPHS)}, not {null!r}; "
                "the other nulls are for its projection"
            )
        kept, title = named_null(null, request), null + _in_blocks(request.blocks)
        if null == "triads" and request.labels is not None:
            kept = Kept(kept.model, f"{kept.sentence} The triads' labels may vary.")
    elif isinstance(null, Probabilities) or is_matrix(null):
        _refuse_options(request, "a matrix", {"sweeps": bool(sweeps)})
        model = null if isinstance(null, Probabilities) else Probabilities(null, graph)
        _check_model(model, graph)
        text = "Each edge of a sample is drawn by itself, with its given probability."
        if pairs := model._contradictions(graph):
            text += (
                f" The network contradicts a probability of 0 or 1 at {counted(pairs, 'pair')}, so "
                "it cannot have come from this null, whatever the p-values are."
            )
        kept, title = Kept(model, text), "given probabilities"
    elif isinstance(null, Model):
        _refuse_options(request, "a model", {})
        _check_model(null, graph)
        title = _title_of(null)
        kept = Kept(null, f"The samples come from the given model ({title}).")
    else:
        kind = "function" if callable(null) else "list"
        _refuse_options(request, f"a {kind}", {"strengths": strengths, "sweeps": bool(sweeps)})
        return NullDescription(None, f"given {kind}", f"The samples come from the given {kind}.")
    if strengths and not isinstance(kept.model, Weighted):
        kept, title = with_strengths(kept, request), f"{title}, with strengths"
    misfit = kept.model._misfit if isinstance(kept.model, Weighted) else ""
    return NullDescription(kept.model, title, kept.sentence, misfit=misfit)


def _refuse_options(request: Request, kind: str, others: dict[str, bool]) -> None:
    """Refuse the options that only a named null can meet."""
    given = {
        "blocks": request.blocks is not None,
        "connected": bool(request.connected),
        "forbidden": request.forbidden is not None,
        "positions": request.positions is not None,
        "ranges": request.ranges is not None,
        "loops": request.loops != "stay",
        "effort": request.effort != 1,
    }
    for option, is_set in (given | others).items():
        if is_set:
            raise SubconfError(
                f"{kind} has its own {'blocks' if option == 'blocks' else 'rules'}; {option}= goes "
                "with the name of a null"
            )


def _check_model(model: Model, graph: Graph) -> None:
    if model.n_vertices != graph.n_vertices:
        raise SubconfError(
            f"the null model has {model.n_vertices:,} vertices, and the graph has "
            f"{graph.n_vertices:,}; they must be on the same vertices"
        )
    if model.directed != graph.directed and model.atoms.edge_counts.any():
        raise SubconfError(
            f"the null model is {KINDS[model.directed]}, and the graph is {KINDS[graph.directed]}"
        )


def _title_of(model: Model) -> str:
    if isinstance(model, Weighted):
        return f"{_title_of(model.topology)}, with strengths"
    if not isinstance(model, Ensemble):
        return type(model).__name__.lower()
    kept = "counts" if model.constraints.free_atoms.all() else "degrees"
    return f"{'exact' if model._exact else 'expected'} {kept}{_in_blocks(model.constraints.blocks)}"


def _in_blocks(blocks: NDArray[Any] | None) -> str:
    count = Groups(blocks).n_blocks
    return f", with {count:,} blocks" * (count > 1)
