"""Draw the README's picture: a real network's largest component beside two look-alikes of it.

    python docs/figures/look_alike.py NETWORK

The README shows the coauthorships in network science that M. E. J. Newman compiled (Phys. Rev. E
74, 036104, 2006), which subconf does not include.
"""

import random
import sys
from pathlib import Path

import igraph
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

import subconf as sc

SCALE = 4
COLOURS = np.array(colormaps["tab10"].colors)[[0, 1, 2, 3, 4, 5, 6, 8, 9]]


def layout(network: igraph.Graph) -> np.ndarray:
    """A place for each vertex."""
    # igraph uses other forces if a graph is not connected. An extra vertex makes all alike in that.
    padded = network + 1
    start = padded.layout_kamada_kawai().coords
    return np.array(padded.layout_fruchterman_reingold(seed=start, niter=1500, grid=False))[:-1]


def draw(axes: Axes, network: igraph.Graph, title: str) -> None:
    """Draw a network, with a colour for each community and larger dots for higher degrees."""
    places = layout(network)
    community = np.array(network.community_leiden("modularity", n_iterations=-1).membership)
    colours, edges = COLOURS[community % len(COLOURS)], np.array(network.get_edgelist())
    zoom = (400 / network.vcount()) ** 0.5
    axes.add_collection(LineCollection(places[edges], colors="#777777", linewidths=0.5 * zoom**0.5))
    sizes = (4 + 1.8 * np.array(network.degree())) * zoom**1.5
    axes.scatter(*places.T, s=sizes, c=colours, edgecolors="white", linewidths=0.3 * zoom, zorder=3)
    clustering = network.transitivity_avglocal_undirected(mode="zero")
    figures = f"{len(places):,} vertices, {len(edges):,} edges, clustering {clustering:.2f}"
    axes.set_title(title, size=14, weight="bold", color="#222222")
    axes.text(0.5, -0.01, figures, transform=axes.transAxes, ha="center", va="top", size=11)
    axes.set_axis_off()


def main(path: str) -> None:
    random.seed(1)  # igraph draws its layouts and communities from this generator.
    real = sc.read(path).to_igraph().connected_components().giant()
    model = sc.look_alike(real, rng=1)
    panels = {
        "A real network": real,
        "A generated look-alike": model.sample(rng=1).project().to_igraph(),
        f"Another, {SCALE} times as large": model.scaled(SCALE).sample(rng=1).project().to_igraph(),
    }
    figure = Figure((11.5, 3.9), dpi=130, layout="constrained")
    for axes, (title, network) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        draw(axes, network, title)
    figure.savefig(picture := Path(__file__).with_suffix(".png"))
    Image.open(picture).convert("RGB").quantize(256).save(picture, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
