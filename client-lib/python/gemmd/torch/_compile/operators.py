"""Translates each operator into gemmd's calls.

A translation takes a Step and the operator's arguments, in which tensors have become device arrays
and symbolic sizes have become numbers or Lengths. It returns the result.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.fx import Node

from ... import attention, gather, layernorm, matmul, rmsnorm, softmax, where
from ..._array import DeviceArray
from ..._dtypes import FLOAT32
from ..._form import Form, as_shape
from .._tensors import FLOATS, type_name
from .nodes import VIEWS, is_tensor, name, shape, symbols_in, value
from .step import Step, broadcast

Array = DeviceArray

_MAX_HEAD_SIZE = 256
_OPERAND_TYPES = (*FLOATS, torch.bool, torch.int32, torch.int64)

# The operators that are one elementwise function, with gemmd's name for it.
_SAME_NAMES = "abs sqrt rsqrt exp log tanh erf sin cos floor ceil trunc maximum minimum"
_FUNCTIONS = {x: x for x in _SAME_NAMES.split()} | {
    "mul": "multiply",
    "div": "divide",
    "pow": "power",
    "neg": "negative",
    "clamp_min": "maximum",
    "clamp_max": "minimum",
}
_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}


def _along(axis: int, rank: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * (axis % rank), index)


def _reshaped(step: Step, x: Array, sizes: tuple[Any, ...]) -> Array:
    try:
        return x.reshape(sizes)
    except ValueError:
        return step.packed(x).reshape(sizes)


def _reshape(step: Step, x: Array, *_: Any) -> Array:
    return _reshaped(step, x, step.shape)


def _transpose(_: Step, x: Array, first: int, second: int) -> Array:
    order = list(range(x.ndim))
    order[first], order[second] = order[second], order[first]
    return x.transpose(order)


def _slice(
    step: Step, x: Array, dim: int = 0, start: Any = None, _: Any = None, stride: int = 1
) -> Array:
    rest = x[_along(dim, x.ndim, slice(start, None, stride))]
    return rest[_along(dim, x.ndim, slice(step.shape[dim]))]


def _cat(step: Step, parts: list[Array], dim: int = 0) -> Array:
    result, start = step.empty(), 0
    for part in parts:
        rest = result[_along(dim, result.ndim, slice(start, None))]
        step.copy(part, rest[_along(dim, result.ndim, slice(part.shape[dim]))])
        start += part.shape[dim]
    return result


def _stack(step: Step, parts: list[Array], dim: int = 0) -> Array:
    result = step.empty()
    for i, part in enumerate(parts):
        step.copy(part, result[_along(dim, result.ndim, i)])
    return result


def _slice_scatter(
    step: Step,
    x: Array,
    part: Array,
    dim: int = 0,
    start: Any = None,
    _: Any = None,
    stride: int = 1,
) -> Array:
    result = step.packed(x)
    rest = result[_along(dim, x.ndim, slice(start, None, stride))]
    step.copy(part, rest[_along(dim, x.ndim, slice(part.shape[dim]))])
    return result


def _select_scatter(step: Step, x: Array, part: Array, dim: int, index: Any) -> Array:
    result = step.packed(x)
    step.copy(part, result[_along(dim, x.ndim, index)])
    return result


def _function(function: str, step: Step, *operands: Any) -> Array:
    return step.apply(function, *operands)


def _sum(function: str, step: Step, a: Any, b: Any, alpha: Any = 1) -> Array:
    return step.apply(function, a, b if alpha == 1 else step.apply("multiply", b, alpha))


def _clamp(step: Step, x: Array, least: Any = None, most: Any = None) -> Array:
    x = x if least is None else step.apply("maximum", x, least)
    return x if most is None else step.apply("minimum", x, most)


def _where(step: Step, *operands: Any) -> Array:
    result = step.empty()
    where(*operands, out=result, on=step.sequence)
    return result


def _reduce(
    is_mean: bool, step: Step, x: Array, axes: list[int], keepdim: bool = False, **_: Any
) -> Array:
    """gemmd has no reductions, but a sum is a product with ones."""
    reduced = sorted(axis % x.ndim for axis in axes)
    kept = [i for i in range(x.ndim) if i not in reduced]
    rows = x.transpose(*kept, *reduced)
    if len(reduced) > 1:
        rows = _reshaped(step, rows, (*rows.shape[: len(kept)], -1))
    rows = step.matrices(rows)
    count = rows.shape[-1]
    ones = step.copy(1.0, step.empty((count, 1), x.dtype))
    result = step.empty((*rows.shape[:-1], 1))
    alpha = 1 / float(count) if is_mean else 1.0
    matmul(rows, ones, alpha=alpha, out=result, on=step.sequence)
    return result.reshape(step.shape)


def _softmax(step: Step, x: Array, axis: int, *_: Any) -> Array:
    return softmax(step.rows(x), axis, out=step.empty(), on=step.sequence)


def _product(
    step: Step,
    a: Array,
    b: Array,
    bias: Array | None = None,
    c: Array | None = None,
    beta: float = 1,
    **options: Any,
) -> Array:
    if bias is not None:
        options["bias"] = step.rows(bias)
    if c is not None:
        options |= {"c": step.matrices(broadcast(c, step.shape)), "beta": beta}
    if step.is_tf32 and a.dtype == FLOAT32:
        options |= {"compute_a": "tf32", "compute_b": "tf32"}
    result = step.empty()
    matmul(step.matrices(a), step.matrices(b), out=result, on=step.sequence, **options)
    return result


def _norm(step: Step, x: Array, is_centred: bool, eps: float, dtype: Any, **given: Any) -> Array:
    vectors = {key: step.rows(vector) for key, vector in given.items() if vector is not None}
    function = layernorm if is_centred else rmsnorm
    return function(step.rows(x), eps=eps, out=step.empty(), on=step.sequence, **vectors)


def _attention(
    step: Step, q: Array, k: Array, v: Array, mask: Array | None, **options: Any
) -> Array:
    """The result lies token by token, so that the next product can take its heads together."""
    if mask is not None:
        mask = broadcast(mask, (*mask.shape[:-1], k.shape[-2]))
        options["mask"] = mask if mask._form.strides[-1] == 1 else step.packed(mask)
    result = step.scratch.take(Form.packed(as_shape(step.shape), step.dtype, (0, 2, 1, 3)))
    attention(step.rows(q), step.rows(k), step.rows(v), out=result, on=step.sequence, **options)
    return result


def _gather(step: Step, table: Array, indices: Array) -> Array:
    return gather(step.rows(table), indices, out=step.empty(), on=step.sequence)


TRANSLATIONS: dict[str, Callable[..., Array]] = {
    **dict.fromkeys(("reshape", "unsqueeze", "squeeze"), _reshape),
    "t": lambda _, x: x.T,
    "transpose": _transpose,
    "permute": lambda _, x, order: x.transpose(order),
    "expand": lambda step, x, *_, **__: broadcast(x, step.shape),
    "slice": _slice,
    "select": lambda _, x, dim, index: x[_along(dim, x.ndim, index)],
    "cat": _cat,
    "stack": _stack,
    "slice_scatter": _slice_scatter,
    "select_scatter": _select_scatter,
    "clone": lambda _, x, **__: x,  # nothing is mutated, and each output is copied anyway
    "_to_copy": lambda step, x, **_: step.apply("copy", x),
    "copy": lambda step, _, x, *__: step.apply("copy", x),
    **dict.fromkeys(("zeros_like", "new_zeros"), lambda step, *_, **__: step.apply("copy", 0.0)),
    **dict.fromkeys(("ones_like", "new_ones"), lambda step, *_, **__: step.apply("copy", 1.0)),
    "new_full": lambda step, _, __, number, **___: step.apply("copy", number),
    "full_like": lambda step, _, number, **__: step.apply("copy", number),
    **{key: partial(_function, ours) for key, ours in (_FUNCTIONS | _COMPARISONS).items()},
    "add": partial(_sum, "add"),
    "sub": partial(_sum, "subtract"),
    "rsub": lambda step, a, b, alpha=1: _sum("subtract", step, b, a, alpha),
    "reciprocal": lambda step, x: step.apply("divide", 1.0, x),
    "relu": lambda step, x: step.apply("maximum", x, 0.0),  # gemmd's relu turns NaN into 0
    "activate": lambda step, x, activation: step.apply(activation, x),
    "clamp": _clamp,
    "hardtanh": lambda step, x, least=-1, most=1: _clamp(step, x, least, most),
    "where": _where,
    "masked_fill": lambda step, x, mask, filler: _where(step, mask, filler, x),
    "sum": partial(_reduce, False),
    "mean": partial(_reduce, True),
    **dict.fromkeys(("_softmax", "_safe_softmax"), _softmax),
    "product": _product,
    "norm": _norm,
    "attention": _attention,
    "gather_rows": _gather,
}


def _objection_to_settings(node: Node) -> str | None:
    operator, args = name(node), node.args
    if operator == "div" and node.kwargs:
        return "gemmd takes no rounding mode here"
    if operator in ("sum", "mean") and not (args[1:2] and args[1]):
        return "gemmd reduces only along named axes"
    if operator in ("sum", "mean", "_softmax", "_safe_softmax") and not shape(args[0]):
        return "the operand has no axis"
    if operator in ("sum", "mean") and value(args[0]).dtype != value(node).dtype:
        return "gemmd does not convert as it reduces"
    if operator in _COMPARISONS and value(args[0]).dtype not in FLOATS:
        return "gemmd compares only floats here"
    if operator in _COMPARISONS and len({value(x).dtype for x in args if is_tensor(x)}) > 1:
        return "PyTorch rounds two types to one before it compares them"
    if operator == "attention" and not all(
        isinstance(size, int) and size <= _MAX_HEAD_SIZE for size in shape(node)[-1:]
    ):
        return f"gemmd's heads have a fixed size of up to {_MAX_HEAD_SIZE}"
    return None


def objection(node: Node, known_symbols: set[Any]) -> str | None:
    """Why the daemon cannot run a node, if it cannot."""
    if name(node) not in TRANSLATIONS or not is_tensor(node):
        return "gemmd lacks it"
    nodes = [node, *node.all_input_nodes]
    if not all(symbols_in(x) <= known_symbols for x in nodes):
        return "a size depends on the data"
    tensors = [x for x in nodes if is_tensor(x)]
    if any(0 in shape(x) or value(x).device.type != "cpu" for x in tensors):
        return "a tensor is empty, or not on the CPU"
    may_be_bool = name(node) in (*VIEWS, *_COMPARISONS, "clone")
    for x in tensors:
        allowed = _OPERAND_TYPES if may_be_bool or x is not node else FLOATS
        if value(x).dtype not in allowed:
            return f"gemmd does not take it in {type_name(value(x).dtype)}"
    return _objection_to_settings(node)
