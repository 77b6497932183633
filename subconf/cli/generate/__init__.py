"""subconf generate

`arguments` declares and checks the options, `sources` makes the model, `sizes` scales it, and
`summary` describes what was written.
"""

from __future__ import annotations

import os
from argparse import Namespace
from contextlib import ExitStack
from typing import Any

import numpy as np

from subconf._core.progress import progress_bar
from subconf.cli.generate.arguments import check, is_sharded, options
from subconf.cli.generate.sizes import Drawn, first_scale, sample_of_size, scaled
from subconf.cli.generate.sources import Source, naming_overlap, source_of
from subconf.cli.generate.summary import show, summarise, summarise_shards
from subconf.cli.options import chosen_seed, cluster
from subconf.cli.output import say
from subconf.ensembles.base import Ensemble
from subconf.ensembles.canonical.model import Canonical
from subconf.errors import SubconfError
from subconf.io.formats.parquet_shards import VERTICES
from subconf.io.registry import vertex_file, writable_format, write
from subconf.io.streams import as_path, is_own_file, writing
from subconf.io.tables.vertices import has_ground_truth, write_vertices
from subconf.look_alikes.fit import LookAlike
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.models.weighted import chain_options
from subconf.storage import save
from subconf.structure.graph import Graph

__all__ = ["options", "run"]

_HOLD_NO_NETWORK = Canonical | LookAlike | HypergraphLookAlike


def run(given: Namespace) -> None:
    check(given)
    seed = chosen_seed(given.seed)
    source = (_write_shards if is_sharded(given) else _write_file)(given, seed)
    if given.save_model is not None:
        save(source.model, given.save_model)
        if source.network is not None and not isinstance(source.model, _HOLD_NO_NETWORK):
            say(f"warning: {given.save_model} holds the real network, so it is as private as that")


def _write_file(given: Namespace, seed: int) -> Source:
    keeps_copies = writable_format(given.output, given.to).hyperedges
    with ExitStack() as bar:
        # One bar covers the steps, as each alone may end too soon to show its own.
        bar.enter_context(progress_bar("Generating", 0))
        source = source_of(given, seed)
        with naming_overlap(given):
            drawn = sample_of_size(source, given, seed, keeps_copies)
        result = drawn.sample if drawn.sample is not None and keeps_copies else drawn.graph
        if given.numbered:
            result.names = None
        vertices: Any = False if given.no_vertices else given.write_vertices
        if not is_own_file(given.output):  # The edges may go to the terminal too.
            bar.close()
        write(result, given.output, format=given.to, threads=given.threads, vertices=vertices)
        summary = summarise(given, source, drawn, seed)
    show(given, summary)
    if not given.quiet:
        _say_notes(given, drawn, seed)
    return source


def _say_notes(given: Namespace, drawn: Drawn, seed: int) -> None:
    graph = drawn.graph
    if not given.no_vertices and given.write_vertices is None and has_ground_truth(graph):
        if beside := vertex_file(graph, given.output, given.to):
            say(f"the vertices' labels are in {beside}")
        elif not writable_format(given.output, given.to).attributes:
            say("the vertices have labels, which --write-vertices FILE saves")
    if given.edges and abs(graph.n_edges - given.edges) > 0.01 * given.edges:
        say(f"no scale was found that comes within 1% of {given.edges:,} edges")
    if drawn.mixing is not None:
        say(str(drawn.mixing))
    merged = f"; {drawn.merged:,} shared edges merged" * (drawn.merged > 0)
    method = f"; method {drawn.method}" * (drawn.method is not None)
    say(f"seed {seed}{method}{merged}")


def _write_shards(given: Namespace, seed: int) -> Source:
    from subconf.ensembles.shards import write_shards

    source = source_of(given, seed)
    if not isinstance(source.model, Ensemble):
        raise SubconfError("a hypergraph's look-alike is drawn whole, so it takes no --shards")
    scale = first_scale(source.model, given)
    model = scaled(source.model, scale)
    options = chain_options(model, given.sweeps)
    with cluster(given.scheduler) as client, naming_overlap(given):
        done = write_shards(model, given.output, seed, given.threads, executor=client, **options)
    if given.write_vertices is not None:
        _copy_vertices(given.output, done.n_vertices, as_path(given.write_vertices))
    summarise_shards(given, source, model, scale, done, seed)
    if not given.quiet:
        files = f"{done.n_files:,} file{'s' * (done.n_files > 1)}"
        say(f"{done.n_vertices:,} vertices and {done.n_rows:,} edges in {files}")
        if done.mixing is not None:
            say(str(done.mixing))
        say(f"seed {seed}")
    return source


def _copy_vertices(folder: str, n_vertices: int, path: str) -> None:
    """Write the shards' table of vertices once more, in the format of `path`."""
    import pyarrow.parquet as pq

    names, attributes = None, {}
    if os.path.exists(listed := os.path.join(folder, VERTICES)):
        table = pq.ParquetFile(listed).read()
        names, *columns = (column.to_numpy() for column in table.columns)
        attributes = dict(zip(table.column_names[1:], columns, strict=True))
    vertices = Graph._trusted(
        np.empty((0, 2), np.int32), n_vertices, False, names, None, attributes
    )
    with writing(path) as stream:
        write_vertices(vertices, path, stream)
