"""Matrix products and the other operations of models on NumPy arrays, run by the gemmd daemon."""

import importlib
import typing

from ._array import DeviceArray, to_device, zeros
from ._checkpoint import load_checkpoint
from ._connection import Connection, Device, default_connection
from ._conversion import to_torch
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
from ._group import Group
from ._length import Length
from ._operations import (
    amax,
    argmax,
    attention,
    elementwise,
    gather,
    layernorm,
    matmul,
    rmsnorm,
    rope,
    silu,
    softmax,
    transform,
    where,
)
from ._published import open_or_load, open_published, publish, unpublish
from ._quantise import quantise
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
    "Group",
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
    "argmax",
    "attention",
    "default_connection",
    "elementwise",
    "gather",
    "layernorm",
    "load_checkpoint",
    "matmul",
    "open_or_load",
    "open_published",
    "publish",
    "quantise",
    "rmsnorm",
    "rope",
    "silu",
    "softmax",
    "to_device",
    "to_torch",
    "transform",
    "unpublish",
    "where",
    "zeros",
]

if not typing.TYPE_CHECKING:

    def __getattr__(name):
        """gemmd.torch imports PyTorch, so it is loaded only when it is used."""
        if name != "torch":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(".torch", __name__)
