"""The look-alike of a hypergraph.

Its hyperedges are cut into patches and rewired, as the pairs of a graph are (hypergraph_source.py).
A sample is a lift in which each patch is an atom. The copies of those atoms are finally replaced by
the hyperedges that they hold.
"""

from __future__ import annotations

import math
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator
from subconf.ensembles.base import Model
from subconf.ensembles.constraints.scaling import checked_factor
from subconf.ensembles.file_format import write_parts
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import counted
from subconf.io.streams import PathLike
from subconf.look_alikes.crossing import corrected, has_crossings
from subconf.look_alikes.hyperedges import Copying, HyperedgePatches
from subconf.look_alikes.hypergraph_source import HypergraphSource, has_repeats
from subconf.look_alikes.pairs import shared_share, shuffling
from subconf.look_alikes.pools import Lift
from subconf.look_alikes.recipe import inherited, names_of_replicas, reported_replicas
from subconf.look_alikes.report import Descent, Resemblance, report_on
from subconf.structure.arrays import encode, frozen, vertex_count
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.configuration import Configuration
from subconf.structure.grouping import groups, sorting

__all__ = ["HypergraphLookAlike"]

_MANY_REPLICAS = 8  # From here on, samples differ enough by their lifts, and share one rewiring.


class HypergraphLookAlike(Model):
    """A model whose samples resemble a real hypergraph, as `look_alike` returns it.

    Samples have the real sizes of hyperedges, and each vertex lies in as many as its original. They
    have about the real nesting, communities and motifs of three vertices, and about the real edges,
    triangles and clustering in their projection.

    Examples
    --------
    >>> import subconf as sc
    >>> real = sc.Configuration({"triangle": [(0, 1, 2), (2, 3, 4)], "edge": [(0, 1), (4, 5)]}, 6)
    >>> sc.look_alike(real, rng=1).scaled(10).sample(rng=1)
    <Configuration on 60 vertices: 20 triangle, 20 edge>
    """

    _source: HypergraphSource
    _size: float
    _members: dict[int, NDArray[np.int32]]  # What `_rewired` gave for each large factor.

    @classmethod
    def _of(cls, source: HypergraphSource, size: float = 1) -> HypergraphLookAlike:
        model = cls()
        model._source, model._size, model._members = source, size, {}
        vertex_count(source.config.n_vertices * model._factor)
        return model

    @property
    def atoms(self) -> AtomTable:
        """The atoms that samples hold, one for each size and kind of hyperedge."""
        return self._source.config.atoms

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return len(self._origin) * self._factor

    @property
    def n_edges(self) -> int:
        """The number of hyperedges in every sample."""
        return self._n_kept * self._factor

    @cached_property
    def names(self) -> NDArray[Any] | None:  # type: ignore[override]
        """The name of each vertex, which samples carry too, or None if they have no names."""
        return names_of_replicas(self._source.config.names, self._origin, self._factor)

    @property
    def originals(self) -> NDArray[np.int32]:
        """For each vertex, the real vertex whose degree and attributes it has."""
        return np.tile(self._origin.astype(np.int32), self._factor)

    @cached_property
    @shows_progress("Measuring")
    def report(self) -> Resemblance:
        """A comparison of a sample with the real hypergraph. Printing it gives a table."""
        factor = self._reported_factor
        sample = self._draw(factor, rng := self._source.random(2), None)
        descent = self._descent(sample)._replace(originals=np.tile(self._origin, factor))
        return report_on(sample, self._source.real, descent, rng, None)

    def scaled(self, factor: float) -> HypergraphLookAlike:
        """Return the model of a hypergraph that has `factor` times the hyperedges.

        Parameters
        ----------
        factor : float
            Any positive number. Unless the size is a whole multiple of the real one, some
            communities are left out, and the vertices that lie in others too have lower degrees.

        Returns
        -------
        HypergraphLookAlike
            The model of that size.

        Examples
        --------
        >>> import subconf as sc
        >>> real = sc.Configuration({"triangle": [(0, 1, 2), (2, 3, 4)]}, 5)
        >>> sc.look_alike(real, rng=1).scaled(3)
        <HypergraphLookAlike: 15 vertices, 6 hyperedges>
        """
        return self._of(self._source, self._size * float(checked_factor(factor)))

    @shows_progress("Drawing a look-alike")
    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration:
        """Draw one hypergraph, whose vertex attribute ``community`` has the planted communities.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None, optional
            The source of randomness. A seed gives the same result for any number of threads.
        threads : int, optional
            The number of threads; by default all usable cores.

        Returns
        -------
        Configuration
            The hyperedges.

        Examples
        --------
        >>> import subconf as sc
        >>> real = sc.Configuration({"triangle": [(0, 1, 2), (2, 3, 4)]}, 5)
        >>> sc.look_alike(real, rng=1).sample(rng=1).degrees("triangle").ravel().tolist()
        [1, 1, 2, 1, 1]
        """
        sample = self._draw(self._factor, generator(rng), threads)
        sample.names = self.names
        return sample

    @shows_progress("Saving")
    def save(self, path: PathLike) -> None:
        """Write the model and its report to a file that `subconf.load` reads.

        Parameters
        ----------
        path : str or path-like
            The file to write.

        Notes
        -----
        The file shows no more of the real hypergraph than samples and the report do: names,
        attributes, degrees, summary figures, and the hyperedges that are copied.

        Examples
        --------
        >>> import tempfile, subconf as sc
        >>> real = sc.Configuration({"triangle": [(0, 1, 2), (2, 3, 4)]}, 5)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sc.look_alike(real, rng=1).save(f"{folder}/model")
        ...     sc.load(f"{folder}/model")
        <HypergraphLookAlike: 5 vertices, 2 hyperedges>
        """
        source, (patches, kept_whole) = self._source, self._source.fitted
        manifest = {
            "kind": "hypergraph look-alike",
            "seed": source.seed,
            "size": self._size,
            "kept_whole": kept_whole,
            "report": asdict(self.report),
        }
        arrays = {
            "counts": patches.config.counts,
            "slots": patches.config.slots,
            "blocks": source.blocks,
            "patch": patches.hyperedge_patch(),
            "whole": patches.whole,
            "across": patches.across,
        }
        write_parts(path, patches.config, manifest, arrays, source.config.vertex_attributes)

    def __repr__(self) -> str:
        sizes = counted(self.n_vertices, "vertex", "vertices"), counted(self.n_edges, "hyperedge")
        return f"<HypergraphLookAlike: {', '.join(sizes)}>"

    @property
    def _factor(self) -> int:
        return math.ceil(self._size * (1 - 1e-9))

    @property
    def _n_kept(self) -> int:
        """The number of the hyperedges that are replicated."""
        return max(round(int(self._source.config.counts.sum()) * self._size / self._factor), 1)

    @cached_property
    def _part(self) -> tuple[HyperedgePatches, NDArray[np.int64]] | None:
        is_whole = self._n_kept == self._source.config.counts.sum()
        return None if is_whole else self._source.part(self._n_kept)

    @property
    def _patches(self) -> HyperedgePatches:
        return (self._part or self._source.fitted)[0]

    @property
    def _origin(self) -> NDArray[np.int64]:
        """The real vertex of each vertex of one replica."""
        return self._part[1] if self._part else np.arange(self._source.config.n_vertices)

    @property
    def _reported_factor(self) -> int:
        return reported_replicas(len(self._patches.member), self._factor)

    def _descent(self, sample: Configuration | None) -> Descent:
        """How samples stand for the real hypergraph. A `sample` that is at hand can save a draw."""
        factor, rng = self._reported_factor, self._source.random(3)
        other = self._draw(factor, rng, None)
        if sample is None or sample.n_vertices != other.n_vertices:
            sample = self._draw(factor, rng, None)
        shared = shared_share(*(own.project(layers=False).edges for own in (sample, other)))
        # With more replicas than were drawn, a pair recurs more rarely in proportion.
        return Descent(self.originals, self._source.fitted[1], shared * factor / self._factor)

    def _rewired(self, factor: int, rng: np.random.Generator) -> NDArray[np.int32]:
        """The member at each slot, after the exchanges that so many replicas call for."""
        patches = self._patches
        if has_crossings(patches):
            return corrected(patches, factor, has_repeats(patches.config), rng)
        if factor < _MANY_REPLICAS or self._part:
            # Samples of one replica differ only by their rewiring and their names.
            copying = Copying() if factor == 1 else Copying(share=1)
            return patches.rewired(factor, has_repeats(patches.config), copying, rng)[0]
        return patches.member

    def _draw(self, factor: int, rng: np.random.Generator, threads: int | None) -> Configuration:
        """Return a sample of so many replicas."""
        patches, source = self._patches, self._source
        base = patches.config
        if factor < _MANY_REPLICAS:
            member = self._rewired(factor, rng)
        elif factor in self._members:
            member = self._members[factor]
        else:
            member = self._members[factor] = self._rewired(factor, source.random(4))
        if factor == 1:
            patches = replace(
                patches, vertex=shuffling(patches.equal_degrees(), rng)[patches.vertex]
            )
        lift = _lift(patches, factor)
        drawn = Microcanonical(constraints=lift.constraints(None)).sample(rng, threads)
        by_atom = np.split(member, base._slot_start[1:-1])
        slots = np.concatenate([drawn.slots[lift.slots(own, factor)].ravel() for own in by_atom])
        sample = Configuration._trusted(base.atoms, base.counts * factor, slots, drawn.n_vertices)
        kept = inherited(source.config.vertex_attributes, source.blocks, source.block)
        sample._attributes = {key: frozen(values[self._origin]) for key, values in kept.items()}
        sample._attributes["community"] = frozen(lift.communities(drawn))
        return sample


def _lift(patches: HyperedgePatches, factor: int) -> Lift:
    """The lift whose atoms are the patches. They need no edges, as only their vertices are used."""
    bounds, n = patches.member_start.tolist(), patches.config.n_vertices
    atoms = AtomTable(
        AtomFamily(Atom._numbered((), False, end - first), np.arange(first, end)[None])
        for first, end in pairwise(bounds)
    )
    degrees = np.bincount(patches.member)
    order = sorting(degrees.max() - degrees)
    first = order[groups(patches.vertex[order]).first]
    home, community = np.full(n, -1), len(atoms) + np.arange(n)
    home[patches.vertex[first]], community[patches.vertex[first]] = (
        first,
        patches.member_patch()[first],
    )
    return Lift(atoms, factor, patches.vertex, home, encode(community)[1].astype(np.int64))
