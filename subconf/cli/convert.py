"""subconf convert"""

from __future__ import annotations

from subconf.cli.options import Network, Output, OutputFormat, reads_network
from subconf.io.formats import write


@reads_network
def convert(network: Network, output: Output = "-", to: OutputFormat = None) -> None:
    """Write a network as it is read, in any format."""
    write(network, output, format=to)
