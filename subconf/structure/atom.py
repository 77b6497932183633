"""Atoms: the small graphs that networks are built from.

The vertices of an atom are called *positions*, to tell them from the vertices of a network. An
*orbit* is a class of positions that the atom's automorphisms exchange.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.runtime import whole_number
from subconf.errors import SubconfError
from subconf.structure.arrays import refuse_mapping
from subconf.structure.atom_names import name_of_edges, read_name
from subconf.structure.outline import Edges, Label, Outline, check_size
from subconf.structure.spelling import spell_labels
from subconf.structure.symmetry import Merged, Symmetry, labelled_symmetry, merge

__all__ = ["Atom", "Label"]

KernelShape: TypeAlias = tuple[NDArray[np.int32], NDArray[np.int32], float, bool]

_USAGE = "an atom takes a list of edges, each (u, v) or (u, v, layer), and a list of labels"


class Atom:
    """A small graph on the positions ``0..order-1``, from whose copies a network is built.

    Two atoms are equal if they are isomorphic, with directions, labels and layers respected.

    Parameters
    ----------
    edges : iterable of (u, v) or of (u, v, layer)
        The edges between positions, with none twice in one layer. ``(u, u)`` is a loop. As in a
        `Graph`, a loop has no direction and belongs to no layer.
    directed : bool, default False
        Whether the edges are arcs from u to v.
    vertex_labels : sequence, optional
        One label for each position. Labels only restrict the atom's symmetry; a model's pools say
        which vertices may take which positions. Labels and layers are integers, strings or tuples
        of them.
    name : str, optional
        A name of your own. A name that already means another atom, or the same atom with another
        numbering, is refused.
    order : int, optional
        The number of positions. It is needed only if some have no edge and there are no labels.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       II.1.

    Examples
    --------
    >>> import subconf as sc
    >>> paw = sc.Atom([(0, 1), (1, 2), (2, 0), (2, 3)])
    >>> paw.name, paw.automorphisms, paw.orbits
    ('0-1,0-2,1-2,2-3', 2, ((0, 1), (2,), (3,)))
    >>> sc.Atom([(0, 1), (1, 2), (2, 0), (0, 3)]).name
    'paw'
    >>> sc.Atom([(0, 0), (0, 1)], directed=True).loops
    (0,)
    """

    def __init__(
        self,
        edges: Iterable[Sequence[Any]],
        directed: bool = False,
        vertex_labels: Iterable[Any] | None = None,
        name: str | None = None,
        *,
        order: int | None = None,
    ) -> None:
        try:
            self._edges = tuple(map(_edge, edges))
        except TypeError:
            raise SubconfError(_USAGE) from None
        self._labels = _as_labels(vertex_labels)
        self._directed = bool(directed) and any(edge[0] != edge[1] for edge in self._edges)
        self._order = _order(self._edges, self._labels, order)
        self._given_name = None if name is None else str(name)
        _check_simple(self._edges, self._directed)
        if self._given_name is not None:
            _check_name(self._given_name, self)

    @classmethod
    def _trusted(
        cls, edges: Edges, directed: bool, order: int, labels: tuple[Label, ...] | None
    ) -> Atom:
        """An atom from arguments that are known to be valid, with no check and no copy."""
        atom = cls.__new__(cls)
        atom._edges, atom._directed, atom._order = edges, directed, order
        atom._labels, atom._given_name = labels, None
        return atom

    @classmethod
    def _numbered(cls, edges: Edges, directed: bool, order: int) -> Atom:
        """The atom whose labels are its positions, from edges that are known to be valid."""
        return cls._trusted(edges, directed, order, tuple(range(order)))

    @property
    def edges(self) -> Edges:
        """The edges, as they were given, loops included."""
        return self._edges

    @cached_property
    def loops(self) -> tuple[int, ...]:
        """The positions that have a loop, in ascending order."""
        if self._labels is not None:
            return self._unlabelled.loops
        return tuple(sorted(edge[0] for edge in self._edges if edge[0] == edge[1]))

    @cached_property
    def _links(self) -> Edges:
        """The edges that join two different positions, which are all that the C kernels see."""
        return tuple(e for e in self._edges if e[0] != e[1]) if self.loops else self._edges

    @cached_property
    def _n_edges(self) -> int:
        """The number of edges, without the loops."""
        return len(self._edges) - len(self.loops)

    def _ends(self) -> NDArray[np.int32]:
        """The two positions of each edge that is not a loop, as an array."""
        pairs = (edge[:2] for edge in self._links) if self.layered else self._links
        return np.fromiter(chain.from_iterable(pairs), np.int32).reshape(-1, 2)

    @cached_property
    def _edge_array(self) -> NDArray[np.int32]:
        """A row for each edge that is not a loop: its positions, and its index in `layers`."""
        if self._labels is not None:
            return self._unlabelled._edge_array
        edges = np.zeros((self._n_edges, 3), np.int32)
        edges[:, :2] = self._ends()
        if len(self.layers) > 1:
            index = {layer: i for i, layer in enumerate(self.layers)}
            edges[:, 2] = [index[edge[2]] for edge in self._links]
        return edges

    @cached_property
    def _kernel_shape(self) -> KernelShape:
        """The atom as the C kernels take it, if their layers are numbered as its own are."""
        orbit, log_automorphisms = np.array(self.orbit_of, np.int32), math.log(self.automorphisms)
        return self._edge_array, orbit, log_automorphisms, self._set_by_orbits

    @property
    def directed(self) -> bool:
        """Whether the edges are arcs. An atom without edges, or with only loops, is undirected."""
        return self._directed

    @property
    def vertex_labels(self) -> tuple[Label, ...] | None:
        """The label of each position, or None if the atom has no labels."""
        return self._labels

    @cached_property
    def layered(self) -> bool:
        """Whether each edge, apart from the loops, has a layer."""
        return next((len(edge) == 3 for edge in self._edges if edge[0] != edge[1]), False)

    @cached_property
    def layers(self) -> tuple[Label, ...]:
        """The layers that the edges lie in, in order of appearance."""
        return tuple(dict.fromkeys(edge[2] for edge in self._links)) if self.layered else ()

    @property
    def order(self) -> int:
        """The number of positions."""
        return self._order

    @property
    def automorphisms(self) -> int:
        """The exact number of permutations of the positions that leave the atom as it is."""
        return 1 if self._labels_differ else self._symmetry.automorphisms

    @property
    def orbits(self) -> tuple[tuple[int, ...], ...]:
        """The classes of positions that automorphisms exchange, sorted by their least position."""
        return tuple(zip(range(self._order))) if self._labels_differ else self._symmetry.orbits

    @cached_property
    def orbit_of(self) -> tuple[int, ...]:
        """For each position, the index of its orbit in `orbits`."""
        if self._labels_differ:
            return tuple(range(self._order))
        index = {position: i for i, orbit in enumerate(self.orbits) for position in orbit}
        return tuple(index[position] for position in range(self._order))

    @property
    def _equivalent_positions(self) -> tuple[tuple[int, ...], ...]:
        """The classes of positions of which any two can be exchanged, the others staying put."""
        return self.orbits if self._labels_differ else self._symmetry.equivalent_positions

    @cached_property
    def _set_by_orbits(self) -> bool:
        """Whether the set of vertices in each orbit determines a copy, as it does for a clique."""
        sizes = () if self._labels_differ else map(len, self.orbits)
        return self.automorphisms == math.prod(map(math.factorial, sizes))

    @property
    def _canonical_order(self) -> tuple[int, ...]:
        """The positions, ordered so that the i-th positions of equal atoms correspond."""
        return self._symmetry.canonical

    @property
    def name(self) -> str:
        """The name that was given, or else one that `as_atom` turns back into this atom.

        That is a name from the catalogue, such as ``"paw"``, if the positions are numbered as they
        are there. Otherwise it lists the edges. Labels follow in brackets.
        """
        return self._default_name if self._given_name is None else self._given_name

    @cached_property
    def _default_name(self) -> str:
        if self._labels is None:
            return name_of_edges(self)
        return self._unlabelled._default_name + spell_labels(self._labels)

    def positions_in(self, other: Atom) -> tuple[int, ...]:
        """Match the positions of this atom to those of an equal atom.

        Parameters
        ----------
        other : Atom
            An isomorphic atom, whose positions may be numbered in another way.

        Returns
        -------
        tuple of int
            An isomorphism: item ``i`` is the position of `other` that matches position ``i``.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.atoms.star(3).positions_in(sc.atoms.path(3))
        (1, 0, 2)
        """
        if self != other:
            raise SubconfError(f"the atoms {self.name!r} and {other.name!r} are not isomorphic")
        pairs = sorted(zip(self._canonical_order, other._canonical_order, strict=True))
        return tuple(theirs for _, theirs in pairs)

    def labelled(self, vertex_labels: Iterable[Any] | None) -> Atom:
        """Make the atom that has the same edges and other labels.

        Parameters
        ----------
        vertex_labels : sequence or None
            One label for each position, or None to remove the labels.

        Returns
        -------
        Atom
            An atom with the same numbering of positions.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.atoms.clique(3).labelled(["a", "a", "b"]).orbits
        ((0, 1), (2,))
        """
        if vertex_labels is None:
            return self if self._labels is None else self._unlabelled
        labels = _as_labels(vertex_labels)
        _check_label_count(labels, self._order)
        atom = self._with_labels(labels)
        is_bare = self._labels is None and self._given_name is None
        atom._unlabelled = self if is_bare else self._unlabelled
        return atom

    def _with_labels(self, labels: tuple[Label, ...] | None) -> Atom:
        return Atom._trusted(self._edges, self._directed, self._order, labels)

    @cached_property
    def _unlabelled(self) -> Atom:
        """The same edges without labels or a given name. `labelled` hands it on to each version.

        The work that reads every edge is cached there, and so is done once for all versions.
        """
        return self._with_labels(None)

    @cached_property
    def _merged(self) -> Merged:
        if self._labels is not None:
            return self._unlabelled._merged
        return merge(self._order, self._edges, self._directed)

    @cached_property
    def _labels_differ(self) -> bool:
        """Whether no two positions share a label. Such an atom has no symmetry to look for."""
        return len(set(self._labels or ())) == self._order

    @cached_property
    def _symmetry(self) -> Symmetry:
        return labelled_symmetry(self._merged, self._labels)

    @cached_property
    def _hash(self) -> int:
        return hash(self._symmetry.key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Atom):
            return NotImplemented
        if (self._order, self._n_edges) != (other._order, other._n_edges):
            return False
        return self is other or self._symmetry.key == other._symmetry.key

    def __getstate__(self) -> dict[str, Any]:
        # The hash of text differs from process to process, and the others only save time.
        left_out = ("_hash", "_merged", "_unlabelled", "_edge_array", "_kernel_shape")
        return {key: value for key, value in vars(self).items() if key not in left_out}

    def __repr__(self) -> str:
        return f"<Atom {self.name}>"


def atom_of(outline: Outline) -> Atom:
    """The atom that has this outline."""
    return Atom(outline.edges, outline.directed, outline.vertex_labels, order=outline.order)


@lru_cache(1024)
def shared_atom(edges: Edges, directed: bool, labels: tuple[Label, ...] | None = None) -> Atom:
    """A small atom as one object for all models, so that its symmetry is worked out only once."""
    return Atom(edges, directed, labels)


def shared_labelled(atom: Atom, labels: tuple[int, ...]) -> Atom:
    """Like `Atom.labelled`. The result is shared as by `shared_atom`."""
    return _labelled(id(atom), atom, labels)


@lru_cache(1024)
def _labelled(_identity: int, atom: Atom, labels: tuple[int, ...]) -> Atom:
    """The identity is part of the key because equal atoms may be numbered differently."""
    return atom.labelled(labels)


def other_meaning(name: str, atom: Atom) -> Atom | None:
    """The atom that has this name already, unless it is this one with the same numbering."""
    try:
        meant = atom_of(read_name(name))
    except SubconfError:
        return None
    return None if meant._default_name == atom._default_name else meant


def _as_labels(values: Iterable[Any] | None) -> tuple[Label, ...] | None:
    if values is None:
        return None
    refuse_mapping(values, "vertex labels")
    try:
        return tuple(map(as_label, values))
    except TypeError:
        raise SubconfError(_USAGE) from None


def as_label(value: Any) -> Label:
    """A label or layer as a Python integer, string or tuple, so that equal ones print alike."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple | list):
        return tuple(map(as_label, value))
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if value is None or isinstance(value, str):
        return value
    raise SubconfError(f"a label or layer must be an integer, a string or a tuple, not {value!r}")


