"""Calls that return at once, and run in order."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from ctypes import Array

from . import _abi
from ._connection import Connection, default_connection
from ._handles import Buffer, Owned, QueueHandle
from ._perform import Target
from ._recipe import Recipe, Values


class Event:
    """The end of what a queue had been given when the event was made."""

    __slots__ = ("_queue", "_ticket")

    def __init__(self, queue: QueueHandle, ticket: int) -> None:
        """Use Queue.event()."""
        self._queue, self._ticket = queue, ticket

    def done(self) -> bool:
        """Whether it has come. Raises as wait() does if a call failed."""
        status = self._queue.outcome(self._ticket, 0)
        if status != _abi.Status.PENDING:
            self._queue.link.check(status)
        return status == _abi.Status.OK

    def wait(self, timeout: float | None = None) -> None:
        """Raises TimedOutError after `timeout` seconds, or the error of a call that failed."""
        self._queue.wait(self._ticket, math.inf if timeout is None else timeout)


class Queue(Target):
    """Pass it as an operation's `on`. Separate queues run in any order, or at once.

    When a call fails, those behind it are cancelled until a wait has raised the error.
    """

    def __init__(self, on: Connection | None = None) -> None:
        self.connection = on or default_connection()
        self._handle, self._lock = QueueHandle(self.connection._link), threading.Lock()

    def _submit(self, function: Callable[..., int], *arguments: object) -> None:
        link = self._handle.link
        if link.helper.backlog:
            link.helper.await_backlog()
        with self._lock:
            status: int = _abi.Status.PENDING
            while status == _abi.Status.PENDING:  # the queue is full
                status = function(self._handle.id, *arguments, self._handle.last_ticket)
            link.check(status)

    def _submit_using(
        self,
        submit: Callable[..., int],
        subject: Owned,
        args: Array[_abi.Arg],
        buffers: list[tuple[Buffer, bool]],
    ) -> None:
        """Submits a plan or a sequence, and notes it in its buffers, each written or only read."""
        self._submit(submit, subject.id, args, len(args))
        for buffer, is_written in buffers:
            buffer.note_use(self._handle, is_written)

    def _accept(self, recipe: Recipe, values: Values) -> None:
        recipe.bind(values)
        for args in recipe.requests:
            self._submit(_abi.submit, recipe.plan().id, args, len(args))
        for i, _, _ in recipe.device_args:
            values[i]._buffer.note_use(self._handle, i in recipe.written)

    def event(self) -> Event:
        return Event(self._handle, self._handle.last_ticket.value)

    def wait(self, timeout: float | None = None) -> None:
        """For all that it has been given so far."""
        self.event().wait(timeout)

    def after(self, event: Event) -> None:
        """Holds back what it is given next until another queue's event, and returns at once."""
        if event._queue.link is not self._handle.link:
            raise ValueError("the event belongs to another connection")
        if event._ticket:
            self._submit(_abi.submit_await, _abi.Event(event._queue.id, event._ticket))
