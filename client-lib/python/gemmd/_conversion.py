"""Users' values as NumPy arrays and numbers. A conversion that changes their meaning is refused."""

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dlpack import from_dlpack
from ._dtypes import DType, is_foreign, is_int4, is_stored, is_sub_byte, storable, widened


def _has_mask(value: object) -> bool:
    """numpy.asarray() drops the masks of arrays inside lists too."""
    if isinstance(value, list | tuple):
        may_hold = any(issubclass(t, list | tuple | np.ndarray) for t in set(map(type, value)))
        return may_hold and any(map(_has_mask, value))
    return isinstance(value, np.ndarray) and hasattr(value, "mask")


def as_numpy(value: object) -> NDArray[Any]:
    """Shares a PyTorch tensor's memory, and never imports PyTorch."""
    torch: Any = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        if _has_mask(value):
            raise TypeError(
                "gemmd takes no masked array, since the hidden values would count; give "
                "array.filled(value)"
            )
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return from_dlpack(value)
        return np.asarray(value)
    if value.device.type != "cpu":
        raise TypeError(f"a tensor is on {value.device}, but gemmd takes only those on the CPU")
    tensor = value.detach().resolve_conj().resolve_neg()
    name = str(tensor.dtype).removeprefix("torch.")
    if not is_stored(name) or name == "bool" or hasattr(np, name):
        return np.asarray(tensor.numpy())
    bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.int8)
    return np.asarray(bits.numpy()).view(storable(name))


def as_output(name: str, value: Any) -> NDArray[Any]:
    """The memory of a NumPy array or a PyTorch tensor, for a call to write."""
    torch: Any = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        if value.requires_grad or value.is_conj() or value.is_neg():
            raise TypeError(f"{name} must not require a gradient, nor be a conjugated view")
        axes = zip(value.shape, value.stride(), strict=True)
        if value.numel() and any(size > 1 and stride == 0 for size, stride in axes):
            raise ValueError(f"{name} is an expanded tensor, whose elements share their memory")
    elif not isinstance(value, np.ndarray):
        raise TypeError(
            f"{name} is a {type(value).__name__} but must be a NumPy or device array, or a tensor"
        )
    return as_numpy(value)


def to_torch(array: Any) -> Any:
    """A CPU tensor that shares a NumPy array's memory, or holds a copy of a device array."""
    torch: Any = importlib.import_module("torch")
    values = as_numpy(array)
    if not is_foreign(values.dtype):
        return torch.from_numpy(values)
    # torch.int4 is only a name, and nothing can read a tensor of it.
    if is_int4(values.dtype) or not hasattr(torch, values.dtype.name):
        raise TypeError(f"PyTorch has no {values.dtype}; convert the array first")
    bits = torch.from_numpy(values.view(f"i{values.itemsize}"))
    return bits.view(getattr(torch, values.dtype.name))


def _overflows(values: NDArray[Any], dtype: DType) -> Any:
    """FP4 and FP6 have no infinity or NaN that would show it after the conversion."""
    info = importlib.import_module("ml_dtypes").finfo(dtype)
    limit = float(info.max) + 2.0 ** (info.maxexp - info.nmant - 2)  # half a step further
    return ~((-limit < values) & (values < limit))


def _in_numpys_types(dtype: DType) -> DType:
    """One of NumPy's own types that holds every value of this one."""
    return np.dtype(np.float32) if is_foreign(dtype) else dtype


def always_fits(given: DType, wanted: DType) -> bool:
    if given == wanted:
        return True
    return not is_foreign(wanted) and np.can_cast(_in_numpys_types(widened(given)), wanted)


def converted(name: str, values: NDArray[Any], dtype: DType, exact: bool = False) -> NDArray[Any]:
    """Floats may round unless `exact` is set. Nothing may wrap, overflow or lose a part."""
    if always_fits(values.dtype, dtype):
        return values.astype(dtype, copy=False)
    values = values.astype(_in_numpys_types(values.dtype), copy=False)
    if values.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        raise TypeError(f"{name} is {values.dtype.name}, which cannot be converted to {dtype}")
    with np.errstate(over="ignore", invalid="ignore"):
        result = values.astype(dtype)
        if exact or dtype.kind in "ib" or is_int4(dtype):
            is_changed = (result != values) & ~(np.isnan(result) & np.isnan(values))
        elif is_sub_byte(dtype):
            is_changed = _overflows(values, dtype)
        else:
            is_changed = np.isfinite(values) & ~np.isfinite(result)
    if is_changed.any():
        raise TypeError(
            f"{name} has the value {values[is_changed][0]}, which {dtype} cannot hold"
            f"{' exactly' if exact else ''}; round, clip or convert it first"
        )
    return result


def as_number(name: str, value: Any) -> complex:
    """A float if it is real. Calls are cached by this, and a tensor could change after its call."""
    if type(value) is float:
        return value
    if isinstance(value, str) or _has_mask(value):
        raise TypeError(f"{name} is {value!r} but must be a number")
    number = complex(value)
    return number if number.imag else number.real


def as_real(name: str, value: Any) -> float:
    number = as_number(name, value)
    if isinstance(number, complex):
        raise TypeError(f"{name} is {number} but must be real")
    return number
