"""Notices that weights have changed since they were published, mostly without reading them.

A tensor's version misses a write through `.data`, in inference mode or through a raw pointer. So
Linux is asked to record the writes to each weight's pages (watch.py).

Where it cannot, PyTorch is asked to (marks.py). That leaves memory that PyTorch has not allocated,
such as a mapped file, or that it has exported. Checksums of those are compared (contents.py).

Either way, a few bytes of each weight are compared too.
"""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Iterable, Sequence

import torch

from .contents import Contents, Span
from .marks import Marks
from .watch import Watch

_SAMPLE_BYTES = 32
_SLOW_BYTES = 16 << 20  # their checksum takes several milliseconds

_storage_address = torch._C._data_address  # unlike data_ptr(), it does not count as a write


def _span(weight: torch.Tensor) -> Span:
    start = _storage_address(weight) + weight.storage_offset() * weight.element_size()
    last = sum((n - 1) * stride for n, stride in zip(weight.shape, weight.stride(), strict=True))
    return start, start + (last + 1 if weight.numel() else 0) * weight.element_size()


def _warn_if_slow(spans: Iterable[Span]) -> None:
    if (size := sum(end - start for start, end in spans)) > _SLOW_BYTES:
        warnings.warn(
            f"gemmd reads {size >> 20} MiB of weights in each call, since PyTorch cannot tell when "
            "they are written. To avoid that, drop any exports and autograd graphs that hold them, "
            "or set p.data = p.data.clone() for each parameter p",
            stacklevel=1,
        )


def _samples(start: int, end: int) -> list[Span]:
    """A few bytes from the middle and from the end."""
    size = min(end - start, _SAMPLE_BYTES)
    return [(first, first + size) for first in ((start + end - size) // 2, end - size)]


def _places(weights: Sequence[torch.Tensor]) -> list[int]:
    return [*map(_storage_address, weights), *map(torch.Tensor.storage_offset, weights)]


class Snapshot:
    """Enough of the weights' present state to tell later whether they are the same."""

    def __init__(self, weights: Sequence[torch.Tensor]) -> None:
        spans = list(map(_span, weights))
        self._watch = Watch(spans)
        self._places = _places(weights)
        compared = self._watch.ends + [x for span in spans for x in _samples(*span)]
        self._windows = [(ctypes.c_char * (b - a)).from_address(a) for a, b in compared if a < b]
        self._sample = b"".join(self._windows)
        self._cover_unwatched(weights)
        _warn_if_slow(self._checksums)

    def _cover_unwatched(self, weights: Sequence[torch.Tensor]) -> None:
        unwatched = {x for x in weights if _span(x) not in self._watch.spans}
        self._marks = Marks(unwatched)
        self._contents = Contents(map(_span, unwatched - self._marks.weights()))
        self._checksums = self._contents.checksums()

    def restore_marks(self, weights: Sequence[torch.Tensor]) -> None:
        """After the weights have been read, since some operators ask to write to their inputs."""
        if self._marks.saw_write():
            self._cover_unwatched(weights)

    def matches(self, weights: Sequence[torch.Tensor]) -> bool:
        is_same = (
            _places(weights) == self._places  # then the windows are in live memory
            and not self._marks.saw_write()
            # This must come first. To read a new mapping at the old address is a page fault, and
            # the watch looks only after one.
            and b"".join(self._windows) == self._sample
            and not self._watch.saw_write()
            and self._contents.checksums() == self._checksums
        )
        if is_same and self._checksums and self._marks.may_take_more():
            self._cover_unwatched(weights)
        return is_same
