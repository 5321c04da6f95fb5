"""NumPy's element types and gemmd's, and which of them a call uses."""

import importlib
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi

DType: TypeAlias = np.dtype[Any]


class _Type(NamedTuple):
    constant: str
    word: str  # as gemmctl spells it
    is_narrow_float: bool = False  # any two such multiply as they are, with sums in float32


_TYPES = {
    "float32": _Type("f32", "f32", True),
    "float16": _Type("f16", "f16", True),
    "bfloat16": _Type("bf16", "bf16", True),
    "float8_e4m3fn": _Type("e4m3", "f8", True),
    "float8_e5m2": _Type("e5m2", "bf8", True),
    "float8_e4m3fnuz": _Type("e4m3_fnuz", "f8_fnuz", True),
    "float8_e5m2fnuz": _Type("e5m2_fnuz", "bf8_fnuz", True),
    "float64": _Type("f64", "f64"),
    "complex64": _Type("c32", "f32_c"),
    "complex128": _Type("c64", "f64_c"),
    "int8": _Type("i8", "i8"),
    "int32": _Type("i32", "i32"),
}

FLOAT32, INT8, INT32 = np.dtype(np.float32), np.dtype(np.int8), np.dtype(np.int32)


def _named(name: str) -> DType:
    module = np if hasattr(np, name) else importlib.import_module("ml_dtypes")
    dtype: DType = np.dtype(getattr(module, name))
    return dtype


def storable(dtype: DTypeLike) -> DType:
    """In this machine's byte order."""
    name = dtype if isinstance(dtype, str) and dtype in _TYPES else np.dtype(dtype).name
    if name not in _TYPES:
        raise TypeError(f"gemmd has no {name}; it has {', '.join(_TYPES)}")
    return _named(name)


def number_of(dtype: DType) -> int:
    return _abi.TYPES[_TYPES[storable(dtype).name].constant]


def word_of(dtype: DType) -> str:
    return _TYPES[dtype.name].word


def from_word(word: str) -> DType | None:
    return next((_named(name) for name, row in _TYPES.items() if row.word == word), None)


def is_narrow_float(dtype: DType) -> bool:
    return dtype.name in _TYPES and _TYPES[dtype.name].is_narrow_float


def _widened(dtype: DType) -> DType:
    """The ml_dtypes types that gemmd lacks, or stores packed, have exact stand-ins."""
    if dtype.name in _TYPES:
        return storable(dtype)
    if dtype.type.__module__ == "ml_dtypes" and dtype.name.startswith("float"):
        return FLOAT32
    if dtype.type.__module__ == "ml_dtypes" and "int" in dtype.name:
        return INT8
    return dtype


def factor_types(a: DType, b: DType) -> tuple[DType, DType, DType]:
    """What A and B are sent as, and the product's type."""
    a, b = _widened(a), _widened(b)
    if is_narrow_float(a) and is_narrow_float(b):
        return a, b, a if a == b and a.itemsize > 1 else FLOAT32
    if a == b == INT8:
        return a, b, INT32
    common = np.result_type(*(FLOAT32 if _is_foreign(t) else t for t in (a, b)))
    if common.kind not in "fc" or common.name not in _TYPES:
        raise TypeError(
            f"gemmd cannot multiply {a} by {b}; convert them to a float or complex type, or to int8"
        )
    return common, common, common


def _is_foreign(dtype: DType) -> bool:
    """NumPy has no rules to promote these by."""
    return bool(dtype.type.__module__ == "ml_dtypes")


def addend_type(name: str, given: DType, product: DType) -> DType:
    """What a term that is added to a product is sent as. `product` is the type of its sums."""
    given = _widened(given)
    if is_narrow_float(product) and is_narrow_float(given):
        return given
    if not np.can_cast(FLOAT32 if _is_foreign(given) else given, product, "same_kind"):
        raise TypeError(f"{name} is {given}, which cannot be added to a product in {product}")
    return product


def row_type(name: str, given: DType) -> DType:
    """What an operand of softmax, a norm or amax is sent as."""
    given = _widened(given)
    if is_narrow_float(given):
        return given
    if given.kind not in "fiu":
        raise TypeError(f"{name} is {given} but must hold real numbers")
    return FLOAT32


def real_type(name: str, given: DType) -> DType:
    """What an operand of a transform is sent as."""
    given = _widened(given)
    if given.kind == "c" or given.name not in _TYPES:
        raise TypeError(f"{name} is {given} but must be of a float type, int8 or int32")
    return given


def as_numpy(value: object) -> NDArray[Any]:
    """Shares a PyTorch tensor's memory, and never imports PyTorch."""
    torch: Any = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        return np.asarray(value)
    if value.device.type != "cpu":
        raise TypeError(f"a tensor is on {value.device}, but gemmd takes only those on the CPU")
    tensor = value.detach().resolve_conj().resolve_neg()
    name = str(tensor.dtype).removeprefix("torch.")
    if name not in _TYPES or hasattr(np, name):
        return np.asarray(tensor.numpy())
    bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.int8)
    return np.asarray(bits.numpy()).view(_named(name))
