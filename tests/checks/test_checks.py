"""The checks of layers and of skips pass what is right, and fail what is wrong."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.sax.saxutils import escape

HERE = Path(__file__).resolve().parent


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def check(self, script: str, *arguments: str, status: int) -> str:
        done = subprocess.run([sys.executable, HERE / script, *arguments], cwd=self.root, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout


class Layers(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.write("tests/checks/layers.txt", "daemon/low:\ndaemon/high:\n  daemon/low # why\n")
        self.write("daemon/low/low.h", "")
        self.write("daemon/high/high.h", '#include "daemon/low/low.h"\n')

    def build(self, calls: dict[str, str]) -> None:
        """Each source defines a function of its own name, which calls the one given."""
        entries = []
        for stem, callee in calls.items():
            name = Path(stem).name
            self.write(f"{stem}.c", f"int {callee}(); int {name}() {{ return {callee}(); }}")
            command = f"cc -o {name}.o -c {stem}.c"
            subprocess.run(command.split(), cwd=self.root, check=True)
            entries.append({"directory": str(self.root), "command": command, "file": f"{stem}.c"})
        self.write("build/compile_commands.json", json.dumps(entries))

    def build_cycle(self, count: int) -> None:
        self.build({f"daemon/low/f{i}": f"f{(i + 1) % count}" for i in range(count)})

    def test_includes_run_one_way(self) -> None:
        self.check("layers.py", status=0)
        for name in "daemon/high/high.h", "../high/high.h":
            self.write("daemon/low/low.h", f'#include "{name}"\n')
            self.assertIn("low.h includes daemon/high/high.h", self.check("layers.py", status=1))

    def test_the_table_names_every_folder_and_has_no_cycle(self) -> None:
        self.write("daemon/new/new.c", "")
        self.assertIn("daemon/new needs a row", self.check("layers.py", status=1))
        self.write("tests/checks/layers.txt", "daemon/low: daemon/high\ndaemon/high: daemon/low\n")
        self.assertIn("must have an earlier row", self.check("layers.py", status=1))

    def test_references_run_one_way(self) -> None:
        self.build({"daemon/high/top": "bottom", "daemon/low/bottom": "rand"})
        self.check("layers.py", "build", status=0)
        self.build({"daemon/high/top": "rand", "daemon/low/bottom": "top"})
        self.assertIn("bottom.c uses top", self.check("layers.py", "build", status=1))

    def test_a_cycle_may_have_five_files(self) -> None:
        self.build_cycle(5)
        self.check("layers.py", "build", status=0)
        self.build_cycle(6)
        self.assertIn("these 6 files", self.check("layers.py", "build", status=1))


class Skips(InFolder):
    def report(self, *tests: tuple[str, str, str], status: int) -> str:
        cases = (f'<testcase name="{name}" status="{state}"><system-out>{escape(output)}'
                 "</system-out></testcase>" for name, state, output in tests)
        self.write("results.xml", f"<testsuite>{''.join(cases)}</testsuite>")
        self.check("skips.py", "results.xml", status=0)
        return self.check("skips.py", "--strict", "results.xml", status=status)

    def test_a_whole_test_needs_a_declared_reason(self) -> None:
        no_gpu = "gpu.a", "notrun", "skipped: this machine has no GPU\n"
        self.assertIn("no GPU:\n    gpu.a\n", self.report(no_gpu, status=0))
        self.report(("hipsim.a", "notrun", "skipped: no compiler here builds for gfx942"), status=1)
        self.report(("hipsim.a", "disabled", ""), status=1)

    def test_a_case_must_run_on_some_device(self) -> None:
        skipped = "[ RUN      ] b\n[  SKIPPED ] b\n"
        ran = "hipsim.a", "run", "[ RUN      ] b\n[       OK ] b\n"
        self.assertIn("Nothing", self.report(("cpu.a", "run", skipped), ran, status=0))
        self.assertIn("a:b", self.report(("cpu.a", "run", skipped), status=1))

    def test_each_framework_gives_its_reasons(self) -> None:
        for form in ("[ RUN      ] b\nskipped: {}\n[  SKIPPED ] b\n[  SKIPPED ] b\n",
                     "test_b (__main__.Case.test_b) ... skipped '{}'\n",
                     "SKIPPED [1] ../tests/test_b.py:140: {}\n"):
            for reason, status in ("only root can do so", 0), ("there is no MPI", 1):
                text = self.report(("cpu.a", "run", form.format(reason)), status=status)
                self.assertIn(reason, text)


if __name__ == "__main__":
    unittest.main(verbosity=2)
