"""The microcanonical sampler. csrc/microcanonical/plan.h defines its terms."""

from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from subconf._core.configuration import Layout

class Account(TypedDict):
    """How a sample was drawn. csrc/microcanonical/draw_part.h explains the fields."""

    method: str | None  # None if the sampler gave up on `failed_atom`.
    failed_atom: int
    basis: Literal["exact", "formula", "pilot", "given"]
    shown: bool
    sweeps: float
    # What was slowest in a pilot run. The vertex, or both it and the atom, may be -1.
    relaxation: float
    vertex: int
    atom: int

class Sampler:
    """What the sampler works out once about a model. Threads may share it."""

    def __init__(
        self,
        layout: Layout,
        position_pool: NDArray[np.int32],
        position_start: NDArray[np.int64],
        pool_kind: NDArray[np.int8],
        pool_start: NDArray[np.int64],
        vertices: NDArray[np.int32],
        degrees: NDArray[np.int32],
        n_vertices: int,
        rule: int,
    ) -> None: ...
    def working_memory(self, method: int, sweeps: float) -> float:
        """About the most bytes that a draw holds at once, beside its slots."""

    def obstacle(self) -> tuple[int, int, int, int]:
        """A reason why the model has no configuration, as (kind, atom, position, amount).

        The kind is 0 if none was found. csrc/microcanonical/feasibility.h explains the others.
        """

    def routes(self) -> list[str]:
        """The stages by which each part is drawn by default, with what its pilot run has chosen."""

    def anneal(self, slots: NDArray[np.int32], seed: int, sweeps: float) -> tuple[float, float]:
        """A low and a high estimate of -ln P, where P is the chance that a matching has no defect.

        `slots` must hold a valid configuration, and is overwritten.
        """

    def draw(
        self,
        seed: int,
        method: int,
        sweeps: float,
        start: NDArray[np.int32] | None,
        slots: NDArray[np.int32],
        moves: NDArray[np.int64],
        threads: int,
    ) -> Account:
        """Fill `slots` with a sample, and count each atom's proposed and accepted `moves`.

        `method` is 0 for exact matching, 1 to leave the choice open and 2 for a chain. A negative
        `sweeps` leaves the chain's length open. `start` is a valid configuration to fall back on.
        """

def overloaded(out: NDArray[np.int32], into: NDArray[np.int32]) -> int:
    """Test whether a simple digraph has these out-degrees and in-degrees.

    The result is 0 if one has. Otherwise it is a number k such that the k vertices of highest
    out-degree need more neighbours than there are.
    """

def first_clash(
    layout: Layout, slots: NDArray[np.int32], rule: int
) -> list[tuple[int, int]] | None:
    """Two copies that the rule forbids together, each as (atom, row), or None if there are none."""
