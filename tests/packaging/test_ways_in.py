"""Each way in, with the daemon, libraries and examples of the Debian package and none of the build.

The arguments are a Python that has NumPy and the MiniLM example's requirements, and one that has
PyTorch.
"""

import glob
import os
import shutil
import subprocess
import sys
import time
import unittest

import numpy as np
from installing import PRODUCT, SOURCE, InFolder, call, make_package, read, write

PYTHON, TORCH_PYTHON = sys.argv[1:]
FACTORS = "numpy.array([[1.0, 2], [3, 4]]), numpy.array([[5.0, 6], [7, 8]])"
TORCH_SCRIPT = """
import torch
a, b = torch.tensor([[1.0, 2], [3, 4]]), torch.tensor([[5.0, 6], [7, 8]])
print(torch.compile(lambda x, y: x @ y, backend="gemmd")(a, b).tolist())
"""
ORDINARY_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
class WaysIn(InFolder):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        root = f"{cls.folder}/root"
        call("dpkg-deb", "--extract", make_package(cls.folder), root)
        [lib] = map(os.path.dirname, glob.glob(f"{root}/usr/lib/**/libgemmd.so", recursive=True))
        cls.examples = f"{root}/usr/share/doc/gemmd/examples"
        os.environ.update(
            PATH=f"{root}/usr/bin:{os.environ['PATH']}", LD_LIBRARY_PATH=lib,
            PKG_CONFIG_PATH=f"{lib}/pkgconfig", PYTHONPATH=f"{root}/usr/lib/python3/dist-packages",
            CPATH=f"{root}/usr/include", LIBRARY_PATH=lib, GEMMD_LIBRARY="",
            GEMMD_SOCKET=f"{cls.folder}/socket", GEMMD_DEVICE="cpu",
        )
        cls.start_daemon(read(root, "etc/gemmd/gemmd.yaml"))

    @classmethod
    def start_daemon(cls, config: str) -> None:
        """The last line stands for the socket unit, which lets everyone in."""
        file = write(f"{cls.folder}/config", config + 'runtimes: []\nsocket_mode: "0666"\n')
        places = "--socket", os.environ["GEMMD_SOCKET"], "--state-dir", f"{cls.folder}/state"
        daemon = subprocess.Popen(["gemmd", "--config", file, *places])
        cls.addClassCleanup(daemon.wait)
        cls.addClassCleanup(daemon.terminate)
        while subprocess.run(["gemmctl", "devices"], capture_output=True, check=False).returncode:
            assert daemon.poll() is None, "the daemon did not start"
            time.sleep(0.01)

    def build(self, compiler: str, source: str, library: str) -> str:
        program = f"{self.folder}/{os.path.basename(source).removesuffix('.c')}"
        flags = call("pkg-config", "--cflags", "--libs", library).split()
        call(compiler, source, "-o", program, *flags)
        os.chmod(program, 0o755)
        return program

    def test_the_readmes_example_as_an_ordinary_user(self) -> None:
        program = self.build("cc", self.example, "gemmd")
        self.assertEqual(call(*(ORDINARY_USER if os.geteuid() == 0 else []), program), PRODUCT)

    def test_hipblaslt(self) -> None:
        source = f"{SOURCE}/tests/packaging/hipblaslt_product.c"
        self.assertEqual(call(self.build("cc", source, "gemmd-hipblaslt")), PRODUCT)

    def test_blas(self) -> None:
        program = f"import numpy; print(numpy.matmul({FACTORS}).tolist())"
        output = call("gemmctl", "exec", "--min-flops=0", "--", PYTHON, "-c", program)
        self.assertEqual(output.splitlines()[:2],
                         ["[[19.0, 22.0], [43.0, 50.0]]", "gemmctl: BLAS calls: 1 sent, 0 kept"])

    def test_python(self) -> None:
        program = f"import gemmd, numpy; print(gemmd.matmul({FACTORS}).tolist())"
        self.assertEqual(call(PYTHON, "-c", program), "[[19.0, 22.0], [43.0, 50.0]]\n")

    def test_pytorch(self) -> None:
        """The launcher loads libgemmd-interop, though on the CPU only torch.compile has work."""
        script = write(f"{self.folder}/script.py", TORCH_SCRIPT)
        self.assertIn("[[19.0, 22.0], [43.0, 50.0]]\n",
                      call(TORCH_PYTHON, "-m", "gemmd.torch", script))

    @unittest.skipUnless(shutil.which("mpicc"), "there is no MPI")
    def test_the_mpi_example(self) -> None:
        program = self.build("mpicc", f"{self.examples}/mpi_blocks.c", "gemmd")
        self.assertRegex(call("mpirun", "-n", "2", program, "64"), "^2 ranks")

    def test_the_minilm_example(self) -> None:
        expected, output = f"{SOURCE}/tests/minilm", f"{self.folder}/embeddings.npy"
        model = os.environ.get("GEMMD_TEST_MODEL")
        try:
            call(PYTHON, f"{self.examples}/minilm/embed.py", f"{expected}/sentences.txt",
                 "-o", output, *(["--model", model] if model else []))
        except AssertionError as failure:
            if "cannot be downloaded" in str(failure):
                self.skipTest("the model cannot be downloaded")
            raise
        np.testing.assert_allclose(np.load(output), np.load(f"{expected}/embeddings.npy"), 0, 1e-3)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
