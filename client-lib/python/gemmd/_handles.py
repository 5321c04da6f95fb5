"""The library's handles, each destroyed with the last reference to it."""

from collections.abc import Callable
from ctypes import c_uint64, c_void_p
from typing import Any, NoReturn

from . import _abi
from ._errors import error_for


class Handle:
    def __init__(self, number: int, destroy: Callable[[int], int]) -> None:
        self.id = number
        self._destroy = destroy

    def __del__(self) -> None:
        self._destroy(self.id)

    def __reduce__(self) -> NoReturn:
        raise TypeError("gemmd's connections, queues and sequences cannot be pickled or copied")


class Link(Handle):
    """A connection's handle. All that it makes refers to it, and so it goes last."""

    def __init__(self, number: int) -> None:
        super().__init__(number, _abi.disconnect)
        self.was_interrupted = False

    def check(self, status: int) -> None:
        if status:
            self.was_interrupted |= status == _abi.Status.INTERRUPTED
            raise error_for(status)

    def has_ended(self) -> bool:
        """The library may have recovered from an interruption, which only another call shows."""
        if self.was_interrupted:
            queue = c_uint64()
            self.was_interrupted = _abi.queue_create(self.id, queue) == _abi.Status.INTERRUPTED
            _abi.queue_destroy(queue)
        return self.was_interrupted

    def make(self, function: Callable[..., int], *arguments: object) -> int:
        """Calls a function whose last parameter receives a handle or a ticket."""
        made = c_uint64()
        self.check(function(*arguments, made))
        return made.value


class Owned(Handle):
    def __init__(self, link: Link, number: int, destroy: Callable[[int], int]) -> None:
        super().__init__(number, destroy)
        self.link = link


class Buffer(Owned):
    def __init__(self, link: Link, number: int, size: int) -> None:
        super().__init__(link, number, _abi.buffer_destroy)
        self.size = size

    @classmethod
    def create(cls, link: Link, kind: int, size: int) -> "Buffer":
        if size >= 2**64:
            raise ValueError(f"an array of {size} bytes is too large")
        return cls(link, link.make(_abi.buffer_create, link.id, kind, size), size)

    def info(self) -> _abi.BufferInfo:
        info = _abi.BufferInfo()
        self.link.check(_abi.buffer_get_info(self.id, info))
        return info

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """A host buffer's bytes. NumPy keeps the buffer alive for the arrays made from them."""
        data = c_void_p()
        self.link.check(_abi.buffer_data(self.id, data))
        return {"version": 3, "shape": (self.size,), "typestr": "|u1", "data": (data.value, False)}


def make_plan(link: Link, problem: _abi.Problem) -> Owned:
    return Owned(link, link.make(_abi.plan_create, link.id, problem, None), _abi.plan_destroy)
