"""Arrays in the daemon's memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._connection import Connection, default_connection
from ._conversion import as_numpy, converted
from ._dtypes import INT8, DType, storable
from ._form import Form, Index, Reach, Sizes, as_shape, axis_number
from ._handles import Buffer
from ._length import inner_size, lengths_among, users_size, value_of
from ._stage import transfer


class Variable(NamedTuple):
    """Stands for the buffer that each replay of a sequence gives."""

    id: int
    sequence: object


class DeviceArray:
    """An array that stays with the daemon between calls. Its views share its memory.

    Reading it waits for the queued calls that write it, and writing it for those that use it.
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
        return math.prod(self.shape)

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
        transfer(self.connection, buffer, self._offset, data, is_write=False)
        array = view_in(data, form)
        return array if array.nbytes == data.size else array.copy()

    def mapped(self) -> NDArray[Any]:
        """The memory itself, of an array that was made with host=True."""
        if not self._memory().is_host:
            raise ValueError("only an array made with host=True is mapped; use numpy() or write()")
        return view_in(np.asarray(self._buffer), self._fixed_form(), self._offset)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def write(self, values: ArrayLike) -> None:
        """Broadcasts them into a view that has no gaps. Its type must hold them, if rounded."""
        buffer, data = self._memory(), bytes_of(values, self._fixed_form())
        transfer(self.connection, buffer, self._offset, data, is_write=True)

    def __setitem__(self, indices: Index | tuple[Index, ...], values: ArrayLike) -> None:
        view = self[indices]
        # `array[i] @= b` ends by assigning the view to itself.
        if not isinstance(values, DeviceArray) or values._place() != view._place():
            view.write(values)

    def _place(self) -> tuple[Buffer | Variable, int, Form]:
        return self._buffer, self._offset, self._form

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth value of an array of {self.size} elements is ambiguous")
        return bool(self.numpy())

    def __eq__(self, other: object) -> bool:
        """Comparing identities, as Python would, makes `amax(x) == 0` silently false."""
        if other is None:
            return False
        raise TypeError("a device array cannot be compared; compare its numpy(), or use `is`")

    __hash__ = object.__hash__

    def __matmul__(self, other: DeviceArray | ArrayLike) -> DeviceArray:
        from ._operations import matmul  # which builds on this module

        return matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> NDArray[Any]:
        from ._operations import matmul

        return matmul(other, self)

    def __imatmul__(self, other: DeviceArray | ArrayLike) -> DeviceArray:
        from ._operations import matmul, transform

        if self.dtype == INT8:
            raise TypeError("the product is int32, which @= cannot store in an array of int8")
        # A product cannot overwrite its own factor.
        product = matmul(self, other, dtype=self.dtype)
        if product.shape != self.shape:
            raise ValueError(f"@= cannot store a product of {product.shape} in {self.shape}")
        transform(product._as_reals(), out=self._as_reals())
        return self

    def _as_reals(self) -> DeviceArray:
        """Complex numbers, which transform() does not take, as a last axis of two parts."""
        if self.dtype.kind != "c":
            return self
        strides = (*(2 * stride for stride in self._form.strides), 1)
        return self._view(Form((*self._form.shape, 2), strides, np.finfo(self.dtype).dtype))

    def _refuse_in_place(self, _: object) -> NoReturn:
        """Otherwise the other operand may make a new array, and leave this one as it was."""
        raise TypeError(
            "the only in-place operator of a device array is @=; see transform(out=...)"
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = _refuse_in_place
    __ipow__ = __iand__ = __ior__ = __ixor__ = __ilshift__ = __irshift__ = _refuse_in_place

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


def bytes_of(values: ArrayLike, form: Form) -> NDArray[np.uint8]:
    """The values as the form has them in memory."""
    order = form.order()
    if not form.transposed(order).is_packed():
        raise ValueError("cannot write to a view with gaps; write to the whole array")
    spread = np.broadcast_to(converted("the data", as_numpy(values), form.dtype), form.shape)
    return np.ascontiguousarray(spread.transpose(order)).reshape(-1).view(np.uint8)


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
