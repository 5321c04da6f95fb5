"""gemmctl selftest, and the daemon's own check of a GPU that the project has not run on."""

import json
import os
import re
import subprocess
import unittest

from harness import DAEMON_FOLDER, DEVICE, Case, command, run, wait_for

# A chip with few solutions, and a kernel of it that three of them use. Its sums are inexact,
# for which no check may fail a solution.
CHIP = "gfx1100"
KERNEL = "portable_matrix_half_16x64"
ITS_SOLUTIONS = {KERNEL, KERNEL + "_split", KERNEL + "_stream"}
PROBLEM = ("-m", 48, "-n", 16, "-k", 128, "-r", "bf16_r")


def named(report: dict, result: str) -> set[str]:
    return {entry["name"] for entry in report["solutions"] if entry["result"] == result}


@unittest.skipIf(DEVICE == "hipsim", "the simulator has the cases below")
class Healthy(Case):
    def test_every_solution_that_runs_passes(self) -> None:
        report = self.json("selftest", *(["--quick"] if DEVICE == "cpu" else []))
        self.assertEqual(named(report, "failed") | named(report, "off"), set())
        self.assertGreater(len(named(report, "passed")), len(named(report, "untried")))

    def test_speeds_are_reported_when_asked_for(self) -> None:
        speeds = self.json("selftest", "--quick", "--speed")["speeds"]
        self.assertEqual(len({speed["problem"] for speed in speeds}), 7)
        for speed in speeds:
            m, n, k = (int(size) for size in re.findall(r" [mnk]=(\d+)", speed["problem"]))
            self.assertAlmostEqual(speed["tflops"] * speed["us"] * 1e6 / (2 * m * n * k), 1)
            self.assertTrue(speed["solution"])


@unittest.skipUnless(DEVICE == "hipsim", "only the simulator can be made to go wrong")
class Broken(Case):
    def start(self, checks: str, *troubles: str, chip: str = CHIP, units: int = 16) -> None:
        with open(os.path.join(DAEMON_FOLDER, "config.yaml"), encoding="utf-8") as file:
            config = file.read().replace("check_solutions: no", "check_solutions: " + checks)
        for trouble in troubles:
            self.write(trouble, "")
        self.socket = os.path.join(self.folder, "socket")
        with open(os.path.join(self.folder, "log"), "wb") as log:
            daemon = subprocess.Popen(
                command("bin/gemmd", "--config", self.write("config.yaml", config),
                        "--socket", self.socket, "--state-dir", self.folder),
                env={**os.environ, "HIPSIM_CONTROL": self.folder, "HIPSIM_ARCH": chip,
                     "HIPSIM_UNITS": str(units)},
                stderr=log,
            )
        self.addCleanup(self.stop, daemon)
        wait_for(lambda: run("bin/gemmctl", "devices", "--socket", self.socket).returncode == 0)

    def candidates(self) -> set[str]:
        explanation = self.json("explain", "--socket", self.socket, *PROBLEM)
        return {candidate["solution"] for candidate in explanation["candidates"]}

    def log(self) -> str:
        with open(os.path.join(self.folder, "log"), encoding="utf-8") as file:
            return file.read()

    def test_selftest_reports_and_switches_off_what_is_wrong_or_faults(self) -> None:
        faulty, general = "portable_matmul_128x128", "portable_amax"
        self.start("no", "skip_" + KERNEL, "fault_" + faulty, "skip_" + general)
        self.assertLessEqual({KERNEL, faulty}, self.candidates())

        result = run("bin/gemmctl", "selftest", "--quick", "--json", "--socket", self.socket)
        self.assertEqual(result.returncode, 1, result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual(named(report, "failed"), ITS_SOLUTIONS | {faulty, general})
        self.assertEqual(named(report, "untried"), set())
        self.assertEqual(report["device"]["runtime_version"], "6.3.42134")
        entries = {entry["name"]: entry for entry in report["solutions"]}
        self.assertRegex(entries[KERNEL]["problem"], "^matmul m=.* type=bf16")
        self.assertRegex(entries[KERNEL]["fault"], r"wrong; d\[0, 0\]")
        self.assertFalse(entries[general]["switched_off"])
        self.assertIn("cannot be switched off", result.stderr)

        # The fault has brought another worker since the first was switched off.
        self.assertEqual(self.candidates() & {KERNEL, faulty}, set())
        self.gemmctl("bench", "--socket", self.socket, *PROBLEM, "-v", "-i", 1, "-j", 0,
                     "--solution", "portable_matrix_half_64x64", "--initialization", "rand_int",
                     "--d_type", "f32_r")

    def test_the_daemon_checks_before_it_serves(self) -> None:
        faulty = "portable_matmul_128x128"
        self.start("yes", "skip_" + KERNEL, "fault_" + faulty)
        explain = ("explain", "--socket", self.socket, *PROBLEM)
        wait_for(lambda: run("bin/gemmctl", *explain).returncode == 0)
        self.assertEqual(
            self.candidates(),
            {"portable_matrix_half_64x64", "portable_matmul_64x64", "portable_matmul_general"},
        )
        self.assertIn(f"switched off {KERNEL}: ", self.log())
        self.assertIn(f"switched off {faulty}: ", self.log())

    def test_a_wait_that_is_missed_only_beside_other_blocks_is_caught(self) -> None:
        """Alone, each problem is one block. Only packing gives one enough steps for this wait."""
        self.write("omit", "shared_wait 30 1")
        self.start("yes", chip="gfx942", units=1)
        wait_for(lambda: "half_pingpong_packed: it is right alone, but wrong when" in self.log())
        self.assertNotIn("_pingpong: ", self.log())

    def test_the_decode_kernels_fill_the_device_too(self) -> None:
        """Alone, each of their problems is three blocks. The slow kernels fail at once."""
        self.write("omit", "wave_barrier 0 3")
        slow = ("pingpong_f32", "pingpong_f64", "half_16x64", "half_64x64", "half_128x128",
                "half_256x128", "half_256x256", "scaled_128x128")
        self.start("yes", *("skip_portable_matrix_" + name for name in slow), chip="gfx942",
                   units=1)
        for kind in ("half", "fp8", "narrow"):
            wait_for(lambda: f"{kind}_decode: it is right alone, but wrong when" in self.log())

    def test_so_do_the_kernels_that_wait_for_cp_async(self) -> None:
        """Alone, the first problem is two such tiles."""
        if "sm_80" not in run("bin/gemmd", "--version").stdout:
            self.skipTest("no compiler here builds for sm_80")
        self.write("omit", "copy_wait 0 2")
        self.start("yes", chip="sm_80", units=1)
        wait_for(lambda: "_half_128x128: it is right alone, but wrong when" in self.log())

    def test_a_wait_for_the_second_half_of_a_tile_is_caught_by_the_first_problem(self) -> None:
        """Some mainloops, such as that of MX, meet only problems of its size."""
        if "gfx950" not in run("bin/gemmd", "--version").stdout:
            self.skipTest("no compiler here builds for gfx950")
        self.write("omit", "copy_wait 2 0")
        self.start("yes", chip="gfx950", units=1)
        wait_for(lambda: "_half_pingpong: " in self.log())
        self.assertRegex(self.log(), rf"_half_pingpong: \d+ of {136 * 136} are wrong")

    def test_a_gpu_whose_general_solution_is_wrong_is_unusable(self) -> None:
        self.start("yes", "skip_portable_general_f32")
        self.assertIn(
            "portable_matmul_general fails its check",
            self.gemmctl("explain", "--socket", self.socket, *PROBLEM, status=1),
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
