"""A program that calls BLAS directly and checks the answers; test_blas.py runs it under gemmctl.

    blas_caller.py SCENARIO [ARGUMENT]...

Its numbers are small integers, so every answer is exact. It fails by an AssertionError.
"""

import ctypes
import itertools
import os
import sys
import threading
import time
import warnings
from dataclasses import dataclass, replace

import numpy as np

BUILD = os.environ["GEMMD_BUILD"]
DTYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
ROUTINES = [x + "gemm" for x in "sdcz"] + [x + "syrk" for x in "sdcz"] + ["cherk", "zherk"]
CBLAS = {"N": 111, "T": 112, "C": 113, "U": 121, "L": 122}
POISON = 12345

ctypes.CDLL("libopenblas.so.0", ctypes.RTLD_GLOBAL)
program = ctypes.CDLL(None)


def integers(random, shape, dtype):
    values = random.integers(-3, 4, shape).astype(dtype)
    if values.dtype.kind == "c":
        values.imag = random.integers(-3, 4, shape)
    return values


def applied(trans, matrix):
    return {"N": matrix, "T": matrix.T, "C": matrix.conj().T}[trans]


def product(a, b):
    """Without BLAS."""
    return np.einsum("ik,kj->ij", a, b)


@dataclass
class Call:
    routine: str
    spelling: str = "{}_"
    options: str = "NN"  # for syrk and herk, uplo and trans
    m: int = 7
    n: int = 5
    k: int = 3
    beta: complex = 2
    order: str = "F"

    def stored(self, random, rows, columns):
        """A matrix with a gap after each line, and its leading dimension."""
        shape = (rows + 3, columns) if self.order == "F" else (rows, columns + 3)
        whole = np.full(shape, POISON, DTYPES[self.routine[0]], self.order)
        whole[:rows, :columns] = integers(random, (rows, columns), whole.dtype)
        return whole[:rows, :columns], shape[self.order != "F"]

    def factor(self, random, trans, rows, columns):
        return self.stored(random, *((rows, columns) if trans == "N" else (columns, rows)))

    def prepare(self):
        """Returns the arguments, as Fortran orders them, and what C's memory must become."""
        random, (first, second) = np.random.default_rng(self.n), self.options
        is_herk = "herk" in self.routine
        has_imaginary = self.routine[0] in "cz" and not is_herk
        alpha, beta = (2 - 1j, self.beta * (1 + 1j)) if has_imaginary else (-2, self.beta)
        if "gemm" in self.routine:
            a, lda = self.factor(random, first, self.m, self.k)
            b, ldb = self.factor(random, second, self.k, self.n)
            c, ldc = self.stored(random, self.m, self.n)
            arguments = [self.m, self.n, self.k, (alpha,), a, lda, b, ldb, (beta,), c, ldc]
            result, part = product(applied(first, a), applied(second, b)), np.ones(c.shape, bool)
        else:
            a, lda = self.factor(random, second, self.n, self.k)
            c, ldc = self.stored(random, self.n, self.n)
            arguments = [self.n, self.k, (alpha,), a, lda, (beta,), c, ldc]
            left = a if second == "N" else applied("C" if is_herk else "T", a)
            result = product(left, applied("C" if is_herk else "T", left))
            part = (np.triu if first == "U" else np.tril)(np.ones(c.shape, bool))
        result = alpha * result + beta * c
        if is_herk:
            np.fill_diagonal(result.imag, 0)
            np.fill_diagonal(c.imag, np.nan)
        if beta == 0:
            c[part] = np.nan
        expected = c.base.copy(order="K")
        expected[: c.shape[0], : c.shape[1]][part] = result[part]
        return [first, second, *arguments], expected

    def converted(self, value):
        is_cblas = "cblas" in self.spelling
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        if isinstance(value, str):
            return CBLAS[value] if is_cblas else value.lower().encode()
        if isinstance(value, int):
            number = (ctypes.c_int64 if "64" in self.spelling else ctypes.c_int32)(value)
            return number if is_cblas else ctypes.byref(number)
        real = ctypes.c_float if self.routine[0] in "sc" else ctypes.c_double
        if self.routine[0] in "cz" and "herk" not in self.routine:
            return (real * 2)(value[0].real, value[0].imag)
        return real(value[0]) if is_cblas else ctypes.byref(real(value[0]))

    def check(self, before=lambda arguments: None):
        arguments, expected = self.prepare()
        order = [101 if self.order == "C" else 102] if "cblas" in self.spelling else []
        before(arguments)
        program[self.spelling.format(self.routine)](*order, *map(self.converted, arguments))
        np.testing.assert_array_equal(arguments[-2].base, expected, str(self))


