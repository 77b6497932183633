"""All the measures of one network, as reports show them.

A *figure* is one number, such as the mean distance. A *curve* is a distribution, binned so that it
is small enough to be saved with a model.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator
from subconf.measures import connectivity, hypergraphs, mixing, subgraphs
from subconf.motifs.counts import count_motifs
from subconf.motifs.tables import Table, amount
from subconf.structure.arrays import encode
from subconf.structure.configuration import Configuration, merge_layers
from subconf.structure.graph import Graph, lesser_degree

Curve: TypeAlias = list[list[float]]  # The x values, and the y values.
_Part: TypeAlias = tuple[Graph, int]  # What a colouring keeps, and the number of its colours.

# Past these numbers of edges, a measure would take much longer than generating the network did.
MOST_EDGES_FOR_LEIDEN = 1_000_000
MOST_EDGES_FOR_SEARCH = 20_000_000
MOST_EDGES_FOR_COUNTS = 20_000_000  # Up to here, figures that are judged are counted exactly.
# An estimate that is judged is the mean over so many colourings, whose scatter gives its error. No
# formula in the counts would: all the copies on an edge between hubs survive or vanish together.
_COLOURINGS = 8

SIZES = ("vertices", "hyperedges", "edges", "components")
_WHOLE = (*SIZES, "largest core")
# The figures in the order of a table. All others are the copies of a motif for each vertex.
FIGURES = (
    *SIZES,
    "largest component",
    "outbreak",
    "mean distance",
    "modularity",
    "mixing",
    "assortativity",
    "mean core",
    "largest core",
    "clustering",
    "nested",
)
_OF_FOUR_VERTICES = ("path-4", "star-4", "cycle-4", "paw", "diamond", "clique-4", "bi-fan")
_ON_TRIANGLES = ("clustering", "paw", "diamond", "clique-4")


class Survey(NamedTuple):
    """What was measured on one network."""

    figures: dict[str, float]
    curves: dict[str, Curve]
    probability: float | None  # That with which an outbreak crosses an edge.
    notes: list[str]  # What was estimated, or was left out.
    errors: dict[str, float]  # The standard errors of the estimated motifs and clustering.


@shows_progress("Measuring")
def survey(
    network: Graph | Configuration,
    rng: Seed,
    threads: int | None = None,
    probability: float | None = None,
    *,
    judged: bool = False,
) -> Survey:
    """Measure a network. Layers are merged, and only the directed motifs heed directions.

    The outbreak is measured at `probability`, or else where it reaches a quarter of the vertices.
    A configuration is taken for a hypergraph. If the figures are to be `judged`, subgraphs are
    counted exactly where that is affordable, and estimates of them have errors.
    """
    graph = network if isinstance(network, Graph) else network.project(threads=threads)
    random, n = generator(rng), graph.n_vertices
    found = Survey({"vertices": n, "edges": graph.n_edges}, {}, probability, [], {})
    if not graph.n_edges:
        return found
    plain = connectivity.plain(graph)
    degrees, sizes = plain.degrees(), connectivity.component_sizes(plain)
    found.figures["components"], found.figures["largest component"] = len(sizes), sizes[0] / n
    if probability is None:
        probability = connectivity.outbreak_probability(plain, random)
    found.figures["outbreak"] = connectivity.outbreak(plain, probability, random)
    products = mixing.degree_products(plain.edges, degrees)
    found.figures["assortativity"] = mixing.degree_correlation(degrees, products)
    found.curves["degrees"] = _at_least(np.bincount(degrees))
    _add_searches(found, plain, random)
    _add_communities(found, plain, graph.vertex_attributes.get("community"), random)
    estimates_triangles = not judged or plain.n_edges > MOST_EDGES_FOR_COUNTS
    is_dense = lesser_degree(plain.edges, degrees) > subgraphs.COUNTED_DEGREE
    estimates_motifs = estimates_triangles or is_dense
    n_parts = _COLOURINGS if judged else 1
    parts = _parts(plain, n_parts * estimates_motifs, random)
    _add_triangles(found, parts if estimates_triangles else [(plain, 1)], degrees, threads)
    _add_motifs(found, parts, 4, threads)
    if graph.directed:
        directed = _parts(merge_layers(graph), n_parts * estimates_motifs, random)
        _add_motifs(found, directed, 3, threads)
        bi_fans = [
            count_motifs(part, atoms="bi-fan", threads=threads)["bi-fan"] * k**3
            for part, k in directed
        ]
        _add_mean(found, "bi-fan", bi_fans, directed[0][1] ** 3)
        parts += directed
    if any(n_colours > 1 for _, n_colours in parts):
        which = "clustering and motifs" if estimates_triangles else "motifs other than triangles"
        found.notes.append(f"{which} are estimated from random parts of the edges")
    if isinstance(network, Configuration):
        found.figures["hyperedges"] = network.counts.sum()
        found.figures["nested"] = hypergraphs.nested_share(network)
        found.figures.update(motifs := hypergraphs.motifs_per_vertex(network, threads))
        found.notes.extend([hypergraphs.NOTE] * bool(motifs))
    figures = {name: float(value) for name, value in found.figures.items()}
    return found._replace(figures=figures, probability=probability)


def _add_searches(found: Survey, graph: Graph, rng: np.random.Generator) -> None:
    if graph.n_edges > MOST_EDGES_FOR_SEARCH:
        found.notes.append(
            f"past {MOST_EDGES_FOR_SEARCH:,} edges, distances and cores are left out"
        )
        return
    shares, cores = connectivity.distance_shares(graph, rng), connectivity.core_numbers(graph)
    found.figures["mean distance"] = connectivity.mean_distance(shares)
    found.figures["mean core"], found.figures["largest core"] = cores.mean(), cores.max()
    step = 1 + len(shares) // 100
    distances = np.arange(1, len(shares), step)
    found.curves["distances"] = _curve(distances, np.add.reduceat(shares, distances) / step)


def _add_communities(
    found: Survey, graph: Graph, planted: NDArray[Any] | None, rng: np.random.Generator
) -> None:
    limit = f"past {MOST_EDGES_FOR_LEIDEN:,} edges"
    if graph.n_edges <= MOST_EDGES_FOR_LEIDEN:
        groups = mixing.communities(graph.edges, graph.n_vertices, rng)
    elif planted is not None and planted.dtype.kind == "i":
        groups = encode(planted)[1]
        found.notes.append(f"{limit}, the modularity is that of the attribute 'community'")
    else:
        found.notes.append(f"{limit}, the modularity is left out")
        return
    found.figures["modularity"] = mixing.modularity(graph, groups)
    sizes = np.bincount(groups)
    found.curves["communities"] = _at_least(np.bincount(sizes, sizes))


def _parts(graph: Graph, n_parts: int, rng: np.random.Generator) -> list[_Part]:
    """Thin a graph so many times. It stays whole if that is 0, or if it is small."""
    if not n_parts or subgraphs.colours_for(graph.n_edges) == 1:
        return [(graph, 1)]
    return [subgraphs.thinned(graph, rng) for _ in range(n_parts)]


def _add_mean(found: Survey, name: str, totals: Sequence[float], step: float) -> None:
    """Add a figure per vertex, given its total by each part. One more copy adds `step` to that."""
    n, n_parts = found.figures["vertices"], len(totals)
    mean = sum(totals) / n_parts
    found.figures[name] = mean / n
    if n_parts > 1:
        # The parts may agree by chance on a rare motif, or all lack it. The least variance is that
        # of copies which survive independently, with one more than were seen.
        least = (mean + step / n_parts) * (step - 1)
        variance = max(float(np.var(np.array(totals, float), ddof=1)), least)
        found.errors[name] = math.sqrt(variance / n_parts) / n


def _add_motifs(found: Survey, parts: list[_Part], size: int, threads: int | None) -> None:
    counts = [subgraphs.motif_counts(part, size, k, threads) for part, k in parts]
    for name in counts[0]:
        _add_mean(found, name, [own[name] for own in counts], parts[0][1] ** (size - 1))


def _add_triangles(
    found: Survey, parts: list[_Part], degrees: NDArray[np.int64], threads: int | None
) -> None:
    vertices = np.bincount(degrees)
    values = np.arange(len(vertices))
    by_degree = np.array(
        [np.bincount(degrees, subgraphs.vertex_triangles(part, k, threads)) for part, k in parts]
    )
    clustering = by_degree * subgraphs.clustering_weights(values)
    _add_mean(found, "clustering", clustering.sum(axis=1), 1)
    _add_mean(found, "triangle", by_degree.sum(axis=1) / 3, parts[0][1] ** 2)
    local = clustering.mean(axis=0)
    bins = _log_bins(len(vertices))[1:]
    held, *sums = (np.add.reduceat(x, bins) for x in (vertices, values * vertices, local))
    found.curves["clustering"] = _curve(*(total[held > 0] / held[held > 0] for total in sums))


def thinning_variance(figures: Mapping[str, float], name: str) -> float:
    """Guess the variance of a figure that one colouring gave, for a report saved without errors.

    The copies of a motif are taken to survive independently, as those of a rare one do. Whatever
    is built on triangles has their relative error too.
    """
    value, variance = max(figures[name], 0), 0.0
    if name not in FIGURES and not name.startswith("0-1"):  # A hypergraph's own motifs are counted.
        scale = subgraphs.colours_for(figures.get("edges", 0)) ** (2 + (name in _OF_FOUR_VERTICES))
        variance = value * (scale - 1) / max(figures.get("vertices", 1), 1)
    if name in _ON_TRIANGLES and (triangles := figures.get("triangle", 0)) > 0:
        variance += (
            (value / triangles) * (value / triangles) * thinning_variance(figures, "triangle")
        )
    return variance


def _log_bins(end: int, per_doubling: int = 2) -> NDArray[np.int64]:
    """The starts of bins of whole numbers from 1 up to `end`, which widen geometrically."""
    bins = (2 ** np.arange(0, np.log2(end - 0.5), 1 / per_doubling)).astype(np.int64)
    return bins[np.diff(bins, prepend=0) > 0]


def _at_least(vertices: NDArray[Any]) -> Curve:
    """From the number of vertices with each value, the share that have at least some values."""
    values = np.append(_log_bins(len(vertices), 6), len(vertices) - 1)
    values = values[np.diff(values, prepend=-1) > 0]
    return _curve(values, vertices[::-1].cumsum()[::-1][values] / vertices.sum())


def _curve(x: NDArray[Any], y: NDArray[Any]) -> Curve:
    return [x.astype(float).tolist(), y.astype(float).tolist()]


def title(name: str) -> str:
    """What a table calls a figure."""
    return name if name in FIGURES else f"{name} per vertex"


def shown(name: str, value: float) -> str:
    """A figure as text."""
    if name in ("largest component", "outbreak"):
        return f"{value:.1%}"
    if name in _WHOLE:
        return f"{round(value):,}"
    return f"{value:.3f}" if name in FIGURES and abs(value) < 1 else amount(float(value))


def figure_table(columns: Mapping[str, Mapping[str, float]], notes: list[str]) -> Table:
    """A table with a column for each network. Motifs that none of them has are left out."""
    names = [*FIGURES, *(name for own in columns.values() for name in own if own[name])]
    rows = [
        [title(name), *(shown(name, own[name]) if name in own else "" for own in columns.values())]
        for name in dict.fromkeys(names)
        if any(name in own for own in columns.values())
    ]
    return Table(["", *columns], rows, [None] * len(rows), notes)


def outbreak_note(probability: float | None) -> list[str]:
    """The line that defines a table's outbreak, if it has one."""
    if probability is None:
        return []
    return [f"outbreak: the largest component if each edge is kept with chance {probability:.3g}"]
