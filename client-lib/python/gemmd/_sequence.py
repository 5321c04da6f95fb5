"""Calls that are recorded once, and replayed with one submit."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from ctypes import Array, c_uint64
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _abi
from ._array import DeviceArray, Variable, allocate
from ._connection import Connection, default_connection
from ._dtypes import storable
from ._form import Form, Reach, Sizes, as_shape
from ._handles import Buffer, Owned
from ._length import Length, Varying, lengths_among, value_of
from ._perform import Target
from ._queue import Queue
from ._recipe import Recipe, Request, Uses, Values
from ._stage import submit_and_wait

# A DeviceArray for each placeholder, and a number for each Length.
Bindings: TypeAlias = Mapping[Any, DeviceArray | int]

_MAX_PREPARED = 512


class _Replay(NamedTuple):
    """What is submitted for some bindings, once they have been checked."""

    handle: Owned
    args: Array[_abi.Arg]
    buffers: list[tuple[Buffer, bool]]
    lengths: dict[Length, int]


class Sequence(Target):
    """Pass it as the `on` of each operation to record. The first replay ends the recording.

    It keeps the arrays that the calls use, and each replay reads what they hold by then.
    """

    def __init__(self, on: Connection | None = None) -> None:
        self.connection = on or default_connection()
        self._identity = object()
        # The daemon does no arithmetic, so each a * n + b that a call uses is a variable too.
        self._variables: dict[DeviceArray | Length, int] = {}
        self._used: set[int] = set()  # the variables of the recorded requests
        self._needed: dict[DeviceArray | Length, None] = {}  # the keys that a replay binds
        self._reaches: set[Reach] = set()
        self._requests: list[Request] = []
        self._plans: list[Owned] = []  # those that groups name among their arguments
        self._is_written: dict[Buffer | Variable, bool] = {}  # for all that the calls use
        self._temporaries: list[Buffer] = []
        self._handle: Owned | None = None
        self._prepared: dict[tuple[Any, ...], _Replay] = {}  # by the lengths' values

    def _next_variable(self) -> int:
        self._check_recording()
        if len(self._variables) == _abi.MAX_VARIABLES:
            raise ValueError(
                f"a sequence has at most {_abi.MAX_VARIABLES} placeholders and lengths, counting "
                "each a * n + b that a call uses"
            )
        return len(self._variables)

    def _check_recording(self) -> None:
        if self._handle:
            raise ValueError("the sequence has been replayed, and so can no longer change")

    def length(self, most: int) -> Length:
        """A size that each replay sets, for a placeholder's shape or as `array[:length]`."""
        if operator.index(most) < 1:
            raise ValueError(f"most is {most} but must be 1 or more")
        length = Length(operator.index(most))
        self._variables[length] = self._next_variable()
        return length

    def placeholder(self, shape: Sizes, dtype: DTypeLike = np.float32) -> DeviceArray:
        """Stands for an input or output that each replay gives, in C's order."""
        form = Form.packed(as_shape(shape), storable(dtype))
        if form.span >= 2**64:
            raise ValueError(f"an array of {form.span} bytes is too large")
        self._check_own(lengths_among(*form.shape))
        variable = Variable(self._next_variable(), self._identity)
        array = DeviceArray(self.connection, variable, form)
        self._variables[array] = variable.id
        return array

    def temporary(self, shape: Sizes, dtype: DTypeLike = np.float32) -> DeviceArray:
        """For a result between two calls. What it holds before and after a replay is undefined.

        Replays whose products work on temporaries can run as one with other processes' replays.
        """
        self._check_recording()
        form = Form.packed(as_shape(shape), storable(dtype))
        self._check_own(lengths_among(*form.shape))
        array = allocate(self.connection, form)
        self._temporaries.append(array._memory())
        return array

    def _owns(self, length: Length) -> bool:
        return length._base in self._variables

    def _check_own(self, lengths: list[Length]) -> None:
        for length in lengths:
            if not self._owns(length):
                raise ValueError(f"{length!r} belongs to another sequence")

    def _number_of(self, length: Length) -> int:
        if length not in self._variables:
            self._variables[length] = self._next_variable()
        return self._variables[length]

    def _accept(self, recipe: Recipe, values: Values) -> None:
        self._append(self._requests_of(recipe, values), recipe.uses(values))

    def _requests_of(self, recipe: Recipe, values: Values) -> list[Request]:
        self._check_recording()
        arrays = [value for value in values if value is not None]
        self._check_own([x for array in arrays for x in lengths_among(*array._form.shape)])
        sizes = [
            _abi.Arg(_abi.ARG_VARIABLE, _abi.SIZES[name], self._number_of(length), 1)
            for name, length in recipe.lengths.items()
        ]
        try:
            for i, arg, distance in recipe.device_args:
                self._point_at(arg, values[i], distance)
            recorded = [(_abi.Arg * (len(x) + len(sizes)))(*x, *sizes) for x in recipe.requests]
        finally:
            for _, arg, _ in recipe.device_args:
                arg.kind = _abi.ARG_OPERAND
        return [(recipe.plan(), args) for args in recorded]

    def _append(self, requests: list[Request], uses: Uses) -> None:
        self._check_recording()
        self._requests += requests
        self._used |= {
            x.buffer for _, args in requests for x in args if x.kind == _abi.ARG_VARIABLE
        }
        for array, is_written in uses:
            self._note_needs(array)
            self._is_written[array._buffer] = is_written or self._is_written.get(
                array._buffer, False
            )

    def _note_needs(self, array: DeviceArray) -> None:
        """A fixed slice of another sequence's result depends on no binding of this one's."""
        reaches = [x for x in array._reaches if all(map(self._owns, lengths_among(*x)))]
        self._reaches.update(x for x in reaches if x.stop != x.size)
        sizes = [*array._form.shape, *(size for reach in reaches for size in reach)]
        if isinstance(array._buffer, Variable):
            whole = next(x for x, number in self._variables.items() if number == array._buffer.id)
            assert isinstance(whole, DeviceArray)
            self._needed[whole] = None
            sizes += whole._form.shape
        self._needed.update((length._base, None) for length in lengths_among(*sizes))

    def _point_at(self, arg: _abi.Arg, array: DeviceArray, distance: int) -> None:
        if isinstance(array._buffer, Variable):
            if array._buffer.sequence is not self._identity:
                raise ValueError("a placeholder belongs to another sequence")
            arg.kind = _abi.ARG_VARIABLE
        arg.buffer, arg.value = array._buffer.id, array._offset + distance

    def _finish(self) -> Owned:
        link = self.connection._link
        requests = (_abi.Request * len(self._requests))(
            *(_abi.Request(plan.id, args, len(args)) for plan, args in self._requests)
        )
        handle = Owned(link, _abi.sequence_destroy)
        temporaries = (c_uint64 * len(self._temporaries))(*(x.id for x in self._temporaries))
        self._handle = handle.make(
            _abi.sequence_create, link.id, requests, len(requests), temporaries, len(temporaries)
        )
        return self._handle

    def _check_keys(self, bindings: Bindings) -> None:
        if bindings.keys() == self._needed.keys():
            return
        for key in bindings:
            if key not in self._variables or (isinstance(key, Length) and key != key._base):
                raise ValueError(
                    f"bindings has the key {key!r}, which is no placeholder or Length that this "
                    "sequence made"
                )
            if key not in self._needed:
                raise ValueError(f"bindings has {key!r}, but no recorded call uses it")
        missing = next(key for key in self._needed if key not in bindings)
        raise ValueError(f"bindings has nothing for {missing!r}")

    def _bound_lengths(self, bindings: Bindings) -> dict[Length, int]:
        bound = {n: _length_value(n, x) for n, x in bindings.items() if isinstance(n, Length)}
        for reach in self._reaches:
            stop, size = (value_of(x, bound) for x in reach)
            if stop > size:
                raise ValueError(
                    f"a view takes {stop} elements of an axis of {reach.size!r}, which has {size} "
                    "in this replay"
                )
        return bound

    def _binding(
        self, variable: DeviceArray | Length, bindings: Bindings, bound: dict[Length, int]
    ) -> _abi.Arg:
        number = self._variables[variable]
        if isinstance(variable, Length):
            if (size := variable._value(bound)) < 0:
                raise ValueError(f"{variable!r} would be {size}, but a size cannot be negative")
            return _abi.Arg(_abi.ARG_SIZE, number, 0, size)
        value = bindings[variable]
        if not isinstance(value, DeviceArray) or value.connection is not self.connection:
            raise TypeError("a placeholder takes a DeviceArray of the sequence's connection")
        _check_fit(value._form, variable._form, bound)
        return _abi.Arg(_abi.ARG_OPERAND, number, value._memory().id, value._offset)

    def _buffers(self, bindings: Bindings) -> list[tuple[Buffer, bool]]:
        """Those that a replay uses, each with whether it is written."""
        given: dict[Any, Any] = {
            x._buffer: value for x, value in bindings.items() if isinstance(x, DeviceArray)
        }
        return [
            (memory if isinstance(memory, Buffer) else given[memory]._memory(), is_written)
            for memory, is_written in self._is_written.items()
        ]

    def _prepare(self, bindings: Bindings) -> _Replay:
        """A model binds the same few lengths again and again, so the checks of those are kept."""
        values = tuple(bindings.values())
        has_only_lengths = all(type(x) is int for x in values)
        known = self._prepared.get(values) if has_only_lengths else None
        if known and bindings == known.lengths:
            return known
        self._check_keys(bindings)
        bound = self._bound_lengths(bindings)
        given = [
            self._binding(x, bindings, bound) for x, n in self._variables.items() if n in self._used
        ]
        handle, args = self._handle or self._finish(), (_abi.Arg * len(given))(*given)
        replay = _Replay(handle, args, self._buffers(bindings), bound)
        if has_only_lengths:  # so that it keeps no placeholder's array alive
            if len(self._prepared) == _MAX_PREPARED:
                self._prepared.clear()
            self._prepared[values] = replay
        return replay

    def replay(self, bindings: Bindings | None = None, *, on: Queue | None = None) -> None:
        """Waits for the end, unless it is given to a queue."""
        handle, args, buffers, bound = self._prepare(bindings or {})
        if on is None:
            submit_and_wait(self.connection, _abi.replay, handle, args, buffers)
        elif on.connection is self.connection:
            on._submit_using(_abi.replay, handle, args, buffers)
        else:
            raise ValueError("the queue belongs to another connection")
        for length, value in bound.items():
            length._latest = value


def _length_value(length: Length, given: Any) -> int:
    value = operator.index(given)
    if not 0 <= value <= length.most:
        raise ValueError(f"{length!r} cannot be {value}")
    return value


def _check_fit(given: Form, wanted: Form, bound: dict[Length, int]) -> None:
    """An axis that varies need only hold this replay's length."""
    if given == wanted:
        return
    has_room = len(given.shape) == len(wanted.shape) and all(
        value_of(size, bound) >= value_of(need, bound)
        if isinstance(need, Varying)
        else size == need
        for size, need in zip(given.shape, wanted.shape, strict=True)
    )
    if not has_room or given.dtype != wanted.dtype or not given.lies_like(wanted):
        raise ValueError(
            f"an array of {given.dtype} with the shape {given.shape} and strides {given.strides} "
            f"does not fit a placeholder of {wanted.dtype}, {wanted.shape} and {wanted.strides}"
        )
