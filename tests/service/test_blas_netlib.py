"""Netlib's level-3 test programs, from Debian's libblas-test, with every call sent.

They exit with 0 whatever they find, so their text is judged.
"""

import glob
import os
import re
import sys
import unittest

import preloading

PROGRAMS = glob.glob("/usr/lib/*/blas/xblat3d")
EXIT_SKIP = 77


class Netlib(preloading.Case):
    def run_program(self, program, data):
        """On the reference BLAS, which lies beside it and has the error exits that it expects."""
        folder = os.path.dirname(PROGRAMS[0])
        with open(os.path.join(folder, data), encoding="ascii") as file:
            settings = file.read()
        if preloading.SANITIZED:  # fewer sizes, as that is slow
            settings = re.sub(r"6( +NUMBER OF VALUES OF N\n)0 1 2 3 5 9", r"3\g<1>0 2 9", settings)
        process = self.start(
            os.path.join(folder, program),
            cwd=self.folder,
            LD_LIBRARY_PATH=f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}",
            **preloading.SEND_ALL,
        )
        output, report = self.finish(process, settings)
        for path in glob.glob(os.path.join(self.folder, "*.out")):
            with open(path, encoding="ascii") as file:
                output += file.read()
            os.remove(path)
        return output, report

    def check(self, program, data, letter, layouts):
        before = self.requests()
        output, report = self.run_program(program, data)
        self.assertNotRegex(output, r"\*\*\*|FAIL|SUSPECT|ABANDON")
        self.assertIn("END OF TESTS", output)

        calls = 0
        for routine in ["gemm", "syrk"] + ["herk"] * (letter in "cz"):
            self.assertRegex(output, f"(?i){letter}{routine} +PASSED THE TESTS OF ERROR-EXITS")
            pattern = rf"(?i){letter}{routine} +PASSED THE .*COMPUTATIONAL TESTS \( *(\d+) CALLS"
            counts = re.findall(pattern, output)
            self.assertEqual(len(counts), layouts, output)
            calls += sum(map(int, counts))
        # Only those that change nothing are kept: an empty C, or no product and a beta of 1.
        self.assertEqual(report["sent"] + report["too_small"], calls)
        self.assertGreater(report["sent"], calls / 3)
        self.assertGreater(report["invalid"], 0)
        self.assertEqual(report["no_daemon"] + report["failed"], 0, report)
        self.assertGreaterEqual(self.requests() - before, 2 * report["sent"])

    def test_fortran(self):
        for letter in "sdcz":
            with self.subTest(letter):
                self.check(f"xblat3{letter}", f"{letter}blat3.in", letter, 1)

    def test_cblas(self):
        for letter in "sdcz":
            with self.subTest(letter):
                self.check(f"x{letter}cblat3", f"{letter}in3", letter, 2)


if __name__ == "__main__":
    if not PROGRAMS:
        print("skipped: libblas-test is not installed")
        sys.exit(EXIT_SKIP)
    unittest.main(verbosity=2)
