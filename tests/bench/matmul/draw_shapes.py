#!/usr/bin/env python3
"""Prints a list of random shapes for `bench_shapes --shapes`. The same seed gives the same list.

The cost model and the kernels are judged on shapes that nobody has seen, so draw a new list for
each measurement.
"""
import argparse
import math
import random
from typing import NamedTuple

# The widths of public language models' layers.
HIDDEN = (768, 896, 1024, 1280, 1536, 2048, 2560, 3072, 3584, 4096, 4608, 5120, 6144, 7168, 8192)
EXPANDED = (9216, 11008, 12288, 13824, 14336, 16384, 18944, 22016)
LAYOUTS = ("TN", "NN", "NT", "TT")
HALVES = ("bf16_r", "f16_r")

# A larger product would only take longer to time.
MAX_FLOPS = 6e11


class Shape(NamedTuple):
    type: str
    layout: str
    m: int
    n: int
    k: int
    batch: int = 1


def size(rng: random.Random, low: int, high: int, step: int = 1) -> int:
    """A multiple of `step`, as likely to be in any octave as in any other."""
    return max(1, round(math.exp(rng.uniform(math.log(low), math.log(high))) / step)) * step


def layer(rng: random.Random, element_type: str, tokens: int) -> Shape:
    widths = [rng.choice(HIDDEN + EXPANDED), rng.choice(HIDDEN)]
    if rng.random() < 0.3:
        widths.reverse()
    return Shape(element_type, "TN", widths[0], tokens, widths[1])


def decode_tokens(rng: random.Random) -> int:
    tokens = size(rng, 1, 400)
    return tokens if tokens < 16 else tokens // 8 * 8


def square(rng: random.Random) -> Shape:
    edge = size(rng, 384, 6144, 128)
    return Shape(rng.choice(HALVES), rng.choice(LAYOUTS), edge, edge, edge)


def prefill(rng: random.Random) -> Shape:
    return layer(rng, "bf16_r", size(rng, 512, 4096, 128))


def decode(rng: random.Random) -> Shape:
    return layer(rng, "bf16_r", decode_tokens(rng))


def deep(rng: random.Random) -> Shape:
    columns = rng.choice((8, 16, 32, 64, 128, 192, 256, 384, 512))
    return Shape(rng.choice(HALVES), rng.choice(LAYOUTS[:3]), size(rng, 64, 1024, 64), columns,
                 size(rng, 16384, 262144, rng.choice((16, 1024))))


def batched(rng: random.Random) -> Shape:
    m, n = (size(rng, 16, 512, 16) for _ in range(2))
    return Shape("bf16_r", "TN", m, n, size(rng, 32, 256, 32),
                 min(4096, size(rng, 2**21, 2**24) // (m * n)))


def ragged(rng: random.Random) -> Shape:
    m, n, k = (size(rng, 300, 7000) | 1 for _ in range(3))
    return Shape(rng.choice(HALVES), rng.choice(LAYOUTS[:2]), m, n, k)


def strided(rng: random.Random) -> Shape:
    """Its pitches are multiples of 16 bytes, and seldom of 128."""
    m, n, k = (size(rng, 500, 5000, 8) for _ in range(3))
    return Shape(rng.choice(HALVES), rng.choice(LAYOUTS), m, n, k)


def fp8(rng: random.Random) -> Shape:
    tokens = decode_tokens(rng) if rng.random() < 0.6 else size(rng, 512, 4096, 128)
    return layer(rng, "f8_r", tokens)


def wide(rng: random.Random) -> Shape:
    m, n, k = (size(rng, 512, 3072, 256) for _ in range(3))
    return Shape(rng.choice(("f32_r", "xf32_r", "f64_r", "i8_r")), "TN", m, n, k)


CLASSES = {draw.__name__: draw
           for draw in (square, prefill, decode, deep, batched, ragged, strided, fp8, wide)}


def draw_class(name: str, seed: int, count: int) -> list[Shape]:
    """Each class has a generator of its own, so its shapes do not depend on the other classes."""
    rng = random.Random(f"{name} {seed}")
    drawn = (CLASSES[name](rng) for _ in range(20 * count))
    small_enough = (s for s in drawn if 2 * s.m * s.n * s.k * s.batch <= MAX_FLOPS)
    return sorted(list(dict.fromkeys(small_enough))[:count])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--count", type=int, default=8, help="of each class (default: 8)")
    parser.add_argument("--classes", nargs="+", choices=CLASSES, default=list(CLASSES))
    options = parser.parse_args()
    print("class,type,transA,transB,m,n,k,batch")
    for name in options.classes:
        for shape in draw_class(name, options.seed, options.count):
            print(name, shape.type, *shape.layout, shape.m, shape.n, shape.k, shape.batch, sep=",")


if __name__ == "__main__":
    main()
