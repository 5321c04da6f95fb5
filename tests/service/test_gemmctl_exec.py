"""gemmctl exec, as a launcher. test_blas.py covers the library that it preloads."""

import os
import shutil
import signal
import subprocess
import sys
import unittest

import harness
import preloading

PRODUCT = sys.executable, "-c", "import numpy as np; np.ones((9, 9)) @ np.ones((9, 9))"


class Exec(preloading.Case):
    def launch(self, *arguments, **options):
        options.setdefault("env", preloading.environment())
        return harness.run("bin/gemmctl", "exec", *arguments, **options)

    def test_the_report_follows_the_programs_own_output(self):
        result = self.launch("--min-flops", "0", "--", *PRODUCT)
        self.assertEqual(result.stdout, "")
        self.assertRegex(
            result.stderr,
            r"^gemmctl: BLAS calls: 1 sent, 0 kept\n"
            r"gemmctl: operations: 1\.46e\+03 sent in [\d.]+ s, 0 kept in 0\.000 s; "
            r"the program ran for [\d.]+ s\n",
        )
        self.assertIn("0 sent, 1 kept (1 too small)", self.launch("--", *PRODUCT).stderr)
        self.assertEqual(self.launch("-q", "--", *PRODUCT).stderr, "")

    def test_operations_and_time_are_counted(self):
        program = "import numpy as np; x = np.ones((9, 5), complex); x @ x.T; x.T @ x.copy()"
        for variables, used, unused in (preloading.SEND_ALL, "sent", "kept"), ({}, "kept", "sent"):
            report = self.execute(sys.executable, "-c", program, **variables)[1]
            work = report[f"{used}_work"]
            self.assertEqual(work["operations"], 4 * (9 * 9 * 5 + 2 * 5 * 5 * 9))
            self.assertTrue(0 < work["seconds"] < report["run_seconds"], report)
            self.assertEqual(report[f"{unused}_work"], {"operations": 0, "seconds": 0})

    def test_the_report_explains_a_program_whose_work_is_not_seen(self):
        solve = "import numpy as np; np.linalg.solve(np.eye(2), np.ones(2))"
        self.assertRegex(self.launch("--", sys.executable, "-c", solve).stderr, "no call.*LAPACK")
        slow = *PRODUCT[:2], PRODUCT[2] + "; import time; time.sleep(1)"
        self.assertRegex(self.launch("--", *slow).stderr, "little of that time.*LAPACK")

    def test_the_report_says_why_nothing_was_sent(self):
        result = self.launch("--min-flops=0", "--socket=absent", "--", *PRODUCT, cwd=self.folder)
        self.assertIn("1 kept (1 with no daemon to use)", result.stderr)
        self.assertIn(os.path.realpath(self.absent_socket()), result.stderr)
        result = self.launch("--min-flops=0", "--device=7", "--", *PRODUCT)
        self.assertIn("gpu:7", result.stderr)

    def test_descendants_are_counted(self):
        program = f"import subprocess; [subprocess.run({PRODUCT!r}, check=True) for _ in 'ab']"
        self.assert_outcomes(self.execute(sys.executable, "-c", program)[1], too_small=2)

    def test_arguments_input_and_status_pass_through(self):
        result = self.launch(
            "--", "sh", "-c", 'cat; echo "$@"; exit 3', "sh", "--json", "--", "a b", input="in\n"
        )
        self.assertEqual((result.returncode, result.stdout), (3, "in\n--json -- a b\n"))

    def test_other_preloads_stay(self):
        others = preloading.SANITIZED.get("LD_PRELOAD", "libm.so.6")
        environment = preloading.environment(LD_PRELOAD=others)
        result = self.launch("--", "printenv", "LD_PRELOAD", env=environment)
        self.assertRegex(result.stdout, f"^{others}:/.*/libgemmd-blas.so$")

    def test_a_signal_reaches_the_program_and_ends_both_alike(self):
        process = self.start("sh", "-c", "echo; exec sleep 600")
        process.stdout.readline()
        process.terminate()
        self.assertIn('"sent":0', process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_the_program_inherits_no_changed_signal(self):
        program = "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"
        alone = subprocess.run(program, capture_output=True, encoding="ascii", check=True)
        self.assertEqual(self.launch("--", *program).stdout, alone.stdout)

    def test_a_program_that_cannot_run(self):
        for path, status in (self.absent_socket(), 127), (self.write("data", ""), 126):
            result = self.launch("--", path)
            self.assertEqual(result.returncode, status)
            self.assertIn(f"cannot run {path}", result.stderr)

    def test_wrong_calls(self):
        for arguments in [], ["--"], ["true"], ["true", "--", "true"], ["true", "--json"]:
            self.assertIn("needs -- and then a program", self.gemmctl("exec", *arguments, status=2))
        self.assertIn("0 or more", self.gemmctl("exec", "--min-flops=-1", "--", "true", status=2))

    def test_a_library_that_is_missing_or_cannot_be_preloaded(self):
        home = os.path.join(self.folder, "a b")
        os.makedirs(os.path.join(home, "bin"))
        gemmctl = shutil.copy(harness.command("bin/gemmctl")[0], os.path.join(home, "bin"))
        call = gemmctl, "exec", "--", "true"
        self.assertIn("cannot find libgemmd-blas.so", harness.run(*call).stderr)
        os.mkdir(os.path.join(home, "lib"))
        self.write("a b/lib/libgemmd-blas.so", "")
        self.assertIn("no path with a space", harness.run(*call).stderr)

    def test_a_tally_that_is_some_other_file_is_left_alone(self):
        size = int(self.launch("--", "sh", "-c", 'stat -L -c %s "$GEMMD_BLAS_TALLY"').stdout)
        path = self.write("other", bytes(size))
        self.assert_outcomes(self.execute("env", f"GEMMD_BLAS_TALLY={path}", *PRODUCT)[1])
        with open(path, "rb") as file:
            self.assertEqual(file.read(), bytes(size))


if __name__ == "__main__":
    unittest.main(verbosity=2)
