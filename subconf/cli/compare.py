"""The command `subconf compare`, which tests one network, or compares the profiles of several."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subconf.cli.conditions import add_conditions, given_conditions, load_conditions
from subconf.cli.network import (
    NETWORK_HELP,
    add_labels,
    add_reading,
    described,
    load_blocks,
    load_counted,
    load_labels,
    network_name,
)
from subconf.cli.options import (
    add_motifs,
    add_shared,
    at_least,
    check_plot,
    check_printing,
    chosen_seed,
    cluster,
    load_model,
)
from subconf.cli.output import say
from subconf.cli.paths import Input, Output
from subconf.errors import SubconfError
from subconf.io.registry import read
from subconf.motifs.overview import MOST_ROWS
from subconf.significance.comparison import SAMPLES, compare
from subconf.significance.nulls import NULLS, nulls_help
from subconf.significance.observed import graph_of
from subconf.significance.probabilities import Probabilities
from subconf.significance.result import Comparison
from subconf.significance.scores import ALTERNATIVES
from subconf.structure.graph import Graph

if TYPE_CHECKING:
    from subconf.motifs.colours import Network
    from subconf.motifs.tables import Table
    from subconf.significance.profile_result import Profiles

# The options that have a meaning for one network only.
_FOR_ONE = (
    *("null_matrix", "null_graphs", "intensity", "strengths", "sweeps", "alternative", "top"),
    *("forbidden", "ranges", "vertices", "significant", "no_caption"),
)


def options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    about = f"{NETWORK_HELP}; of several, the significance profiles are compared"
    add("networks", type=network_name, nargs="+", metavar="NETWORK", help=about)
    null = parser.add_mutually_exclusive_group().add_argument
    about = f"what the samples keep, beside the sides of a bipartite network: {nulls_help(True)}"
    about += "; or a model's file (default: auto)"
    null("--null", type=_null, default="auto", metavar="NAME", help=about)
    about = "the null is this matrix of each edge's probability"
    null("--null-matrix", type=Input, metavar="FILE", help=about)
    about = "the samples are these files, which are read as the network is"
    null("--null-graphs", type=Input, nargs="+", metavar="FILE", help=about)
    add_shared(parser, "--blocks")
    about = "draw weights that keep each vertex's strength on average, and test the intensity"
    add("--strengths", action="store_true", help=about)
    about = "test the motifs' intensity, the sum of their copies' geometric mean weights"
    add("--intensity", action="store_true", help=about)
    about = f"how many to draw (default: {SAMPLES})"
    add("--samples", type=at_least(2), metavar="N", help=about)
    about = "the length of each sample's chain, in place of the one that a pilot run measures"
    add("--sweeps", type=float, metavar="S", help=about)
    about = f"one of {', '.join(ALTERNATIVES)} (default: two-sided)"
    add("--alternative", metavar="NAME", help=about)
    add_motifs(parser, size=3)
    add_labels(parser)
    about = f"of a long list of motifs, print the N most extreme (default: {MOST_ROWS})"
    add("--top", type=at_least(1), metavar="N", help=about)
    add("--plot", type=Output, metavar="FILE", help="also save a figure: .png, .pdf or .svg")
    add("--no-caption", action="store_true", help="leave the caption out of the figure")
    about = "list and draw only the motifs that have a verdict"
    add("--significant", action="store_true", help=about)
    add_shared(parser, "--seed", "--threads", "--scheduler")
    add_conditions(parser)
    add_reading(parser)


def _null(text: str) -> str:
    """The name of a null, or else the path of a model."""
    return text if text in NULLS else Input(text)


def run(given: Namespace) -> None:
    check_printing(given.json, given.csv)
    check_plot(given.plot)
    seed = chosen_seed(given.seed)
    result, notes = (_one if len(given.networks) == 1 else _several)(given, seed)
    if given.json:
        print(result.to_json())
    elif given.csv:
        result.to_csv("-")
    else:
        print(
            _table(result, given).text() if isinstance(result, Comparison) else result, flush=True
        )
        for note in [*notes[:-1], f"{notes[-1]}; seed {seed}"]:
            say(note)
    if given.plot is None:
        return
    if not isinstance(result, Comparison):
        result.plot(given.plot)
    elif given.significant and not result.significant:
        say("no motif has a verdict, so no figure was saved")
    else:
        motifs = result.significant[: given.top or MOST_ROWS] if given.significant else None
        result.plot(given.plot, motifs=motifs, caption=not given.no_caption)


def _table(result: Comparison, given: Namespace) -> Table:
    return result._report.table(given.top or MOST_ROWS, given.significant)


def _loaded(given: Namespace, path: str) -> tuple[Network, str]:
    """The network at this path, and a line that says how it was read."""
    own = Namespace(**vars(given), network=path)
    network = load_counted(own)
    return network, described(network, own)


def _shared(given: Namespace) -> dict[str, Any]:
    """The arguments that `compare` and `compare_networks` take as they were typed."""
    keys = ("size", "samples", "induced", "atoms", "by_layer", "max_hours", "threads")
    return {key: getattr(given, key) for key in keys}


def _one(given: Namespace, seed: int) -> tuple[Comparison, list[str]]:
    saved = isinstance(given.null, Input) and os.path.isfile(given.null)
    if saved and given.blocks is not None:
        raise SubconfError("a saved model has its own blocks, so it takes no --blocks")
    network, description = _loaded(given, given.networks[0])
    graph = graph_of(network)
    null = load_model(given.null) if saved else given.null
    if given.null_matrix is not None:
        null = _matrix(given.null_matrix, graph)
    elif given.null_graphs is not None:
        null = [_loaded(given, path)[0] for path in given.null_graphs]
    with cluster(given.scheduler) as executor:
        result = compare(
            network,
            null,
            rng=seed,
            executor=executor,
            statistic="intensity" if given.intensity else None,
            alternative="two-sided" if given.alternative is None else given.alternative,
            labels=load_labels(given.labels, network),
            blocks=load_blocks(given.blocks, network),
            strengths=given.strengths,
            sweeps=given.sweeps,
            **_shared(given),
            **load_conditions(given, graph),
        )
    notes = []
    if len(result._report.listed(given.significant)[0]) > len(_table(result, given).rows):
        notes.append("--top N lists more motifs, and --csv all of them")
    if isinstance(network, Graph) and network.hyperedges is not None:
        notes.append(
            "these are the motifs of the projection; for the hypergraph's, give --hyperedges"
        )
    return result, [*notes, description]


def _matrix(path: str, graph: Graph) -> Probabilities:
    return Probabilities(read(path, format="adjacency", directed=True), graph)


def _several(given: Namespace, seed: int) -> tuple[Profiles, list[str]]:
    from subconf.significance.profiles import compare_networks

    for key in _FOR_ONE:
        if getattr(given, key) not in (None, False):
            raise SubconfError(f"--{key.replace('_', '-')} goes with one network, not with several")
    if len(set(paths := given.networks)) < len(paths):
        raise SubconfError("a network is named twice")
    stems = [Path(path).name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    names = stems if len(set(stems)) == len(stems) else paths
    loaded = {name: _loaded(given, path) for name, path in zip(names, paths, strict=True)}
    conditions = given_conditions(given)
    if "positions" in conditions:
        conditions["positions"] = [key.strip() for key in given.positions.split(",")]
    with cluster(given.scheduler) as executor:
        result = compare_networks(
            {name: network for name, (network, _) in loaded.items()},
            null=given.null,
            rng=seed,
            executor=executor,
            labels=given.labels,
            blocks=given.blocks,
            **_shared(given),
            **conditions,
        )
    return result, [f"{name}: {description}" for name, (_, description) in loaded.items()]
