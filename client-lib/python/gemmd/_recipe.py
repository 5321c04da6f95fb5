"""A call made ready for the library, so that repeating it costs little more than its copies."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import Array
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._array import DeviceArray, allocate, bytes_of, values_in, view_in
from ._connection import Connection
from ._conversion import always_fits, converted
from ._description import Description, Source
from ._dtypes import FLOAT32, byte_offset, is_int4, is_sub_byte
from ._form import Form
from ._handles import Owned
from ._stage import Stage

Describe: TypeAlias = Callable[..., None]  # takes a Description, the sources and the settings
Values: TypeAlias = list[Any]  # the inputs and then the result, each an array or None
Request: TypeAlias = tuple[Owned, "Array[_abi.Arg]"]  # a plan and its arguments
Uses: TypeAlias = list[tuple[DeviceArray, bool]]  # a call's arrays, and whether each is written

_ALIGNMENT = 256
# The window stays pinned, so a larger call's arrays visit the device instead.
_MAX_WINDOW_BYTES = 64 << 20


def _source(name: str, value: DeviceArray | NDArray[Any] | None) -> Source | None:
    if value is None:
        return None
    if isinstance(value, DeviceArray):
        return Source(name, value._form, False)
    # Only the order of a host array's strides matters. A copy changes its byte order, which would
    # also make messages call float64 ">f8".
    dtype = value.dtype if value.dtype.isnative else value.dtype.newbyteorder("=")
    if is_sub_byte(dtype) and not is_int4(dtype) and name != "out":
        dtype = FLOAT32  # which is exact, and which NumPy can copy into the window
    return Source(name, Form(value.shape, tuple(map(abs, value.strides)), dtype), True)


def _room_for(source: Source) -> int:
    return -(-source.form.span // _ALIGNMENT) * _ALIGNMENT


def _fetched(array: DeviceArray) -> NDArray[Any]:
    """As numpy(), for a caller that has borrowed a stage and should not make a second."""
    data = np.empty(array._form.span, np.uint8)
    array._memory().transfer(0, data, is_write=False)
    return values_in(data, array._form)


class Recipe:
    def __init__(
        self,
        stage: Stage,
        describe: Describe,
        names: tuple[str, ...],
        values: Values,
        settings: tuple[Any, ...],
    ) -> None:
        *inputs, out = (_source(*pair) for pair in zip((*names, "out"), values, strict=True))
        first = inputs[0] if inputs else out
        if first is None:
            raise TypeError(f"{names[0]} must be an array, not None")
        if out and out.on_host != first.on_host:
            raise TypeError(f"out must be a DeviceArray if {names[0]} is one, and otherwise not")
        description = Description(first.on_host, out)
        describe(description, *inputs, *settings)
        assert description.result

        sources = {i: x for i, x in enumerate((*inputs, description.result)) if x}
        self.problem, self.lengths = description.problem, description.lengths
        self.result = description.result
        self.written = {i for i, source in sources.items() if source.is_written}
        self.has_host_arrays = any(source.on_host for source in sources.values())
        self._link = stage.link
        self._narrowed = {
            i: x
            for i, x in enumerate(inputs)
            if x and x.on_host and not always_fits(values[i].dtype, x.dtype)
        }
        self._plan: Owned | None = None
        self._views: dict[int, NDArray[Any]] = {}  # these three go by the place among the values
        self._visitors: dict[int, Form] = {}
        self.device_args: list[tuple[int, _abi.Arg, int]] = []  # with a distance in bytes
        places = self._place_host_arrays(stage, {i: x for i, x in sources.items() if x.on_host})
        self.requests = [self._request(description, sources, places, x) for x in description.starts]
        self._result_view = self._views.pop(len(inputs), None)
        # The host arrays that are written beside the result, each with its view if it has one.
        self._more_outputs = {
            i: self._views.pop(i, None)
            for i, x in enumerate(inputs)
            if x and x.on_host and x.is_written
        }

    def _place_host_arrays(
        self, stage: Stage, sources: dict[int, Source]
    ) -> dict[int, tuple[int, int]]:
        """The buffer and offset of each that lies in the window."""
        size = sum(map(_room_for, sources.values()))
        must_unpack = any(is_sub_byte(source.dtype) for source in sources.values())
        if not sources or size > _MAX_WINDOW_BYTES or must_unpack:
            self._visitors = {i: source.form for i, source in sources.items()}
            return {}
        window, places, offset = stage.window_of(size), {}, 0
        for i, source in sources.items():
            self._views[i] = view_in(stage.memory, source.form, offset)
            places[i] = window.id, offset
            offset += _room_for(source)
        return places

    def _request(
        self,
        description: Description,
        sources: dict[int, Source],
        places: dict[int, tuple[int, int]],
        starts: dict[str, int],
    ) -> Array[_abi.Arg]:
        args = (_abi.Arg * (len(description.scalars) + len(sources)))(*description.scalars)
        for number, (i, source) in enumerate(sources.items(), len(description.scalars)):
            buffer, offset = places.get(i, (0, 0))
            offset += byte_offset(starts.get(source.role, 0), source.dtype)
            args[number] = _abi.Arg(_abi.ARG_OPERAND, _abi.ROLES[source.role], buffer, offset)
            if i not in places:
                self.device_args.append((i, args[number], offset))
        return args

    def plan(self) -> Owned:
        if self._plan is None:
            self._plan = self._link.plan_of(self.problem)
        return self._plan

    def make_result(self, connection: Connection, values: Values) -> None:
        if values[-1] is None:
            values[-1] = allocate(connection, self.result.form)

    def uses(self, values: Values) -> Uses:
        return [(values[i], i in self.written) for i, x in enumerate(values) if x is not None]

    def bind(self, values: Values) -> None:
        """Points the requests at this call's device arrays."""
        if self.lengths:
            raise ValueError("an array whose shape has a Length serves only in its own sequence")
        for i, arg, distance in self.device_args:
            array = values[i]
            arg.buffer, arg.value = array._memory().id, array._offset + distance

    def run(self, connection: Connection, stage: Stage, values: Values) -> Any:
        """Returns the result when it is ready."""
        out, given = values[-1], values.copy() if self._more_outputs else None
        if self._narrowed:
            for i, source in self._narrowed.items():
                values[i] = converted(source.name, values[i], source.dtype, source.is_exact)
        for i, view in self._views.items():
            view[...] = values[i]
        if self.device_args or self._result_view is None:
            self._ready_device_arrays(connection, values)
        for args in self.requests:
            stage.run(_abi.submit, self._plan or self.plan(), args)
        if given:
            for i, written in self._more_outputs.items():
                given[i][...] = _fetched(values[i]) if written is None else written
        if not self.result.on_host:
            return values[-1]
        result: Any = _fetched(values[-1]) if self._result_view is None else self._result_view
        if out is not None:
            out[...] = result
            return out
        if not result.ndim:
            return result[()]
        return result if self._result_view is None else result.copy()

    def _ready_device_arrays(self, connection: Connection, values: Values) -> None:
        for i, form in self._visitors.items():
            given, values[i] = values[i], allocate(connection, form)
            if i not in self.written:
                values[i]._memory().transfer(0, bytes_of(given, form), is_write=True)
        if not self.result.on_host:
            self.make_result(connection, values)
        self.bind(values)
        for i, _, _ in self.device_args:
            if values[i]._buffer.last_uses:
                values[i]._buffer.await_queues(i in self.written)
