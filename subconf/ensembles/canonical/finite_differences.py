"""The slopes of a metric: how fast it changes with the probability of each edge.

They come from automatic differentiation if that works, and otherwise from a finite difference for
each edge. Either way, they are used only after steps in random directions have confirmed them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from subconf.ensembles.canonical.classes import Floats
from subconf.ensembles.canonical.products import QuickProducts
from subconf.errors import SubconfError
from subconf.structure.slices import by_slices, pieces, slices, zero_matrix

Metric: TypeAlias = Callable[[Any], Any]

ROUNDING = 1e-13  # The share of a metric's value that may be a rounding error.
# The most edges that are differenced one by one. Each costs two calls of the metric.
_MAX_DIFFERENCES = 20_000
# The step of a central difference, as a change in an edge's probability.
_STEP = 1e-5
# The lengths of the check's steps, in standard deviations of each edge. The check must pass at one
# of them. The second is long enough for a metric that rounds to single precision.
_CHECK_STEPS = (1e-6, 1e-2)
# The error that the check allows, as a share of the change that such a step typically makes.
_CHECK_TOLERANCE = 1e-3
# The directions that are checked. Slopes that are 10% off pass in one direction out of a hundred.
_DIRECTIONS = 2


class NoGradient(SubconfError):
    """The metric has no slopes that can be trusted."""


class EdgeFunction:
    """A metric as a function of the edges that are not certain, each counted once.

    Attributes
    ----------
    cells, p, variance : ndarray
        Each of those edges' place in the flattened matrix, its probability and its variance.
    value : float
        The metric of the expected adjacency matrix.
    """

    def __init__(self, metric: Metric, mean: Floats, variance: Floats, directed: bool) -> None:
        self.metric, self.mean, self.directed = metric, mean, directed
        varies = variance > 0
        self.cells = np.flatnonzero(varies if directed else np.triu(varies))
        self.p, self.variance = (by_slices(matrix.take, self.cells) for matrix in (mean, variance))
        self.value = measured(metric, by_slices(np.copy, mean))
        self._forced = np.flatnonzero(~varies & (mean > 0))

    def __call__(self, values: Any, edges: Any = slice(None)) -> float:
        """The metric with these values for these edges, and 0 for the others; NaN if undefined."""
        adjacency, cells = zero_matrix(*self.mean.shape), self.cells[edges]
        adjacency.ravel()[self._forced] = 1
        values = np.broadcast_to(values, len(cells))
        for own_cells, own_values in zip(pieces(cells), pieces(values), strict=True):
            adjacency.ravel()[own_cells] = own_values
            if not self.directed:
                rows, columns = np.divmod(own_cells, len(adjacency))
                adjacency[columns, rows] = own_values
        with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
            return measured(self.metric, adjacency)
        return np.nan


def measured(metric: Metric, adjacency: Floats) -> float:
    """The metric's value, which must be one finite number. The metric may change the matrix."""
    if not callable(metric):
        raise SubconfError(f"a metric is a function of the adjacency matrix, not {metric!r}")
    try:
        value = np.asarray(metric(adjacency.view(QuickProducts)))
    except (AttributeError, TypeError) as error:
        error.add_note("A metric takes a NumPy array. For a function of a graph, use compare().")
        raise
    if value.size != 1 or value.dtype.kind not in "biuf" or not np.isfinite(value):
        shown = f"an array of shape {value.shape}" if value.size != 1 else repr(value.item())
        raise SubconfError(f"a metric must return one finite number, and this one gave {shown}")
    return float(value.item())


def checked_slopes(f: EdgeFunction) -> Floats:
    """The slopes at the expected matrix: autograd's if they are right, and else differences."""
    from subconf.ensembles.canonical.autodiff import gradient

    try:
        with np.errstate(all="ignore"):
            by_entry = gradient(f.metric, f.mean)
            if not f.directed:
                by_entry = by_slices(np.add, by_entry, by_entry.T)
            slopes = by_slices(by_entry.take, f.cells)
    except Exception as error:  # Whatever autograd raises on an operation that it cannot follow.
        cause = f"{type(error).__name__}: {error}"
    else:
        if _confirmed(f, slopes):
            return slopes
        cause = "autograd's gradient disagrees with a finite difference"
    if len(f.p) > _MAX_DIFFERENCES:
        raise NoGradient(
            f"the metric cannot be differentiated ({cause}), and there are more than "
            f"{_MAX_DIFFERENCES:,} pairs of vertices to try one by one"
        )
    if not _confirmed(f, slopes := _differences(f)):
        raise NoGradient(
            "the metric cannot be differentiated, as it jumps or bends sharply at the expected "
            "adjacency matrix"
        )
    return slopes


def _confirmed(f: EdgeFunction, slopes: Floats) -> bool:
    """Whether the slopes predict small steps in random directions, the same ones at every call."""
    random = np.random.default_rng(0)

    def predicts(length: float) -> bool:
        up, down, change, squares = np.empty_like(f.p), np.empty_like(f.p), 0.0, 0.0
        for part in slices(len(f.p)):
            # No step may take a probability to 0 or 1.
            step = np.minimum(length * np.sqrt(f.variance[part]), f.variance[part] / 2)
            step *= random.uniform(-1, 1, len(step))
            up[part], down[part] = f.p[part] + step, f.p[part] - step
            changes = 2 * step * slopes[part]
            change, squares = change + changes.sum(), squares + (changes**2).sum()
        allowed = _CHECK_TOLERANCE * np.sqrt(squares) + ROUNDING * abs(f.value)
        return bool(abs(f(up) - f(down) - change) <= allowed)

    return bool(np.isfinite(slopes).all()) and any(
        all(predicts(length) for _ in range(_DIRECTIONS)) for length in _CHECK_STEPS
    )


def _differences(f: EdgeFunction) -> Floats:
    """A central difference for each edge."""
    slopes, moved = np.empty(len(f.p)), f.mean.copy()
    for i, (u, v) in enumerate(divmod(cell, len(moved)) for cell in f.cells.tolist()):
        entries, p = ([u], [v]) if f.directed else ([u, v], [v, u]), f.mean[u, v]
        step, values = min(_STEP, p / 2), []
        for probability in (p - step, p + step):
            moved[entries] = probability
            values.append(measured(f.metric, moved.copy()))
        moved[entries] = p
        slopes[i] = (values[1] - values[0]) / (2 * step)
    return slopes
