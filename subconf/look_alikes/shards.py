"""Draw a look-alike in shards, as `write_shards` asks of a model that has shards of its own.

In a lift by k, copy j of a patch holds one replica of each of its members. Here that replica is
computed from j by a permutation with a random key, and not read from a shuffled pool. A shard is a
range of j, so it needs nothing but the patches and the keys.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.look_alikes.pools import Lift
from subconf.structure.atom_table import AtomTable
from subconf.structure.attributes import Attributes
from subconf.structure.configuration import Configuration

_MIXING_ROUNDS = 4


class LiftShards:
    """The shards of one lift. Its vertices are numbered, as their names would fill the memory."""

    names = None

    def __init__(
        self, lift: Lift, attributes: Attributes, rng: np.random.Generator, size: int
    ) -> None:
        self._lift, self._attributes = lift, attributes
        self.atoms, self.counts = lift.atoms, np.full(len(lift.atoms), lift.factor)
        self.n_vertices = lift.n_vertices * lift.factor
        self._step = max(size // int(lift.atoms.edge_counts.sum()), 1)
        self._shifts = rng.integers(lift.factor, size=len(lift.vertex))
        # A shift is enough for the home of each vertex, and it is easily undone to find the
        # vertex's community. The other members are scrambled too.
        self._guests = np.delete(np.arange(len(lift.vertex)), lift.home[lift.home >= 0])
        shape = _MIXING_ROUNDS, 2, len(self._guests)
        self._keys = rng.integers(1 << 32, size=shape, dtype=np.uint32)

    def __len__(self) -> int:
        return -(-self._lift.factor // self._step)

    def draw(self, shard: int, threads: int) -> Configuration:
        lift = self._lift
        copies = np.arange(shard * self._step, min((shard + 1) * self._step, lift.factor))
        replicas = (copies[:, None] + self._shifts) % lift.factor
        replicas[:, self._guests] = _scrambled(replicas[:, self._guests], self._keys, lift.factor)
        slots = np.empty(replicas.size, np.int32)
        slots[lift.slots(np.arange(len(lift.vertex)), len(copies))] = (
            replicas * lift.n_vertices + lift.vertex
        )
        counts = np.full(len(lift.atoms), len(copies))
        return Configuration._trusted(
            lift.atoms, counts, slots, self.n_vertices, distinct_edges=True
        )

    def attributes(self, first: int, end: int) -> Attributes:
        """Return the attributes of the vertices from `first` up to `end`."""
        lift = self._lift
        replica, vertex = np.divmod(np.arange(first, end), lift.n_vertices)
        copy = (replica - self._shifts[lift.home[vertex]]) % lift.factor
        repeated = {key: values[vertex] for key, values in self._attributes.items()}
        return repeated | {"community": lift.community[vertex] * lift.factor + copy}


@dataclass(frozen=True, eq=False)
class OneShard:
    """A sample of about the real network's size, which is written as it is."""

    sample: Configuration

    def __len__(self) -> int:
        return 1

    def draw(self, shard: int, threads: int) -> Configuration:
        return self.sample

    def attributes(self, first: int, end: int) -> Attributes:
        return {key: values[first:end] for key, values in self.sample.vertex_attributes.items()}

    @property
    def atoms(self) -> AtomTable:
        return self.sample.atoms

    @property
    def counts(self) -> NDArray[np.int64]:
        return self.sample.counts

    @property
    def n_vertices(self) -> int:
        return self.sample.n_vertices

    @property
    def names(self) -> NDArray[Any] | None:
        return self.sample.names


def _scrambled(numbers: NDArray[Any], keys: NDArray[np.uint32], bound: int) -> NDArray[np.uint32]:
    """Map each column of numbers by its own permutation of the numbers below `bound`.

    Each round is one-to-one on the numbers of so many bits. A result that is not below the bound is
    mapped again until it is, which leaves a permutation of those that are.
    """
    bits = (bound - 1).bit_length()
    result, left = numbers.astype(np.uint32).ravel(), np.arange(numbers.size)
    while len(left):
        values, column = result[left], left % numbers.shape[1]
        for factor, term in keys:
            values = (values * (factor[column] | 1) + term[column]) & np.uint32((1 << bits) - 1)
            values ^= values >> (bits + 1) // 2
        result[left] = values
        left = left[values >= bound]
    return result.reshape(numbers.shape)
