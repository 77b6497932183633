"""The figure of a comparison: a panel for each row, laid out in inches."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.streams import PathLike
from subconf.io.tables.text import printable
from subconf.motifs.drawing import (
    INK,
    RADIUS,
    STROKE,
    colour_key,
    new_figure,
    picture,
    save_figure,
)
from subconf.motifs.figure import add_legend, legend_handles
from subconf.motifs.tables import amount
from subconf.significance.row import LEVEL, Row, z_text

MAX_PANELS = 1000
NULL, FAINT = "#b4bcc4", "#666666"
VERDICTS = {
    "": (INK, "observed"),
    "more": ("#c8401a", f"more (q ≤ {LEVEL})"),
    "less": ("#0a68b0", f"less (q ≤ {LEVEL})"),
}
WIDTH, HEIGHT, MARGIN = 2.35, 1.05, 0.1  # Of a panel, and around the figure.
GLYPH, BARS, FLOOR, LINE = 0.22, 0.42, 0.25, 0.14  # Half a picture, a histogram, below it, a line.
_BINS = 20
_DOTS_PER_INCH, _MAX_DOTS = 300, 6000


def draw(
    rows: Sequence[Row], numbers: Sequence[str], caption: str, path: PathLike | None
) -> Figure:
    """Lay out the panels and the key. Without a path, the figure is pyplot's.

    `numbers` has the published number of each row's motif, or an empty string.
    """
    if not 0 < len(rows) <= MAX_PANELS:
        raise SubconfError(
            f"a figure has 1 to {MAX_PANELS:,} panels, not {len(rows):,}; choose them with motifs="
        )
    n_columns = max(min(len(rows), 3), round(math.sqrt(len(rows) / 3)))
    width = max(n_columns, 2) * WIDTH + 2 * MARGIN
    labels, layers = colour_key(row.atom for row in rows if row.atom)
    key, key_columns = _key(rows, labels, layers), int(width / 1.2)
    whose = "test's" if _has_own_test(rows[0]) else "null's"
    notes = textwrap.wrap(f"Observed vs the {whose} mean. {caption}", int(width * 18))
    notes = notes if caption else []
    footer = MARGIN + LINE * len(notes)
    height = footer + LINE * (math.ceil(len(key) / key_columns) + 0.7)
    height += HEIGHT * math.ceil(len(rows) / n_columns) + MARGIN

    figure = new_figure(width, height, path)
    centres = []
    for i, row in enumerate(rows):
        left = MARGIN + i % n_columns * WIDTH
        bottom = height - MARGIN - (i // n_columns + 1) * HEIGHT
        _panel(figure, row, numbers[i], left, bottom)
        centres.append(complex(left + 1.2 * GLYPH, bottom + FLOOR + 0.4 * BARS))
    _pictures(figure, rows, centres, labels, layers)
    _text(figure, MARGIN, MARGIN, "\n".join(notes), color=FAINT, va="bottom")
    add_legend(figure, key, (MARGIN, footer), key_columns)
    if path is not None:
        save_figure(figure, path, min(_DOTS_PER_INCH, _MAX_DOTS / height))
    return figure


def _text(figure: Figure, x: float, y: float, text: str, size: float = 7, **style: Any) -> None:
    width, height = figure.get_size_inches()
    figure.text(x / width, y / height, text, size=size, parse_math=False, usetex=False, **style)


def _panel(figure: Figure, row: Row, number: str, left: float, bottom: float) -> None:
    colour = VERDICTS[row.verdict][0]
    name = printable(row.name if len(row.name) <= 46 else f"{row.name[:45]}…")
    if number.startswith("bmotif"):  # Ecologists know these motifs only by their numbers.
        name = number
    elif number:
        _text(figure, left + 1.2 * GLYPH, bottom + 0.07, number, 5, color=FAINT, ha="center")
    _text(
        figure, left, bottom + HEIGHT - LINE, name, min(8, 210 / max(len(name), 1)), weight="bold"
    )
    z = (
        "test " * _has_own_test(row)
        + f"z {'= ' * (not math.isnan(row.test_z))}{z_text(row.test_z)}"
    )
    scores = f"{_short(row.observed)} vs {_short(row.test_mean)},  {z},  q = {row.q_value:.2g}"
    _text(
        figure, left, bottom + HEIGHT - 2 * LINE, scores, min(6.5, 290 / len(scores)), color=colour
    )

    indent = 2.4 * GLYPH + 0.14 if row.atom else 0.05
    width, height = figure.get_size_inches()
    box = (left + indent) / width, (bottom + FLOOR) / height, (WIDTH - indent - 0.25) / width
    axes = figure.add_axes((*box, BARS / height), label=row.name)
    observed, whole = float(row.observed), row.samples.dtype.kind != "f"
    shown = [
        observed,
        *(float(f(s)) for s in (row.samples, row.test_samples) for f in (np.min, np.max)),
    ]
    low, high = min(shown), max(shown)
    span = max(high - low, 4 * whole, 1e-9 * abs(high)) or 1.0
    counts, edges = _histogram(row.samples, span)
    axes.stairs(counts / counts.max(), edges, fill=True, color=NULL, linewidth=0)
    if _has_own_test(row):
        test_counts, test_edges = _histogram(row.test_samples, span)
        axes.stairs(test_counts / test_counts.max(), test_edges, color=FAINT, linewidth=0.6)
    axes.plot(
        [observed] * 2, [0, 0.95], color=colour, linewidth=1.2, marker="o", markevery=[1], ms=3
    )
    limits = min(low - 0.06 * span, edges[0]), max(low + 1.06 * span, edges[-1])
    ticks = MaxNLocator(3, integer=whole, steps=[1, 2, 5, 10]).tick_values(*limits)
    ticks = [tick for tick in ticks if limits[0] <= tick <= limits[1]]
    axes.set_xticks(ticks, _tick_labels(ticks))
    axes.set(xlim=limits, ylim=(0, 1.05), yticks=[])
    axes.tick_params(labelsize=6, length=2, width=0.5, pad=1.5, colors=FAINT)
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.spines["bottom"].set(linewidth=0.5, color=FAINT)


def _has_own_test(row: Row) -> bool:
    return row.test_samples is not row.samples


def _histogram(samples: NDArray[Any], span: float) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Bins are no thinner than can be seen, and each holds equally many possible counts."""
    offsets = (samples - samples.min()).astype(np.float64)
    step = unit = max(offsets.max() / min(_BINS, math.sqrt(len(samples))), span / (4 * _BINS))
    if samples.dtype.kind != "f":
        unit = math.gcd(*(samples - samples.min()).tolist())
        unit = unit if 0 < unit < offsets.max() / 4 else 1
        step = unit * math.ceil(step / unit)
    counts = np.bincount(((offsets + unit / 2) // step).astype(np.int64))
    return counts, float(samples.min()) - unit / 2 + float(step) * np.arange(len(counts) + 1)


def _short(value: float, figures: int = 3) -> str:
    if abs(value) < 1e5:
        return (
            amount(value)
            if figures == 3 and not float(value).is_integer()
            else f"{value:,.{max(figures, 5)}g}"
        )
    power = min(int(math.log10(abs(value)) // 3), 5)
    return (
        f"{value:.{figures}g}"
        if power == 5
        else f"{value / 1000**power:.{figures}g}{' kMGT'[power]}"
    )


def _tick_labels(ticks: list[float]) -> list[str]:
    """The fewest figures that state every tick. Where that takes many, the ends alone are named."""
    figures = next(
        n
        for n in range(3, 18)
        if all(math.isclose(float(f"{t:.{n}g}"), t, rel_tol=1e-13) for t in ticks)
    )
    texts = [_short(tick, figures) for tick in ticks]
    crowded = sum(map(len, texts)) > 22
    return [text if not crowded or i in (0, len(texts) - 1) else "" for i, text in enumerate(texts)]


def _pictures(
    figure: Figure,
    rows: Sequence[Row],
    centres: list[complex],
    labels: Sequence[Hashable],
    layers: Sequence[Hashable],
) -> None:
    """Every atom, in two collections: one of edges, and one of arrowheads and vertices."""
    circle = RADIUS * np.exp(2j * np.pi * np.arange(32) / 32)
    lines: list[tuple[NDArray[np.float64], str]] = []
    fills: list[tuple[NDArray[np.float64], str]] = []
    for row, centre in zip(rows, centres, strict=True):
        if row.atom is None:
            continue
        drawn = picture(row.atom, labels, layers)
        dots = [(list(point + circle), colour) for point, colour in drawn.dots]
        for shapes, given in ((lines, drawn.lines), (fills, drawn.heads + dots)):
            for points, colour in given:
                inches = (centre + GLYPH * np.array(points)).view(np.float64).reshape(-1, 2)
                shapes.append((inches / figure.get_size_inches(), colour))
    place: dict[str, Any] = {"transform": figure.transFigure}
    stroke = 72 * STROKE * GLYPH
    figure.add_artist(
        LineCollection(
            [p for p, _ in lines], colors=[c for _, c in lines], lw=stroke, zorder=1, **place
        )
    )
    figure.add_artist(
        PolyCollection([p for p, _ in fills], fc=[c for _, c in fills], lw=0, zorder=2, **place)
    )


def _key(rows: Sequence[Row], labels: Sequence[Hashable], layers: Sequence[Hashable]) -> list[Any]:
    verdicts = {row.verdict for row in rows}
    return [
        Patch(color=NULL, label="null samples"),
        *[Patch(ec=FAINT, fill=False, lw=0.6, label="test samples")] * _has_own_test(rows[0]),
        *(
            Line2D([], [], color=colour, marker="o", ms=3, linewidth=1.2, label=text)
            for verdict, (colour, text) in VERDICTS.items()
            if verdict in verdicts or not verdict
        ),
        *legend_handles(labels, layers),
    ]
