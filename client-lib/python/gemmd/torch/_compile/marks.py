"""Has PyTorch record writes to the memory that it has allocated, where Linux cannot.

A weight's storage is marked as copy-on-write. It has no other owner, so nothing is ever copied, but
PyTorch takes the mark away as soon as anything asks to write there. Whoever has asked earlier need
not ask again, so a weight is not marked while NumPy, a DLPack export or C++ code may hold it.
Nothing tells of an address that was kept as a plain number.
"""

from __future__ import annotations

import functools
import gc
import os
import threading
import weakref
from collections import Counter
from collections.abc import Iterable

import torch

_all_marks: weakref.WeakSet[Marks] = weakref.WeakSet()
_lock = threading.Lock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def _holders(weight: torch.Tensor) -> tuple[int, int]:
    """How many hold the tensor and its storage, apart from Python's objects for those two."""
    storage = weight.untyped_storage()
    return weight._use_count() - 1, torch._C._storage_Use_Count(storage._cdata) - 1


def _pythons_own_tensors() -> Counter[int]:
    """For each storage, its tensors that only Python holds, such as those of a state dict."""
    plain, parameter = torch.Tensor, torch.nn.Parameter
    tensors = [x for x in gc.get_objects() if type(x) is plain or type(x) is parameter]
    for tensor in tensors:
        tensor._fix_weakref()  # without which PyTorch 2.9 counts one holder too few
    own = (x for x in tensors if x._use_count() == 1 and torch._C._has_storage(x))
    return Counter(map(torch._C._storage_address, own))


def _exported(weights: Iterable[torch.Tensor]) -> list[torch.Tensor]:
    """Those that another process, or anything here but Python's tensors, may hold."""
    own_tensors = functools.cache(_pythons_own_tensors)

    def is_exported(weight: torch.Tensor) -> bool:
        # A NumPy view holds a Python tensor, but numpy() also forbids resizing the storage.
        if weight.is_shared() or not weight.untyped_storage().resizable():
            return True
        return _holders(weight)[1] > own_tensors()[torch._C._storage_address(weight)]

    return [x for x in weights if _holders(x) != (0, 1) and is_exported(x)]


def _mark(weight: torch.Tensor) -> bool:
    try:
        torch._lazy_clone(weight.detach())
    except RuntimeError:
        return False
    return True


class Marks:
    """It marks those of the weights that it can. The caller must compare the others itself."""

    def __init__(self, weights: Iterable[torch.Tensor]) -> None:
        candidates = set(weights)
        exported = _exported(candidates)
        self._exported = [(weakref.ref(x), _holders(x)) for x in exported]
        self._has_lost_one = False
        with _lock:
            # Another segment may use these weights, and a new mark would hide a change from it.
            for other in _all_marks:
                other.saw_write()
            self._marked = [weakref.ref(x) for x in candidates.difference(exported) if _mark(x)]
            _all_marks.add(self)

    def weights(self) -> set[torch.Tensor]:
        return {x for reference in self._marked if (x := reference()) is not None}

    def saw_write(self) -> bool:
        weights = (reference() for reference in self._marked)
        # Unlike data_ptr(), this leaves the mark in place.
        if any(x is None or not torch._C._is_cow_tensor(x) for x in weights):
            self._has_lost_one = True
        return self._has_lost_one

    def may_take_more(self) -> bool:
        """Whether a weight that was exported has lost a holder since."""
        pairs = ((reference(), before) for reference, before in self._exported)
        return any(x is not None and sum(_holders(x)) < sum(before) for x, before in pairs)
