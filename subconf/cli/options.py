"""The arguments and options that commands share.

A command that takes a network names it `Network`, and is given the `Graph`::

    @reads_network
    def count(network: Network, threads: Threads = None) -> None: ...
"""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from subconf.cli.output import say
from subconf.ensembles.ensemble import Ensemble
from subconf.ensembles.saved import load
from subconf.errors import SubconfError
from subconf.io.formats import FORMATS, read
from subconf.io.streams import check_writable
from subconf.io.text import COMMENTS
from subconf.structure.configuration import Configuration
from subconf.structure.convert import as_graph
from subconf.structure.graph import Graph

__all__ = ["Json", "Network", "Seed", "Threads", "output_option", "reads_network"]

BUNDLED = {"karate": "karate_club_graph", "les-miserables": "les_miserables_graph"}
CONNECT_SECONDS = 10
NETWORK_HELP = f"A network file, - for standard input, or one of: {', '.join(BUNDLED)}."

Network = Annotated[Graph, typer.Argument(metavar="NETWORK", help=NETWORK_HELP)]
Seed = Annotated[
    int | None,
    typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same result."),
]
Threads = Annotated[
    int | None, typer.Option("--threads", min=1, metavar="N", help="By default, all cores.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."
    ),
]


def load_network(
    source: str,
    directed: Annotated[
        bool | None,
        typer.Option("--directed/--undirected", help="By default what the file declares."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help=f"By default from the suffix: {', '.join(FORMATS)}."
        ),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The source's and target's column: headings, or from 1."),
    ] = None,
    layer: Annotated[str | None, typer.Option(metavar="COLUMN", help="The layers' column.")] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="By default told from the file.")
    ] = None,
    delimiter: Annotated[
        str | None, typer.Option(metavar="CHARACTER", help="By default told from the file.")
    ] = None,
    comments: Annotated[
        str, typer.Option(metavar="CHARACTERS", help="What starts a comment line.")
    ] = COMMENTS,
    bipartite: Annotated[
        bool, typer.Option("--bipartite", help="The two columns name separate vertices.")
    ] = False,
) -> Graph:
    """The network in a file or, if there is no such file, the one that NetworkX ships."""
    if source in BUNDLED and not os.path.isfile(source):
        import networkx

        graph = getattr(networkx, BUNDLED[source])()
        return as_graph(graph.to_directed() if directed else graph)
    return read(
        source,
        directed,
        format=format,
        columns=None if columns is None else [column(part) for part in columns.split(",")],
        layer=None if layer is None else column(layer),
        header=header,
        delimiter="\t" if delimiter in ("tab", r"\t") else delimiter,
        comments=comments,
        bipartite=bipartite or None,
    )


def load_model(path: str) -> Ensemble:
    """The model in a file."""
    found = load(path)
    if isinstance(found, Configuration):
        raise SubconfError(f"{path} holds a configuration, not a model")
    return found


def column(text: str) -> int | str:
    """A heading, or the index of a column that is counted from 1."""
    if not text.strip().isdecimal():
        return text.strip()
    if int(text) == 0:
        raise SubconfError("columns count from 1 on the command line")
    return int(text) - 1


def reads_network(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `load_network` to a command, and load its parameter `network`."""
    own = dict(inspect.signature(command, eval_str=True).parameters)
    _, *reading = inspect.signature(load_network, eval_str=True).parameters.values()
    declared = own["network"]
    own["network"] = declared.replace(annotation=Annotated[str, *declared.annotation.__metadata__])

    @functools.wraps(command)
    def wrapper(network: str | None, **given: Any) -> None:
        options = {option.name: given.pop(option.name) for option in reading}
        if network is None:
            for option in reading:
                if options[option.name] != option.default:
                    raise SubconfError(
                        f"--{option.name} tells how to read a network; none is given"
                    )
        command(network=None if network is None else load_network(network, **options), **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own.values(), *reading)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


@contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at the address, or None if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise SubconfError("--scheduler needs Dask: pip install 'subconf[dask]'") from None
    try:
        if not address:  # Dask would start a cluster of its own.
            raise ValueError("the address is empty")
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SubconfError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        if not client.nthreads():
            say(f"waiting for workers to join {address}")
        yield client


def _writable(path: str | None) -> str | None:
    if path is not None:
        check_writable(path)
    return path


def output_option(*names: str, help: str, metavar: str = "FILE") -> Any:
    """An option for a file to write, which is checked before any work is done."""
    return typer.Option(*names, metavar=metavar, help=help, callback=_writable)


Output = Annotated[
    str, output_option("-o", "--output", help="Its suffix gives the format; - is standard output.")
]
OutputFormat = Annotated[
    str | None,
    typer.Option("--to", metavar="NAME", help="The format to write, whatever the suffix."),
]
