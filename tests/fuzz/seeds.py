"""seeds.py FOLDER: writes each fuzzer's first inputs there."""

import json
import os
import re
import struct
import sys
from typing import Union

SOURCE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
A, B, C, D, BIAS, X, Y = range(1, 8)
OPERAND, SCALAR, SIZE, NEXT = range(1, 5)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, Union[int, bytes]]) -> bytes:
    return b"".join(
        varint(tag << 3) + varint(value) if isinstance(value, int)
        else varint(tag << 3 | 2) + varint(len(value)) + value
        for tag, value in fields
    )


def frames() -> list[bytes]:
    variables = [(b"HIP_VISIBLE_DEVICES", b"1, 0"), (b"ROCR_VISIBLE_DEVICES", b"GPU-a1,3b:00.0")]
    environment = [(7, message((1, name), (2, value))) for name, value in variables]
    tuning = message((1, b"sm_90"), (4, b"amax m=1"), (5, message((1, b"s"), (3, b"wrong"))))
    requests = [
        message((1, 1), (2, message((1, 1), (3, b"gpu:0"), (5, "é".encode()), *environment))),
        message((1, 2), (18, message((3, b"name"), (4, 1), (6, b"text")))),
        message((1, 3), (15, message((1, tuning)))),
        message((1, 4), (31, message((1, varint(13) + varint(1 << 16) + varint(0))))),
    ]
    framed = [struct.pack("<II", len(body), 0) + body for body in requests]
    return [b"\x05" + b"".join(framed), *(b"\xff" + frame for frame in framed)]


def publishing() -> list[bytes]:
    def step(connection: int, kind: int, *fields: tuple) -> bytes:
        request = message((kind, message(*fields)))
        return bytes([connection, len(request)]) + request

    def part(name: bytes, offset: int, size: int) -> tuple[int, bytes]:
        return 1, message((1, name), (3, 1), (4, offset), (5, size))

    hello, release, publish, open_, drop_claim, unpublish, resume = 2, 6, 18, 19, 20, 21, 42
    take_lease, check_room, name_parts = 23, 24, 25
    packed = [
        step(0, take_lease), step(0, check_room, (1, 1 << 21), (2, 1), (3, 3)),
        step(0, publish, (7, 4096)),
        step(0, name_parts, part(b"a", 0, 256), (3, 3), (4, 2)),
        step(0, name_parts, part(b"b", 3840, 256), part(b"c", 4096, 0), (2, 1), (3, 3)),
        step(2, take_lease), step(2, open_, (2, b"a"), (3, 61001)),
        step(0, name_parts, part(b"a", 256, 1), (3, 1), (5, 1)),
        step(1, unpublish, (1, b"b")), step(0, release, (1, 1)),
        step(0, resume), step(2, open_, (6, 2)), step(2, take_lease), step(2, release, (1, 2)),
    ]
    claimed = [
        step(0, open_, (2, b"w"), (4, 1)), step(1, open_, (2, b"w")),
        step(0, publish, (3, b"w"), (4, 1), (5, 2)), step(1, open_, (2, b"w")),
        step(0, publish, (3, b"w"), (4, 2)), step(3, open_, (2, b"v"), (4, 1)),
        step(3, drop_claim, (1, b"v")), step(0, hello), step(0, resume), step(1, open_, (6, 1)),
    ]
    return [b"".join(steps) for steps in [packed, claimed, packed + claimed]]


def plan_of(op: int, kind: int, sizes: tuple, *more: tuple) -> bytes:
    return message((2, message((1, op), (2, kind), (3, 1), *zip(range(4, 9), sizes), *more)))


def layout(*values: int) -> tuple[int, bytes]:
    """Role, type, order, ld, batch stride and outer stride."""
    return 13, message(*enumerate(values, 1))


def plan() -> list[bytes]:
    settings = [(field, 0) for field in [9, 10, 11, 12, 14, 15, 16, 17, 18, 19]]
    layouts = [layout(A, 0, 0, 40, 1600, 0), layout(D, 0, 2, 0, 64, 0), layout(BIAS, 2)]
    return [
        *(plan_of(2, kind, (5, 7, 32, 2, 1), *settings, *layouts) for kind in range(2, 17)),
        *(plan_of(2, kind, (16, 8, 128), (9, 1), (15, mode), layout(D, 4), layout(13, scale))
          for kind in [8, 10, 14, 16] for mode, scale in [(1, 2), (2, 17), (3, 2), (4, 2)]),
        *(plan_of(2, kind, (9, 3, 64, 1, 1), *settings, layout(role, 2))
          for kind in [3, 10] for role in range(C, 25)),
        *(plan_of(2, kind, (4096, 1 << 20, 1 << 14), (9, 1), layout(D, 4)) for kind in [4, 10, 16]),
        *(plan_of(op, 3, (9, 4, 0, 1, 1), layout(X, 0, 0, 16, 0, 0)) for op in range(3, 7)),
        plan_of(7, 2, (9, 4), layout(A, 0, 2), layout(B, 2)),
        plan_of(1, 1, (9, 4)),
    ]


