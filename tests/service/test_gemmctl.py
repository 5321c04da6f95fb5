"""gemmctl and the examples, with files that NumPy writes and NumPy as the judge.

with_daemon runs this, and says where the daemon and the programs are.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import unittest

try:
    import numpy as np
except ImportError:
    print("skipped: this Python has no NumPy")
    sys.exit(77)

BUILD = os.environ["GEMMD_BUILD"]
RANDOM = np.random.default_rng(1)


def run(program, *arguments, **options):
    command = [os.path.join(BUILD, program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def integers(*shape, dtype="f4"):
    return RANDOM.integers(-3, 4, shape).astype(dtype)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name
        self.output = os.path.join(self.folder, "out.npy")

    def save(self, array, version=None):
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".npy", delete=False) as file:
            if isinstance(array, bytes):
                file.write(array)
            else:
                np.lib.format.write_array(file, array, version)
        return file.name

    def gemmctl(self, *arguments, status=0, **options):
        saved = [self.save(a) if isinstance(a, (np.ndarray, bytes)) else a for a in arguments]
        result = run("bin/gemmctl", *saved, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr if status else result.stdout

    def compute(self, *arguments):
        self.gemmctl(*arguments, "-o", self.output)
        return np.load(self.output)

    def assert_same(self, got, expected):
        self.assertEqual((got.shape, got.dtype), (expected.shape, expected.dtype))
        np.testing.assert_array_equal(got, expected)

    def assert_refused(self, message, *arguments, status=1, **options):
        with open(self.output, "wb") as file:
            file.write(b"precious")
        self.assertIn(
            message, self.gemmctl(*arguments, "-o", self.output, status=status, **options)
        )
        with open(self.output, "rb") as file:
            self.assertEqual(file.read(), b"precious")
        self.assertEqual([n for n in os.listdir(self.folder) if n.startswith("out")], ["out.npy"])


class Matmul(Case):
    def test_shapes_mean_what_they_do_in_numpy(self):
        for left, right in [
            ((5, 7), (7, 3)),
            ((7,), (7, 3)),
            ((5, 7), (7,)),
            ((7,), (7,)),
            ((4, 5, 7), (4, 7, 3)),
            ((4, 5, 7), (7, 3)),
            ((5, 7), (4, 7, 3)),
            ((4, 5, 7), (7,)),
            ((7,), (4, 7, 3)),
            ((2, 1, 5, 7), (3, 7, 2)),
            ((0, 7), (7, 3)),
            ((5, 0), (0, 3)),
            ((0, 5, 7), (7, 3)),
        ]:
            with self.subTest(left=left, right=right):
                a, b = integers(*left), integers(*right)
                self.assert_same(self.compute("matmul", a, b), np.asarray(a @ b))

    def test_every_way_that_numpy_stores_an_array(self):
        a, b = integers(3, 5, 8), integers(8, 6)
        for version in [(1, 0), (2, 0), (3, 0)]:
            for dtype in ["<f4", ">f4", "<f2", ">f2"]:
                for order in "CF":
                    with self.subTest(version=version, dtype=dtype, order=order):
                        files = [self.save(x.astype(dtype, order=order), version) for x in (a, b)]
                        self.assert_same(self.compute("matmul", *files), (a @ b).astype(dtype[1:]))

    def test_the_whole_epilogue(self):
        a, b, bias = (RANDOM.normal(size=s).astype("f4") for s in [(2, 9, 16), (16, 9), 9])
        for c in [integers(2, 9, 9), integers(9, 1), np.asfortranarray(integers(9, 9, dtype="f2"))]:
            got = self.compute(
                "matmul",
                a,
                b,
                "--c",
                c,
                "--alpha",
                0.5,
                "--beta",
                -2,
                "--bias",
                bias,
                "--activation",
                "gelu",
            )
            np.testing.assert_allclose(
                got, gelu(0.5 * a.astype("f8") @ b - 2 * c + bias), atol=1e-5
            )

    def test_c_is_added_whole_by_default_and_a_bias_follows_the_last_axis(self):
        a, x, c, bias = integers(2, 5, 7), integers(7), integers(2, 5), integers(5)
        self.assert_same(self.compute("matmul", a, x, "--c", c, "--bias", bias), a @ x + c + bias)

    def test_precision_converts_the_inputs(self):
        a, b = np.array([[1 + 2.0**-9, 3]]), np.array([[1], [1]], dtype=">i8")
        for precision, value, dtype in [
            ("f32", 4 + 2.0**-9, "f4"),
            ("bf16", 4, "f4"),
            ("f16_r", 4, "f2"),
        ]:
            got = self.compute("matmul", a, b, "--precision", precision)
            self.assert_same(got, np.array([[value]], dtype))

    def test_float64_stays_float64_and_int8_sums_into_int32(self):
        a, b = RANDOM.normal(size=(5, 300)), RANDOM.normal(size=(300, 4)).astype("f4")
        got = self.compute("matmul", a, b, "--bias", b[0])
        np.testing.assert_allclose(got, a @ b + b[0], rtol=0, atol=1e-12)
        a = RANDOM.integers(-128, 128, (5, 300), "i1")
        self.assert_same(self.compute("matmul", a, a.T, "--precision", "i8"), a.astype("i4") @ a.T)
        one, bias = np.ones((1, 1)), np.array([0.5])
        self.assertEqual(self.compute("matmul", one, one, "--precision", "i8", "--bias", bias), 2)

    def test_shapes_that_disagree(self):
        a, b = integers(5, 7), integers(7, 3)
        self.assert_refused("as many columns as B has rows", "matmul", a, a)
        self.assert_refused("batch axes", "matmul", integers(2, 5, 7), integers(3, 7, 3))
        self.assert_refused("is a scalar", "matmul", np.array(1, "f4"), b)
        self.assert_refused("bias must be (3,)", "matmul", a, b, "--bias", integers(5))
        self.assert_refused("does not broadcast to the result's (5, 3)", "matmul", a, b, "--c", b)

    def test_wrong_calls_exit_with_2(self):
        a = integers(2, 2)
        self.assert_refused("takes 2 files", "matmul", a, status=2)
        self.assert_refused("must be none, relu", "matmul", a, a, "--activation", "x", status=2)
        self.assert_refused("must be a number", "matmul", a, a, "--alpha", "1,5", status=2)
        self.assert_refused("no --c", "matmul", a, a, "--beta", 2, status=2)
        self.assert_refused("--frob is not an option", "matmul", a, a, "--frob", status=2)
        self.assertIn("with -o", self.gemmctl("matmul", a, a, status=2))
        self.assertIn("not a command", self.gemmctl("frob", status=2))


class Rows(Case):
    def test_rows_lie_along_the_last_axis(self):
        for shape in [(300,), (4, 300), (2, 3, 300)]:
            x = np.asfortranarray(RANDOM.normal(size=shape).astype("f4"))
            gamma, bias, exact = integers(300), integers(300, dtype="f2"), x.astype("f8")
            powers = np.exp(exact)
            normed = (exact - exact.mean(-1, keepdims=True)) / np.sqrt(
                exact.var(-1, keepdims=True) + 0.1
            )
            np.testing.assert_allclose(
                self.compute("softmax", x), powers / powers.sum(-1, keepdims=True), rtol=1e-5
            )
            np.testing.assert_allclose(
                self.compute("layernorm", x, "--gamma", gamma, "--bias", bias, "--epsilon", 0.1),
                normed * gamma + bias,
                atol=1e-5,
            )
            rms = np.sqrt((exact**2).mean(-1, keepdims=True) + 1e-5)
            np.testing.assert_allclose(self.compute("rmsnorm", x), exact / rms, rtol=1e-5)
            self.assert_same(self.compute("amax", x), np.asarray(np.abs(x).max()))

    def test_a_negative_epsilon(self):
        self.assert_refused("epsilon is -1", "layernorm", integers(3), "--epsilon", -1)


class Files(Case):
    def test_damaged_files_are_named_with_their_fault(self):
        with open(self.save(integers(4, 4)), "rb") as file:
            good = file.read()
        huge = b"(4294967296, 4294967296), }"
        for message, contents in [
            ("not a .npy file", b""),
            ("not a .npy file", b"1,2\n3,4\n"),
            (".npz", b"PK\3\4" + good),
            ("truncated: its header", good[:40]),
            ("needs 64 bytes of data, but it has 63", good[:-1]),
            ("version 9.0", good[:6] + b"\x09" + good[7:]),
            ("damaged at the key 'dexcr'", good.replace(b"descr", b"dexcr")),
            ("shape must be a tuple", good.replace(b"(4, 4)", b"(4,-4)")),
            ("True or False", good.replace(b"False", b"Maybe")),
            ("overflows", good.replace(b"(4, 4), }".ljust(len(huge)), huge)),
        ]:
            with self.subTest(message):
                self.assert_refused(message, "softmax", contents)

    def test_arrays_that_are_not_numbers(self):
        self.assert_refused("dtype is '<U1'", "amax", np.array(["a"]))
        self.assert_refused("records", "amax", np.zeros(2, [("a", "f4")]))
        self.assert_refused("--precision", "amax", np.arange(3, dtype="u2"))
        self.assert_refused("No such file", "amax", os.path.join(self.folder, "absent.npy"))
        self.assert_refused("Is a directory", "amax", self.folder)

    def test_an_output_appears_whole_or_not_at_all(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 21, 1 << 21))

        self.assert_refused(
            "cannot write", "matmul", integers(800, 1), integers(1, 800), preexec_fn=limit_file_size
        )

    def test_no_daemon(self):
        absent = os.path.join(self.folder, "socket")
        self.assert_refused(
            "cannot connect to gemmd at " + absent, "--socket", absent, "amax", integers(2)
        )


class Bench(Case):
    def bench(self, flags):
        lines = self.gemmctl("bench", *flags.split()).splitlines()
        self.assertTrue(lines[0].startswith("[0]:"))
        return dict(zip(lines[0][4:].split(","), lines[1].strip().split(",")))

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

    def test_every_feature_has_its_flags(self):
        for flags, columns in [
            ("-r f64_r --compute_type f64_r", dict(compute_type="f64_r")),
            ("-r f32_c --transA C --alphai 2 --beta 1 --betai -1", dict(a_type="f32_c")),
            ("-r i8_r --d_type i32_r --compute_type i32_r --bias_vector", dict(bias_type="i32_r")),
            ("-r f32_r --compute_type xf32_r", dict(compute_type="xf32_r")),
            ("--compute_input_typeA f8_fnuz_r --compute_input_typeB bf8_fnuz_r --scaleA 1", {}),
            ("-r f8_r --scaleA 2 --scaleB 2 --scaleC --scaleD --amaxD --beta 1", dict(amaxD="1")),
            ("--a_type f4_r --b_type bf6_r --scaleA 3 --scaleB 3 --transA T", dict(scaleA="3")),
            ("-r f8_r --d_type bf16_r --scaleA 5 --scaleB 4", dict(scaleB="4", c_type="bf16_r")),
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
            ("-f softmax --mask --broadcast --c_equal_d", {}),
            ("-f transform --c_equal_d --alpha 2", {}),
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
        self.assertIn("a.ld is 5", self.gemmctl("bench", "--lda", 5, status=1))
        self.assertIn("whole number", self.gemmctl("bench", "-m", -1, status=2))
        for flags in ["--c_equal_d --ldc 200", "--lde 200", "--activation_arg1 3", "--alpha nan"]:
            self.assertIn(flags.split()[0], self.gemmctl("bench", *flags.split(), status=2))
        self.assertIn("does not take", self.gemmctl("bench", "--HMM", status=2))


class Reports(Case):
    def default_stats(self):
        devices = json.loads(self.gemmctl("devices", "--json"))["devices"]
        stats = json.loads(self.gemmctl("stats", "--json"))["devices"]
        return next(s for s, d in zip(stats, devices) if d["default"] and d["state"] == "ready")

    def test_stats_count_the_work(self):
        before = self.default_stats()
        self.gemmctl("bench", "-m", 10, "-n", 20, "-k", 30, "-i", 4, "-j", 1)
        after = self.default_stats()
        self.assertEqual(after["flops"] - before["flops"], 5 * 12000)
        self.assertEqual(after["connections"] - before["connections"], 1)
        self.assertEqual(
            sum(after["solutions"].values()) - sum(before["solutions"].values()),
            after["requests"] - before["requests"],
        )
        self.assertRegex(self.gemmctl("stats"), after["name"] + r" +\w+matmul")
        self.assertRegex(self.gemmctl("devices"), after["name"] + r" \(default\) +ready")


class Programs(unittest.TestCase):
    def test_the_examples(self):
        self.assertEqual(run("examples/first_matmul").stdout, "19 22\n43 50\n")
        self.assertIn(": correct", run("examples/layer").stdout)

    def test_a_cxx_program_on_the_static_library(self):
        self.assertEqual(run("tests/static_cxx_client").stdout, "7\n")

    def test_gemmds_command_line(self):
        self.assertEqual(run("bin/gemmd", "--check-config", "--config", os.devnull).returncode, 0)
        self.assertEqual(run("bin/gemmd", "--check-config", "--config", __file__).returncode, 1)
        self.assertEqual(run("bin/gemmd", "--frob").returncode, 2)
        self.assertIn("kernels: ", run("bin/gemmd", "--version").stdout)


if __name__ == "__main__":
    unittest.main()
