"""Calls that return at once, and run in order."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

from . import _abi
from ._connection import Connection, default_connection
from ._handles import Owned
from ._perform import Target
from ._recipe import Recipe, Values

# A wait comes back this often, for Python to handle signals such as Ctrl-C.
_SLICE_S = 0.1


class Event:
    """The end of what a queue had been given when the event was made."""

    __slots__ = ("_queue", "_ticket")

    def __init__(self, queue: Owned, ticket: int) -> None:
        """Use Queue.event()."""
        self._queue, self._ticket = queue, ticket

    def _outcome(self, timeout_ms: int) -> int:
        return int(_abi.wait(self._queue.id, self._ticket, timeout_ms)) if self._ticket else 0

    def done(self) -> bool:
        """Whether it has come. Raises as wait() does if a call failed."""
        status = self._outcome(0)
        if status != _abi.Status.PENDING:
            self._queue.link.check(status)
        return status == _abi.Status.OK

    def wait(self, timeout: float | None = None) -> None:
        """Raises TimedOutError after `timeout` seconds, or the error of a call that failed."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            left = min(_SLICE_S, max(0.0, deadline - time.monotonic()))
            status = self._outcome(math.ceil(1000 * left))
            if status != _abi.Status.PENDING or left < _SLICE_S:
                self._queue.link.check(status)
                return


class Queue(Target):
    """Pass it as an operation's `on`. Separate queues run in any order, or at once.

    When a call fails, those behind it are cancelled until a wait has raised the error.
    """

    def __init__(self, on: Connection | None = None) -> None:
        self.connection = on or default_connection()
        self._handle = make_queue(self.connection)
        self._ticket, self._lock = 0, threading.Lock()

    def _submit(self, function: Callable[..., int], *arguments: object) -> None:
        with self._lock:
            self._ticket = self._handle.link.make(function, self._handle.id, *arguments)

    def _accept(self, recipe: Recipe, values: Values) -> None:
        recipe.bind(values)
        for args in recipe.requests:
            self._submit(_abi.submit, recipe.plan().id, args, len(args))

    def event(self) -> Event:
        return Event(self._handle, self._ticket)

    def wait(self, timeout: float | None = None) -> None:
        """For all that it has been given so far."""
        self.event().wait(timeout)

    def after(self, event: Event) -> None:
        """Holds back what it is given next until another queue's event, and returns at once."""
        if event._queue.link is not self._handle.link:
            raise ValueError("the event belongs to another connection")
        if event._ticket:
            self._submit(_abi.submit_await, _abi.Event(event._queue.id, event._ticket))


def make_queue(connection: Connection) -> Owned:
    link = connection._link
    return Owned(link, link.make(_abi.queue_create, link.id), _abi.queue_destroy)
