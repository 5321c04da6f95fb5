"""gemmctl retune and gemmctl tuning."""

import json
import os
import pty
import resource
import subprocess
import unittest

from harness import DAEMON_FOLDER, DEVICE, Case, command, run

FLAGS = "-m 16 -n 8 -k 32 -r bf16_r".split()
TEXT = "matmul m=16 n=8 k=32 type=bf16"
ROWS = "softmax m=3 n=40 type=f32"


def table(*entries, architecture="another"):
    return f"format: 1\ndevices:\n- architecture: {architecture}\n  problems:\n" + "".join(
        f"  - {{{entry}}}\n" for entry in entries
    )


class Tuning(Case):
    def setUp(self):
        super().setUp()
        self.gemmctl("tuning", "forget", "--all")

    def stored(self, *arguments):
        return {t["problem"]: t for t in self.json("tuning", "list", *arguments)["tunings"]}

    def tune(self, *problems):
        return self.json("retune", "--file", "-", input="\n".join(problems))["results"]


class Retune(Tuning):
    def test_operations_with_indices_and_constants_are_tuned(self):
        problems = [
            "attention m=1 n=300 k=64 type=bf16 masking=causal lengths.type=i64",
            "rope m=2 n=9 k=8 type=f16 a.type=f16 keys.type=f16 lengths.type=i32",
            "gather m=5 n=8 k=3 type=i64",
            "argmax m=2 n=3000 type=f32 y.type=i64 seeds.type=i32",
            "elementwise m=3 n=16 type=f32 function=subtract b.type=f32",
        ]
        self.assertEqual([result["problem"] for result in self.tune(*problems)], problems)
        for problem, stored in self.stored().items():
            self.assertFalse([x for x in stored["timings"] if x.get("flaw")], problem)

    def test_one_problem_is_tuned_stored_and_then_chosen(self):
        by_model = self.json("explain", *FLAGS)["choice"]
        (result,) = self.json("retune", *FLAGS, "--solution_index", 7, "--wgm", 8)["results"]
        self.assertEqual((result["problem"], result["before"]["solution"]), (TEXT, by_model))
        self.assertAlmostEqual(result["speedup"], result["before"]["ns"] / result["after"]["ns"])
        stored = self.stored()[TEXT]
        self.assertEqual((stored["timings"][0], stored["origin"]), (result["after"], "requested"))
        explained = self.json("explain", *FLAGS)
        self.assertEqual(explained["basis"], "tuned")
        self.assertEqual(explained["choice"], result["after"]["solution"])
        self.assertEqual(self.json("explain", *FLAGS, "--reproducible")["basis"], "model")
        self.assertRegex(self.gemmctl("tuning", "list"), rf"{explained['choice']} .* {TEXT}\n")

    def test_a_terminal_gets_a_progress_bar_and_people_a_table(self):
        ours, theirs = pty.openpty()
        listed = self.write("list", f"{TEXT}\n{ROWS}\n")
        output = subprocess.check_output(command("bin/gemmctl", "retune", listed), stderr=theirs)
        shown = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        self.assertIn(f"[....................] 0/2 {TEXT}", shown)
        self.assertRegex(output.decode(), rf"^DEVICE +BEFORE +TIME +AFTER .*\n.*\dx  {TEXT}\n")
        self.assertRegex(output.decode(), r"\n2 tuned, \d changed, 0 failed")
        self.assertEqual(run("bin/gemmctl", "retune", listed).stderr, "")

    def test_everything_is_what_has_run_and_what_is_stored_for_the_model(self):
        _, socket = self.start_own_daemon()
        own = ["--socket", socket]
        self.assertIn("nothing to tune", self.gemmctl("retune", *own))
        self.gemmctl("bench", *own, *FLAGS, "-i", 1)
        self.gemmctl("retune", *own, "--problem", ROWS)
        foreign = table("problem: amax m=1 n=1 type=f32, timings_us: {x: 1}")
        self.gemmctl("tuning", "import", "-", *own, input=foreign)
        self.assertEqual([r["problem"] for r in self.json("retune", *own)["results"]], [TEXT, ROWS])
        on_cpu = self.json("retune", *own, "--device", "cpu")["results"]
        self.assertEqual(len(on_cpu), 2 if DEVICE == "cpu" else 0)

    def test_one_failure_does_not_stop_the_rest(self):
        huge = "matmul m=4000000 n=4000000 k=8 type=f32"
        result = run("bin/gemmctl", "retune", "-", "--json", input=f"{huge}\n{TEXT}")
        failed, tuned = json.loads(result.stdout)["results"]
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"{huge}: {failed['error']}", result.stderr)
        self.assertEqual((list(self.stored()), "error" in tuned), ([TEXT], False))

    @unittest.skipUnless(DEVICE == "hipsim", "only the simulator can be made to fault")
    def test_a_candidate_that_faults_is_remembered_and_the_rest_are_tuned(self):
        victim = self.json("explain", *FLAGS)["choice"]
        trouble = os.path.join(DAEMON_FOLDER, "fault_" + victim)
        with open(trouble, "wb"):
            self.addCleanup(os.remove, trouble)
        result = run("bin/gemmctl", "retune", *FLAGS)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, f"{victim}.*tuning it again")
        self.assertRegex(self.gemmctl("explain", *FLAGS), rf"{victim} .* faulted\n")

    def test_wrong_calls(self):
        self.assertIn("cannot join", self.gemmctl("retune", "list", "-m", 1, status=2))
        self.assertIn("has type i32", self.gemmctl("retune", "--b_type", "i32_r", status=1))
        self.assertIn("gpu:9", self.gemmctl("retune", *FLAGS, "--device", 9, status=1))
        self.assertIn("list, export, import or forget", self.gemmctl("tuning", status=2))
        self.assertIn("or --all", self.gemmctl("tuning", "forget", status=2))
        self.assertIn("or --all", self.gemmctl("tuning", "forget", "--all", "-m", 1, status=2))
        forget_listed = ["tuning", "forget", "--all", "--yaml", "list"]
        self.assertIn("for one problem", self.gemmctl(*forget_listed, status=2))
        self.assertIn("cannot read list", self.gemmctl("retune", "--yaml", "list", status=1))
        self.assertIn("needs a file", self.gemmctl("tuning", "export", "-", "--json", status=2))


