"""gemmctl bench and gemmctl explain, on one problem."""

import re
import shlex
import unittest

from harness import Case, bench_rows, run

SHORT_LD = ["--problem", "matmul m=8 n=8 k=8 type=f16 a.ld=5"]
OVERLAPPING = "--batch_count 2 --stride_d 5 --any_stride".split()
SMALL = "-m 24 -n 16 -k 40 -r f32_r".split()


class Bench(Case):
    def bench(self, flags):
        output = self.gemmctl("bench", *shlex.split(flags))
        # Of all solutions, it passes over those that take the problem but not this call.
        self.assertRegex(output, r"^\[\d+\]:" if "--algo_method all" in flags else r"^\[0\]:")
        return bench_rows(output)[0]

    def test_a_line_from_hipblaslts_log(self):
        row = self.bench(
            "--api_method c -m 24 -n 16 -k 40 --lda 48 --ldb 40 --ldc 24 --ldd 32 --stride_a 0 "
            "--stride_b 640 --stride_c 384 --stride_d 512 --alpha 2 --beta 1 --transA T --transB N "
            "--batch_count 3 --scaleA 0 --scaleB 0 --bias_vector --bias_source d --a_type bf16_r "
            "--b_type bf16_r --c_type f32_r --d_type f32_r --scale_type f32_r --bias_type f32_r "
            "--compute_type f32_r --algo_method index --solution_index 0 --activation_type gelu "
            "--any_stride --rotating 1 --cold_iters 1 --iters 3 -v"
        )
        for name, value in dict(
            transA="T",
            m="24",
            lda="48",
            stride_a="0",
            ldd="32",
            batch_count="3",
            a_type="bf16_r",
            activation_type="gelu",
            bias_vector="1",
        ).items():
            self.assertEqual(row[name], value)
        self.assertLess(float(row["norm_error"]), 1e-5)
        self.assertAlmostEqual(float(row["hipblaslt-Gflops"]) * float(row["us"]), 92.16, places=2)

    def test_defaults_and_the_other_operations(self):
        self.assertEqual(self.bench("-i 1 -j 0")["a_type"], "f16_r")
        self.assertEqual(
            self.bench("-v -k 9 --initialization rand_int --c_equal_d --beta 2")["atol"], "0"
        )
        for function in ["softmax", "layernorm", "amax"]:
            self.assertEqual(
                self.bench(f"-f {function} -m 9 --batch_count 2 -v")["function"], function
            )

    def test_integer_weights(self):
        upstream = "--a_type i4_r --compute_type f32_r --scaleA 1016 --int4_encoding unsigned_bias8"
        own = "--a_type i4_biased_r --scaleA block64 --zeroA"
        first, second, plain = (
            self.bench(f"-v -m 24 -n 3 -k 160 --transA T {flags}")
            for flags in (upstream, own, own.removesuffix("--zeroA"))
        )
        self.assertEqual((first["a_type"], first["scaleA"]), ("i4_biased_r", "block64"))
        self.assertEqual(first["atol"], second["atol"])
        self.assertNotEqual(first["atol"], plain["atol"])
        self.assertEqual(self.bench("-v -k 9 --a_type i8_r")["compute_type"], "f32_r")

    def test_each_initialization_gives_data_of_its_own(self):
        errors = {
            fill: self.bench(f"-v -r f16_r -k 9 --initialization {fill}")["atol"]
            for fill in ["hpl", "trig_float", "uniform_01", "norm_dist", "integer_exact"]
        }
        self.assertEqual(errors["integer_exact"], "0")
        self.assertEqual(len(set(errors.values())), len(errors), errors)
        self.bench("-v -r i8_r --d_type i32_r --compute_type i32_r --initialization norm_dist")

    def test_every_feature_has_its_flags(self):
        for flags, columns in [
            ("-r f64_r --compute_type f64_r", dict(compute_type="f64_r")),
            ("-r f32_c --transA C --alphai 2 --beta 1 --betai -1", dict(a_type="f32_c")),
            ("-r i8_r --d_type i32_r --compute_type i32_r --bias_vector", dict(bias_type="i32_r")),
            ("-r f32_r --compute_type xf32_r", dict(compute_type="xf32_r")),
            ("-r f32_r --compute_type f32_terms", dict(compute_type="f32_terms")),
            ("--compute_input_typeA f8_fnuz_r --compute_input_typeB bf8_fnuz_r --scaleA 1", {}),
            ("-r f8_r --scaleA 2 --scaleB 2 --scaleC --scaleD --amaxD --beta 1", dict(amaxD="1")),
            ("--a_type f4_r --b_type bf6_r --scaleA 3 --scaleB 3 --transA T", dict(scaleA="3")),
            (
                "-r f8_r --d_type bf16_r --scaleA block128x128 --scaleB block128",
                dict(scaleA="block128x128", scaleB="block128", c_type="bf16_r"),
            ),
            ("--transA T --swizzleA --swizzleB --batch_count 2", dict(swizzle_a="1")),
            ("--use_e --scaleE --aux_type f32_r --lde 40 --activation_type clamp", {}),
            ("--gradient --activation_type gelu --bias_vector --batch_count 2", {}),
            ("--gradient --bias_vector --bias_source b", dict(bias_vector="1")),
            ("--gated --activation_type swish --scaleAlpha_vector --bias_axis column", {}),
            ("--device_scalars --beta 1 --broadcast", dict(ldc="1")),
            ("--grouped_gemm -m 5 -m 70 -k 0", dict(grouped_gemm="3")),
            ("-f transform -r f32_r --d_type f8_r --swizzleD --beta 1 --transB T", {}),
            ("-f softmax --causal --mask --alpha 0.5 --batch_count 2", {}),
            ("-f rmsnorm --bias_vector --no_gamma --invvar --epsilon 0.5", {}),
            ("-f layernorm --lda 24 --ldd 30 --d_type f8_r --mean", {}),
            ("-f softmax -r f64_r --mask", dict(type="f64_r")),
            ("-f layernorm -r f64_r --bias_vector --mean --invvar", dict(type="f64_r")),
            ("-f rmsnorm -r f64_r --compute_type f64_r", dict(type="f64_r")),
            ("-f amax -r f64_r", dict(type="f64_r")),
            ("-f softmax --mask --broadcast --c_equal_d", {}),
            ("-f transform --c_equal_d --alpha 2", {}),
            ("--grouped_gemm -m 5 --lda 40 --lda 8", dict(grouped_gemm="2", lda="40")),
            ("--HMM --log_function_name", dict(function="matmul")),
            ("--scaleA --scaleB --bias_type default", dict(scaleA="1", scaleB="1")),
            ("--set 'unaligned=a,d bias.type=f32' --algo_method all", dict(bias_type="f32_r")),
            ("--alpha 0 --beta 1 --algo_method all", dict(alpha="0")),
            ("--set outer_batch=2 --set d.outer_stride=660", {}),
            ("--splitk 1 --stream_k forbidden --compute_units 1 --reproducible", {}),
            ("--orderA row --orderD row --transB T --swizzleB --ldb 20", dict(lda="45")),
        ]:
            with self.subTest(flags):
                sum_length = "" if flags.startswith("-f") else "-k 45"
                row = self.bench(f"-m 33 -n 20 {sum_length} -i 1 -j 0 -v {flags}")
                self.assertLessEqual(columns.items(), row.items())

    def test_a_wrong_result_exits_with_1(self):
        # alpha is applied in f32, where this one is infinite; the reference has no such limit.
        flags = "-m 8 -n 8 -k 8 -r f32_r --alpha 1e39 --initialization zero -v"
        self.assertIn("wrong of 64 results", self.gemmctl("bench", *flags.split(), status=1))

    def test_mistakes(self):
        self.assertIn("a.ld is 5", self.gemmctl("bench", *SHORT_LD, status=2))
        self.assertIn("whole number", self.gemmctl("bench", "-m", -1, status=2))
        for flags in ["--c_equal_d --ldc 200", "--no_gamma", "--alpha nan", "--verify=2"]:
            self.assertIn(
                re.split("[ =]", flags)[0], self.gemmctl("bench", *flags.split(), status=2)
            )
        for flags, message in [
            ("--amaxScaleA", "does not find its own scale"),
            ("--data x.dat", "give the YAML"),
            ("--scaleA 4", "--scaleA 4 means a UE8M0 scale for each 16 elements"),
            ("--scaleB 5", "--scaleB 5 means a UE4M3 scale for each 32 elements"),
            ("--scaleA 8", "block128"),
            ("--scaleA 1018", "must be none, scalar"),
            ("--scaleB 1006", "only for A"),
            ("--scaleA 1006", "need an A of i4"),
            ("--scaleA 3 --scaleABlockRowSize 16", "must be 32"),
            ("--uniform_summation_order on --splitk 2", "is forced"),
            ("--batch_mode 1", "--grouped_gemm takes the place"),
            ("--splitk 4 --split_k forbidden", "contradict"),
            ("--stream_k maybe", "allowed, forced or forbidden"),
            ("--solution x --algo_method all", "cannot join"),
            ("--set m=x", "whole number"),
            ("--set op=softmax", "--function"),
            ("--set unaligned=bias", "lacks"),
            ("--lda 200 --lda 300", "need --grouped_gemm"),
            ("--problem 'matmul m=1 n=1 k=1 type=f32' -m 2", "cannot join"),
            ("--yaml list.yaml -m 2", "cannot join"),
            ("--gated=1", "--gated takes no value"),
            ("-vx", "-x is not an option"),
            ("128", "takes only options"),
        ]:
            with self.subTest(flags):
                self.assertIn(message, self.gemmctl("bench", *shlex.split(flags), status=2))

    def test_hipblaslts_own_index_and_counts_of_0_give_way_to_ours(self):
        for index in [75696, -2105014268]:
            flags = (
                "--api_method c -m 24 -n 16 -k 40 --lde 0 --stride_e 0 --alphai 0.000000 --wgm 0 "
                f"--batch_mode 0 --splitk 0 --algo_method index --solution_index {index} --flush "
                "--use_gpu_timer --use_user_args --workspace 1024 --cold_iters 0 --iters 0"
            )
            before = self.default_stats()["requests"]
            result = run("bin/gemmctl", "bench", *flags.split())
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn(f"solution {index} is one of hipBLASLt's", result.stderr)
            self.assertEqual(result.stderr.count("changes nothing here"), 4)
            self.assertGreaterEqual(self.default_stats()["requests"] - before, 12)
        self.assertIn(
            "the number of solutions",
            self.gemmctl("bench", "--algo_method", "index", "--solution_index", 999, status=1),
        )

    def test_hipblaslts_other_spellings_mean_the_same(self):
        def columns(flags):
            row = self.bench(f"-m 8 -n 8 -k 32 -i 1 -j 0 {flags}")
            return {k: v for k, v in row.items() if not re.search("Gflops|GB/s|us$", k)}

        mx = "-r f4_r --d_type f32_r --scaleA 3 --scaleB 3"
        for theirs, ours in [
            ("-v 1 --print_kernel_info true --HMM 0", "-v"),
            ("--verify 0 --scaleC 0 --scaleD 1 --bias_vector=1", "--scaleD --bias_vector"),
            ("--ulp", "-v"),
            ("--api_method 2 --algo_method 0 --amaxScaleA 0 --grouped_gemm 0", ""),
            ("-r s --compute_type s --batch 2", "-r f32_r --batch_count 2"),
            ("-r s --compute_type x", "-r f32_r --compute_type xf32_r"),
            ("-r z --compute_type f64_c", "-r f64_c"),
            ("-r z --compute_type f32_r", "-r f64_c"),
            ("-r i8_r --d_type f32_r --compute_type f32_r", "-r i8_r --d_type f32_r"),
            ("--a_type f8_ocp_r --b_type bf8_ocp_r", "--a_type f8_r --b_type bf8_r"),
            ("--scaleA s --scaleB v", "--scaleA 1 --scaleB 2"),
            ("--scaleA scalar --scaleB block32", "--scaleA 1 --scaleB 3"),
            (f"{mx} --scaleA 1001 --scaleABlockRowSize 32 --scaleBBlockRowSize 1", mx),
            (f"{mx} --compute_input_typeA f4_r --initialization uniform_low_precision", mx),
            ("-r i8_r --compute_input_typeA i32_r --compute_input_typeB i8_r", "-r i8_r"),
            ("-r f32_r --compute_input_typeB f32_r", "-r f32_r"),
        ]:
            with self.subTest(theirs):
                self.assertEqual(columns(theirs), columns(ours))

    def test_a_flag_that_changes_nothing_gets_a_note(self):
        for flags in [
            "--wgm 8",
            "--use_gpu_timer 1",
            "--streamk_tile_scheduling auto",
            "--hybrid_assignment_policy DynamicWorkQueue",
            "--adaptive",
            "--adaptive_noise_threshold 0.01",
            "--lde 200",
            "--activation_arg1 3",
            "--bias_source a",
            "--alphai 2",
            "--scale_type f16_r",
            "--solution_index 1",
        ]:
            with self.subTest(flags):
                result = run("bin/gemmctl", "bench", *SMALL, *flags.split())
                self.assertEqual((result.returncode, len(bench_rows(result.stdout))), (0, 1))
                self.assertRegex(result.stderr, rf"{flags.split()[0]} .*changes nothing")
        self.assertEqual(run("bin/gemmctl", "bench", *SMALL, "--flush", 0, "--wgm", 0).stderr, "")

    def test_short_distances_are_raised_unless_a_real_call_could_have_them(self):
        for flags, columns, is_raised in [
            ("--lda 5 --ldb 1 --ldc 23 --ldd 30", dict(lda=24, ldb=40, ldc=24, ldd=30), True),
            ("--transA T --swizzleA -r f16_r --lda 8", {}, True),
            ("--stride_a 100 --stride_b 0", dict(stride_a=960, stride_b=640), True),
            ("--stride_a 0 --stride_d 0", dict(stride_a=960, stride_d=384), True),
            ("--stride_a 100 --any_stride", dict(stride_a=100), False),
            ("--stride_a 0", dict(stride_a=0), False),
            ("--lda 48 --stride_a 24 --ldd 48 --stride_d 24", dict(stride_a=24), False),
        ]:
            with self.subTest(flags):
                result = run("bin/gemmctl", "bench", *SMALL, "-v", "--batch", 2, *flags.split())
                self.assertEqual(result.returncode, 0, result.stderr)
                row = bench_rows(result.stdout)[0]
                self.assertEqual({name: int(row[name]) for name in columns}, columns)
                self.assertEqual("raised" in result.stderr, is_raised)

    def solutions_run(self, *flags):
        output = self.gemmctl("bench", *SMALL, "-i", 1, "--print_kernel_info", *flags)
        return re.findall(r"--Solution name: +(\S+)", output.split("Winner")[0])

    def test_solutions_are_run_by_rank_and_by_name(self):
        ranked = [c["solution"] for c in self.json("explain", *SMALL)["candidates"]]
        self.assertEqual(self.solutions_run(), ranked[:1])
        self.assertEqual(self.solutions_run("--algo_method", "all"), ranked)
        self.assertEqual(self.solutions_run("--requested_solution", 2), ranked[:2])
        before = self.default_stats()["solutions"][ranked[-1]]
        self.assertEqual(self.solutions_run("--solution", ranked[-1]), ranked[-1:])
        self.assertEqual(self.default_stats()["solutions"][ranked[-1]] - before, 3)
        self.assertIn("nonesuch", self.gemmctl("bench", "--solution", "nonesuch", status=1))

    def test_the_heuristic_counts_as_real_use(self):
        self.bench("-m 7 -n 6 -k 5 -i 3 -j 1")
        problems = self.default_stats("--top", 2000)["top_problems"]
        used = next(p for p in problems if p["problem"] == "matmul m=7 n=6 k=5 type=f16")
        self.assertEqual(used["calls"], 4)
        self.assertEqual(
            used["solution"], self.json("explain", "--problem", used["problem"])["choice"]
        )

    def test_version_and_help(self):
        self.assertEqual(self.gemmctl("bench", "--version"), self.gemmctl("--version"))
        self.assertIn("--iters", self.gemmctl("bench", "--help"))
        self.assertNotIn("--iters", self.gemmctl("explain", "--help"))


