"""libgemmd-blas, under programs that call BLAS directly and through NumPy."""

import os
import resource
import signal
import sys
import unittest

import harness
import preloading
from preloading import SEND_ALL

CALLER = sys.executable, "-B", os.path.join(os.path.dirname(__file__), "blas_caller.py")

# Three gemms and two syrks, from a module that Python opens RTLD_LOCAL.
NUMPY_PROGRAM = """
import numpy as np
a, b = np.random.default_rng(0).integers(-9, 9, (2, 60, 60))
def same(x, y, dtype):
    assert np.array_equal(x.astype(dtype) @ y.astype(dtype), x @ y)
same(a, b, "f8"); same(a.T, b[:, :33], "f4"); same(a, b.T, "c16")
x = a.astype("f8")
assert np.array_equal(x @ x.T, a @ a.T) and np.array_equal(x.T @ x, a.T @ a)
"""

# The system's NumPy has the plain names, and a wheel has prefixed ones with 64-bit integers.
PYTHONS = [sys.executable, *filter(None, [os.environ.get("GEMMD_TEST_WHEEL_PYTHON")])]


class Sending(preloading.Case):
    def check_all_sent(self, scenario, **variables):
        before = self.requests()
        output, report = self.execute(*CALLER, scenario, **SEND_ALL, **variables)
        self.assert_outcomes(report, sent=int(output))
        self.assertEqual(report["errors"], [])
        return (self.requests() - before) / int(output)

    def test_every_exported_name(self):
        self.assertGreaterEqual(self.check_all_sent("spellings"), 4)

    def test_every_option(self):
        self.assertGreaterEqual(self.check_all_sent("options"), 3)

    def test_calls_larger_than_the_device_may_hold(self):
        self.assertGreater(self.check_all_sent("blocks", GEMMD_BLAS_DEVICE_MIB="1"), 10)

    def test_matrices_larger_than_the_window(self):
        self.check_all_sent("loads")

    def test_threads_and_forks(self):
        self.check_all_sent("threads_and_forks")

    def test_numpy(self):
        for python in PYTHONS:
            with self.subTest(python):
                _, report = self.execute(python, "-c", NUMPY_PROGRAM, **SEND_ALL)
                self.assert_outcomes(report, sent=5)

    def test_the_memory_between_calls_is_bounded(self):
        program = "import numpy as np; np.ones((4500, 2)) @ np.ones((2, 4500)); input('\\n')"
        if harness.DEVICE == "hipsim":
            self.skipTest("the simulator is too slow for a result of 150 MiB")
        process = self.start(sys.executable, "-c", program, **SEND_ALL)
        process.stdout.readline()
        harness.wait_for(lambda: self.default_stats()["device_bytes"] == 0)
        self.assertIn(self.default_stats()["host_bytes"] >> 20, range(2, 17))
        self.assert_outcomes(self.finish(process, "\n")[1], sent=1)


class Keeping(preloading.Case):
    def test_small_calls_never_reach_the_daemon(self):
        before = self.default_stats()["connections"]
        output, report = self.execute(*CALLER, "options")
        self.assert_outcomes(report, too_small=int(output))
        self.assertEqual(self.default_stats()["connections"], before)

    def test_numpy_without_a_daemon(self):
        for python in PYTHONS:
            with self.subTest(python):
                socket = self.absent_socket()
                _, report = self.execute(
                    python, "-c", NUMPY_PROGRAM, GEMMD_SOCKET=socket, **SEND_ALL
                )
                self.assert_outcomes(report, no_daemon=5)
                self.assertIn(socket, report["trouble"])

    def test_a_threshold_counts_operations_and_spares_a_cpu_daemon(self):
        def outcomes(flops):
            return self.execute(*CALLER, "shaped", "zgemm", 5, 4, 3, GEMMD_BLAS_MIN_FLOPS=flops)[1]

        self.assert_outcomes(outcomes("481"), too_small=1)
        report = outcomes("4.8e2")
        if harness.DEVICE == "cpu":
            self.assert_outcomes(report, no_daemon=1)
            self.assertIn("is the CPU", report["trouble"])
        else:
            self.assert_outcomes(report, sent=1)

    def test_by_default_a_call_must_outweigh_its_copies(self):
        program = "import numpy as np; np.ones(({0}, {1}), 'f4') @ np.ones(({1}, {0}), 'f4')"
        for shape, outcome in [((1950, 1950), "too_small"), ((1960, 1960), "no_daemon"),
                               ((9200, 90), "too_small")]:
            _, report = self.execute(
                sys.executable, "-c", program.format(*shape), GEMMD_SOCKET=self.absent_socket()
            )
            self.assert_outcomes(report, **{outcome: 1})

    def test_a_bad_setting_is_named_and_ignored(self):
        _, report = self.execute(*CALLER, "shaped", "dgemm", 2, 2, 2, GEMMD_BLAS_MIN_FLOPS="0 GF")
        self.assert_outcomes(report, too_small=1)
        self.assertRegex("".join(report["errors"]), 'GEMMD_BLAS_MIN_FLOPS is "0 GF" but must be')

    def test_a_program_with_no_blas_is_told_so(self):
        program = "import ctypes as c; x = c.byref(c.c_double()); c.CDLL(None).dgemm_(*[x] * 13)"
        process = self.start(sys.executable, "-c", program)
        self.assertIn("calls dgemm_, but has no BLAS", process.communicate()[1])
        self.assertEqual(process.returncode, 127)


