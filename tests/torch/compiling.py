"""What the tests of torch.compile share."""

import contextlib
import warnings
from unittest import mock

import gemmd.torch
import torch
from gemmd.torch._compile import placement
from torch.utils._pytree import tree_leaves

noted_segments = []


class _NotedSegment(placement.Segment):
    def __init__(self, *args):
        super().__init__(*args)
        noted_segments.append(self)


@contextlib.contextmanager
def compiled(function, **options):
    """In the block there are no gradients, and leaving a graph to PyTorch is an error."""
    torch.compiler.reset()
    gemmd.torch.compile_report(reset=True)
    noted_segments.clear()
    noting = mock.patch.object(placement, "Segment", _NotedSegment)
    with torch.no_grad(), warnings.catch_warnings(), noting:
        warnings.filterwarnings("error", "gemmd leaves")
        yield torch.compile(function, backend="gemmd", **options)


def segments():
    """For each since the block began, the sequences that it holds."""
    return [
        sum(x is not None for model in segment._models.values() for x in model.recordings.values())
        for segment in noted_segments
    ]


def taken():
    return {row.operator: row.count for row in gemmd.torch.compile_report() if row.is_taken}


def left_behind():
    """The operators that PyTorch runs although they need a weight or an activation."""
    rows = gemmd.torch.compile_report()
    return {
        x.operator: x.reason for x in rows if not x.is_taken and "only the inputs" not in x.reason
    }


def _tensors(result):
    for leaf in tree_leaves(result):
        if hasattr(leaf, "layers"):  # a KV cache
            yield from (x for layer in leaf.layers for x in (layer.keys, layer.values))
        else:
            yield leaf


def assert_same(result, expected, tolerance=1e-5):
    for ours, theirs in zip(_tensors(result), _tensors(expected), strict=True):
        torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=tolerance, equal_nan=True)
