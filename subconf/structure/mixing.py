"""The record of why a sample can be trusted to be uniform."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from subconf.errors import SubconfError

__all__ = ["Mixing"]


@dataclass(frozen=True)
class Mixing:
    """How long the Markov chain of a sample ran, and what showed that this was long enough.

    Printing it gives one sentence. A *sweep* is one proposed move for each stub.

    Parameters
    ----------
    basis : {"exact", "formula", "pilot", "given"}
        "exact" says that the sample needed no chain. "formula" says that the model is sparse
        enough for the length to follow from its degrees. "pilot" says that the length was measured
        in a separate run, and "given" that it was asked for.
    sweeps : float
        The length of the chain.
    relaxation : float or None
        The sweeps in which the slowest vertex or atom forgot its start by a factor of e, if that
        was measured.
    slowest : str or None
        That vertex or atom, in words.
    shown : bool
        Whether the chain is known to be long enough.

    Examples
    --------
    >>> import subconf as sc
    >>> print(sc.Mixing("pilot", 12.0, 1.5, "vertex 7"))
    The chain ran for 12 sweeps; in a pilot run the slowest to forget its start, vertex 7, took 1.5.
    """

    basis: Literal["exact", "formula", "pilot", "given"]
    sweeps: float = 0.0
    relaxation: float | None = None
    slowest: str | None = None
    shown: bool = True

    def __str__(self) -> str:
        ran = f"The chain ran for {_rounded(self.sweeps)} sweeps"
        if self.basis == "exact":
            return "The sample is exact, and needed no chain."
        if self.basis == "given":
            return f"{ran}, as was asked; its mixing was not measured."
        if self.basis == "formula":
            if not self.sweeps:
                return "The model is so sparse that repairing a random matching leaves no bias."
            return f"{ran}, which is enough for a model as sparse as this."
        if not self.shown:
            return f"{ran}; in a pilot run {self.slowest or 'it'} did not forget its start."
        if self.slowest is None or self.relaxation is None:
            return f"{ran}; in a pilot run two chains never differed."
        return (
            f"{ran}; in a pilot run the slowest to forget its start, {self.slowest}, "
            f"took {_rounded(self.relaxation)}."
        )


def check_sweeps(sweeps: object) -> None:
    """Refuse a value that is neither None nor the length of a chain."""
    if sweeps is not None and not (isinstance(sweeps, Real) and 0 <= float(sweeps) < math.inf):
        raise SubconfError("sweeps is the length of a chain: a finite number from 0 up")


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
