"""The operations, with NumPy's meaning.

Each result is a DeviceArray if the first argument is one, and otherwise a NumPy array. `out`
receives it, and `dtype` is its type. `on` is a Connection, or a Queue or Sequence that takes the
call for later.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeAlias, cast, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._array import DeviceArray
from ._connection import Connection
from ._conversion import as_number, as_real
from ._perform import Target, perform
from ._product import describe_matmul
from ._rows import describe_amax, describe_norm, describe_softmax
from ._transform import describe_transform

Operand: TypeAlias = DeviceArray | ArrayLike
Out: TypeAlias = DeviceArray | NDArray[Any] | None
On: TypeAlias = Connection | Target | None
Activation: TypeAlias = Literal["relu", "gelu", "gelu_erf", "swish", "sigmoid"]

P = ParamSpec("P")


class _Operation(Protocol[P]):
    @overload
    def __call__(self, first: DeviceArray, /, *args: P.args, **kwargs: P.kwargs) -> DeviceArray: ...

    @overload
    def __call__(self, first: ArrayLike, /, *args: P.args, **kwargs: P.kwargs) -> NDArray[Any]: ...


def _operation(function: Callable[Concatenate[Operand, P], Any]) -> _Operation[P]:
    """Tells type checkers that the result is of the first argument's kind."""
    return cast("_Operation[P]", function)


@_operation
def matmul(
    a: Operand,
    b: Operand,
    /,
    *,
    bias: Operand | None = None,
    activation: Activation | None = None,
    c: Operand | None = None,
    alpha: complex = 1.0,
    beta: complex | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """activation(alpha * (a @ b) + beta * c + bias)

    The bias lies along the last axis, and c is broadcast to the result. With a c, beta is 1.
    """
    beta = None if beta is None else as_number("beta", beta)
    settings = activation, as_number("alpha", alpha), beta, dtype
    return perform(describe_matmul, ("a", "b", "c", "bias"), [a, b, c, bias, out], settings, on)


@_operation
def transform(
    a: Operand,
    b: Operand | None = None,
    /,
    *,
    alpha: float = 1.0,
    beta: float | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """alpha * a + beta * b, by default of a's type. With a b, which has a's shape, beta is 1.

    It is how a device array is copied, converted or packed. Integers round and saturate.
    """
    settings = as_real("alpha", alpha), None if beta is None else as_real("beta", beta), dtype
    return perform(describe_transform, ("a", "b"), [a, b, out], settings, on)


@_operation
def softmax(
    x: Operand,
    /,
    axis: int = -1,
    *,
    scale: float = 1.0,
    mask: Operand | None = None,
    causal: bool = False,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """The softmax of scale * x + mask. A row that is all hidden gives zeros.

    With `causal`, row i of the last two axes (m, n) sees the columns up to i + n - m.
    """
    settings = operator.index(axis), as_real("scale", scale), bool(causal), dtype
    return perform(describe_softmax, ("x", "mask"), [x, mask, out], settings, on)


@_operation
def layernorm(
    x: Operand,
    /,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """(x - mean) / sqrt(variance + eps) * weight + bias, along the last axis."""
    settings = "layernorm", as_real("eps", eps), dtype
    return perform(describe_norm, ("x", "weight", "bias"), [x, weight, bias, out], settings, on)


@_operation
def rmsnorm(
    x: Operand,
    /,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """x / sqrt(mean(x * x) + eps) * weight + bias, along the last axis."""
    settings = "rmsnorm", as_real("eps", eps), dtype
    return perform(describe_norm, ("x", "weight", "bias"), [x, weight, bias, out], settings, on)


@_operation
def amax(x: Operand, /, *, dtype: DTypeLike | None = None, out: Out = None, on: On = None) -> Any:
    """The largest magnitude, as abs(x).max(initial=0). A NaN wins."""
    return perform(describe_amax, ("x",), [x, out], (dtype,), on)
