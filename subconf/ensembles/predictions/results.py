"""The results of predictions: numbers and arrays that also say how they were found."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

__all__ = ["PredictedShares", "Prediction"]


class Prediction(float):
    """A predicted number: a float that also says how it was found.

    Its ``repr`` shows the attributes. Printing it, or any arithmetic, gives a plain number.

    Parameters
    ----------
    value : float
        The number itself. The other parameters become attributes.
    method : {"samples", "formula"}
        How the number was found.
    error : float
        The standard error of the samples' mean, or the size of the terms that the formula leaves
        out.
    samples : int
        The number of samples that gave the value, or that checked the formula.

    Examples
    --------
    >>> import subconf as sc
    >>> value = sc.models.configuration([3, 3, 3, 3]).transitivity()
    >>> float(value), value.method, value.error
    (1.0, 'samples', 0.0)
    """

    method: str
    error: float
    samples: int

    def __new__(
        cls, value: float, method: str = "formula", error: float = 0.0, samples: int = 0
    ) -> Self:
        self = super().__new__(cls, value)
        self.method, self.error, self.samples = method, float(error), samples
        return self

    def __str__(self) -> str:
        return float.__repr__(self)

    def __repr__(self) -> str:
        return f"{self:.6g} ± {self.error:.2g} ({_origin(self)})"


class PredictedShares(np.ndarray[Any, np.dtype[np.float64]]):
    """Predicted shares of vertices: an array that also says how it was found.

    Slices and arithmetic give plain arrays.

    Parameters
    ----------
    value : ndarray
        The share of vertices with each degree, or in components of each size. The other parameters
        become attributes.
    method : {"samples", "formula"}
        How the shares were found.
    error : float
        For degrees, the share of the vertices that may be listed under a wrong one. For components,
        the largest relative error of any size's share.
    samples : int
        The number of samples that gave the shares.

    Examples
    --------
    >>> import subconf as sc
    >>> shares = sc.models.configuration([1, 1, 2, 2]).degree_distribution(method="formula")
    >>> shares.tolist(), shares.method
    ([0.0, 0.5, 0.5], 'formula')
    """

    method: str
    error: float
    samples: int

    def __new__(
        cls, value: NDArray[Any], method: str = "formula", error: float = 0.0, samples: int = 0
    ) -> Self:
        self = np.asarray(value, np.float64).view(cls)
        self.method, self.error, self.samples = method, float(error), samples
        return self

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", {}))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (np.asarray(self), self.method, self.error, self.samples)

    def __repr__(self) -> str:
        return f"{np.asarray(self)!r} ± {self.error:.2g} ({_origin(self)})"


def _origin(result: Prediction | PredictedShares) -> str:
    if result.method == "samples":
        return f"from {result.samples:,} samples"
    return "by formula" + f", checked on {result.samples:,} samples" * (result.samples > 0)
