"""`benchmark`, and the model that it returns."""

from __future__ import annotations

from dataclasses import asdict, fields, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, draw_seed, generator, require_memory, thread_count
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.scaling import checked_factor
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError, counted
from subconf.io.archive import field, require
from subconf.models.benchmarks.calibration import calibrated
from subconf.models.benchmarks.guests import draw_guests
from subconf.models.benchmarks.parameters import Parameters
from subconf.models.benchmarks.pools import tested_model
from subconf.models.benchmarks.population import draw_population
from subconf.models.benchmarks.roles import Roles, RoleSearch
from subconf.structure.arrays import frozen, run_numbers
from subconf.structure.configuration import Configuration

__all__ = ["Benchmark", "benchmark"]

_BYTES_PER_VERTEX = 120  # While the model is built.


class Benchmark(Microcanonical):
    """A model with planted communities, as `benchmark` returns it.

    It is sampled and saved like any `Microcanonical` model. No two copies in a sample share an
    edge, so every sample projects to a simple graph with the same degrees.

    Attributes
    ----------
    parameters : dataclass
        The arguments of `benchmark`, such as ``parameters.mixing``.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.benchmark(1000, rng=1).parameters.mixing
    0.2
    """

    parameters: Parameters
    _seed: int
    _edges_are_distinct = True

    @classmethod
    @shows_progress("Building a benchmark")
    def _build(cls, given: Parameters, seed: int, threads: int | None) -> Self:
        n, rng = given.n_vertices, generator(seed)
        require_memory(_BYTES_PER_VERTEX * n, f"a benchmark of {n:,} vertices")
        threads, people = thread_count(threads, n * given.mean_degree), draw_population(given, rng)
        guests = draw_guests(people, given, rng)
        search = RoleSearch(people, guests, draw_seed(rng), threads)
        try:
            if given.clustering is None:
                roles = search.closest(given.mixing, 0)
            else:
                roles = calibrated(search, given, rng, threads).roles
        except SubconfError:
            _require_mixing(search, search.closest(given.mixing, 0), given)
            raise
        _require_mixing(search, roles, given)
        model = tested_model(cls, people, roles, given, rng)
        model.parameters, model._seed = given, seed
        attributes = {"community": frozen(people.communities())}
        for number, further in enumerate(guests.further.T if given.overlapping else (), 2):
            column = np.full(n, -1, np.int32)
            column[guests.overlapping] = further
            attributes[f"community_{number}"] = frozen(column)
        return model._with_attributes(attributes)

    def degrees(self) -> NDArray[np.int64]:
        """Return the degree that each vertex has in the projection of every sample.

        Returns
        -------
        ndarray of int64, shape (n_vertices,) or (n_vertices, 2)
            The degrees. A directed model has two columns: out-degrees, then in-degrees.

        Examples
        --------
        >>> import subconf as sc
        >>> model = sc.models.benchmark(1000, rng=1)
        >>> bool((model.sample(rng=2).project().degrees() == model.degrees()).all())
        True
        """
        held = self.constraints
        per_stub = np.zeros((held.n_pools, 2))  # The edges that start, and that end, at a stub.
        for shape, atoms in held.atoms.spans():
            ends = [np.bincount(end, minlength=shape.order) for end in np.transpose(shape.edges)]
            per_stub[held.atoms.by_position(held.position_pool, atoms)] = np.transpose(ends)
        weights = per_stub[run_numbers(held.pool_start)].T * held.degrees
        both = [np.bincount(held.vertices, column, self.n_vertices) for column in weights]
        return (np.column_stack(both) if self.directed else both[0] + both[1]).astype(np.int64)

    def scaled(self, factor: float) -> Self:
        """Build the benchmark with the same parameters and `factor` times as many vertices.

        Parameters
        ----------
        factor : float
            Any positive number.

        Returns
        -------
        Benchmark
            A model with more or fewer communities, whose sizes lie in the same range.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.models.benchmark(1000, rng=1).scaled(2.5).n_vertices
        2500
        """
        n_vertices = round(self.n_vertices * checked_factor(factor))
        return self._build(replace(self.parameters, n_vertices=n_vertices), self._seed, None)

    def sample(
        self,
        rng: Seed = None,
        threads: int | None = None,
        method: Literal["auto", "exact", "chain"] = "auto",
        *,
        sweeps: float | None = None,
    ) -> Configuration:
        """Draw one network, whose vertex attribute ``community`` has the planted communities.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.
        method : {"auto", "exact", "chain"}, default "auto"
            How the sample is drawn, as in `Microcanonical.sample`.
        sweeps : float, optional
            The length of the chain, if it is not to be found automatically.

        Returns
        -------
        Configuration
            The edges and the cells. Its ``project()`` is the graph.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.models.benchmark(1000, rng=1).sample(rng=1).project().n_vertices
        1000
        """
        config = super().sample(rng, threads, method, sweeps=sweeps)
        config._distinct_edges = self._edges_are_distinct
        return config

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"benchmark": asdict(self.parameters), "seed": self._seed}


