"""The files that gemmctl bench --yaml and gemmctl retune take their problems from."""

import json
import os
import unittest

from harness import Case, bench_rows, run

LOGGED = (
    "hipblaslt-bench --api_method c -m 8 -n 4 -k 16 --lda 16 --ldb 16 --ldc 8 --ldd 8  "
    "--stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 --beta 0.000000 "
    "--transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0  --a_type bf16_r --b_type bf16_r "
    "--c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r   --compute_type f32_r "
    "--algo_method index --solution_index 218160 --activation_type none --any_stride --rotating 0 "
    "--cold_iters 0 --iters 0"
)
PROFILED = (
    "- { function: matmul, M: 8, N: 4, K: 16, lda: 16, ldb: 16, ldc: 8, ldd: 8, stride_a: 0, "
    "alpha: 1.0, beta: 0.0, transA: T, transB: N, batch_count: 1, scaleA: 0, scaleB: false, "
    "swizzleA: false, gradient: false, use_e: false, bias_vector: false, bias_source: d, "
    "a_type: bf16_r, b_type: bf16_r, c_type: bf16_r, d_type: bf16_r, scale_type: f32_r, "
    "bias_type: f32_r, aux_type: bf16_r, compute_type: c_f32_r, activation_type: none, "
    "flush: false, any_stride: true, rotating: 0, cold_iters: 0, iters: 0, solution_index: 303, "
    "solution_Name: Cijk_Alik, kernel_name: Cijk_Alik, a_later_switch: false, call_count: 64 }"
)
LOGGED_TEXT = "matmul m=8 n=4 k=16 type=bf16 trans_a=T"

COMMON = """\
---
Precisions: &precisions
  - &half { a_type: f16_r, b_type: f16_r, c_type: f16_r, d_type: f16_r, compute_type: c_f32_r }
  - { a_type: f32_r, b_type: f32_r, c_type: f32_r, d_type: f32_r, compute_type: c_xf32_r }
Defaults:
  K: 3
  transA: '*'
  solution_index: -1
  activation_arg2: 0
  scaleA: none
  scaleABlockRowSize: 32
  scaleBBlockRowSize: 1
  tensile_solution_selection_method: -1
  warmup_time: 50
  compute_input_typeA: hipblaslt_datatype_invalid
...
"""
TESTS = """\
---
include: common.yaml
include: known_bugs.yaml

Definitions:
  - &sizes
    - { M: 4, N: 2 }
    - { M: 6, N: 2, K: 5 }

Tests:
- name: every_precision
  category: smoke
  function:
    matmul: *precisions
  matrix_size: *sizes
  alpha_beta: [{ alpha: 2, alphai: 2, beta: 0 }, { alpha: 5, beta: 0 }]
  unit_check: 1
- <<: *half
  d_type: f32_r
  c_type: f32_r
  M: 1..3..2
  N: 2
  bias_vector: [0, 1]
...
"""

# A row of a hipBLASLt tuning file, for the problem of LOGGED.
TUNED = {
    "transA": "T", "transB": "N", "grouped_gemm": 0, "batch_count": 1, "m": 8, "n": 4, "k": 16,
    "alpha": 1, "lda": 16, "stride_a": 128, "beta": 0, "ldb": 16, "stride_b": 64, "ldc": 8,
    "stride_c": 32, "ldd": 8, "stride_d": 32, "a_type": "bf16_r", "b_type": "bf16_r",
    "c_type": "bf16_r", "d_type": "bf16_r", "compute_type": "f32_r", "scaleA": 0, "scaleB": 0,
    "scaleC": 0, "scaleD": 0, "amaxD": 0, "swizzle_a": 0, "swizzle_b": 0,
    "activation_type": "none", "bias_vector": 0, "bias_type": "non-supported type",
    "aux_type": "bf16_r", "splitK": 4, "rotating_buffer": 512, "hipblaslt-Gflops": "1.3e+06",
    "us": 16.1, "batch": 50, "solution_index": 56537, "kernel_name": "Cijk_Alik",
    "gcnArchName": "gfx942:sramecc+:xnack-", "CUs": 304,
}


