"""NumPy's element types and gemmd's, and which of them a call uses."""

import importlib
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _abi

DType: TypeAlias = np.dtype[Any]


class _Type(NamedTuple):
    constant: str
    word: str  # as gemmctl spells it
    is_narrow_float: bool = False  # any two such multiply as they are, with sums in float32
    packed_bits: int = 0  # of a type that NumPy gives a whole byte, but gemmd less


_TYPES = {
    "float32": _Type("f32", "f32", True),
    "float16": _Type("f16", "f16", True),
    "bfloat16": _Type("bf16", "bf16", True),
    "float8_e4m3fn": _Type("e4m3", "f8", True),
    "float8_e5m2": _Type("e5m2", "bf8", True),
    "float8_e4m3fnuz": _Type("e4m3_fnuz", "f8_fnuz", True),
    "float8_e5m2fnuz": _Type("e5m2_fnuz", "bf8_fnuz", True),
    "float6_e2m3fn": _Type("e2m3", "f6", True, 6),
    "float6_e3m2fn": _Type("e3m2", "bf6", True, 6),
    "float4_e2m1fn": _Type("e2m1", "f4", True, 4),
    "float8_e8m0fnu": _Type("ue8m0", "e8"),
    "float64": _Type("f64", "f64"),
    "complex64": _Type("c32", "f32_c"),
    "complex128": _Type("c64", "f64_c"),
    "int4": _Type("i4", "i4", False, 4),
    "int8": _Type("i8", "i8"),
    "int32": _Type("i32", "i32"),
    "int64": _Type("i64", "i64"),
    "bool": _Type("i8", "bool"),  # as 0 and 1
}

# By the name of the scalar's class, since NumPy takes microseconds to work out a dtype's name.
_PACKED_BITS = {name: row.packed_bits for name, row in _TYPES.items() if row.packed_bits}

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
INT8, INT32 = np.dtype(np.int8), np.dtype(np.int32)
INT64, BOOL = np.dtype(np.int64), np.dtype(np.bool_)


def named(name: str) -> DType:
    if name == "bool":  # which is no attribute of every NumPy
        return BOOL
    module = np if hasattr(np, name) else importlib.import_module("ml_dtypes")
    dtype: DType = np.dtype(getattr(module, name))
    return dtype


def is_stored(name: str) -> bool:
    return name in _TYPES


def storable(dtype: DTypeLike) -> DType:
    """In this machine's byte order."""
    name = dtype if isinstance(dtype, str) and dtype in _TYPES else np.dtype(dtype).name
    if name not in _TYPES:
        raise TypeError(f"gemmd has no {name}; it has {', '.join(_TYPES)}")
    return named(name)


def number_of(dtype: DType) -> int:
    return _abi.TYPES[_TYPES[storable(dtype).name].constant]


def bits_of(dtype: DType) -> int:
    """Of one element in the daemon's memory."""
    return _PACKED_BITS.get(dtype.type.__name__) or 8 * dtype.itemsize


def is_sub_byte(dtype: DType) -> bool:
    return dtype.type.__name__ in _PACKED_BITS


def is_exponent_only(dtype: DType) -> bool:
    """Whether it is the type of MX scales, which the daemon reads only as block scales."""
    return dtype.name == "float8_e8m0fnu"


def byte_offset(elements: int, dtype: DType) -> int:
    offset, spare_bits = divmod(elements * bits_of(dtype), 8)
    if spare_bits:
        raise ValueError(f"a view of {dtype} must start on a whole byte, not at element {elements}")
    return offset


def word_of(dtype: DType) -> str:
    return _TYPES[storable(dtype).name].word


def from_word(word: str) -> DType | None:
    return next((named(name) for name, row in _TYPES.items() if row.word == word), None)


def is_narrow_float(dtype: DType) -> bool:
    return dtype.name in _TYPES and _TYPES[dtype.name].is_narrow_float


def is_half(dtype: DType) -> bool:
    return dtype.name in ("float16", "bfloat16")


def is_int4(dtype: DType) -> bool:
    return dtype.name == "int4"


def is_integer_weight(dtype: DType) -> bool:
    """Whether a factor of this type can be multiplied by a half as it is."""
    return dtype == INT8 or is_int4(dtype)


def widened(dtype: DType) -> DType:
    """The ml_dtypes types that most operations cannot compute with have exact substitutes."""
    if dtype.name in _TYPES and not is_exponent_only(dtype) and not is_int4(dtype):
        return storable(dtype)
    if dtype.type.__module__ == "ml_dtypes" and dtype.name.startswith("float"):
        return FLOAT32
    if dtype.type.__module__ == "ml_dtypes" and "int" in dtype.name:
        return INT8
    return dtype


def factor_types(a: DType, b: DType) -> tuple[DType, DType, DType]:
    """What A and B are sent as, and the product's type."""
    a, b = widened(a), widened(b)
    if is_narrow_float(a) and is_narrow_float(b):
        return a, b, a if a == b and a.itemsize > 1 else FLOAT32
    if a == b == INT8:
        return a, b, INT32
    common = np.result_type(*(FLOAT32 if is_foreign(t) else t for t in (a, b)))
    if common.kind not in "fc" or common.name not in _TYPES:
        raise TypeError(
            f"gemmd cannot multiply {a} by {b}; convert them to a float or complex type, or to int8"
        )
    if not is_narrow_float(common):
        return common, common, common
    # Any two narrow floats multiply, so only the integers need converting.
    return a if is_narrow_float(a) else common, b if is_narrow_float(b) else common, common


def is_foreign(dtype: DType) -> bool:
    """NumPy has no rules to promote these by."""
    return bool(dtype.type.__module__ == "ml_dtypes")


def addend_type(name: str, given: DType, product: DType) -> DType:
    """What a term that is added to a product is sent as. `product` is the type of its sums."""
    given = widened(given)
    if is_narrow_float(product) and is_narrow_float(given):
        return given
    if not np.can_cast(FLOAT32 if is_foreign(given) else given, product, "same_kind"):
        raise TypeError(f"{name} is {given}, which cannot be added to a product in {product}")
    return product


def row_type(name: str, given: DType) -> DType:
    """The narrowest type that holds an operand of softmax, a norm or amax."""
    given = widened(given)
    if is_narrow_float(given):
        return given
    if given.kind not in "fiu":
        raise TypeError(f"{name} is {given} but must hold real numbers")
    if not np.can_cast(given, FLOAT64):
        raise TypeError(f"{name} is {given}, but gemmd's widest type is float64")
    return FLOAT32 if np.can_cast(given, FLOAT32) else FLOAT64


def index_type(name: str, given: DType) -> DType:
    """What indices, lengths or seeds are sent as."""
    if given.kind not in "iu":
        raise TypeError(f"{name} is {given} but must hold integers")
    return INT32 if np.can_cast(given, INT32) else INT64


def element_type(name: str, given: DType) -> DType:
    """What an operand of gather or of an elementwise function is sent as."""
    given = widened(given)
    if given.kind in "iu" and given != INT8:
        return index_type(name, given)
    if given.kind == "c" or given.name not in _TYPES or is_sub_byte(given):
        raise TypeError(f"{name} is {given} but must be of a real type of 8 to 64 bits")
    return given


def real_type(name: str, given: DType) -> DType:
    """What an operand of a transform is sent as."""
    given = given if is_int4(given) else widened(given)
    if given.kind == "c" or given.name not in _TYPES or given in (INT64, BOOL):
        raise TypeError(f"{name} is {given} but must be of a float type, int4, int8 or int32")
    return given
