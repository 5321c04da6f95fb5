"""A call made ready for the library, so that repeating it costs little more than its copies."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import Array, pointer
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._array import DeviceArray, allocate, view_in
from ._connection import Connection
from ._description import Description, Source
from ._form import Form
from ._handles import Buffer, Link, Owned, make_plan

Describe: TypeAlias = Callable[..., None]  # takes a Description, the sources and the settings
Values: TypeAlias = list[Any]  # the inputs and then the result, each an array or None

_ALIGNMENT = 256
_LEAST_WINDOW_BYTES = 64 << 10
# The window stays pinned, so a larger call's arrays visit the device instead.
_MOST_WINDOW_BYTES = 64 << 20
_MOST_RECIPES = 1024


class Stage:
    """The window through which NumPy's arrays pass, and the recipes that point into it."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.window: Buffer | None = None
        self.recipes: dict[tuple[Any, ...], Recipe] = {}

    def window_of(self, size: int) -> Buffer:
        if self.window is None or self.window.size < size:
            self.recipes.clear()
            size = max(_LEAST_WINDOW_BYTES, 1 << (size - 1).bit_length())
            self.window = Buffer.create(self.link, _abi.HOST_BUFFER, size)
        return self.window

    def remember(self, key: tuple[Any, ...], recipe: Recipe) -> Recipe:
        if len(self.recipes) >= _MOST_RECIPES:
            del self.recipes[next(iter(self.recipes))]
        self.recipes[key] = recipe
        return recipe


def _source(name: str, value: DeviceArray | NDArray[Any] | None) -> Source | None:
    if value is None:
        return None
    if isinstance(value, DeviceArray):
        return Source(name, value._form, False)
    # Only the order of a host array's strides matters.
    return Source(name, Form(value.shape, tuple(map(abs, value.strides)), value.dtype), True)


def _room_for(source: Source) -> int:
    return -(-source.form.span // _ALIGNMENT) * _ALIGNMENT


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
        if inputs[0] is None:
            raise TypeError(f"{names[0]} must be an array, not None")
        if out and out.on_host != inputs[0].on_host:
            raise TypeError(f"out must be a DeviceArray if {names[0]} is one, and otherwise not")
        description = Description(inputs[0].on_host, out)
        describe(description, *inputs, *settings)
        assert description.result

        sources = {i: x for i, x in enumerate((*inputs, description.result)) if x}
        self.problem, self.lengths = description.problem, description.lengths
        self.result = description.result
        self.has_host_arrays = any(source.on_host for source in sources.values())
        self._link, self._problem_address = stage.link, pointer(self.problem)
        self._plan: Owned | None = None
        self._views: dict[int, NDArray[Any]] = {}  # these three go by the place among the values
        self._visitors: dict[int, Form] = {}
        self.device_args: list[tuple[int, _abi.Arg, int]] = []  # with a distance in bytes
        places = self._place_host_arrays(stage, {i: x for i, x in sources.items() if x.on_host})
        self.requests = [self._request(description, sources, places, x) for x in description.starts]
        self._result_view = self._views.pop(len(inputs), None)

    def _place_host_arrays(
        self, stage: Stage, sources: dict[int, Source]
    ) -> dict[int, tuple[int, int]]:
        """The buffer and offset of each that lies in the window."""
        size = sum(map(_room_for, sources.values()))
        if not sources or size > _MOST_WINDOW_BYTES:
            self._visitors = {i: source.form for i, source in sources.items()}
            return {}
        window, places, offset = stage.window_of(size), {}, 0
        for i, source in sources.items():
            self._views[i] = view_in(np.asarray(window), source.form, offset)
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
            offset += starts.get(source.role, 0) * source.dtype.itemsize
            args[number] = _abi.Arg(_abi.ARG_OPERAND, _abi.ROLES[source.role], buffer, offset)
            if i not in places:
                self.device_args.append((i, args[number], offset))
        return args

    def plan(self) -> Owned:
        if self._plan is None:
            self._plan = make_plan(self._link, self.problem)
        return self._plan

    def make_result(self, connection: Connection, values: Values) -> None:
        if values[-1] is None:
            values[-1] = allocate(connection, self.result.form)

    def bind(self, values: Values) -> None:
        """Points the requests at this call's device arrays."""
        if self.lengths:
            raise ValueError("an array whose shape has a Length serves only in its own sequence")
        for i, arg, distance in self.device_args:
            array = values[i]
            arg.buffer, arg.value = array._memory().id, array._offset + distance

    def run(self, connection: Connection, values: Values) -> Any:
        """Returns the result when it is ready."""
        out, link = values[-1], self._link
        for i, view in self._views.items():
            view[...] = values[i]
        if self.device_args or self._result_view is None:
            self._ready_device_arrays(connection, values)
        for args in self.requests:
            if status := _abi.run(link.id, self._problem_address, args, len(args)):
                link.check(status)
        if not self.result.on_host:
            return values[-1]
        result: Any = values[-1].numpy() if self._result_view is None else self._result_view
        if out is not None:
            out[...] = result
            return out
        if not result.ndim:
            return result[()]
        return result if self._result_view is None else result.copy()

    def _ready_device_arrays(self, connection: Connection, values: Values) -> None:
        for i, form in self._visitors.items():
            given, values[i] = values[i], allocate(connection, form)
            if i < len(values) - 1:
                values[i].write(given)
        if not self.result.on_host:
            self.make_result(connection, values)
        self.bind(values)
