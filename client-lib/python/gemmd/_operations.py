"""The operations, with NumPy's meaning.

Each result is a DeviceArray if the first argument is one, and otherwise a NumPy array. `out`
receives it, and `dtype` is its type. `on` is a Connection, or a Queue, Sequence or Group that
takes the call for later.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._array import DeviceArray
from ._connection import Connection
from ._conversion import as_number, as_output, as_real
from ._elementwise import BINARY, UNARY, Constant, Function, describe_elementwise
from ._epilogue import OUTPUTS, SETTINGS, Epilogue, MatmulOptions, describe_matmul_with_options
from ._form import axis_number
from ._gather import describe_gather
from ._heads import describe_attention, describe_rope
from ._perform import Target, perform
from ._product import describe_matmul
from ._rows import (
    describe_amax,
    describe_argmax,
    describe_norm,
    describe_norm_with_statistics,
    describe_softmax,
)
from ._transform import describe_scaled_transform, describe_transform

if TYPE_CHECKING:
    from typing_extensions import Unpack

Operand: TypeAlias = DeviceArray | ArrayLike
Out: TypeAlias = DeviceArray | ArrayLike | None  # a device array, a NumPy array or a tensor
On: TypeAlias = Connection | Target | None
Activation: TypeAlias = Literal["relu", "gelu", "gelu_erf", "silu", "swish", "sigmoid"]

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
    alpha: complex | DeviceArray = 1.0,
    beta: complex | DeviceArray | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
    **options: Unpack[MatmulOptions],
) -> Any:
    """activation(alpha * (a @ b) + beta * c + bias)

    The bias lies along the last axis, and c is broadcast to the result. With a c, beta is 1.
    docs/python.md defines the options:

    gated, clamp, gradient_at                        other forms of the activation
    scale_a, scale_b, scale_c, scale_d, scale_aux    scales for narrow types
    zero_a, zero_b                                   zero points for integer weights
    alpha_vector, compute_a, compute_b               a factor for each column, and rounding
    aux, amax_d, bias_gradient, sum_a, sum_b         arrays that receive more results
    """
    if options or type(alpha) is DeviceArray or type(beta) is DeviceArray:
        arrays, epilogue = _sort_options(activation, alpha, beta, dtype, dict(options))
        names, values = ("a", "b", "c", "bias", *arrays), [a, b, c, bias, *arrays.values(), out]
        return perform(describe_matmul_with_options, names, values, (epilogue,), on)
    if type(alpha) is not float:
        alpha = as_number("alpha", alpha)
    settings = activation, alpha, None if beta is None else as_number("beta", beta), dtype
    return perform(describe_matmul, ("a", "b", "c", "bias"), [a, b, c, bias, out], settings, on)


def _output(name: str, value: Any) -> Any:
    return value if value is None or isinstance(value, DeviceArray) else as_output(name, value)


def _split_held(alpha: Any, beta: Any) -> tuple[Any, Any, dict[str, Any]]:
    """Alpha and beta as numbers, and then those of them that are held in device arrays."""
    held = {k: x for k, x in (("alpha", alpha), ("beta", beta)) if isinstance(x, DeviceArray)}
    return 1.0 if "alpha" in held else alpha, None if "beta" in held else beta, held


def _clamp_limits(clamp: Any) -> tuple[float, float]:
    if not isinstance(clamp, tuple | list) or len(clamp) != 2:
        raise TypeError(f"clamp is {clamp!r} but must be a pair (least, most)")
    least, most = clamp
    return (
        -math.inf if least is None else as_real("clamp", least),
        math.inf if most is None else as_real("clamp", most),
    )


def _sort_options(
    activation: str | None, alpha: Any, beta: Any, dtype: DTypeLike | None, options: dict[str, Any]
) -> tuple[dict[str, Any], Epilogue]:
    """Separates matmul's optional arrays from its settings."""
    alpha, beta, arrays = _split_held(alpha, beta)
    for name, value in options.items():
        if name not in MatmulOptions.__optional_keys__:
            raise TypeError(f"matmul() got an unexpected keyword argument {name!r}")
        if value is not None and name not in SETTINGS:
            arrays[name] = _output(name, value) if name in OUTPUTS else value
    gated, clamp, compute_a, compute_b = map(options.get, SETTINGS)
    return arrays, Epilogue(
        activation,
        as_number("alpha", alpha),
        None if beta is None else as_number("beta", beta),
        dtype,
        bool(gated),
        None if clamp is None else _clamp_limits(clamp),
        compute_a,
        compute_b,
        tuple(arrays),
    )


