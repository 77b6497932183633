"""Measure the network that `generate` wrote, and print or draw the result."""

from __future__ import annotations

import os
import warnings
from argparse import Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from subconf.cli.generate.sizes import Drawn, descent_of, draw
from subconf.cli.generate.sources import Source
from subconf.cli.output import say
from subconf.ensembles.base import Ensemble
from subconf.errors import SubconfError, SubconfWarning
from subconf.io.formats.parquet_shards import VERTICES
from subconf.io.registry import read
from subconf.look_alikes.fit import LookAlike
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.look_alikes.report import Resemblance, report_on
from subconf.measures.mixing import share_between
from subconf.measures.survey import (
    MOST_EDGES_FOR_LEIDEN,
    Curve,
    figure_table,
    outbreak_note,
    survey,
)
from subconf.models.benchmarks.model import Benchmark
from subconf.structure.graph import Graph

if TYPE_CHECKING:
    from subconf.ensembles.shards.writing import Written

_CLUSTERING_TOLERANCE = 0.05


class Summary(NamedTuple):
    """The lines to print, and the curves to draw."""

    lines: list[str]
    curves: Mapping[str, Mapping[str, Curve]]


def summarise(given: Namespace, source: Source, drawn: Drawn, seed: int) -> Summary:
    """The measures of a sample, beside those of the real network if they are known."""
    if given.quiet and given.plot is None:
        return Summary([], {})
    graph = drawn.graph
    if (real := source.real) is not None:
        is_hypergraph = isinstance(source.model, HypergraphLookAlike)
        sample = drawn.sample if drawn.sample is not None and is_hypergraph else graph
        return _of_report(
            given, source, report_on(sample, real, drawn.descent, seed, given.threads)
        )
    found, lines = survey(graph, seed, given.threads), []
    if isinstance(source.model, Benchmark):
        found.figures["mixing"] = share_between(graph.edges, graph.vertex_attributes.values())
        lines = _benchmark_misses(source.model, found.figures)
    notes = outbreak_note(found.probability) + found.notes
    lines += figure_table({"generated": found.figures}, notes).text().splitlines()
    return Summary(lines, {"generated": found.curves})


def _of_report(given: Namespace, source: Source, report: Resemblance) -> Summary:
    lost = []
    if source.network is not None:
        lost += ["weights"] * (source.network.weights is not None and given.keep != "strengths")
        lost += ["loops"] * (len(source.network.loops) > 0 and given.loops != "move")
    notes = [f"{' and '.join(lost)} are not generated"] * bool(lost)
    return Summary(repr(report).splitlines() + notes, report.curves)


def show(given: Namespace, summary: Summary) -> None:
    for line in [] if given.quiet else summary.lines:
        say(line)
    if given.plot is not None:
        from subconf.measures.figure import draw as draw_figure

        draw_figure(summary.curves, given.plot)


def _benchmark_misses(model: Benchmark, figures: dict[str, float]) -> list[str]:
    """A sample always has the mixing, while the clustering of a small one varies."""
    wanted, found = model.parameters.clustering, figures.get("clustering", 0)
    if wanted is None or abs(found - wanted) <= _CLUSTERING_TOLERANCE * wanted:
        return []
    return [f"missed: clustering is {found:.3f}, against {wanted:g} (aim: within 5% of it)"]


def summarise_shards(
    given: Namespace, source: Source, model: Ensemble, scale: float, done: Written, seed: int
) -> None:
    """Measure the shards if they are few enough to hold, and otherwise a smaller sample."""
    if given.quiet and given.plot is None:
        return
    if (n_edges := done.n_rows) <= MOST_EDGES_FOR_LEIDEN or done.n_files == 1:
        descent = descent_of(source, model, given.quiet)
        show(given, summarise(given, source, Drawn(_read_back(given.output), descent), seed))
        return
    if isinstance(model, LookAlike) and model._recipe:
        _say_stand_in(given, int(model.report.model["edges"]))
        show(given, _of_report(given, source, model.report))
        return
    smaller = scale * MOST_EDGES_FOR_LEIDEN / n_edges * 0.9
    try:
        drawn = draw(source, int(smaller) or smaller, seed, given, keeps_copies=False)
    except SubconfError as error:
        say(f"the shards are too large to measure, and no smaller sample can stand in: {error}")
        return
    _say_stand_in(given, drawn.graph.n_edges)
    show(given, summarise(given, source, drawn, seed))


def _say_stand_in(given: Namespace, n_edges: int) -> None:
    if not given.quiet:
        say(
            f"the shards are too large to hold, so a sample of the same model with {n_edges:,} "
            "edges was measured in their place"
        )


def _read_back(folder: str) -> Graph:
    """The graph in a folder of shards, with its vertices' attributes."""
    table = os.path.join(folder, VERTICES)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SubconfWarning)
        return read(folder, vertices=table if os.path.exists(table) else None)