def entry(subject: int, *args: tuple, kind: int = 1) -> bytes:
    packed = b"".join(struct.pack("<IIQQ", *arg) for arg in args)
    return struct.pack("<IIQQ", 24 + len(packed), kind, subject, 0) + packed


def ring() -> list[bytes]:
    inputs = [(OPERAND, A, 3, 0), (OPERAND, B, 1, 1024)]
    product = [*inputs, (OPERAND, D, 2, 0)]
    rows = [(OPERAND, X, 3, 1904), (OPERAND, Y, 1, 0), (SIZE, 128, 0, 3)]
    entries = [
        entry(4, *product, (OPERAND, C, 2, 0), (OPERAND, BIAS, 1, 0), (SCALAR, 64, 0, 1 << 62)),
        entry(4, *product, (NEXT, 0, 4, 0), *inputs, (OPERAND, D, 2, 1664), (SIZE, 130, 0, 1)),
        entry(5, *product),
        *(entry(subject, *rows) for subject in [6, 7, 8]),
        entry(0, (SIZE, 0, 0, 1), kind=4),
        # At a buffer's very end, just past it, and in the one that is read-only.
        *(entry(4, *inputs, (OPERAND, D, *place)) for place in [(2, 1664), (2, 1668), (3, 512)]),
        *(entry(6, (OPERAND, X, 1, offset), (OPERAND, Y, 2, 0)) for offset in [1976, 1978]),
    ]
    return [struct.pack("<Q", len(text)) + text for text in [*entries, b"".join(entries)]]


def config() -> list[bytes]:
    with open(os.path.join(SOURCE, "config", "gemmd.yaml"), "rb") as file:
        settings = re.findall(rb"(?m)^#((?:\w|  -).*\n)", file.read())
    return [b"".join(settings), *settings, b"\xef\xbb\xbfhost_memory: &a 1.5 GB\r\n---\r\ngpus: *a"]


def npy() -> list[bytes]:
    headers = [
        b"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }",
        b"{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1, 3L), }",
        b"{'descr': '|b1', 'fortran_order': False, 'shape': (), }",
    ]
    data = bytes(range(48))
    return [b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text + data for text in headers]


def safetensors() -> list[bytes]:
    text = json.dumps({
        "__metadata__": {"format": "pt"},
        "w": {"dtype": "BF16", "shape": [2, 3], "data_offsets": [0, 12]},
        "q": {"dtype": "F4", "shape": [8], "data_offsets": [12, 16]},
    }).encode()
    return [struct.pack("<Q", len(text)) + text + bytes(size) for size in [16, 15]]


def tuning_table() -> list[bytes]:
    return [b"""format: 1
devices:
- architecture: sm_90
  chip: "10de:2335"
  compute_units: 132
  problems:
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
    chosen: one
    timings_us: {one: 12.345, another: 13.001, third: faulted}
    release: "0.1.0"
    date: 2026-01-31T12:00:00Z
"""]


def problem_file() -> list[bytes]:
    return [
        b"hipblaslt-bench -m 8 -n 8 -k 8 --a_type f16_r --transA T \\\n --bias_vector # note\n",
        b"gemmctl bench -f softmax -m 8 -n 8 -r 'f32_r' --set 'unaligned=x'\n",
        b"matmul m=8 n=8 k=8 type=f16 a.ld=9\n- { function: matmul, M: 8, N: 8, K: 8 }\n",
        b"Tests:\n- &a\n  function: matmul\n  matrix_size: [{M: 4, K: 4}]\n  transA: [N, T]\n",
        b"Git Version: 1\n  transA,transB,m,n,k,beta,a_type,c_type,us\n  T,N,8,8,8,(1,2),c,c,3\n",
        *tuning_table(),
    ]


def main(folder: str) -> None:
    makers = [config, frames, npy, plan, problem_file, publishing, ring, safetensors, tuning_table]
    for make in makers:
        os.makedirs(os.path.join(folder, make.__name__), exist_ok=True)
        for number, seed in enumerate(make()):
            with open(os.path.join(folder, make.__name__, f"seed-{number}"), "wb") as file:
                file.write(seed)


if __name__ == "__main__":
    main(sys.argv[1])
