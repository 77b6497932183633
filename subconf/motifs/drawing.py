"""Small pictures of atoms, as lists of shapes that both SVG and matplotlib can draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.streams import PathLike, as_path, suffix, writing
from subconf.motifs.colours import LOOP, NO_LOOP
from subconf.structure.atom import Atom
from subconf.structure.hypergraph_motif import hyperedges_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#333333"
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_MORE_COLOURS = ("#6A3D9A", "#B8B800", "#8C564B", "#00CED1", "#E7298A", "#7FC97F")
_OPEN_COLOUR = "#AAAAAA"  # For the label or layer *, which is left open.
_POSITIVE, _NEGATIVE = ("+", "+1", "1"), ("-", "-1")  # The spellings of signs.
_TRIPLE_FILL, _WHOLE_FILL = "#0072B244", "#E69F0055"  # Hyperedges show what lies behind them.
# The radius of a vertex and the width of an edge, in a picture that spans -1.2 to 1.2.
RADIUS, STROKE = 0.15, 0.07
_HEAD_LENGTH, _HEAD_WIDTH = 0.42, 0.16  # An arrowhead's length and half its width.
_LOOP_RADIUS, _HYPEREDGE_MARGIN = 0.2, 0.24
_MAX_ARRANGED = 6  # Up to this many positions, every order around the circle is tried.


class Picture(NamedTuple):
    """The lines, filled shapes and vertices of a picture, each with its colour.

    Edges and loops are lines, and `heads` has the arrowheads and the hyperedges. A point is a
    complex number, whose imaginary part increases upwards.
    """

    lines: list[tuple[list[complex], str]]
    heads: list[tuple[list[complex], str]]
    dots: list[tuple[complex, str]]


def colour_key(atoms: Iterable[Atom]) -> tuple[list[Hashable], list[Hashable]]:
    """The labels and the layers of these atoms, so that their pictures can share colours."""
    labels: set[Hashable] = set()
    layers: set[Hashable] = set()
    for atom in atoms:
        labels.update(atom.vertex_labels or ())
        layers.update(atom.layers)
    if labels <= {LOOP, NO_LOOP}:  # These are drawn as loops, and need no colours.
        labels.clear()
    return sorted(labels, key=repr), sorted(layers, key=repr)


def picture(
    atom: Atom, labels: Sequence[Hashable] = (), layers: Sequence[Hashable] = (), size: float = 1
) -> Picture:
    """Draw an atom with its positions on a circle, or in two rows if its labels are two sides.

    A label or layer takes its colour from its index in `labels` or `layers`, so that several
    pictures can share colours. An arc with a negative sign ends in a bar. `size` scales the
    arrowheads and the gap left for each vertex.
    """
    own_labels, own_layers = colour_key([atom])
    labels, layers = labels or own_labels, layers or own_layers
    loops = set(atom.loops)
    if {*labels} <= {LOOP, NO_LOOP, "*"}:
        loops.update(v for v, label in enumerate(atom.vertex_labels or ()) if label == LOOP)
    larger = [] if atom.order > 4 else [row for row in hyperedges_of(atom) if len(row) > 2]
    points = (_arrange(atom, labels) * (0.75 if loops or larger else 1)).tolist()
    dyads: dict[tuple[int, int], dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    for u, v, *rest in [x for x in hyperedges_of(atom) if len(x) == 2] if larger else atom._links:
        dyads[min(u, v), max(u, v)][rest[0] if rest else None].append(v)

    result = Picture([], [], [])
    for row in larger:
        whole = len(row) == 4
        around = _outline([points[v] for v in row], _HYPEREDGE_MARGIN * (1.7 if whole else 1))
        result.heads.append((around, _WHOLE_FILL if whole else _TRIPLE_FILL))
    for v in sorted(loops):
        outward = size * _LOOP_RADIUS * (points[v] / abs(points[v]) if points[v] else 1j)
        turn = np.exp(2j * np.pi * np.arange(17) / 16)
        result.lines.append(((points[v] + outward * (1 - turn)).tolist(), INK))
    for (u, v), strands in dyads.items():
        along = (points[v] - points[u]) / abs(points[v] - points[u])
        for i, (layer, targets) in enumerate(strands.items()):
            colour = colour_of(layer, layers)
            shift = (i - (len(strands) - 1) / 2) * 2 * STROKE * along * 1j
            ends = []
            for end, inward in ((u, size * along), (v, -size * along)):
                point = points[end] + shift
                if atom.directed and end in targets and _sign(layer, layers) < 0:
                    point, wing = point + 2 * RADIUS * inward, 1.3 * _HEAD_WIDTH * inward * 1j
                    result.lines.append(([point + wing, point - wing], colour))
                elif atom.directed and end in targets:
                    tip, point = point + RADIUS * inward, point + (RADIUS + _HEAD_LENGTH) * inward
                    wing = _HEAD_WIDTH * inward * 1j
                    result.heads.append(([tip, point + wing, point - wing], colour))
                ends.append(point)
            result.lines.append((ends, colour))
    for point, label in zip(points, atom.vertex_labels or [None] * atom.order, strict=True):
        result.dots.append((point, colour_of(label, labels)))
    return result


def colour_of(value: Hashable, values: Sequence[Hashable]) -> str:
    if value not in values:
        return INK
    if value == "*":
        return _OPEN_COLOUR
    if sign := _sign(value, values):
        return PALETTE[0] if sign > 0 else PALETTE[-1]
    colours = PALETTE + _MORE_COLOURS
    return colours[values.index(value) % len(colours)]


def _sign(value: Hashable, values: Sequence[Hashable]) -> int:
    """The value's sign if the values are signs, of which one is negative, and otherwise 0."""
    texts = {str(x) for x in values} - {"*"}
    if not texts & {*_NEGATIVE} or not texts <= {*_POSITIVE, *_NEGATIVE} or len(texts) > 2:
        return 0
    return (str(value) in _POSITIVE) - (str(value) in _NEGATIVE)


