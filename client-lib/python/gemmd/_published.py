"""Read-only arrays that many processes open by name, of which each device holds one copy."""

import contextlib
import os
import re
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._array import DeviceArray, bytes_of, to_device
from ._connection import Connection, default_connection
from ._conversion import as_numpy
from ._dtypes import from_word, storable, word_of
from ._errors import NotFoundError
from ._form import Form, Sizes, as_shape
from ._handles import Buffer
from ._helper import CLEANUP_S, SLICE_S, Helper, Job
from ._length import lengths_among

Audience: TypeAlias = Literal["user", "group", "everyone"]

# As `gemmctl buffers load` writes it: bf16 (4096, 1024) row
_DESCRIPTION = re.compile(r"(\w+) \(([\d, ]*)\) (row|column)")


def _options(form: Form, flags: int, audience: str, timeout: float | None) -> _abi.PublishOptions:
    return _abi.PublishOptions(
        flags=flags,
        description=f"{word_of(form.dtype)} {form.shape} row".encode(),
        audience=_abi.choose("audience", audience, _abi.AUDIENCES),
        timeout_ms=_abi.milliseconds(timeout),
    )


def _described_form(description: str) -> Form | None:
    match = _DESCRIPTION.fullmatch(description)
    if not match or (dtype := from_word(match[1])) is None:
        return None
    shape = tuple(map(int, re.findall(r"\d+", match[2])))
    return Form.packed(shape, dtype, reversed(range(len(shape))) if match[3] == "column" else None)


def _opened(connection: Connection, buffer: Buffer, name: str, owner: int | None) -> DeviceArray:
    info = buffer.info()
    buffer.size, description = info.bytes, info.description.decode(errors="replace")
    form = _described_form(description)
    if form is None or form.span != info.bytes:
        raise TypeError(
            f"{name!r} is not an array of a type that gemmd has: its {info.bytes} bytes are "
            f"described as {description!r}"
        )
    reopen = partial(_reopen, name, os.geteuid() if owner is None else owner, info.published_id)
    return DeviceArray(connection, buffer, form, reopen=reopen)


def _reopen(name: str, owner: int, published_id: int) -> DeviceArray:
    array = open_published(name, owner=owner)
    if array._memory().info().published_id != published_id:
        raise NotFoundError(f"{name!r} has been replaced since it was pickled")
    return array


def publish(
    name: str,
    values: DeviceArray | ArrayLike,
    *,
    keep: bool = False,
    replace: bool = False,
    audience: Audience = "user",
    on: Connection | None = None,
) -> DeviceArray:
    """Publishes a copy. Without `keep`, that lasts only while some process has it open."""
    if not isinstance(values, DeviceArray):
        source = to_device(values, on=on)
    elif on in (None, values.connection) and _is_whole(values):
        source = values
        source._memory().await_queues(is_write=False)
    else:
        source = to_device(values, on=on or values.connection)
    flags = _abi.PUBLISH_KEEP * bool(keep) | _abi.PUBLISH_REPLACE * bool(replace)
    options, link = _options(source._form, flags, audience, None), source.connection._link
    buffer = Buffer(link).make(_abi.buffer_publish, source._memory().id, _abi.text(name), options)
    return _opened(source.connection, buffer, name, None)


def _is_whole(array: DeviceArray) -> bool:
    form = array._form
    return not lengths_among(*form.shape) and form.is_packed() and form.span == array._memory().size


def open_published(
    name: str,
    *,
    owner: int | None = None,
    timeout: float | None = None,
    on: Connection | None = None,
) -> DeviceArray:
    """Opens this user's array, or that of the user ID `owner`. Waits while it is being loaded."""
    if owner is not None and not 0 <= owner < 2**32:
        raise ValueError(f"owner is {owner}, which is no user ID")
    connection = on or default_connection()
    options = _abi.OpenOptions(
        timeout_ms=_abi.milliseconds(timeout), has_owner=owner is not None, owner=owner or 0
    )
    link, buffer = connection._link, Buffer(connection._link)
    link.helper.await_backlog()
    arguments = buffer, _abi.buffer_open, link.id, _abi.text(name), options
    # It may wait for minutes, so an abandoned one must not hold up the connection's own helper.
    Helper().call(partial(link.fill, *arguments, is_about_name=True))
    return _opened(connection, buffer, name, owner)


