"""The figure of `Ranking.plot`: a grid of atoms, each drawn above its caption."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from subconf.io.streams import PathLike
from subconf.io.tables.text import printable
from subconf.motifs.drawing import RADIUS, STROKE, new_figure, picture, save_figure
from subconf.structure.atom import Atom

_COLUMNS, _CELL = 8, 1.15  # The cells in a row, and the side of a cell in inches.
_MOST_EDGES = 5000  # An atom with more edges is not drawn, and gets only its caption.


def draw(captioned: Sequence[tuple[Atom, str]], path: PathLike | None) -> Figure:
    """Draw the atoms, and save the figure to `path`. Without a path, pyplot manages the figure."""
    columns = max(1, min(len(captioned), _COLUMNS))
    rows = max(1, math.ceil(len(captioned) / columns))
    figure = new_figure(_CELL * columns, _CELL * rows, path)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 3 * columns), ylim=(-3 * rows, 0))
    axes.set_axis_off()
    layers = sorted({e[2] for atom, _ in captioned if atom.layered for e in atom.edges}, key=repr)
    for i, (atom, caption) in enumerate(captioned):
        centre = complex(3 * (i % columns) + 1.5, -3 * (i // columns) - 1.3)
        below = centre.real, centre.imag - 1.45
        axes.text(*below, printable(caption), ha="center", size=6.5, parse_math=False)
        if len(atom.edges) > _MOST_EDGES:
            continue
        shrink = min(1, 4.5 / atom.order)
        lines, heads, dots = picture(atom, layers=layers, size=shrink)
        ring = shrink * RADIUS * np.exp(2j * np.pi * np.arange(24) / 24)
        fills = heads + [(list(point + ring), colour) for point, colour in dots]
        for kind, shapes, width in ((LineCollection, lines, shrink), (PolyCollection, fills, 0)):
            points = [(centre + np.array(p)).view(np.float64).reshape(-1, 2) for p, _ in shapes]
            stroke = width * STROKE * 72 * _CELL / 4
            axes.add_collection(
                kind(points, color=[c for _, c in shapes], lw=stroke, zorder=2 - width)
            )
    if path is not None:
        save_figure(figure, path, dpi=200)
    return figure
