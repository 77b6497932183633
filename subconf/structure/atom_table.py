"""Many atoms held in arrays.

A block model has an atom for each pair of blocks, which can be millions. Atoms that differ only in
their labels therefore form a *family*: one `Atom`, the *shape*, and an array with a row of labels
for each member. A table lists the families of a model or a configuration.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.caching import cached_property
from subconf._core.configuration import Layout
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, frozen, starts, value_array
from subconf.structure.atom import Atom, KernelShape, as_label
from subconf.structure.catalogue import AtomLike, as_atom
from subconf.structure.labels import require_known

__all__ = ["AtomFamily", "AtomTable", "atom_table"]

_SMALL_TABLE = 256  # Tables with at most so many positions in all are cached.


@dataclass(frozen=True, eq=False)
class AtomFamily:
    """Atoms that differ only in their labels, held as one shape and an array.

    `Constraints.from_arrays` takes families, so that a model can have millions of atoms.
    ``len(family)`` is the number of members, and ``family[i]`` is member ``i`` as an `Atom`.

    Parameters
    ----------
    shape : Atom
        The edges of every member. Its vertex labels are column numbers of `labels`: where the shape
        has the label ``c``, member ``i`` has ``labels[i, c]``.
    labels : ndarray, shape (n_members, n_columns), optional
        The labels within a row must differ, so that every member has the symmetry of the shape, and
        no two rows may give the same atom. Without it, the only member is the shape itself.

    Examples
    --------
    >>> import subconf as sc
    >>> import numpy as np
    >>> shape = sc.Atom([(0, 1)], vertex_labels=[0, 1])
    >>> sc.AtomFamily(shape, np.array([[4, 7], [4, 9]]))[1].vertex_labels
    (4, 9)
    """

    shape: Atom
    labels: NDArray[Any] | None = None

    def __len__(self) -> int:
        return 1 if self.labels is None else len(self.labels)

    def __getitem__(self, row: int) -> Atom:
        if self.labels is None:
            return (self.shape,)[row]
        return self.shape.labelled(self.labels[row][np.array(self.shape.vertex_labels)])

    def _check(self) -> None:
        """Refuse labels that do not fit the shape."""
        if self.labels is None:
            return
        columns = set(self.shape.vertex_labels or [None])
        if self.labels.ndim != 2 or columns != set(range(self.labels.shape[1])):
            raise SubconfError("a family's shape must be labelled with the columns of its labels")
        if self.labels.dtype.kind in "fO":
            for label in self.labels.ravel().tolist():
                as_label(label)
        numbers = self.labels if self.labels.dtype.kind in "iu" else encode(self.labels.ravel())[1]
        ordered = np.sort(numbers.reshape(self.labels.shape), axis=1)
        if (repeats := (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)).any():
            raise SubconfError(f"row {repeats.argmax()} of a family's labels repeats a label")

    def _find(self, atom: Atom) -> int | None:
        """The row of the member that equals `atom`."""
        if self.labels is None:
            return 0 if atom == self.shape else None
        if atom.vertex_labels is None or atom.order != self.shape.order:
            return None
        rows = self._rows.get(frozenset(atom.vertex_labels), ())
        return next((row for row in rows if self[row] == atom), None)

    @cached_property
    def _rows(self) -> dict[frozenset[Any], list[int]]:
        rows: dict[frozenset[Any], list[int]] = {}
        for row, labels in enumerate([] if self.labels is None else self.labels.tolist()):
            rows.setdefault(frozenset(labels), []).append(row)
        return rows


class AtomTable(Sequence[Atom]):
    """A sequence of distinct atoms, all directed or none, and all layered or none.

    Users see it as the read-only sequence `atoms` of a model or a configuration. An `Atom` is made
    only for the member that is asked for, and work on the whole table uses the arrays below.

    Attributes
    ----------
    families : tuple of AtomFamily
    family_start : ndarray
        The index of each family's first atom, then the number of atoms.
    family_of, orders : ndarray
        Each atom's family, and its number of positions.
    position_start : ndarray
        Where each atom's positions start when those of all atoms are listed in a row.
    """

    def __init__(self, members: Iterable[AtomLike | AtomFamily]) -> None:
        self.families = tuple(
            [m if isinstance(m, AtomFamily) else AtomFamily(as_atom(m)) for m in members]
        )
        self.shapes = tuple([family.shape for family in self.families])
        self.directed = self._all_or_none("directed", "use 'mutual' for an edge among arcs")
        self.layered = self._all_or_none("layered", "give every edge a layer")
        self._plain: dict[Atom, int] = {}
        self._sizes = np.array([len(family) for family in self.families], np.int64)
        self.family_start = starts(self._sizes)
        for family, first in zip(self.families, self.family_start.tolist(), strict=False):
            if family.labels is None and self._plain.setdefault(family.shape, first) != first:
                raise SubconfError(f"the atom {family.shape.name!r} is given twice")
        self.family_of = self.per_atom(np.arange(len(self.families), dtype=np.int32))
        self.orders = self.per_atom(np.array([shape.order for shape in self.shapes], np.int64))

    def per_atom(self, per_family: ArrayLike) -> NDArray[Any]:
        """One value for each family, repeated for each of its atoms."""
        return frozen(np.asarray(per_family).repeat(self._sizes))

    @cached_property
    def position_start(self) -> NDArray[np.int64]:
        return starts(self.orders)

    @cached_property
    def edge_counts(self) -> NDArray[np.int64]:
        """The number of edges of each atom, without its loops."""
        return self.per_atom(np.array([shape._n_edges for shape in self.shapes], np.int64))

    @cached_property
    def stubs_and_edges(self) -> NDArray[np.int64]:
        """The size of a copy of each atom."""
        return self.orders + self.edge_counts

    @cached_property
    def has_loops(self) -> bool:
        """Whether some atom has a loop."""
        return any(shape.loops for shape in self.shapes)

    @cached_property
    def shape_orders(self) -> frozenset[int]:
        """The numbers of positions that occur."""
        return frozenset([shape.order for shape in self.shapes])

    @cached_property
    def are_plain_edges(self) -> bool:
        """Whether every atom is just the edge from position 0 to 1, so that copies list edges."""
        return all(shape.order == 2 and shape.edges == ((0, 1),) for shape in self.shapes)

    @cached_property
    def are_sets(self) -> bool:
        """Whether every copy is determined by its set of vertices, as that of a clique is."""
        return all(len(shape.orbits) == 1 and shape._set_by_orbits for shape in self.shapes)

    @cached_property
    def have_one_orbit(self) -> NDArray[np.bool_]:
        """For each atom, whether all of its positions are alike."""
        return self.per_atom([len(shape.orbits) == 1 for shape in self.shapes])

    @cached_property
    def log_automorphisms(self) -> NDArray[np.float64]:
        return self.per_atom([math.log(shape.automorphisms) for shape in self.shapes])

    @cached_property
    def layers(self) -> NDArray[Any]:
        """The layers of the atoms' edges, in order of appearance."""
        return value_array(self._layer_numbers.keys())

    @cached_property
    def _layer_numbers(self) -> dict[Any, int]:
        found = dict.fromkeys([layer for shape in self.shapes for layer in shape.layers])
        return {layer: number for number, layer in enumerate(found)}

    def spans(self) -> Iterator[tuple[Atom, slice]]:
        """Each family's shape, and the indices of its atoms."""
        bounds = self.family_start.tolist()
        return ((shape, slice(*bounds[i : i + 2])) for i, shape in enumerate(self.shapes))

    def by_position(self, values: NDArray[Any], atoms: slice) -> NDArray[Any]:
        """One family's part of an array that has a value for every position of every atom.

        The result is a view with a row for each atom of the family.
        """
        first, last = self.position_start.item(atoms.start), self.position_start.item(atoms.stop)
        return values[first:last].reshape(atoms.stop - atoms.start, -1 if last > first else 0)

    def atom_at(self, positions: ArrayLike) -> Any:
        """The index of the atom that has each of these positions, counted over all atoms."""
        return np.searchsorted(self.position_start, np.asarray(positions), side="right") - 1

    def resolve(self, atom: AtomLike) -> Atom:
        """The atom that an argument means. A name is the catalogue's, or one given to a member."""
        if isinstance(atom, str):
            with suppress(SubconfError):
                if self.find(known := as_atom(atom)) is not None:
                    return known
            atom = next((own for own in self._plain if own.name == atom), atom)
        return as_atom(atom)

    def find(self, atom: Atom) -> int | None:
        """The index of the member that equals `atom`."""
        if atom in self._plain:
            return self._plain[atom]
        for family, first in zip(self.families, self.family_start.tolist(), strict=False):
            if family.labels is not None and (row := family._find(atom)) is not None:
                return first + row
        return None

    def refuse_unknown(self, atom: Atom) -> None:
        """Refuse a label or layer that no member has, unless the members have none at all."""
        if atom.layered and self.layered:
            require_known(atom.layers, self.layers.tolist(), "layer", "the configuration")
        if atom.vertex_labels is not None and self._labels:
            require_known(atom.vertex_labels, self._labels, "label", "the configuration")

    @cached_property
    def _labels(self) -> list[Any]:
        found = (
            family.shape.vertex_labels or ()
            if family.labels is None
            else encode(family.labels.ravel())[0].tolist()
            for family in self.families
        )
        return list(dict.fromkeys(chain.from_iterable(found)))

    def layout(self, counts: NDArray[np.int64], slot_start: NDArray[np.int64]) -> Layout:
        """These atoms, with `counts` copies of each, in the form that the C kernels take."""
        return Layout(self._kernel_shapes, self.directed, self.family_of, counts, slot_start)

    @cached_property
    def _kernel_shapes(self) -> list[KernelShape]:
        shapes = [shape._kernel_shape for shape in self.shapes]
        for i, shape in enumerate(self.shapes if self.layered else ()):
            numbers = [self._layer_numbers[layer] for layer in shape.layers]
            if numbers != list(range(len(numbers))):
                edges = shapes[i][0].copy()
                edges[:, 2] = np.array(numbers).take(edges[:, 2])
                shapes[i] = edges, *shapes[i][1:]
        return shapes

    def _all_or_none(self, quality: str, advice: str) -> bool:
        example = {getattr(shape, quality): shape for shape in self.shapes if shape._n_edges}
        if len(example) > 1:
            raise SubconfError(
                f"the atom {example[True].name!r} is {quality} and {example[False].name!r} "
                f"is not; {advice}"
            )
        return True in example

    def __len__(self) -> int:
        return len(self.family_of)

    @overload
    def __getitem__(self, index: int) -> Atom: ...
    @overload
    def __getitem__(self, index: slice) -> list[Atom]: ...
    def __getitem__(self, index: int | slice) -> Atom | list[Atom]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        family = self.family_of.item(chosen)
        return self.families[family][chosen - self.family_start.item(family)]

    def __iter__(self) -> Iterator[Atom]:
        return (family[row] for family in self.families for row in range(len(family)))

    def __contains__(self, atom: object) -> bool:
        return isinstance(atom, Atom | str) and self.find(self.resolve(atom)) is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return self is other or (len(self) == len(other) and list(self) == list(other))

    def __repr__(self) -> str:
        more = f", and {len(self) - 8:,} more" if len(self) > 8 else ""
        return f"<atoms: {', '.join(atom.name for atom in self[:8])}{more}>"


def atom_table(atoms: Iterable[AtomLike]) -> AtomTable:
    """The table of these atoms.

    Small tables are cached, because building one takes longer than drawing a small sample.
    """
    listed = tuple(atoms)
    if set(map(type, listed)) == {str}:
        return _cached_table(listed)
    found = tuple(map(as_atom, listed))
    if sum([atom.order for atom in found]) > _SMALL_TABLE:
        return AtomTable(found)
    return _cached_table(found, *map(id, found))


@lru_cache(64)
def _cached_table(atoms: tuple[AtomLike, ...], *_identities: int) -> AtomTable:
    """The identities are part of the key because equal atoms may differ in name and numbering."""
    return AtomTable(atoms)
