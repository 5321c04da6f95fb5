"""Turns float weights into integers with scales, on the host."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._array import values_in
from ._conversion import as_numpy, converted
from ._dtypes import FLOAT32, is_half, is_integer_weight, number_of, storable
from ._errors import error_for
from ._form import Form

_BLOCKS = 32, 64, 128


def quantise(
    weights: ArrayLike,
    dtype: DTypeLike = "int4",
    *,
    block: int = 128,
    scale_dtype: DTypeLike = "bfloat16",
    symmetric: bool = False,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any] | None]:
    """The integers q, scales and zero points for which a weight is nearest to scale * (q - zero).

    Each `block` weights along the last axis share a scale and a zero point. With `symmetric` there
    are no zero points. `dtype` is int4 or int8, and to_device() packs the former.
    """
    integer_type, scale_type, values = storable(dtype), storable(scale_dtype), as_numpy(weights)
    if not is_integer_weight(integer_type):
        raise TypeError(f"dtype is {integer_type} but must be int4 or int8")
    if not is_half(scale_type) and scale_type != FLOAT32:
        raise TypeError(f"scale_dtype is {scale_type} but must be bfloat16, float16 or float32")
    if isinstance(block, float) or block not in _BLOCKS:
        raise ValueError(f"block is {block!r} but must be 32, 64 or 128")
    if not values.ndim:
        raise ValueError("weights is a scalar, but needs at least one axis")
    source_type = storable(values.dtype) if is_half(values.dtype) else FLOAT32
    source = np.require(converted("weights", values, source_type), requirements=["C", "A"])

    *lines, depth = source.shape
    form = Form.packed(source.shape, integer_type)
    data = np.empty(form.span, np.uint8)
    scales = np.empty((*lines, -(-depth // block)), scale_type)
    zeros = None if symmetric else np.empty_like(scales)
    how = _abi.Quantisation(
        source_type=number_of(source_type),
        type=number_of(integer_type),
        scale_type=number_of(scale_type),
        scale_mode=_abi.SCALE_MODES[f"block_{int(block)}"],
        lines=source.size // max(depth, 1),
        k=depth,
    )
    pointers = (None if x is None else x.ctypes.data for x in (source, data, scales, zeros))
    if status := _abi.quantise(how, *pointers):
        raise error_for(status)
    return values_in(data, form), scales, zeros
