"""The backend of torch.compile, which runs a CPU model's forward pass in the daemon.

PyTorch hands over a graph of ATen operators that mutate nothing, and has replaced a few of them by
those in decompositions.py. It goes through these steps:

1. simplify.py removes copies and views that change nothing, and puts products, norms and attention
   in the forms of fused.py. fusions.py then merges their neighbours into them.
2. placement.py decides which nodes the daemon runs. They make one segment, or several if an
   operator that gemmd lacks lies between them. PyTorch runs the rest of the graph around those.
3. When a segment is called (segment.py), it publishes its weights and records a sequence
   (recording.py) by translating each node (operators.py). Later calls only replay that, until the
   weights change (changes.py).
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import torch
from functorch.compile import make_boxed_func
from torch._dynamo.backends.common import aot_autograd
from torch.fx import GraphModule

from .._report import compiled
from .decompositions import DECOMPOSITIONS
from .fusions import fuse
from .nodes import constants_of
from .placement import Placement
from .simplify import simplify


def _reason_to_leave(inputs: list[Any]) -> str | None:
    tensors = [x for x in inputs if isinstance(x, torch.Tensor)]
    if any(x.device.type != "cpu" for x in tensors):
        return "its tensors are not on the CPU; see gemmd.torch.enable()"
    if torch.is_grad_enabled() and any(x.requires_grad for x in tensors):
        return "it needs gradients; call the model under torch.no_grad()"
    return None


def _leave(module: GraphModule, reason: str) -> Callable[..., Any]:
    compiled.counter("a whole graph", "", False, reason).value += 1
    warnings.warn(f"gemmd leaves a graph to PyTorch, because {reason}", stacklevel=1)
    forward: Callable[..., Any] = module.forward
    return forward


def compile_graph(module: GraphModule, inputs: list[Any]) -> Any:
    if reason := _reason_to_leave(inputs):
        return _leave(module, reason)

    def compile_inference(aten_module: GraphModule, aten_inputs: list[Any]) -> Any:
        graph = aten_module.graph
        if len(aten_inputs) != len(inputs):
            return make_boxed_func(_leave(aten_module, "its inputs are not plain tensors"))
        given = zip(graph.find_nodes(op="placeholder"), inputs, strict=True)
        weights = {node for node, x in given if isinstance(x, torch.nn.Parameter)}
        simplify(graph)
        fuse(graph, weights)
        placement = Placement(graph, constants_of(graph, weights))
        return make_boxed_func(GraphModule(aten_module, placement.host_graph()).forward)

    def leave_training(aten_module: GraphModule, _: list[Any]) -> Any:
        """For a graph that turns gradients on by itself."""
        return make_boxed_func(_leave(aten_module, "it needs gradients"))

    lower = aot_autograd(
        fw_compiler=leave_training,
        inference_compiler=compile_inference,
        decompositions=DECOMPOSITIONS,
    )
    return lower(module, inputs)
