"""The figure of several networks: a panel of profiles for each family, and their correlations."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from subconf.io.streams import PathLike
from subconf.io.tables.text import printable
from subconf.motifs.drawing import INK, PALETTE, colour_key, new_figure, save_figure
from subconf.motifs.figure import draw_motif, legend_handles
from subconf.significance.figure import FAINT, LINE, MARGIN
from subconf.structure.atom import Atom

# In inches: a motif's column, a panel, the gap between two, the left margin, and the names.
_COLUMN, _PANEL, _GAP, _LEFT, _NAMES = 0.36, 0.85, 0.12, 0.5, 1.4
_LONGEST_NAME, _MOST_NUMBERED = 24, 12


def draw(
    names: Sequence[str],
    families: Sequence[Sequence[int]],
    atoms: Sequence[Atom],
    profiles: NDArray[np.float64],
    correlations: NDArray[np.float64],
    caption: str,
    path: PathLike | None,
) -> Figure:
    """Lay out the figure. `families` has the networks' indices. Without a path it is pyplot's."""
    order = [i for family in families for i in family]
    texts = {i: f"{number} {_cut(names[i])}" for number, i in enumerate(order, 1)}
    wide = max(_COLUMN * len(atoms), 2.5)
    side = float(np.clip(0.3 * len(names), 1.5, max(3.2, 0.11 * len(names))))
    heights = [max(_PANEL, 0.115 * len(family)) for family in families]
    width = _LEFT + wide + _NAMES + 0.3 + side + 0.55
    key = legend_handles(*colour_key(atoms))
    notes = textwrap.wrap(caption, int(width * 19))
    footer = MARGIN + LINE * (len(notes) + 1.5 * bool(key))
    panels = sum(heights) + _GAP * len(families)
    height = footer + max(panels + _COLUMN + 0.1, side + 0.5) + 0.2
    figure = new_figure(width, height, path)

    def axes_at(left: float, top: float, across: float, down: float, label: str) -> Axes:
        box = left / width, 1 - (0.2 + top + down) / height, across / width, down / height
        axes = figure.add_axes(box, label=label)
        axes.tick_params(labelsize=6, length=2, width=0.5, pad=1.5, colors=FAINT)
        return axes

    top, limit = 0.0, 1.15 * max(np.abs(profiles).max(), 0.1)
    for number, (family, down) in enumerate(zip(families, heights, strict=True), 1):
        axes = axes_at(_LEFT, top, wide, down, f"family {number}")
        _family(axes, profiles[list(family)], [texts[i] for i in family], limit)
        top += down + _GAP
    for i, atom in enumerate(atoms):
        left = _LEFT + (i + 0.5) * wide / len(atoms) - 0.45 * _COLUMN
        axes = axes_at(left, top - _GAP / 2, 0.9 * _COLUMN, 0.9 * _COLUMN, atom.name)
        draw_motif(axes, atom, *colour_key(atoms))
    left = width - side - 0.55
    matrix = axes_at(left, 0, side, side, "correlations")
    image = _matrix(matrix, correlations[np.ix_(order, order)], list(map(len, families)))
    bar = figure.colorbar(image, axes_at(left + side + 0.08, 0, 0.08, side, "scale"))
    bar.set_ticks([-1, 0, 1])
    bar.ax.spines[:].set_visible(False)
    style: dict[str, Any] = {"size": 7, "color": FAINT, "parse_math": False, "va": "bottom"}
    figure.text(MARGIN / width, MARGIN / height, "\n".join(notes), **style)
    if key:
        place = 0, (MARGIN + LINE * len(notes)) / height
        _plain(figure.legend(handles=key, loc=place, ncols=len(key), fontsize=7, frameon=False))
    if path is not None:
        save_figure(figure, path, min(250, 6000 / max(width, height)))
    return figure


def _cut(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")


def _plain(legend: Any) -> None:
    for text in legend.get_texts():
        text.set_parse_math(False)


def _family(axes: Axes, profiles: NDArray[np.float64], names: list[str], limit: float) -> None:
    n_motifs = profiles.shape[1]
    axes.vlines(range(n_motifs), -limit, limit, color="#e8e8e8", linewidth=0.5)
    axes.axhline(0, color=FAINT, linewidth=0.5)
    for profile, name, colour, marker in zip(profiles, names, cycle(PALETTE), cycle("osD^v")):
        axes.plot(profile, color=colour, marker=marker, ms=2.5, linewidth=0.9, label=name)
    axes.set(xlim=(-0.5, n_motifs - 0.5), ylim=(-limit, limit), xticks=[])
    axes.set_ylabel(str(axes.get_label()), size=7, labelpad=1)
    axes.spines[["right", "top", "bottom"]].set_visible(False)
    axes.spines["left"].set(linewidth=0.5, color=FAINT)
    place: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    _plain(axes.legend(fontsize=6.5, frameon=False, labelspacing=0.2, handlelength=1.5, **place))


def _matrix(axes: Axes, correlations: NDArray[np.float64], sizes: list[int]) -> Any:
    """The correlations in the order of the families, each of which gets a frame."""
    n = len(correlations)
    image = axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1)
    for first, size in zip(np.cumsum([0, *sizes]) - 0.5, sizes, strict=False):
        axes.add_patch(Rectangle((first, first), size, size, fill=False, ec=INK, clip_on=False))
    for (row, column), value in np.ndenumerate(correlations if n <= _MOST_NUMBERED else []):
        colour = "white" if abs(value) > 0.6 else INK
        axes.text(column, row, f"{value:z.2f}", size=5.5, color=colour, ha="center", va="center")
    axes.set_yticks(range(n), map(str, range(1, n + 1)))
    columns = range(0, n, 1 + n // 25)
    axes.set_xticks(columns, [str(i + 1) for i in columns])
    axes.set_title("correlation of the profiles", size=7, pad=3)
    axes.spines[:].set_visible(False)
    return image
