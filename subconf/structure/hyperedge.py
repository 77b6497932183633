"""The atoms that stand for hyperedges.

A hyperedge of k vertices is a clique, which has about k^2/2 edges. Its symmetry is known without
looking at them, so these atoms list their edges only when they are asked to. The cost of holding a
hypergraph is then proportional to the sum of the sizes of its hyperedges.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf.structure.atom import Atom, Label
from subconf.structure.atom_names import name_of_edges
from subconf.structure.canonical_form import Link
from subconf.structure.outline import Edges, check_size
from subconf.structure.spelling import spell_labels
from subconf.structure.symmetry import Merged


class Shape(NamedTuple):
    """The kind of a hyperedge: its layer, and how many of its vertices have each role.

    A vertex is only a tail, only a head, or both. In an undirected hyperedge, all are both.
    """

    tails: int
    both: int
    heads: int
    layer: Label = None

    @property
    def order(self) -> int:
        return self.tails + self.both + self.heads


class Hyperedge(Atom):
    """A clique or, if directed, the atom with an arc from each tail to each head.

    The positions that are only tails come first, and those that are only heads come last.
    """

    def __init__(self, shape: Shape, directed: bool) -> None:
        self.shape = shape
        self._tails, self._heads = range(shape.tails + shape.both), range(shape.tails, shape.order)
        self._n_edges = (len(self._tails) * len(self._heads) - shape.both) // (1 if directed else 2)
        check_size(shape.order, self._n_edges)
        self._order, self._directed = shape.order, directed and self._n_edges > 0
        self._labels = self._given_name = None
        self.loops = ()
        self.layered = self._n_edges > 0 and shape.layer is not None
        self.layers = (shape.layer,) * self.layered

    def _with_labels(self, labels: tuple[Label, ...] | None) -> Atom:
        atom = Hyperedge(self.shape, self._directed)
        atom._labels = labels
        return atom

    def _ends(self) -> NDArray[np.int32]:
        compare = np.not_equal if self._directed else np.less
        pairs = np.argwhere(compare.outer(np.array(self._tails), np.array(self._heads)))
        return np.add(pairs, (0, self._heads.start), dtype=np.int32)

    @cached_property
    def _edges(self) -> Edges:  # type: ignore[override]
        layer = self.layers
        return tuple((u, v, *layer) for u, v in self._ends().tolist())

    @cached_property
    def _default_name(self) -> str:
        is_clique = self._n_edges > 3 and not self._directed and not self.layered
        name = f"clique-{self._order}" if is_clique else name_of_edges(self)
        return name if self._labels is None else name + spell_labels(self._labels)

    @cached_property
    def _merged(self) -> Merged:
        positions = range(self._order)
        link: Link = (repr(self.shape.layer) if self.layered else "",)
        cuts = 0, self._heads.start, self._tails.stop, self._order
        classes = [members for i in range(3) if (members := list(positions[cuts[i] : cuts[i + 1]]))]
        links = [
            {v: link for v in self._heads if v != first} if first in self._tails else {}
            for first, *_ in classes
        ]
        return Merged(self._directed, classes, links)


@lru_cache(512)
def shared_hyperedge(tails: int, both: int, heads: int) -> Atom:
    """One object for all models, so that the symmetry is worked out only once."""
    return Hyperedge(Shape(tails, both, heads), directed=tails + heads > 0)
