"""subconf compare"""

from __future__ import annotations

import os
from typing import Annotated

import typer

from subconf.cli.count import Atoms, Csv, Induced, Size, one_format
from subconf.cli.families import KEPT, Blocks, null_for
from subconf.cli.options import (
    Json,
    Network,
    Scheduler,
    Seed,
    Threads,
    cluster,
    load_model,
    output_option,
    reads_network,
)
from subconf.errors import SubconfError
from subconf.motifs.drawing import figure_format
from subconf.significance import comparison
from subconf.significance.nulls import NULLS
from subconf.significance.scores import ALTERNATIVES

_NAMES = {**NULLS, **KEPT}


@reads_network
def compare(
    network: Network,
    null: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(_NAMES)}, or a model's file.")
    ] = "degrees",
    blocks: Blocks = None,
    size: Size = 3,
    samples: Annotated[int, typer.Option(metavar="N", help="How many to draw.")] = 1000,
    induced: Induced = True,
    atoms: Atoms = None,
    alternative: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(ALTERNATIVES)}.")
    ] = "two-sided",
    plot: Annotated[
        str | None, output_option("--plot", help="Also save a figure: .png, .pdf or .svg.")
    ] = None,
    as_json: Json = False,
    as_csv: Csv = False,
    seed: Seed = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Test a network's motif counts against samples of a null model."""
    one_format(as_json, as_csv)
    if plot is not None:
        figure_format(plot)
    saved = null not in _NAMES and os.path.isfile(null)
    if saved and blocks is not None:
        raise SubconfError("a saved model has its own blocks, so it takes no --blocks")
    model = load_model(null) if saved else null_for(network, null, blocks)
    with cluster(scheduler) as executor:
        result = comparison.compare(
            network,
            model,
            size,
            samples,
            seed,
            executor,
            induced,
            alternative=alternative,
            atoms=atoms or None,
            threads=threads,
        )
    if as_json:
        print(result.to_json())
    elif as_csv:
        result.to_csv("-")
    else:
        print(result)
    if plot is not None:
        result.plot(plot)
