"""Safetensors checkpoints as published arrays.

Each published buffer takes a multiple of 2 MiB, and its room twice while it is loaded. So the
tensors are published in packs of a moderate size, and are views of those. A pack's name is a hash
of its file's identity and of its contents' layout, so every process that asks for the same
checkpoint asks for the same names, and a file that has changed gets new ones.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._array import DeviceArray, bytes_of, view_in
from ._connection import Connection
from ._conversion import converted
from ._dtypes import DType, named, storable
from ._form import Form
from ._published import open_or_load

_PACK_BYTES = 256 << 20  # a larger tensor has a pack to itself
_ALIGNMENT = 256

_CONVERTED_TYPES = {"F64": "float64", "F32": "float32", "F16": "float16", "BF16": "bfloat16"}
_TYPES = {
    **_CONVERTED_TYPES,
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E8M0": "float8_e8m0fnu",
    "F6_E2M3": "float6_e2m3fn",
    "F6_E3M2": "float6_e3m2fn",
    "F4": "float4_e2m1fn",
    "C64": "complex64",
    "BOOL": "bool_",
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


class _Tensor(NamedTuple):
    name: str
    stored: Form
    published: Form
    file_offset: int


class _Pack(NamedTuple):
    shard: _Shard
    tensors: list[tuple[_Tensor, int]]  # each with its offset in the pack
    size: int

    def name(self) -> str:
        layout = [(x.file_offset, x.published.dtype.name, offset) for x, offset in self.tensors]
        digest = hashlib.sha256(repr((self.shard.identity, layout)).encode())
        return "checkpoint/" + digest.hexdigest()[:32]

    def read(self) -> NDArray[np.int8]:
        data = np.zeros(self.size, np.uint8)
        for tensor, offset in self.tensors:
            self.shard.read_into(data[offset : offset + tensor.published.span], tensor)
        self.shard.check_unchanged()
        return data.view(np.int8)


class _Shard:
    """One open .safetensors file."""

    def __init__(self, path: Path, file: BufferedReader, dtype: DType | None) -> None:
        self.path, self._file = path, file
        self.identity = self._current_identity()
        self.tensors = list(self._list_tensors(dtype))

    def _current_identity(self) -> tuple[int, ...]:
        status = os.fstat(self._file.fileno())
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def check_unchanged(self) -> None:
        if self._current_identity() != self.identity:
            raise OSError(f"{self.path} changed while it was being loaded")

    def _list_tensors(self, dtype: DType | None) -> Iterator[_Tensor]:
        """The library checks the header, but cannot give NumPy the data of FP8 or FP4."""
        from safetensors import SafetensorError, safe_open  # only this call needs it

        try:
            header: Any = safe_open(f"/proc/self/fd/{self._file.fileno()}", "numpy")
        except SafetensorError as error:
            raise ValueError(f"{self.path} is not a valid safetensors file: {error}") from None
        # The data follows the header, whose length the first 8 bytes give, and has no gaps.
        offset = 8 + int.from_bytes(self._file.read(8), "little")
        for name in header.offset_keys():
            entry = header.get_slice(name)
            word, shape = entry.get_dtype(), tuple(entry.get_shape())
            if word not in _TYPES:
                raise TypeError(f"{name!r} in {self.path} is {word}, which gemmd does not know")
            stored = Form.packed(shape, named(_TYPES[word]))
            wanted = stored.dtype if dtype is None or word not in _CONVERTED_TYPES else dtype
            yield _Tensor(name, stored, Form.packed(shape, wanted), offset)
            offset += stored.span

    def read_into(self, room: NDArray[np.uint8], tensor: _Tensor) -> None:
        is_converted = tensor.stored != tensor.published
        data = np.empty(tensor.stored.span, np.uint8) if is_converted else room
        self._file.seek(tensor.file_offset)
        self._file.readinto(data.data)
        if is_converted:
            values = view_in(data, tensor.stored)
            room[:] = bytes_of(
                converted(tensor.name, values, tensor.published.dtype), tensor.published
            )

    def packs(self) -> Iterator[_Pack]:
        tensors: list[tuple[_Tensor, int]] = []
        size = 0
        for tensor in self.tensors:
            if tensors and size + tensor.published.span > _PACK_BYTES:
                yield _Pack(self, tensors, size)
                tensors, size = [], 0
            tensors.append((tensor, size))
            size += -(-max(tensor.published.span, 1) // _ALIGNMENT) * _ALIGNMENT
        if tensors:
            yield _Pack(self, tensors, size)


def _files_in(folder: Path) -> list[Path]:
    """The same choice as `gemmctl buffers load` makes."""
    indexes = sorted(folder.glob("*.safetensors.index.json"))
    if (usual := folder / "model.safetensors.index.json") in indexes:
        return [usual]
    if len(indexes) > 1:
        raise ValueError(f"{folder} has {len(indexes)} indexes; name the one to load")
    if not indexes and (single := folder / "model.safetensors").exists():
        return [single]
    if files := indexes or sorted(folder.glob("*.safetensors")):
        return files
    raise FileNotFoundError(f"{folder} has no .safetensors file")


def _read_index(path: Path) -> dict[str, Path]:
    """The shard of each tensor."""
    try:
        shards = json.loads(path.read_bytes())["weight_map"]
        return {name: path.parent / shard for name, shard in shards.items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is not an index with a weight_map: {error!r}") from None


def _open_shards(path: Path, dtype: DType | None, files: ExitStack) -> list[_Shard]:
    paths = _files_in(path) if path.is_dir() else [path]
    index = _read_index(paths[0]) if paths[0].suffix == ".json" else None
    paths = paths if index is None else sorted(set(index.values()))
    shards = [_Shard(x, files.enter_context(x.open("rb")), dtype) for x in paths]
    found: dict[str, Path] = {}
    for shard in shards:
        for tensor in shard.tensors:
            if found.setdefault(tensor.name, shard.path) != shard.path:
                raise ValueError(
                    f"{tensor.name!r} is in both {found[tensor.name]} and {shard.path}"
                )
    if missing := [name for name in index or () if name not in found]:
        raise ValueError(f"the index of {path} lists {missing[0]!r}, but no shard has it")
    return shards


def load_checkpoint(
    path: str | os.PathLike[str],
    dtype: DTypeLike | None = None,
    *,
    progress: bool | None = None,
    keep: bool = False,
    timeout: float | None = None,
    on: Connection | None = None,
) -> dict[str, DeviceArray]:
    """The tensors of a .safetensors file, an index of shards or a folder, as read-only arrays.

    What another process has loaded, or is loading, is opened and not read again. Floats of 16 bits
    or more are converted to `dtype`. By default the progress bar shows if stderr is a terminal.
    """
    from tqdm import tqdm  # type: ignore[import-untyped]

    arrays = {}
    with ExitStack() as stack:
        shards = _open_shards(Path(path), None if dtype is None else storable(dtype), stack)
        packs = [pack for shard in shards for pack in shard.packs()]
        bar = tqdm(
            desc="Loading the checkpoint",
            total=sum(pack.size for pack in packs),
            unit="B",
            unit_scale=True,
            disable=None if progress is None else not progress,
        )
        stack.enter_context(bar)
        for pack in packs:
            whole = open_or_load(
                pack.name(), pack.size, np.int8, pack.read, keep=keep, timeout=timeout, on=on
            )
            arrays.update({x.name: whole._view(x.published, at) for x, at in pack.tensors})
            bar.update(pack.size)
    return arrays
