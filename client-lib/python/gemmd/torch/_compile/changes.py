"""Notices that weights have changed since they were published, mostly without reading them.

A tensor's version misses a write through `.data`, in inference mode or through a raw pointer. So
Linux is asked to record the writes to each weight's pages (watch.py).

Where it cannot, the weight's storage is marked as copy-on-write. It has no other owner, so nothing
is ever copied, but PyTorch takes the mark away as soon as anything asks to write there. Memory that
PyTorch has not allocated, such as a mapped file, cannot be marked, so checksums of it are compared
(contents.py). So are those of a weight that NumPy may have a view of. Nothing then tells of a raw
pointer that was taken earlier.

Either way, a few bytes of each weight are compared too.
"""

from __future__ import annotations

import ctypes
import threading
import warnings
import weakref
from collections.abc import Iterable, Sequence

import torch

from .contents import Contents, Span
from .watch import Watch

_SAMPLE_BYTES = 32
_SLOW_BYTES = 16 << 20  # their checksum takes several milliseconds

# Unlike data_ptr(), these two leave the mark in place.
_is_marked = torch._C._is_cow_tensor
_storage_address = torch._C._data_address

_snapshots: weakref.WeakSet[Snapshot] = weakref.WeakSet()
_lock = threading.Lock()


def _may_have_numpy_view(weight: torch.Tensor) -> bool:
    """numpy() forbids resizing the storage, and uses it beside the weight and `storage` here."""
    storage = weight.untyped_storage()
    return not storage.resizable() and torch._C._storage_Use_Count(storage._cdata) > 2


def _mark(weight: torch.Tensor) -> bool:
    if _may_have_numpy_view(weight):
        return False
    try:
        torch._lazy_clone(weight.detach())
    except RuntimeError:
        return False
    return True


def _span(weight: torch.Tensor) -> Span:
    start = _storage_address(weight) + weight.storage_offset() * weight.element_size()
    last = sum((n - 1) * stride for n, stride in zip(weight.shape, weight.stride(), strict=True))
    return start, start + (last + 1 if weight.numel() else 0) * weight.element_size()


def _warn_if_slow(spans: Iterable[Span]) -> None:
    if (size := sum(end - start for start, end in spans)) > _SLOW_BYTES:
        warnings.warn(
            f"gemmd reads {size >> 20} MiB of weights in each call, since PyTorch cannot tell when "
            "they are written. To avoid that, set p.data = p.data.clone() for each parameter p",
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
        pairs = zip(weights, spans, strict=True)
        unwatched = {x: span for x, span in pairs if span not in self._watch.spans}
        with _lock:
            # Another segment may use these weights, and a new mark would hide a change from it.
            for other in _snapshots:
                other._note_lost_marks()
            marked = {x for x in unwatched if _mark(x)}
            self._marked = list(map(weakref.ref, marked))
            self._has_lost_mark = False
            _snapshots.add(self)
        self._places = _places(weights)
        compared = self._watch.ends + [x for span in spans for x in _samples(*span)]
        self._windows = [(ctypes.c_char * (b - a)).from_address(a) for a, b in compared if a < b]
        self._sample = b"".join(self._windows)
        self._contents = Contents(span for x, span in unwatched.items() if x not in marked)
        self._checksums = self._contents.checksums()
        _warn_if_slow(self._checksums)

    def _note_lost_marks(self) -> None:
        weights = (reference() for reference in self._marked)
        if any(x is None or not _is_marked(x) for x in weights):
            self._has_lost_mark = True

    def matches(self, weights: Sequence[torch.Tensor]) -> bool:
        self._note_lost_marks()
        return (
            _places(weights) == self._places  # then the windows are in live memory
            and not self._has_lost_mark
            # This must come first. To read a new mapping at the old address is a page fault, and
            # the watch looks only after one.
            and b"".join(self._windows) == self._sample
            and not self._watch.saw_write()
            and self._contents.checksums() == self._checksums
        )
