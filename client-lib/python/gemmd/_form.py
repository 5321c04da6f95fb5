"""Where an array's elements lie, and the views that follow from that."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from types import EllipsisType
from typing import NamedTuple, SupportsIndex, TypeAlias

from ._dtypes import DType, bits_of
from ._length import Length, Varying, inner_size

Shape: TypeAlias = tuple[int, ...]
Index: TypeAlias = SupportsIndex | slice | EllipsisType | None
Sizes: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


class Reach(NamedTuple):
    """How far a view goes along an axis whose size varies. Each replay checks that it fits."""

    stop: int
    size: int


def as_shape(sizes: Sizes) -> Shape:
    shape = tuple(map(inner_size, sizes if isinstance(sizes, Iterable) else (sizes,)))
    if any(size < 0 for size in shape):
        raise ValueError(f"the shape {shape} has a negative size")
    if any(size >= 2**63 for size in shape):
        raise ValueError(f"the shape {shape} is too large")
    return shape


def axis_number(axis: SupportsIndex, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise ValueError(f"axis {axis} is out of bounds for an array of {rank} axes")
    return operator.index(axis) % rank


def broadcast_shapes(a: Shape, b: Shape) -> Shape | None:
    a, b = (1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b
    if any(x != y and x != 1 and y != 1 for x, y in zip(a, b, strict=True)):
        return None
    return tuple(y if x == 1 else x for x, y in zip(a, b, strict=True))


class Form(NamedTuple):
    shape: Shape
    strides: Shape  # in elements
    dtype: DType

    @classmethod
    def packed(cls, shape: Shape, dtype: DType, order: Iterable[int] | None = None) -> Form:
        """`order` lists the axes from the outermost in."""
        strides, stride = [0] * len(shape), 1
        for axis in reversed(range(len(shape)) if order is None else list(order)):
            strides[axis] = stride
            stride *= max(shape[axis], 1)
        return cls(shape, tuple(strides), dtype)

    @property
    def size(self) -> int:
        return math.prod(map(int, self.shape))

    @property
    def span(self) -> int:
        """The bytes from the first element to the end of the last."""
        last = sum((size - 1) * stride for size, stride in self.axes())
        return -(-(last + 1) * bits_of(self.dtype) // 8) if self.size else 0

    def axes(self) -> list[tuple[int, int]]:
        return list(zip(self.shape, self.strides, strict=True))

    def with_axes(self, axes: Iterable[tuple[int, int]]) -> Form:
        pairs = list(axes)
        return Form(tuple(p[0] for p in pairs), tuple(p[1] for p in pairs), self.dtype)

    def order(self) -> list[int]:
        return sorted(range(len(self.shape)), key=lambda axis: -self.strides[axis])

    def is_packed(self) -> bool:
        """Whether it has no gaps and lies in C's order."""
        return self.lies_like(Form.packed(self.shape, self.dtype))

    def lies_like(self, other: Form) -> bool:
        """Whether the strides that it uses are the other's."""
        axes = zip(self.shape, self.strides, other.strides, strict=True)
        return self.size == 0 or all(size <= 1 or ours == theirs for size, ours, theirs in axes)

    def transposed(self, order: Iterable[int]) -> Form:
        axes = self.axes()
        return self.with_axes(axes[axis] for axis in order)

    def with_new_axis(self, place: int) -> Form:
        axes = self.axes()
        axes.insert(place, (1, 0))
        return self.with_axes(axes)

    def broadcast(self, shape: Shape) -> Form:
        axes = [(1, 0)] * (len(shape) - len(self.shape)) + self.axes()
        return Form(shape, tuple(0 if size == 1 else stride for size, stride in axes), self.dtype)

    def reshaped(self, shape: Shape) -> Form:
        """Each new axis is cut from a run of old ones that has no gap."""
        if math.prod(shape) != self.size:
            raise ValueError(f"cannot reshape {self.shape} into {shape}")
        if self.size == 0:
            return Form.packed(shape, self.dtype)
        old = [axis for axis in self.axes() if axis[0] > 1]
        strides, left, stride = [], 1, 1
        for size in reversed(shape):
            while left % size and old and (left == 1 or old[-1][1] == left * stride):
                stride = old[-1][1] if left == 1 else stride
                left *= old.pop()[0]
            if left % size:
                raise ValueError(f"reshaping this {self.shape} into {shape} would need a copy")
            strides.append(stride)
            left, stride = left // size, stride * size
        result = Form(shape, tuple(reversed(strides)), self.dtype)
        if result._varying_extents() != self._varying_extents():
            raise ValueError(f"reshaping {self.shape} into {shape} would not keep each Length")
        return result

    def reinterpreted(self, dtype: DType) -> Form:
        """The same bits as another type. If its width differs, so does the last axis's size."""
        old, new = bits_of(self.dtype), bits_of(dtype)
        if old == new:
            return self._replace(dtype=dtype)
        *outer, (size, step) = self.axes() or [(0, 0)]
        runs = size, *(stride for count, stride in outer if count > 1)
        if step != 1 or isinstance(size, Varying) or any(run * old % new for run in runs):
            raise ValueError(
                f"to view {self.shape} of {self.dtype} as {dtype}, its last axis must be "
                "contiguous and hold a whole number of the new elements"
            )
        axes = [(count, stride * old // new) for count, stride in outer]
        return self.with_axes([*axes, (size * old // new, 1)])._replace(dtype=dtype)

    def _varying_extents(self) -> list[Length]:
        """For each axis that varies, the elements in it and in the axes after it."""
        return [
            size.length * math.prod(self.shape[axis + 1 :])
            for axis, size in enumerate(self.shape)
            if isinstance(size, Varying)
        ]

    def indexed(self, indices: tuple[Index, ...]) -> tuple[Form, int, list[Reach]]:
        """The view, its first element, and what it assumes of the sizes that vary."""
        old, axes, first, reaches = iter(self.axes()), [], 0, []
        for index in _spelt_out(indices, len(self.shape)):
            if index is None:
                axes.append((1, 0))
                continue
            size, stride = next(old)
            if isinstance(index, slice):
                start, count, step, stop = _sliced(index, size)
                axes.append((count, stride * step))
            else:
                start = _position(index, size)
                stop = start + 1
            first += start * stride
            if isinstance(size, Varying):
                reaches.append(Reach(stop, size))
        form = self.with_axes(axes)
        return form, first if form.size else 0, reaches


def _spelt_out(indices: tuple[Index, ...], rank: int) -> list[SupportsIndex | slice | None]:
    given = [index for index in indices if not isinstance(index, EllipsisType)]
    gaps = [place for place, index in enumerate(indices) if index is Ellipsis] or [len(given)]
    missing = rank - sum(index is not None for index in given)
    if missing < 0 or len(gaps) > 1:
        raise IndexError(f"too many indices for an array of {rank} axes")
    return [*given[: gaps[0]], *[slice(None)] * missing, *given[gaps[0] :]]


def _position(index: SupportsIndex, size: int) -> int:
    if isinstance(index, bool | Length):
        raise IndexError(f"{index!r} cannot be an index")
    if isinstance(index, list) or getattr(index, "ndim", 0) > 0:
        raise TypeError("an index cannot be a list or array; use gemmd.gather() or gemmd.where()")
    if not -size <= operator.index(index) < size:
        raise IndexError(f"index {index} is out of bounds for an axis of {size}")
    if isinstance(size, Varying) and operator.index(index) < 0:
        raise IndexError(f"index {index} counts from the end of an axis of {size!r}, which moves")
    return operator.index(index) % size


class _Slice(NamedTuple):
    start: int
    size: int
    step: int
    stop: int


def _sliced(index: slice, size: int) -> _Slice:
    if any(isinstance(part, Length) for part in (index.start, index.stop, index.step)):
        return _sliced_to_length(index, size)
    start, stop, step = index.indices(size)
    if step < 0:
        raise IndexError("a device array cannot be reversed")
    fixed = _Slice(start, len(range(start, stop, step)), step, stop)
    if not isinstance(size, Varying):
        return fixed
    follows_the_end = index.stop is None or not 0 <= index.stop <= size
    if (index.start or 0) < 0 or (follows_the_end and step != 1):
        raise IndexError(
            f"a slice of an axis of {size!r} cannot start from its end, nor run to it in steps"
        )
    if not follows_the_end:
        return fixed
    return _Slice(start, Varying(size.length - (size - fixed.size)), 1, size)


def _sliced_to_length(index: slice, size: int) -> _Slice:
    defaults = (index.start, 0), (index.step, 1)
    if any(isinstance(part, Length) or part not in (None, usual) for part, usual in defaults):
        raise IndexError("a Length serves only as [:length]; slice twice, as in [1:][:length]")
    stop = Varying(index.stop)
    if not 0 < stop <= size:
        raise IndexError(
            f"the largest value of {stop!r} is {int(stop)}, but must be from 1 to the axis's "
            f"{int(size)}"
        )
    return _Slice(0, stop, 1, stop)
