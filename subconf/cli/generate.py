"""subconf generate"""

from __future__ import annotations

import secrets
from typing import Annotated

import typer

from subconf.cli.families import Blocks, Keep, model_like
from subconf.cli.options import (
    NETWORK_HELP,
    OutputFormat,
    Scheduler,
    Seed,
    Threads,
    cluster,
    load_model,
    reads_network,
)
from subconf.cli.output import say
from subconf.ensembles.canonical import Canonical
from subconf.ensembles.ensemble import Ensemble
from subconf.ensembles.microcanonical import Microcanonical
from subconf.ensembles.shards import write_shards
from subconf.errors import SubconfError
from subconf.inference.look_alike import LookAlike
from subconf.io.dataset import check_replaceable
from subconf.io.formats import format_name, writable_format, write
from subconf.io.streams import check_writable, suffix
from subconf.io.tables import read_degrees
from subconf.motifs.summary import summary
from subconf.structure.graph import Graph


@reads_network
def generate(
    network: Annotated[
        Graph | None,
        typer.Option(
            "--like",
            metavar="NETWORK",
            help=f"Keep its degrees, and about its motif counts. {NETWORK_HELP}",
        ),
    ] = None,
    degrees: Annotated[
        str | None, typer.Option(metavar="TABLE", help="A row a vertex, a column an atom or orbit.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="FILE", help="A saved model.")] = None,
    keep: Keep = None,
    blocks: Blocks = None,
    scale: Annotated[
        int, typer.Option(min=1, metavar="N", help="This many times the vertices and copies.")
    ] = 1,
    disjoint: Annotated[
        bool, typer.Option("--disjoint", help="With --degrees: no two copies share an edge.")
    ] = False,
    canonical: Annotated[
        bool, typer.Option("--canonical", help="Degrees and counts hold on average.")
    ] = False,
    seed: Seed = None,
    threads: Threads = None,
    output: Annotated[
        str,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Its suffix gives the format; - is standard output.",
        ),
    ] = "-",
    to: OutputFormat = None,
    shards: Annotated[
        bool,
        typer.Option("--shards", help="Write a folder of Parquet files, never holding the whole."),
    ] = False,
    scheduler: Scheduler = None,
    quiet: Annotated[bool, typer.Option("-q", "--quiet", help="Print no summary.")] = False,
) -> None:
    """Generate a random network like a real one, from degrees, or from a saved model."""
    if sum(source is not None for source in (network, degrees, model)) != 1:
        raise SubconfError("give one of --like NETWORK, --degrees TABLE and --model FILE")
    if (disjoint and (degrees is None or canonical)) or (canonical and model is not None):
        raise SubconfError(
            "--disjoint and --canonical go with --degrees, and not with each other; "
            "--canonical also goes with --like"
        )
    if network is None and (keep, blocks) != (None, None):
        raise SubconfError("--keep and --blocks go with --like")
    shards = shards or scheduler is not None
    _check_output(output, to, shards)
    keeps_hyperedges = writable_format(output, to).hyperedges
    seed = secrets.randbelow(2**32) if seed is None else seed
    if network is not None:
        ensemble = model_like(network, keep, blocks, canonical, seed, threads)
    else:
        ensemble = load_model(model) if model else _from_degrees(str(degrees), disjoint, canonical)
    ensemble = ensemble if scale == 1 else ensemble.scaled(scale)
    if shards:
        with cluster(scheduler) as client:
            done = write_shards(ensemble, output, seed, threads, executor=client)
        if not quiet:
            files = f"{done.n_files:,} file{'s' * (done.n_files > 1)}"
            say(f"{done.n_vertices:,} vertices and {done.n_rows:,} edges in {files}")
            say(f"seed {seed}; method exact")
        return
    sample = ensemble.sample(seed, threads)
    notes = [ensemble.report.copying] if isinstance(ensemble, LookAlike) else []
    del ensemble  # Each step frees the one before it, as each may fill the memory.
    method, placed = sample.method, int(sample.counts @ sample.atoms.edge_counts)
    graph = sample.project(threads=threads)
    result = sample if keeps_hyperedges else graph
    del sample
    write(result, output, format=to, threads=threads)
    if not quiet:
        shown = {"generated": graph} if network is None else {"real": network, "generated": graph}
        for line in summary(shown, seed, threads).text().splitlines() + notes:
            say(line)
        merged = f"; {placed - graph.n_edges:,} shared edges merged" * (placed > graph.n_edges)
        say(f"seed {seed}; method {method}{merged}")


def _check_output(path: str, format: str | None, shards: bool) -> None:
    if not shards:
        check_writable(path)
        return
    check_replaceable(path)
    if (format or suffix(path)) and format_name(path, format) != "parquet":
        raise SubconfError("shards are Parquet files; name their folder OUT.parquet, or just OUT")


def _from_degrees(path: str, disjoint: bool, canonical: bool) -> Ensemble:
    table = read_degrees(path)
    if table.blocks is not None:
        raise SubconfError(f"{path} has blocks, but degrees alone do not say how blocks are joined")
    if canonical:
        return Canonical(table.degrees, names=table.names)
    return Microcanonical(table.degrees, names=table.names, disjoint=disjoint)