def tuned(without=(), **changes):
    """The two lines that hipblaslt-bench writes for a problem."""
    cells = {k: str(v) for k, v in {**TUNED, **changes}.items() if k not in without}
    return f"    {','.join(cells)}\n    {','.join(cells.values())}\n"


def square(size):
    return f"matmul m={size} n={size} k={size} type=f16"


class Files(Case):
    def retune(self, contents, status=0):
        """The problems that were tuned, and the messages."""
        result = run("bin/gemmctl", "retune", self.write("list", contents), "--json")
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        problems = [r["problem"] for r in json.loads(result.stdout)["results"]]
        return problems, result.stderr.replace(self.folder + "/", "")

    def bench(self, contents):
        """The columns that describe the file's one problem, which is quicker than tuning it."""
        (row,) = bench_rows(self.gemmctl("bench", "--yaml", "-", "-i", 1, input=contents))
        return {k: v for k, v in row.items() if not k.startswith(("hipblaslt-", "us"))}

    def test_every_form_of_one_problem_is_the_same_problem(self):
        ours = "gemmctl bench -m 8 -n 4 -k 16 -r bf16_r --transA T"
        forms = [
            LOGGED + " --splitk 4 --wgm 8",
            "[rank0]: ./clients/" + LOGGED + " 2>&1 | tee out",
            LOGGED.replace(" --transA", " \\\n    --transA") + "  # the forward pass",
            LOGGED.replace(" --transA", "\n  --transA").replace(" --a_type", " \\ \n--a_type"),
            LOGGED.replace(" --api_method", " \\\n  --api_method"),
            LOGGED.replace(" --api_method", "\n  --api_method"),
            ours.replace(" bench", " \\\n  bench"),
            PROFILED,
            PROFILED.replace("swizzleA: false", ": , : "),
            PROFILED.replace("swizzleA: false", ": , : ").replace("{ ", "{"),
            PROFILED.replace("swizzleA: false", ": , : ").replace(" ", "  "),
            "[rank3]: " + PROFILED,
            LOGGED.replace("--api_method c", "--lde 8 --stride_e 0 -v 1"),
            LOGGED_TEXT + " a.ld=16  # packed",
            "$ build/bin/" + ours,
            "\x1b[1;32m" + ours.replace(" ", "\u00a0\t") + "\x1b[0m\0",
            "<6>gemmd gpu:0: bench: " + ours + " --alpha 2",
            "Jan 31 12:00:00 node gemmd[7]: gemmd gpu:0: profile: calls=3 device_us=9: " + ours,
        ]
        for form in forms:
            with self.subTest(form):
                self.assertEqual(self.retune(form), ([LOGGED_TEXT], ""))
        log = "[2026-01-31 12:00:00][HIPBLASLT][1][Api] x=1\n" + "\nepoch 1\n".join(forms)
        self.assertEqual(self.retune(log), ([LOGGED_TEXT], ""))
        self.assertEqual(self.retune("\ufeff" + log.replace("\n", "\r\n")), ([LOGGED_TEXT], ""))

    def test_a_profile_line_with_names_in_place_of_pairs(self):
        for pairs, flags in [
            (": , : ", ""),
            ("scaleC: scaleD, : ", "--scaleC --scaleD"),
            (": , swizzleA: ", "--swizzleA"),
            (": , : swizzleB", "--swizzleB"),
            (": , swizzleA: swizzleB", "--swizzleA --swizzleB"),
        ]:
            line = f"- {{ function: matmul, M: 16, N: 16, K: 32, beta: 1, {pairs}, call_count: 8 }}"
            expected = self.bench(f"gemmctl bench -m 16 -n 16 -k 32 --beta 1 {flags}")
            for text in [line, f"Tests:\n  {line}"]:
                with self.subTest(text):
                    self.assertEqual(self.bench(text), expected)

    def test_a_groups_profile_line_has_each_members_sizes(self):
        line = (
            "- { function: matmul, grouped_gemm:  m: 4, n: 2, k: 8, lda: 4, m: 6, n: 2, k: 8, "
            "lda: 6, alpha: 1, call_count: 1 }"
        )
        row = self.bench(line)
        self.assertEqual((row["grouped_gemm"], row["m"], row["lda"]), ("2", "4", "4"))

    def test_a_profile_log_that_is_cut_short_loses_only_its_last_line(self):
        problems, messages = self.retune(f"{PROFILED}\n{PROFILED[:50]}", status=1)
        self.assertEqual(problems, [LOGGED_TEXT])
        self.assertIn("list:2: this is not YAML", messages)

    def test_pytorchs_tunableop_lines(self):
        def types(ab, cd, compute="f32_r"):
            return (
                f"a_type: {ab}, b_type: {ab}, c_type: {cd}, d_type: {cd}, "
                f"scale_type: {compute}, compute_type: {compute}"
            )

        half, fp8 = types("f16_r", "f16_r"), "scaleA: f32_r, scaleB: f32_r, " + types("f8_r", "h")
        scaled = "--a_type f8_r --b_type f8_r --scaleA {0} --scaleB {0}".format
        rowwise = "ScaledGemmTunableOp_TN,tn_8_4_16_rw_1_bias_None,Default,0.01,BLAS_PARAMS: "
        for prefix, pairs, flags in [
            ("", f"beta: 0.0000, {half}, bias_type: f32_r", ""),
            ("", f"{half}, activation: None, bias_type: f32_r", "--bias_vector --bias_type f32_r"),
            ("", f"{half}, activation: GELU", "--bias_vector --activation_type gelu"),
            ("", types("s", "s", "xf32_r") + ", bias_type: xf32_r", "-r s --compute_type x"),
            ("", fp8, scaled(1)),
            ("", f"{fp8}, bias_type: f16_r", scaled(1) + " --bias_vector"),
            (rowwise.replace("rw_1", "rw_0"), fp8, scaled(1)),
            (rowwise, fp8, scaled(2)),
            ("", "beta: (3.0000, 2.0000), " + types("s", "s", "f32_c"), "-r f32_c --beta 3"),
        ]:
            line = f"{prefix}- {{ function: matmul, M: 8, N: 4, K: 16, transA: t, {pairs} }}"
            with self.subTest(line):
                expected = self.bench(f"gemmctl bench -m 8 -n 4 -k 16 --transA T {flags}")
                self.assertEqual(self.bench(line), expected)
        imaginary = "- { function: matmul, M: 2, N: 2, K: 2, beta: (0, 2), compute_type: f32_c }"
        self.assertIn("c.type=f32_c", self.retune(imaginary)[0][0])

    def test_included_files_keep_their_own_anchors_and_defaults(self):
        tests = "Tests:\n- {size: *size}\n"
        self.write("common sizes.yaml", "---\nSize: &size {M: 2, N: 2}\nDefaults: {K: 2}\n")
        common = "include: 'common sizes.yaml'  # shared\n"
        self.write("own.yaml", common + "Size: &size {M: 3, N: 3}\n" + tests + "Defaults: {K: 3}\n")
        self.write("plain.yaml", common + tests)
        self.assertEqual(
            self.retune("include: own.yaml\ninclude: plain.yaml\n"), ([square(3), square(2)], "")
        )

    def test_an_entry_of_too_many_problems_runs_none_of_them(self):
        listed = "- {M: 1..1000, N: 1..1000, K: 1..1000}\n- {M: 2, N: 2, K: 2}\n"
        problems, messages = self.retune(listed, status=1)
        self.assertEqual(problems, [square(2)])
        self.assertIn("list:1: this entry multiplies out to too many problems", messages)

    def test_a_clients_name_is_never_a_command(self):
        log = [
            'gemmd gpu:0: client 3 "x: bench: gemmctl bench -m 1 -n 1 -k 1" has NaN in d',
            'gemmd gpu:0: client 4 "\\" hipblaslt-bench -m 2 -n 2 -k 2" connected',
            "gemmd: to see for yourself, try gemmctl bench -m 3",
            "# hipblaslt-bench -m 4",
            'gemmd gpu:0: client 5 "- { function: matmul, M: 6 }" connected',
            "running hipblaslt-bench now",
            "gemmd gpu:0: bench: gemmctl bench -f copy -n 64",
            square(5),
        ]
        self.assertEqual(self.retune("\n".join(log)), ([square(5)], ""))

    def test_lists_multiply_out(self):
        self.write("common.yaml", COMMON)
        problems, messages = self.retune(TESTS)
        fast = "type=f32 compute_a=xf32 compute_b=xf32"
        self.assertEqual(
            problems,
            [
                f"matmul {sizes} {types}"
                for types in ["type=f16", fast]
                for sizes in ["m=4 n=2 k=3", "m=6 n=2 k=5"]
            ]
            + [
                f"matmul m={m} n=2 k=3 type=f16 d.type=f32{bias}"
                for m in [1, 3]
                for bias in ["", " bias.type=f32"]
            ],
        )
        self.assertIn("list:3: there is no known_bugs.yaml", messages)

    def test_the_other_kinds_of_yaml(self):
        for text in [
            "# sizes\n- M: 2\n  N: 2\n  K: 2\n- {M: 3,\n   N: 3, K: 3}\n",
            '[\n  {"M": 2, "N": 2, "K": 2},\n  {"M": 3, "N": 3, "K": 3}\n]\n',
            "```yaml\n- M: 2.0\n  N: 2\n  K: 2\n- {M: 3, N: 3, K: 3}\n```\n",
            "Tests:\n- function: matmul_bad_arg\n- {M: 2, N: 2, K: 2}\n- {M: 3, N: 3, K: 3}\n",
            f"- {square(2)}\n- hipblaslt-bench -m 3 -n 3 -k 3\n",
            "Bench:\n  ProblemType: {DataTypeA: h, DataTypeB: h, DataTypeC: h, DataTypeD: h,\n"
            "    ComputeDataType: s, ComputeInputDataType: h, TransposeA: false, UseBias: 0}\n"
            "  TestConfig: {ColdIter: 20, Iter: 100, AlgoMethod: all, RotatingBuffer: 512}\n"
            "  TuningParameters:\n  ProblemSizes:\n  - [2, 2, 2]\n  - [3, 3, 1, 3]\n"
            "CreateLogic: {}\n",
            "format: 1\ndevices:\n- architecture: another\n  problems:\n"
            f"  - {{problem: {square(2)}, timings_us: {{x: 1}}}}\n  - problem: {square(3)}\n",
        ]:
            with self.subTest(text):
                self.assertEqual(self.retune(text), ([square(2), square(3)], ""))

    def test_a_mistake_is_named_with_its_line_and_the_rest_are_tuned(self):
        lines = [
            ("hipblaslt-bench -m eight", '--sizem is "eight"'),
            ("matmul m=8 n=8 k=8 type=f16 a.ld=2", "a.ld is 2"),
            ("hipblaslt-bench -m 8 --scaleA 4", "--scaleA 4 means"),
            ("hipblaslt-bench -m 8 --frob", "--frob is not an option"),
            ("hipblaslt-bench \u2013m 8", '"\u2013m" is neither'),
            ("hipblaslt-bench -m 8 16", '"16" is neither'),
            ("hipblaslt-bench -m 8 --batch_mode 1", "--batch_mode"),
            ("hipblaslt-bench --api_method c -m", "-m needs a value"),
            ("hipblaslt-bench --yaml other.yaml", "this describes no problem"),
            ("gemmctl bench -m 8 --socket elsewhere", "--socket is not an option"),
            ("gemmctl bench --set 'm=8", "a quote is never closed"),
            ("matmul m=8 n=8 k=8 type=f17", 'type is "f17"'),
            ("- {M: 8, lad: 8}", '"lad" is not a key'),
            ("- {M: 8, scaleABlockRowSize: 16}", '--scaleABlockRowSize is "16" but must be 32'),
            ("- {M: 8, bias_vector: perhaps}", 'bias_vector is "perhaps"'),
            ("- {M: 1,024, N: 8}", '"024" follows a comma'),
            ("- {M: 8, K: }", "K has no value"),
            ("hipblaslt-bench -m 1.000", '--sizem is "1.000"'),
            ("- {M: 8, N: 8", "this is not YAML"),
        ]
        problems, messages = self.retune("\n".join([x for x, _ in lines] + [square(2)]), status=1)
        self.assertEqual(problems, [square(2)])
        for number, (_, message) in enumerate(lines, 1):
            self.assertIn(f"list:{number}: {message}", messages)

    def test_a_tuning_file_however_it_was_saved(self):
        clean = "Git Version: 844d-dirty\n" + tuned() + tuned(solution_index=7) + tuned(n=2)
        lines = [line.strip() for line in clean.splitlines()]
        printed = "[0]:" + tuned(n=3).lstrip() + "[1]:function," + tuned(n=3).lstrip()
        for text in [
            clean,
            "\ufeff" + clean.replace("\n", "\r\n\r\n"),
            clean.replace(",", ";").replace("16.1", "16,1"),
            clean.replace(",", "\t").replace("\t0", "\t0.0"),
            clean.replace(",", ", ").replace("solution_index", "soulution_index"),
            "".join(line + ",,\n,,,\n" for line in lines),
            "\n".join('"' + line.replace(",", '","') + '"' for line in lines),
            "\n".join(",".join(line.split(",")[::-1]) for line in lines),
            "\n".join([lines[1], "# " + lines[2], lines[2], lines[-1]]),
            f"{clean}epoch 1, loss 2\n{LOGGED}\n{printed}{clean}",
            clean + 'gemmd: client "x,transA,transB," left\n',
            tuned(without=["b_type", "d_type", "lda", "beta"]) + tuned(n=2),
        ]:
            with self.subTest(text):
                other = LOGGED_TEXT.replace("n=4", "n=2")
                self.assertEqual(self.retune(text), ([LOGGED_TEXT, other], ""))

    def test_each_column_of_a_tuning_file_means_what_its_flag_does(self):
        complex_types = {f"{matrix}_type": "f32_c" for matrix in "abcd"}
        floats = {f"{matrix}_type": "f32_r" for matrix in "abcd"}
        for cells, flags in [
            (dict(transA="N", transB="T", lda=9, ldb=5, ldc=10, ldd=11, alpha=2, beta=3), None),
            (dict(batch_count=2, stride_a=130, stride_b=0, stride_c=33, stride_d=34), None),
            (dict(a_type="f8_r", b_type="bf8_r", c_type="f16_r", d_type="f8_r", scaleA=1, scaleB=2,
                  scaleC=1, scaleD=1, amaxD=1, beta=1), None),
            (dict(floats, compute_type="xf32_r"), None),
            (dict(activation_type="gelu", bias_vector=1, bias_type="f32_r"), None),
            (dict(swizzle_a=1, swizzle_b=1), "--swizzleA --swizzleB"),
            (dict(grouped_gemm=2), "--grouped_gemm -m 8"),
            (dict(complex_types, beta="(2,3)"), "-r f32_c --beta 2 --betai 3"),
        ]:
            flags = flags or " ".join(f"--{name} {value}" for name, value in cells.items())
            with self.subTest(flags):
                expected = self.bench(f"gemmctl bench -m 8 -n 4 -k 16 -r bf16_r --transA T {flags}")
                derived = {"aux_type", *(f"stride_{matrix}" for matrix in "abcd")} - set(cells)
                self.assertEqual(self.bench(tuned(without=derived, **cells)), expected)
        (problem,), _ = self.retune(tuned(**complex_types, beta="(0,3)"))
        self.assertIn("c.type=f32_c", problem)

    def test_a_mistake_in_a_tuning_file_is_named_with_its_line(self):
        header, row = tuned().splitlines(keepends=True)
        entries = [
            (tuned(m="eight"), 2, '--sizem is "eight"'),
            (tuned(k=""), 2, "k has no value"),
            (tuned(a_type="non-supported type"), 2, '--a_type is "non-supported type"'),
            (tuned(scaleA=4), 2, "--scaleA 4 means"),
            (tuned(m="1,024"), 2, "this row has 43 cells but its header in line 9 has 42"),
            (tuned() + row[:11] + "\n", 3, "this row has 4 cells"),
            (header, 1, "no row of values follows"),
            (tuned(without=["a_type"]), 1, "this header lacks the column a_type"),
            (tuned(M=2), 1, "this header has the column m twice"),
            (tuned(schema_version=1), 1, "rows that HIPBLASLT_TUNING_MODE wrote"),
            (header, 1, "no row of values follows"),
        ]
        problems, messages = self.retune("".join(text for text, _, _ in entries), status=1)
        self.assertEqual((problems, messages.count("\n")), ([LOGGED_TEXT], len(entries)))
        before = 0
        for text, line, message in entries:
            self.assertIn(f"list:{before + line}: {message}", messages)
            before += text.count("\n")

    def test_values_by_their_names_in_hipblaslts_enums(self):
        line = ("- {M: 2, N: 2, K: 2, scaleA: Scalar, scaleB: Vector, "
                "compute_type: c_f32_pedantic_r}")
        scales = " scale_b_mode=vector scale_a.type=f32"
        self.assertEqual(self.retune(line)[0], [square(2) + scales])

    def test_files_that_cannot_be_used(self):
        self.write("inner.yaml", "include: list\n\nTests:\n- {M: x}\n")
        for level in range(40):
            self.write(f"twice{level}", f"include: twice{level + 1}\n" * 2)
        for contents, message in [
            ("include: twice0\n", "included more than 1000 times"),
            ("Tests: " + "[" * 100000, "nested more than"),
            ("", "holds no problem"),
            ("m,n,k\n1,2,3\n", "holds no problem"),
            (bytes(range(256)), "holds no problem"),
            (square(2).encode("utf-16"), "UTF-16"),
            ("include: absent.yaml\n", "list:1: cannot read absent.yaml"),
            ("include: inner.yaml\n", 'inner.yaml:4: --sizem is "x"'),
            ("Tests:\n- {M: 1}\n- precision: *none\n", "list:3: this is not YAML"),
            ("Tests:\n- &loop {M: 1, again: *loop}\n", "list:2: this entry refers to itself"),
            ("Tests:\n- [1, 2]\n", "list:2: an entry must be"),
            ("Tests:\n\t- {M: 1}\n", "indent with spaces"),
            ("Tests: {M: 1}\n", "list:1: Tests must be a list"),
            ("Bench:\n  ProblemSizes: [[1, 2]]\n", "[M, N, K]"),
        ]:
            with self.subTest(message):
                problems, messages = self.retune(contents, status=1)
                self.assertEqual(problems, [])
                self.assertIn(message, messages)
        self.assertIn("Is a directory", self.gemmctl("retune", self.folder, status=1))

    def test_bench_runs_each_problem_once_and_its_own_flags_override_the_files(self):
        listed = "\n".join(
            [LOGGED, PROFILED, "softmax m=3 n=9 type=f32", "- {M: 5, N: 2, K: 2, grouped_gemm: 3}"]
        )
        rows = bench_rows(self.gemmctl("bench", "--yaml", "-", "-v", "-i", 1, input=listed))
        self.assertEqual([r["m"] for r in rows], ["8", "3", "5"])
        self.assertEqual(rows[2]["grouped_gemm"], "3")
        self.assertTrue(all("norm_error" in r for r in rows))
        filtered = ["bench", "--yaml", "-", "--function_filter"]
        rows = bench_rows(self.gemmctl(*filtered, "soft", input=listed))
        self.assertEqual([r["function"] for r in rows], ["softmax"])
        self.assertIn("no problem in", self.gemmctl(*filtered, "norm", input=listed, status=1))

    def test_bench_goes_on_after_a_failure(self):
        listed = f"gemmctl bench -m 2 --solution nonesuch\n{LOGGED} --batch_mode 1\n{square(2)}"
        result = run("bin/gemmctl", "bench", "--yaml", self.write("list", listed))
        self.assertEqual((result.returncode, len(bench_rows(result.stdout))), (1, 1))
        self.assertRegex(result.stderr, "list:1: .*nonesuch.*\n.*list:2: --batch_mode")

    def test_the_daemons_log_names_the_problems_that_ran(self):
        daemon, socket = self.start_own_daemon()
        self.gemmctl("log", "--socket", socket, "--bench", "on", "--profile", "on")
        flags = "-m 5 -n 4 -k 3 --beta 2 --bias_vector --set unaligned=b".split()
        self.gemmctl("bench", "--socket", socket, *flags)
        self.stop(daemon)
        with open(os.path.join(self.folder, "log"), encoding="utf-8") as log:
            lines = log.readlines()
        for kind in [": bench: ", ": profile: "]:
            problems, _ = self.retune("".join(line for line in lines if kind in line))
            self.assertEqual(
                problems, ["matmul m=5 n=4 k=3 type=f16 c.type=f16 bias.type=f16 unaligned=b"]
            )


if __name__ == "__main__":
    unittest.main(verbosity=2)
