"""An unchanged NumPy product, on its own BLAS and under `gemmctl exec`.

    build/tests/with_daemon python3 tests/bench/python/numpy_blas.py [N]...

Each side is a process that times `a @ b` on N x N matrices, copies and the result's memory
included. The first call also connects. Every product is sent, whatever its size, so the small ones
show where sending begins to pay.
"""

import json
import os
import statistics
import subprocess
import sys
import time

import numpy as np

SIZES = 512, 768, 1024, 2048, 4096, 8192
CALLS = 6


def time_products(size, dtype):
    """Checks each by (a @ b) @ x = a @ (b @ x), which needs no gemm."""
    random = np.random.default_rng(0)
    a, b, x = (random.random(shape, dtype) for shape in [(size, size), (size, size), size])
    expected, seconds = a @ (b @ x), []
    for _ in range(CALLS):
        start = time.perf_counter()
        c = a @ b
        seconds.append(time.perf_counter() - start)
        np.testing.assert_allclose(c @ x, expected, 100 * np.finfo(dtype).eps)
        del c
    print(json.dumps(seconds))


def measure(launcher, size, dtype):
    """Milliseconds for the first call and the median of the rest, and the standard error."""
    command = [*launcher, sys.executable, "-B", __file__, "--time", str(size), dtype]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    first, *rest = json.loads(result.stdout)
    return 1e3 * first, 1e3 * statistics.median(rest), result.stderr


def main(sizes):
    gemmctl = os.path.join(os.environ["GEMMD_BUILD"], "bin/gemmctl")
    subprocess.run([gemmctl, "devices"], check=True)
    print(f"\nNumPy {np.__version__} on {len(os.sched_getaffinity(0))} CPUs\n")
    print("| Product | Own BLAS, ms | gemmd | Its first call | Own over gemmd |")
    print("|---|---:|---:|---:|---:|")
    for dtype in "float64", "float32":
        for size in sizes:
            _, own, _ = measure([], size, dtype)
            launcher = gemmctl, "exec", "--min-flops", "0", "--json", "--"
            first, sent, report = measure(launcher, size, dtype)
            if json.loads(report.splitlines()[-1])["sent"] != CALLS:
                sys.exit(f"not every product was sent: {report}")
            row = f"{own:.1f} | {sent:.1f} | {first:.1f} | {own / sent:.2f}"
            print(f"| {dtype} {size} | {row} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        time_products(int(sys.argv[2]), sys.argv[3])
    else:
        main([int(word) for word in sys.argv[1:]] or SIZES)
