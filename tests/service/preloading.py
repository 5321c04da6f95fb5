"""What the tests of libgemmd-blas share."""

import json
import os
import subprocess

import harness

# A sanitized library needs its runtime first, also in programs that were built without it.
RUNTIME = os.environ.get("GEMMD_TEST_PRELOAD")
SANITIZED = {"LD_PRELOAD": RUNTIME, "ASAN_OPTIONS": "detect_leaks=0"} if RUNTIME else {}
SEND_ALL = {"GEMMD_BLAS_MIN_FLOPS": "0"}
OUTCOMES = "sent", "too_small", "invalid", "no_daemon", "failed"


def environment(**variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GEMMD_BLAS_")}
    return {**inherited, **SANITIZED, "OPENBLAS_NUM_THREADS": "1", **variables}


class Case(harness.Case):
    def start(self, *program, cwd=None, **variables):
        return subprocess.Popen(
            harness.command("bin/gemmctl", "exec", "--json", "--", *program),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=cwd,
            env=environment(**variables),
        )

    def finish(self, process, text=""):
        """The program's output, and gemmctl's report with the program's own errors added."""
        output, errors = process.communicate(text)
        self.assertEqual(process.returncode, 0, errors)
        *lines, report = errors.splitlines()
        return output, {**json.loads(report), "errors": lines}

    def execute(self, *program, **variables):
        return self.finish(self.start(*program, **variables))

    def assert_outcomes(self, report, **counts):
        """Those that are not named must be 0."""
        self.assertEqual({name: report[name] for name in OUTCOMES if report[name]}, counts, report)

    def requests(self):
        return self.default_stats()["requests"]

    def absent_socket(self):
        return os.path.join(self.folder, "absent")