def saved_benchmark(manifest: Any, constraints: Constraints) -> Benchmark:
    """Rebuild a benchmark from the parts of its file."""
    record = field(manifest, "benchmark", dict)
    require(record.keys() == {own.name for own in fields(Parameters)}, "'benchmark'")
    model = Benchmark(constraints=constraints)
    model.parameters, model._seed = Parameters(**record), field(manifest, "seed", int)
    return model


def _require_mixing(search: RoleSearch, roles: Roles, given: Parameters) -> None:
    if roles.meet(given.mixing):
        return
    lowest, highest = (search.closest(mixing, 0).mixing for mixing in (1e-9, 1))
    if lowest <= given.mixing <= highest:
        raise SubconfError(
            f"at the mixing {given.mixing:g}, too many edges find no place in these communities; "
            "try larger communities, lower degrees or less overlap"
        ) from None
    communities = counted(len(search.people.sizes), "community", "communities")
    raise SubconfError(
        f"with these degrees and {communities}, the mixing can be from "
        f"{lowest:.3f} to {highest:.3f}, and {given.mixing:g} was not reached; larger communities "
        "or lower degrees allow less, and more communities allow more"
    ) from None


def benchmark(
    n_vertices: int,
    mean_degree: float = 10,
    exponent: float = 2.5,
    max_degree: int | None = None,
    mixing: float = 0.2,
    community_sizes: tuple[int, int] = (50, 1000),
    clustering: float | None = None,
    rng: Seed = None,
    *,
    community_exponent: float = 1.5,
    directed: bool = False,
    overlapping: float = 0,
    memberships: int = 2,
    threads: int | None = None,
) -> Benchmark:
    """Build a model with planted communities, power-law degrees and a chosen clustering.

    It takes the parameters of the LFR benchmark [1]_. Every sample is a simple graph with the same
    degrees, and has the planted communities as its vertex attribute ``community``.

    Parameters
    ----------
    n_vertices : int
        The number of vertices. They are numbered community by community.
    mean_degree : float, default 10
        The mean degree, or if the model is directed, the mean out-degree. It sets the least degree.
    exponent : float, default 2.5
        The share of the vertices that have degree k is proportional to ``k ** -exponent``.
    max_degree : int, optional
        Where the power law ends. By default this is a fifth of the largest community's size, or the
        root of the sum of the degrees if that is less, but at least 2.5 times the mean. With a low
        exponent, that default is lowered until the mean can be met.
    mixing : float, default 0.2
        The share of the edges whose ends have no community in common. It is met within 0.005,
        or within two edges.
    community_sizes : (int, int), default (50, 1000)
        The least and the greatest size of a community. If the range allows it, no community has
        more than a quarter of the vertices.
    clustering : float, optional
        The mean local clustering coefficient, with directions ignored. It is met within 5%. By
        default there are only the triangles that arise by chance.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness for the degrees and the communities.
    community_exponent : float, default 1.5
        The exponent of the power law of the communities' sizes.
    directed : bool, default False
        Whether the edges are arcs. Out- and in-degrees then follow the same law.
    overlapping : float, default 0
        The share of the vertices that belong to several communities, up to 0.5. Their further
        communities are the attributes ``community_2`` and so on, which are -1 at other vertices.
        `community_sizes` counts each vertex in its first community only.
    memberships : int, default 2
        The number of communities of each such vertex.
    threads : int, optional
        The number of threads; by default all usable cores. It does not change the result.

    Returns
    -------
    Benchmark
        A `Microcanonical` model. Its ``degrees()`` are those of every sample.

    Raises
    ------
    SubconfError
        If the parameters cannot be met together. The message gives the range that can be reached.

    References
    ----------
    .. [1] A. Lancichinetti, S. Fortunato and F. Radicchi, "Benchmark graphs for testing community
       detection algorithms", Phys. Rev. E 78, 046110 (2008).

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.benchmark(2000, mixing=0.3, clustering=0.25, rng=1)
    >>> graph = model.sample(rng=1).project()
    >>> ends = graph.vertex_attributes["community"][graph.edges]
    >>> round(float((ends[:, 0] != ends[:, 1]).mean()), 2)
    0.3
    """
    given = Parameters(
        n_vertices,
        mean_degree,
        exponent,
        max_degree,
        mixing,
        community_sizes,
        clustering,
        community_exponent,
        directed,
        overlapping,
        memberships,
    )
    return Benchmark._build(given, draw_seed(rng), threads)
