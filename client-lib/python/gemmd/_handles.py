"""The library's handles, each destroyed with the last reference to it."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Mapping
from ctypes import c_uint64, c_void_p
from functools import partial
from typing import Any, NoReturn, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._errors import ConnectionLostError, Error, error_for
from ._helper import SLICE_S, Helper

SLICE_MS = round(1000 * SLICE_S)

AnyOwned = TypeVar("AnyOwned", bound="Owned")


class Handle:
    id = 0  # until the library has made it

    def __reduce__(self) -> NoReturn:
        raise TypeError("gemmd's connections, queues and sequences cannot be pickled or copied")


class Link(Handle):
    """A connection's handle. All that it makes refers to it, and so it goes last."""

    def __init__(self, options: _abi.ConnectOptions) -> None:
        self.was_interrupted = False
        self.helper = Helper()
        self.queues: WeakValueDictionary[int, QueueHandle] = WeakValueDictionary()
        self._plans: WeakValueDictionary[bytes, Owned] = WeakValueDictionary()
        self.helper.call(partial(self.fill, self, _abi.connect, options))

    # Here and below, the defaults are for the exit, when the module's names may be gone.
    def __del__(self, disconnect: Callable[[int], int] = _abi.disconnect) -> None:
        disconnect(self.id)

    def check(self, status: int, is_about_name: bool = False) -> None:
        if status:
            self.was_interrupted |= status == _abi.Status.INTERRUPTED
            raise error_for(status, is_about_name)

    def call(
        self, function: Callable[..., int], *arguments: object, is_about_name: bool = False
    ) -> None:
        """Calls a function that may wait for the daemon without a timeout."""
        self.helper.call(lambda: self.check(function(*arguments), is_about_name))

    def fill(
        self,
        handle: Handle,
        function: Callable[..., int],
        *arguments: object,
        is_about_name: bool = False,
    ) -> None:
        """Calls, in this thread, a function whose last parameter receives the handle's ID."""
        made = c_uint64()
        self.check(function(*arguments, made), is_about_name)
        handle.id = made.value

    def make_queue(self) -> Owned:
        return Owned(self, _abi.queue_destroy).make(_abi.queue_create, self.id)

    def plan_of(self, problem: _abi.Problem) -> Owned:
        """Calls that differ only in their scalars or arrays share one."""
        key = bytes(problem)
        plan = self._plans.get(key)
        if plan is None:
            plan = Owned(self, _abi.plan_destroy).make(_abi.plan_create, self.id, problem, None)
            self._plans[key] = plan
        return plan

    def has_ended(self) -> bool:
        """The library may have recovered from an interruption, which only another call shows."""
        if self.was_interrupted:
            try:
                self.make_queue()
            except ConnectionLostError:
                return True
            except Error:
                pass  # only a connection that works can be refused
            self.was_interrupted = False
        return False


class Owned(Handle):
    """It is made before the library's object, so that an abandoned call leaks nothing."""

    def __init__(self, link: Link, destroy: Callable[[int], int]) -> None:
        self.link, self._destroy = link, destroy

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # The end of the connection frees everything, and does not wait for the daemon.
        if self.id and not is_exiting():
            self.link.helper.clean_up(partial(self._destroy, self.id))

    def make(self: AnyOwned, function: Callable[..., int], *arguments: object) -> AnyOwned:
        self.link.helper.call(partial(self.link.fill, self, function, *arguments))
        return self


class QueueHandle(Owned):
    """The library's side of a Queue."""

    def __init__(self, link: Link) -> None:
        super().__init__(link, _abi.queue_destroy)
        # The library sets this itself, so that no exception can come between a submit and that.
        self.last_ticket = c_uint64()
        self.reported_ticket = 0  # the last whose outcome a wait has given
        self.last_writes: WeakKeyDictionary[Buffer, int] = WeakKeyDictionary()  # tickets
        self.make(_abi.queue_create, link.id)
        link.check(_abi.queue_set_submit_timeout(self.id, SLICE_MS))
        link.queues[self.id] = self

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        """Its arrays can no longer wait for its unfinished calls, so the connection does."""
        if not is_exiting() and self.last_ticket.value > self.reported_ticket:
            unreported = range(self.reported_ticket + 1, self.last_ticket.value + 1)
            self.link.helper.abandon(partial(_finish_queue, self.id, unreported, self.last_writes))
        super().__del__()

    def outcome(self, ticket: int, timeout_ms: int) -> int:
        status = int(_abi.wait(self.id, ticket, timeout_ms)) if ticket else 0
        if status != _abi.Status.PENDING:
            self.reported_ticket = max(self.reported_ticket, ticket)
        return status

    def wait(self, ticket: int, timeout: float = math.inf) -> None:
        deadline = time.monotonic() + timeout
        while True:
            left = min(SLICE_S, max(0.0, deadline - time.monotonic()))
            status = self.outcome(ticket, math.ceil(1000 * left))
            if status != _abi.Status.PENDING or left < SLICE_S:
                self.link.check(status)
                return


def _finish_queue(queue: int, unreported: range, last_writes: Mapping[Buffer, int]) -> None:
    """Waits for a dropped queue, and leaves each failure with the buffer that was to be written."""
    _abi.wait(queue, unreported[-1], _abi.FOREVER)
    for buffer, ticket in list(last_writes.items()):
        if ticket in unreported and (status := _abi.wait(queue, ticket, 0)):
            buffer.failures = [error_for(status)]


class Buffer(Owned):
    def __init__(self, link: Link, size: int = 0, is_host: bool = False) -> None:
        super().__init__(link, _abi.buffer_destroy)
        self.size, self.is_host = size, is_host
        self.last_uses: dict[int, int] = {}  # by the ID of each queue, a ticket
        self.failures: list[Error] = []  # the latest of a dropped queue's writes, until raised

    @classmethod
    def create(cls, link: Link, kind: int, size: int) -> Buffer:
        if size >= 2**64:
            raise ValueError(f"an array of {size} bytes is too large")
        return cls(link, size, kind == _abi.HOST_BUFFER).make(
            _abi.buffer_create, link.id, kind, size
        )

    def note_use(self, queue: QueueHandle, is_write: bool) -> None:
        if queue.id not in self.last_uses:
            for gone in [
                number for number in list(self.last_uses) if number not in self.link.queues
            ]:
                self.last_uses.pop(gone, None)
        self.last_uses[queue.id] = ticket = queue.last_ticket.value
        if is_write:
            queue.last_writes[self] = ticket

    def await_queues(self, is_write: bool) -> None:
        """Waits for the queued calls that a read, or a write, must not overtake."""
        for number, last_use in list(self.last_uses.items()):
            if queue := self.link.queues.get(number):
                ticket = last_use if is_write else queue.last_writes.get(self, 0)
                if ticket > queue.reported_ticket:
                    queue.wait(ticket)
        self.link.helper.await_backlog()
        if self.failures:
            raise self.failures.pop()

    def transfer(self, offset: int, data: NDArray[np.uint8], is_write: bool) -> None:
        function = _abi.buffer_write if is_write else _abi.buffer_read
        if self.is_host:
            self.link.helper.await_backlog()
            self.link.check(function(self.id, offset, data.ctypes.data, data.size))
        else:
            # Unlike an address, data.ctypes keeps the memory alive for a call that is abandoned.
            self.link.call(function, self.id, offset, data.ctypes, data.size)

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
