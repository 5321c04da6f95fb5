"""Matrix products and row operations on NumPy arrays, run by the gemmd daemon."""

from ._array import DeviceArray, to_device, zeros
from ._connection import Connection, Device, default_connection
from ._errors import (
    CancelledError,
    ConnectionLostError,
    DeniedError,
    Error,
    ForkedError,
    InvalidError,
    LostError,
    NoDaemonError,
    NoDeviceError,
    NotFoundError,
    OutOfMemoryError,
    TimedOutError,
)
from ._length import Length
from ._operations import amax, layernorm, matmul, rmsnorm, softmax, transform
from ._published import open_or_load, open_published, publish, unpublish
from ._queue import Event, Queue
from ._sequence import Sequence

__version__ = "0.2.0"

__all__ = [
    "CancelledError",
    "Connection",
    "ConnectionLostError",
    "DeniedError",
    "Device",
    "DeviceArray",
    "Error",
    "Event",
    "ForkedError",
    "InvalidError",
    "Length",
    "LostError",
    "NoDaemonError",
    "NoDeviceError",
    "NotFoundError",
    "OutOfMemoryError",
    "Queue",
    "Sequence",
    "TimedOutError",
    "amax",
    "default_connection",
    "layernorm",
    "matmul",
    "open_or_load",
    "open_published",
    "publish",
    "rmsnorm",
    "softmax",
    "to_device",
    "transform",
    "unpublish",
    "zeros",
]
