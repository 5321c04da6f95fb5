"""Calls that are recorded once, and replayed with one submit."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from ctypes import Array
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _abi
from ._array import DeviceArray, Variable
from ._connection import Connection, default_connection
from ._dtypes import storable
from ._form import Form, Length, as_shape
from ._handles import Owned
from ._perform import Target
from ._queue import Event, Queue, make_queue
from ._recipe import Recipe, Values

# A DeviceArray for each placeholder, and a number for each Length.
Bindings: TypeAlias = Mapping[Any, DeviceArray | int]


class Sequence(Target):
    """Pass it as the `on` of each operation to record. The first replay ends the recording.

    It keeps the arrays that the calls use, and each replay reads what they hold by then.
    """

    def __init__(self, on: Connection | None = None) -> None:
        self.connection = on or default_connection()
        self._identity = object()
        self._variables: dict[DeviceArray | Length, int] = {}
        self._used: set[int] = set()
        self._requests: list[tuple[Owned, Array[_abi.Arg]]] = []
        self._arrays: list[DeviceArray] = []
        self._handle: Owned | None = None

    def _next_variable(self) -> int:
        self._check_recording()
        if len(self._variables) == _abi.MAX_VARIABLES:
            raise ValueError(
                f"a sequence has at most {_abi.MAX_VARIABLES} placeholders and lengths"
            )
        return len(self._variables)

    def _check_recording(self) -> None:
        if self._handle:
            raise ValueError("the sequence has been replayed, and so can no longer change")

    def length(self, most: int) -> Length:
        """A size that each replay sets, for a placeholder's shape or as `array[:length]`."""
        if operator.index(most) < 1:
            raise ValueError(f"most is {most} but must be 1 or more")
        length = Length(most)
        self._variables[length] = self._next_variable()
        return length

    def placeholder(self, shape: int | Iterable[int], dtype: DTypeLike = np.float32) -> DeviceArray:
        """Stands for an input or output that each replay gives, in C's order."""
        variable = Variable(self._next_variable(), self._identity)
        array = DeviceArray(
            self.connection, variable, Form.packed(as_shape(shape), storable(dtype))
        )
        self._variables[array] = variable.id
        return array

    def _number_of(self, length: Length) -> int:
        if length not in self._variables:
            raise ValueError(f"{length!r} belongs to another sequence")
        return self._variables[length]

    def _accept(self, recipe: Recipe, values: Values) -> None:
        self._check_recording()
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
        self._requests += [(recipe.plan(), args) for args in recorded]
        self._arrays += [value for value in values if value is not None]
        self._used |= {x.buffer for args in recorded for x in args if x.kind == _abi.ARG_VARIABLE}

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
        handle = link.make(_abi.sequence_create, link.id, requests, len(requests))
        self._handle = Owned(link, handle, _abi.sequence_destroy)
        return self._handle

    def _binding(self, variable: DeviceArray | Length, bindings: Bindings) -> _abi.Arg:
        number, value = self._variables[variable], _bound(variable, bindings)
        if isinstance(variable, Length):
            if not 0 <= operator.index(value) <= variable:
                raise ValueError(f"{variable!r} cannot be {value}")
            return _abi.Arg(_abi.ARG_SIZE, number, 0, value)
        if not isinstance(value, DeviceArray) or value.connection is not self.connection:
            raise TypeError("a placeholder takes a DeviceArray of the sequence's connection")
        _check_fit(value._form, variable._form, bindings)
        return _abi.Arg(_abi.ARG_OPERAND, number, value._memory().id, value._offset)

    def replay(self, bindings: Bindings | None = None, *, on: Queue | None = None) -> None:
        """Waits for the end, unless it is given to a queue."""
        bindings = bindings or {}
        if not bindings.keys() <= self._variables.keys():
            raise ValueError("bindings has a key that is no placeholder or Length of this sequence")
        given = [self._binding(x, bindings) for x, n in self._variables.items() if n in self._used]
        call = (self._handle or self._finish()).id, (_abi.Arg * len(given))(*given), len(given)
        if on is None:
            _replay_and_wait(self.connection, call)
        elif on.connection is self.connection:
            on._submit(_abi.replay, *call)
        else:
            raise ValueError("the queue belongs to another connection")


def _bound(variable: DeviceArray | Length, bindings: Bindings) -> Any:
    if variable not in bindings:
        raise ValueError(f"bindings has nothing for {variable!r}")
    return bindings[variable]


def _check_fit(given: Form, wanted: Form, bindings: Bindings) -> None:
    """An axis that varies need only hold this replay's length."""
    if given == wanted:
        return
    has_room = len(given.shape) == len(wanted.shape) and all(
        size >= _bound(need, bindings) if isinstance(need, Length) else size == need
        for size, need in zip(given.shape, wanted.shape, strict=True)
    )
    if not has_room or given.dtype != wanted.dtype or not given.lies_like(wanted):
        raise ValueError(
            f"an array of {given.dtype} with the shape {given.shape} and strides {given.strides} "
            f"does not fit a placeholder of {wanted.dtype}, {wanted.shape} and {wanted.strides}"
        )


def _replay_and_wait(connection: Connection, call: tuple[object, ...]) -> None:
    """A queue whose wait raised may still be busy, and is not used again."""
    try:
        queue = connection._idle_queues.pop()
    except IndexError:
        queue = make_queue(connection)
    Event(queue, queue.link.make(_abi.replay, queue.id, *call)).wait()
    connection._idle_queues.append(queue)
