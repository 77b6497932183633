"""The options of `generate`, and the checks that come before any work."""

from __future__ import annotations

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from subconf.cli.conditions import add_conditions, given_conditions
from subconf.cli.network import NETWORK_HELP, add_reading, network_name, reading_options
from subconf.cli.options import add_output, add_shared, at_least, check_plot
from subconf.cli.paths import Input, Output
from subconf.errors import SubconfError
from subconf.io.registry import format_name, writable_format
from subconf.io.streams import check_writable, suffix
from subconf.io.tables.vertices import check_vertex_file
from subconf.significance.nulls import nulls_help


def positive(text: str) -> float:
    """An argparse type for a positive number."""
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"it must be a positive number, not {text}")
    return float(text)


def sizes(text: str) -> tuple[int, ...]:
    """An argparse type for a range of sizes."""
    if text.count(",") != 1:
        raise ArgumentTypeError(f"it must be two sizes, such as 50,1000, not {text}")
    return tuple(map(at_least(2), text.split(",")))


# The arguments of `benchmark` that have no other use, each with its type, its metavar and its help.
_PARAMETERS: dict[str, tuple[Any, str, str]] = {
    "mean_degree": (float, "K", "the mean degree (default: 10)"),
    "exponent": (float, "X", "the exponent of the degrees' power law (default: 2.5)"),
    "max_degree": (at_least(1), "K", "where that law ends"),
    "clustering": (float, "C", "the mean local clustering (default: what chance gives)"),
    "community_sizes": (sizes, "MIN,MAX", "the range of the communities' sizes (default: 50,1000)"),
    "community_exponent": (float, "X", "the exponent of their power law (default: 1.5)"),
    "overlapping": (float, "SHARE", "the share of vertices in several communities (default: 0)"),
    "memberships": (at_least(2), "N", "the number of their communities (default: 2)"),
}


def options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    about = f"keep its degrees, and about its structure: {NETWORK_HELP}"
    add("--like", dest="network", type=network_name, metavar="NETWORK", help=about)
    about = "a row for each vertex, a column for each atom or orbit"
    add("--degrees", type=Input, metavar="TABLE", help=about)
    add("--model", type=Input, metavar="FILE", help="a saved model")
    add("--hyperedges", action="store_true", help="with --like: each line is a hyperedge")
    add("--keep", metavar="NAME", help=f"with --like: {nulls_help(False)}")
    add_shared(parser, "--blocks")
    about = (
        "with --vertices N, the share of the edges between communities (default: 0.2); "
        "with --like, how much the communities are joined"
    )
    add("--mixing", type=float, metavar="SHARE", help=about)
    about = "this many times the vertices and copies, such as 0.1 or 2.5"
    add("--scale", type=positive, metavar="X", help=about)
    about = "in place of --scale: this many edges, within 1%%"
    add("--edges", type=at_least(1), metavar="N", help=about)
    about = (
        "with --degrees: no two copies share an edge (the default, unless hyperedges are written)"
    )
    add("--disjoint", action="store_true", default=None, help=about)
    about = "with --degrees: copies may share edges, which are merged, so degrees may fall short"
    add("--overlap", dest="disjoint", action="store_false", default=None, help=about)
    add("--canonical", action="store_true", help="degrees and counts hold on average")
    about = "run the chain for this many sweeps, even if it is not known to mix"
    add("--sweeps", type=positive, metavar="S", help=about)
    add_output(parser)
    about = "write no table of communities or blocks beside the output"
    add("--no-vertices", action="store_true", help=about)
    add("--numbered", action="store_true", help="write the vertices as 0 to N - 1, not by name")
    about = "write a folder of Parquet files, never holding the whole"
    add("--shards", action="store_true", help=about)
    about = "save the model, unscaled, for --model"
    add("--save-model", type=Output, metavar="FILE", help=about)
    about = "draw degrees, clustering, distances and community sizes, beside the real ones"
    add("--plot", type=Output, metavar="FILE", help=about)
    add("-q", "--quiet", action="store_true", help="measure nothing, and print no summary")
    add_shared(parser, "--seed", "--threads", "--scheduler")
    about = (
        "--vertices N makes a network with planted communities. It takes --mixing, --directed and:"
    )
    add = parser.add_argument_group("a benchmark from parameters", about).add_argument
    for name, (kind, metavar, about) in _PARAMETERS.items():
        add(_flag(name), type=kind, metavar=metavar, help=about)
    add_conditions(parser)
    add_reading(parser)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def is_sharded(given: Namespace) -> bool:
    return bool(given.shards or given.scheduler is not None)


