"""The argument that names a network, and the options that tell how to read it."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.cli.paths import Input
from subconf.errors import SubconfError
from subconf.io.registry import FORMATS, read, read_hypergraph
from subconf.structure.configuration import Configuration
from subconf.structure.convert import as_graph
from subconf.structure.graph import Graph
from subconf.structure.sides import declared_sides

BUNDLED = {"karate": "karate_club_graph", "les-miserables": "les_miserables_graph"}
NETWORK_HELP = f"a network file, - for standard input, or one of {', '.join(BUNDLED)}"
_OPTIONS = (
    "directed",
    "format",
    "columns",
    "layer",
    "header",
    "delimiter",
    "comments",
    "bipartite",
    "sheet",
    "weight",
    "min_weight",
    "ignore_case",
    "missing",
    "encoding",
    "vertices",
)
_HYPERGRAPH_OPTIONS = {"format", "columns", "header", "delimiter", "comments", "encoding"}


def network_name(text: str) -> str:
    """An argparse type. A bundled name means NetworkX's graph, unless a file has that name."""
    return text if text in BUNDLED and not os.path.isfile(text) else Input(text)


def add_network(parser: ArgumentParser) -> None:
    parser.add_argument("network", type=network_name, metavar="NETWORK", help=NETWORK_HELP)
    add_reading(parser)


def add_reading(parser: ArgumentParser) -> None:
    about = "By default, each of these is inferred from the file."
    add = parser.add_argument_group("reading the network", about).add_argument
    add("--directed", action="store_true", default=None, help="read the edges as arcs")
    add(
        "--undirected",
        dest="directed",
        action="store_false",
        default=None,
        help="ignore directions",
    )
    add("--format", metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    add("--columns", metavar="A,B", help="source and target, by heading or by number from 1")
    add("--layer", metavar="COLUMN", help="the column of each edge's layer")
    add("--header", action="store_true", default=None, help="the table has a header")
    add("--no-header", dest="header", action="store_false", default=None, help="it has no header")
    add("--delimiter", metavar="CHARACTER", help="what separates the columns; 'tab' for a tab")
    add("--comments", metavar="CHARACTERS", help="what starts a comment line (default: #%%)")
    add("--bipartite", action="store_true", default=None, help="the two columns are two sides")
    add("--sheet", metavar="NAME", help="the sheet of an .xlsx workbook")
    off: dict[str, Any] = {"action": "store_false", "default": None}
    add("--no-bipartite", dest="bipartite", help="they name one set of vertices", **off)
    add("--weight", metavar="COLUMN", help="the column or attribute of each edge's weight")
    add("--no-weight", dest="weight", help="read no weights", **off)
    add("--min-weight", type=float, metavar="W", help="drop the edges that weigh less")
    add("--ignore-case", action="store_true", default=None, help="Ann is ANN, and 2 is 2.0")
    add("--keep-case", dest="ignore_case", help="they are two vertices", **off)
    add("--missing", action="append", metavar="NAME", help="drop the edges to a name such as NA")
    add("--no-missing", dest="missing", action="store_const", const=[], help="NA is a name")
    add("--encoding", metavar="NAME", help="the encoding of the text (default: utf-8)")
    add("--vertices", type=Input, metavar="FILE", help="a table of the vertices' attributes")


def reading_options(given: Namespace) -> dict[str, Any]:
    """The reading options that the user gave, as keyword arguments of `read`."""
    options = {key: value for key in _OPTIONS if (value := getattr(given, key)) is not None}
    if "columns" in options:
        options["columns"] = list(map(_column, given.columns.split(",")))
    if "layer" in options:
        options["layer"] = _column(given.layer)
    if given.weight:
        options["weight"] = _column(given.weight)
    if given.delimiter in ("tab", r"\t"):
        options["delimiter"] = "\t"
    return options


def load_network(given: Namespace) -> Graph:
    """Read the network from its file, or take the bundled one."""
    if not isinstance(given.network, Input):
        import networkx

        if unused := reading_options(given).keys() - {"directed"}:
            option = min(unused).replace("_", "-")
            raise SubconfError(f"--{option} tells how to read a file; {given.network} is none")
        graph = getattr(networkx, BUNDLED[given.network])()
        return as_graph(graph.to_directed() if given.directed else graph)
    return read(given.network, **reading_options(given))


def load_counted(given: Namespace) -> Graph | Configuration:
    """The network whose motifs are counted, which with --hyperedges is read as a hypergraph."""
    if not given.hyperedges:
        return load_network(given)
    if not isinstance(given.network, Input):
        raise SubconfError(f"--hyperedges needs a hypergraph's file; {given.network} is none")
    options = reading_options(given)
    if unused := options.keys() - _HYPERGRAPH_OPTIONS:
        raise SubconfError(f"--{min(unused).replace('_', '-')} does not go with --hyperedges")
    return read_hypergraph(given.network, **options)


def described(network: Graph | Configuration, given: Namespace) -> str:
    """A line that says how the network was read.

    Most files do not say whether they are directed, so it mentions --directed if that was left
    open.
    """
    if isinstance(network, Configuration):
        return f"{network.n_vertices:,} vertices, {network.counts.sum():,} hyperedges"
    kind = "arcs" if network.directed else "undirected edges"
    unsaid = not network.directed and given.directed is None and given.network not in BUNDLED
    unsaid &= declared_sides(network) is None
    sides = "; for two sides, --bipartite" * (unsaid and _columns_are_apart(network))
    hint = f" (for arcs, give --directed{sides})" * unsaid
    return f"{network.n_vertices:,} vertices, {network.n_edges:,} {kind}{hint}"


def _columns_are_apart(graph: Graph) -> bool:
    """Whether no vertex is the first end of one edge and the second end of another."""
    is_first = np.zeros(graph.n_vertices, bool)
    is_first[graph.edges[:, 0]] = True
    return graph.n_edges > 1 and not is_first[graph.edges[:, 1]].any()


def load_blocks(source: str | None, network: Graph | Configuration) -> NDArray[Any] | None:
    """The vertex attribute or the table that --blocks names."""
    return _load_vertex_values(source, network, "block")


def add_labels(parser: ArgumentParser) -> None:
    about = "tell motifs apart by this label of each vertex; also 'bipartite' or 'loop'"
    parser.add_argument("--labels", type=Input, metavar="ATTRIBUTE|FILE", help=about)


def load_labels(source: str | None, network: Graph | Configuration) -> NDArray[Any] | str | None:
    """The vertex attribute or the table that --labels names, or else the name of implied labels."""
    from subconf.motifs.colours import IMPLIED_LABELS

    if source in IMPLIED_LABELS and source not in network.vertex_attributes:
        return _load_vertex_values(source, network, "label") if os.path.isfile(source) else source
    return _load_vertex_values(source, network, "label")


def _load_vertex_values(
    source: str | None, network: Graph | Configuration, noun: str
) -> NDArray[Any] | None:
    if source is None or source in network.vertex_attributes:
        return None if source is None else network.vertex_attributes[source]
    if not os.path.exists(source):
        known = ", ".join(map(repr, network.vertex_attributes)) or "none"
        raise SubconfError(
            f"--{noun}s {source!r} is neither a file nor a vertex attribute; "
            f"the network has {known}"
        )
    from subconf.io.tables.blocks import read_blocks, read_labels

    return (read_labels if noun == "label" else read_blocks)(source, network)


def _column(text: str) -> int | str:
    """A heading, or the index of a column that is counted from 1."""
    if not text.strip().isdecimal():
        return text.strip()
    if int(text) == 0:
        raise SubconfError("columns count from 1 on the command line")
    return int(text) - 1
