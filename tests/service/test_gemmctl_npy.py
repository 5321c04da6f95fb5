"""gemmctl and the examples, with files that NumPy writes and NumPy as the judge."""

import io
import os
import resource
import subprocess
import sys
import tempfile
import unittest

import harness
from harness import command, run

try:
    import numpy as np
except ImportError:
    print("skipped: this Python has no NumPy")
    sys.exit(77)

RANDOM = np.random.default_rng(1)


def integers(*shape, dtype="f4"):
    return RANDOM.integers(-3, 4, shape).astype(dtype)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.output = os.path.join(self.folder, "out.npy")

    def save(self, array, version=None):
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".npy", delete=False) as file:
            if isinstance(array, bytes):
                file.write(array)
            else:
                np.lib.format.write_array(file, array, version)
        return file.name

    def gemmctl(self, *arguments, **options):
        saved = [self.save(a) if isinstance(a, (np.ndarray, bytes)) else a for a in arguments]
        return super().gemmctl(*saved, **options)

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
            ("f32_terms", 4 + 2.0**-9, "f4"),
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

    def test_an_integer_that_does_not_fit_is_refused(self):
        one, as_int8 = np.ones((1, 1)), ["--precision", "i8"]
        self.assert_refused("holds 300, which does not fit", "matmul", 300 * one, one, *as_int8)
        self.assert_refused("does not fit in int4", "matmul", 8 * one, one, "--precision", "i4")
        bias = np.array([2**31 + 5])
        self.assert_refused("holds 2147483653", "matmul", one, one, "--bias", bias, *as_int8)

    def test_complex_products(self):
        a, b, c = (integers(*s) + 1j * integers(*s) for s in [(2, 5, 7), (7, 3), (5, 3)])
        for left, right in [
            (a.astype("c8"), b.astype(">c8", order="F")),
            (a.astype(">c16"), b.astype("c8")),
            (a.real.astype("f8"), b.astype("c8")),
            (a.astype("c8"), b.real.astype("f2")),
        ]:
            with self.subTest(left=left.dtype, right=right.dtype):
                self.assert_same(self.compute("matmul", left, right), left @ right)
        got = self.compute("matmul", a.real, b.real, "--c", c, "--precision", "complex64")
        self.assert_same(got, a.real @ b.real + c)
        self.assert_refused("imaginary parts", "matmul", a, b, "--precision", "f32")
        self.assert_refused("imaginary parts", "matmul", a.real, b.real, "--c", c)
        self.assert_refused("real numbers, and not complex64", "softmax", a)

    def test_the_floats_that_numpy_saves_as_raw_bytes(self):
        def raw(codes, descr):
            file = io.BytesIO()
            header = {"descr": descr, "fortran_order": False, "shape": codes.shape}
            np.lib.format.write_array_header_1_0(file, header)
            return file.getvalue() + codes.tobytes()

        def bfloat16(x, descr="<V2"):
            return raw((x.view("u4") >> 16).astype(descr.replace("V", "u")), descr)

        a, b, bias = integers(5, 7), integers(7, 3), integers(3)
        for descr in ["<V2", "|V2", ">V2"]:
            files = [bfloat16(a, descr), bfloat16(b, descr), "--bias", bfloat16(bias, descr)]
            self.assert_same(self.compute("matmul", *files, "--precision", "bf16"), a @ b + bias)
        e5m2 = (a.astype("f2").view("u2") >> 8).astype("u1")
        for descr in ["|V1", "<f1"]:
            got = self.compute("matmul", raw(e5m2, descr), b, "--precision", "bf8")
            self.assert_same(got, a @ b)
        for flags in [[], ["--precision", "f16"]]:
            self.assert_refused("give --precision bf16", "amax", bfloat16(a), *flags)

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

    def test_float64_is_never_narrowed(self):
        x, gamma = np.array([1e9, 1e9 + 1]), np.array([1 + 1e-12, 1e60])
        for arguments, expected in [
            (["softmax", x], np.array([1, np.e]) / (1 + np.e)),
            (["layernorm", x, "--gamma", gamma, "--epsilon", 0], gamma * [-1, 1]),
            (["rmsnorm", x, "--epsilon", 0], x / np.sqrt(np.mean(x**2))),
            (["amax", x], x[1]),
            (["amax", x.astype("i8"), "--precision", "f64"], x[1]),
        ]:
            np.testing.assert_allclose(self.compute(*arguments), expected, rtol=1e-14)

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
            ("needs 64 bytes of data, but it has 65", good + b"\0"),
            ("more than one array", good + good),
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
        self.assert_refused("has dtype int64", "amax", np.arange(3, dtype="i8"))
        self.assert_refused("No such file", "amax", os.path.join(self.folder, "absent.npy"))
        self.assert_refused("Is a directory", "amax", self.folder)

    def test_an_output_appears_whole_or_not_at_all(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 21, 1 << 21))

        self.assert_refused(
            "cannot write", "matmul", integers(800, 1), integers(1, 800), preexec_fn=limit_file_size
        )

    def test_a_dash_is_standard_input_or_output(self):
        def amax(contents):
            call = command("bin/gemmctl", "amax", "-", "-o", "-")
            return subprocess.run(
                call, input=contents, capture_output=True, cwd=self.folder, check=False
            )

        file = io.BytesIO()
        np.save(file, np.array([2, -7], "f4"))
        self.assert_same(np.load(io.BytesIO(amax(file.getvalue()).stdout)), np.array(7, "f4"))
        self.assertEqual(os.listdir(self.folder), [])
        self.assertIn(b"more than one array", amax(2 * file.getvalue()).stderr)

    def test_no_daemon(self):
        absent = os.path.join(self.folder, "socket")
        self.assert_refused(
            "cannot connect to gemmd at " + absent, "--socket", absent, "amax", integers(2)
        )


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
    unittest.main(verbosity=2)
