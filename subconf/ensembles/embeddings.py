"""Draw the embeddings of one atom of a kernel model.

They are sampled by rejection. A canonical model first proposes ordered tuples of vertices, each
with the probability that the kernel's upper bound would give it. Each proposal is then kept with
the probability kernel / bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.canonical import copy_hashes
from subconf._core.project import edge_repeats
from subconf._core.runtime import (
    draw_seed,
    require_memory,
)
from subconf.ensembles.canonical.model import Canonical
from subconf.errors import SubconfError
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable

# Proposals are drawn and thinned in batches of this many chunks, which bounds their memory.
_CHUNKS_AT_ONCE = 32
# A kernel is tried on this many random embeddings when the model is built.
_PROBES = 257
# A kernel may exceed its bound by this share, as a rounding error.
_ROUNDING = 1e-12
# One call of a kernel that takes no arrays lasts about as long as drawing so many edges.
_EDGES_A_CALL = 8


class Embeddings:
    """The random embeddings of one atom, and the calls of its kernel function."""

    def __init__(
        self, atom: Atom, function: Callable[..., Any], bound: object, features: NDArray[Any]
    ) -> None:
        if not isinstance(bound, Real) or not 0 < float(bound) < math.inf:
            raise SubconfError(
                f"the bound of {atom.name!r} must be a finite number above 0, not {bound!r}"
            )
        self.atom, self.function, self.features = atom, function, features
        self._table = AtomTable([atom])
        n, order, self.bound = len(features), atom.order, float(bound)
        scale = n ** (order - 1)
        self.ceiling = min(self.bound, scale)  # The kernel at which the probability reaches 1.
        count = self.ceiling * (math.perm(n, order) / max(scale, 1))
        if count * order > 2**40:
            raise SubconfError(
                f"the bound of {atom.name!r} asks for {count:.3g} trials in each sample; "
                "give a tighter one"
            )
        ordered_tuple = Atom([], vertex_labels=range(order))
        self.proposals = Canonical(counts={ordered_tuple: count}, n_vertices=n)
        self.takes_arrays = False
        if count:
            random = np.random.default_rng(0)
            rising = np.sort(random.integers(n - order + 1, size=(_PROBES, order)))
            probes = random.permuted(rising + np.arange(order), axis=1)
            self.takes_arrays = self._takes_arrays(probes)
            self.values(probes)

    @property
    def work(self) -> float:
        """The work of one sample, in units of edges drawn."""
        each = max(self.atom._n_edges, 1 if self.takes_arrays else _EDGES_A_CALL)
        return float(self.proposals.constraints.counts[0]) * each

    def draw(self, random: np.random.Generator, threads: int) -> NDArray[np.int32]:
        """The embeddings of one sample, with a row of vertices for each."""
        kept, size = [np.empty((0, self.atom.order), np.int32)], 0
        for rows in self._proposed(draw_seed(random), threads):
            chosen = random.random(len(rows)) * self.ceiling < self.values(rows)
            kept.append(np.compress(chosen, rows, axis=0))
            size += kept[-1].nbytes
            require_memory(4 * size, f"a sample of {self.atom.name!r}")
        return np.concatenate(kept)

    def distinct(self, rows: NDArray[np.int32], threads: int) -> NDArray[np.int32]:
        """Keep one row for each copy, however many of its embeddings were drawn."""
        if self.atom.automorphisms == 1 or not len(rows):
            return rows
        layout = self._table.layout(np.array([len(rows)]), np.array([0, rows.size]))
        hashes = copy_hashes(layout, rows).view(np.int32).reshape(-1, 2)
        repeats = edge_repeats(hashes, None, True, threads)
        return np.delete(rows, repeats[:, 0], axis=0) if len(repeats) else rows

    def _proposed(self, seed: int, threads: int) -> Iterator[NDArray[np.int32]]:
        sampler = self.proposals._source.sampler
        for first in range(0, sampler.n_chunks, _CHUNKS_AT_ONCE):
            end = min(first + _CHUNKS_AT_ONCE, sampler.n_chunks)
            if len(slots := sampler.draw(seed, first, end, threads)[1]):
                yield slots.reshape(-1, self.atom.order)

    def _takes_arrays(self, rows: NDArray[Any]) -> bool:
        """Whether one call on arrays gives each row the value that a call on that row gives."""
        try:
            together = self._together(rows)
        except Exception:  # A fault of the function itself shows again, row by row.
            return False
        if together.shape != (len(rows),):
            return False
        try:
            apart = self._apart(rows)
        except Exception:  # It is written for arrays alone.
            return True
        return apart.shape != together.shape or np.allclose(apart, together, 1e-6, 0, True)

    def _together(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """The kernel of each embedding, from one call on arrays."""
        columns = (self.features.take(column, axis=0) for column in rows.T)
        return _squeezed(np.asarray(self.function(*columns), np.float64))

    def _apart(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """The kernel of each embedding, from one call for each."""
        columns = (self.features.take(column, axis=0) for column in rows.T)
        return _squeezed(np.array(list(map(self.function, *columns)), np.float64))

    def values(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """The kernel of each embedding, which is checked against the bound."""
        values = self._together(rows) if self.takes_arrays else self._apart(rows)
        if values.shape != (len(rows),):
            raise SubconfError(
                f"the kernel of {self.atom.name!r} must give one number an embedding"
            )
        wrong = ~((values >= 0) & (values <= self.bound * (1 + _ROUNDING)))
        if wrong.any():
            value, row = values[wrong.argmax()], rows[wrong.argmax()].tolist()
            fault = f"above its bound of {self.bound:g}" if value > 0 else "not a number from 0 up"
            raise SubconfError(
                f"the kernel of {self.atom.name!r} is {value:g} on the vertices {row}, {fault}"
            )
        return values


def _squeezed(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values[:, 0] if values.shape[1:] == (1,) else values
