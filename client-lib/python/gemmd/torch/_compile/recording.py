"""A segment as a sequence, for certain sizes and weights.

The inputs and outputs pass through host buffers, which the sequence itself copies from and to.
"""

from __future__ import annotations

from collections.abc import Sequence as Tensors
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.fx import Node, map_arg

from ..._array import DeviceArray
from ..._form import Form, as_shape
from ..._length import Length, value_of
from ..._sequence import Sequence
from .._tensors import numpy_type
from .nodes import expression, hint, is_tensor, name, number_of, shape, value
from .operators import TRANSLATIONS
from .scratch import Scratch
from .step import Step, broadcast


class Outline(NamedTuple):
    """What all of a segment's recordings have in common."""

    nodes: list[Node]
    inputs: list[Node]  # the tensors that each call sends
    outputs: list[Node]
    is_tf32: bool


class Sizes(NamedTuple):
    """A number for each symbol. That of the varying one, if there is one, is its largest."""

    symbols: tuple[Any, ...]
    numbers: tuple[int, ...]
    varying: Any


def _axis_order(node: Node) -> list[int]:
    """From the outermost in, as PyTorch would have laid the result out."""
    strides = [hint(stride) for stride in value(node).stride()]
    return sorted(range(len(strides)), key=lambda axis: -strides[axis])


def empty_result(node: Node, sizes: Tensors[int]) -> torch.Tensor:
    return torch.empty_permuted(sizes, _axis_order(node), dtype=value(node).dtype)


class _Slot:
    """An array in a host buffer, as this process sees it."""

    def __init__(self, node: Node, array: DeviceArray) -> None:
        self.form, self.order = array._form, _axis_order(node)
        self._memory = torch.from_numpy(np.asarray(array._buffer)).view(value(node).dtype)

    def tensor(self, bound: dict[Length, int]) -> torch.Tensor:
        sizes = [value_of(size, bound) for size in self.form.shape]
        return self._memory.as_strided(sizes, self.form.strides)


class Recording:
    """Making one raises TypeError or ValueError if a node needs the value of the varying length."""

    def __init__(
        self, outline: Outline, sizes: Sizes, constants: dict[Node, DeviceArray], scratch: Scratch
    ) -> None:
        self._outline, self._scratch = outline, scratch
        self._sequence = Sequence(scratch.connection)
        self._numbers = dict(zip(sizes.symbols, sizes.numbers, strict=True))
        self._varying = sizes.varying
        if sizes.varying:
            self._length = self._sequence.length(self._numbers.pop(sizes.varying))
        self._evaluated: dict[Any, Any] = {}
        self._inputs: dict[Node, tuple[_Slot, tuple[slice, ...] | None]] = {}
        self._outputs: dict[Node, _Slot] = {}
        self._record(constants)
        self._sequence._finish()

    def _number(self, term: Any) -> Any:
        """An expression as a number or a Length."""
        if isinstance(term, int | float):
            return term
        if term not in self._evaluated:
            self._evaluated[term] = self._evaluate(term)
        return self._evaluated[term]

    def _evaluate(self, term: Any) -> Any:
        if self._varying not in term.free_symbols:
            return number_of(term, self._numbers)
        rest = term.subs(self._numbers).expand()
        factor = rest.coeff(self._varying)
        offset = rest - factor * self._varying
        if not (offset.is_Integer and factor.is_Integer):
            raise TypeError(f"the size {term} is not a multiple of the length plus a number")
        return int(factor) * self._length + int(offset)

    def _step(self, node: Node) -> Step:
        sizes = tuple(map(self._number, shape(node)))
        dtype, is_tf32 = numpy_type(value(node).dtype), self._outline.is_tf32
        return Step(self._sequence, self._scratch, sizes, dtype, is_tf32)

    def _receive(self, node: Node) -> DeviceArray:
        """Along an axis that PyTorch has expanded, only one element is sent."""
        step = self._step(node)
        repeats = [expression(stride) == 0 for stride in value(node).stride()]
        sizes = [1 if x else size for x, size in zip(repeats, step.shape, strict=True)]
        sent = self._scratch.take(Form.packed(as_shape(sizes), step.dtype), on_host=True)
        part = tuple(slice(1) if x else slice(None) for x in repeats) if any(repeats) else None
        self._inputs[node] = _Slot(node, sent), part
        return broadcast(step.packed(sent), step.shape)

    def _send(self, node: Node, array: DeviceArray) -> None:
        form = Form.packed(array._form.shape, array.dtype, _axis_order(node))
        target = self._scratch.take(form, on_host=True)
        self._step(node).copy(array, target)
        self._outputs[node] = _Slot(node, target)

    def _record(self, constants: dict[Node, DeviceArray]) -> None:
        nodes = self._outline.nodes
        live = {node: self._receive(node) for node in self._outline.inputs}
        last_user = {x: node for node in nodes for x in node.all_input_nodes}

        def argument(node: Node) -> Any:
            if not is_tensor(node):
                return self._number(expression(value(node)))
            return live[node] if node in live else constants[node]

        for node in nodes:
            args, kwargs = map_arg((node.args, node.kwargs), argument)
            live[node] = TRANSLATIONS[name(node)](self._step(node), *args, **kwargs)
            if node in self._outline.outputs:
                self._send(node, live[node])
            live = {x: array for x, array in live.items() if last_user.get(x, node) is not node}
            self._scratch.keep_only(live.values())

    def replay(self, length: int, inputs: Tensors[torch.Tensor]) -> list[torch.Tensor]:
        bound = {self._length: length} if self._varying else {}
        # After Ctrl-C the previous replay may still be reading its inputs.
        self._sequence.connection._link.helper.await_backlog()
        for (slot, part), tensor in zip(self._inputs.values(), inputs, strict=True):
            slot.tensor(bound).copy_((tensor[part] if part else tensor).detach())
        self._sequence.replay(bound if self._sequence._needed else None)
        results = []
        for node in self._outline.outputs:
            slot = self._outputs[node]
            sent = slot.tensor(bound)
            result = torch.empty_permuted(sent.shape, slot.order, dtype=sent.dtype)
            results.append(result.copy_(sent))
        return results
