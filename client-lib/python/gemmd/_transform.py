"""Describes alpha * a + beta * b, which also converts and moves arrays."""

from numpy.typing import DTypeLike

from ._description import Description, Matrices, Source, layout_of
from ._dtypes import FLOAT32, is_narrow_float, real_type, storable, widened
from ._form import Form
from ._scales import prevents_stacking, take_scale

# Where axes of one element may be added, counted from the end, for a view whose last two axes are
# no matrix. The matrices are then single rows, single columns or single elements.
_ADDED_AXES = ((), (1,), (0,), (0, 0))


def _as_matrices(role: str, form: Form, added_axes: tuple[int, ...]) -> Matrices:
    while len(form.shape) < 2:
        form = form.with_new_axis(0)
    for distance in added_axes:
        form = form.with_new_axis(len(form.shape) - distance)
    return Matrices(role, form)


def _as_operands(forms: dict[str, Form], may_add_axes: bool) -> list[Matrices]:
    for added_axes in _ADDED_AXES if may_add_axes else _ADDED_AXES[:1]:
        operands = [_as_matrices(role, form, added_axes) for role, form in forms.items()]
        if all(map(layout_of, operands)):
            break
    return operands


def describe_transform(
    call: Description,
    a: Source,
    b: Source | None,
    alpha: float,
    beta: float | None,
    dtype: DTypeLike | None,
    scale_a: Source | None = None,
) -> None:
    a_type = real_type("a", a.dtype)
    # NumPy's int4 gives int8, which takes no more room there and suits rows of any length.
    own = widened(a_type) if a.on_host else a_type
    usual = FLOAT32 if scale_a and a_type.itemsize == 1 else own
    result = call.give("d", a.shape, None if dtype is None else storable(dtype), usual)
    forms = {"d": result, "a": call.take(a, "a", a_type)}
    if b:
        if b.shape != a.shape:
            raise ValueError(f"shapes disagree: a is {a.shape} and b is {b.shape}")
        forms["b"] = call.take(b, "b", real_type("b", b.dtype))
    operands = _as_operands(forms, may_add_axes=not scale_a)
    if scale_a:
        operands.append(take_scale(call, scale_a, a, a.shape[:-2]))
    call.set_scalar("alpha", alpha)
    if beta is not None:
        call.set_scalar("beta", beta)
    call.arrange("transform", operands, may_stack=not prevents_stacking(call))


def describe_scaled_transform(
    call: Description,
    a: Source,
    b: Source | None,
    scale_a: Source | None,
    held_alpha: Source | None,
    held_beta: Source | None,
    alpha: float,
    beta: float | None,
    dtype: DTypeLike | None,
) -> None:
    for source in filter(None, (held_alpha, held_beta)):
        sent = source.dtype if is_narrow_float(source.dtype) else FLOAT32
        call.take_single(source, source.name, sent)
    describe_transform(call, a, b, alpha, beta, dtype, scale_a)
