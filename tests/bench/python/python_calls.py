"""What the Python package adds to a call, over the same request from C.

    build/tests/with_daemon python3 tests/bench/python/python_calls.py

The two take turns, and each figure is the median of its turns. Python's includes the copies of
NumPy's arrays and the making of the result.
"""

import ctypes
import importlib
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np

BUILD = Path(os.environ["GEMMD_BUILD"])
TURNS, CALLS = 101, 100

os.environ["GEMMD_LIBRARY"] = str(BUILD / "lib/libgemmd.so")
sys.path[:0] = str(Path(__file__).parents[3] / "client-lib/python"), str(BUILD / "python")
gemmd = importlib.import_module("gemmd")
run_loop = ctypes.CDLL(str(BUILD / "lib/librun_loop.so")).run_loop


def microseconds_each(repeat):
    start = time.perf_counter()
    repeat()
    return (time.perf_counter() - start) * 1e6 / CALLS


def compare(title, call):
    """The call's first run leaves its request in the connection's newest recipe."""
    call()
    connection = gemmd.default_connection()
    recipe = list(connection._idle_stages[-1].recipes.values())[-1]
    (args,), conn = recipe.requests, ctypes.c_uint64(connection._link.id)

    def from_c():
        count = ctypes.c_size_t(len(args))
        assert run_loop(conn, ctypes.byref(recipe.problem), args, count, CALLS) == 0

    def from_python():
        for _ in range(CALLS):
            call()

    turns = [(microseconds_each(from_c), microseconds_each(from_python)) for _ in range(TURNS)]
    c, python = map(statistics.median, zip(*turns))
    added = statistics.median(python_us - c_us for c_us, python_us in turns)
    print(f"| {title} | {c:.1f} | {python:.1f} | {added:.1f} |")


def main():
    x, v = np.ones((16, 16), np.float32), np.ones(16, np.float32)
    w, y = gemmd.to_device(x), gemmd.zeros(x.shape)
    print(f"On {gemmd.default_connection().device.model}, with Python {sys.version.split()[0]}\n")
    print("| 16 x 16 f32, call and wait | From C, us | From Python | Added |\n|---|---:|---:|---:|")
    compare("matmul", lambda: gemmd.matmul(x, x))
    compare("matmul, bias and GELU", lambda: gemmd.matmul(x, x, bias=v, activation="gelu"))
    compare("matmul, B on the device", lambda: gemmd.matmul(x, w))
    compare("matmul, all on the device", lambda: gemmd.matmul(w, w, out=y))
    compare("softmax", lambda: gemmd.softmax(x))
    compare("layernorm, weight and bias", lambda: gemmd.layernorm(x, v, v))
    compare("amax", lambda: gemmd.amax(x))


if __name__ == "__main__":
    main()
