"""Draw degree sequences from distributions, so that their sums make whole numbers of copies."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, generator, require_memory
from subconf.ensembles.constraints.arrays import MAX_DEGREE
from subconf.errors import SubconfError
from subconf.structure.arrays import check_amounts, numbers, vertex_count
from subconf.structure.atom import Atom
from subconf.structure.catalogue import as_atom

__all__ = ["random_degrees"]

Draw: TypeAlias = Callable[[int], NDArray[np.int64]]

# When the sums do not fit, replacement degrees are drawn this many at a time.
_BATCH = 512
# The search gives up after this many batches in a row that bring the sums no closer.
_PATIENCE = 200
# A table of probabilities may miss a sum of 1 by this much, through rounding or a cut tail.
_TRUNCATION = 0.1


def random_degrees(
    distributions: Mapping[Any, Any], n_vertices: int, rng: Seed = None
) -> dict[Any, NDArray[np.int64]]:
    """Draw a degree sequence for each atom, ready for ``Microcanonical(degrees=...)``.

    Every degree is a draw from its distribution. A few are drawn again, until the sums make a whole
    number of copies. That does not guarantee that a configuration with these degrees exists.

    Parameters
    ----------
    distributions : mapping
        From an atom to the distribution of a vertex's total degree in it, or to a list with a
        distribution for each of its orbits. A distribution is one of these:

        - a frozen discrete distribution of `scipy.stats`;
        - a function ``f(rng, size)`` that returns so many degrees;
        - a mapping from degrees to weights;
        - a sequence with the probability of each degree, from 0 up;
        - one integer, which every vertex gets.
    n_vertices : int
        The number of vertices, N.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness.

    Returns
    -------
    dict
        For each key of `distributions`, an array of integers. Its shape is (N,), or (N, n_orbits)
        if each orbit has a distribution.

    Examples
    --------
    >>> import subconf as sc
    >>> degrees = sc.random_degrees({"triangle": {1: 0.5, 2: 0.5}}, 100, rng=0)
    >>> int(degrees["triangle"].sum() % 3)
    0
    """
    if not isinstance(distributions, Mapping):
        raise SubconfError("give a mapping from atoms to distributions of their degrees")
    n, random = vertex_count(n_vertices), generator(rng)
    require_memory(16 * n * len(distributions), f"drawing degrees for {n:,} vertices")
    return {key: _degrees(as_atom(key), given, n, random) for key, given in distributions.items()}


def _degrees(atom: Atom, given: Any, n: int, random: np.random.Generator) -> NDArray[np.int64]:
    by_orbit = _is_by_orbit(atom, given)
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
    if not _settle(columns, sizes, draws, random):
        fit = "give each orbit the same count" if len(sizes) > 1 else f"are divisible by {sizes[0]}"
        raise SubconfError(f"no draw of {n} degrees for {atom.name!r} was found whose sums {fit}")
    return np.column_stack(columns) if by_orbit else columns[0]


def _is_by_orbit(atom: Atom, given: Any) -> bool:
    """Whether `given` lists one distribution for each orbit.

    A list of numbers is read as a table of probabilities, unless it can only be a fixed degree for
    each orbit.
    """
    if not isinstance(given, list | tuple):
        return False
    whole = all(isinstance(one, Integral) for one in given)
    regular = whole and len(given) == len(atom.orbits) > 1 and sum(given) > 1
    return regular or not all(map(np.isscalar, given))


def _refuse_unequal_means(atom: Atom, copies: list[NDArray[np.float64]]) -> None:
    means = [float(column.mean()) for column in copies]
    noise = sum(column.var() / len(column) for column in copies) ** 0.5
    if max(means) - min(means) > 6 * noise + 2 / len(copies[0]):
        raise SubconfError(
            f"the distributions for the orbits of {atom.name!r} disagree: each mean, divided by "
            f"its orbit's size, must be the same, not {', '.join(f'{m:.3g}' for m in means)}"
        )


def _settle(
    columns: list[NDArray[np.int64]],
    sizes: list[int],
    draws: list[Draw],
    random: np.random.Generator,
) -> bool:
    """Redraw single degrees until every column implies the same whole number of copies.

    A column implies its sum divided by its orbit's size. The result says whether that succeeded.
    """

    def miss(sums: list[int]) -> int:
        count = round(sum(sums) / sum(sizes))
        return sum(abs(total - size * count) for total, size in zip(sums, sizes, strict=True))

    sums, idle = [int(column.sum()) for column in columns], 0
    least = now = miss(sums)
    while now and idle < _PATIENCE:
        idle += 1
        fresh = np.column_stack([draw(_BATCH) for draw in draws]).ravel().tolist()
        for step, vertex in enumerate(random.integers(len(columns[0]), size=len(fresh)).tolist()):
            i, changed = step % len(columns), sums.copy()
            changed[i] += fresh[step] - int(columns[i][vertex])
            # If a whole batch has brought no progress, accept a few redraws regardless, to get out
            # of the dead end.
            if miss(changed) < now or (idle > 1 and step < 8 * len(columns)):
                sums, now, columns[i][vertex] = changed, miss(changed), fresh[step]
            if now < least:
                least, idle = now, 0
            if not now:
                break
    return not now


def _drawer(distribution: Any, atom: Atom, random: np.random.Generator) -> Draw:
    """Turn any form of distribution into a function that draws so many checked degrees."""
    what = f"the distribution of {atom.name!r}"

    if hasattr(distribution, "to_dict"):  # A pandas Series, such as that of value_counts.
        distribution = distribution.to_dict()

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
        if not table.ndim:
            return np.full(size, table)
        if (table >= 0).all() and abs(table.sum() - 1) > _TRUNCATION:
            raise SubconfError(
                f"{what} must list the probability of each degree from 0, but sums to "
                f"{table.sum():g}; other weights go in a mapping from degrees"
            )
        return _weighted(np.arange(len(table)), table, size)

    def _weighted(values: NDArray[Any], weights: Any, size: int) -> NDArray[Any]:
        shares = numbers(weights, what).astype(float)
        check_amounts(shares, lambda _: f"a weight in {what}", whole=False, limit=1e300)
        if shares.ndim != 1 or not shares.sum():
            raise SubconfError(f"{what} must have one weight for each degree, not all 0")
        return random.choice(values, size, p=shares / shares.sum())

    def draw(size: int) -> NDArray[np.int64]:
        try:
            values = numbers(raw(size), f"the draws from {what}")
        except TypeError as error:
            raise SubconfError(
                f"{what} must be frozen, as poisson(3) is, or a function f(rng, size): {error}"
            ) from error
        if values.shape != (size,):
            raise SubconfError(
                f"{what} gave the shape {values.shape} when asked for {size} degrees"
            )
        check_amounts(values, lambda _: f"a draw from {what}", whole=True, limit=MAX_DEGREE)
        return values.astype(np.int64)

    return draw
