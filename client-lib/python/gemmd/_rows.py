"""Describes softmax, the norms and amax."""

from collections.abc import Iterable

from numpy.typing import DTypeLike

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import FLOAT32, FLOAT64, DType, row_type, storable, widened
from ._form import Form, axis_number


def _as_rows(role: str, form: Form, axis: int) -> Matrices:
    """With the axis last, and at least one before it."""
    others = [number for number in range(len(form.shape)) if number != axis]
    form = form.transposed([*others, axis])
    return Matrices(role, form if others else form.with_new_axis(0))


def _take_x(call: Description, x: Source, asked: DType | None, *others: Source | None) -> Form:
    """The daemon computes in float64 just when x is, so a host x is widened if anything else is."""
    types = [row_type(source.name, source.dtype) for source in (x, *others) if source]
    wanted = call.result.dtype if call.result else asked
    is_wide = x.on_host and (FLOAT64 in types or (wanted is not None and wanted == FLOAT64))
    return call.take(x, "x", FLOAT64 if is_wide else types[0])


def _type_beside(x: Source, source: Source) -> DType:
    """What a mask, weight or bias is sent as, once x has been taken."""
    sent = row_type(source.name, source.dtype)
    if sent != FLOAT64 or x.dtype == FLOAT64:
        return sent
    source.is_exact = True
    return FLOAT32


def _take_x_and_y(
    call: Description, x: Source, axis: int, dtype: DTypeLike | None, *others: Source | None
) -> list[Matrices]:
    """FP8 holds too little to be the usual result."""
    own, asked = row_type("x", x.dtype), _asked(dtype)
    x_form = _take_x(call, x, asked, *others)
    y_form = call.give("y", x.shape, asked, own if own.itemsize > 1 else FLOAT32)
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
    if mask and widened(mask.dtype).kind in "biu":
        raise TypeError(
            f"mask is {mask.dtype}, but it is added to x and must hold floats; to hide elements, "
            "give numpy.where(keep, 0, -numpy.inf)"
        )
    operands = _take_x_and_y(call, x, axis, dtype, mask)
    if mask:
        sent = _type_beside(x, mask)
        form = call.take_broadcast(mask, "mask", sent, x.shape, in_full=not is_last)
        operands.append(_as_rows("mask", form.broadcast(x.shape), axis))
    if causal and not is_last:
        raise ValueError("a causal softmax must be along the last axis")
    call.problem.masking = _abi.CAUSAL if causal else 0
    call.set_scalar("alpha", scale)
    call.arrange("softmax", operands, may_stack=not causal)


def describe_norm(
    call: Description,
    x: Source,
    weight: Source | None,
    bias: Source | None,
    op: str,
    eps: float,
    dtype: DTypeLike | None,
    statistics: Iterable[Source] = (),
) -> None:
    operands = _take_x_and_y(call, x, axis_number(-1, len(x.shape)), dtype, weight, bias)
    for source, role in (weight, "gamma"), (bias, "bias"):
        if source:
            call.take_vector(source, role, _type_beside(x, source), x.shape[-1])
    for source in statistics:
        form = call.take_output(source, source.name, x.shape[:-1]).with_new_axis(len(x.shape) - 1)
        operands.append(_as_rows(source.name, form, len(x.shape) - 1)._replace(is_vector=True))
    call.set_scalar("epsilon", eps)
    call.arrange(op, operands)


def describe_norm_with_statistics(
    call: Description,
    x: Source,
    weight: Source | None,
    bias: Source | None,
    mean: Source | None,
    invvar: Source | None,
    op: str,
    eps: float,
    dtype: DTypeLike | None,
) -> None:
    describe_norm(call, x, weight, bias, op, eps, dtype, filter(None, (mean, invvar)))


def describe_amax(call: Description, x: Source, dtype: DTypeLike | None) -> None:
    """The order of the elements does not matter, so they are taken as they lie."""
    form = _take_x(call, x, _asked(dtype))
    axes = [axis for axis in form.transposed(form.order()).axes() if axis[0] != 1]
    if not form.size:
        axes = [(0, 1)]
    if not axes or axes[-1][1] != 1:
        axes.append((1, 1))
    call.give("y", (), _asked(dtype), FLOAT64 if x.dtype == FLOAT64 else FLOAT32)
    call.arrange("amax", [_as_rows("x", form.with_axes(axes), len(axes) - 1)])
    if len(call.starts) > 1:
        raise ValueError(f"x is a view with gaps along too many of its axes {x.shape} for amax")
