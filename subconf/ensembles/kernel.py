"""Kernel models, in which the chance of a copy is a function of its vertices' features."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import (
    Seed,
    draw_seed,
    generator,
    require_memory,
    thread_count,
)
from subconf.ensembles.base import Model
from subconf.ensembles.constraints.fractions import selected_vertices
from subconf.ensembles.constraints.scaling import checked_factor
from subconf.ensembles.embeddings import Embeddings
from subconf.ensembles.predictions.cells import kernel_stubs
from subconf.ensembles.predictions.methods import Predictions
from subconf.ensembles.predictions.stubs import Stubs
from subconf.errors import SubconfError
from subconf.structure.arrays import frozen, vertex_count
from subconf.structure.atom_table import AtomTable
from subconf.structure.configuration import Configuration
from subconf.structure.names import replica_names, vertex_names
from subconf.structure.vertex_values import in_one_order

__all__ = ["Kernel"]


class Kernel(Model, Predictions):
    """A random graph whose copies are placed by functions of the vertices' features.

    An *embedding* of an atom with k vertices is an ordered tuple of k distinct vertices, so a copy
    has as many embeddings as the atom has automorphisms. Each embedding is added independently,
    with the probability K / N^(k - 1), where K is the atom's kernel function of the k vertices'
    features and N is the number of vertices. A probability above 1 counts as 1.

    A kernel model can be sampled, scaled and used as a null in `compare`, and it makes predictions.
    It cannot be saved, and it has no entropy, which would need K on every tuple of vertices.

    Parameters
    ----------
    kernels : mapping
        From an atom to its function K, which takes one argument for each position: the features of
        the vertex there. If K also works on arrays with a row for each embedding, it is called far
        less often.
    features : array_like, mapping, Series or DataFrame
        One value or one row for each vertex. Keys name the vertices, or are matched to `names`.
    bound : float or mapping
        An upper bound on K, for all atoms or for each. Sampling takes time in proportion to N times
        the bound. A value of K above the bound is an error.
    multi : bool, default False
        Keep a parallel copy for each embedding that is added, instead of merging those of one copy.
    names : sequence, optional
        The name of each vertex.

    Attributes
    ----------
    features : ndarray
        The features, in the order of the vertices.
    multi : bool
        As given.

    References
    ----------
    .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of networks",
       Phys. Rev. E 103, 042311 (2021), Eq. 43.

    Examples
    --------
    >>> import numpy as np
    >>> import subconf as sc
    >>> model = sc.Kernel({"triangle": lambda x, y, z: x * y * z}, np.linspace(0, 1, 8000), bound=1)
    >>> 900 < len(model.sample(rng=0)["triangle"]) < 1100
    True
    """

    def __init__(
        self,
        kernels: Mapping[Any, Callable[..., Any]],
        features: ArrayLike,
        bound: float | Mapping[Any, float],
        *,
        multi: bool = False,
        names: Iterable[Any] | None = None,
    ) -> None:
        if not isinstance(kernels, Mapping) or not all(map(callable, kernels.values())):
            raise SubconfError("a kernel model takes a mapping from atoms to functions")
        (features,), names = in_one_order([features], names, "features", by_number=True)
        try:
            self.features = frozen(np.array(features))
            n_vertices = vertex_count(len(self.features))
        except (TypeError, ValueError):
            raise SubconfError(
                "features must have one value, or one row, for each vertex"
            ) from None
        self._atoms, self.multi = AtomTable(kernels), bool(multi)
        self._names = vertex_names(names, n_vertices)
        if isinstance(bound, Mapping):
            by_atom = {self._atoms.resolve(atom): value for atom, value in bound.items()}
        else:
            by_atom = dict.fromkeys(self._atoms, bound)
        self._parts = [
            Embeddings(atom, function, by_atom.get(atom), self.features)
            for atom, function in zip(self._atoms, kernels.values(), strict=True)
        ]

    @property
    def atoms(self) -> AtomTable:
        """The atoms that samples hold, as a sequence of `Atom`."""
        return self._atoms

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return len(self.features)

    @property
    def names(self) -> NDArray[Any] | None:
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return self._names

    @property
    def _sample_size(self) -> float:
        return sum(part.proposals._sample_size for part in self._parts)

    @property
    def _sample_work(self) -> float:
        return self.n_vertices + sum(part.work for part in self._parts)

    @property
    def _random_counts(self) -> NDArray[np.float64]:
        if self.atoms.orders.max(initial=0) <= 2:
            return np.empty(0)
        families = self._stubs().families
        return np.array([own.counts.sum() for own in families if own.merged.atom.order > 2])

    @property
    def _shares_no_edges(self) -> bool:
        return False

    def _stubs(self) -> Stubs:
        return self._cells

    @cached_property
    def _cells(self) -> Stubs:
        return kernel_stubs(self._atoms, self._parts, self.features)

    @shows_progress("Sampling")
    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration:
        """Draw one configuration, exactly.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.

        Returns
        -------
        Configuration
            The copies. Its ``project()`` is the graph.

        Raises
        ------
        SubconfError
            If a kernel gives a value that is negative, NaN or above its bound.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.Kernel({"edge": lambda x, y: 4 * x * y}, [1, 1, 0, 1], bound=4)
        >>> model.sample(rng=0).project().degrees().tolist()
        [2, 2, 0, 2]
        """
        random, n_threads = generator(draw_seed(rng)), thread_count(threads)
        arrays = [part.draw(random, n_threads) for part in self._parts]
        if not self.multi:
            pairs = zip(self._parts, arrays, strict=True)
            arrays = [part.distinct(rows, n_threads) for part, rows in pairs]
        counts = np.array(list(map(len, arrays)), np.int64)
        slots = np.concatenate([np.empty(0, np.int32), *map(np.ravel, arrays)])
        config = Configuration._trusted(self._atoms, counts, slots, self.n_vertices, self._names)
        config.method = "exact"
        return config

    def scaled(self, factor: float) -> Kernel:
        """Build the same model with `factor` times as many vertices.

        Parameters
        ----------
        factor : float
            The number of replicas of each vertex. Those of vertex v are v, v + N, v + 2N and so on,
            and all have its features. A fraction replicates an even selection of the vertices.

        Returns
        -------
        Kernel
            The larger model.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.Kernel({"edge": min}, [0.5, 1.0], bound=1).scaled(2).features.tolist()
        [0.5, 1.0, 0.5, 1.0]
        """
        whole = math.ceil(checked_factor(factor))
        n_vertices = vertex_count(self.n_vertices * whole)
        require_memory(2 * whole * self.features.nbytes, f"a model of {factor} times the size")
        columns = list(self.features.reshape(self.n_vertices, -1).T) if factor % 1 else None
        kept = slice(None) if columns is None else selected_vertices(columns[::-1], factor)
        return Kernel(
            {part.atom: part.function for part in self._parts},
            np.resize(self.features, (n_vertices, *self.features.shape[1:]))[kept],
            {part.atom: part.bound for part in self._parts},
            multi=self.multi,
            names=None if self._names is None else replica_names(self._names, whole)[kept],
        )

    def __repr__(self) -> str:
        return f"<Kernel: {self.n_vertices:,} vertices, {len(self._atoms):,} atoms>"
