"""Has Linux record writes to this process's own memory, whichever pointer they go through.

The pages are write-protected with an asynchronous userfaultfd, so the kernel itself lifts the
protection at the first write, and the PAGEMAP_SCAN ioctl finds the pages that have lost it. That
needs Linux 6.7, and a container may forbid it.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import functools
import mmap
import os
import platform
import resource
import struct
import threading
import weakref
from collections.abc import Iterable

from .contents import PAGE_MAP, Span, private_mappings

# From linux/userfaultfd.h and linux/fs.h.
_SYSTEM_CALLS = {"x86_64": 323, "aarch64": 282, "riscv64": 282, "ppc64le": 364}
_UFFDIO_API, _UFFDIO_REGISTER, _UFFDIO_WRITEPROTECT = 0xC018AA3F, 0xC020AA00, 0xC018AA06
_UFFD_API, _USER_MODE_ONLY, _REGISTER_MODE_WP, _WRITEPROTECT_MODE_WP = 0xAA, 1, 2, 1
_FEATURE_WP_UNPOPULATED, _FEATURE_WP_ASYNC = 1 << 13, 1 << 15
_PAGEMAP_SCAN, _SCAN_ARG_BYTES, _SCAN_CHECK_WPASYNC, _PAGE_IS_WRITTEN = 0xC0606610, 96, 2, 2

_watches: weakref.WeakSet[Watch] = weakref.WeakSet()
_lock = threading.RLock()
_found_region = (ctypes.c_uint64 * 3)()  # a scan must have room for one, but nothing reads it


def _packed(*fields: int) -> bytearray:
    return bytearray(struct.pack(f"{len(fields)}Q", *fields))


def _ioctl(descriptor: int, request: int, *fields: int) -> None:
    fcntl.ioctl(descriptor, request, _packed(*fields))


@functools.cache
def _descriptors() -> tuple[int, int]:
    """The userfaultfd and the page map."""
    number, flags = _SYSTEM_CALLS.get(platform.machine()), os.O_CLOEXEC | _USER_MODE_ONLY
    faults = ctypes.CDLL(None).syscall(number, flags) if number else -1
    if faults < 0:
        raise OSError("there is no userfaultfd")
    try:
        _ioctl(faults, _UFFDIO_API, _UFFD_API, _FEATURE_WP_UNPOPULATED | _FEATURE_WP_ASYNC, 0)
        return faults, os.open(PAGE_MAP, os.O_RDONLY)
    except OSError:
        os.close(faults)
        raise


def _protect(runs: list[Span]) -> bool:
    try:
        faults = _descriptors()[0]
        for start, end in runs:
            _ioctl(faults, _UFFDIO_REGISTER, start, end - start, _REGISTER_MODE_WP, 0)
            _ioctl(faults, _UFFDIO_WRITEPROTECT, start, end - start, _WRITEPROTECT_MODE_WP)
    except OSError:
        return False
    return True


def _scan_of(run: Span) -> bytearray:
    """The argument that asks for the run's first written page."""
    output = 0, ctypes.addressof(_found_region), 1, 1
    query = 0, _PAGE_IS_WRITTEN, 0, _PAGE_IS_WRITTEN
    return _packed(_SCAN_ARG_BYTES, _SCAN_CHECK_WPASYNC, *run, *output, *query)


def _finds_write(scans: list[bytearray]) -> bool:
    """Memory that is no longer watched, as after it has been unmapped, counts as written."""
    try:
        page_map = _descriptors()[1]
        return any(fcntl.ioctl(page_map, _PAGEMAP_SCAN, scan) for scan in scans)
    except OSError:
        return True


def _page_faults() -> int:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_minflt + usage.ru_majflt


def _merged(spans: Iterable[Span]) -> list[Span]:
    runs: list[Span] = []
    for start, end in sorted(spans):
        if runs and start <= runs[-1][1]:
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        else:
            runs.append((start, end))
    return runs


class Watch:
    """It takes the spans that no other process can write to, or none if Linux refuses."""

    def __init__(self, spans: Iterable[Span]) -> None:
        private = _merged(private_mappings())
        self.spans = {x for x in spans if any(a <= x[0] and x[1] <= b for a, b in private)}
        # The pages at a span's ends hold other data too, so the caller must compare these parts.
        self.ends: list[Span] = []
        self._runs: list[Span] = []
        for start, end in _merged(self.spans):
            first, last = start + -start % mmap.PAGESIZE, end - end % mmap.PAGESIZE
            self._runs += [(first, last)] if first < last else []
            self.ends += [(start, first), (last, end)] if first < last else [(start, end)]
        self._saw_write, self._faults = False, -1
        with _lock:
            # Protecting pages again would hide earlier writes from those who watch them.
            for other in _watches:
                other.saw_write()
            if not _protect(self._runs):
                self.spans, self.ends, self._runs = set(), [], []
            self._scans = list(map(_scan_of, self._runs))
            _watches.add(self)

    def saw_write(self) -> bool:
        """A first write is a page fault, so the scan is left out while there has been none."""
        with _lock:
            if self._scans and not self._saw_write and (faults := _page_faults()) != self._faults:
                self._saw_write, self._faults = _finds_write(self._scans), faults
            return self._saw_write


def _start_afresh() -> None:
    """A forked child's pages are not protected, and its descriptors are for the parent's memory."""
    for watch in _watches:
        watch._saw_write = True
    if _descriptors.cache_info().currsize:
        for descriptor in _descriptors():
            with contextlib.suppress(OSError):
                os.close(descriptor)
        _descriptors.cache_clear()
    _lock.release()


os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_start_afresh
)
