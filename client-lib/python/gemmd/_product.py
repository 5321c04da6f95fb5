"""Describes a @ b."""

from collections.abc import Collection
from typing import NamedTuple

from numpy.typing import DTypeLike

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import (
    FLOAT32,
    DType,
    addend_type,
    factor_types,
    is_half,
    is_integer_weight,
    is_narrow_float,
    storable,
)
from ._form import Form, Shape, broadcast_shapes
from ._length import inner_size, users_size

_ACTIVATIONS = _abi.ACTIVATIONS | {"silu": _abi.ACTIVATIONS["swish"]}


class Product(NamedTuple):
    """A matmul whose factors and result have been taken, and which more operands may join.

    A vector is a row on the left and a column on the right, and the result lacks that axis.
    """

    call: Description
    a: Source
    b: Source
    batch: Shape
    shape: Shape  # of a @ b, whose last axis a gate halves for the result
    sums: DType
    operands: list[Matrices]
    integer_weights: Source | None  # a or b, if the other has 16-bit floats

    def add_matrices(self, role: str, form: Form) -> None:
        """For an operand that has the axes of the result."""
        if len(self.a.shape) == 1:
            form = form.with_new_axis(len(self.batch))
        if len(self.b.shape) == 1:
            form = form.with_new_axis(len(self.batch) + 1)
        self.operands.append(Matrices(role, form))

    def add_vectors(self, role: str, form: Form, has_m_rows: bool = False) -> None:
        """For an operand that has the batch's axes, and then at most one more."""
        while len(form.shape) < len(self.batch) + 2:
            form = form.with_new_axis(len(form.shape))
        self.operands.append(Matrices(role, form, has_m_rows, is_vector=True))

    def take_along_last_axis(self, source: Source, role: str, dtype: DType) -> None:
        """One vector for the whole batch, or with the shape (..., 1, n) one for each matrix."""
        length = self.shape[-1] if self.shape else 1
        if len(source.shape) < 3 or len(self.shape) != len(self.batch) + 2:
            self.call.take_vector(source, role, dtype, length)
            return
        shape = (*self.batch, 1, length)
        form = self.call.take_broadcast(source, role, dtype, shape)
        self.add_vectors(role, form.broadcast(shape))

    def arrange(self, may_stack: bool = True) -> None:
        """If b is a vector, the result's last axis is A's rows, which a stack would lengthen."""
        problem = self.call.problem
        has_row_vectors = len(self.b.shape) == 1 and (
            problem.bias.type or problem.alpha_vector.type
        )
        self.call.arrange("matmul", self.operands, may_stack and not has_row_vectors)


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


def _halved(shape: Shape, b: Source) -> Shape:
    if len(b.shape) < 2 or b.shape[-1] % 2:
        raise ValueError(f"b is {b.shape}, but a gated product needs an even number of columns")
    return (*shape[:-1], inner_size(users_size(shape[-1]) // 2))


def _integer_weights(a: Source, b: Source, options: Collection[str]) -> Source | None:
    """A host array that has no scales is no quantised one, and is promoted as in NumPy."""
    for weights, tokens, scale in (a, b, "scale_a"), (b, a, "scale_b"):
        if is_integer_weight(weights.dtype) and is_half(tokens.dtype):
            return weights if scale in options or not weights.on_host else None
    return None


def take_factors(
    call: Description,
    a: Source,
    b: Source | None,
    dtype: DTypeLike | None,
    gated: bool = False,
    options: Collection[str] = (),
) -> Product:
    """`options` names the call's optional arrays."""
    if b is None:
        raise TypeError("b must be an array, not None")
    batch = _batch_shape(a, b)
    if weights := _integer_weights(a, b, options):
        a_type, b_type, usual = a.dtype, b.dtype, (b if weights is a else a).dtype
    else:
        a_type, b_type, usual = factor_types(a.dtype, b.dtype)
    _check_one_conversion(a, b, a_type, b_type)
    a_is_vector, b_is_vector = len(a.shape) == 1, len(b.shape) == 1
    shape = (*batch, *a.shape[-2:-1], *(() if b_is_vector else b.shape[-1:]))
    sums = FLOAT32 if is_narrow_float(usual) else usual
    product = Product(call, a, b, batch, shape, sums, [], weights)

    left, right = _take_factor(call, a, "a", a_type), _take_factor(call, b, "b", b_type)
    left = left.with_new_axis(0) if a_is_vector else left
    right = right.with_new_axis(1) if b_is_vector else right
    shape = _halved(shape, b) if gated else shape
    result = call.give("d", shape, None if dtype is None else storable(dtype), usual)
    product.add_matrices("d", result.broadcast(shape))
    product.operands.append(Matrices("a", left.broadcast((*batch, *left.shape[-2:]))))
    product.operands.append(Matrices("b", right.broadcast((*batch, *right.shape[-2:])), False))
    call.set_size("k", a.shape[-1])
    return product


def set_bias_axis(product: Product) -> None:
    """Makes it the result's last axis."""
    is_rows = len(product.b.shape) == 1
    product.call.problem.bias_axis = _abi.PER_ROW if is_rows else _abi.PER_COLUMN


def take_terms(
    product: Product,
    c: Source | None,
    bias: Source | None,
    activation: str | None,
    alpha: complex,
    beta: complex | None,
) -> None:
    call, sums = product.call, product.sums
    if c:
        form = call.take_broadcast(c, "c", addend_type("c", c.dtype, sums), product.shape)
        product.add_matrices("c", form.broadcast(product.shape))
    if bias:
        set_bias_axis(product)
        product.take_along_last_axis(bias, "bias", addend_type("bias", bias.dtype, sums))
    if activation is not None:
        call.problem.activation = _abi.choose("activation", activation, _ACTIVATIONS)
    if alpha != 1:  # the default is left out, since a group has room for only so many arguments
        _set_factor(call, "alpha", alpha, sums)
    if beta is not None:
        _set_factor(call, "beta", beta, sums)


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
    product = take_factors(call, a, b, dtype)
    take_terms(product, c, bias, activation, alpha, beta)
    product.arrange()
