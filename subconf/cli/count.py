"""subconf count"""

from __future__ import annotations

import json
from typing import Annotated

import typer

from subconf.cli.options import Json, Network, Threads, reads_network
from subconf.errors import SubconfError
from subconf.motifs.counts import count_motifs

Size = Annotated[
    int, typer.Option("--size", metavar="K", help="Vertices in a motif: to 5, or 4 if directed.")
]
Induced = Annotated[
    bool, typer.Option("--induced/--non-induced", help="Whether a copy may have no other edges.")
]
Atoms = Annotated[
    list[str] | None,
    typer.Option("--atom", metavar="NAME", help="Count this, such as cycle-6. May be repeated."),
]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV, not a table.")]


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise SubconfError("--json and --csv both go to standard output; choose one")


@reads_network
def count(
    network: Network,
    size: Size = 4,
    induced: Induced = True,
    per_vertex: Annotated[
        bool, typer.Option("--per-vertex", help="Count for each vertex and orbit: CSV, or JSON.")
    ] = False,
    atoms: Atoms = None,
    as_json: Json = False,
    as_csv: Csv = False,
    threads: Threads = None,
) -> None:
    """Count the copies of every connected motif of one size."""
    one_format(as_json, as_csv)
    counts = count_motifs(network, size, induced, per_vertex, atoms=atoms or None, threads=threads)
    if as_json:
        print(json.dumps(counts.to_dict()))
    elif as_csv or per_vertex:
        counts.to_csv("-")
    else:
        print(counts.table().text())