class Store(Tuning):
    def test_one_node_tunes_for_another(self):
        self.tune(TEXT, ROWS)
        path = os.path.join(self.folder, "table.yaml")
        self.assertEqual(self.json("tuning", "export", path), {"exported": 2})
        _, socket = self.start_own_daemon()
        other = ["--socket", socket]
        self.assertEqual(self.json("tuning", "import", path, *other)["added"], 2)
        self.assertEqual(self.json("tuning", "import", path, *other)["kept"], 2)
        explained = self.json("explain", *FLAGS, *other)
        self.assertEqual(explained["basis"], "tuned")
        self.assertEqual(explained["choice"], self.stored()[TEXT]["timings"][0]["solution"])
        with open(path, encoding="utf-8") as file:
            self.assertEqual(self.gemmctl("tuning", "export", "-", *other), file.read())

    def test_the_later_result_stays(self):
        for year, outcome in [(2020, "added"), (2022, "replaced"), (2021, "kept")]:
            entry = f"problem: {TEXT}, timings_us: {{of_{year}: 1}}, date: {year}-01-01"
            self.assertEqual(self.json("tuning", "import", "-", input=table(entry))[outcome], 1)
        self.assertEqual(self.stored()[TEXT]["timings"][0]["solution"], "of_2022")

    def test_tables_as_they_are_pasted_and_saved(self):
        text = table(f"problem: {TEXT}, timings_us: {{x: 1}}")
        for contents in [
            "```yaml\n" + text.replace(" ", "\u00a0") + "```\n",
            2 * ("\ufeff---\n" + text).replace("\n", "\r\n"),
            text.encode("utf-16"),
        ]:
            with self.subTest(contents):
                self.gemmctl("tuning", "forget", "--all")
                self.gemmctl("tuning", "import", self.write("table", contents))
                self.assertEqual(list(self.stored()), [TEXT])

    def test_a_table_larger_than_a_frame(self):
        timings = ", ".join(f"{'long_name_' * 4}{i}: {i + 1}" for i in range(16))
        problems = [f"matmul m={m} n=1 k=1 type=f32" for m in range(1, 1501)]
        text = table(*(f"problem: {p}, timings_us: {{{timings}}}" for p in problems))
        self.assertEqual(self.json("tuning", "import", "-", input=text)["added"], len(problems))
        self.assertEqual(set(self.stored()), set(problems))

    def test_what_this_release_cannot_read_is_kept(self):
        text = table("problem: convolve m=1, timings_us: {later: 1}")
        result = run("bin/gemmctl", "tuning", "import", "-", input=text)
        self.assertIn('cannot use the result for "convolve m=1"', result.stderr)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(self.gemmctl("tuning", "list"), r"later .* convolve m=1\n")

    def test_a_bad_file_changes_nothing(self):
        good = f"problem: {TEXT}, timings_us: {{x: 1}}"
        for contents, message in [
            (table(good, f"problem: {ROWS}, timings_us: {{x: fast}}"), 'table:6: x has "fast"'),
            (table(good, f"problem: {'x' * 200000}, timings_us: {{x: 1}}"), "table:6: this"),
            (table(good, 'problem: p, timings_us: {"\\e[2J": x}'), 'table:6: ?[2J has "x"'),
            (table(good).replace("format: 1", "format: 2"), "from a newer gemmd"),
            (table(good)[:-3], "this is not YAML"),
            ("", "is empty"),
        ]:
            with self.subTest(message):
                path = self.write("table", contents)
                self.assertIn(message, self.gemmctl("tuning", "import", path, status=1))
                self.assertEqual(self.stored(), {})
        self.assertIn("No such file", self.gemmctl("tuning", "import", path + "s", status=1))

    def test_an_export_appears_whole_or_not_at_all(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.tune(TEXT)
        path = self.write("table", "precious")
        errors = self.gemmctl("tuning", "export", path, status=1, preexec_fn=limit_file_size)
        self.assertIn("File too large", errors)
        with open(path, encoding="utf-8") as file:
            self.assertEqual((file.read(), os.listdir(self.folder)), ("precious", ["table"]))

    def test_an_export_to_standard_output_keeps_what_the_file_held(self):
        self.tune(TEXT)
        path = self.write("tables", "# precious\n")
        with open(path, "a+", encoding="utf-8") as file:
            subprocess.check_call(
                command("bin/gemmctl", "tuning", "export", "/dev/stdout"), stdout=file
            )
        with open(path, encoding="utf-8") as file:
            self.assertEqual(file.read(), "# precious\n" + self.gemmctl("tuning", "export", "-"))

    def test_a_change_that_is_not_saved_fails_until_it_is(self):
        daemon, socket = self.start_own_daemon()
        own = ["--socket", socket]
        good = self.write("table", table(f"problem: {ROWS}, timings_us: {{x: 1}}"))
        self.gemmctl("retune", *FLAGS, *own)
        # A limit on the size of files stands in for the full disk.
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (2048, resource.RLIM_INFINITY))
        amax = "amax m=2 n=2 type=f32"
        retune = ["retune", "--problem", amax]
        changes = [["tuning", "import", good], retune, ["tuning", "forget", *FLAGS]]
        for change in changes * 2:
            with self.subTest(change):
                result = run("bin/gemmctl", *change, *own)
                self.assertEqual(result.returncode, 1)
                self.assertIn("nothing was saved: cannot write", result.stderr)
                self.assertNotRegex(result.stdout, "added|removed")
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.assertEqual(self.json("tuning", "import", good, *own)["kept"], 1)
        self.stop(daemon)
        self.start_own_daemon()
        self.assertEqual(set(self.stored(*own)), {ROWS, amax})

    def test_forgetting_by_problem_and_by_device(self):
        name = self.default_device()["name"]
        self.tune(TEXT, ROWS)
        foreign = table(*(f"problem: {p}, timings_us: {{x: 1}}" for p in [TEXT, ROWS]))
        self.gemmctl("tuning", "import", "-", input=foreign)
        self.assertEqual(self.json("tuning", "forget", *FLAGS)["removed"], 2)
        self.assertEqual(list(self.stored("--device", name)), [ROWS])
        self.assertEqual(self.json("explain", *FLAGS)["basis"], "model")
        said = self.gemmctl("tuning", "forget", "--all", "--device", name)
        self.assertEqual(said, "1 removed.\n")
        self.assertEqual(self.stored()[ROWS]["architecture"], "another")


if __name__ == "__main__":
    unittest.main(verbosity=2)
