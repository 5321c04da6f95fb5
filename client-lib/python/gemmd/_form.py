"""Where an array's elements lie, and the views that follow from that."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from types import EllipsisType
from typing import NamedTuple, SupportsIndex, TypeAlias

from ._dtypes import DType

Shape: TypeAlias = tuple[int, ...]
Index: TypeAlias = SupportsIndex | slice | EllipsisType | None


class Length(int):
    """A size that each replay of a sequence sets. As a number it is the most that it may be.

    It equals only itself, so that an axis which varies is never matched with one that does not.
    """

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"Length({int(self)})"


def _size(size: SupportsIndex) -> int:
    return size if isinstance(size, Length) else operator.index(size)


def as_shape(sizes: int | Iterable[int]) -> Shape:
    shape = tuple(map(_size, sizes if isinstance(sizes, Iterable) else (sizes,)))
    if any(size < 0 for size in shape):
        raise ValueError(f"the shape {shape} has a negative size")
    return shape


def axis_number(axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise ValueError(f"axis {axis} is out of bounds for an array of {rank} axes")
    return axis % rank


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
        return (last + 1) * self.dtype.itemsize if self.size else 0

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
        if result._varying_axes() != self._varying_axes():
            raise ValueError(f"reshaping {self.shape} into {shape} would not keep each Length")
        return result

    def _varying_axes(self) -> list[tuple[int, int]]:
        return [axis for axis in self.axes() if isinstance(axis[0], Length)]

    def indexed(self, indices: tuple[Index, ...]) -> tuple[Form, int]:
        """The view, and its first element."""
        old, axes, first = iter(self.axes()), [], 0
        for index in _spelt_out(indices, len(self.shape)):
            if index is None:
                axes.append((1, 0))
                continue
            size, stride = next(old)
            if isinstance(index, slice):
                start, count, step = _sliced(index, size)
                axes.append((count, stride * step))
            else:
                start = _position(index, size)
            first += start * stride
        form = self.with_axes(axes)
        return form, first if form.size else 0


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
    if not -size <= operator.index(index) < size:
        raise IndexError(f"index {index} is out of bounds for an axis of {size}")
    return operator.index(index) % size


def _sliced(index: slice, size: int) -> tuple[int, int, int]:
    """The start, the count and the step."""
    if index == slice(None):
        return 0, size, 1
    start, stop, step = index.indices(size)
    if step < 0:
        raise IndexError("a device array cannot be reversed")
    if not any(isinstance(part, Length) for part in (index.start, index.stop, index.step)):
        return start, len(range(start, stop, step)), step
    if index != slice(None, index.stop) or index.stop > size:
        raise IndexError(f"a Length serves only as [:length], of an axis of {size} that holds it")
    return 0, index.stop, 1