class Failing(preloading.Case):
    def worker_of(self, socket):
        devices = self.json("devices", "--socket", socket)["devices"]
        return next(device for device in devices if device["default"])["worker_pid"]

    def check_killing(self, *arguments, **variables):
        _, socket = self.start_own_daemon()
        _, report = self.execute(
            *CALLER, "killing", self.worker_of(socket), *arguments,
            GEMMD_SOCKET=socket, **SEND_ALL, **variables,
        )
        self.assertEqual(report["failed"], 1, report)
        self.assertEqual(report["sent"] + report["no_daemon"], 1, report)
        self.assertIn("worker", report["trouble"])

    def test_death_while_the_inputs_go_up(self):
        self.check_killing("reading", "dgemm", "{}_", "NN", "F")

    def test_death_while_c_comes_back(self):
        self.check_killing("writing", "dgemm", "{}_", "TN", "F")

    def test_death_while_an_upper_triangle_comes_back(self):
        self.check_killing("writing", "dsyrk", "{}_", "UT", "F")

    def test_death_while_a_lower_triangle_comes_back(self):
        self.check_killing("writing", "zherk", "cblas_{}", "UC", "C")

    def test_death_between_blocks(self):
        self.check_killing("writing", "sgemm", "cblas_{}", "NT", "C", GEMMD_BLAS_DEVICE_MIB="1")

    def test_death_between_blocks_of_a_triangle(self):
        self.check_killing("writing", "csyrk", "{}_", "LN", "F", GEMMD_BLAS_DEVICE_MIB="1")

    @unittest.skipUnless(harness.DEVICE == "cpu", "only the CPU's memory obeys a limit on files")
    def test_a_device_that_is_short_of_memory_gets_smaller_blocks(self):
        _, socket = self.start_own_daemon()
        for mib, outcome in (30, "sent"), (1, "failed"):
            resource.prlimit(self.worker_of(socket), resource.RLIMIT_FSIZE, (mib << 20, mib << 20))
            _, report = self.execute(
                *CALLER, "shaped", "dgemm", 32, 32, 70000, GEMMD_SOCKET=socket, **SEND_ALL
            )
            self.assert_outcomes(report, **{outcome: 1})
        self.assertIn("file size limit", report["trouble"])

    def test_a_daemon_that_starts_later_is_found(self):
        socket = os.path.join(self.folder, "socket")
        process = self.start(*CALLER, "until_told", GEMMD_SOCKET=socket, **SEND_ALL)
        process.stdout.readline()
        self.start_own_daemon()
        harness.wait_for(lambda: self.default_stats("--socket", socket)["requests"])
        _, report = self.finish(process)
        self.assertTrue(report["no_daemon"] and report["sent"], report)

    def test_a_daemon_that_does_not_answer_is_given_up(self):
        daemon, socket = self.start_own_daemon()
        daemon.send_signal(signal.SIGSTOP)
        self.addCleanup(daemon.send_signal, signal.SIGCONT)
        _, report = self.execute(
            *CALLER, "shaped", "dgemm", 2, 2, 2, GEMMD_SOCKET=socket, **SEND_ALL
        )
        self.assert_outcomes(report, no_daemon=1)
        self.assertIn("did not answer", report["trouble"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
