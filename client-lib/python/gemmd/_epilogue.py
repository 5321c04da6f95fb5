"""Describes a matmul that has any of the rarer options: scales, a gate, gradients, more outputs.

They take a path of their own so that the plain call does not pay for them.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypedDict

from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._array import DeviceArray
from ._description import Description, Source
from ._dtypes import FLOAT32, INT32, DType, addend_type, number_of, storable
from ._product import Product, set_bias_axis, take_factors, take_terms
from ._scales import prevents_stacking, take_scale, take_token_scales, take_weight_scales


class MatmulOptions(TypedDict, total=False):
    gated: bool
    clamp: tuple[float | None, float | None] | None
    compute_a: DTypeLike | None
    compute_b: DTypeLike | None
    scale_a: DeviceArray | ArrayLike | None
    scale_b: DeviceArray | ArrayLike | None
    zero_a: DeviceArray | ArrayLike | None
    zero_b: DeviceArray | ArrayLike | None
    scale_c: DeviceArray | ArrayLike | None
    scale_d: DeviceArray | ArrayLike | None
    scale_aux: DeviceArray | ArrayLike | None
    alpha_vector: DeviceArray | ArrayLike | None
    gradient_at: DeviceArray | ArrayLike | None
    aux: Any
    amax_d: Any
    bias_gradient: Any
    sum_a: Any
    sum_b: Any


SETTINGS = ("gated", "clamp", "compute_a", "compute_b")
OUTPUTS = ("aux", "amax_d", "bias_gradient", "sum_a", "sum_b")


class Epilogue(NamedTuple):
    """A call's options that are no arrays. They are part of the key by which it is cached."""

    activation: str | None
    alpha: complex
    beta: complex | None
    dtype: DTypeLike | None
    gated: bool
    clamp: tuple[float, float] | None
    compute_a: DTypeLike | None
    compute_b: DTypeLike | None
    names: tuple[str, ...]  # of the optional arrays that the call has


def _set_activation(product: Product, epilogue: Epilogue, gradient_at: Source | None) -> None:
    call = product.call
    if epilogue.clamp:
        if epilogue.activation not in (None, "clamp"):
            raise ValueError(f"clamp is an activation, so it cannot join {epilogue.activation!r}")
        call.problem.activation = _abi.ACTIVATIONS["clamp"]
        call.set_scalar("clamp_min", epilogue.clamp[0])
        call.set_scalar("clamp_max", epilogue.clamp[1])
    if epilogue.gated:
        call.problem.activation_mode = _abi.GATED
        set_bias_axis(product)
    if gradient_at:
        if epilogue.gated or "aux" in epilogue.names:
            raise ValueError("gradient_at cannot be given with gated or aux")
        if gradient_at.shape != product.shape:
            raise ValueError(f"gradient_at is {gradient_at.shape} but needs {product.shape}")
        call.problem.activation_mode = _abi.GRADIENT
        sent = addend_type("gradient_at", gradient_at.dtype, product.sums)
        product.add_matrices("aux", call.take(gradient_at, "aux", sent))


def _compute_type(dtype: DTypeLike | None) -> int:
    if dtype is None:
        return 0
    if isinstance(dtype, str) and dtype in ("tf32", "f32_terms"):
        return _abi.TYPES[dtype]
    return number_of(storable(dtype))


def _factor_type(product: Product, source: Source) -> DType:
    """What alpha_vector, or an alpha or beta in an array, is sent as."""
    return FLOAT32 if product.sums == INT32 and source.dtype != INT32 else product.sums


def _take_scales(product: Product, factor: Source, given: dict[str, Source]) -> None:
    call, batch = product.call, product.batch
    scales, zeros = given.get(f"scale_{factor.role}"), given.get(f"zero_{factor.role}")
    if scales and factor is product.integer_weights:
        product.operands.extend(take_weight_scales(call, scales, zeros, factor, batch))
    elif zeros:
        raise TypeError(
            f"{zeros.name} needs scale_{factor.role}, {factor.name} in int4 or int8, and the other "
            "factor in float16 or bfloat16"
        )
    elif scales and product.integer_weights:
        product.operands.append(take_token_scales(call, scales, factor, batch))
    elif scales:
        product.operands.append(take_scale(call, scales, factor, batch))


def _take_multipliers(product: Product, given: dict[str, Source]) -> None:
    call = product.call
    for name, source in given.items():
        if name in ("scale_c", "scale_d", "scale_aux"):
            call.take_single(source, name, FLOAT32)
        elif name in ("alpha", "beta"):
            call.take_single(source, name, _factor_type(product, source))
        elif name == "alpha_vector":
            set_bias_axis(product)
            product.take_along_last_axis(source, name, _factor_type(product, source))


def _take_outputs(product: Product, given: dict[str, Source]) -> None:
    call, batch = product.call, product.batch
    assert call.result
    if source := given.get("aux"):
        product.add_matrices("aux", call.take_output(source, "aux", product.shape))
    if source := given.get("amax_d"):
        call.take_output(source, "amax_d", source.shape if source.form.size == 1 else ())
    last_axes = {
        "bias_gradient": call.result.shape[len(batch) :][-1:],
        "sum_a": product.a.shape[-2:-1],
        "sum_b": product.b.shape[1:][-1:],
    }
    for name, last_axis in last_axes.items():
        if source := given.get(name):
            form = call.take_output(source, name, (*batch, *last_axis))
            product.add_vectors(name, form, has_m_rows=name == "sum_a")
    if "bias_gradient" in given:
        set_bias_axis(product)


def describe_matmul_with_options(
    call: Description,
    a: Source,
    b: Source | None,
    c: Source | None,
    bias: Source | None,
    *rest: Any,
) -> None:
    """`rest` is a source for each of the epilogue's names, and then the epilogue."""
    epilogue: Epilogue = rest[-1]
    given = dict(zip(epilogue.names, rest[:-1], strict=True))
    product = take_factors(call, a, b, epilogue.dtype, epilogue.gated, given)
    take_terms(product, c, bias, epilogue.activation, epilogue.alpha, epilogue.beta)
    _set_activation(product, epilogue, given.get("gradient_at"))
    _take_scales(product, product.a, given)
    _take_scales(product, product.b, given)
    _take_multipliers(product, given)
    _take_outputs(product, given)
    call.problem.compute_a = _compute_type(epilogue.compute_a)
    call.problem.compute_b = _compute_type(epilogue.compute_b)
    product.arrange(may_stack=not prevents_stacking(call))
    if "amax_d" in given and not call.starts:
        raise ValueError("with amax_d, the batch must not be empty")
    if "amax_d" in given and len(call.starts) > 1:
        raise ValueError("with amax_d, the batch's axes must merge into two; reshape the operands")
