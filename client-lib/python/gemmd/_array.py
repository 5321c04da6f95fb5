"""Arrays in the daemon's memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._connection import Connection, default_connection
from ._dtypes import DType, as_numpy, storable
from ._form import Form, Index, Reach, Sizes, as_shape, axis_number
from ._handles import Buffer
from ._length import inner_size, lengths_among, users_size, value_of


class Variable(NamedTuple):
    """Stands for the buffer that each replay of a sequence gives."""

    id: int
    sequence: object


class DeviceArray:
    """An array that stays with the daemon between calls. Its views share its memory.

    Reading and writing it wait for no queue: first wait for the requests that use it.
    """

    __slots__ = ("_buffer", "_form", "_offset", "_reaches", "_reopen", "connection")

    # So that NumPy's operators leave it to ours, and do not fetch it unasked.
    __array_ufunc__ = None

    def __init__(
        self,
        connection: Connection,
        buffer: Buffer | Variable,
        form: Form,
        offset: int = 0,
        reopen: Callable[[], DeviceArray] | None = None,
    ) -> None:
        """Use zeros(), to_device() or publish()."""
        self.connection = connection
        self._buffer, self._form, self._offset = buffer, form, offset
        self._reopen = reopen  # opens the whole of a published one, in any process
        self._reaches: tuple[Reach, ...] = ()

    @property
    def shape(self) -> tuple[Any, ...]:
        """Each size is an int, or a Length."""
        return tuple(map(users_size, self._form.shape))

    @property
    def dtype(self) -> DType:
        return self._form.dtype

    @property
    def ndim(self) -> int:
        return len(self._form.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)  # type: ignore[no-any-return]

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[DeviceArray]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    def _view(self, form: Form, byte_offset: int = 0, reaches: Iterable[Reach] = ()) -> DeviceArray:
        offset = self._offset + byte_offset
        view = DeviceArray(self.connection, self._buffer, form, offset, self._reopen)
        view._reaches = (*self._reaches, *reaches)
        return view

    def __getitem__(self, indices: Index | tuple[Index, ...]) -> DeviceArray:
        indices = indices if isinstance(indices, tuple) else (indices,)
        form, first, reaches = self._form.indexed(indices)
        return self._view(form, first * self.dtype.itemsize, reaches)

    def transpose(self, *axes: int | Iterable[int]) -> DeviceArray:
        order = [axis_number(axis, self.ndim) for axis in _flattened(axes)]
        if order and sorted(order) != list(range(self.ndim)):
            raise ValueError(f"{order} must name each of the {self.ndim} axes once")
        return self._view(self._form.transposed(order or reversed(range(self.ndim))))

    @property
    def T(self) -> DeviceArray:
        return self.transpose()

    @property
    def mT(self) -> DeviceArray:
        """The transpose of each matrix in the last two axes."""
        return self.transpose(*range(self.ndim - 2), -1, -2)

    def reshape(self, *shape: Sizes) -> DeviceArray:
        """Raises ValueError where NumPy would copy. One size may be -1."""
        sizes = [inner_size(size) for size in _flattened(shape)]
        if sizes.count(-1) == 1 and (others := -math.prod(sizes)):
            takes_length = len(lengths_among(*self._form.shape)) == 1 and not lengths_among(*sizes)
            whole = self.size if takes_length else self._form.size
            sizes[sizes.index(-1)] = inner_size(whole // others)
        return self._view(self._form.reshaped(as_shape(map(users_size, sizes))))

    def _fixed_form(self) -> Form:
        if lengths_among(*self._form.shape):
            raise ValueError(
                f"the shape {self.shape} has a Length; first take a slice whose sizes are numbers"
            )
        return self._form

    def _latest_form(self) -> Form:
        """With each Length as the latest replay had it."""
        if not lengths_among(*self._form.shape):
            return self._form
        return self._form._replace(shape=tuple(max(0, value_of(n, {})) for n in self._form.shape))

    def _memory(self) -> Buffer:
        if isinstance(self._buffer, Variable):
            raise ValueError("a placeholder has no data; it serves only in its own sequence")
        return self._buffer

    def numpy(self) -> NDArray[Any]:
        """A copy. An axis that is a Length has the size that the latest replay gave it."""
        buffer, form = self._memory(), self._latest_form()
        data = np.empty(form.span, np.uint8)
        buffer.link.check(_abi.buffer_read(buffer.id, self._offset, data.ctypes.data, data.size))
        array = view_in(data, form)
        return array if array.nbytes == data.size else array.copy()

    def mapped(self) -> NDArray[Any]:
        """The memory itself, of an array that was made with host=True."""
        if self._memory().info().kind != _abi.HOST_BUFFER:
            raise ValueError("only an array made with host=True is mapped; use numpy() or write()")
        return view_in(np.asarray(self._buffer), self._fixed_form(), self._offset)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def write(self, values: ArrayLike) -> None:
        """As `array[...] = values` does in NumPy, for a view that has no gaps."""
        buffer = self._memory()
        data = bytes_of(values, self._fixed_form())
        buffer.link.check(_abi.buffer_write(buffer.id, self._offset, data.ctypes.data, data.nbytes))

    def __matmul__(self, other: DeviceArray | ArrayLike) -> DeviceArray:
        from ._operations import matmul  # which builds on this module

        return matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> NDArray[Any]:
        from ._operations import matmul

        return matmul(other, self)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._reopen is None:
            raise TypeError("only a published array can be pickled; publish it, or send numpy()")
        return _unpickle, (self._reopen, self._fixed_form(), self._offset)


def _unpickle(reopen: Callable[[], DeviceArray], form: Form, offset: int) -> DeviceArray:
    return reopen()._view(form, offset)


def _flattened(numbers: tuple[Sizes, ...]) -> list[SupportsIndex]:
    """Both f(1, 2) and f((1, 2))."""
    return [n for item in numbers for n in (item if isinstance(item, Iterable) else (item,))]


def view_in(data: NDArray[np.uint8], form: Form, offset: int = 0) -> NDArray[Any]:
    strides = tuple(stride * form.dtype.itemsize for stride in form.strides)
    return np.ndarray(form.shape, form.dtype, data, offset, strides)


def bytes_of(values: ArrayLike, form: Form) -> NDArray[Any]:
    """A contiguous array that holds the values as the form has them."""
    order = form.order()
    if not form.transposed(order).is_packed():
        raise ValueError("cannot write to a view with gaps; write to the whole array")
    spread = np.broadcast_to(as_numpy(values), form.shape)
    return np.ascontiguousarray(spread.transpose(order), form.dtype)


def allocate(connection: Connection, form: Form, kind: int = _abi.DEVICE_BUFFER) -> DeviceArray:
    return DeviceArray(connection, Buffer.create(connection._link, kind, form.span), form)


def zeros(
    shape: Sizes,
    dtype: DTypeLike = np.float32,
    *,
    host: bool = False,
    on: Connection | None = None,
) -> DeviceArray:
    """With `host`, it lies in memory that this process shares with the daemon: see mapped()."""
    form = Form.packed(as_shape(shape), storable(dtype))
    kind = _abi.HOST_BUFFER if host else _abi.DEVICE_BUFFER
    return allocate(on or default_connection(), form, kind)


def to_device(
    values: ArrayLike, dtype: DTypeLike | None = None, *, on: Connection | None = None
) -> DeviceArray:
    """A copy, in C's order."""
    source = as_numpy(values)
    array = zeros(source.shape, source.dtype if dtype is None else dtype, on=on)
    array.write(source)
    return array
