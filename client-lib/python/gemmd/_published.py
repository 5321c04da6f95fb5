"""Read-only arrays that many processes open by name, of which each device holds one copy."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

from . import _abi
from ._array import DeviceArray, bytes_of, to_device
from ._connection import Connection, default_connection
from ._dtypes import as_numpy, from_word, storable, word_of
from ._errors import NotFoundError
from ._form import Form, as_shape
from ._handles import Buffer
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


def _opened(connection: Connection, handle: int, name: str, owner: int | None) -> DeviceArray:
    buffer = Buffer(connection._link, handle, 0)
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
    else:
        source = to_device(values, on=on or values.connection)
    flags = _abi.PUBLISH_KEEP * bool(keep) | _abi.PUBLISH_REPLACE * bool(replace)
    options, link = _options(source._form, flags, audience, None), source.connection._link
    handle = link.make(_abi.buffer_publish, source._memory().id, _abi.text(name), options)
    return _opened(source.connection, handle, name, None)


def _is_whole(array: DeviceArray) -> bool:
    form = array._form
    return (
        not lengths_among(*form.shape) and form.is_packed() and form.span == array._memory().size
    )


def open_published(
    name: str,
    *,
    owner: int | None = None,
    timeout: float | None = None,
    on: Connection | None = None,
) -> DeviceArray:
    """Opens this user's array, or that of the user ID `owner`. Waits while it is being loaded."""
    connection = on or default_connection()
    options = _abi.OpenOptions(
        timeout_ms=_abi.milliseconds(timeout), has_owner=owner is not None, owner=owner or 0
    )
    link = connection._link
    handle = link.make(_abi.buffer_open, link.id, _abi.text(name), options)
    return _opened(connection, handle, name, owner)


class _Loading:
    """An exception cannot pass through the C library, so it waits here."""

    def __init__(self, load: Callable[[], ArrayLike], form: Form) -> None:
        self.load, self.form = load, form
        self.failure: BaseException | None = None

    def __call__(self, buffer: int, _context: int) -> int:
        try:
            values = as_numpy(self.load())
            if values.shape != self.form.shape:
                raise ValueError(f"load() gave the shape {values.shape}, not {self.form.shape}")
            data = bytes_of(values, self.form)
        except BaseException as failure:
            self.failure = failure
            return _abi.Status.CANCELLED
        return int(_abi.buffer_write(buffer, 0, data.ctypes.data, data.nbytes))


def open_or_load(
    name: str,
    shape: int | Iterable[int],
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
    link, loading = connection._link, _Loading(load, form)
    arguments = link.id, _abi.text(name), form.span, _abi.Loader(loading), None, options
    try:
        handle = link.make(_abi.buffer_open_or_load, *arguments)
    except Exception as error:
        raise loading.failure or error from None
    array = _opened(connection, handle, name, None)
    if (array.shape, array.dtype) != (form.shape, form.dtype):
        raise ValueError(f"{name!r} is published as {array}, not as {form.shape} of {form.dtype}")
    return array


def unpublish(name: str, *, on: Connection | None = None) -> None:
    """Frees the name. Those who have its array open go on using it."""
    link = (on or default_connection())._link
    link.check(_abi.buffer_unpublish(link.id, _abi.text(name)))