@_operation
def transform(
    a: Operand,
    b: Operand | None = None,
    /,
    *,
    alpha: float | DeviceArray = 1.0,
    beta: float | DeviceArray | None = None,
    scale_a: Operand | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """alpha * scale_a * a + beta * b. With a b, which has a's shape, beta is 1.

    The result is by default of a's type, or float32 if that is 8 bits or fewer and has scales.
    It is how a device array is copied, converted or packed. Integers round and saturate.
    """
    if scale_a is not None or type(alpha) is DeviceArray or type(beta) is DeviceArray:
        alpha, beta, held = _split_held(alpha, beta)
        names = "a", "b", "scale_a", "alpha", "beta"
        values = [a, b, scale_a, held.get("alpha"), held.get("beta"), out]
        settings = as_real("alpha", alpha), None if beta is None else as_real("beta", beta), dtype
        return perform(describe_scaled_transform, names, values, settings, on)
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


def _norm_with_statistics(
    inputs: list[Any], mean: Out, invvar: Out, out: Out, settings: tuple[Any, ...], on: On
) -> Any:
    names = "x", "weight", "bias", "mean", "invvar"
    values = [*inputs, _output("mean", mean), _output("invvar", invvar), out]
    return perform(describe_norm_with_statistics, names, values, settings, on)


@_operation
def layernorm(
    x: Operand,
    /,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    mean: Out = None,
    invvar: Out = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """(x - mean) / sqrt(variance + eps) * weight + bias, along the last axis.

    `mean` and `invvar` receive each row's mean and 1 / sqrt(variance + eps).
    """
    settings = "layernorm", as_real("eps", eps), dtype
    if mean is not None or invvar is not None:
        return _norm_with_statistics([x, weight, bias], mean, invvar, out, settings, on)
    return perform(describe_norm, ("x", "weight", "bias"), [x, weight, bias, out], settings, on)


@_operation
def rmsnorm(
    x: Operand,
    /,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    invvar: Out = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """x / sqrt(mean(x * x) + eps) * weight + bias, along the last axis.

    `invvar` receives each row's 1 / sqrt(mean(x * x) + eps).
    """
    settings = "rmsnorm", as_real("eps", eps), dtype
    if invvar is not None:
        return _norm_with_statistics([x, weight, bias], None, invvar, out, settings, on)
    return perform(describe_norm, ("x", "weight", "bias"), [x, weight, bias, out], settings, on)


@_operation
def amax(x: Operand, /, *, dtype: DTypeLike | None = None, out: Out = None, on: On = None) -> Any:
    """The largest magnitude, as abs(x).max(initial=0). A NaN wins."""
    return perform(describe_amax, ("x",), [x, out], (dtype,), on)


@_operation
def attention(
    q: Operand,
    k: Operand,
    v: Operand,
    /,
    *,
    scale: float | None = None,
    mask: Operand | None = None,
    causal: bool = False,
    window: int | None = None,
    lengths: Operand | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """softmax(scale * q @ k.mT + mask) @ v, for arrays of (..., heads, tokens, head size).

    The scale is 1 / sqrt(head size) by default, and k and v may have fewer heads than q. `lengths`
    says how many of its keys each sequence has. The last query has the last key's position: with
    `causal` it sees no later key, and with `window` only those that are fewer positions away.
    """
    if window is not None and not 0 < operator.index(window) <= 2**56:
        raise ValueError(f"window is {window} but must be from 1 to 2**56, or None")
    scale = None if scale is None else as_real("scale", scale)
    names, settings = ("q", "k", "v", "mask", "lengths"), (scale, bool(causal), window or 0, dtype)
    return perform(describe_attention, names, [q, k, v, mask, lengths, out], settings, on)


@_operation
def rope(
    x: Operand,
    cos: Operand,
    sin: Operand,
    /,
    *,
    interleaved: bool = False,
    lengths: Operand | None = None,
    new_keys: Operand | None = None,
    key_cache: DeviceArray | None = None,
    new_values: Operand | None = None,
    value_cache: DeviceArray | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """Rotary position embedding of x, which is (..., heads, tokens, head size).

    The tables are (positions, pairs). A pair is i and i + pairs, or with `interleaved` neighbours.
    The tokens are the last of each sequence's `lengths`, or else the first positions. `new_keys`
    are turned too, and they and `new_values` are stored at those positions of their caches.
    """
    names = "x", "cos", "sin", "lengths", "new_keys", "key_cache", "new_values", "value_cache"
    values = [x, cos, sin, lengths, new_keys, key_cache, new_values, value_cache, out]
    return perform(describe_rope, names, values, (bool(interleaved), dtype), on)


@_operation
def gather(
    table: Operand,
    indices: Operand,
    /,
    *,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """table[indices], but an index that is negative or too large gives zeros."""
    return perform(describe_gather, ("table", "indices"), [table, indices, out], (dtype,), on)


def _seeds_of_rows(seed: int, x: Any, axis: int) -> NDArray[np.int64]:
    """Row r gets seed + r * 2**32, so that rows share no noise with the next seed's either."""
    shape = list(x.shape if isinstance(x, DeviceArray) else np.shape(x))
    del shape[axis_number(axis, len(shape))]
    rows = np.arange(math.prod(shape), dtype=np.uint64) << np.uint64(32)
    return (rows + np.uint64(seed % 2**64)).view(np.int64).reshape(shape)


@_operation
def argmax(
    x: Operand,
    /,
    axis: int = -1,
    *,
    temperature: float | None = None,
    seed: Operand | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """The index of the largest value along the axis. A NaN wins, and so does the first of a tie.

    With a `seed` it is a sample of softmax(x / temperature), and the temperature is 1 by default.
    The seed is an integer, or an array of the result's shape that has one for each row.
    """
    axis = operator.index(axis)
    temperature = as_real("temperature", seed is not None if temperature is None else temperature)
    if not 0 <= temperature < math.inf:
        raise ValueError(f"temperature is {temperature} but must be finite and not negative")
    if temperature and seed is None:
        raise TypeError("sampling at a temperature needs a seed")
    if isinstance(seed, int | np.integer):
        seed = _seeds_of_rows(int(seed), x, axis)
    values = [x, seed if temperature else None, out]
    return perform(describe_argmax, ("x", "seed"), values, (axis, temperature, dtype), on)


def _apply(name: str, inputs: dict[str, Any], dtype: DTypeLike | None, out: Out, on: On) -> Any:
    """Numbers go with the request. If all are numbers and there is no `out`, one is an array."""
    constants = [Constant.of(role, x) for role, x in inputs.items() if role != "condition"]
    if out is None and len(constants) == len(inputs) and all(constants):
        constants[0] = None
    function = Function(name, tuple(filter(None, constants)), dtype)
    for constant in function.constants:
        del inputs[constant.role]
    for role, value in inputs.items():
        if value is None:
            raise TypeError(f"{role} must be an array or a number, not None")
    return perform(describe_elementwise, tuple(inputs), [*inputs.values(), out], (function,), on)


def elementwise(
    function: str,
    a: Operand,
    b: Operand | None = None,
    /,
    *,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """A function of one or two arrays or numbers, which NumPy or an activation names.

    They are broadcast together. The result is a DeviceArray if the first array is one.
    """
    if function not in UNARY and function not in BINARY:
        raise ValueError(f"function is {function!r} but must be one of {sorted(UNARY | BINARY)}")
    if (b is None) != (function in UNARY):
        raise TypeError(f"{function} takes {'one operand' if b is not None else 'two operands'}")
    return _apply(function, {"a": a} if b is None else {"a": a, "b": b}, dtype, out, on)


@_operation
def where(
    condition: Operand,
    a: Operand,
    b: Operand,
    /,
    *,
    dtype: DTypeLike | None = None,
    out: Out = None,
    on: On = None,
) -> Any:
    """a where the condition is not 0, and b elsewhere. Either may be a number."""
    return _apply("select", {"condition": condition, "a": a, "b": b}, dtype, out, on)


@_operation
def silu(x: Operand, /, *, dtype: DTypeLike | None = None, out: Out = None, on: On = None) -> Any:
    """x / (1 + exp(-x))"""
    return elementwise("silu", x, dtype=dtype, out=out, on=on)
