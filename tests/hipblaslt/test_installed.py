"""Installs the library, builds another project against it, and runs that.

The arguments are cmake's path and the folder of HIP's headers.
"""
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["GEMMD_BUILD"])
CMAKE, HIP_HEADERS = sys.argv[1:3]
ENTRY = r"\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\]\[HIPBLASLT\]\[\d+\]"


def run(*command: object, status: int = 0, **settings: object) -> str:
    """Returns what the command wrote to either stream."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("HIPBLASLT_")}
    chosen = {name: str(value) for name, value in settings.items()}
    done = subprocess.run([str(word) for word in command], text=True, check=False,
                          env={**inherited, "LD_LIBRARY_PATH": str(BUILD / "lib"), **chosen},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != status:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


class Installed(unittest.TestCase):
    folder: Path
    program: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.program = cls.folder / "build/program"
        run(CMAKE, "--install", BUILD / "client-lib/hipblaslt", "--prefix", cls.folder / "made")
        (cls.folder / "made").rename(cls.folder / "moved")
        run(CMAKE, "-S", Path(__file__).parent / "consumer", "-B", cls.folder / "build",
            "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={cls.folder}/moved",
            f"-DHIP_HEADERS={HIP_HEADERS}", f"-DHIP_LIBRARY={BUILD}/lib/libhipsim.so")
        run(CMAKE, "--build", cls.folder / "build", "--parallel", 1)

    def test_numbers_and_layouts_in_every_setting(self) -> None:
        for name in ("abi_c", "abi_c_hip", "abi_cxx", "abi_cxx_hip"):
            self.assertEqual(run(self.folder / "build" / name), "")

    def test_a_hip_program_on_the_null_stream_and_on_many(self) -> None:
        self.assertEqual(run(self.program, "with many streams"), "")

    def test_a_hip_program_that_uses_the_cxx_api(self) -> None:
        self.assertEqual(run(self.folder / "build/ext_program"), "")

    def test_it_has_the_names_of_each_hopper_family_that_multiplies(self) -> None:
        """The stack family takes only groups, whose one algorithm is index 0."""
        symbols = run("nm", BUILD / "lib/libgemmd-hipblaslt.so.0").split()
        sources = (Path(__file__).parents[2] / "kernels/hopper").glob("*/family.c")
        names = {path.parent.name for path in sources if "GEMMD_OP_MATMUL" in path.read_text()}
        self.assertEqual({name for name in names if f"hopper_{name}_family" not in symbols},
                         {"stack"})

    def test_the_cxx_symbols_are_the_listed_ones(self) -> None:
        library = next(self.folder.glob("moved/**/libgemmd-hipblaslt.so.0"))
        exported = set(run("nm", "-D", "--defined-only", "--format=just-symbols", library).split())
        listed = set((Path(__file__).parent / "ext_symbols.txt").read_text().split())
        for_hip_5 = {name.replace("11hipDataType", "19gemmd_hip_data_type") for name in listed}
        self.assertEqual({name for name in exported if not name.startswith("hip")},
                         listed | for_hip_5)

    def test_the_bench_log_repeats_what_the_program_set(self) -> None:
        self.assertRegex(run(self.folder / "build/ext_program", HIPBLASLT_LOG_MASK=32),
                         r"(?m)^hipblaslt-bench .* --flush --rotating 4 --cold_iters 5 --iters 6$")

    def test_pkg_config_and_the_other_name(self) -> None:
        alias = next(self.folder.glob("moved/**/libhipblaslt.so.1"))
        flags = run("pkg-config", "--cflags", "gemmd-hipblaslt",
                    PKG_CONFIG_PATH=alias.parent.parent / "pkgconfig").split()
        run("cc", Path(__file__).parent / "consumer/abi.c", *flags, f"-L{alias.parent}",
            "-lhipblaslt", f"-Wl,-rpath,{alias.parent.parent}", "-o", self.folder / "plain")
        self.assertEqual(run(self.folder / "plain"), "")

    def test_device_memory_needs_no_daemon(self) -> None:
        absent = self.folder / "absent"
        self.assertRegex(run(self.program, "with many streams", GEMMD_SOCKET=absent),
                         rf"\Agemmd: this program runs only general kernels.* at {absent}, .*\n\Z")
        self.assertEqual(run(self.program, GEMMD_SOCKET=absent, GEMMD_CHECK_SOLUTIONS="no"), "")

    def test_an_absent_daemon_is_explained_unless_logging_is_off(self) -> None:
        absent = self.folder / "absent"
        self.assertRegex(run(self.program, status=1, GEMMD_SOCKET=absent, GEMMD_RUN_IN="daemon"),
                         ENTRY + rf"\[Error\]\[hipblasLtCreate\] gemmd: .*{absent}")
        self.assertEqual(run(self.program, status=1, GEMMD_SOCKET=absent, GEMMD_RUN_IN="daemon",
                             HIPBLASLT_LOG_LEVEL=0),
                         "hipblasLtCreate(&handle) gave 1\n")

    def layers(self, **settings: object) -> set[str]:
        return set(re.findall(ENTRY + r"\[(\w+)\]", run(self.program, **settings)))

    def test_levels_and_masks(self) -> None:
        self.assertEqual(self.layers(HIPBLASLT_LOG_LEVEL=2, HIPBLASLT_LOG_MASK=16), {"Trace"})
        self.assertEqual(self.layers(HIPBLASLT_LOG_LEVEL=5), {"Trace", "Info", "Api"})
        self.assertEqual(self.layers(HIPBLASLT_LOG_MASK="0x18"), {"Info", "Api"})
        self.assertEqual(self.layers(HIPBLASLT_LOG_MASK=4, GEMMD_DEVICE="cpu"), {"Hints"})
        self.assertRegex(run(self.folder / "build/abi_c", HIPBLASLT_LOG_LEVEL=1),
                         r"\[Error\]\[hipblasLtDestroy\] handle must not be NULL")

    def test_memory_is_copied_where_hip_comes_first(self) -> None:
        self.assertIn("does not call this library's hipFree, so what the daemon runs",
                      run(self.program, HIPBLASLT_LOG_MASK=4, GEMMD_RUN_IN="daemon",
                          LD_PRELOAD=BUILD / "lib/libhipsim.so"))

    def test_a_release_that_cannot_share_memory_copies_through_the_host(self) -> None:
        self.assertRegex(run(self.program, HIPBLASLT_LOG_MASK=4, HIPSIM_VERSION=60241134,
                             GEMMD_RUN_IN="daemon"),
                         r"copied through the host: .* but ROCm 6\.2 ")

    def test_bench_and_profile_logs_replay(self) -> None:
        for mask, start in ((32, "hipblaslt-bench --api_method c -m 24 "), (64, "matmul m=24 ")):
            self.assertEqual(run(self.program, HIPBLASLT_LOG_MASK=mask,
                                 HIPBLASLT_LOG_FILE=self.folder / f"log{mask}-%i.txt"), "")
            log = next(self.folder.glob(f"log{mask}-[0-9]*.txt"))
            self.assertTrue(log.read_text().startswith(start), log.read_text())
            self.assertIn("f8_fnuz", run(BUILD / "bin/gemmctl", "bench", "--yaml", log, "-v"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
