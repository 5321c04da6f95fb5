"""A part of a graph that the daemon runs with one replay.

PyTorch passes the weights in every call, and may pass those of another model of the same kind. So a
segment keeps what it has published, and the sequences on that, for each set of weights.
"""

from __future__ import annotations

import os
import threading
import warnings
import weakref
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch.fx import Node, map_arg

from ..._connection import Connection, default_connection
from ..._errors import LostError
from .._precision import allows_tf32
from .._report import compiled
from .._weights import publish
from .changes import Snapshot
from .nodes import expression, hint, is_tensor, name, number_of, symbols_in, value
from .recording import Outline, Recording, Sizes, empty_result
from .scratch import Scratch

_MAX_RECORDINGS = 32  # for one set of weights
_LEAST_CAPACITY = 16  # of a length that varies

# What the package raises for a call that it or the daemon cannot run as it is given.
_REFUSALS = (TypeError, ValueError, IndexError)


def _evaluate(node: Node, known: dict[Node, Any]) -> Any:
    """In PyTorch."""
    if node in known:
        return known[node]
    args, kwargs = map_arg((node.args, node.kwargs), lambda x: _evaluate(x, known))
    return node.target(*args, **kwargs)


def _placeholders_behind(nodes: Iterable[Node]) -> list[Node]:
    found = (
        [node] if node.op == "placeholder" else _placeholders_behind(node.all_input_nodes)
        for node in nodes
    )
    return list(dict.fromkeys(x for group in found for x in group))


class _Model:
    """One set of weights as it was when it was published."""

    def __init__(
        self, constants: list[Node], weights: dict[Node, torch.Tensor], connection: Connection
    ) -> None:
        self.connection = connection
        # This comes first, so that the next call sees a write that comes during the publishing.
        self._snapshot = Snapshot(list(weights.values()))
        # Publishing a weight's own memory would look like a write to it, so copies are published.
        packed = torch.contiguous_format
        values = (_evaluate(node, weights).clone(memory_format=packed) for node in constants)
        self.arrays = dict(zip(constants, publish(values, connection), strict=True))
        self._snapshot.restore_marks(list(weights.values()))
        # None marks sizes that could not be recorded.
        self.recordings: OrderedDict[Sizes, Recording | None] = OrderedDict()
        self.watchers: list[weakref.ref[torch.Tensor]] = []

    def is_current(self, weights: Sequence[torch.Tensor], connection: Connection) -> bool:
        return connection is self.connection and self._snapshot.matches(weights)


def _varying_symbol(nodes: list[Node], symbols: dict[Any, Node]) -> Any:
    """The one that a sequence's Length stands for: that of the tokens, or else the largest."""
    queries = [value(node).shape[-2] for node in nodes if name(node) == "attention"]
    tokens = {x for n in queries if isinstance(n, torch.SymInt) for x in n.node.expr.free_symbols}
    return max(symbols, key=lambda x: (x in tokens, hint(value(symbols[x]))), default=None)


class Segment:
    def __init__(self, nodes: list[Node], constants: set[Node], symbols: dict[Any, Node]) -> None:
        own = set(nodes)
        outside = list(dict.fromkeys(x for n in nodes for x in n.all_input_nodes if x not in own))
        used = set().union(*map(symbols_in, (*nodes, *outside)))
        self._symbols = {symbol: node for symbol, node in symbols.items() if symbol in used}
        self._varying = _varying_symbol(nodes, self._symbols)
        self._constants = [x for x in outside if x in constants]
        self._weights = _placeholders_behind(self._constants)
        inputs = [x for x in outside if x not in constants and is_tensor(x)]
        self._sizes = [x for x in outside if not is_tensor(x)]
        self._outline = Outline(nodes, inputs, [], allows_tf32())
        self.arguments = [*self._symbols.values(), *inputs, *self._weights]

        self._lock = threading.Lock()  # the recordings share their scratch memory
        self._scratch = Scratch()
        self._models: dict[tuple[int, ...], _Model] = {}
        _segments.add(self)

    def give(self, node: Node) -> int:
        """Makes it an output, and returns its place among them."""
        self._outline.outputs.append(node)
        return len(self._outline.outputs) - 1

    def run(self, args: Sequence[Any]) -> list[torch.Tensor]:
        """They go with `arguments`."""
        with self._lock:
            try:
                results = self._replay(args)
            except LostError:
                self._models.clear()
                self._scratch = Scratch()
                results = self._replay(args)
        return self._run_in_pytorch(args) if results is None else results

    def _replay(self, args: Sequence[Any]) -> list[torch.Tensor] | None:
        first_weight = len(args) - len(self._weights)
        model = self._model_of(args[first_weight:])
        numbers = tuple(args[: len(self._symbols)])
        for sizes in self._ways_to_record(numbers):
            if recording := self._recording_of(model, sizes):
                length = numbers[sizes.symbols.index(sizes.varying)] if sizes.varying else 0
                return recording.replay(length, args[len(numbers) : first_weight])
        return None

    def _ways_to_record(self, numbers: tuple[int, ...]) -> Iterable[Sizes]:
        """First for all lengths up to a power of two, and then for these sizes alone."""
        symbols = tuple(self._symbols)
        if symbols:
            capacities = tuple(
                max(_LEAST_CAPACITY, 1 << (n - 1).bit_length()) if x is self._varying else n
                for x, n in zip(symbols, numbers, strict=True)
            )
            yield Sizes(symbols, capacities, self._varying)
        yield Sizes(symbols, numbers, None)

    def _model_of(self, weights: Sequence[torch.Tensor]) -> _Model:
        key, connection, models = tuple(map(id, weights)), default_connection(), self._models
        model = models.get(key)
        if model is None or not model.is_current(weights, connection):
            del model
            models.pop(key, None)
            given = dict(zip(self._weights, weights, strict=True))
            model = models[key] = _Model(self._constants, given, connection)
            model.watchers = [weakref.ref(x, lambda _: models.pop(key, None)) for x in weights]
        return model

    def _recording_of(self, model: _Model, sizes: Sizes) -> Recording | None:
        recordings = model.recordings
        if sizes not in recordings:
            recordings[sizes] = self._record(model, sizes)
            if len(recordings) > _MAX_RECORDINGS:
                recordings.popitem(last=False)
        recordings.move_to_end(sizes)
        return recordings[sizes]

    def _record(self, model: _Model, sizes: Sizes) -> Recording | None:
        self._scratch.start(model.connection)
        try:
            return Recording(self._outline, sizes, model.arrays, self._scratch)
        except _REFUSALS as error:
            if sizes.varying is None:
                compiled.counter("a segment", "", False, str(error)).value += 1
                warnings.warn(f"gemmd leaves a segment to PyTorch: {error}", stacklevel=1)
            return None

    def _run_in_pytorch(self, args: Sequence[Any]) -> list[torch.Tensor]:
        known = dict(zip(self.arguments, args, strict=True))
        numbers = dict(zip(self._symbols, args, strict=False))
        for node in self._sizes:
            known[node] = number_of(expression(value(node)), numbers)
        for node in self._outline.nodes:
            known[node] = _evaluate(node, known)
        outputs = self._outline.outputs
        return [empty_result(x, known[x].shape).copy_(known[x]) for x in outputs]


_segments: weakref.WeakSet[Segment] = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that was in a call at the fork does not exist in the child."""
    for segment in _segments:
        segment._lock = threading.Lock()


os.register_at_fork(after_in_child=_renew_locks)
