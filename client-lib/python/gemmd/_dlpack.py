"""DLPack, for arrays in this process's memory.

NumPy makes and takes the capsules, but knows only its own types. So bfloat16 and FP8 pass through
it as unsigned integers, and the type's code in the capsule is changed on the way.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dtypes import is_foreign, named

CPU_DEVICE = (1, 0)

# These numbers are from dlpack.h: DLDataTypeCode, and where the structs hold DLTensor.dtype.code.
_UNSIGNED_CODE = 1
_CODES = {
    "bfloat16": 4,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
    "float8_e8m0fnu": 14,
}
_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _type_code(capsule: object) -> ctypes.c_uint8:
    name = _capsule_name(capsule)
    return ctypes.c_uint8.from_address(_capsule_pointer(capsule, name) + _CODE_OFFSETS[name])


def to_capsule(array: NDArray[Any], max_version: tuple[int, int] | None) -> Any:
    if not is_foreign(array.dtype):
        return _export(array, max_version)
    if array.dtype.name not in _CODES:
        raise BufferError(f"{array.dtype} cannot be exported by DLPack; convert it first")
    capsule = _export(array.view(f"u{array.itemsize}"), max_version)
    _type_code(capsule).value = _CODES[array.dtype.name]
    return capsule


def _export(array: NDArray[Any], max_version: tuple[int, int] | None) -> Any:
    try:
        return array.__dlpack__(max_version=max_version)
    except TypeError:  # NumPy before 2.1 has only the unversioned capsule
        return array.__dlpack__()


class _AsUnsigned:
    """Stands between a producer and NumPy, and notes the type that it hides."""

    def __init__(self, producer: Any) -> None:
        self._producer = producer
        self.type_name: str | None = None

    def __dlpack_device__(self) -> Any:
        return self._producer.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._producer.__dlpack__(**options)
        code = _type_code(capsule)
        self.type_name = next((name for name, x in _CODES.items() if x == code.value), None)
        if self.type_name:
            code.value = _UNSIGNED_CODE
        return capsule


def from_dlpack(producer: Any) -> NDArray[Any]:
    if producer.__dlpack_device__()[0] != CPU_DEVICE[0]:
        raise TypeError(
            f"a {type(producer).__name__} is on another device, but gemmd takes only those on "
            "the CPU"
        )
    unsigned = _AsUnsigned(producer)
    array = np.from_dlpack(unsigned)
    return array.view(named(unsigned.type_name)) if unsigned.type_name else array
