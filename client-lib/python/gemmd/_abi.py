"""gemmd/gemmd.h for ctypes. A test holds every number and struct here to that header."""

import ctypes
import os
from ctypes import POINTER, Structure, c_char, c_char_p, c_int, c_size_t, c_void_p
from ctypes import c_int64 as i64
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from enum import IntEnum
from typing import Any


def _numbered(names: str, first: int) -> dict[str, int]:
    return {name: number for number, name in enumerate(names.split(), first)}


# Each key, in capitals and after the prefix that the header gives it, is a constant's name.
OPS = _numbered(
    "copy matmul softmax layernorm amax rmsnorm transform attention rope gather argmax elementwise",
    1,
)
TYPES = _numbered(
    "f32 f16 bf16 f64 c32 c64 i8 i32 e4m3 e5m2 e4m3_fnuz e5m2_fnuz e2m3 e3m2 e2m1 ue8m0 tf32 i64 "
    "i4 f32_terms i4_biased",
    2,
)
ACTIVATIONS = _numbered("relu gelu gelu_erf swish sigmoid clamp", 1)
SCALE_MODES = _numbered("scalar vector block_32 block_128 block_128x128 block_64", 0)
ROLES = _numbered(
    "a b c d bias x y gamma mean invvar mask aux scale_a scale_b scale_c scale_d scale_aux "
    "alpha alpha_vector beta amax_d bias_gradient sum_a sum_b "
    "keys values cosines sines lengths indices seeds zero_a zero_b",
    1,
)
SCALARS = _numbered(
    "alpha beta epsilon alpha_imag beta_imag clamp_min clamp_max constant_a constant_b temperature",
    64,
)
SIZES = _numbered("m n k batch outer_batch heads_per_kv window rotated", 128)
FUNCTIONS = _numbered(
    "copy negative abs sqrt rsqrt exp log tanh erf sin cos floor ceil rint trunc", 0
) | _numbered(
    "add subtract multiply divide floor_divide remainder power maximum minimum equal not_equal "
    "less less_equal greater greater_equal logical_and logical_or logical_xor select",
    32,
)
AUDIENCES = _numbered("user group everyone", 0)

COL_MAJOR, ROW_MAJOR = 1, 2
PER_ROW, PER_COLUMN = 0, 1
GRADIENT, GATED = 1, 2
CAUSAL = 1
PAIR_HALVES, PAIR_INTERLEAVED = 0, 1
HOST_BUFFER, DEVICE_BUFFER = 1, 2
ARG_OPERAND, ARG_SCALAR, ARG_SIZE, ARG_NEXT, ARG_VARIABLE = 1, 2, 3, 4, 5
PUBLISH_KEEP, PUBLISH_REPLACE = 1, 2
BROADCAST = 2**64 - 1
MAX_ARGS, MAX_GROUP, MAX_VARIABLES = 2048, 512, 64
MAX_HEAD_SIZE = 256
NO_RECOVERY = FOREVER = -1


class Status(IntEnum):
    OK = 0
    PENDING = 1
    INVALID = 2
    OUT_OF_BOUNDS = 3
    BAD_HANDLE = 4
    UNSUPPORTED = 5
    NO_MEMORY = 6
    LIMIT = 7
    CANCELLED = 8
    NO_DAEMON = 9
    NO_DEVICE = 10
    INTERRUPTED = 11
    FORKED = 14
    DENIED = 15
    LOST = 16


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Sized(Structure):
    """A struct that begins with its own size, so that the library's may be longer."""

    def __init__(self, **members: object) -> None:
        super().__init__(ctypes.sizeof(self), **members)


class Layout(Structure):
    _fields_ = (
        *_fields(u32, "type order"),
        *_fields(u64, "ld batch_stride outer_stride"),
        ("reserved", u64 * 2),
    )


class Problem(Sized):
    _fields_ = (
        *_fields(u32, "struct_size op type order"),
        *_fields(u64, "m n k batch outer_batch"),
        *_fields(u32, "trans_a trans_b activation bias_axis activation_mode"),
        *_fields(u32, "scale_a_mode scale_b_mode compute_a compute_b masking"),
        *_fields(Layout, "a b c d bias x y gamma mean invvar mask"),
        *_fields(Layout, "aux scale_a scale_b scale_c scale_d scale_aux"),
        *_fields(Layout, "alpha alpha_vector beta amax_d bias_gradient sum_a sum_b"),
        *_fields(u64, "heads_per_kv window rotated"),
        *_fields(u32, "pairing function"),
        *_fields(Layout, "keys values cosines sines lengths indices seeds zero_a zero_b"),
    )


class Arg(Structure):
    _fields_ = (*_fields(u32, "kind key"), *_fields(u64, "buffer value"))


class ConnectOptions(Sized):
    _fields_ = (
        *_fields(u32, "struct_size timeout_ms"),
        *_fields(c_char_p, "socket device name"),
        ("check_numerics", u64),
        ("recovery_ms", i64),
    )


