"""Checksums of memory whose writes PyTorch does not record, reading as little of it as is safe.

A checkpoint is mapped privately, so the first write to one of its pages makes Linux replace that
page with a copy, and /proc/self/pagemap tells which those are. Only they are read. Any other
memory may be written at any time, even by another process, so all of it is read.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import zlib
from collections.abc import Iterable, Iterator

import numpy as np

Span = tuple[int, int]  # the first address, and the one after the last

PAGE_MAP = "/proc/self/pagemap"
_ENTRY_BYTES = 8
_IS_FILE_PAGE, _IS_SWAPPED = 1 << 61, 1 << 62  # above them is the bit for a page that is present


def private_mappings(of_files: bool = False) -> list[Span]:
    if not os.access(PAGE_MAP, os.R_OK):
        return []
    with open("/proc/self/maps", "rb") as lines:
        rows = [line.split() for line in lines]
    private = (row for row in rows if row[1].endswith(b"p"))
    bounds = (row[0].split(b"-") for row in private if int(row[4]) or not of_files)
    return [(int(start, 16), int(end, 16)) for start, end in bounds]


def _written_parts(spans: list[Span]) -> Iterator[Span]:
    """The spans lie in one private mapping of a file."""
    first = min(start for start, _ in spans) // mmap.PAGESIZE
    count = -(-max(end for _, end in spans) // mmap.PAGESIZE) - first
    try:
        with open(PAGE_MAP, "rb", buffering=0) as file:
            data = os.pread(file.fileno(), count * _ENTRY_BYTES, first * _ENTRY_BYTES)
        entries = np.frombuffer(data, np.uint64, count)
    except (OSError, ValueError):
        yield from spans
        return
    is_written = (entries >= np.uint64(_IS_SWAPPED)) & (entries & np.uint64(_IS_FILE_PAGE) == 0)
    if not is_written.any():
        return
    edges = np.flatnonzero(np.diff(is_written, prepend=False, append=False))
    starts, ends = ((edges + first) * mmap.PAGESIZE).reshape(-1, 2).T
    for start, end in spans:
        for run in range(ends.searchsorted(start, "right"), starts.searchsorted(end)):
            yield max(start, int(starts[run])), min(end, int(ends[run]))


class Contents:
    def __init__(self, spans: Iterable[Span]) -> None:
        spans = [(start, end) for start, end in spans if start < end]
        mappings = private_mappings(of_files=True) if spans else []
        self._by_mapping: dict[Span | None, list[Span]] = {}
        for start, end in spans:
            mapping = next((x for x in mappings if x[0] <= start and end <= x[1]), None)
            self._by_mapping.setdefault(mapping, []).append((start, end))

    def checksums(self) -> dict[Span, int]:
        """Of each part that may have been written. The memory must still be there."""
        return {
            (start, end): zlib.crc32((ctypes.c_char * (end - start)).from_address(start))
            for mapping, spans in self._by_mapping.items()
            for start, end in (_written_parts(spans) if mapping else spans)
        }
