"""The methods by which a model predicts the properties of its samples.

Every model has them, so each imports its work only when it is called, which keeps start-up quick.
"""

from __future__ import annotations

from typing import Literal

from subconf._core.runtime import Seed
from subconf.ensembles.predictions.results import PredictedShares, Prediction
from subconf.ensembles.predictions.sampling import Predictable
from subconf.structure.catalogue import AtomLike

__all__ = ["Predictions"]

Method = Literal["auto", "samples", "formula"]


class Predictions:
    """The predictions of a model. Each is within 10% of its samples' mean, or is refused."""

    disjoint: bool | Literal["dyads"] = False

    def degree_distribution(
        self: Predictable, *, method: Method = "auto", rng: Seed = 0, threads: int | None = None
    ) -> PredictedShares:
        """Predict the share of vertices with each degree, counting the edges of all layers.

        Parameters
        ----------
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        ndarray, shape (K,) or (K, 2)
            Row k has the share of vertices with degree k. A directed model has a column for the
            out-degree and one for the in-degree.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        Examples
        --------
        >>> from subconf import models
        >>> models.configuration([1, 1, 2, 2]).degree_distribution().tolist()
        [0.0, 0.5, 0.5]
        """
        from subconf.ensembles.predictions.quantities import DegreeDistribution

        return PredictedShares(*DegreeDistribution(self, rng, threads).predict(method))

    def transitivity(
        self: Predictable, *, method: Method = "auto", rng: Seed = 0, threads: int | None = None
    ) -> Prediction:
        """Predict the transitivity: the share of two-edge paths whose ends are also joined.

        Directions and layers are ignored.

        Parameters
        ----------
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        float
            The mean transitivity of the samples.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        Examples
        --------
        >>> from subconf import models
        >>> value = models.clustered([1] * 30, [1] * 30, disjoint=True).transitivity()
        >>> round(value, 1), value.method
        (0.3, 'samples')
        """
        from subconf.ensembles.predictions.quantities import Transitivity

        return Prediction(*Transitivity(self, rng, threads).predict(method))

    def mean_clustering(
        self: Predictable, *, method: Method = "auto", rng: Seed = 0, threads: int | None = None
    ) -> Prediction:
        """Predict the mean over all vertices of the local clustering coefficient.

        A vertex with fewer than two neighbours counts as 0. Directions and layers are ignored.

        Parameters
        ----------
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        float
            The expected mean clustering.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        Examples
        --------
        >>> from subconf import models
        >>> print(models.configuration([3, 3, 3, 3]).mean_clustering())
        1.0
        """
        from subconf.ensembles.predictions.quantities import MeanClustering

        return Prediction(*MeanClustering(self, rng, threads).predict(method))

    def subgraph_count(
        self: Predictable,
        motif: AtomLike,
        induced: bool = True,
        *,
        method: Method = "auto",
        rng: Seed = 0,
        threads: int | None = None,
    ) -> Prediction:
        """Predict how often a connected subgraph occurs, inside atoms or formed by chance.

        Parameters
        ----------
        motif : Atom or str
            The subgraph, or its name. If it has no directions, or no layers, those of the model are
            ignored.
        induced : bool, default True
            Count only the occurrences whose vertices have no other edge among them.
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        float
            The expected count.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        Examples
        --------
        >>> from subconf import models
        >>> print(models.configuration([3] * 100).subgraph_count("path-3", induced=False))
        300.0
        """
        from subconf.ensembles.predictions.quantities import SubgraphCount

        count = SubgraphCount(self, rng, threads, motif, induced)
        return Prediction(*count.predict(method))

    def giant_component(
        self: Predictable,
        bond: float = 1.0,
        site: float = 1.0,
        component: str = "weak",
        *,
        method: Method = "auto",
        rng: Seed = 0,
        threads: int | None = None,
    ) -> Prediction:
        """Predict the share of all vertices that lie in the largest component, after percolation.

        Parameters
        ----------
        bond : float, default 1
            The probability that each edge is kept.
        site : float, default 1
            The probability that each vertex is kept.
        component : {"weak", "in", "out"}, default "weak"
            For a directed model, "weak" ignores the directions. "in" counts the vertices that can
            reach the largest strong component, and "out" those that it can reach. Both give 0 for a
            graph without a cycle.
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        float
            The expected share. One below 0.001 may be given as 0.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        References
        ----------
        .. [1] B. Karrer and M. E. J. Newman, "Random graphs containing arbitrary distributions of
           subgraphs", Phys. Rev. E 82, 066118 (2010).

        Examples
        --------
        >>> from subconf import models
        >>> round(models.configuration([3] * 10_000).giant_component(bond=0.6), 1)
        0.7
        """
        from subconf.ensembles.predictions.quantities import GiantComponent

        giant = GiantComponent(self, rng, threads, bond, site, component)
        return Prediction(*giant.predict(method))

    def component_sizes(
        self: Predictable,
        largest: int,
        *,
        method: Method = "auto",
        rng: Seed = 0,
        threads: int | None = None,
    ) -> PredictedShares:
        """Predict the share of vertices that lie in components of each small size.

        Directions and layers are ignored, and a vertex without edges is a component of size 1.

        Parameters
        ----------
        largest : int
            The largest number of vertices in a component to report.
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        ndarray, shape (largest,)
            Item ``k - 1`` is the share of vertices in components of exactly k vertices. Each is
            within 10%, or within 0.001 if it is below 0.01.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula reach that precision.

        References
        ----------
        .. [1] B. Karrer and M. E. J. Newman, "Random graphs containing arbitrary distributions of
           subgraphs", Phys. Rev. E 82, 066118 (2010).

        Examples
        --------
        >>> from subconf import Canonical
        >>> model = Canonical(counts={"edge": 500_000}, n_vertices=1_000_000)
        >>> model.component_sizes(3).round(3).tolist()
        [0.368, 0.135, 0.075]
        """
        from subconf.ensembles.predictions.quantities import ComponentSizes

        sizes = ComponentSizes(self, rng, threads, largest)
        return PredictedShares(*sizes.predict(method))

    def percolation_threshold(
        self: Predictable,
        kind: str = "bond",
        component: str = "weak",
        *,
        method: Method = "auto",
        rng: Seed = 0,
        threads: int | None = None,
    ) -> Prediction:
        """Predict the probability of keeping an edge or vertex at which a giant component appears.

        The formula gives the threshold of an infinite network with the same degrees. Samples give
        the probability at which their largest component grows fastest. If it grows only gradually,
        as in most small networks, the model has no threshold and "auto" refuses it.

        Parameters
        ----------
        kind : {"bond", "site"}, default "bond"
            Whether edges or vertices are kept at random.
        component : {"weak", "in", "out"}, default "weak"
            The kind of component, as for `giant_component`.
        method : {"auto", "samples", "formula"}, default "auto"
            "auto" uses samples where they are cheap, and the sparse-limit formula where the terms
            that it leaves out are small. The other two give their estimate however large its error.
        rng : int, numpy.random.Generator or None, default 0
            The source of randomness for the samples. The default gives the same result on every
            call.
        threads : int, optional
            The number of threads; by default all usable cores. It never changes the result.

        Returns
        -------
        float
            The threshold, which is infinite if even the whole graph has no giant component.
            Its attributes `method`, `error` and `samples` say how it was found.

        Raises
        ------
        SubconfError
            If the method is "auto", and neither samples nor the formula give the value within 10%.

        References
        ----------
        .. [1] B. Karrer and M. E. J. Newman, "Random graphs containing arbitrary distributions of
           subgraphs", Phys. Rev. E 82, 066118 (2010).

        Examples
        --------
        >>> from subconf import models
        >>> round(models.configuration([3] * 10_000).percolation_threshold(), 3)
        0.5
        """
        from subconf.ensembles.predictions.threshold import Threshold

        return Prediction(*Threshold(self, rng, threads, kind, component).predict(method))
