"""What the tests of the installed product share."""

import glob
import os
import re
import shutil
import subprocess
import tempfile
import unittest

BUILD = os.environ["GEMMD_BUILD"]
SOURCE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
PRODUCT = "19 22\n43 50\n"


def call(*argv: str, **variables: str) -> str:
    """Its output and its errors. It must succeed."""
    result = subprocess.run(
        argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=False,
        env={**os.environ, **variables},
    )
    assert result.returncode == 0, f"{argv}: {result.stdout}"
    return result.stdout


def read(*parts: str) -> str:
    with open(os.path.join(*parts), encoding="utf-8") as file:
        return file.read()


def write(path: str, text: str) -> str:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
    return path


def make_package(folder: str) -> str:
    call("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", folder,
         "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip")
    [package] = glob.glob(f"{folder}/gemmd_*.deb")
    return package


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = tempfile.mkdtemp()
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        os.chmod(cls.folder, 0o755)
        example = re.search(r"```c\n(.*?)```", read(SOURCE, "README.md"), re.DOTALL)
        cls.example = write(f"{cls.folder}/example.c", example[1])