def _edge(edge: Sequence[Any]) -> tuple[Any, ...]:
    if isinstance(edge, str) or len(edge) not in (2, 3):
        raise SubconfError(f"an atom's edge must be (u, v) or (u, v, layer), not {edge!r}")
    u, v, *layer = edge
    if not (type(u) is int and type(v) is int and u >= 0 and v >= 0):
        u, v = (whole_number(end, "a position of an atom") for end in (u, v))
    if u == v and layer:
        raise SubconfError(f"a loop belongs to no layer, so give it as ({u}, {u}), not {edge!r}")
    return (u, v, as_label(layer[0])) if layer else (u, v)


def _order(edges: Edges, labels: tuple[Label, ...] | None, order: int | None) -> int:
    """The checked number of positions: the one given, or that which the edges and labels imply."""
    used = {edge[0] for edge in edges} | {edge[1] for edge in edges}
    least = max(used, default=-1) + 1
    if order is None and labels is None and len(used) < least:
        missing = next(position for position in range(least) if position not in used)
        raise SubconfError(f"an atom's positions count from 0, and no edge has position {missing}")
    if order is None:
        order = least if labels is None else max(least, len(labels))
    order = whole_number(order, "the number of an atom's positions", max(least, 1))
    _check_label_count(labels, order)
    check_size(order, len(edges))
    return order


def _check_label_count(labels: tuple[Label, ...] | None, order: int) -> None:
    if labels is not None and len(labels) != order:
        raise SubconfError(f"an atom with {order} positions has {len(labels)} vertex labels")


def _check_name(name: str, atom: Atom) -> None:
    if (meant := other_meaning(name, atom)) is not None:
        fault = "numbers its positions otherwise" if meant == atom else "is another atom"
        raise SubconfError(
            f"the atom {atom._default_name!r} cannot be named {name!r}, as the one that has "
            f"this name {fault}; choose another name, or use that atom"
        )


def _check_simple(edges: Edges, directed: bool) -> None:
    if len({len(edge) for edge in edges if edge[0] != edge[1]}) > 1:
        raise SubconfError("either every edge of an atom has a layer, or none has")
    seen = set()
    for edge in edges:
        key = edge if directed or edge[0] < edge[1] else (edge[1], edge[0], *edge[2:])
        if key in seen:
            raise SubconfError(f"the atom has the edge {edge} twice")
        seen.add(key)
