"""Write a look-alike to an archive, and read it back.

The file holds the fit at the size that was saved, and what other sizes are fitted from: a summary
of the real network, and a fitted network that stands in for it. It does not hold the real edges,
nor the constraints, which follow from the fit and may be far larger.
"""

from __future__ import annotations

import math
from dataclasses import asdict
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.hyperedges import N_COUNTS
from subconf._core.rewire import MOST_COUNTS
from subconf.ensembles.constraints.block_labels import checked_blocks
from subconf.ensembles.file_format import read_attributes, write_parts
from subconf.io.archive import Archive, field, require
from subconf.io.streams import PathLike
from subconf.look_alikes.hyperedges import HyperedgePatches
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.look_alikes.hypergraph_source import HypergraphSource
from subconf.look_alikes.objective import Figures
from subconf.look_alikes.recipe import Fit, Recipe, Summary, fitted_edges, is_whole
from subconf.look_alikes.report import Resemblance, saved_report
from subconf.look_alikes.resize import Base
from subconf.measures.hypergraphs import is_hyperedge
from subconf.structure.arrays import vertex_count
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph
from subconf.structure.names import vertex_names


def write_look_alike(
    recipe: Recipe,
    stand_in: Graph,
    size: float,
    base: Base,
    fit: Fit,
    report: Resemblance,
    path: PathLike,
) -> None:
    graph, (fitted, group) = recipe.graph, fitted_edges(fit.patches)
    manifest = {
        "kind": "look-alike",
        "directed": graph.directed,
        "mixing": recipe.mixing,
        "seed": recipe.seed,
        "size": size,
        "local": fit.local,
        "kept_whole": fit.kept_whole,
        "report": asdict(report),
    }
    arrays = {
        "edges": stand_in.edges,
        "layers": stand_in.layers,
        "counts": recipe.real_target.counts,
        "figures": np.array(recipe.real_target.figures),
        "blocks": recipe.blocks,
        "origin": base.origin.astype(np.int64),
        "fitted_edges": fitted.edges,
        "fitted_layers": fitted.layers,
        "group": group,
        "community": fit.community,
    }
    vertices = Configuration({}, graph.n_vertices)
    vertices.names = graph.names
    write_parts(path, vertices, manifest, arrays, graph.vertex_attributes)


def read_look_alike(archive: Archive) -> tuple[Recipe, float, Base, Fit]:
    """Return what `write_look_alike` wrote, but for the report. All of it is checked."""
    manifest = archive.manifest
    n, directed = (
        vertex_count(field(manifest, "n_vertices", int)),
        field(manifest, "directed", bool),
    )
    graph = _read_graph(archive, "", n, directed)
    graph.names = vertex_names(archive.values("names"), n)
    graph.vertex_attributes = read_attributes(archive, n) or {}
    mixing, kept_whole = (
        field(manifest, "mixing", float, NoneType),
        field(manifest, "kept_whole", float, int),
    )
    require((mixing is None or 0 < mixing < 1) and 0 <= kept_whole <= 1, "'mixing' or 'kept_whole'")
    blocks, seed, size = _read_arguments(archive, graph)
    summary = _read_summary(archive)
    recipe = Recipe(graph, blocks, mixing, seed, None, summary)
    origin = archive.array("origin", np.int64)
    require(_within(origin, 2 * n) and (np.diff(origin) > 0).all(), "'origin'")
    require(not is_whole(size) or np.array_equal(origin, np.arange(n)), "'origin' or 'size'")
    fitted = _read_graph(archive, "fitted_", len(origin), directed)
    group = archive.array("group", np.int64, fitted.n_edges)
    community = archive.array("community", np.int64, len(origin))
    require(_within(group, 2**40) and _within(community, 2**40), "'group' or 'community'")
    fit = Fit.of(
        fitted,
        group,
        recipe.block[origin % n],
        community,
        field(manifest, "local", bool),
        kept_whole,
    )
    return recipe, size, Base(fit.patches.source, origin), fit


def read_hypergraph_look_alike(archive: Archive, stand_in: Configuration) -> HypergraphLookAlike:
    """Return the model that `HypergraphLookAlike.save` wrote, given the hyperedges in its file."""
    blocks, seed, size = _read_arguments(archive, stand_in)
    require(all(map(is_hyperedge, stand_in.atoms)) and len(stand_in.slots), "the hyperedges")
    patch = archive.array("patch", np.int64, int(stand_in.counts.sum()))
    whole, across = (archive.array(key, np.float64, N_COUNTS) for key in ("whole", "across"))
    kept_whole = field(archive.manifest, "kept_whole", float, int)
    require(_within(patch, 2**31) and 0 <= kept_whole <= 1, "'patch' or 'kept_whole'")
    require((np.abs([whole, across]) < 1e100).all(), "'whole' or 'across'")
    report = read_report(archive)
    source = HypergraphSource(stand_in, blocks, seed, report._real_survey())
    patches = HyperedgePatches.given(stand_in, source.block, patch, whole, across)
    vars(source)["fitted"] = patches, kept_whole
    model = HypergraphLookAlike._of(source, size)
    model.report = report
    return model


def read_report(archive: Archive) -> Resemblance:
    return saved_report(field(archive.manifest, "report", dict))


def _read_summary(archive: Archive) -> Summary:
    counts = archive.array("counts", np.float64, MOST_COUNTS)
    figures = Figures(*archive.array("figures", np.float64, len(Figures._fields)).tolist())
    require(((counts >= 0) & (counts < 1e100)).all(), "'counts'")
    require(abs(figures[0]) < 1e100 and all(0 < share <= 1 for share in figures[1:]), "'figures'")
    return Summary(counts, figures, read_report(archive)._real_survey())


def _read_arguments(
    archive: Archive, real: Graph | Configuration
) -> tuple[NDArray[Any] | None, int, float]:
    """The blocks, the seed and the size."""
    n, blocks = real.n_vertices, archive.values("blocks")
    seed, size = field(archive.manifest, "seed", int), field(archive.manifest, "size", float, int)
    require(seed >= 0 and 0 < size < math.inf, "'seed' or 'size'")
    require(blocks is None or len(blocks) == n, "'blocks'")
    require(all(len(values) == n for values in real.vertex_attributes.values()), "the attributes")
    return None if blocks is None else checked_blocks(blocks, real.names), seed, size


def _read_graph(archive: Archive, prefix: str, n_vertices: int, directed: bool) -> Graph:
    edges = archive.array(f"{prefix}edges", np.int32)
    require(len(edges) and len(edges) % 2 == 0, f"'{prefix}edges'")
    return Graph(
        edges.reshape(-1, 2), n_vertices, directed, None, archive.values(f"{prefix}layers")
    )


def _within(values: NDArray[Any], bound: int) -> bool:
    return bool(((values >= 0) & (values < bound)).all())
