"""cmake --install and the Debian package, each under a temporary root."""

import compileall
import glob
import os
import re
import shutil
import sys
import textwrap
import unittest

from installing import BUILD, PRODUCT, SOURCE, InFolder, call, make_package, read, write

UNITS = ["gemmd.socket", "gemmd.service", "gemmd-drivers.service"]


def without_code(markdown: str) -> str:
    return re.sub(r"(?s)```.*?```", "", markdown)


def resolves(page: str, link: str, prefix: str) -> bool:
    """Whether it leads to a file of the install, and to a heading there if it names one."""
    name, _, anchor = link.partition("#")
    path = os.path.normpath(os.path.join(os.path.dirname(page), name)) if name else page
    if not path.startswith(prefix) or not os.path.exists(path):
        return False
    if not anchor:
        return True
    headings = re.findall(r"(?m)^#+ (.*)", without_code(read(path)))
    return anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


class Installed(InFolder):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.prefix = f"{cls.folder}/prefix"
        call("cmake", "--install", BUILD, "--prefix", cls.prefix)
        [cls.library] = glob.glob(f"{cls.prefix}/lib*/**/libgemmd.so", recursive=True)
        cls.lib = os.path.dirname(cls.library)
        cls.units = [f"{cls.prefix}/lib/systemd/system/{name}" for name in UNITS]

    def flags(self, *arguments: str) -> list[str]:
        return call("pkg-config", *arguments, PKG_CONFIG_PATH=f"{self.lib}/pkgconfig").split()

    def test_the_readmes_example_builds_with_pkg_config(self) -> None:
        program = f"{self.folder}/example"
        for source, library in [
            (self.example, "gemmd"),
            (self.example, "gemmd-interop"),
            (f"{SOURCE}/tests/packaging/hipblaslt_product.c", "gemmd-hipblaslt"),
        ]:
            call("cc", source, "-o", program, *self.flags("--cflags", "--libs", library))
            self.assertEqual(call(program, LD_LIBRARY_PATH=""), PRODUCT)
        call("cc", "-static", self.example, "-o", program,
             *self.flags("--static", "--cflags", "--libs", "gemmd"))
        self.assertEqual(call(program), PRODUCT)

    def test_the_readmes_example_builds_with_cmake(self) -> None:
        write(f"{self.folder}/CMakeLists.txt", textwrap.dedent("""
            cmake_minimum_required(VERSION 3.21)
            project(example C)
            find_package(gemmd 0.1 REQUIRED)
            add_executable(example example.c)
            target_link_libraries(example gemmd::gemmd gemmd::gemmd-interop)"""))
        build = f"{self.folder}/build"
        call("cmake", "-GNinja", "-S", self.folder, "-B", build, CMAKE_PREFIX_PATH=self.prefix)
        call("cmake", "--build", build)
        self.assertEqual(call(f"{build}/example"), PRODUCT)

    def test_the_python_package_finds_the_library(self) -> None:
        program = "import gemmd; print(open('/proc/self/maps').read())"
        maps = call(sys.executable, "-B", "-c", program, GEMMD_LIBRARY="", LD_LIBRARY_PATH="",
                    PYTHONPATH=f"{self.prefix}/lib/python3/dist-packages")
        self.assertIn(os.path.realpath(self.library), maps)

    def test_every_link_in_the_docs_resolves(self) -> None:
        links = [
            (page, link)
            for page in glob.glob(f"{self.prefix}/share/doc/gemmd/**/*.md", recursive=True)
            for link in re.findall(r"\]\(([^):]+)\)", without_code(read(page)))
        ]
        self.assertGreater(len(links), 50)
        self.assertEqual([pair for pair in links if not resolves(*pair, self.prefix)], [])

    def test_the_manual_names_files_of_this_install(self) -> None:
        for page in "gemmctl.1", "libgemmd.3", "gemmd.8":
            paths = re.findall(r"/\S*/share/[^\s,]*", self.man(page))
            self.assertTrue(paths)
            for path in paths:
                self.assertTrue(path.startswith(self.prefix) and os.path.exists(path), path)

    def test_the_manual_has_every_variable_that_the_library_reads(self) -> None:
        """Messages name constants too, but only a variable's name is a string by itself."""
        strings = call("readelf", "--string-dump=.rodata", self.library)
        variables = re.findall(r"(?m)\]  ([A-Z]+_[A-Z_]+)$", strings)
        self.assertLessEqual({"GEMMD_RECOVERY_MS", "HIP_VISIBLE_DEVICES"}, set(variables))
        text = self.man("libgemmd.3")
        self.assertEqual([name for name in variables if name not in text], [])

    def test_the_libraries_export_their_headers_functions_with_a_version(self) -> None:
        headers = "".join(map(read, glob.glob(f"{self.prefix}/include/gemmd/*.h")))
        declared = re.findall(r"^GEMMD_API [^(]*?(\w+)\(", headers, re.MULTILINE)
        interop = f"{self.lib}/libgemmd-interop.so"
        symbols = call("nm", "-D", "--defined-only", self.library, interop)
        exported = re.findall(r" [B-Z] (\S+)", symbols)
        self.assertCountEqual([re.sub(r"@@GEMMD_0\.\d+$", "@@", name) for name in exported],
                              [f"{name}@@" for name in declared])
        self.assertIn("soname: [libgemmd.so.0]", call("readelf", "-d", self.library, LC_ALL="C"))

    def man(self, page: str) -> str:
        [path] = glob.glob(f"{self.prefix}/share/man/*/{page}")
        text = call("man", "--warnings", "--local-file", path, MANWIDTH="200", LC_ALL="C.UTF-8")
        self.assertNotRegex(text, "troff:|warning:")
        return text

    def test_the_manual_has_every_option_command_and_setting(self) -> None:
        table = read(SOURCE, "daemon/supervisor/config/config.c")
        keys = re.findall(r'^    {"(\w+)", [A-Z]', table, re.M)
        for page, words in [
            ("gemmd.8", re.findall(r"--[a-z-]+", call(f"{self.prefix}/bin/gemmd", "--help"))),
            ("gemmctl.1", ["gemmctl doctor", "gemmctl tuning export FILE", "--transA WORD\n"]),
            ("gemmd.yaml.5", [f" {key}:" for key in keys]),
            ("libgemmd.3", ["GEMMD_SOCKET"]),
        ]:
            text = self.man(page)
            self.assertTrue(words)
            self.assertEqual([word for word in words if word not in text], [])

    def test_the_configs_that_come_with_it_are_valid(self) -> None:
        sample = re.sub(r"(?m)^#(?=\w|  -)", "", read(self.prefix, "share/doc/gemmd/gemmd.yaml"))
        pod = re.search(r"\|\n(.*?)^---", read(SOURCE, "packaging/kubernetes/daemonset.yaml"),
                        re.DOTALL | re.MULTILINE)
        for text in [sample, pod[1]]:
            self.assertRegex(text, "(?m)^ *socket_mode: ")
            config = write(f"{self.folder}/config.yaml", text)
            call(f"{self.prefix}/bin/gemmd", "--config", config, "--check-config")

    def complete(self, line: str) -> list[str]:
        words = line.split(" ")
        script = (f'source "{self.prefix}/share/bash-completion/completions/$1"; COMP_WORDS=("$@");'
                  'COMP_CWORD=$(($# - 1)); "_$1" "$1" "${@: -1}" "${@: -2:1}";'
                  'echo "${COMPREPLY[@]}"')
        path = f"{self.prefix}/bin:{os.environ['PATH']}"
        return call("bash", "-c", script, "bash", *words, PATH=path).split()

    def test_completion(self) -> None:
        for line, wanted in [
            ("gemmctl tu", ["tuning"]),
            ("gemmctl --socket s doc", ["doctor"]),
            ("gemmctl tuning ", ["list", "export", "import", "forget"]),
            ("gemmctl buffers load --rep", ["--replace"]),
            ("gemmctl log --bench ", ["on", "off"]),
            ("gemmctl matmul ", []),
            ("gemmd --c", ["--config", "--check-config"]),
        ]:
            self.assertEqual(self.complete(line), wanted, line)

    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_the_units_are_clean_and_little_exposed(self) -> None:
        self.assertIn(f"ExecStart={self.prefix}/bin/gemmd\n", read(self.units[1]))
        report = call("systemd-analyze", "verify", *self.units, MANPATH=f"{self.prefix}/share/man")
        # It also reports on the machine's own units, which it loads as dependencies.
        self.assertNotIn("gemmd", report)
        call("systemd-analyze", "security", "--offline=true", "--threshold=20", self.units[1])


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
class Package(InFolder):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.package = make_package(cls.folder)

    def test_it_names_its_needs_and_its_kernels(self) -> None:
        control = call("dpkg-deb", "--field", self.package)
        for library in ["libopenblas0", "libuv1", "libprotobuf-c1", "libsystemd0", "libyaml",
                        r"libstdc\+\+6"]:
            self.assertRegex(control, f"Depends: .*{library}")
        self.assertIn(call(f"{BUILD}/bin/gemmd", "--version").splitlines()[1], control)

    def dpkg(self, root: str, *arguments: str) -> None:
        call("dpkg", f"--root={root}", f"--log={root}/log", "--force-depends",
             "--force-script-chrootless", *arguments)

    @unittest.skipUnless(os.geteuid() == 0, "only root can install")
    def test_its_life_from_install_to_purge(self) -> None:
        root = f"{self.folder}/root"
        wanted = f"{root}/etc/systemd/system/multi-user.target.wants/gemmd.service"
        config = f"{root}/etc/gemmd/gemmd.yaml"
        self.dpkg(root, "--install", self.package)
        self.assertRegex(read(root, "etc/group"), r"(?m)^render:.*:gemmd$")
        self.assertIn("=/usr/bin/gemmd\n", read(root, "usr/lib/systemd/system/gemmd.service"))
        self.assertTrue(os.path.islink(wanted))
        [description] = glob.glob(f"{root}/usr/lib*/**/gemmd.pc", recursive=True)
        self.assertNotIn("rpath", read(description))

        write(config, "tuning: off\n")
        os.unlink(wanted)
        self.dpkg(root, "--install", self.package)
        self.assertEqual(read(config), "tuning: off\n")
        self.assertFalse(os.path.islink(wanted))

        self.assertTrue(compileall.compile_dir(f"{root}/usr/lib/python3", quiet=1))
        self.dpkg(root, "--purge", "gemmd")
        self.assertEqual(glob.glob(f"{root}/etc/**/gemmd*", recursive=True), [])
        self.assertEqual(glob.glob(f"{root}/usr/**/*gemm*", recursive=True), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
