"""FP6, FP4 and int4: NumPy keeps one in each byte, and gemmd packs them, lowest bits first."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _regrouped(fields: NDArray[np.uint8], old_bits: int, new_bits: int) -> NDArray[np.uint8]:
    """The same run of bits in fields of another width. Zeros may be added at the end."""
    word_bits = math.lcm(old_bits, new_bits)
    word_type = np.uint8 if word_bits == 8 else np.uint32
    old_count, new_count = word_bits // old_bits, word_bits // new_bits
    words: NDArray[Any] = np.zeros(-(-fields.size // old_count), word_type)
    for i in range(old_count):
        part = (fields[i::old_count] & (2**old_bits - 1)).astype(word_type)
        words[: part.size] |= part << (i * old_bits)
    result = np.empty((words.size, new_count), np.uint8)
    for i in range(new_count):
        result[:, i] = (words >> (i * new_bits)) & (2**new_bits - 1)
    return result.reshape(-1)


def pack(elements: NDArray[np.uint8], bits: int) -> NDArray[np.uint8]:
    return _regrouped(elements, bits, 8)[: -(-elements.size * bits // 8)]


def unpack(data: NDArray[np.uint8], bits: int) -> NDArray[np.uint8]:
    return _regrouped(data, 8, bits)
