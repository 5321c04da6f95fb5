"""Describes softmax, the norms and amax."""

from numpy.typing import DTypeLike

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import FLOAT32, DType, row_type, storable
from ._form import Form, axis_number


def _as_rows(role: str, form: Form, axis: int) -> Matrices:
    """With the axis last, and at least one before it."""
    others = [number for number in range(len(form.shape)) if number != axis]
    form = form.transposed([*others, axis])
    return Matrices(role, form if others else form.with_new_axis(0))


def _take_x_and_y(
    call: Description, x: Source, axis: int, dtype: DTypeLike | None
) -> list[Matrices]:
    """FP8 holds too little to be the usual result."""
    sent = row_type("x", x.dtype)
    x_form = call.take(x, "x", sent)
    y_form = call.give("y", x.shape, _asked(dtype), sent if sent.itemsize > 1 else FLOAT32)
    return [_as_rows("x", x_form, axis), _as_rows("y", y_form, axis)]


def _asked(dtype: DTypeLike | None) -> DType | None:
    return None if dtype is None else storable(dtype)


def describe_softmax(
    call: Description,
    x: Source,
    mask: Source | None,
    axis: int,
    scale: float,
    causal: bool,
    dtype: DTypeLike | None,
) -> None:
    axis = axis_number(axis, len(x.shape))
    is_last = axis == len(x.shape) - 1
    operands = _take_x_and_y(call, x, axis, dtype)
    if mask:
        if mask.dtype.kind == "b":
            raise TypeError("mask is added to x, so give numpy.where(keep, 0, -numpy.inf)")
        sent = row_type("mask", mask.dtype)
        form = call.take_broadcast(mask, "mask", sent, x.shape, in_full=not is_last)
        operands.append(_as_rows("mask", form.broadcast(x.shape), axis))
    if causal and not is_last:
        raise ValueError("a causal softmax must be along the last axis")
    call.problem.masking = _abi.CAUSAL if causal else 0
    call.set_scalar("alpha", float(scale))
    call.arrange("softmax", operands, may_stack=not causal)


def describe_norm(
    call: Description,
    x: Source,
    weight: Source | None,
    bias: Source | None,
    op: str,
    eps: float,
    dtype: DTypeLike | None,
) -> None:
    operands = _take_x_and_y(call, x, axis_number(-1, len(x.shape)), dtype)
    for source, role in (weight, "gamma"), (bias, "bias"):
        if source:
            call.take_vector(source, role, row_type(source.name, source.dtype), x.shape[-1])
    call.set_scalar("epsilon", float(eps))
    call.arrange(op, operands)


def describe_amax(call: Description, x: Source, dtype: DTypeLike | None) -> None:
    """The order of the elements does not matter, so they are taken as they lie."""
    form = call.take(x, "x", row_type("x", x.dtype))
    axes = [axis for axis in form.transposed(form.order()).axes() if axis[0] != 1]
    if not form.size:
        axes = [(0, 1)]
    if not axes or axes[-1][1] != 1:
        axes.append((1, 1))
    call.give("y", (), _asked(dtype), FLOAT32)
    call.arrange("amax", [_as_rows("x", form.with_axes(axes), len(axes) - 1)])
    if len(call.starts) > 1:
        raise ValueError(f"x is a view with gaps along too many of its axes {x.shape} for amax")