def benchmark_size(given: Namespace) -> int | None:
    """The number that --vertices gives. Beside --like, that option names a table."""
    if given.vertices is None or given.network is not None:
        return None
    try:
        return at_least(2)(given.vertices)
    except (ValueError, ArgumentTypeError):
        raise SubconfError(
            f"without --like, --vertices is the number of vertices, not {given.vertices!r}"
        ) from None


def benchmark_parameters(given: Namespace) -> dict[str, Any]:
    """The parameters that the user gave, as keyword arguments of `benchmark`."""
    values = {name: getattr(given, name) for name in (*_PARAMETERS, "mixing", "directed")}
    return {name: value for name, value in values.items() if value is not None}


def check(given: Namespace) -> None:
    """Refuse options that do not go together, and outputs that cannot be written."""
    _check_source(given)
    if given.scale and given.edges:
        raise SubconfError("--scale and --edges both give the size; choose one")
    if given.no_vertices and given.write_vertices is not None:
        raise SubconfError("--no-vertices and --write-vertices contradict each other")
    if not is_sharded(given):
        check_writable(given.output)
        writable_format(given.output, given.to)
    elif given.numbered or given.no_vertices:
        flag = "--numbered" if given.numbered else "--no-vertices"
        raise SubconfError(f"{flag} goes with one file, not with shards")
    else:
        _check_folder(given.output, given.to)
    if given.write_vertices is not None:
        check_vertex_file(given.write_vertices, given.output)
    if given.save_model is not None:
        check_writable(given.save_model)
    check_plot(given.plot)


def _check_source(given: Namespace) -> None:
    size = benchmark_size(given)
    if size is None and (stray := benchmark_parameters(given).keys() & _PARAMETERS):
        raise SubconfError(
            f"{_flag(min(stray))} is a benchmark's, and goes with --vertices N alone"
        )
    if sum(source is not None for source in (given.network, given.degrees, given.model, size)) != 1:
        raise SubconfError(
            "give one of --like NETWORK, --vertices N, --degrees TABLE and --model FILE"
        )
    if given.disjoint is not None and given.degrees is None:
        raise SubconfError("--disjoint and --overlap go with --degrees")
    if given.disjoint and given.canonical:
        raise SubconfError("--disjoint goes with --degrees, and not with --canonical")
    if given.canonical and given.degrees is None and given.network is None:
        raise SubconfError("--canonical goes with --degrees or --like")
    if given.network is None and (given.keep, given.blocks) != (None, None):
        raise SubconfError("--keep and --blocks go with --like")
    if given.network is None and given.hyperedges:
        raise SubconfError("--hyperedges goes with --like")
    if given.network is None and (asked := given_conditions(given)):
        raise SubconfError(f"--{min(asked)} goes with --like")
    if given.mixing is not None and size is None and not is_look_alike(given):
        raise SubconfError("--mixing goes with --vertices N, or with the look-alike of --like")
    allowed = {"vertices", "directed"} if size else {"delimiter"} if given.degrees else set()
    if given.network is None and (unused := reading_options(given).keys() - allowed):
        raise SubconfError(f"{_flag(min(unused))} tells how to read a network; none is given")


def is_look_alike(given: Namespace) -> bool:
    """Whether --like asks for a look-alike, and not for a null model."""
    is_plain = not given.canonical and not given_conditions(given)
    return given.network is not None and given.keep in (None, "motifs") and is_plain


def _check_folder(path: str, format: str | None) -> None:
    from subconf.io.formats.parquet_shards import check_replaceable

    check_replaceable(path)
    if (format or suffix(path)) and format_name(path, format, output=True) != "parquet":
        raise SubconfError("shards are Parquet files; name their folder OUT.parquet, or just OUT")
