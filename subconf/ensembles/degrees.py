"""Degree sequences drawn from distributions, with sums that their atoms divide."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, generator, require_memory
from subconf.ensembles.constraints import MAX_DEGREE
from subconf.errors import SubconfError
from subconf.structure.arrays import check_amounts, numbers, vertex_count
from subconf.structure.atom import Atom
from subconf.structure.atoms import as_atom

__all__ = ["random_degrees"]

Draw: TypeAlias = Callable[[int], NDArray[np.int64]]

_BATCH = 4096
_PATIENCE = 200  # Batches in a row that bring the sums no closer.


def random_degrees(
    distributions: Mapping[Any, Any], n_vertices: int, rng: Seed = None
) -> dict[Any, NDArray[np.int64]]:
    """Draw degrees for each atom, ready for ``Microcanonical(degrees=...)``.

    Every degree is a draw from its distribution. A few vertices are drawn again until the sums
    fit the atom. That a configuration exists is not promised.

    Parameters
    ----------
    distributions : mapping
        From an atom to a distribution, which gives (N,) degrees with its orbits pooled, or to a
        list of one for each orbit, which gives (N, n_orbits). A distribution is a frozen discrete
        one of `scipy.stats`, a function ``f(rng, size)``, a mapping from degrees to weights, a
        sequence with the probability of each degree from 0, or one degree for all vertices.

    Examples
    --------
    >>> degrees = random_degrees({"triangle": {1: 0.5, 2: 0.5}}, 100, rng=0)
    >>> int(degrees["triangle"].sum() % 3)
    0
    """
    if not isinstance(distributions, Mapping):
        raise SubconfError("give a mapping from atoms to distributions of their degrees")
    n, random = vertex_count(n_vertices), generator(rng)
    require_memory(16 * n * len(distributions), f"drawing degrees for {n:,} vertices")
    return {key: _degrees(as_atom(key), given, n, random) for key, given in distributions.items()}


def _degrees(atom: Atom, given: Any, n: int, random: np.random.Generator) -> NDArray[np.int64]:
    by_orbit = isinstance(given, list | tuple) and not all(map(np.isscalar, given))
    if by_orbit and len(given) != len(atom.orbits):
        raise SubconfError(
            f"{atom.name!r} has {len(atom.orbits)} orbits, and {len(given)} distributions are given"
        )
    sizes = [len(orbit) for orbit in atom.orbits] if by_orbit else [atom.order]
    draws = [_drawer(one, atom, random) for one in (given if by_orbit else [given])]
    columns = [draw(n) for draw in draws]
    if by_orbit and n:
        _refuse_unequal_means(
            atom, [column / size for column, size in zip(columns, sizes, strict=True)]
        )
    counts = [column.sum() / size for column, size in zip(columns, sizes, strict=True)]
    # A single pool aims at no one count: any multiple of its size will do.
    count = round(float(np.mean(counts))) if len(sizes) > 1 else None
    for column, size, draw in zip(columns, sizes, draws, strict=True):
        if not _settle(column, size, count, draw, random):
            raise SubconfError(
                f"no draw of {n} degrees for {atom.name!r} was found whose sum is "
                + (f"divisible by {size}" if count is None else "the same count in each orbit")
            )
    return np.column_stack(columns) if by_orbit else columns[0]


def _refuse_unequal_means(atom: Atom, copies: list[NDArray[np.float64]]) -> None:
    means = [float(column.mean()) for column in copies]
    noise = sum(column.var() / len(column) for column in copies) ** 0.5
    if max(means) - min(means) > 6 * noise + 2 / len(copies[0]):
        raise SubconfError(
            f"the distributions for the orbits of {atom.name!r} disagree: each mean, divided by "
            f"its orbit's size, must be the same, not {', '.join(f'{m:.3g}' for m in means)}"
        )


def _settle(
    degrees: NDArray[np.int64],
    size: int,
    count: int | None,
    draw: Draw,
    random: np.random.Generator,
) -> bool:
    """Draw single degrees again until the sum is `size` times `count`, or any multiple if None."""
    total, idle = int(degrees.sum()), 0

    def miss(value: int) -> int:
        return min(value % size, -value % size) if count is None else abs(value - size * count)

    while miss(total) and idle < _PATIENCE:
        idle += 1
        vertices = random.integers(len(degrees), size=_BATCH).tolist()
        for vertex, degree in zip(vertices, draw(_BATCH).tolist(), strict=True):
            changed = total + degree - int(degrees[vertex])
            if miss(changed) < miss(total) or idle > 1:  # When stuck, any step may lead out.
                idle = idle if idle > 1 else 0
                total, degrees[vertex] = changed, degree
            if not miss(total):
                break
    return not miss(total)


def _drawer(distribution: Any, atom: Atom, random: np.random.Generator) -> Draw:
    what = f"the distribution of {atom.name!r}"

    def raw(size: int) -> Any:
        if hasattr(distribution, "rvs"):
            return distribution.rvs(size=size, random_state=random)
        if hasattr(distribution, "sample"):
            return distribution.sample(size, rng=random)
        if callable(distribution):
            return distribution(random, size)
        if isinstance(distribution, Mapping):
            return _weighted(numbers(list(distribution), what), [*distribution.values()], size)
        table = numbers(distribution, what)
        return _weighted(np.arange(len(table)), table, size) if table.ndim else np.full(size, table)

    def _weighted(values: NDArray[Any], weights: Any, size: int) -> NDArray[Any]:
        shares = numbers(weights, what).astype(float)
        check_amounts(shares, lambda _: f"a weight in {what}", whole=False, limit=1e300)
        if shares.ndim != 1 or not shares.sum():
            raise SubconfError(f"{what} must have one weight for each degree, not all 0")
        return random.choice(values, size, p=shares / shares.sum())

    def draw(size: int) -> NDArray[np.int64]:
        values = numbers(raw(size), f"the draws from {what}")
        if values.shape != (size,):
            raise SubconfError(
                f"{what} gave the shape {values.shape} when asked for {size} degrees"
            )
        check_amounts(values, lambda _: f"a draw from {what}", whole=True, limit=MAX_DEGREE)
        return values.astype(np.int64)

    return draw
