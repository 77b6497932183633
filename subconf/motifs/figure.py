"""Motifs drawn with matplotlib: one into given axes, or a page of them with their counts."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from subconf.errors import SubconfError
from subconf.io.streams import PathLike
from subconf.io.tables.text import printable
from subconf.motifs.drawing import (
    RADIUS,
    STROKE,
    colour_key,
    colour_of,
    new_figure,
    picture,
    save_figure,
)
from subconf.structure.atom import Atom

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PANELS = 200
_FAINT = "#666666"
# In inches: a panel's width, its picture, a line of text, and the margin around the figure.
_WIDTH, _PICTURE, _LINE, _MARGIN = 1.25, 0.75, 0.11, 0.12
_NAME_WIDTH, _NAME_LINES = 25, 4  # In characters, and in lines.


def draw_motif(
    axes: Axes, atom: Atom, labels: Sequence[Hashable] = (), layers: Sequence[Hashable] = ()
) -> None:
    """Fill square axes with an atom's picture. `colour_key` gives the last two arguments."""
    from matplotlib.collections import LineCollection, PolyCollection

    axes.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    axes.set_axis_off()
    lines, fills, dots = picture(atom, labels, layers)
    circle = RADIUS * np.exp(2j * np.pi * np.arange(32) / 32)
    discs = [(list(point + circle), colour) for point, colour in dots]
    points_across = 72 * min(axes.bbox.size) / axes.figure.dpi

    def corners(shapes: list[tuple[list[complex], str]]) -> list[Any]:
        return [np.array(points).view(np.float64).reshape(-1, 2) for points, _ in shapes]

    width, colours = STROKE * points_across / 2.4, [colour for _, colour in lines]
    axes.add_collection(LineCollection(corners(lines), colors=colours, lw=width, zorder=2), False)
    for shapes, layer in ((fills, 1), (discs, 3)):
        colours = [colour for _, colour in shapes]
        axes.add_collection(PolyCollection(corners(shapes), fc=colours, lw=0, zorder=layer), False)


def legend_handles(labels: Sequence[Hashable], layers: Sequence[Hashable]) -> list[Any]:
    """The entries of a legend for the colours of these labels and layers."""
    from matplotlib.lines import Line2D

    dot: dict[str, Any] = {"marker": "o", "ms": 4, "lw": 0}
    return [
        *(Line2D([], [], color=colour_of(x, labels), label=f"label {x}", **dot) for x in labels),
        *(Line2D([], [], color=colour_of(x, layers), label=f"layer {x}") for x in layers),
    ]


def add_legend(
    figure: Figure, handles: list[Any], corner: tuple[float, float], n_columns: int
) -> None:
    """Add a legend without a frame. `corner` is its lower left one, in inches."""
    legend = figure.legend(
        handles=handles,
        loc="lower left",
        bbox_to_anchor=tuple(corner / figure.get_size_inches()),
        ncols=n_columns,
        fontsize=7,
        frameon=False,
        borderaxespad=0,
        borderpad=0,
        handlelength=1.2,
        columnspacing=1.5,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def gallery(
    atoms: Sequence[Atom],
    captions: Sequence[str],
    numbers: Sequence[str],
    note: str,
    path: PathLike | None,
) -> Figure:
    """A panel for each atom, with its caption, its published number if any, and its name.

    Without a path, the figure is pyplot's.
    """
    if not 0 < len(atoms) <= MAX_PANELS:
        raise SubconfError(
            f"a figure has 1 to {MAX_PANELS} panels, not {len(atoms):,}; choose them with motifs="
        )
    labels, layers = colour_key(atoms)
    names = [
        [number] * bool(number) + _wrapped(printable(atom.name))
        for atom, number in zip(atoms, numbers, strict=True)
    ]
    n_columns = max(min(len(atoms), 6), round(math.sqrt(len(atoms))))
    width = max(n_columns, 3) * _WIDTH + 2 * _MARGIN
    handles, key_columns = legend_handles(labels, layers), int(width / _WIDTH)
    notes = textwrap.wrap(note, int(width * 18))
    footer = _MARGIN + 1.3 * _LINE * len(notes)
    panel = _PICTURE + _LINE * (2.5 + max(map(len, names)))
    height = footer + 1.5 * _LINE * math.ceil(len(handles) / key_columns)
    height += panel * math.ceil(len(atoms) / n_columns) + _MARGIN
    figure = new_figure(width, height, path)

    def write(x: float, y: float, text: str, **style: Any) -> None:
        figure.text(x / width, y / height, text, parse_math=False, usetex=False, **style)

    for i, (atom, caption, name) in enumerate(zip(atoms, captions, names, strict=True)):
        x = _MARGIN + (i % n_columns + 0.5) * _WIDTH
        y = height - _MARGIN - i // n_columns * panel - _PICTURE
        box = (x - _PICTURE / 2) / width, y / height, _PICTURE / width, _PICTURE / height
        draw_motif(figure.add_axes(box, label=atom.name), atom, labels, layers)
        write(x, y - 0.3 * _LINE, caption, size=min(7, 140 / len(caption)), ha="center", va="top")
        write(x, y - 1.5 * _LINE, "\n".join(name), size=6, ha="center", va="top", color=_FAINT)
    write(_MARGIN, _MARGIN, "\n".join(notes), size=7, color=_FAINT, va="bottom")
    if handles:
        add_legend(figure, handles, (_MARGIN, footer), key_columns)
    if path is not None:
        save_figure(figure, path, 200)
    return figure


def _wrapped(name: str) -> list[str]:
    """A name in short lines, which are broken after a comma or before the labels."""
    lines = [""]
    for word in name.replace(",", ",\n").replace("[", "\n[").split("\n"):
        starts_labels = word.startswith("[") and len(name) > _NAME_WIDTH
        if lines[-1] and (starts_labels or len(lines[-1] + word) > _NAME_WIDTH):
            lines.append("")
        lines[-1] += word
    lines = [x if len(x) <= _NAME_WIDTH else f"{x[: _NAME_WIDTH - 1]}…" for x in lines]
    return lines if len(lines) <= _NAME_LINES else [*lines[: _NAME_LINES - 1], "…"]
