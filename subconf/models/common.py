"""What the named models share: the choice of ensemble, and the shapes of degrees."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.structure.arrays import numbers

Either: TypeAlias = Microcanonical | Canonical

# The shapes that degrees may have after their first axis, and how messages give them.
_UNDIRECTED: dict[tuple[int, ...], str] = {(): "(N,)"}
_DIRECTED: dict[tuple[int, ...], str] = {(2,): "(N, 2), for out and in"}


def ensemble(
    canonical: bool, multi: bool = False, disjoint: Disjoint = False, **arguments: Any
) -> Either:
    """The model whose constraints hold on average if `canonical`, and otherwise exactly.

    `arguments` state the constraints, as both `Microcanonical` and `Canonical` take them.
    """
    if not canonical:
        return Microcanonical(multi=multi, disjoint=disjoint, **arguments)
    refuse_disjoint(disjoint)
    return Canonical(multi=multi, **arguments)


def refuse_disjoint(disjoint: object) -> None:
    """Refuse the option `disjoint`, which a canonical model cannot honour."""
    if disjoint:
        raise SubconfError("a canonical model's copies are independent, so they cannot be disjoint")


def sequence(values: ArrayLike, what: str) -> NDArray[Any]:
    """`values` as one flat array of numbers."""
    array = numbers(values, what)
    if array.ndim != 1:
        raise SubconfError(f"{what} must be one flat sequence, not of shape {array.shape}")
    return array


def degree_columns(values: ArrayLike, what: str, directed: bool | None = None) -> NDArray[Any]:
    """Degrees as an array of shape (N, 1), or (N, 2) for out- and in-degrees."""
    array = numbers(values, what)
    allowed = (
        _UNDIRECTED | _DIRECTED if directed is None else _DIRECTED if directed else _UNDIRECTED
    )
    if not array.ndim or array.shape[1:] not in allowed:
        kind = "" if directed is None else f" in {'a ' if directed else 'an un'}directed model"
        shapes = " or ".join(allowed.values())
        raise SubconfError(f"{what} must have the shape {shapes}{kind}, not {array.shape}")
    return array[:, None] if array.ndim == 1 else array


def require_equal_sums(first: NDArray[Any], second: NDArray[Any], what: str, other: str) -> None:
    """Refuse two sequences whose sums differ.

    Negative values and NaN are let through, because a later check names the vertex that has them.
    """
    one, two = float(np.add.reduce(first)), float(np.add.reduce(second))
    if abs(one - two) > 1e-9 * two and (first >= 0).all() and (second >= 0).all():
        raise SubconfError(f"{what} sum to {one:.12g}, and {other} to {two:.12g}")