def _outline(points: list[complex], margin: float) -> list[complex]:
    """The corners of a rounded shape that holds these points, with a margin around them."""
    directions = np.exp(2j * np.pi * (np.arange(48) + 0.5) / 48)
    farthest = (np.array(points) / directions[:, None]).real.argmax(axis=1)
    return (np.array(points)[farthest] + margin * directions).tolist()


def _in_two_rows(atom: Atom, labels: Sequence[Hashable]) -> NDArray[np.complex128] | None:
    """Points with the first of two labels above the other, if every edge joins the two."""
    own = atom.vertex_labels
    if own is None or len(labels) != 2 or atom.directed or not 0 < atom.order <= _MAX_ARRANGED:
        return None
    if not atom.edges or any(own[edge[0]] == own[edge[1]] for edge in atom.edges):
        return None
    above = np.array([label == labels[0] for label in own])
    n_above = int(above.sum())
    sizes = n_above, atom.order - n_above
    step = min(2 / max(max(sizes) - 1, 1), 1.4)
    rows = [
        step * (np.arange(n) - (n - 1) / 2) + y for n, y in zip(sizes, (0.7j, -0.7j), strict=True)
    ]
    places = np.array(list(permutations(np.concatenate(rows).tolist())))
    places = places[((places.imag > 0) == above).all(axis=1)]
    tails, heads = atom._ends().T
    lengths = (np.abs(places[:, tails] - places[:, heads]) ** 2).sum(axis=1)
    return places[lengths.round(6).argmin()]


def _arrange(atom: Atom, labels: Sequence[Hashable]) -> NDArray[np.complex128]:
    """Return a point for each position.

    The order around the circle has the fewest crossings. Ties go to the shortest edges, and then to
    arcs that point downwards.
    """
    if (points := _in_two_rows(atom, labels)) is not None:
        return points
    k = atom.order
    corners = 1j * np.exp(2j * np.pi * (np.arange(k) + 0.5 * (k % 2 == 0)) / k)
    corners -= 1j * (corners.imag.max() + corners.imag.min()) / 2
    corners /= max(np.abs(corners.real).max(), np.abs(corners.imag).max()) or 1
    if k > _MAX_ARRANGED or not atom._n_edges:
        return corners
    places = np.array(list(permutations(range(k))))
    tails, heads = (places[:, ends].T for ends in atom._ends().T)
    crossings = np.zeros(len(places))
    chords = zip(np.minimum(tails, heads), np.maximum(tails, heads), strict=True)
    for (a, b), (c, d) in combinations(chords, 2):
        crossings += (a < c) & (c < b) & (b < d) | (c < a) & (a < d) & (d < b)
    steps = corners[heads] - corners[tails]
    height = steps.imag if atom.directed else -(corners[heads] + corners[tails]).imag
    # The factors rank the three criteria. Rounding keeps ties from depending on the processor.
    cost = 100 * crossings + np.abs(steps).sum(axis=0) + 0.01 * height.sum(axis=0)
    return corners[places[cost.round(6).argmin()]]


def svg(atom: Atom, labels: Sequence[Hashable] = (), layers: Sequence[Hashable] = ()) -> str:
    """Return the atom's picture as inline SVG, in the colour of the text around it."""
    lines, heads, dots = picture(atom, labels, layers)

    def listed(points: list[complex]) -> str:
        return " ".join(f"{point.real:.2f},{-point.imag:.2f}" for point in points)

    shapes = [f'<polygon points="{listed(p)}" fill="{colour}"/>' for p, colour in heads]
    shapes += [f'<polyline points="{listed(p)}" stroke="{c}" fill="none"/>' for p, c in lines]
    shapes += [
        f'<circle cx="{p.real:.2f}" cy="{-p.imag:.2f}" r="{RADIUS}" fill="{colour}"/>'
        for p, colour in dots
    ]
    body = "".join(shapes).replace(INK, "currentColor")
    frame = 'width="40" height="40" viewBox="-1.2 -1.2 2.4 2.4"'
    return f'<svg {frame} stroke-width="{STROKE}">{body}</svg>'


def figure_format(path: PathLike) -> str:
    """The format that a path's suffix names."""
    from matplotlib.backend_bases import FigureCanvasBase

    name, known = suffix(as_path(path))[1:], FigureCanvasBase.get_supported_filetypes()
    if name not in known:
        raise SubconfError(
            f"a figure's file must end in .png, .pdf, .svg or the like, not {path!r}"
        )
    return name


def new_figure(width: float, height: float, path: PathLike | None) -> Figure:
    """An empty figure of this size in inches, which pyplot manages if there is no path for it."""
    from matplotlib.figure import Figure

    if path is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(width, height))
    else:
        figure_format(path)
        figure = Figure((width, height))
    figure.set_layout_engine("none")
    return figure


def save_figure(figure: Figure, path: PathLike, dpi: float) -> None:
    """Save a figure in the format that the path's suffix names.

    Fonts are embedded as TrueType, because many journals refuse matplotlib's default of Type 3.
    """
    from matplotlib import rc_context

    file_format = figure_format(path)
    with writing(path) as stream, rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
        try:
            figure.savefig(stream, format=file_format, dpi=dpi)
        except RuntimeError as error:  # For example, .pgf needs TeX, which may be missing.
            raise SubconfError(f"cannot save {as_path(path)}: {error}") from None
