"""Arrays in the daemon's memory."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._connection import Connection, default_connection
from ._conversion import always_fits, as_numpy, converted
from ._dlpack import CPU_DEVICE, to_capsule
from ._dtypes import (
    BOOL,
    INT8,
    INT64,
    DType,
    bits_of,
    byte_offset,
    is_exponent_only,
    is_stored,
    is_sub_byte,
    storable,
    widened,
)
from ._form import Form, Index, Reach, Shape, Sizes, as_shape, axis_number, broadcast_shapes
from ._handles import Buffer
from ._length import inner_size, lengths_among, users_size, value_of
from ._operators import Operators
from ._stage import transfer
from ._sub_byte import pack, unpack


class Variable(NamedTuple):
    """Stands for the buffer that each replay of a sequence gives."""

    id: int
    sequence: object


class DeviceArray(Operators):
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
        bits = bits_of(self.dtype)
        return -(-self.size * bits // 8) if bits < 8 else self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[DeviceArray]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    def _view(self, form: Form, distance: int = 0, reaches: Iterable[Reach] = ()) -> DeviceArray:
        offset = self._offset + distance
        view = DeviceArray(self.connection, self._buffer, form, offset, self._reopen)
        view._reaches = (*self._reaches, *reaches)
        return view

    def __getitem__(self, indices: Index | tuple[Index, ...]) -> DeviceArray:
        indices = indices if isinstance(indices, tuple) else (indices,)
        form, first, reaches = self._form.indexed(indices)
        return self._view(form, byte_offset(first, self.dtype), reaches)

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

    def view(self, dtype: DTypeLike) -> DeviceArray:
        """The same bits as another type, such as bytes as twice as many of FP4."""
        form = self._form.reinterpreted(storable(dtype))
        if self._offset % form.dtype.itemsize:
            raise ValueError(f"a view of {form.dtype} cannot start at byte {self._offset}")
        return self._view(form)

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
        array = values_in(data, form)
        return array if array.nbytes == data.size else array.copy()

    def mapped(self) -> NDArray[Any]:
        """The memory itself, of an array that was made with host=True."""
        if not self._memory().is_host:
            raise ValueError("only an array made with host=True is mapped; use numpy() or write()")
        if is_sub_byte(self.dtype):
            raise ValueError(f"NumPy cannot map {self.dtype}, which is packed; use numpy()")
        return view_in(np.asarray(self._buffer), self._fixed_form(), self._offset)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        """This process has no GPU context, so what it exports is in its own memory."""
        return CPU_DEVICE

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory of an array that was made with host=True, and copies any other."""
        if stream is not None or dl_device not in (None, CPU_DEVICE):
            raise BufferError("a device array is exported only to the CPU, and with no stream")
        if self._memory().is_host and not copy:
            self._memory().await_queues(is_write=True)
            return to_capsule(self.mapped(), max_version)
        if copy is False:
            raise BufferError("only an array made with host=True is exported without a copy")
        return to_capsule(self.numpy(), max_version)

    def write(self, values: DeviceArray | ArrayLike) -> None:
        """Broadcasts them into the view. Its type must hold them, if rounded."""
        form = self._fixed_form()
        if isinstance(values, DeviceArray) and self._takes_unchecked(values):
            source = values._view(values._latest_form())
            self._copy_from(source.reshape(_assigned_shape(source.shape, form.shape)))
            return
        values = as_numpy(values)
        values = values.reshape(_assigned_shape(values.shape, form.shape))
        if form.transposed(form.order()).is_packed():
            self._write_bytes(bytes_of(values, form))
        else:
            # The daemon would broadcast element by element, but can store only whole bytes.
            if is_sub_byte(self.dtype):
                values = np.broadcast_to(values, form.shape)
            self._copy_from(to_device(values, self.dtype, on=self.connection))

    def _takes_unchecked(self, source: DeviceArray) -> bool:
        """Whether the daemon can copy it here, with no value that might be out of range."""
        types = source.dtype, self.dtype
        return (
            source.connection is self.connection
            and all(is_stored(x.name) and widened(x) == x and not is_sub_byte(x) for x in types)
            and (source.dtype.kind == "c") == (self.dtype.kind == "c")
            and always_fits(*types)
        )

    def _write_bytes(self, data: NDArray[np.uint8]) -> None:
        buffer = self._memory()
        if own_bits := self._form.size * bits_of(self.dtype) % 8:
            # The rest of the last byte belongs to the next element.
            last = np.empty(1, np.uint8)
            transfer(self.connection, buffer, self._offset + data.size - 1, last, is_write=False)
            data[-1:] |= last >> own_bits << own_bits
        transfer(self.connection, buffer, self._offset, data, is_write=True)

    def _copy_from(self, source: DeviceArray) -> None:
        from ._operations import elementwise, transform  # which build on this module

        source, target = source._as_reals(), self._as_reals()
        copy: Callable[..., DeviceArray] = transform
        if {source.dtype, target.dtype} & {INT64, BOOL}:
            copy = functools.partial(elementwise, "copy")
        if source._memory() is self._memory():
            source = copy(source)  # since the two may overlap
        copy(source._view(source._form.broadcast(target._form.shape)), out=target)

    def __setitem__(
        self, indices: Index | tuple[Index, ...], values: DeviceArray | ArrayLike
    ) -> None:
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

    def __matmul__(self, other: DeviceArray | ArrayLike) -> DeviceArray:
        from ._operations import matmul

        return matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> NDArray[Any]:
        from ._operations import matmul

        return matmul(other, self)

    def __imatmul__(self, other: DeviceArray | ArrayLike) -> DeviceArray:
        from ._operations import matmul

        if self.dtype == INT8:
            raise TypeError("the product is int32, which @= cannot store in an array of int8")
        # A product cannot overwrite its own factor.
        product = matmul(self, other, dtype=self.dtype)
        if product.shape != self.shape:
            raise ValueError(f"@= cannot store a product of {product.shape} in {self.shape}")
        self._copy_from(product)
        return self

    def _as_reals(self) -> DeviceArray:
        """For transform(): MX scales as bytes, and complex numbers as a last axis of two parts."""
        if is_exponent_only(self.dtype):
            return self.view(INT8)
        if self.dtype.kind != "c":
            return self
        strides = (*(2 * stride for stride in self._form.strides), 1)
        return self._view(Form((*self._form.shape, 2), strides, np.finfo(self.dtype).dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._reopen is None:
            raise TypeError("only a published array can be pickled; publish it, or send numpy()")
        return _unpickle, (self._reopen, self._fixed_form(), self._offset)


def _unpickle(reopen: Callable[[], DeviceArray], form: Form, offset: int) -> DeviceArray:
    return reopen()._view(form, offset)


def _assigned_shape(given: Shape, target: Shape) -> Shape:
    """Without the extra leading axes of one element, which NumPy's assignment also drops."""
    shape = given
    while len(shape) > len(target) and shape[0] == 1:
        shape = shape[1:]
    if broadcast_shapes(shape, target) != target:
        raise ValueError(f"cannot broadcast {given} into the shape {target}")
    return shape


def _flattened(numbers: tuple[Sizes, ...]) -> list[SupportsIndex]:
    """Both f(1, 2) and f((1, 2))."""
    return [n for item in numbers for n in (item if isinstance(item, Iterable) else (item,))]


def view_in(data: NDArray[np.uint8], form: Form, offset: int = 0) -> NDArray[Any]:
    strides = tuple(stride * form.dtype.itemsize for stride in form.strides)
    return np.ndarray(form.shape, form.dtype, data, offset, strides)


def values_in(data: NDArray[np.uint8], form: Form) -> NDArray[Any]:
    """As view_in(), but types of under 8 bits are unpacked into a copy."""
    return view_in(unpack(data, bits_of(form.dtype)) if is_sub_byte(form.dtype) else data, form)


def bytes_of(values: ArrayLike, form: Form) -> NDArray[np.uint8]:
    """The values as the form, which has no gaps, has them in memory."""
    spread = np.broadcast_to(converted("the data", as_numpy(values), form.dtype), form.shape)
    data = np.ascontiguousarray(spread.transpose(form.order())).reshape(-1).view(np.uint8)
    return pack(data, bits_of(form.dtype)) if is_sub_byte(form.dtype) else data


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
