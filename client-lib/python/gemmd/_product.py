"""Describes a @ b."""

from numpy.typing import DTypeLike

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import FLOAT32, DType, addend_type, factor_types, is_narrow_float, storable
from ._form import Form, Shape, broadcast_shapes


def _take_factor(call: Description, source: Source, role: str, dtype: DType) -> Form:
    """A host array that lies by columns is sent so, which spares a transposing copy."""
    rank, strides = len(source.shape), source.form.strides
    if rank < 2 or strides[-2] >= strides[-1]:
        return call.take(source, role, dtype)
    order = (*range(rank - 2), rank - 1, rank - 2)
    return call.take(source, role, dtype, Form.packed(source.shape, dtype, order))


def _check_one_conversion(a: Source, b: Source, a_type: DType, b_type: DType) -> None:
    """If both factors are of the wrong type, one message must say so."""
    if all(not x.on_host and x.dtype != dtype for x, dtype in ((a, a_type), (b, b_type))):
        raise TypeError(
            f"a is {a.dtype} and b is {b.dtype} but this call needs both in {a_type}, and device "
            "arrays are not converted; see transform()"
        )


def _batch_shape(a: Source, b: Source) -> Shape:
    if not a.shape or not b.shape:
        raise ValueError(f"{(b if a.shape else a).name} is a scalar, but needs at least one axis")
    batch = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if a.shape[-1] != b.shape[-2:][0]:
        rule = "a must have as many columns as b has rows"
    elif batch is None:
        rule = "their batch axes must be equal or 1"
    else:
        return batch
    raise ValueError(f"shapes disagree: a is {a.shape} and b is {b.shape}, but {rule}")


def _set_factor(call: Description, name: str, value: complex, dtype: DType) -> None:
    call.set_scalar(name, value.real)
    if value.imag:
        if dtype.kind != "c":
            raise TypeError(f"{name} is complex, but the product is {dtype}")
        call.set_scalar(name + "_imag", value.imag)


def describe_matmul(
    call: Description,
    a: Source,
    b: Source | None,
    c: Source | None,
    bias: Source | None,
    activation: str | None,
    alpha: complex,
    beta: complex | None,
    dtype: DTypeLike | None,
) -> None:
    """A vector is a row on the left and a column on the right, and the result lacks that axis."""
    if b is None:
        raise TypeError("b must be an array, not None")
    batch = _batch_shape(a, b)
    a_type, b_type, usual = factor_types(a.dtype, b.dtype)
    _check_one_conversion(a, b, a_type, b_type)
    sums = FLOAT32 if is_narrow_float(usual) else usual
    a_is_vector, b_is_vector = len(a.shape) == 1, len(b.shape) == 1
    shape = (*batch, *a.shape[-2:-1], *(() if b_is_vector else b.shape[-1:]))

    def like_result(role: str, form: Form) -> Matrices:
        form = form.broadcast(shape)
        form = form.with_new_axis(len(batch)) if a_is_vector else form
        return Matrices(role, form.with_new_axis(len(batch) + 1) if b_is_vector else form)

    left, right = _take_factor(call, a, "a", a_type), _take_factor(call, b, "b", b_type)
    left = left.with_new_axis(0) if a_is_vector else left
    right = right.with_new_axis(1) if b_is_vector else right
    operands = [
        like_result("d", call.give("d", shape, None if dtype is None else storable(dtype), usual)),
        Matrices("a", left.broadcast((*batch, *left.shape[-2:]))),
        Matrices("b", right.broadcast((*batch, *right.shape[-2:])), has_m_rows=False),
    ]
    if c:
        form = call.take_broadcast(c, "c", addend_type("c", c.dtype, sums), shape)
        operands.append(like_result("c", form))
    if bias:
        _take_bias(call, bias, sums, shape, b_is_vector, a_is_vector)
    if activation is not None:
        call.problem.activation = _abi.choose("activation", activation, _abi.ACTIVATIONS)
    _set_factor(call, "alpha", alpha, usual)
    if beta is not None:
        _set_factor(call, "beta", beta, usual)
    call.set_size("k", a.shape[-1])
    call.arrange("matmul", operands, may_stack=not (bias and b_is_vector))


def _take_bias(
    call: Description, bias: Source, sums: DType, shape: Shape, b_is_vector: bool, a_is_vector: bool
) -> None:
    call.problem.bias_axis = _abi.PER_ROW if b_is_vector else _abi.PER_COLUMN
    length = 1 if a_is_vector and b_is_vector else shape[-1]
    call.take_vector(bias, "bias", addend_type("bias", bias.dtype, sums), length)