class Explain(Case):
    def test_the_candidates_the_choice_and_why(self):
        found = self.json("explain", *SMALL, "--transA", "T", "-i", 5, "--wgm", 8)
        self.assertEqual(found["problem"], "matmul m=24 n=16 k=40 type=f32 trans_a=T")
        self.assertEqual(found["basis"], "model")
        self.assertEqual(found["choice"], found["candidates"][0]["solution"])
        expected = [c["expected_ns"] for c in found["candidates"]]
        self.assertEqual(expected, sorted(expected))
        text = self.gemmctl("explain", "--problem", found["problem"])
        self.assertRegex(text, rf"\n +0  {found['choice']} +[\d.]+ .?s +- +[\d.]+ .?s")
        self.assertIn(f"Choice: {found['choice']} (model)\nWhy: {found['why']}\n", text)

    def test_plan_options_reach_the_daemon(self):
        deep = "-m 16 -n 16 -k 65536 -r bf16_r --transA T".split()
        found = self.json("explain", *deep, "--split_k", "forbidden", "--stream_k", "forbidden")
        self.assertFalse(any(c["splits_k"] or c["streams_k"] for c in found["candidates"]))
        self.assertEqual(self.json("explain", *deep, "--uniform_summation_order", "on"), found)
        self.assertEqual(
            self.json("explain", *deep, "--sm_count_target", 1),
            self.json("explain", *deep, "--compute_units", 1),
        )
        self.assertIn("matmul", self.gemmctl("explain", "-f", "amax", "--splitk", 2, status=1))

    def test_mistakes(self):
        self.assertIn("aligned", self.gemmctl("explain", "--set", "unaligned=a", status=2))
        self.assertIn("group", self.gemmctl("explain", "--grouped_gemm", "-m1", "-m2", status=2))
        self.assertIn("must not share", self.gemmctl("explain", *OVERLAPPING, status=1))
        self.assertIn("first word", self.gemmctl("explain", "--problem", "gemm m=1", status=2))


if __name__ == "__main__":
    unittest.main(verbosity=2)