class _Loading:
    """Runs gemmd_buffer_open_or_load() in a thread of its own, and the user's function in theirs.

    An exception that is raised in a ctypes callback leaves C with an undefined status, and that
    could publish zeros. Signals never raise one in the other thread.
    """

    def __init__(self) -> None:
        self._wants_data: SimpleQueue[bool] = SimpleQueue()  # False: the library has returned
        self._data: SimpleQueue[NDArray[np.uint8] | None] = SimpleQueue()  # None: give up

    def fill_draft(self, draft: int, _context: int) -> int:
        """The library's loader."""
        with contextlib.suppress(BaseException):
            self._wants_data.put(True)
            if (data := self._data.get()) is not None:
                return int(_abi.buffer_write(draft, 0, data.ctypes.data, data.size))
            self._data.put(None)  # the library may ask again
        return _abi.Status.CANCELLED

    def _call_library(self, call: Callable[[], None]) -> None:
        try:
            call()
        finally:
            self._wants_data.put(False)

    def _is_data_wanted(self) -> bool:
        while True:
            with contextlib.suppress(Empty):
                return self._wants_data.get(timeout=SLICE_S)

    def _supply(self, load: Callable[[], NDArray[np.uint8]], job: Job[None]) -> None:
        try:
            self._data.put(load())
        except BaseException:
            self._data.put(None)
            job.wait(CLEANUP_S)  # so that the name is free when the caller sees the exception
            raise

    def run(self, call: Callable[[], None], load: Callable[[], NDArray[np.uint8]]) -> None:
        try:
            job = Helper().start(partial(self._call_library, call))
            while self._is_data_wanted():
                self._supply(load, job)
        finally:
            self._data.put(None)
        job.result()


def _loaded_bytes(load: Callable[[], ArrayLike], form: Form) -> NDArray[np.uint8]:
    values = as_numpy(load())
    if values.shape != form.shape:
        raise ValueError(f"load() gave the shape {values.shape}, not {form.shape}")
    return bytes_of(values, form)


def open_or_load(
    name: str,
    shape: Sizes,
    dtype: DTypeLike,
    load: Callable[[], ArrayLike],
    *,
    keep: bool = False,
    audience: Audience = "user",
    timeout: float | None = None,
    on: Connection | None = None,
) -> DeviceArray:
    """Opens the array, or else publishes what `load` returns, converted to `dtype`.

    Of processes that ask together one loads and the rest wait. If it fails, another takes over.
    """
    connection, form = on or default_connection(), Form.packed(as_shape(shape), storable(dtype))
    if lengths_among(*form.shape):
        raise ValueError(f"the shape {form.shape} of a published array cannot have a Length")
    options = _options(form, _abi.PUBLISH_KEEP * bool(keep), audience, timeout)
    link, buffer, loading = connection._link, Buffer(connection._link), _Loading()
    link.helper.await_backlog()
    arguments = link.id, _abi.text(name), form.span, _abi.Loader(loading.fill_draft), None, options
    loading.run(
        partial(link.fill, buffer, _abi.buffer_open_or_load, *arguments),
        partial(_loaded_bytes, load, form),
    )
    array = _opened(connection, buffer, name, None)
    if (array.shape, array.dtype) != (form.shape, form.dtype):
        raise ValueError(f"{name!r} is published as {array}, not as {form.shape} of {form.dtype}")
    return array


def unpublish(name: str, *, on: Connection | None = None) -> None:
    """Frees the name. Those who have its array open go on using it."""
    link = (on or default_connection())._link
    link.call(_abi.buffer_unpublish, link.id, _abi.text(name), is_about_name=True)
