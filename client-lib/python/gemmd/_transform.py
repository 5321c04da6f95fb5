"""Describes alpha * a + beta * b, which also converts and moves arrays."""

from numpy.typing import DTypeLike

from ._description import Description, Matrices, Source
from ._dtypes import real_type, storable
from ._form import Form


def _as_matrices(role: str, form: Form) -> Matrices:
    while len(form.shape) < 2:
        form = form.with_new_axis(0)
    return Matrices(role, form)


def describe_transform(
    call: Description,
    a: Source,
    b: Source | None,
    alpha: float,
    beta: float | None,
    dtype: DTypeLike | None,
) -> None:
    a_type = real_type("a", a.dtype)
    result = call.give("d", a.shape, None if dtype is None else storable(dtype), a_type)
    operands = [_as_matrices("d", result), _as_matrices("a", call.take(a, "a", a_type))]
    if b:
        if b.shape != a.shape:
            raise ValueError(f"shapes disagree: a is {a.shape} and b is {b.shape}")
        operands.append(_as_matrices("b", call.take(b, "b", real_type("b", b.dtype))))
    call.set_scalar("alpha", alpha)
    if beta is not None:
        call.set_scalar("beta", beta)
    call.arrange("transform", operands)
