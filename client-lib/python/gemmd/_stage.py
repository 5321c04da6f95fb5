"""What a call that waits for its result borrows from its connection."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import Array, c_uint64
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._connection import Connection
from ._errors import OutOfMemoryError
from ._handles import SLICE_MS, Buffer, Link, Owned

_MIN_WINDOW_BYTES = 64 << 10
_MAX_RECIPES = 1024
_PENDING = int(_abi.Status.PENDING)


class Stage:
    """A queue, the window through which NumPy's arrays pass, and the recipes that point into it."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.window: Buffer | None = None
        self.memory: NDArray[np.uint8] = np.empty(0, np.uint8)  # the window's
        self.recipes: dict[tuple[Any, ...], Any] = {}
        self._queue: Owned | None = None
        self._ticket = c_uint64()
        self._copy_plan: Owned | None = None

    def window_of(self, size: int) -> Buffer:
        if self.window is None or self.window.size < size:
            self.recipes.clear()
            size = max(_MIN_WINDOW_BYTES, 1 << (size - 1).bit_length())
            window = Buffer.create(self.link, _abi.HOST_BUFFER, size)
            self.window, self.memory = window, np.asarray(window)
        return self.window

    def remember(self, key: tuple[Any, ...], recipe: Any) -> Any:
        if len(self.recipes) >= _MAX_RECIPES:
            del self.recipes[next(iter(self.recipes))]
        self.recipes[key] = recipe
        return recipe

    def run(self, submit: Callable[..., int], subject: Owned, args: Array[_abi.Arg]) -> None:
        """Submits a plan or a sequence, and waits. Unlike gemmd_run(), it can be interrupted."""
        queue, ticket = (self._queue or self._make_queue()).id, self._ticket
        try:
            status = submit(queue, subject.id, args, len(args), ticket) or _PENDING
            while status == _PENDING:
                status = _abi.wait(queue, ticket, SLICE_MS)
        except BaseException:
            self.link.helper.abandon(partial(_abi.wait, queue, ticket.value, _abi.FOREVER))
            raise
        if status:
            self.link.check(status)

    def _make_queue(self) -> Owned:
        self._queue = self.link.make_queue()
        return self._queue

    def copy(self, buffer: Buffer, offset: int, data: NDArray[np.uint8], is_write: bool) -> None:
        window = self.window_of(data.size)
        if self._copy_plan is None:
            problem = _abi.Problem(op=_abi.OPS["copy"], n=_MIN_WINDOW_BYTES)
            self._copy_plan = self.link.plan_of(problem)
        near, far = ("x", "y") if is_write else ("y", "x")
        args = (_abi.Arg * 3)(
            _abi.Arg(_abi.ARG_OPERAND, _abi.ROLES[near], window.id, 0),
            _abi.Arg(_abi.ARG_OPERAND, _abi.ROLES[far], buffer.id, offset),
            _abi.Arg(_abi.ARG_SIZE, _abi.SIZES["n"], 0, data.size),
        )
        if is_write:
            self.memory[: data.size] = data
        self.run(_abi.submit, self._copy_plan, args)
        if not is_write:
            data[:] = self.memory[: data.size]


def borrow_stage(connection: Connection) -> Stage:
    """Append it to the connection's idle stages afterwards."""
    try:
        stage: Stage = connection._idle_stages.pop()
    except IndexError:
        stage = Stage(connection._link)
    # This comes second, since an abandoned request may be using this very stage.
    if stage.link.helper.backlog:
        stage.link.helper.await_backlog()
    return stage


def submit_and_wait(
    connection: Connection,
    submit: Callable[..., int],
    subject: Owned,
    args: Array[_abi.Arg],
    buffers: list[tuple[Buffer, bool]],
) -> None:
    """Runs a plan or a sequence after the queued calls on its buffers, each written or not."""
    for buffer, is_written in buffers:
        if buffer.last_uses:
            buffer.await_queues(is_written)
    stage = borrow_stage(connection)
    try:
        stage.run(submit, subject, args)
    finally:
        connection._idle_stages.append(stage)


def transfer(
    connection: Connection, buffer: Buffer, offset: int, data: NDArray[np.uint8], is_write: bool
) -> None:
    """Reads or writes a buffer. A small copy takes less time than a handover to the helper."""
    if buffer.last_uses:
        buffer.await_queues(is_write)
    if buffer.is_host or not 0 < data.size <= _MIN_WINDOW_BYTES:
        buffer.transfer(offset, data, is_write)
        return
    stage = borrow_stage(connection)
    try:
        stage.copy(buffer, offset, data, is_write)
    except OutOfMemoryError:
        # A user who is at a limit must still get the data, for which the library has its own means.
        buffer.transfer(offset, data, is_write)
    finally:
        connection._idle_stages.append(stage)
