"""The options that put a null model under further conditions."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from subconf.cli.paths import Input
from subconf.errors import SubconfError
from subconf.structure.graph import Graph

_OPTIONS = ("connected", "forbidden", "positions", "ranges", "loops", "effort")


def add_conditions(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("further conditions on the samples").add_argument
    about = "no more components than the network has"
    add("--connected", action="store_true", default=None, help=about)
    add("--forbidden", type=Input, metavar="FILE", help="pairs that are never joined, one a line")
    about = "keep the dependence on distance: a table of coordinates, or attributes as x,y"
    add("--positions", type=Input, metavar="FILE|ATTRIBUTES", help=about)
    about = "cut the lengths here, and keep the number of edges in each range exactly"
    add("--ranges", metavar="A,B,...", help=about)
    about = "whether loops stay on their vertices (the default), or move as edges do"
    add("--loops", choices=("stay", "move"), help=about)
    about = "let the pilot of the chain run this many times as long (default: 1)"
    add("--effort", type=float, metavar="X", help=about)


def given_conditions(given: Namespace) -> dict[str, Any]:
    """The options that the user gave, as they were typed."""
    return {key: value for key in _OPTIONS if (value := getattr(given, key)) is not None}


def load_conditions(given: Namespace, network: Graph) -> dict[str, Any]:
    """The options that the user gave, as keyword arguments of `compare` and of `Request`."""
    from subconf.io.tables.conditions import read_pairs, read_positions

    options = given_conditions(given)
    if "forbidden" in options:
        options["forbidden"] = read_pairs(given.forbidden, network)
    if "positions" in options:
        keys = [key.strip() for key in given.positions.split(",")]
        if network.vertex_attributes.keys() >= set(keys):
            options["positions"] = keys
        elif os.path.exists(given.positions):
            options["positions"] = read_positions(given.positions, network)
        else:
            known = ", ".join(map(repr, network.vertex_attributes)) or "none"
            raise SubconfError(
                f"--positions {given.positions!r} names neither a file nor vertex attributes; "
                f"the network has {known}"
            )
    if "ranges" in options:
        try:
            options["ranges"] = [float(length) for length in given.ranges.split(",")]
        except ValueError:
            raise SubconfError(
                f"--ranges takes lengths with commas between them, not {given.ranges!r}"
            ) from None
    return options
