"""Sizes that each replay of a sequence sets."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Mapping
from typing import Any, NoReturn, SupportsIndex


class Length:
    """A size a * n + b, where a and b are integers and n comes from Sequence.length().

    It has no value while calls are recorded, so whatever would need one raises TypeError.
    """

    __slots__ = ("_factor", "_latest", "_max_n", "_n", "_offset")

    # So that NumPy's integers leave their operators to ours.
    __array_ufunc__ = None

    def __init__(self, most: int) -> None:
        """Use Sequence.length()."""
        self._n: Length | None = None  # None in n itself
        self._max_n, self._factor, self._offset = most, 1, 0
        self._latest: int | None = None  # in n itself: what the latest replay gave it

    @property
    def most(self) -> int:
        """Its largest value."""
        return max(self._at(0), self._at(self._max_n))

    @property
    def _base(self) -> Length:
        """Its n, which is what a replay binds."""
        return self if self._n is None else self._n

    def _at(self, n: int) -> int:
        return self._factor * n + self._offset

    def _value(self, bound: Mapping[Length, int]) -> int:
        """For an n that is not among these, it goes by the latest replay."""
        n = bound.get(self._base, self._base._latest)
        if n is None:
            raise ValueError(f"{self!r} has no value until its sequence has been replayed")
        return self._at(n)

    def _with(self, factor: int, offset: int) -> Any:
        """An int if n cancels out."""
        if factor == 0:
            return offset
        length = Length(self._max_n)
        length._n, length._factor, length._offset = self._base, factor, offset
        return length

    def __add__(self, other: SupportsIndex) -> Length:
        if isinstance(other, Length) and other._base is self._base:
            factor, offset = other._factor, other._offset
        else:
            factor, offset = 0, self._integer(other)
        total: Length = self._with(self._factor + factor, self._offset + offset)
        return total

    def __mul__(self, other: SupportsIndex) -> Length:
        times = self._integer(other)
        product: Length = self._with(self._factor * times, self._offset * times)
        return product

    def __floordiv__(self, other: SupportsIndex) -> Length:
        divisor = self._integer(other)
        if self._factor % divisor or self._offset % divisor:
            self._refuse()
        quotient: Length = self._with(self._factor // divisor, self._offset // divisor)
        return quotient

    def __neg__(self) -> Length:
        return self * -1

    def __sub__(self, other: SupportsIndex) -> Length:
        return -(-self + other)

    def __rsub__(self, other: SupportsIndex) -> Length:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def _integer(self, other: SupportsIndex) -> int:
        if not isinstance(other, numbers.Integral):
            self._refuse()
        return operator.index(other)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            f"{self!r} has no value until a replay. A size may be a * n + b, for one Length n and "
            "integers a and b; its largest value is .most"
        )

    # int(), float(), range() and the rest of what takes a number all come through __index__().
    __index__ = __bool__ = __array__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def _terms(self) -> tuple[int, int, int]:
        return id(self._base), self._factor, self._offset

    def __eq__(self, other: object) -> bool:
        if isinstance(other, numbers.Number):
            self._refuse()
        return isinstance(other, Length) and self._terms() == other._terms()

    def __hash__(self) -> int:
        return hash(self._terms())

    def __repr__(self) -> str:
        factor = "" if self._factor == 1 else f"{self._factor} * "
        offset = f" {'-' if self._offset < 0 else '+'} {abs(self._offset)}" if self._offset else ""
        return f"{factor}Length({self._max_n}){offset}"


class Varying(int):
    """A Length inside a Form. Its number is the largest value, by which memory is laid out.

    It never equals a plain number, so that an axis which varies is not matched with one that does
    not. Users never see one, since arithmetic on it would silently use that largest value.
    """

    length: Length

    def __new__(cls, length: Length) -> Varying:
        size = super().__new__(cls, length.most)
        size.length = length
        return size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Varying) and self.length == other.length

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.length)

    def __repr__(self) -> str:
        return repr(self.length)


def inner_size(size: SupportsIndex) -> int:
    """A user's size as a Form holds it."""
    return Varying(size) if isinstance(size, Length) else operator.index(size)


def users_size(size: int) -> Any:
    return size.length if isinstance(size, Varying) else size


def value_of(size: int, bound: Mapping[Length, int]) -> int:
    return size.length._value(bound) if isinstance(size, Varying) else size


def lengths_among(*sizes: int) -> list[Length]:
    return [size.length for size in sizes if isinstance(size, Varying)]