def variants(routine):
    if "gemm" in routine:
        return map("".join, itertools.product("NTC", repeat=2))
    transposes = "NC" if "herk" in routine else "NT" if routine[0] in "cz" else "NTC"
    return map("".join, itertools.product("UL", transposes))


def check_all(calls):
    """Prints their number, for the test to hold the report to."""
    print(len([call.check() for call in calls]))


def spellings():
    """Only the plain names have a BLAS behind them here, so these must all be sent."""
    names = ["{}_", "{}_64_", "scipy_{}_", "scipy_{}_64_"]
    names += ["cblas_{}", "cblas_{}64_", "scipy_cblas_{}", "scipy_cblas_{}64_"]
    check_all(
        Call(routine, spelling, "TN" if "gemm" in routine else "LN", order=order)
        for routine in ROUTINES
        for spelling in names
        for order in ("FC" if "cblas" in spelling else "F")
    )


def options():
    check_all(
        Call(routine, spelling, variant, beta=beta, order=order)
        for routine in ROUTINES
        for variant in variants(routine)
        for spelling, order, beta in [("{}_", "F", 0), ("cblas_{}", "F", 1), ("cblas_{}", "C", 2)]
    )


def blocks():
    """With 1 MiB of the device, each is cut along m, n or k."""
    check_all(
        [
            Call("dgemm", options="NT", m=530, n=610, k=3),
            Call("zgemm", options="CN", m=9, n=7, k=9001),
            Call("sgemm", options="TT", m=3, n=530001, k=1, beta=0),
            Call("dgemm", "cblas_{}", m=270, n=260, k=250, order="C"),
            Call("dsyrk", options="UN", n=801, k=2),
            Call("dsyrk", options="LT", n=21, k=15001, beta=0),
            Call("zherk", options="LC", n=555, k=3),
            Call("cherk", "cblas_{}", options="LN", n=555, k=3, order="C"),
        ]
    )


def loads():
    """Each has more columns than a slot of the window holds, and one has longer columns."""
    check_all(
        [
            Call("dgemm", m=1001, n=701, k=2),
            Call("zherk", options="UN", n=601, k=2),
            Call("zgemm", m=140001, n=2, k=1),
        ]
    )


def shaped(routine, m, n, k):
    check_all([Call(routine, m=int(m), n=int(n), k=int(k))])


def threads_and_forks():
    """The children are born while the threads are inside calls."""
    calls = [Call("dgemm", m=40 + i, n=30 + i, k=20) for i in range(4)]
    is_over, counts, failures = threading.Event(), [], []

    def repeat(call):
        try:
            while not is_over.is_set():
                counts.append(call.check())
        except AssertionError as failure:
            failures.append(failure)

    threads = [threading.Thread(target=repeat, args=(call,)) for call in calls]
    calls[0].check()
    for thread in threads:
        thread.start()
    statuses = [os.waitpid(fork_for(replace(calls[0], n=i + 1)), 0)[1] for i in range(8)]
    is_over.set()
    for thread in threads:
        thread.join()
    assert statuses == [0] * 8 and not failures, (statuses, failures)
    print(1 + len(counts) + len(statuses))


def fork_for(call):
    warnings.filterwarnings("ignore", ".*multi-threaded")  # which is the point
    if pid := os.fork():
        return pid
    try:
        call.check()
        os._exit(0)
    finally:
        os._exit(1)


def killing(pid, moment, routine, spelling, variant, order):
    """Kills the daemon when the library first reads the middle of A, or writes that of C."""
    tripwire = ctypes.CDLL(os.path.join(BUILD, "lib/libtripwire.so"))
    call = Call(routine, spelling, variant, 1100, 1100, 4 if moment == "writing" else 40, 2, order)

    def arm(arguments):
        matrices = [x for x in arguments if isinstance(x, np.ndarray)]
        matrix = matrices[-1 if moment == "writing" else 0]
        middle = matrix.ctypes.data + int(np.dot(np.array(matrix.shape) // 2, matrix.strides))
        assert tripwire.tripwire_arm(ctypes.c_void_p(middle), moment == "writing", int(pid))

    call.check(arm)
    assert tripwire.tripwire_has_tripped()
    replace(call, m=5, n=5).check()


def until_told():
    """Calls until its standard input ends."""
    reader = threading.Thread(target=sys.stdin.read)
    reader.start()
    Call("dgemm").check()
    print("called", flush=True)
    while reader.is_alive():
        Call("dgemm").check()
        time.sleep(0.05)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