class DeviceInfo(Sized):
    _fields_ = (
        *_fields(u32, "struct_size compute_units"),
        ("memory_bytes", u64),
        *_fields(c_char * 16, "name runtime"),
        ("architecture", c_char * 32),
        ("model", c_char * 128),
        ("uuid", c_char * 40),
    )


class BufferInfo(Sized):
    _fields_ = (
        *_fields(u32, "struct_size kind"),
        *_fields(u64, "bytes published_id"),
        ("description", c_char * 256),
    )


class PublishOptions(Sized):
    _fields_ = (
        *_fields(u32, "struct_size flags"),
        ("description", c_char_p),
        *_fields(u32, "audience timeout_ms"),
    )


class OpenOptions(Sized):
    _fields_ = tuple(_fields(u32, "struct_size timeout_ms has_owner owner"))


class Quantisation(Sized):
    _fields_ = (
        *_fields(u32, "struct_size source_type type scale_type scale_mode reserved"),
        *_fields(u64, "lines k"),
    )


class Event(Structure):
    _fields_ = tuple(_fields(u64, "queue ticket"))


class Request(Structure):
    _fields_ = (("plan", u64), ("args", POINTER(Arg)), ("arg_count", c_size_t))


Loader = ctypes.CFUNCTYPE(c_int, u64, c_void_p)

_SONAME = "libgemmd.so.0"


def _load() -> ctypes.CDLL:
    # `cmake --install` links the library here, since its prefix may be unknown to the loader.
    beside = os.path.join(os.path.dirname(__file__), _SONAME)
    usual = beside if os.path.exists(beside) else _SONAME
    try:
        return ctypes.CDLL(os.environ.get("GEMMD_LIBRARY") or usual)
    except OSError as error:
        raise ImportError(
            f"cannot load gemmd's C library ({error}); install gemmd, or set GEMMD_LIBRARY to the "
            "path of libgemmd.so"
        ) from None


_library = _load()


def _function(name: str, *parameters: Any, returns: Any = c_int) -> Any:
    """ctypes releases the GIL during each call. A handle is passed as the integer that it holds."""
    try:
        function = _library["gemmd_" + name]
    except AttributeError as error:
        raise ImportError(f"gemmd's C library is older than this package: {error}") from None
    function.argtypes, function.restype = parameters, returns
    return function


_OUT, _ARGS = POINTER(u64), (POINTER(Arg), c_size_t)

last_error = _function("last_error", returns=c_char_p)
version = _function("version", returns=c_char_p)
connect = _function("connect", POINTER(ConnectOptions), _OUT)
disconnect = _function("disconnect", u64)
get_device = _function("get_device", u64, POINTER(DeviceInfo))
buffer_create = _function("buffer_create", u64, u32, u64, _OUT)
buffer_destroy = _function("buffer_destroy", u64)
buffer_data = _function("buffer_data", u64, POINTER(c_void_p))
buffer_write = _function("buffer_write", u64, u64, c_void_p, u64)
buffer_read = _function("buffer_read", u64, u64, c_void_p, u64)
buffer_get_info = _function("buffer_get_info", u64, POINTER(BufferInfo))
buffer_open_or_load = _function(
    "buffer_open_or_load", u64, c_char_p, u64, Loader, c_void_p, POINTER(PublishOptions), _OUT
)
buffer_publish = _function("buffer_publish", u64, c_char_p, POINTER(PublishOptions), _OUT)
buffer_open = _function("buffer_open", u64, c_char_p, POINTER(OpenOptions), _OUT)
buffer_unpublish = _function("buffer_unpublish", u64, c_char_p)
plan_create = _function("plan_create", u64, POINTER(Problem), c_void_p, _OUT)
plan_destroy = _function("plan_destroy", u64)
queue_create = _function("queue_create", u64, _OUT)
queue_destroy = _function("queue_destroy", u64)
queue_set_submit_timeout = _function("queue_set_submit_timeout", u64, i64)
submit = _function("submit", u64, u64, *_ARGS, _OUT)
wait = _function("wait", u64, u64, i64)
submit_await = _function("submit_await", u64, Event, _OUT)
sequence_create = _function(
    "sequence_create_with_temporaries",
    u64,
    POINTER(Request),
    c_size_t,
    POINTER(u64),
    c_size_t,
    _OUT,
)
sequence_destroy = _function("sequence_destroy", u64)
replay = _function("replay", u64, u64, *_ARGS, _OUT)
quantise = _function("quantise", POINTER(Quantisation), *[c_void_p] * 4)


def text(value: str | None) -> bytes | None:
    if value is None:
        return None
    if "\0" in value:
        raise ValueError(f"{value!r} must not hold a null character")
    return os.fsencode(value)


def milliseconds(timeout: float | None) -> int:
    """For the options in which 0 is the default."""
    if timeout is None:
        return 0
    if not timeout >= 0:
        raise ValueError(f"timeout is {timeout} but must be 0 or more seconds")
    return max(1, int(min(timeout * 1000, 2**32 - 1)))


def choose(what: str, name: str, numbers: dict[str, int]) -> int:
    if name not in numbers:
        raise ValueError(f"{what} is {name!r} but must be one of {', '.join(numbers)}")
    return numbers[name]
