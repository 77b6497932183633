"""The gradient of a plain NumPy function, by autograd. Importing this module imports autograd.

Autograd only follows its own versions of NumPy's functions. `Traced` uses NumPy's protocols for
other arrays to send each call to that version. The result may be wrong, so it must be checked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.extend import SparseObject, defvjp, primitive, vspace
from autograd.tracer import isbox

from subconf.ensembles.canonical.products import product
from subconf.structure.slices import slices


def _term(matrix: Any, slopes: Any) -> Any:
    """A term of the matrix's slopes. Autograd would add it to the others in one long step."""

    def add_to(total: Any) -> Any:
        for rows in slices(*total.shape):
            total[rows] += slopes[rows]
        return total

    return SparseObject(vspace(matrix), add_to)


def _on_diagonal(matrix: Any, slope: Any) -> Any:
    def add_to(total: Any) -> Any:
        for rows in slices(min(total.shape), total.shape[1]):
            diagonal = np.arange(rows.start, rows.stop)
            total[diagonal, diagonal] += slope
        return total

    return SparseObject(vspace(matrix), add_to)


_product, _plain_trace = primitive(product), primitive(np.trace)
defvjp(
    _product,
    lambda _, left, right: lambda slopes: _term(left, product(slopes, right.T)),
    lambda _, left, right: lambda slopes: _term(right, product(left.T, slopes)),
)
defvjp(_plain_trace, lambda _, matrix: partial(_on_diagonal, matrix))


def gradient(function: Callable[[Any], Any], at: Any) -> Any:
    """The gradient of `function` at a matrix. It raises if autograd cannot follow an operation."""

    def traced(box: Any) -> Any:
        if not isbox(result := _unwrapped(function(Traced(box)))):
            raise NotImplementedError("its value comes only from comparisons or rounding")
        return result

    return grad(traced)(at)


class Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """An array whose operations autograd records."""

    def __init__(self, box: Any) -> None:
        self.box = box

    def __array_ufunc__(
        self, ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any
    ) -> Any:
        if method != "__call__":
            raise NotImplementedError(f"it calls {ufunc.__name__}.{method}")
        result = _call(ufunc.__name__, *inputs, **options)
        if out is None:
            return result
        if not isinstance(out[0], Traced):
            raise NotImplementedError("it writes into another array")
        # In ``x += y``, a number is replaced by the result, while an array changes in place.
        if not out[0].shape:
            return result
        out[0].box = _unwrapped(result)
        return out[0]

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        module = function.__module__.split(".")[1:]
        return _call(".".join([*module, function.__name__]), *args, **options)

    def __array__(self, *args: Any, **options: Any) -> Any:
        raise NotImplementedError("it converts the matrix to a plain array")

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "dtype"):
            return getattr(self.box, name)
        # The method `sort` works in place, so it cannot be sent to the function of that name.
        if name.startswith("_") or name == "sort":
            raise AttributeError(name)
        return _call("transpose", self) if name == "T" else partial(_call, name, self)

    def __getitem__(self, index: Any) -> Any:
        return _wrapped(self.box[_unwrapped(index)])

    def __len__(self) -> int:
        return len(self.box)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.box)


def _call(name: str, /, *args: Any, **options: Any) -> Any:
    function: Any = _RESTATED.get(name) or reduce(getattr, name.split("."), anp)
    options = {key: _unwrapped(value) for key, value in options.items()}
    return _wrapped(function(*_unwrapped(args), **options))


def _unwrapped(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unwrapped, value))
    return value.box if isinstance(value, Traced) else value


def _wrapped(value: Any) -> Any:
    return Traced(value) if isbox(value) else value


def _astype(a: Any, dtype: Any, copy: bool = True) -> Any:
    kind = np.dtype(dtype).kind
    return a if kind == "f" else a != 0 if kind == "b" else anp.trunc(a).astype(dtype)


def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return anp.mean(a, axis)
    return anp.sum(a * weights, axis) / anp.sum(weights + anp.zeros(anp.shape(a)), axis)


def _diagonal(a: Any, offset: int = 0) -> Any:
    rows, columns = anp.shape(a)
    return a[np.nonzero(np.eye(rows, columns, offset, bool))]


def _matmul(left: Any, right: Any) -> Any:
    return (_product if anp.ndim(left) == anp.ndim(right) == 2 else anp.matmul)(left, right)


def _matrix_power(a: Any, n: int) -> Any:
    base = anp.linalg.inv(a) if n < 0 else a
    return reduce(_matmul, [base] * abs(n)) if n else np.eye(len(a))


def _trace(a: Any, *args: Any, **options: Any) -> Any:
    plain = anp.ndim(a) == 2 and not (args or options)
    return _plain_trace(a) if plain else anp.trace(a, *args, **options)


def _where(condition: Any, *choices: Any) -> Any:
    zeros = np.zeros(np.broadcast_shapes(*map(anp.shape, (condition, *choices))))
    return anp.where(condition, *(choice + zeros for choice in choices))


# Common calls that autograd lacks or gets wrong for some arguments, or that can be quicker,
# restated in calls that it knows.
_RESTATED: dict[str, Callable[..., Any]] = {
    "astype": _astype,
    "average": _average,
    "copy": lambda a: a,
    "diagonal": _diagonal,
    "flatten": anp.ravel,
    "linalg.eigvalsh": lambda a, UPLO="L": anp.linalg.eigh(a, UPLO)[0],
    "linalg.matrix_power": _matrix_power,
    "matmul": _matmul,
    "reshape": lambda a, *shape: a.reshape(*shape),
    "trace": _trace,
    "where": _where,
}
