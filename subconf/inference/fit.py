"""A cover of a graph together with the model that describes it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.inference.description_length import cover_length
from subconf.structure.arrays import encode
from subconf.structure.configuration import Configuration

__all__ = ["Fit"]


@dataclass(frozen=True, eq=False)
class Fit:
    """A cover of a graph and the model that describes it, as `decompose` returns them.

    Attributes
    ----------
    cover : Configuration
        The copies of atoms that were found. Together they have exactly the graph's edges.
    constrain : {"orbit", "atom", "total", "directed", "counts"}
        Which degree sequences the model keeps. See `description_length`.
    blocks : ndarray or None
        Each vertex's block, if the model has blocks. Found blocks are numbered from 0, with the
        largest first.
    description_length : float
        The description length of the cover under that model, in nats.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> fit = sc.decompose(nx.windmill_graph(10, 4), atoms="cliques", rng=1)
    >>> fit.cover, fit.constrain
    (<Configuration on 31 vertices: 10 clique-4>, 'orbit')
    """

    cover: Configuration
    constrain: str
    blocks: NDArray[Any] | None = None

    @cached_property
    def description_length(self) -> float:
        """The description length of the cover, in nats."""
        return cover_length(self.cover, self.constrain, self.blocks)

    def model(self) -> Microcanonical:
        """Build the random model that has this cover's atoms, counts, blocks and degree sequences.

        Returns
        -------
        Microcanonical
            The model. Its copies may share edges, so a sample may have fewer edges than the graph.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> fit = sc.decompose(nx.ring_of_cliques(10, 4), atoms="cliques", rng=1)
        >>> fit.model().sample(rng=1)
        <Configuration on 40 vertices: 10 edge, 10 clique-4>
        """
        model = Microcanonical.from_configuration(self.cover, self.constrain, self.blocks)
        model._inferred = self.constrain
        return model

    def __repr__(self) -> str:
        blocks = "" if self.blocks is None else f"{len(encode(self.blocks)[0]):,} blocks, "
        return (
            f"<Fit: {len(self.cover.atoms):,} atoms, {blocks}constrain={self.constrain!r}, "
            f"{self.description_length:,.1f} nats>"
        )


def by_length(fits: list[Fit]) -> list[Fit]:
    """Sort fits by length, keeping the order of ties. The length of a lone fit is not computed."""
    return sorted(fits, key=lambda fit: round(fit.description_length, 6)) if fits[1:] else fits


def has_atoms(cover: Configuration) -> bool:
    """Return whether a cover has any atom other than the single edge."""
    return bool(cover.atoms.edge_counts.max(initial=1) > 1)
