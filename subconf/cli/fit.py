"""subconf fit"""

from __future__ import annotations

import json
import secrets
from typing import Annotated

import typer

from subconf.cli.families import block_labels
from subconf.cli.options import Json, Network, Seed, output_option, reads_network
from subconf.cli.output import say
from subconf.errors import SubconfError
from subconf.inference.selection import rank_models
from subconf.io.tables import read_memberships
from subconf.motifs.drawing import figure_format


@reads_network
def fit(
    network: Network,
    output: Annotated[
        str | None, output_option("-o", "--output", help="Save the best model.")
    ] = None,
    max_order: Annotated[
        int | None, typer.Option(min=2, metavar="K", help="The most vertices in an atom.")
    ] = None,
    atoms: Annotated[
        list[str] | None,
        typer.Option("--atom", metavar="NAME", help="Use only this and the edge. May be repeated."),
    ] = None,
    effort: Annotated[
        float, typer.Option(metavar="FACTOR", help="This many times the usual search.")
    ] = 1.0,
    blocks: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE|FILE", help="Also rank block models.")
    ] = None,
    memberships: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Also rank overlapping blocks: a vertex and block a row."
        ),
    ] = None,
    link_communities: Annotated[
        bool, typer.Option("--link-communities", help="Take the layers as link communities.")
    ] = False,
    plot: Annotated[
        str | None, output_option("--plot", help="Also draw the atoms: .png, .pdf or .svg.")
    ] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Find a network's atoms, and rank its models by description length."""
    if output == "-":
        raise SubconfError("the ranking goes to standard output, so the model needs a file")
    if link_communities and network.layers is None:
        raise SubconfError("--link-communities needs layers: name their column with --layer")
    if plot is not None:
        figure_format(plot)
    seed = secrets.randbelow(2**32) if seed is None else seed
    ranking = rank_models(
        network,
        None if blocks is None else block_labels(network, blocks),
        None if memberships is None else read_memberships(memberships, network),
        "layers" if link_communities else None,
        atoms=atoms or None,
        max_order=max_order,
        rng=seed,
        effort=effort,
    )
    if output is not None:
        ranking.best.model().save(output)
    print(json.dumps(ranking.to_dict()) if as_json else ranking)
    if plot is not None:
        ranking.plot(plot)
    say(f"seed {seed}" + ("" if output is None else f"; saved {ranking.best.name!r} to {output}"))
