"""The bytes of .safetensors files."""

import json
import struct


def safetensors(header: dict, data: bytes) -> bytes:
    text = json.dumps(header).encode() + b"  "
    return struct.pack("<Q", len(text)) + text + data


def tensor(dtype: str, shape: list[int], first: int, end: int) -> dict:
    return {"dtype": dtype, "shape": shape, "data_offsets": [first, end]}


def checkpoint(arrays: dict[str, bytes]) -> bytes:
    header, end = {}, 0
    for name, data in arrays.items():
        header[name] = tensor("U8", [len(data)], end, end + len(data))
        end += len(data)
    return safetensors(header, b"".join(arrays.values()))
